"""One row for each finished trading day (or week, or month), holding only possible prices."""

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.store.calendar import is_priced, last_finished_session, price_frequency, sessions
from pipeline.checks.events import Event, stretches

_CALENDAR_START = pd.Timestamp("1970-01-02")


def without_impossible_prices(prices: pd.DataFrame) -> tuple[pd.DataFrame, list[Event]]:
    lowest, highest = (each.reduce(prices.to_numpy(), initial=1) for each in (np.fmin, np.fmax))
    suspects = prices.loc[:, (lowest <= 0) | (highest == np.inf)]
    impossible = (suspects <= 0) | (suspects == np.inf)
    events = stretches(
        impossible, "impossible price", "set aside", "The price was zero, negative or infinite."
    )
    if events:
        prices = prices.mask(impossible.reindex(columns=prices.columns, fill_value=False))
    return prices, events


def without_duplicates(prices: pd.DataFrame) -> tuple[pd.DataFrame, list[Event]]:
    if prices.index.is_unique:
        return prices, []
    by_day = prices.groupby(level=0)
    detail = "The day had more than one price."
    return by_day.last(), stretches(by_day.count() > 1, "duplicate rows", "kept the last", detail)


def on_calendar(prices: pd.DataFrame, now: pd.Timestamp) -> tuple[pd.DataFrame, list[Event]]:
    """Rows on the exchange's finished sessions. A session without prices becomes a gap."""
    frequency, events = price_frequency(prices), []
    prices = prices[is_priced(prices)].loc[: last_finished_session(now)]
    if len(prices) and frequency == "monthly":
        prices = _on_month_ends(prices)
    elif len(prices) and frequency == "daily":
        days = _trading_days(prices.index[0], prices.index[-1])
        closed = prices[~prices.index.isin(days)].notna()
        detail = "There were prices for days on which the exchange was closed."
        events = stretches(closed, "not a trading day", "set aside", detail)
        prices = prices.reindex(days)
    priced = np.flatnonzero(is_priced(prices))
    if not len(priced):
        raise MissingDataError("There are no prices for any finished trading day.")
    return prices.iloc[priced[0] : priced[-1] + 1], events


def _trading_days(first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    # Holidays before the calendar starts are unknown, and show as gaps.
    early = pd.bdate_range(first, min(last, _CALENDAR_START), unit="us", name="date")
    return early.union(sessions(first, last))


def _on_month_ends(prices: pd.DataFrame) -> pd.DataFrame:
    """A last row from before its month's last session was saved while that month was running."""
    by_month = prices.groupby(prices.index.to_period("M")).last()
    days = _trading_days(by_month.index[0].start_time, by_month.index[-1].end_time)
    ends = days.to_series().groupby(days.to_period("M")).last()
    stamped = by_month.reindex(ends.index).set_axis(pd.DatetimeIndex(ends, name="date"))
    return stamped.loc[: prices.index[-1]]
