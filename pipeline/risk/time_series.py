"""The time-series models at one close. Each is None where the data cannot support it."""

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MODELS
from loadstone.data.frequency import DAILY, MONTHLY
from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS
from loadstone.data.surprises import macro_returns, surprise_window, surprises
from loadstone.errors import MissingDataError
from loadstone.stats.regression import Regression, regress
from loadstone.stats.risk.model import MIN_DAYS, WINDOW_DAYS, RiskModel
from loadstone.stats.risk.time_series import time_series_model

_STALEST_MONTHS = 12
# A change in monthly averages has two thirds of the variance of a month's return.
_AVERAGED_PERIODS_PER_YEAR = 18


def carhart(
    dataset: Dataset, day: pd.Timestamp, tickers: pd.Index
) -> tuple[RiskModel, Regression] | None:
    """On 504 days or, without French's daily factors, 60 months."""
    month = day.to_period("M")
    for frequency, last, length, least in (
        (DAILY, day, WINDOW_DAYS, MIN_DAYS),
        (MONTHLY, month, DEFAULT_MONTHS, MIN_MONTHS),
    ):
        try:
            table = dataset.factors(frequency).loc[:last].iloc[-length:]
            factors = MODELS["carhart"].returns(table)
        except MissingDataError:
            continue
        if len(factors) >= least and pd.Period(factors.index[-1], "M") >= month - _STALEST_MONTHS:
            returns = dataset.returns(frequency).reindex(factors.index)[tickers]
            fit = regress(returns.sub(table["rf"][factors.index], axis=0), factors, min_obs=least)
            return time_series_model(fit, factors, frequency.per_year), fit
    return None


def macro(dataset: Dataset, day: pd.Timestamp, tickers: pd.Index) -> RiskModel | None:
    try:
        factors = surprise_window(dataset, day.to_period("M"), DEFAULT_MONTHS)
    except MissingDataError:
        return None
    fit = regress(macro_returns(dataset).loc[factors.index, tickers], factors, min_obs=MIN_MONTHS)
    is_averaged = surprises(dataset).is_averaged
    return time_series_model(fit, factors, _AVERAGED_PERIODS_PER_YEAR if is_averaged else 12)
