"""Models made of two others: the hybrid and the blend."""

from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.model import DAYS_PER_YEAR, MARKET, RiskModel, decay_weights, labelled

MARKET_HALF_LIVES = (10, 63)
# Two companies' daily returns are almost never this correlated over a year.
_AS_ONE, _LEAST_SHARED_DAYS = 0.95, 15
COMPANY = "Company "
"""How the name of a factor starts if it is one company's own risk."""


def hybrid(core: RiskModel, missed: RiskModel) -> RiskModel:
    """The core, with the components of its residuals taken out of its specific risk.

    Each stock keeps the core's variance, and gains the correlations that the core misses.
    """
    exposures = missed.exposures.reindex(core.tickers)
    shared = (exposures**2).sum(axis=1)
    scale = core.specific_variance / (shared + missed.specific_variance.reindex(core.tickers))
    exposures = exposures.mul(np.sqrt(scale), axis=0).fillna(0)
    specific = core.specific_variance - (exposures**2).sum(axis=1)
    return _side_by_side(core, replace(missed, exposures=exposures), 1, specific)


def blend(named: RiskModel, statistical: RiskModel, index_weights: pd.Series) -> RiskModel:
    """The average of two covariances, written so that no risk appears under two names.

    What the named exposures explain of each component is folded into the named factors, by
    the cross-sectional model's own weighting. The components keep only what is left.
    """
    statistical = statistical.of(named.tickers)
    specific = (named.specific_variance + statistical.specific_variance) / 2
    average = _side_by_side(named, statistical, 0.5, specific)

    root = index_weights.reindex(named.tickers, fill_value=0).to_numpy()[:, None] ** 0.25
    exposures, loadings = named.exposures.to_numpy(), statistical.exposures.to_numpy()
    folded = np.linalg.lstsq(exposures * root, loadings * root, rcond=1e-8)[0]
    folded = _with_sectors_summing_to_zero(folded, named, index_weights)
    change = np.eye(len(average.factors))
    change[: len(folded), len(folded) :] = folded
    return replace(
        average,
        exposures=pd.DataFrame(
            np.hstack([exposures, loadings - exposures @ folded]), named.tickers, average.factors
        ),
        factor_covariance=labelled(
            change @ average.factor_covariance.to_numpy() @ change.T, average.factors
        ),
    )


def _with_sectors_summing_to_zero(
    folded: Floats, named: RiskModel, index_weights: pd.Series
) -> Floats:
    """Whatever all the sectors have in common belongs to the market."""
    shares = (index_weights @ named.exposures.loc[index_weights.index]).to_numpy()
    is_sector = np.array([family(name) == "sector" for name in named.factors])
    if not is_sector.any():
        return folded
    common = shares[is_sector] @ folded[is_sector] / shares[is_sector].sum()
    return folded + np.outer((named.factors == MARKET) * 1.0 - is_sector, common)


def share_classes(returns: pd.DataFrame, companies: pd.Series) -> list[pd.Index]:
    """Groups of stocks that are one company: by its key, or because they move as one.

    Former members and users' own lists have no keys. Classes share their ticker's first letter,
    which spares comparing every pair.
    """
    values = returns.to_numpy()[-DAYS_PER_YEAR:]
    is_trading = np.isfinite(values).sum(axis=0) >= _LEAST_SHARED_DAYS
    tickers, values = returns.columns[is_trading], values[:, is_trading]
    is_known, moves = np.isfinite(values).astype(float), np.nan_to_num(values)
    group, letters = pd.factorize(companies[tickers])[0], tickers.str[0]
    for letter in letters.unique():
        block = np.flatnonzero(letters == letter)
        squares = moves[:, block].T ** 2 @ is_known[:, block]
        together = moves[:, block].T @ moves[:, block]
        are_alike = together > _AS_ONE * np.sqrt(squares * squares.T)
        are_alike &= is_known[:, block].T @ is_known[:, block] >= _LEAST_SHARED_DAYS
        for one, other in block[np.argwhere(np.triu(are_alike, 1))]:
            group[group == group[other]] = group[one]
    return [tickers[group == each] for each in np.flatnonzero(np.bincount(group) > 1)]


def with_share_classes_linked(
    model: RiskModel, returns: pd.DataFrame, companies: pd.Series
) -> RiskModel:
    """Give a company's share classes its exposures and own risk, and the gap that they have had.

    Otherwise a mix of GOOG and GOOGL would look safer than either, and one against the other far
    riskier than it is. ``returns`` are daily, up to the forecast.
    """
    exposures, specific = model.exposures.copy(), model.specific_variance.copy()
    links = {}
    for classes in share_classes(returns, companies):
        together = returns[classes].dropna()
        if len(together) < _LEAST_SHARED_DAYS:
            continue
        apart = decay_weights(len(together)) @ together.var(axis=1) * DAYS_PER_YEAR
        # A class that is new has only a stand-in's figures.
        lead = returns[classes].count().idxmax()
        links[COMPANY + lead] = pd.Series(max(specific[lead] - apart, 0) ** 0.5, classes)
        exposures.loc[classes], specific[classes] = exposures.loc[lead].to_numpy(), apart
    inside = pd.DataFrame(links, model.tickers, dtype=float).fillna(0)
    linked = RiskModel(
        inside,
        pd.DataFrame(np.nan, model.factor_returns.index, inside.columns),
        labelled(np.eye(len(links)), inside.columns),
        specific,
    )
    return _side_by_side(replace(model, exposures=exposures), linked, 1, specific)


def recent_variance(index_returns: pd.Series) -> float:
    """The index's annual variance, averaged over a fast and a slower half-life."""
    squares = index_returns.to_numpy() ** 2
    estimates = [decay_weights(len(squares), life) @ squares for life in MARKET_HALF_LIVES]
    return float(np.mean(estimates) * DAYS_PER_YEAR)


def with_index_variance(model: RiskModel, index_weights: pd.Series, variance: float) -> RiskModel:
    """Rescale the market factor's volatility, to take the index's forecast to about ``variance``.

    Correlations stay, and so does the tracking error of a fully invested portfolio.
    """
    weights = index_weights.reindex(model.tickers, fill_value=0).to_numpy()
    scale = np.where(model.factors == MARKET, (variance / model.variances(weights)) ** 0.5, 1)
    return replace(model, factor_covariance=model.factor_covariance * np.outer(scale, scale))


def _side_by_side(
    first: RiskModel, second: RiskModel, share: float, specific: pd.Series
) -> RiskModel:
    exposures = pd.concat([first.exposures, second.exposures], axis=1)
    split, covariance = len(first.factors), np.zeros((exposures.shape[1],) * 2)
    covariance[:split, :split] = first.factor_covariance.to_numpy()
    covariance[split:, split:] = second.factor_covariance.to_numpy()
    return RiskModel(
        exposures,
        first.factor_returns.join(second.factor_returns),
        labelled(share * covariance, exposures.columns),
        specific,
    )
