"""The odds that a move is a split that was never applied. Moves and ratios are in logarithms.

A true move and a split's ordinary day are both drawn from Student's t with four degrees of
freedom, which fits stocks' tails. The odds compare the two, with each ratio weighted by its use.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import TypeVar

import numpy as np

from loadstone.stats.least_squares import Floats

Misses = TypeVar("Misses", float, Floats)

SMALLEST = np.log(1.15)
# How many of a hundred splits have each ratio. Past `ANY_RATIO`, the others come in every size.
_USUAL = {2: 40, 3 / 2: 15, 3: 8, 4: 6, 5 / 4: 4, 4 / 3: 3, 5: 3, 10: 4, 20: 2}
_USUAL |= dict.fromkeys((11 / 10, 6 / 5, 5 / 3, 5 / 2, 6, 7, 8, 15, 25, 50), 1)
_RARE = dict.fromkeys((21 / 20, 7 / 5, 8 / 5, 7 / 4, 9 / 5, 9 / 4, 7 / 3, 7 / 2), 0.2)
_RATIOS = np.log([*_USUAL, *_RARE])
_SHARES = np.array([*_USUAL.values(), *_RARE.values()]) / 100
ANY_RATIO, _ANY_DENSITY = np.log(4.4), 0.05
# Small reverse splits are rare. Large ones are not, and hardly any stock truly rises that far.
_SMALL_REVERSE, _LARGE_REVERSE = 0.1, 10
# Unapplied splits in a series each year: in a source that shows none, and in one that applies none.
LEAST_RATE, _MOST_RATE = 1 / 750, 1 / 10
# The rate at which a move is worth a doubt falls once a source has this many years with no split.
_MOST_DOUBT, _LEAST_DOUBT, _CLEAN_YEARS = 1 / 3, 1 / 40, 300
_FITTED = 1.5
# Market values give a count of shares to about 1%, and are quite wrong about once in a thousand.
_COUNT_ERROR, _COUNT_WRONG = 0.01, 1e-3
# How densely a falling company's true changes in that count lie, times the cube of their size.
_ISSUES = 1e-3


@dataclass(frozen=True)
class Move:
    size: float
    """Beyond the market's."""
    spread: float
    """Of the ordinary moves around it."""
    years: float
    """The length of its period."""
    calm: float
    """From 0 to 1: how well the periods after it agree that nothing happened."""
    listed: float = np.nan
    """The split that the prices' own file gives for that day."""
    shares: float = np.nan
    """The change in the number of shares that month."""
    turnover: float = np.nan
    """The day's trading, as a multiple of the usual."""

    @cached_property
    def is_on_ratio(self) -> bool:
        size, reach = abs(self.size), 4 * self.spread
        ratios = [*_RATIOS.tolist(), abs(self.listed)]
        return bool(size > ANY_RATIO or any(abs(size - ratio) < reach for ratio in ratios))

    @cached_property
    def odds(self) -> float:
        """For a source that leaves one split a year unapplied."""
        size, is_fall = abs(self.size), self.size < 0
        ratios = np.concatenate([_RATIOS, [size]])
        weights = np.concatenate([_SHARES, [_ANY_DENSITY * self.spread * (size > ANY_RATIO)]])
        if not is_fall:
            weights *= _LARGE_REVERSE if size > ANY_RATIO else _SMALL_REVERSE
        if not isnan(self.shares):
            errors = np.append(np.full(len(_RATIOS), _COUNT_ERROR), self.spread)
            agrees = _density(ratios - (self.shares if is_fall else -self.shares), errors)
            weights *= _COUNT_WRONG + agrees * abs(self.shares) ** 3 / _ISSUES
        odds = _FITTED * self.years * self.calm * (weights @ _density(size - ratios, self.spread))
        if not isnan(self.listed):
            odds += _density(self.size + self.listed, self.spread) / LEAST_RATE / 10
        if self.turnover > 0:
            # News that moves a price this far at least doubles its trading.
            odds *= np.clip((2 / self.turnover) ** 8, 1e-3, 1e3)
        return float(odds / _density(size, self.spread))

    def is_doubtful(self, clean_years: float = 0) -> bool:
        """Prices that have long shown themselves to be adjusted get the benefit of more doubt."""
        rate = _MOST_DOUBT * _CLEAN_YEARS / max(clean_years, _CLEAN_YEARS)
        return self.odds * max(rate, _LEAST_DOUBT) > 1

    def is_split(self, rate: float = LEAST_RATE) -> bool:
        return self.is_on_ratio and self.odds * rate > 1


def _density(miss: Misses, spread: Misses | float) -> Misses:
    return 0.375 / spread * (1 + (miss / spread) ** 2 / 4) ** -2.5


def rate_of_splits(moves: Iterable[Move], years: float) -> float:
    """How often a source leaves a split unapplied: the rate that its moves, at that rate, imply.

    One is taken off their number, so that no move is evidence for itself.
    """
    odds, rate = np.array([move.odds for move in moves if move.is_on_ratio]), LEAST_RATE
    for _ in range(10 * (len(odds) > 1)):
        expected = (odds * rate / (1 + odds * rate)).sum() - 1
        rate = min(max(expected / years, LEAST_RATE), _MOST_RATE)
    return rate
