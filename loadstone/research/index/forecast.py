"""Next year's beta, for everything with prices."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.errors import MissingDataError
from loadstone.stats.beta import welch_beta


def benchmark_returns(dataset: Dataset) -> pd.Series:
    benchmark = dataset.data.benchmark
    if benchmark not in dataset.daily_returns:
        raise MissingDataError(
            f"This needs the prices of {benchmark}: `loadstone add {benchmark}` fetches them."
        )
    return dataset.daily_returns[benchmark]


@remembered
def beta_forecasts(dataset: Dataset, day: pd.Timestamp) -> pd.Series:
    """Welch's beta at that close; NaN where the data cannot support one."""
    try:
        market = benchmark_returns(dataset)
    except MissingDataError:
        return pd.Series(np.nan, dataset.data.prices.columns, name="beta_forecast")
    return welch_beta(dataset.daily_returns.loc[:day], market.loc[:day])
