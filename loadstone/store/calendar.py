"""Which days and months the New York Stock Exchange has finished."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from loadstone.stats.sampling import IRREGULAR, sampling_of

_FIRST_YEAR = 1970
SPARE_DAYS = 2
"""Room for a holiday, here or abroad, or for a day without trades, at either end of a month."""


@cache
def _exchange() -> Any:
    import exchange_calendars

    return exchange_calendars.get_calendar("XNYS", start=f"{_FIRST_YEAR}-01-01")


def sessions(first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    """Trading days from ``first`` to ``last``, from 1970 to about a year ahead."""
    days = _exchange().sessions
    return pd.DatetimeIndex(days[(days >= first) & (days <= last)], name="date").as_unit("us")


def last_finished_session(now: pd.Timestamp) -> pd.Timestamp:
    """The latest trading day that had closed by ``now``, which carries a time zone."""
    closes = _exchange().closes
    return closes.index[closes <= now][-1]


def last_finished_month(last_close: pd.Timestamp) -> pd.Period:
    """The latest month with no trading day after ``last_close``."""
    month = last_close.to_period("M")
    left = pd.bdate_range(last_close + pd.Timedelta(days=1), month.end_time)
    # The calendar is slow to load, and only a holiday on the last weekday makes it matter.
    if len(left) == 1 and left[0].year >= _FIRST_YEAR:
        left = sessions(left[0], left[0])
    return month - 1 if len(left) else month


def weekdays_left(days: pd.DatetimeIndex) -> np.ndarray:
    """How many weekdays follow each day in its month."""
    return np.busday_count(days.to_numpy("M8[D]") + 1, (days.to_numpy("M8[M]") + 1).astype("M8[D]"))


def finished_months(days: pd.DatetimeIndex) -> pd.PeriodIndex:
    return pd.period_range(days[0].to_period("M"), last_finished_month(days[-1]), name="month")


def month_end_prices(prices: pd.DataFrame) -> pd.DataFrame:
    """Each finished month's last close, if that is in its last three trading days or last week."""
    months, left = prices.index.to_period("M"), weekdays_left(prices.index)
    spare = 4 if sampling_of(prices.index) == "weekly" else SPARE_DAYS
    ends = np.flatnonzero(np.r_[np.diff(months.asi8) != 0, True] & (left <= spare))
    values = prices.to_numpy()
    closes = values[ends]
    # A weekly series in a daily table never has a month's last two days.
    is_sparse = np.isnan(closes + values[np.maximum(ends - 1, 0)])[1:].all(axis=0)
    for back in range(1, 2 * SPARE_DAYS + 1):
        earlier = np.maximum(ends - back, 0)
        is_near = (months.asi8[earlier] == months.asi8[ends]) & (left[earlier] <= 2 * SPARE_DAYS)
        is_open = np.isnan(closes) & is_near[:, None] & (is_sparse | (back <= SPARE_DAYS))
        closes = np.where(is_open, values[earlier], closes)
    return pd.DataFrame(closes, months[ends], prices.columns).reindex(finished_months(prices.index))


def is_priced(prices: pd.DataFrame) -> np.ndarray:
    """Whether each row has any price, found without a second table of the same size."""
    return ~np.isnan(np.fmax.reduce(prices.to_numpy(np.float64), axis=1, initial=np.nan))


def price_frequency(prices: pd.DataFrame) -> str:
    """The calendar that a table of prices is kept on: daily, weekly or monthly."""
    sampling = sampling_of(prices.index[is_priced(prices)])
    return {IRREGULAR: "weekly", "quarterly": "monthly", "yearly": "monthly"}.get(
        sampling, sampling
    )
