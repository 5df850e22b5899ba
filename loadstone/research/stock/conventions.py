"""The betas that other conventions give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import MONTHLY, WEEKLY, Frequency, last_days_of
from loadstone.data.settings import MIN_MONTHS, Settings
from loadstone.data.window import last_day, window_of
from loadstone.errors import MissingDataError
from loadstone.stats.beta import blume_beta
from loadstone.stats.regression import regress


@dataclass(frozen=True)
class Convention:
    """A beta on the benchmark alone, from returns with no risk-free rate taken off."""

    label: str
    sampling: Frequency
    n_periods: int
    min_obs: int

    def returns(self, dataset: Dataset, tickers: Sequence[str], day: pd.Timestamp) -> pd.DataFrame:
        """The last periods whose trading was over by ``day``."""
        returns, days = dataset.returns(self.sampling), dataset.data.prices.index
        if len(later := days[days > day]):
            returns = returns[last_days_of(returns.index) < later[0]]
        return returns.tail(self.n_periods).reindex(columns=tickers)

    def beta(self, pair: pd.DataFrame) -> float:
        if pair.empty:
            return np.nan
        fit = regress(pair.iloc[:, 0], pair.iloc[:, 1], min_obs=self.min_obs)
        return fit.coefficients.iloc[0, 1]


BLOOMBERG = Convention("Two years of weeks", WEEKLY, 104, 52)
YAHOO = Convention("Five years of months", MONTHLY, 60, MIN_MONTHS)
CONVENTIONS = {each.sampling.name: each for each in (BLOOMBERG, YAHOO)}


def other_betas(dataset: Dataset, settings: Settings, ticker: str, own: pd.Series) -> pd.DataFrame:
    """The same stock's beta by each convention, from its row of estimates and its prices."""
    benchmark, day = dataset.data.benchmark, last_day(dataset, settings)
    window, model = window_of(dataset, settings), settings.factor_model
    span = f"{len(window.months)} months to {window.end}"
    yahoo, weekly, last_month = _on_benchmark(dataset, ticker, day)
    rows = {
        model.label: (own["beta"], f"{span}, with the other factors held fixed"),
        "CAPM": (own["beta_capm"], f"{span}, on French's whole market alone"),
        "Blume": (own["beta_blume"], "CAPM, moved a third of the way to 1"),
        "Vasicek": (own["beta_vasicek"], "CAPM, moved toward the average, further if it is unsure"),
        "As on Yahoo": (yahoo, f"60 months to {last_month}, on {benchmark} alone"),
        "As on Bloomberg": (blume_beta(weekly), f"Two years of weeks on {benchmark}, then Blume"),
        "Forecast": (
            own["beta_forecast"],
            f"Daily returns to {day:%Y-%m-%d}, recent ones counting most",
        ),
    }
    return pd.DataFrame(rows.values(), pd.Index(rows, name="convention"), ["beta", "recipe"])


@remembered
def _on_benchmark(dataset: Dataset, ticker: str, day: pd.Timestamp) -> tuple[float, float, str]:
    """The monthly beta, the weekly one, and the last month used."""
    pair = [ticker, dataset.data.benchmark]
    months = YAHOO.returns(dataset, pair, day)
    try:
        weekly = BLOOMBERG.beta(BLOOMBERG.returns(dataset, pair, day))
    except MissingDataError:
        weekly = np.nan
    return YAHOO.beta(months), weekly, str(months.index[-1])
