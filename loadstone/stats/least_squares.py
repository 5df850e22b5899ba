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
_BLOCK_RETURNS = 160_000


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


def series_blocks(n_periods: int, n_series: int) -> list[slice]:
    """Series a few at a time, so that their working arrays stay in the processor's cache."""
    size = _BLOCK_RETURNS // n_periods + 1
    return [slice(first, first + size) for first in range(0, max(n_series, 1), size)]


def pairs(n_terms: int) -> list[tuple[int, int]]:
    return [(row, column) for row in range(n_terms) for column in range(row + 1)]


class Cholesky:
    """Factorises a batch of Gram matrices, given as their lower-triangle pairs by batch.

    Everything computed from a singular member of the batch is NaN.
    """

    def __init__(self, gram: Floats, n_terms: int) -> None:
        self._n_terms = n_terms
        self._lower: dict[tuple[int, int], Floats] = {}
        self._reciprocal: list[Floats] = []
        # The first basis column is the intercept, whose entry sets the scale of the rest.
        floor = _COLLINEAR * gram[0]
        for entry, (row, column) in zip(gram, pairs(n_terms), strict=True):
            left = entry.copy()
            for inner in range(column):
                left -= self._lower[row, inner] * self._lower[column, inner]
            if row == column:
                left[left <= floor] = np.nan
                self._reciprocal.append(np.reciprocal(np.sqrt(left, out=left), out=left))
            else:
                left *= self._reciprocal[column]
                self._lower[row, column] = left

    def forward(self, right: Floats) -> Floats:
        """Solve L x = right, where terms run along the first axis."""
        solved = np.empty(np.broadcast_shapes(right.shape, (1, *self._reciprocal[0].shape)))
        for row in range(self._n_terms):
            solved[row] = right[row]
            for inner in range(row):
                solved[row] -= self._lower[row, inner] * solved[inner]
            solved[row] *= self._reciprocal[row]
        return solved

    def backward(self, right: Floats) -> Floats:
        """Solve L' x = right, in place."""
        for row in reversed(range(self._n_terms)):
            for inner in range(row + 1, self._n_terms):
                right[row] -= self._lower[inner, row] * right[inner]
            right[row] *= self._reciprocal[row]
        return right

    def inverse(self) -> Floats:
        """The inverse Gram matrices of a one-dimensional batch: terms by terms by batch."""
        return self.backward(self.forward(np.eye(self._n_terms)[:, :, None]))


def why_unfitted(n_obs: int, min_obs: int, is_constant: bool) -> str:
    if n_obs < min_obs:
        return f"too little history: {n_obs} of the {min_obs} returns needed"
    return "its returns never vary" if is_constant else "the factors are collinear over its history"


def two_sided_p(t_stats: Floats, degrees_of_freedom: Floats) -> Floats:
    from scipy.special import stdtr

    return 2 * stdtr(degrees_of_freedom, -np.abs(t_stats))
