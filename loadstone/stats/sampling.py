"""How often a series is sampled, judged from its dates."""

import numpy as np
import pandas as pd

PERIODS_PER_YEAR = {"daily": 252, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1}
IRREGULAR = "irregular"
_STEP_IN_DAYS = {"weekly": (5, 9), "monthly": (25, 35), "quarterly": (84, 98), "yearly": (355, 375)}


def sampling_of(dates: pd.DatetimeIndex | pd.PeriodIndex) -> str:
    """A key of `PERIODS_PER_YEAR`, or `IRREGULAR`. A single date is a day."""
    is_periods = isinstance(dates, pd.PeriodIndex)
    days = dates.asfreq("D").asi8 if is_periods else dates.tz_localize(None).to_numpy("M8[D]")
    steps = np.diff(np.sort(days.view(np.int64), kind="stable"))
    steps = np.sort(steps[steps > 0])
    if not len(steps) or (usual := steps[len(steps) // 2]) <= 4:
        return "daily"
    # The lower quartile too, so that missing months do not make a short series look quarterly.
    short = steps[(len(steps) - 1) // 4]
    fits = (name for name, (low, high) in _STEP_IN_DAYS.items() if low <= usual and short <= high)
    return next(fits, IRREGULAR)
