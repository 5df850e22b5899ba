"""How often returns are sampled. All that differs between frequencies is defined here."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import pandas as pd

from loadstone.data import returns, weeks
from loadstone.stats.sampling import PERIODS_PER_YEAR


@dataclass(frozen=True, eq=False)
class Frequency:
    name: str
    period: str
    """One period, as a word."""
    returns: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]
    """From prices and what the price checks found."""
    factors: Callable[[pd.DataFrame, pd.DataFrame | None], pd.DataFrame]
    """From French's monthly table and his daily one."""
    periods_of: Callable[[pd.DatetimeIndex], pd.Index]
    """The period that each day falls in, as the tables of returns and factors label it."""
    first_days: Callable[[pd.Index], pd.DatetimeIndex]
    min_obs: Callable[[int], int]
    """The fewest returns worth fitting, in a window of so many months."""
    least_months: int
    errors: str
    """The kind of standard errors that suits it."""
    is_near_normal: bool
    """Whether the far tail of Student's t can be trusted, given enough returns."""
    half_life: int

    @property
    def per_year(self) -> int:
        return PERIODS_PER_YEAR[self.name]


MONTHLY = Frequency(
    "monthly",
    "month",
    returns.monthly_returns,
    factors=lambda monthly, daily: monthly,
    periods_of=lambda days: days.to_period("M"),
    first_days=lambda months: months.to_timestamp(),
    min_obs=lambda months: 24,
    least_months=24,
    errors="ols",
    is_near_normal=True,
    half_life=12,
)
DAILY = Frequency(
    "daily",
    "day",
    returns.daily_returns,
    factors=returns.daily_factors,
    periods_of=lambda days: days,
    first_days=lambda days: days,
    # Two fifths of the window, as 24 months are of 60.
    min_obs=lambda months: max(40, ceil(21 * min(24, 0.4 * months))),
    least_months=3,
    errors="hc3",
    is_near_normal=False,
    half_life=84,
)
WEEKLY = Frequency(
    "weekly",
    "week",
    returns.weekly_returns,
    factors=returns.weekly_factors,
    periods_of=weeks.fridays_of,
    first_days=lambda fridays: fridays - pd.Timedelta(days=4),
    min_obs=lambda months: max(26, ceil(52 / 12 * min(24, 0.4 * months))),
    least_months=12,
    errors="hc3",
    is_near_normal=False,
    half_life=35,
)
FREQUENCIES = {each.name: each for each in (MONTHLY, WEEKLY, DAILY)}


def months_of(periods: pd.Index) -> pd.PeriodIndex:
    """The month in which each period or day ends."""
    return periods.asfreq("M") if isinstance(periods, pd.PeriodIndex) else periods.to_period("M")


def last_days_of(periods: pd.Index) -> pd.DatetimeIndex:
    is_spans = isinstance(periods, pd.PeriodIndex)
    return periods.to_timestamp(how="end").normalize() if is_spans else periods
