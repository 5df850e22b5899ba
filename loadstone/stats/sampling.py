"""How often a series is sampled, judged from its dates."""

import numpy as np
import pandas as pd

PERIODS_PER_YEAR = {"daily": 252, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1}
IRREGULAR = "irregular"
_STEP_IN_DAYS = {"weekly": (5, 9), "monthly": (25, 35), "quarterly": (84, 98), "yearly": (355, 375)}


def day_numbers(dates: pd.DatetimeIndex | pd.PeriodIndex) -> np.ndarray:
    """Days since 1970, by division, which is many times faster than a change of unit."""
    if isinstance(dates, pd.PeriodIndex):
        return dates.asfreq("D").asi8
    local = dates if dates.tz is None else dates.tz_localize(None)
    return local.asi8 // (np.timedelta64(1, "D") // np.timedelta64(1, dates.unit))


def sampling_of(dates: pd.DatetimeIndex | pd.PeriodIndex) -> str:
    """A key of `PERIODS_PER_YEAR`, or `IRREGULAR`. A single date is a day."""
    return sampling_of_days(day_numbers(dates))


def sampling_of_days(days: np.ndarray) -> str:
    """Likewise, from `day_numbers`."""
    steps = np.diff(np.sort(days, kind="stable"))
    steps = np.sort(steps[steps > 0])
    if not len(steps) or (usual := steps[len(steps) // 2]) <= 4:
        return "daily"
    # The lower quartile too, so that missing months do not make a short series look quarterly.
    short = steps[(len(steps) - 1) // 4]
    fits = (name for name, (low, high) in _STEP_IN_DAYS.items() if low <= usual and short <= high)
    return next(fits, IRREGULAR)
