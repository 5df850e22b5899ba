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


def _share_classes(returns: Floats, companies: pd.Series) -> list[np.ndarray]:
    """The columns of each group of stocks that are one company: by its key, or by moving as one.

    Former members and users' own lists have no keys. Classes share their ticker's first letter,
    which spares comparing every pair.
    """
    is_known = np.isfinite(returns[-DAYS_PER_YEAR:].T).astype(np.float32)
    moves = np.nan_to_num(returns[-DAYS_PER_YEAR:].T.astype(np.float32))
    group, letters = pd.factorize(companies)[0], companies.index.to_numpy("U1")
    for letter in np.unique(letters):
        block = np.flatnonzero(letters == letter)
        own, known = moves[block], is_known[block]
        squares = own**2 @ known.T
        are_alike = own @ own.T > _AS_ONE * np.sqrt(squares * squares.T)
        are_alike &= known @ known.T >= _LEAST_SHARED_DAYS
        for one, other in block[np.argwhere(np.triu(are_alike, 1))]:
            group[group == group[other]] = group[one]
    trading = np.flatnonzero(is_known.sum(axis=1) >= _LEAST_SHARED_DAYS)
    shared = np.flatnonzero(np.bincount(group[trading]) > 1)
    return [trading[group[trading] == each] for each in shared]


def with_share_classes_linked(
    model: RiskModel, returns: pd.DataFrame, companies: pd.Series
) -> RiskModel:
    """Give a company's share classes its exposures and own risk, and the gap that they have had.

    Otherwise a mix of GOOG and GOOGL would look safer than either, and one against the other far
    riskier than it is. ``returns`` are daily, up to the forecast, for the model's stocks in order.
    """
    exposures = model.exposures.to_numpy(copy=True)
    specific = model.specific_variance.to_numpy(copy=True)
    values, links = returns.to_numpy(), {}
    for classes in _share_classes(values, companies.reindex(model.tickers)):
        is_known = np.isfinite(values[:, classes])
        together = values[:, classes][is_known.all(axis=1)]
        if len(together) < _LEAST_SHARED_DAYS:
            continue
        apart = decay_weights(len(together)) @ together.var(axis=1, ddof=1) * DAYS_PER_YEAR
        # A class that is new has only a stand-in's figures.
        lead, link = classes[is_known.sum(axis=0).argmax()], np.zeros(len(specific))
        link[classes] = max(specific[lead] - apart, 0) ** 0.5
        exposures[classes], specific[classes] = exposures[lead], apart
        links[COMPANY + model.tickers[lead]] = link
    inside = pd.DataFrame(links, model.tickers, dtype=float)
    linked = RiskModel(
        inside,
        pd.DataFrame(np.nan, model.factor_returns.index, inside.columns),
        labelled(np.eye(len(links)), inside.columns),
        pd.Series(specific, model.tickers),
    )
    alike = replace(model, exposures=pd.DataFrame(exposures, model.tickers, model.factors))
    return _side_by_side(alike, linked, 1, linked.specific_variance)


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
