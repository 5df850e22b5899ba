"""The betas that other conventions give."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.settings import MIN_MONTHS, Settings
from loadstone.data.window import last_day, window_of
from loadstone.stats.beta import blume_beta
from loadstone.stats.regression import regress

_YAHOO_MONTHS, _BLOOMBERG_WEEKS = 60, 104


def other_betas(dataset: Dataset, settings: Settings, ticker: str, own: pd.Series) -> pd.DataFrame:
    """The same stock's beta by each convention, from its row of estimates and its prices."""
    benchmark, day = dataset.data.benchmark, last_day(dataset, settings)
    window, model = window_of(dataset, settings), settings.factor_model
    span = f"{len(window.months)} months to {window.end}"
    pair = [ticker, benchmark]
    months = dataset.monthly_returns.loc[: day.to_period("M")].tail(_YAHOO_MONTHS)
    yahoo = _beta(months.reindex(columns=pair), MIN_MONTHS)
    weekly = _beta(_weekly_returns(dataset, pair, day), _BLOOMBERG_WEEKS // 2)
    rows = {
        model.label: (own["beta"], f"{span}, with the other factors held fixed"),
        "CAPM": (own["beta_capm"], f"{span}, on French's whole market alone"),
        "Blume": (own["beta_blume"], "CAPM, moved a third of the way to 1"),
        "Vasicek": (own["beta_vasicek"], "CAPM, moved toward the average as far as it is unsure"),
        "As on Yahoo": (yahoo, f"60 months to {months.index[-1]}, on {benchmark} alone"),
        "As on Bloomberg": (blume_beta(weekly), f"Two years of weeks on {benchmark}, then Blume"),
        "Forecast": (own["beta_forecast"], f"Clipped, weighted daily returns to {day:%Y-%m-%d}"),
    }
    return pd.DataFrame(rows.values(), pd.Index(rows, name="convention"), ["beta", "recipe"])


def _weekly_returns(dataset: Dataset, pair: list[str], day: pd.Timestamp) -> pd.DataFrame:
    if not dataset.has_daily_prices:
        return pd.DataFrame(columns=pair, dtype=float)
    daily = dataset.daily_returns.loc[:day].iloc[-5 * (_BLOOMBERG_WEEKS + 2) :]
    weeks, firsts = np.unique(daily.index.to_period("W-FRI").asi8, return_index=True)
    growth = np.multiply.reduceat(1 + daily.reindex(columns=pair).to_numpy(), firsts)
    is_finished = weeks < (day + pd.Timedelta(days=1)).to_period("W-FRI").ordinal
    return pd.DataFrame(growth[is_finished][-_BLOOMBERG_WEEKS:] - 1)


def _beta(pair: pd.DataFrame, min_obs: int) -> float:
    if pair.empty:
        return np.nan
    return regress(pair.iloc[:, 0], pair.iloc[:, 1], min_obs=min_obs).coefficients.iloc[0, 1]
