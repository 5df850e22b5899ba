"""Sharpe's (1992) style analysis: the long-only mix of indices that tracks a fund best."""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats


def style_weights(fund: pd.Series, styles: pd.DataFrame) -> pd.Series:
    """Weights of at least 0 that sum to 1 and minimise the variance of fund less mix.

    Both hold simple returns on the same rows, without gaps.
    """
    return pd.Series(least_variance_mix(_gaps(fund, styles)), styles.columns)


def rolling_style_weights(fund: pd.Series, styles: pd.DataFrame, window: int) -> pd.DataFrame:
    """One row of weights for every run of ``window`` rows, under the last of them."""
    gaps = _gaps(fund, styles)
    weights = [least_variance_mix(gaps[end - window : end]) for end in range(window, len(gaps) + 1)]
    return pd.DataFrame(weights, styles.index[window - 1 :], styles.columns, dtype=np.float64)


def _gaps(fund: pd.Series, styles: pd.DataFrame) -> Floats:
    """With weights that sum to 1, the mix less the fund is a mix of these."""
    return styles.to_numpy(dtype=np.float64) - fund.to_numpy(dtype=np.float64)[:, None]


def least_variance_mix(gaps: Floats) -> Floats:
    """The long-only weights of the columns. It is exact, with no penalty to tune.

    Over u >= 0, |Gu|² + (sum(u) - 1)² is least at a multiple of the w that makes |Gw|² least
    among those that sum to 1.
    """
    from scipy.optimize import nnls

    centred = gaps - gaps.mean(axis=0)
    n_periods, n_styles = gaps.shape
    system, target = np.ones((n_periods + 1, n_styles)), np.zeros(n_periods + 1)
    system[:-1], target[-1] = centred / (np.linalg.norm(centred) or 1), 1
    scaled, _ = nnls(system, target, maxiter=100 * n_styles)
    return scaled / scaled.sum()
