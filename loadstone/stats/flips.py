"""Seeded draws of a random sign for every period, and sums taken with each draw's signs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

DRAWS = 999
# Single precision is ample for the draws, and twice as fast.
Singles = NDArray[np.float32]

# The Hadamard matrix of `_PATTERNS` rows is this one's Kronecker product with itself.
_SIDE = 32
_PATTERNS = _SIDE**2
_HADAMARD = np.float32(-1) ** np.bitwise_count(np.arange(_SIDE)[:, None] & np.arange(_SIDE))


class Flips(Protocol):
    def sums(self, values: Singles) -> Singles:
        """From rows by periods to rows by draws."""

    def of_pairs(self, lag: int) -> "Flips":
        """The products of the signs of periods that are ``lag`` apart."""


def random_flips(n_periods: int, seed: int = 0) -> Flips:
    chance = np.random.default_rng(seed)
    if n_periods > _PATTERNS:
        return _Patterned(chance.integers(_PATTERNS, size=n_periods))
    is_heads = chance.integers(2, size=(DRAWS, n_periods), dtype=np.int32) > 0
    return _Tossed(np.where(is_heads, np.float32(1), np.float32(-1)))


@dataclass(frozen=True)
class _Tossed:
    signs: Singles
    """Draws by periods."""

    def sums(self, values: Singles) -> Singles:
        return values @ self.signs.T

    def of_pairs(self, lag: int) -> Flips:
        return _Tossed(self.signs[:, lag:] * self.signs[:, :-lag])


@dataclass(frozen=True)
class _Patterned:
    """Each period takes its signs from a random column of a Hadamard matrix, below the row of ones.

    Each draw is still a fair toss for every period, and any two draws are independent, so a share
    of the draws has the same mean and variance as with `_Tossed`. But periods with one column can
    be added first, and the matrix factorises: on 20 years of days, that is 20 times less work.
    """

    columns: np.ndarray

    @cached_property
    def _by_column(self) -> Any:
        from scipy.sparse import eye_array

        return eye_array(_PATTERNS, dtype=np.float32, format="csr")[self.columns]

    def sums(self, values: Singles) -> Singles:
        added = np.ascontiguousarray(values @ self._by_column).reshape(-1, _SIDE, _SIDE)
        return (_HADAMARD @ added @ _HADAMARD).reshape(-1, _PATTERNS)[:, 1 : DRAWS + 1]

    def of_pairs(self, lag: int) -> Flips:
        return _Patterned(self.columns[lag:] ^ self.columns[:-lag])
