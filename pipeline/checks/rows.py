"""One row for each finished trading day (or week, or month), holding only possible prices."""

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.store.calendar import is_priced, last_finished_session, price_frequency, sessions
from pipeline.checks.events import Event, stretches

_CALENDAR_START = pd.Timestamp("1970-01-02")
# A month's label falls on one of its first days, or its closing price on one of its last.
_LAST_LABEL_DAY, _FIRST_CLOSING_DAY = 4, 25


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
    frequency, last_close = price_frequency(prices), last_finished_session(now)
    prices = prices[is_priced(prices)].loc[: last_close + pd.Timedelta(days=7)]
    if len(prices) and frequency != "daily":
        stamp = _on_month_ends if frequency == "monthly" else _on_week_ends
        prices = stamp(prices)
    prices, events = prices.loc[:last_close], []
    if len(prices) and frequency == "daily":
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


def _on_last_sessions(prices: pd.DataFrame, period: str) -> pd.DataFrame:
    by_period = prices.groupby(prices.index.to_period(period)).last()
    days = _trading_days(by_period.index[0].start_time, by_period.index[-1].end_time)
    last_days = days.to_series().groupby(days.to_period(period)).last()
    return by_period.reindex(last_days.index).set_axis(pd.DatetimeIndex(last_days, name="date"))


def _on_month_ends(prices: pd.DataFrame) -> pd.DataFrame:
    """Yahoo labels a month's closing price with the month's first day."""
    usual_day, final = np.median(prices.index.day), prices.index[-1]
    if _LAST_LABEL_DAY < usual_day < _FIRST_CLOSING_DAY:
        raise UnreadableFileError(
            "The monthly prices are dated mid-month, but French's factors run from one "
            "month-end to the next: use month-end or daily prices."
        )
    stamped = _on_last_sessions(prices, "M")
    is_label = max(usual_day, final.day) <= _LAST_LABEL_DAY
    was_saved_mid_month = not is_label and final < stamped.index[-1]
    return stamped.iloc[:-1] if was_saved_mid_month else stamped


def _on_week_ends(prices: pd.DataFrame) -> pd.DataFrame:
    """Weekly bars are labelled with a Sunday or Monday and hold the following Friday's close."""
    is_labelled_by_start = prices.index.day_of_week.isin([6, 0]).mean() > 0.5
    return _on_last_sessions(prices, "W-SAT") if is_labelled_by_start else prices
