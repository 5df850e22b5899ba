"""Whether stocks were paid for loading on the factors."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import changing_universe
from loadstone.data.provenance import provenance
from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS, End, Model, Months, Universe
from loadstone.data.window import window_of
from loadstone.display.answer import Answer
from loadstone.display.figures.base import Chart
from loadstone.errors import MissingDataError
from loadstone.research.factors import charts, wording
from loadstone.research.factors.prior import prior_estimates
from loadstone.stats.cross_section import fama_macbeth_slopes, group_means, ranked_groups
from loadstone.stats.regression import regress

_DECILES, _LEAST_PER_GROUP = 10, 4


class PremiaOptions(Universe, End, Months, Model):
    """Without a choice of stocks, each month takes its own members."""


class Premia(Answer, words=wording.premia, main_table="premia"):
    market_premium: float
    beta_portfolios: pd.DataFrame
    premia: pd.DataFrame

    def chart(self) -> Chart:
        return charts.security_market_line(self)


@remembered
def premia(dataset: Dataset, options: PremiaOptions) -> Premia:
    """What loadings earned: each month's returns against those of the 60 months before."""
    settings = options.settings
    window = window_of(dataset, settings)
    fitted = settings.but(months=DEFAULT_MONTHS)
    prior = prior_estimates(dataset, window, fitted)
    later, loadings = prior.excess_returns, np.dstack([prior.known(n) for n in window.factors])
    prior_beta = prior_estimates(dataset, window, fitted, is_capm=True).known("beta")
    slopes = pd.DataFrame(
        fama_macbeth_slopes(later, loadings),
        window.months,
        ["Zero-loading stock", *settings.factor_model.labels.values()],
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
        | {"start": str(slopes.index[0]), "months": len(slopes)}
        | {"universe": changing_universe(dataset, settings)},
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
    groups = ranked_groups(prior_beta, n_groups)
    returns = pd.DataFrame(group_means(later, groups, n_groups), market.index, names)
    return pd.DataFrame(
        {
            "prior_beta": group_means(prior_beta, groups, n_groups).mean(axis=0),
            "later_beta": regress(returns, market).coefficients["beta"],
            "return_annual": 12 * returns.mean(),
            "premium_se": 12 * returns.sem(),
        }
    )
