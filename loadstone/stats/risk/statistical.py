"""Principal components of daily returns, kept while they stand above the noise."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.risk.model import DAYS_PER_YEAR, RiskModel, decay_weights, labelled

SCREE_LENGTH = 40
MIN_RETURNS = 100
REGIME_HALF_LIFE = 42
_LEAST_DAILY_VARIANCE = 1e-12
_WORTH_NAMING = 0.1


@dataclass(frozen=True, eq=False)
class Components:
    model: RiskModel
    """Each factor has an annual variance of one. Stocks with under 100 returns are absent."""
    eigenvalues: Floats
    """The largest of the correlation matrix, which sum with the rest to `n_stocks`."""
    noise_edge: float
    n_stocks: int


def noise_edge(n_stocks: int, weights: Floats) -> float:
    """The largest eigenvalue that uncorrelated series of variance one give: Marchenko-Pastur.

    With T equal weights it is (1 + sqrt(N / T))². With any weights it is the least value of
    1 / g + sum(w / (1 - N w g)), the inverse of the spectrum's Stieltjes transform.
    """
    g = np.linspace(0, 1, 202)[1:-1, None] / (n_stocks * weights.max())
    return float((1 / g[:, 0] + (weights / (1 - n_stocks * weights * g)).sum(axis=1)).min())


def principal_components(
    returns: pd.DataFrame, members: pd.Index, name: str, at_least: int = 0
) -> Components:
    """Components of the ``members``' correlations, and every stock's exposures to them.

    Recent days weigh more. Noise has the variance that the first component leaves (Laloux and
    others, 1999). Each component's sign makes the members' loadings sum to more than zero.
    """
    returns = returns.loc[:, np.isfinite(returns.to_numpy()).sum(axis=0) >= MIN_RETURNS]
    valid, weights = np.isfinite(returns.to_numpy()), decay_weights(len(returns))
    weighted = np.nan_to_num(returns.to_numpy()) * np.sqrt(weights)[:, None]
    squares = np.einsum("tn,tn->n", weighted, weighted)
    shaping = (members.get_indexer(returns.columns) >= 0) & (squares > _LEAST_DAILY_VARIANCE)
    n_stocks = int(shaping.sum())
    standardised = weighted[:, shaping] / np.sqrt(squares[shaping])

    eigenvalues, scores = _leading(standardised)
    edge = noise_edge(n_stocks, weights) * (1 - eigenvalues[0] / n_stocks) if n_stocks > 1 else 1
    count = min(max(at_least, int((eigenvalues > edge).sum())), max(n_stocks - 1, at_least))
    scores = scores[:, :count]
    scores *= np.where(standardised.sum(axis=1) @ scores < 0, -1, 1)

    loadings = weighted.T @ scores
    explained = (loadings**2).sum(axis=1)
    for stock in np.flatnonzero(~valid.all(axis=0)):
        own, moments = scores[valid[:, stock]], loadings[stock].copy()
        loadings[stock] = np.linalg.solve(own.T @ own + 1e-8 * np.eye(count), moments)
        explained[stock] = loadings[stock] @ moments
    seen = weights @ valid
    effective_days = seen**2 / (weights**2 @ valid)
    specific = (squares - explained) / seen * effective_days / (effective_days - count)

    names = pd.Index([f"{name} {number + 1}" for number in range(scores.shape[1])], dtype="str")
    model = RiskModel(
        pd.DataFrame(loadings * DAYS_PER_YEAR**0.5, returns.columns, names),
        pd.DataFrame(scores / np.sqrt(weights * DAYS_PER_YEAR)[:, None], returns.index, names),
        labelled(np.eye(len(names)), names),
        pd.Series(specific * DAYS_PER_YEAR, returns.columns),
    )
    return Components(model, eigenvalues, float(edge), n_stocks)


def with_recent_covariance(model: RiskModel) -> RiskModel:
    """Finding components takes a long history, but how much they move now does not."""
    returns = model.factor_returns.to_numpy()
    weighted = returns.T * decay_weights(len(returns), REGIME_HALF_LIFE) * DAYS_PER_YEAR
    return replace(model, factor_covariance=labelled(weighted @ returns, model.factors))


def _leading(standardised: Floats) -> tuple[Floats, Floats]:
    """The largest eigenvalues and their unit series, from the smaller of the cross-products."""
    from scipy.linalg import eigh

    n_days, n_stocks = standardised.shape
    if not n_stocks:
        return np.empty(0), np.empty((n_days, 0))
    narrow = standardised.T if n_stocks > n_days else standardised
    size = narrow.shape[1]
    values, vectors = eigh(
        narrow.T @ narrow, subset_by_index=(max(size - SCREE_LENGTH, 0), size - 1)
    )
    real = np.flatnonzero(values > 1e-10)[::-1]
    values, vectors = values[real], vectors[:, real]
    return values, vectors if n_stocks > n_days else standardised @ vectors / np.sqrt(values)


def resemblances(components: pd.DataFrame, named: pd.DataFrame) -> list[tuple[str, float]]:
    """For each component's returns, the named factors that explain it best and their R².

    It takes the closest factor, then a second if that adds ten points of R².
    """
    shared = named.dropna().index.intersection(components.index)
    root = np.sqrt(decay_weights(len(shared)))[:, None]
    left, right = (table.loc[shared].to_numpy() * root for table in (components, named))
    left, right = (each / np.linalg.norm(each, axis=0).clip(1e-12) for each in (left, right))
    among, rows = right.T @ right, []
    for correlations in left.T @ right:
        first = np.abs(correlations).argmax()
        rest = correlations - correlations[first] * among[first]
        gains = rest**2 / (1 - among[first] ** 2).clip(1e-6)
        second, r2 = gains.argmax(), correlations[first] ** 2
        label = named.columns[first] if r2 >= _WORTH_NAMING else "No named factor"
        if r2 >= _WORTH_NAMING and gains[second] >= _WORTH_NAMING:
            link = "with" if rest[second] * correlations[first] > 0 else "against"
            label, r2 = f"{label} {link} {named.columns[second]}", r2 + gains[second]
        rows.append((label, r2))
    return rows
