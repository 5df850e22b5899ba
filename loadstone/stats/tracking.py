"""Tracking a factor with priced assets: fitted on its known days, applied to later ones."""

from collections.abc import Iterable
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
    implied = portfolios @ (solve @ (_without_gaps(stocks[:n_known]) * root))
    own = standardised(_without_gaps(stocks - implied))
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


def _without_gaps(returns: Floats) -> Floats:
    return np.where(np.isnan(returns), 0, returns)


def winners_less_losers(
    returns: Floats, scores: Floats, portfolios: Iterable[tuple[float, Floats | float]]
) -> list[Floats]:
    """For each share and weights: each day's mean return of the best by score, less the worst's."""
    scores = np.where(np.isfinite(returns), scores, np.nan)
    ranked, count = np.sort(scores, axis=1), np.isfinite(scores).sum(axis=1)
    days, returns = np.arange(len(scores)), _without_gaps(returns)

    def mean(held: np.ndarray) -> Floats:
        return np.einsum("tn,tn->t", held, returns) / held.sum(axis=1).clip(1e-12)

    def spread(share: float, weights: Floats | float) -> Floats:
        n_each = np.maximum((share * count).astype(int), 1)
        is_best = scores >= ranked[days, count - n_each, None]
        is_worst = scores <= ranked[days, n_each - 1, None]
        return np.subtract(mean(is_best * weights), mean(is_worst * weights))

    return [spread(*each) for each in portfolios]
