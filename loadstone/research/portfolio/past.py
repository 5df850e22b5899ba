"""A portfolio's loadings over the window: its history, where the forecast is its outlook."""

from dataclasses import dataclass

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.window import Window
from loadstone.display.answer import on_request
from loadstone.research.portfolio.benchmark import Benchmark
from loadstone.stats.combination import combine, combined_excess
from loadstone.stats.least_squares import ALPHA
from loadstone.stats.orthogonal import r2_shares
from loadstone.stats.regression import Regression


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Past:
    loadings: pd.Series
    beta_capm: float
    r2: float
    r2_shares: pd.Series
    benchmark: str | None
    """None if the data has no benchmark; `active_terms` is then empty."""
    terms: pd.DataFrame
    active_terms: pd.DataFrame
    """The portfolio less the benchmark."""
    n_periods: int = on_request()


def past(
    dataset: Dataset, weights: pd.Series, benchmark: Benchmark | None, window: Window
) -> tuple[Past, pd.DataFrame]:
    """With each holding's own loadings, and what they add to the portfolio's."""
    active = weights.sub(benchmark.weights, fill_value=0) if benchmark else weights
    excess = window.excess(dataset.returns(window.settings.sampling), active.index)
    fit, names = window.fit(excess), window.factors.columns
    terms = _terms(fit, weights, window)
    shares = r2_shares(combined_excess(fit, weights, window.factors), window.factors)
    own = fit.coefficients.loc[weights.index, names]
    adds = own.mul(weights, axis=0).add_suffix("_contribution")
    return Past(
        loadings=terms.loc[names, "estimate"].rename(None).rename_axis(None),
        beta_capm=window.fit_capm(excess[weights.index]).coefficients["beta"] @ weights,
        r2=shares.sum(skipna=False),
        r2_shares=shares,
        benchmark=benchmark.name if benchmark else None,
        terms=terms,
        active_terms=_terms(fit, active, window) if benchmark else terms.iloc[:0],
        n_periods=len(window.factors),
    ), pd.concat([fit.n_obs[weights.index], own, adds], axis=1)


def _terms(fit: Regression, weights: pd.Series, window: Window) -> pd.DataFrame:
    table = combine(fit, weights)
    table.loc[ALPHA, ["estimate", "low", "high", "se"]] *= window.per_year
    return table.rename(index={ALPHA: "alpha_annual"}).rename_axis("term")
