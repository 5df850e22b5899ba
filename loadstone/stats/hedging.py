"""Trades that move exposures to their targets, and the single trades that remove most risk."""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.risk.model import decay_weights


def smallest_trades(exposures: Floats, change: Floats) -> Floats | None:
    """The t with ``t @ exposures == change`` whose sum of |t| is least, or None if there is none.

    ``exposures`` is instruments by loadings. Each trade is split into a purchase and a sale, which
    makes this a linear programme.
    """
    if exposures.shape == (1, 1):
        return change / exposures[0] if exposures.any() else None
    from scipy.optimize import linprog

    both_ways = np.hstack([exposures.T, -exposures.T])
    found = linprog(np.ones(both_ways.shape[1]), A_eq=both_ways, b_eq=change)
    return np.subtract(*np.split(found.x, 2)) if found.success else None


def single_hedges(
    own: pd.Series, candidates: pd.DataFrame, half_life: float, least: int
) -> pd.DataFrame:
    """By candidate: its `correlation` with ``own``, the `hedge_ratio` and the `risk_removed`.

    The ratio is the position, per unit of ``own``, that leaves the least variance, and the risk
    removed is the share of volatility that it takes away. Rows are returns, oldest first. A
    candidate with under ``least`` of them beside ``own``, or that never moves, is left out.
    """
    others, mine = candidates.to_numpy(dtype=np.float64), own.to_numpy(dtype=np.float64)
    is_shared = np.isfinite(others) & np.isfinite(mine)[:, None]
    others, mine = np.where(is_shared, others, 0), np.nan_to_num(mine)
    weights = decay_weights(len(mine), half_life)
    with np.errstate(divide="ignore", invalid="ignore"):
        total = weights @ is_shared
        x, xx, xy = (
            np.array([weights @ others, weights @ others**2, weights * mine @ others]) / total
        )
        y, yy = np.array([weights * mine, weights * mine**2]) @ is_shared / total
        covariance, variance = xy - x * y, xx - x**2
        correlation = (covariance / np.sqrt(variance * (yy - y**2))).clip(-1, 1)
        table = {
            "correlation": correlation,
            "hedge_ratio": -covariance / variance,
            "risk_removed": 1 - np.sqrt(1 - correlation**2),
        }
    return pd.DataFrame(table, candidates.columns)[is_shared.sum(axis=0) >= least].dropna()
