"""The ten-year Treasury yield, as it was known on a day."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset

_DAILY_LIFE, _MONTHLY_LIFE = pd.Timedelta(days=14), pd.Timedelta(days=100)


def ten_year_yield(dataset: Dataset, day: pd.Timestamp) -> tuple[float, str]:
    """As a decimal, with its day or, for a monthly average, its month. NaN if none is recent."""
    macro = dataset.data.macro
    if macro is not None and "DGS10" in macro:
        recent = macro["DGS10"].loc[day - _DAILY_LIFE : day].dropna()
        if len(recent):
            return recent.iloc[-1] / 100, f"{recent.index[-1]:%Y-%m-%d}"
    if macro is not None and "GS10" in macro:
        averages = macro["GS10"].dropna()
        known = averages.index + pd.offsets.BMonthEnd(0)
        recent = averages[(known <= day) & (known >= day - _MONTHLY_LIFE)]
        if len(recent):
            return recent.iloc[-1] / 100, f"{recent.index[-1]:%Y-%m}"
    return np.nan, ""
