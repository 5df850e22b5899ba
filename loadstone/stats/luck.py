"""The t-statistics that alphas would have if every true alpha were zero; likewise a loading.

Each draw flips the sign of whole periods of the no-alpha residuals, which keeps the correlation
between stocks and each stock's gaps. A refit is a linear function of the signs and its variance a
quadratic one, so all draws take a few matrix products and nothing is refitted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadstone.stats.least_squares import ALPHA, Floats
from loadstone.stats.regression import BatchFit, Regression
from loadstone.stats.standard_errors import bartlett_weights, newey_west_lags

DRAWS = 999
_SERIES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Luck:
    """The alphas' t-statistics, of the series that were fitted, and seeded draws of them."""

    fit: Regression
    term: str = ALPHA

    @cached_property
    def t_stats(self) -> Floats:
        return self.fit.t_stats[self.term].to_numpy()[np.isfinite(self.fit.batch.r2)]

    @cached_property
    def null_t(self) -> Floats:
        return null_t_stats(self.fit, random_signs(len(self.fit.periods)), self.term)

    @cached_property
    def screened(self) -> tuple[Floats, Floats]:
        """The t-statistics that a screen judges by, and their draws.

        Newey-West errors are often too small by chance, and calibrating that away would hide
        real alphas. So for screening they are never smaller than the classical ones.
        """
        if self.fit.errors != "newey-west":
            return self.t_stats, self.null_t
        classical = Luck(self.fit.classical(), self.term)
        return _nearer_zero(self.t_stats, classical.t_stats), _nearer_zero(
            self.null_t, classical.null_t
        )


def _nearer_zero(one: Floats, other: Floats) -> Floats:
    return np.where(np.abs(one) < np.abs(other), one, other)


def random_signs(n_periods: int, draws: int = DRAWS, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).choice([-1.0, 1.0], (draws, n_periods))


def null_t_stats(fit: Regression, signs: Floats, term: str = ALPHA) -> np.ndarray:
    """A term's t under the fit's own kind of errors: draws by fitted series."""
    batch, row = fit.batch, fit.terms.get_loc(term)
    fitted = np.flatnonzero(np.isfinite(batch.r2))
    influence, leverage = batch.influence(row), batch.leverage()
    t_stats = np.empty((len(signs), len(fitted)), dtype=np.float32)
    flips = _Flips(signs)
    for first in range(0, len(fitted), _SERIES_AT_ONCE):
        chunk = fitted[first : first + _SERIES_AT_ONCE]
        t_stats[:, first : first + len(chunk)] = _chunk_t_stats(
            batch, fit.errors, row, chunk, influence[:, chunk], leverage[:, chunk], flips
        )
    return t_stats


class _Flips:
    """Sums over periods, weighted by each draw's signs. Single precision is ample and faster."""

    def __init__(self, signs: Floats) -> None:
        self.signs = signs.astype(np.float32)
        self._products: dict[int, np.ndarray] = {}

    def sum(self, values: Floats) -> np.ndarray:
        return self.signs @ values.astype(np.float32)

    def sum_of_neighbours(self, values: Floats, lag: int) -> np.ndarray:
        if lag not in self._products:
            self._products[lag] = self.signs[:, lag:] * self.signs[:, :-lag]
        return self._products[lag] @ (values[lag:] * values[:-lag]).astype(np.float32)


def _chunk_t_stats(
    batch: BatchFit,
    errors: str,
    row: int,
    chunk: np.ndarray,
    influence: Floats,
    leverage: Floats,
    flips: _Flips,
) -> np.ndarray:
    valid = batch.valid[:, chunk]
    influence = influence * valid
    precision = (influence**2).sum(axis=0)
    # Taking the term out of a fit moves its residuals and leverage along this direction.
    residuals = batch.residuals[:, chunk] + batch.coefficients[row, chunk] * influence / precision
    residuals /= np.sqrt(1 - leverage + influence**2 / precision)

    # Its variance is a kernel-weighted square of (scale * the refit's residuals).
    kernel = np.empty((0, len(chunk)))
    if errors == "ols":
        scale = valid * np.sqrt(precision / batch.degrees_of_freedom[chunk])
    elif errors == "hc3":
        scale = influence / (1 - leverage)
    else:
        scale, kernel = influence, bartlett_weights(newey_west_lags(batch.n_obs[chunk]))
    scores = scale * residuals
    variance = np.tile((scores**2).sum(axis=0).astype(np.float32), (len(flips.signs), 1))
    for lag, weight in enumerate(kernel, start=1):
        variance += flips.sum_of_neighbours(scores * np.sqrt(2 * weight), lag)

    # The refit removes part of each draw, along each series' own orthonormal directions.
    roots = np.linalg.cholesky(batch.inverse_gram[:, :, chunk].transpose(2, 0, 1))
    directions = batch.design.basis @ roots * valid.T[:, :, None]
    scaled = directions * scale.T[:, :, None]
    smoothed = _smooth(scaled, kernel)
    sizes, rotation = np.linalg.eigh(scaled.transpose(0, 2, 1) @ smoothed)
    directions, smoothed = directions @ rotation, smoothed @ rotation
    for term, size in enumerate(sizes.T):
        along, against = directions[:, :, term].T * residuals, smoothed[:, :, term].T * scores
        variance += flips.sum(along) * flips.sum(size * along - 2 * against)
    return flips.sum(influence * residuals) / np.sqrt(np.maximum(variance, 1e-30))


def _smooth(values: Floats, kernel: Floats) -> Floats:
    """Add each period's weighted neighbours to it; ``values`` is series by periods by terms."""
    smoothed = values.copy()
    for lag, weight in enumerate(kernel[:, :, None, None], start=1):
        smoothed[:, lag:] += weight * values[:, :-lag]
        smoothed[:, :-lag] += weight * values[:, lag:]
    return smoothed
