"""The covariance of the index's members."""

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import forecast_at, forecasts
from loadstone.data.risk_models import BLEND, RISK_MODELS
from loadstone.options import choice


def covariance(dataset: Dataset, end: str | None = None, model: str | None = None) -> pd.DataFrame:
    name, stored = choice("risk model", model or BLEND, RISK_MODELS), forecasts(dataset)
    day = stored.day(end)
    forecast = forecast_at(dataset, day, name)
    members = stored.tickers[stored.standing(day)["is_member"]] if end else dataset.members
    return forecast.of(forecast.tickers[forecast.tickers.isin(members)]).covariance()
