"""The fund's monthly returns, and which of them are published."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from loadstone.store.market_data import FAILURE, FALSE_MOVE
from pipeline.checks.corrections import Correction
from pipeline.checks.events import Event
from pipeline.index_fund.actions import SPIN_OFF, UNCLEAR
from pipeline.index_fund.opinion import is_beyond_doubt

NO_RETURN = "unclear month"

_SET_ASIDE = "return set aside"
_FEWEST_PAYERS = 8
_ORDINARY_DIVIDEND = (-0.005, 0.04)


def usual_dividends(months: pd.DataFrame) -> pd.Series:
    """What the prices' returns add to the fund's, in that month and sector. NaN if unknown."""
    gaps = months["prices"] - (months["growth"] - 1)
    gaps = gaps.where(gaps.between(*_ORDINARY_DIVIDEND) & (months["action"] == ""))
    means = [
        group.transform("mean").where(group.transform("count") >= _FEWEST_PAYERS)
        for group in (
            gaps.groupby([months["month"], months["sector"]]),
            gaps.groupby(months["month"]),
        )
    ]
    return means[0].fillna(means[1]).clip(0)


def named_by(months: pd.DataFrame, correction: Correction, month: pd.Period) -> pd.Index:
    """The rows of a month that a correction names: by ticker or by ISIN."""
    rows = months[months["month"] == month]
    return rows.index[(rows[["ticker", "isin"]] == correction.ticker).any(axis=1)]


def published(
    months: pd.DataFrame, false_moves: pd.DataFrame, corrections: Sequence[Correction]
) -> tuple[pd.Series, list[Event]]:
    """The fund's return where the prices have none, and the events behind those returns."""
    keys = pd.MultiIndex.from_frame(months[["ticker", "month"]])
    was_false = keys.isin(
        list(zip(false_moves["ticker"], false_moves["date"].dt.to_period("M"), strict=True))
    )
    is_lacking = months["prices"].isna() | was_false
    returns = months["fund"].where(is_lacking & (~was_false | is_beyond_doubt(months)))

    # The price checks have applied the corrections to prices, and to nothing of the fund's.
    events, is_open = [], returns.notna() & ~was_false & (months["action"] != SPIN_OFF)
    for each in (each for each in corrections if each.action == FALSE_MOVE):
        named = named_by(months, each, each.date.to_period("M"))
        for month in months.loc[named[is_open[named]]].itertuples():
            returns[month.Index] = np.nan
            detail = f"The fund's price moved {month.quoted - 1:+.0%}. {each.note}".strip()
            events.append(Event(month.ticker, each.date, None, FALSE_MOVE, _SET_ASIDE, detail))
    for month in months[is_lacking & months["action"].isin([SPIN_OFF, UNCLEAR])].itertuples():
        moved = f"The fund's price moved {month.quoted - 1:+.0%} in {month.month}"
        if month.action == SPIN_OFF:
            kind, action = SPIN_OFF, "counted in the return"
            detail = (
                f"{moved}. With the shares of {month.children}, holders made {month.fund:+.1%}."
            )
        else:
            kind, action = NO_RETURN, _SET_ASIDE
            detail = f"{moved}, with signs of a merger or a spin-off whose value it does not show."
        events.append(Event(month.ticker, month.date, None, kind, action, detail))
    return returns, events


def failures(
    months: pd.DataFrame, returns: pd.DataFrame, corrections: Sequence[Correction]
) -> list[Event]:
    """Members known to have failed in a month for which neither source has a closing price."""
    events = []
    for each in corrections:
        month = each.date.to_period("M")
        if each.action != FAILURE or month not in returns.index:
            continue
        still_held = set(months["ticker"][(months["month"] == month)])
        for ticker in months["ticker"][named_by(months, each, month - 1)]:
            if ticker not in still_held and pd.isna(returns.loc[month].get(ticker)):
                detail = f"{each.note} No source has a price for the end of {month}.".strip()
                events.append(Event(ticker, each.date, None, FAILURE, "counted as -100%", detail))
    return events
