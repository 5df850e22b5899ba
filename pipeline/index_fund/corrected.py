"""What the corrections say of the fund's months. They name a company by its ticker or its ISIN."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from loadstone.store.market_data import FAILURE, FALSE_MOVE
from pipeline.checks.corrections import TRUE_MOVE, Correction
from pipeline.checks.events import Event
from pipeline.index_fund.actions import UNCLEAR


def false_months(events: pd.DataFrame) -> set[tuple[str, pd.Period]]:
    """The ticker and month of each false move."""
    false = events[events["kind"] == FALSE_MOVE]
    return set(zip(false["ticker"], false["date"].dt.to_period("M"), strict=True))


def with_true_moves(months: pd.DataFrame, corrections: Sequence[Correction]) -> pd.DataFrame:
    """An unclear month whose move is known to be true has its return after all."""
    true_moves = _naming(months, (each for each in corrections if each.action == TRUE_MOVE))
    growth = months["quoted"] * months["split"]
    is_true = true_moves.notna() & (months["action"] == UNCLEAR) & growth.notna()
    return months.assign(
        growth=months["growth"].mask(is_true, growth), action=months["action"].mask(is_true, "")
    )


def known_payouts(
    months: pd.DataFrame, corrections: Sequence[Correction], price_events: pd.DataFrame
) -> pd.Series:
    """The note of the false move that names each row, unless that was about the prices."""
    in_prices = false_months(price_events)
    false_moves = (
        each
        for each in corrections
        if each.action == FALSE_MOVE and (each.ticker, each.date.to_period("M")) not in in_prices
    )
    return _naming(months, false_moves).map(lambda each: each.note, na_action="ignore")


def failures(
    months: pd.DataFrame, returns: pd.DataFrame, corrections: Sequence[Correction]
) -> list[Event]:
    """Members known to have failed in a month for which neither source has a closing price."""
    following, events = months.assign(month=months["month"] + 1), []
    named = _naming(following, (each for each in corrections if each.action == FAILURE))
    for row, failure in named.dropna().items():
        ticker, month = following.loc[row, ["ticker", "month"]]
        is_still_held = (months["ticker"][months["month"] == month] == ticker).any()
        if month in returns.index and not is_still_held and pd.isna(returns.loc[month].get(ticker)):
            detail = f"{failure.note} No source has a price for the end of {month}.".strip()
            events.append(Event(ticker, failure.date, None, FAILURE, "counted as -100%", detail))
    return events


def _naming(months: pd.DataFrame, corrections: Iterable[Correction]) -> pd.Series:
    """The correction that names each row's company and month, or None."""
    found, ordinals = np.full(len(months), None), months["month"].array.asi8
    names = months[["ticker", "isin"]].to_numpy(object)
    for each in corrections:
        rows = np.flatnonzero(ordinals == each.date.to_period("M").ordinal)
        found[rows[(names[rows] == each.ticker).any(axis=1)]] = each
    return pd.Series(found, months.index, dtype=object)
