"""The linear algebra shared by every batched fit.

Batches run along the last axes, so each step is one long vector operation: for a handful of
factors that is many times faster than a LAPACK call per series.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone.errors import InvalidInputError

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

ALPHA = "alpha"

# A term is collinear when the others explain all but this share of its sum of squares.
_COLLINEAR = 1e-10
# A series is constant when its variation is this small beside its sum of squares.
CONSTANT = 1e-22
_BLOCK_VALUES = 160_000


@dataclass(frozen=True)
class Design:
    """An intercept and factors, rotated to be orthonormal so that normal equations stay accurate.

    ``basis`` is periods by terms, zero on periods that lack a factor. ``to_terms`` turns
    coefficients on the basis into the intercept and the loadings.
    """

    basis: Floats
    to_terms: Floats
    usable: Mask
    collinear: bool

    @property
    def n_terms(self) -> int:
        return self.basis.shape[1]

    @cached_property
    def outer(self) -> Floats:
        """Each period's products of basis columns: lower-triangle pairs by periods."""
        rows, columns = zip(*pairs(self.n_terms), strict=True)
        return self.basis.T[list(rows)] * self.basis.T[list(columns)]


def numbers(table: pd.DataFrame, what: str) -> Floats:
    try:
        return table.to_numpy(dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidInputError(f"The {what} hold something that is not a number.") from None


def make_design(factors: Floats) -> Design:
    usable = np.asarray(np.isfinite(factors).all(axis=1))
    known = factors[usable]
    n_terms = factors.shape[1] + 1
    basis = np.zeros((len(factors), n_terms))
    if len(known) < n_terms:
        return Design(basis, np.eye(n_terms), usable, collinear=True)
    means = known.mean(axis=0)
    centred = np.column_stack([np.ones(len(known)), known - means])
    orthonormal, triangle = np.linalg.qr(centred)
    floor = np.maximum(
        _COLLINEAR**2 * (centred**2).sum(axis=0), CONSTANT * np.r_[0, (known**2).sum(axis=0)]
    )
    if (np.diag(triangle) ** 2 <= floor).any():
        return Design(basis, np.eye(n_terms), usable, collinear=True)
    basis[usable] = orthonormal
    to_terms = np.linalg.inv(triangle)
    to_terms[0] -= means @ to_terms[1:]
    return Design(basis, to_terms, usable, collinear=False)


def series_blocks(values_each: int, n_series: int) -> list[slice]:
    """Series a few at a time, so that their working arrays stay in the processor's cache."""
    size = _BLOCK_VALUES // values_each + 1
    return [slice(first, first + size) for first in range(0, max(n_series, 1), size)]


def pairs(n_terms: int) -> list[tuple[int, int]]:
    return [(row, column) for row in range(n_terms) for column in range(row + 1)]


class Cholesky:
    """A batch of Gram matrices G as L D L', from their lower-triangle pairs by batch.

    In what it solves, terms run along the first axis. Everything computed from a singular member
    of the batch is NaN.
    """

    def __init__(self, gram: Floats, n_terms: int) -> None:
        self._lower: dict[tuple[int, int], Floats] = {}
        self._reciprocals = np.empty((n_terms, *gram.shape[1:]))
        # The first basis column is the intercept, whose entry sets the scale of the rest.
        floor, unscaled = _COLLINEAR * gram[0], {}
        for entry, (row, column) in zip(gram, pairs(n_terms), strict=True):
            unscaled[column] = left = entry.copy()
            for inner in range(column):
                left -= unscaled[inner] * self._lower[column, inner]
            if row == column:
                left[left <= floor] = np.nan
                np.divide(1, left, out=self._reciprocals[row])
            else:
                self._lower[row, column] = left * self._reciprocals[column]

    def _forward(self, right: Floats) -> Floats:
        """Solve L x = right."""
        solved = np.empty(np.broadcast_shapes(right.shape, self._reciprocals.shape[1:]))
        solved[:] = right
        for row, inner in self._lower:
            solved[row] -= self._lower[row, inner] * solved[inner]
        return solved

    def solve(self, right: Floats) -> Floats:
        """G⁻¹ right."""
        solved = self._forward(right)
        for own, reciprocal in zip(solved, self._reciprocals, strict=True):
            own *= reciprocal
        for inner, row in reversed(self._lower):
            solved[row] -= self._lower[inner, row] * solved[inner]
        return solved

    def square(self, right: Floats) -> Floats:
        """right' G⁻¹ right."""
        solved = self._forward(right)
        return np.einsum("k...,k...,k...->...", solved, solved, self._reciprocals)

    def inverse(self) -> Floats:
        """Of a one-dimensional batch: terms by terms by batch."""
        return self.solve(np.eye(len(self._reciprocals))[:, :, None])


def why_unfitted(n_obs: int, min_obs: int, is_constant: bool) -> str:
    if n_obs < min_obs:
        return f"too little history: {n_obs} of the {min_obs} returns needed"
    return "its returns never vary" if is_constant else "the factors are collinear over its history"


def two_sided_p(t_stats: Floats, degrees_of_freedom: Floats) -> Floats:
    from scipy.special import stdtr

    return 2 * stdtr(degrees_of_freedom, -np.abs(t_stats))


def critical_t(degrees_of_freedom: Floats, level: float) -> Floats:
    """How many standard errors a confidence interval reaches on either side."""
    from scipy.special import stdtrit

    # The inverse is slow, and few counts are different.
    distinct, position = np.unique(degrees_of_freedom, return_inverse=True)
    return stdtrit(distinct, (1 + level) / 2)[position]
