"""Whose forecast beta and loadings moved by more than their noise."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import DAILY
from loadstone.data.membership import members
from loadstone.data.settings import Settings
from loadstone.data.window import in_window
from loadstone.research.index.forecast import benchmark_returns
from loadstone.stats.beta import FORECAST_DAYS, HALF_LIVES, LEAST_DAYS, clipped, forecast_weights
from loadstone.stats.least_squares import Floats
from loadstone.stats.shifts import shift_errors

FIT_MONTHS, _LEAST_FIT_DAYS = 12, 200


def member_returns(dataset: Dataset, month: pd.Period | None, day: pd.Timestamp) -> pd.DataFrame:
    """The daily returns, up to a day, of a month's members or today's."""
    return dataset.daily_returns.loc[:day].reindex(columns=members(dataset, month).index)


def loading_shifts(
    returns: pd.DataFrame, factors: pd.DataFrame, daily: Settings, since: pd.Timestamp
) -> pd.DataFrame:
    """Fits of a year of daily returns: to ``since``, and the one that a stock's page gives now."""
    days, model = returns.index, daily.factor_model
    factors = factors.reindex(days)
    before = ((days <= since) & (days > since - pd.DateOffset(months=FIT_MONTHS)))[None]
    after = in_window(days, days[-1].to_period("M"), daily.but(months=FIT_MONTHS))[None]
    used = (before | after)[0]
    own = model.returns(factors).reindex(returns.index[used])
    netting = model.netting(own.dropna())
    found = shift_errors(
        pd.DataFrame(returns.to_numpy()[used] - factors[["rf"]].to_numpy()[used], own.index),
        own if netting is None else own @ netting,
        before[:, used].astype(float),
        after[:, used].astype(float),
        _LEAST_FIT_DAYS,
    )
    return _rows(model.loadings, returns.columns, *found)


@remembered
def forecast_shifts(
    dataset: Dataset, month: pd.Period | None, since: pd.Timestamp, day: pd.Timestamp
) -> pd.DataFrame:
    """The forecasts made at the two days' closes, which no choice of model changes."""
    returns, market = member_returns(dataset, month, day), benchmark_returns(dataset).loc[:day]
    n_before = returns.index.searchsorted(since, side="right")
    first = max(n_before - FORECAST_DAYS, 0)
    weights = np.zeros((2, len(HALF_LIVES), len(returns)))
    for side, n_days in zip(weights, (n_before, len(returns)), strict=True):
        days = slice(max(n_days - FORECAST_DAYS, 0), n_days)
        side[:, days] = forecast_weights(market.iloc[days])
    returns, market = returns.iloc[first:], market.iloc[first:]
    limited = pd.DataFrame(clipped(returns.to_numpy(), market.to_numpy()), *returns.axes)
    before, after = weights[:, :, first:]
    found = shift_errors(limited, market.to_frame(), before, after, LEAST_DAYS)
    # A stock that has stopped trading has no forecast.
    is_trading = returns.tail(DAILY.per_year).count().to_numpy() >= LEAST_DAYS
    return _rows(["beta_forecast"], returns.columns, *found)[is_trading]


def _rows(
    names: list[str], tickers: pd.Index, before: Floats, now: Floats, errors: Floats
) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([names, tickers], names=["loading", "ticker"])
    change = now - before
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = {"before": before, "now": now, "change": change, "t": change / errors}
    return pd.DataFrame({name: each.ravel() for name, each in columns.items()}, index)


NO_SHIFTS = _rows([], pd.Index([], dtype="str"), *np.empty((3, 0)))
