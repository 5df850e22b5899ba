"""Tracking a factor with priced assets: fitted on its known days, applied to later ones."""

from dataclasses import dataclass

import numpy as np

from loadstone.stats.least_squares import Floats

KNOWN_DAYS, HALF_LIFE = 378, 126
_PORTFOLIO_RIDGE, _STOCK_RIDGE = 0.001, 2.0


@dataclass(frozen=True, eq=False)
class Tracked:
    later: Floats
    """Later days by factors."""
    r2: Floats
    """By factor: how much of each known day is explained when that day is left out of the fit."""


def track(factors: Floats, portfolios: Floats, stocks: Floats, volatility: Floats) -> Tracked:
    """Two ridge regressions with no intercept: on a few portfolios, then on what stocks add.

    Parameters
    ----------
    factors
        Known days by factors, with no gaps.
    portfolios, stocks
        The known days and then the later ones, by assets. A stock's gap counts as a day on which
        it did just what the portfolios imply.
    volatility
        The market's on each known day. Recent and calm days weigh more.
    """
    n_known = len(factors)
    weights = 0.5 ** (np.arange(n_known)[::-1] / HALF_LIFE) / volatility
    root = np.sqrt(weights / weights.sum())[:, None]

    def standardised(values: Floats) -> Floats:
        size = np.linalg.norm(values[:n_known] * root, axis=0)
        return values[:, size > 1e-9] / size[size > 1e-9]

    portfolios = standardised(portfolios)
    known = portfolios[:n_known] * root
    solve = np.linalg.solve(known.T @ known + _PORTFOLIO_RIDGE * np.eye(known.shape[1]), known.T)
    explained = portfolios @ (solve @ (factors * root))
    implied = portfolios @ (solve @ (np.nan_to_num(stocks[:n_known]) * root))
    own = standardised(np.nan_to_num(stocks - implied))
    # With more stocks than days, the system is smaller when written by day.
    weighted = own[:n_known] * root
    gram = weighted @ weighted.T
    inverse = np.linalg.inv(gram + _STOCK_RIDGE * np.eye(n_known))
    by_day = inverse @ ((factors - explained[:n_known]) * root)
    later = explained[n_known:] + own[n_known:] @ (weighted.T @ by_day)
    # What is left of a day, over the share of it that the fit does not simply copy.
    unseen = np.diag(inverse) - np.einsum("tk,kt->t", inverse @ known, solve)
    misses = by_day / unseen[:, None]
    return Tracked(later, 1 - (misses**2).sum(axis=0) / ((factors * root) ** 2).sum(axis=0))


def winners_less_losers(
    returns: Floats, scores: Floats, share: float, weights: Floats | float
) -> Floats:
    """Each day's weighted mean return of the best ``share`` by score, less that of the worst."""
    scores = np.where(np.isfinite(returns), scores, np.nan)
    ranked, count = np.sort(scores, axis=1), np.isfinite(scores).sum(axis=1)
    days, n_each = np.arange(len(scores)), np.maximum((share * count).astype(int), 1)
    sides = scores >= ranked[days, count - n_each, None], scores <= ranked[days, n_each - 1, None]
    held, returns = [side * weights for side in sides], np.nan_to_num(returns)
    best, worst = ((each * returns).sum(axis=1) / each.sum(axis=1).clip(1e-12) for each in held)
    return best - worst
