"""Next year's beta, for everything with prices."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.errors import MissingDataError
from loadstone.stats.beta import FORECAST_COLUMNS, forecast_beta


def benchmark_returns(dataset: Dataset) -> pd.Series:
    benchmark = dataset.data.benchmark
    if benchmark not in dataset.data.prices:
        raise MissingDataError(
            f"This needs the prices of {benchmark}: `loadstone add {benchmark}` fetches them."
        )
    return dataset.daily_returns[benchmark]


@remembered
def beta_forecasts(dataset: Dataset, day: pd.Timestamp) -> pd.DataFrame:
    """Each forecast beta and its interval at that close; NaN where the data cannot support one."""
    try:
        market = benchmark_returns(dataset)
    except MissingDataError:
        return pd.DataFrame(np.nan, dataset.data.prices.columns, FORECAST_COLUMNS)
    return forecast_beta(dataset.daily_returns.loc[:day], market.loc[:day])
