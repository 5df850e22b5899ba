"""Sandwich variances for a batch of fits, as statsmodels defines them."""

import numpy as np

from loadstone.stats.least_squares import Floats, Mask

ERRORS = {"ols": "Classical", "hc3": "HC3", "newey-west": "Newey-West"}


def newey_west_lags(n_obs: Floats) -> Floats:
    """Newey and West's (1994) rule: 3 lags for 60 months, 7 for five years of days."""
    return np.floor(4 * (n_obs / 100) ** (2 / 9))


def bartlett_weights(lags: Floats) -> Floats:
    """The weight of lags 1, 2, ... for each series: lags by series."""
    distance = np.arange(1, int(lags.max(initial=0)) + 1)[:, None]
    return np.clip(1 - distance / (lags + 1), 0, None)


def newey_west_variance(scores: Floats, valid: Mask, lags: Floats) -> Floats:
    """Bartlett-weighted variance of the column sums of ``scores``, periods by series.

    A lag counts a series' own observations, so the two sides of a gap are neighbours.
    """
    packed = np.zeros(scores.shape[::-1])
    packed[np.arange(len(valid)) < valid.sum(axis=0)[:, None]] = scores.T[valid.T]
    variance = np.vecdot(packed, packed)
    for lag, weight in enumerate(bartlett_weights(lags), start=1):
        variance += 2 * weight * np.vecdot(packed[:, lag:], packed[:, :-lag])
    return variance
