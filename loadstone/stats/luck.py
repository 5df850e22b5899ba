"""The t-statistics that alphas would have if every true alpha were zero; likewise a loading.

Each draw flips the sign of whole periods of the no-alpha residuals, which keeps the correlation
between stocks and each stock's gaps. A refit is a linear function of the signs and its variance a
quadratic one, so all draws take a few matrix products and nothing is refitted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadstone.stats.flips import DRAWS, Flips, Singles, random_flips
from loadstone.stats.least_squares import ALPHA, Floats, series_blocks
from loadstone.stats.regression import BatchFit, Regression
from loadstone.stats.standard_errors import bartlett_weights, newey_west_lags


@dataclass(frozen=True, eq=False)
class Luck:
    """The alphas' t-statistics, of the series that were fitted, and seeded draws of them."""

    fit: Regression
    term: str = ALPHA

    @cached_property
    def t_stats(self) -> Floats:
        return self.fit.t_stats[self.term].to_numpy()[np.isfinite(self.fit.batch.r2)]

    @cached_property
    def _draws(self) -> tuple[np.ndarray, np.ndarray]:
        return null_t_stats(self.fit, random_flips(len(self.fit.periods)), self.term)

    @property
    def null_t(self) -> Floats:
        return self._draws[0]

    @cached_property
    def screened(self) -> tuple[Floats, Floats]:
        """The t-statistics that a screen judges by, and their draws.

        Newey-West errors are often too small by chance, and calibrating that away would hide
        real alphas. So for screening they are never smaller than the classical ones.
        """
        if self.fit.errors != "newey-west":
            return self.t_stats, self.null_t
        classical = Luck(self.fit.classical(), self.term).t_stats
        return _nearer_zero(self.t_stats, classical), _nearer_zero(*self._draws)


def _nearer_zero(one: Floats, other: Floats) -> Floats:
    return np.where(np.abs(one) < np.abs(other), one, other)


def null_t_stats(fit: Regression, flips: Flips, term: str = ALPHA) -> tuple[Singles, Singles]:
    """A term's t under the fit's own errors and under classical ones: draws by fitted series."""
    batch = fit.batch
    fitted = np.flatnonzero(np.isfinite(batch.r2))
    lags = newey_west_lags(batch.n_obs[fitted]) * (fit.errors == "newey-west")
    kernel = bartlett_weights(lags).astype(np.float32)
    estimates, classical, own = np.empty((3, len(fitted), DRAWS), np.float32)
    scores = np.empty((len(fitted), len(fit.periods)), np.float32)
    for chunk in series_blocks(len(fit.terms) * max(len(fit.periods), DRAWS), len(fitted)):
        refits = _Refits(batch, fit.terms.get_loc(term), fitted[chunk], flips)
        estimates[chunk], classical[chunk] = refits.estimates(), refits.classical_variances()
        if fit.errors != "ols":
            scores[chunk], own[chunk] = refits.sandwich(fit.errors, kernel[:, chunk])
    for lag, weight in enumerate(kernel, start=1):
        neighbours = scores[:, lag:] * scores[:, :-lag]
        own += 2 * weight[:, None] * flips.of_pairs(lag).sums(neighbours)

    def t_stats(variances: Singles) -> Singles:
        return np.ascontiguousarray((estimates / np.sqrt(np.maximum(variances, 1e-30))).T)

    plain = t_stats(classical)
    return plain if fit.errors == "ols" else t_stats(own), plain


class _Refits:
    """Every draw's refit of a few series. Series run along the first axis."""

    def __init__(self, batch: BatchFit, term: int, series: np.ndarray, flips: Flips) -> None:
        self._flips, self._freedom = flips, batch.degrees_of_freedom[series, None]
        # Each series' own orthonormal directions: series by terms by periods.
        roots = np.linalg.cholesky(batch.inverse_gram[:, :, series].transpose(2, 0, 1))
        directions = roots.mT @ batch.design.basis.T
        directions *= batch.valid.T[series, None]
        self._to_term = (batch.design.to_terms[term] @ roots)[:, None]
        self._influence = (self._to_term @ directions)[:, 0]
        self._leverage = np.einsum("nkt,nkt->nt", directions, directions)
        self._precision = (self._to_term**2).sum(axis=2)
        # Taking the term out of a fit moves its residuals and leverage along the influence.
        moved = self._influence / self._precision
        residuals = batch.residuals.T[series] + batch.coefficients[term, series, None] * moved
        residuals /= np.sqrt(1 - self._leverage + self._influence * moved)
        self._residuals = residuals.astype(np.float32)
        self._directions = directions.astype(np.float32)
        self._explained = self._flipped_sums(self._directions * self._residuals[:, None])

    def _flipped_sums(self, values: Singles) -> Singles:
        """Sums over the last axis, periods, with each draw's signs."""
        sums = self._flips.sums(values.reshape(-1, values.shape[-1]))
        return sums.reshape(*values.shape[:-1], -1)

    def estimates(self) -> Singles:
        return (self._to_term.astype(np.float32) @ self._explained)[:, 0]

    def classical_variances(self) -> Singles:
        unexplained = _squares(self._residuals)[:, None] - _squares(self._explained)
        return unexplained * (self._precision / self._freedom).astype(np.float32)

    def sandwich(self, errors: str, kernel: Singles) -> tuple[Singles, Singles]:
        """Each period's score, and the variances without the products of neighbours' scores.

        A variance is a kernel-weighted square of the scores, less the part that the refit explains.
        """
        weights = self._influence / (1 - self._leverage) if errors == "hc3" else self._influence
        scale = weights.astype(np.float32)
        scores, scaled = scale * self._residuals, self._directions * scale[:, None]
        smoothed = _smooth(scaled, kernel)
        against = self._flipped_sums(smoothed * scores[:, None])
        change = (scaled @ smoothed.mT) @ self._explained - 2 * against
        return scores, _squares(scores)[:, None] + np.einsum("nkd,nkd->nd", self._explained, change)


def _squares(values: Singles) -> Singles:
    return np.einsum("nk...,nk...->n...", values, values)


def _smooth(values: Singles, kernel: Singles) -> Singles:
    """Add each period's weighted neighbours to it; ``values`` is series by terms by periods."""
    smoothed = values.copy()
    for lag, weight in enumerate(kernel[:, :, None, None], start=1):
        weighted = weight * values
        smoothed[..., lag:] += weighted[..., :-lag]
        smoothed[..., :-lag] += weighted[..., lag:]
    return smoothed
