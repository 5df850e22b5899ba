"""Weeks run from Friday to Friday, and are dated by their Friday even when it is a holiday."""

import pandas as pd

from loadstone.data.months import without_holidays
from loadstone.store.calendar import sessions

_FRIDAY = 4
# A week has lost two sessions at most, apart from that of 11 September 2001.
_FEWEST_DAYS = 3


def fridays_of(days: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Saturday belongs to the week that has just ended, and Sunday to the next."""
    return days + pd.to_timedelta((_FRIDAY - days.day_of_week + 1) % 7 - 1, unit="D")


def _finished_weeks(days: pd.DatetimeIndex) -> pd.DatetimeIndex:
    first, last = fridays_of(days[[0, -1]])
    left = (last - days[-1]).days
    # The calendar is slow to load, and only a holiday on the Friday makes it matter.
    is_finished = left <= 0 or (left == 1 and sessions(last, last).empty)
    weeks = pd.date_range(first, last, freq="7D", name="date", unit="us")
    return weeks if is_finished else weeks[:-1]


def closes(prices: pd.DataFrame) -> pd.DataFrame:
    """Each finished week's last price, if that is from its Thursday or later."""
    late = prices[(fridays_of(prices.index) - prices.index).days <= 1]
    return late.groupby(fridays_of(late.index)).last().reindex(_finished_weeks(prices.index))


def compounded(returns: pd.DataFrame) -> pd.DataFrame:
    """Daily returns over each week that has all of its days."""
    returns = without_holidays(returns)
    weeks = (1 + returns).groupby(fridays_of(returns.index))
    whole = weeks.prod(skipna=False)[weeks.size() >= _FEWEST_DAYS] - 1
    is_first_whole = returns.index[0].day_of_week == 0
    return whole.reindex(_finished_weeks(returns.index)[0 if is_first_whole else 1 :])
