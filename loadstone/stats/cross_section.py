"""Statistics across stocks: means of groups, and later returns against prior loadings."""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.regression import Regression


def fama_macbeth_slopes(returns: Floats, loadings: Floats) -> Floats:
    """Each period's regression across stocks: periods by (intercept, loadings).

    ``returns`` is periods by stocks, and ``loadings`` periods by stocks by factors. A period with
    under two stocks per term is NaN.
    """
    design = np.concatenate([np.ones((*returns.shape, 1)), loadings], axis=2)
    valid = np.isfinite(returns) & np.isfinite(loadings).all(axis=2)
    design[~valid] = 0
    across = design.transpose(0, 2, 1)
    slopes = np.linalg.pinv(across @ design) @ (across @ np.where(valid, returns, 0)[:, :, None])
    is_enough = valid.sum(axis=1, keepdims=True) >= 2 * design.shape[2]
    return np.where(is_enough, slopes[:, :, 0], np.nan)


def ranked_groups(keys: Floats, n_groups: int) -> np.ndarray:
    """Each period's groups of equal size, 0 for the lowest ``keys``, and -1 where there is none."""
    is_known = np.isfinite(keys)
    ranks = np.where(is_known, keys, np.inf).argsort(axis=1, kind="stable").argsort(axis=1)
    groups = ranks * n_groups // np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    return np.where(is_known, groups, -1)


def group_means(
    values: Floats, groups: np.ndarray, n_groups: int, weights: Floats | float = 1.0
) -> Floats:
    """Each period's weighted mean of the ``values`` that each group has: periods by groups."""
    valid = np.isfinite(values) & (groups >= 0)
    cells = (np.arange(len(values))[:, None] * n_groups + groups)[valid]
    shares, size = np.broadcast_to(weights, values.shape)[valid], len(values) * n_groups
    with np.errstate(invalid="ignore"):
        means = np.bincount(cells, values[valid] * shares, size) / np.bincount(cells, shares, size)
    return means.reshape(len(values), n_groups)


class Groups:
    """Stocks by a label, such as their sector. For so few rows, pandas' own grouping is slow."""

    def __init__(self, labels: pd.Series) -> None:
        self._codes, names = pd.factorize(labels, sort=True)
        self.names, self.sizes = names.rename(labels.name), np.bincount(self._codes)
        self.firsts = np.unique(self._codes, return_index=True)[1]
        """The position of each group's first stock."""

    def mean(self, values: pd.Series, weights: Floats | float = 1.0) -> Floats:
        return group_means(values.to_numpy()[None], self._codes[None], len(self.names), weights)[0]


def grs_test(fit: Regression, factors: Floats) -> tuple[float, float]:
    """Gibbons, Ross and Shanken's F and its p-value, for the null that every alpha is zero.

    The series must have no gaps. Both are NaN unless periods outnumber series and factors together.
    """
    from scipy.special import fdtrc

    residuals, alphas = fit.batch.residuals, fit.batch.coefficients[0]
    (n_periods, n_series), means = residuals.shape, factors.mean(axis=0)
    freedom = n_periods - n_series - len(means)
    if freedom < 1 or np.isnan(alphas).any() or np.linalg.matrix_rank(residuals) < n_series:
        return np.nan, np.nan
    mispricing = alphas @ np.linalg.solve(residuals.T @ residuals / n_periods, alphas)
    centred = factors - means
    squared_sharpe = means @ np.linalg.solve(centred.T @ centred / n_periods, means)
    statistic = freedom / n_series * mispricing / (1 + squared_sharpe)
    return float(statistic), float(fdtrc(n_series, freedom, statistic))
