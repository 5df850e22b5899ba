"""A second opinion on the prices: where they and the fund disagree on a month, which is wrong."""

from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from loadstone.store.market_data import FALSE_MOVE, SOURCES_DIFFER
from pipeline.checks.corrections import TRUE_MOVE
from pipeline.checks.events import Event
from pipeline.company_names import readable
from pipeline.index_fund.actions import SPIN_OFF, SPLIT
from pipeline.index_fund.identity import Identities

_DISAGREEMENT = 0.02
# In logarithms. A smaller gap is left alone: one stale price of the fund's could cause it.
_LARGE_GAP = 0.1


class Verdict(Enum):
    """Whether the prices are wrong, and why the two differ."""

    MISSED_SPLIT = True, "The fund's shares show a split that the prices do not allow for."
    MISSED_SPIN_OFF = True, "The prices count the spin-off of {children} as a loss."
    MISVALUED_SPIN_OFF = True, "The prices misvalue the spin-off of {children}."
    FALSE_JUMP = True, "Nothing in the holdings would explain the jump in the prices."
    SPIN_OFF = False, "The prices reinvest the spin-off of {children}, and the fund held on to it."
    MERGER = False, "The shares were exchanged or added to, on terms that holdings do not show."
    PAYOUT = False, "A dividend or a spin-off would explain it, since holdings do not show them."
    UNEXPLAINED = False, "Nothing in the holdings says which is right."

    def __init__(self, overrules: bool, reason: str) -> None:
        self.overrules, self.reason = overrules, reason


def second_opinion(months: pd.DataFrame, prices: pd.DataFrame, checks: pd.DataFrame) -> list[Event]:
    """``months`` is what `compared` gives, and ``checks`` holds the price checks' events."""
    # The user's word that a move is true outranks the fund's.
    vouched = checks[checks["kind"] == TRUE_MOVE]
    true_moves = set(zip(vouched["ticker"], vouched["date"], strict=True))
    events = []
    for month in months[(months["prices"] - months["fund"]).abs() > _DISAGREEMENT].itertuples():
        verdict = _verdict(month)
        day = _day_at_fault(prices[month.ticker], month) if verdict.overrules else None
        if (month.ticker, day) in true_moves:
            continue
        if verdict.overrules and day is None:
            verdict = Verdict.SPIN_OFF if month.action == SPIN_OFF else Verdict.UNEXPLAINED
        detail = (
            f"For {month.month}, the prices give {month.prices:+.1%} and the index fund's holdings "
            f"{month.fund:+.1%}. {verdict.reason.format(children=month.children)}"
        )
        if pd.notna(month.payout):
            detail = f"{detail} {month.payout}".strip()
        found = (FALSE_MOVE, "return set aside") if day else (SOURCES_DIFFER, "prices kept")
        events.append(Event(month.ticker, day or month.date, None, *found, detail))
    return events


def _verdict(month: Any) -> Verdict:
    priced = np.log1p(month.prices)
    gap = priced - np.log1p(month.fund)
    is_unadjusted = abs(priced - np.log(month.quoted)) < _DISAGREEMENT
    if month.action == SPIN_OFF:
        if abs(gap) < _LARGE_GAP:
            return Verdict.SPIN_OFF
        return Verdict.MISSED_SPIN_OFF if is_unadjusted else Verdict.MISVALUED_SPIN_OFF
    if month.action == SPLIT and is_unadjusted:
        return Verdict.MISSED_SPLIT
    if month.is_new_security or month.is_exchanged:
        return Verdict.MERGER
    # A payout makes the price fall, and allowing for it brings the month back toward the sector's.
    strayed = abs(priced - np.log(month.usual)) - abs(np.log(month.growth / month.usual))
    if gap < -_LARGE_GAP or (gap > _LARGE_GAP and strayed > max(_LARGE_GAP, 3 * month.spread)):
        return Verdict.FALSE_JUMP
    return Verdict.PAYOUT if gap > 0 else Verdict.UNEXPLAINED


def _day_at_fault(prices: pd.Series, month: Any) -> pd.Timestamp | None:
    """A wrong adjustment is one day's jump. Without such a day, the prices keep the month."""
    moves = np.log(prices.dropna()).diff().loc[month.month.start_time : month.month.end_time]
    gap = np.log1p(month.prices) - np.log1p(month.fund)
    day = (moves * np.sign(gap)).idxmax()
    return day if moves[day] / gap > 0.7 else None


def shared_symbols(months: pd.DataFrame, identities: Identities) -> list[Event]:
    """Where a ticker's history is the other side's in a merger, both companies' pages say so."""
    events, displaced = [], identities.displaced
    involved = months[months["ticker"].isin([*displaced, *displaced.values()])]
    for ticker, symbol in displaced.items():
        own_months = involved["month"][involved["ticker"] == ticker]
        other = involved[(involved["ticker"] == symbol) & involved["month"].isin(own_months)]
        if other["prices"].notna().any():
            first, last = other["date"].iloc[[0, -1]]
            detail = (
                f"Until {last:%Y-%m}, the prices under {symbol} are those of "
                f"{readable(str(other['name'].iloc[-1]))}. The index fund held another company as "
                f"{symbol} in those months, {identities.names[ticker]}, which is {ticker} here."
            )
            events += [
                Event(each, first, last, "shared symbol", "kept apart", detail)
                for each in (symbol, ticker)
            ]
    return events
