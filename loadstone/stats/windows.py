"""The normal equations of a window that moves through time, kept as running sums."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadstone.stats.least_squares import Cholesky, Design, Floats

# Fits are solved this many at a time, so that their working arrays stay in the processor's cache.
_BLOCK_FITS, _BLOCK_SERIES = 6000, 512
# Running sums carry rounding error, so a flat stretch never has exactly zero variation.
_FLAT = 1e-11


@dataclass(frozen=True)
class Block:
    """Some of the fits. The last two axes of each array are steps and series."""

    steps: slice
    series: slice
    gram: Cholesky
    cross: Floats
    """The returns' products with each column of the design's basis."""
    n_obs: Floats
    squares: Floats
    total: Floats
    """The squares about the mean."""


@dataclass(frozen=True)
class Windows:
    """A window ends with each step, which is one row of returns or several, such as a month's."""

    returns: Floats
    design: Design
    min_obs: int
    edges: np.ndarray
    """The first row of each step, and then the number of rows."""
    length: int | None
    """In steps; None takes everything so far."""
    first_fit: int = 0
    decay: float = 1.0
    """What each step multiplies the weights of the earlier ones by."""

    def blocks(self) -> Iterator[Block]:
        if self.design.collinear:
            return
        n_terms = self.design.n_terms
        for first in range(0, self.returns.shape[1], _BLOCK_SERIES):
            series, scale = slice(first, first + _BLOCK_SERIES), np.zeros(1)
            for steps, sums in self._running_sums(self.returns[:, series]):
                n_obs, gram = sums[0], sums[1 : -n_terms - 1]
                cross, squares = sums[-n_terms - 1 : -1], sums[-1]
                scale = np.maximum(scale[-1], np.maximum.accumulate(squares))
                with np.errstate(divide="ignore", invalid="ignore"):
                    total = squares - cross[0] ** 2 / gram[0]
                gram[0][(n_obs < self.min_obs) | (total <= _FLAT * scale)] = 0
                yield Block(steps, series, Cholesky(gram, n_terms), cross, n_obs, squares, total)

    def _running_sums(self, returns: Floats) -> Iterator[tuple[slice, Floats]]:
        """The count, the Gram matrix, the cross products and the squares, by steps by series."""
        valid = np.ascontiguousarray(np.isfinite(returns) & self.design.usable[:, None])
        returns = np.where(valid, returns, 0.0)
        (rows, weights), fading, cross = self._changes, self._fading, -self.design.n_terms - 1
        carried, size = np.zeros((len(fading), returns.shape[1])), _BLOCK_FITS // returns.shape[1]
        for start in range(0, len(rows), size):
            own, moved = weights[start : start + size], rows[start : start + size]
            values, sums = returns[moved], np.empty((len(own), *carried.shape))
            np.matmul(own[:, :cross], valid[moved].astype(np.float64), out=sums[:, :cross])
            np.matmul(own[:, cross:-1], values, out=sums[:, cross:-1])
            np.matmul(own[:, -1:], values**2, out=sums[:, -1:])
            for step in sums:
                step += carried if self.decay == 1 else carried * fading
                carried = step
            carried, first = carried.copy(), max(start, self.first_fit)
            if len(fitted := sums[first - start :]):
                yield slice(first, first + len(fitted)), fitted.swapaxes(0, 1)

    @property
    def _fading(self) -> Floats:
        """For each sum. The count alone does not fade."""
        n_faded = len(self.design.outer) + self.design.n_terms + 1
        return np.r_[1, np.full(n_faded, self.decay)][:, None]

    @cached_property
    def _changes(self) -> tuple[np.ndarray, Floats]:
        """By step: the rows that enter the window or leave it, and their weights in each sum."""
        sizes, ones = np.diff(self.edges)[:, None], np.ones(len(self.returns))
        # A step with fewer rows than the longest is padded with rows of no weight.
        is_own = np.arange(sizes.max()) < sizes
        rows = self.edges[:-1, None] + np.arange(sizes.max()) * is_own
        products = np.vstack([ones, self.design.outer, self.design.basis.T, ones])
        entering = products[:, rows].swapaxes(0, 1) * is_own[:, None]
        leaving, length = np.zeros_like(entering), self.length or len(rows)
        leaving[length:] = -entering[:-length] * self._fading**length
        return np.hstack([rows, np.roll(rows, length, axis=0)]), np.dstack([entering, leaving])
