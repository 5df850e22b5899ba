"""Monthly returns from returns that may start, stop or pause on any day."""

import numpy as np
import pandas as pd

from loadstone.store.calendar import SPARE_DAYS, finished_months, sessions, weekdays_left

# September 2001, the shortest month that the exchange has had since 1933.
_FEWEST_DAYS = 15


def as_given(returns: pd.DataFrame) -> pd.DataFrame:
    monthly = _by_month(returns).last().where(_by_month(returns).count() == 1)
    is_close = weekdays_left(returns.index) <= SPARE_DAYS
    # Among month-ends, a last row from mid-month is a month that was still running.
    return monthly.iloc[:-1] if is_close[0] and not is_close[-1] else monthly


def without_holidays(returns: pd.DataFrame) -> pd.DataFrame:
    """An empty row is a gap only on a trading day."""
    if not (is_blank := returns.isna().all(axis=1)).any():
        return returns
    return returns[~is_blank | returns.index.isin(sessions(returns.index[0], returns.index[-1]))]


def compounded(returns: pd.DataFrame) -> pd.DataFrame:
    """Daily returns, compounded over each month that has all of its days."""
    returns = without_holidays(returns)
    days = _by_month(returns.index.to_series())
    firsts, lasts = pd.DatetimeIndex(days.min()), pd.DatetimeIndex(days.max())
    starts = firsts.to_numpy("datetime64[M]").astype("datetime64[D]")
    skipped = np.busday_count(starts, firsts.to_numpy("datetime64[D]"))
    is_whole = (np.maximum(skipped, weekdays_left(lasts)) <= SPARE_DAYS) & (
        days.size().to_numpy() >= _FEWEST_DAYS
    )
    if skipped[0] and is_whole[0]:
        is_whole[0] = len(sessions(pd.Timestamp(starts[0]), firsts[0])) <= 1
    monthly = _by_month(1 + returns).prod(skipna=False)[is_whole] - 1
    return monthly.reindex(finished_months(returns.index))


def _by_month(table: pd.DataFrame | pd.Series) -> pd.api.typing.DataFrameGroupBy:
    return table.groupby(table.index.to_period("M").rename("month"))
