"""Whether stocks were paid for loading on the factors."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.factors import FACTOR_LABELS
from loadstone.data.membership import monthly_membership, universe_kind
from loadstone.data.provenance import provenance
from loadstone.data.settings import (
    DEFAULT_MONTHS,
    MAX_MONTHS,
    MIN_MONTHS,
    End,
    Model,
    Months,
    Universe,
)
from loadstone.data.window import window_of
from loadstone.display.answer import Answer
from loadstone.errors import MissingDataError
from loadstone.research.factors import wording
from loadstone.stats.cross_section import fama_macbeth_slopes, sorted_means
from loadstone.stats.regression import regress
from loadstone.stats.rolling import rolling_regress

_DECILES, _LEAST_PER_GROUP = 10, 4


class PremiaOptions(Universe, End, Months, Model):
    """Without a choice of stocks, each month takes its own members."""


class Premia(Answer, words=wording.premia, main_table="premia"):
    market_premium: float
    beta_portfolios: pd.DataFrame
    premia: pd.DataFrame


@remembered
def premia(dataset: Dataset, options: PremiaOptions) -> Premia:
    """Does beta pay? Each month's returns against the loadings of the 60 months before."""
    settings = options.settings
    window = window_of(dataset, settings)
    longer = min(settings.months + DEFAULT_MONTHS, MAX_MONTHS)
    history = window_of(dataset, settings.but(months=longer))
    usual = "current" if dataset.data.membership is None else "then"
    kind = universe_kind(dataset, settings.but(universe=settings.universe or usual))
    held = None if kind == "current" else monthly_membership(dataset)
    tickers = (
        dataset.members
        if held is None
        else held.columns.intersection(dataset.monthly_returns.columns)
    )
    excess = history.excess(dataset.monthly_returns, tickers)
    later = (excess if held is None else excess.where(held)).loc[window.months].to_numpy()

    def prior_loadings(factors: pd.DataFrame) -> np.ndarray:
        fits = rolling_regress(excess, factors, DEFAULT_MONTHS, min_obs=MIN_MONTHS).coefficients
        known = fits.shift().loc[window.months].to_numpy()
        return known.reshape(len(known), -1, len(tickers))[:, 1:].transpose(0, 2, 1)

    prior_beta = prior_loadings(history.factors[["beta"]])[:, :, 0]
    slopes = pd.DataFrame(
        fama_macbeth_slopes(later, prior_loadings(history.factors)),
        window.months,
        ["Zero-loading stock", *(FACTOR_LABELS[name] for name in history.factors)],
    ).dropna()
    if len(slopes) < MIN_MONTHS:
        raise MissingDataError(
            "Testing whether beta pays needs seven years of prices, and more stocks than factors."
        )
    factors = window.factors.loc[slopes.index]
    tested = window.months.isin(slopes.index)
    portfolios = _beta_portfolios(later[tested], prior_beta[tested], factors["beta"])
    return Premia(
        about=provenance(dataset, window)
        | {"start": str(slopes.index[0]), "months": len(slopes), "universe": kind},
        market_premium=12 * factors["beta"].mean(),
        beta_portfolios=portfolios,
        premia=pd.DataFrame(
            {
                "premium_annual": 12 * slopes.mean(),
                "premium_se": 12 * slopes.sem(),
                "t": slopes.mean() / slopes.sem(),
                "return_annual": [0.0, *(12 * factors.mean())],
            }
        ).rename_axis("factor"),
    )


def _beta_portfolios(later: np.ndarray, prior_beta: np.ndarray, market: pd.Series) -> pd.DataFrame:
    prior_beta = np.where(np.isfinite(later), prior_beta, np.nan)
    fewest = np.isfinite(prior_beta).sum(axis=1).min()
    n_groups = int(np.clip(fewest // _LEAST_PER_GROUP, 2, _DECILES))
    names = pd.Index([str(rank + 1) for rank in range(n_groups)], name="portfolio")
    returns = pd.DataFrame(sorted_means(later, prior_beta, n_groups), market.index, names)
    return pd.DataFrame(
        {
            "prior_beta": sorted_means(prior_beta, prior_beta, n_groups).mean(axis=0),
            "later_beta": regress(returns, market).coefficients["beta"],
            "return_annual": 12 * returns.mean(),
            "premium_se": 12 * returns.sem(),
        }
    )
