"""The odds that a move is a split that was never applied. Moves and ratios are in logarithms.

A true move and a split's ordinary day are both drawn from Student's t with four degrees of
freedom, which fits stocks' tails. The odds compare the two, with each ratio weighted by its use.
"""

from typing import NamedTuple

import numpy as np

from loadstone.stats.least_squares import Floats, Mask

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


class Moves(NamedTuple):
    """Each array has an entry for every move, which is NaN where a record says nothing."""

    size: Floats
    """Beyond the market's."""
    spread: Floats
    """Of the ordinary moves around it."""
    years: Floats
    """The length of its period."""
    calm: Floats
    """From 0 to 1: how well the periods after it agree that nothing happened."""
    listed: Floats
    """The split that the prices' own file gives for that day."""
    shares: Floats
    """The change in the number of shares that month."""
    turnover: Floats
    """The day's trading, as a multiple of the usual."""

    def is_on_ratio(self) -> Mask:
        size = np.abs(self.size)
        nearest = np.abs(size[:, None] - _RATIOS).min(axis=1)
        nearest = np.fmin(nearest, np.abs(size - np.abs(self.listed)))
        return (size > ANY_RATIO) | (nearest < 4 * self.spread)

    def odds(self) -> Floats:
        """For a source that leaves one split a year unapplied."""
        size, is_fall = np.abs(self.size), self.size < 0

        def likelihood(ratio: Floats | float, count_error: Floats | float) -> Floats:
            agrees = _density(ratio - np.where(is_fall, self.shares, -self.shares), count_error)
            count = np.nan_to_num(_COUNT_WRONG + agrees * np.abs(self.shares) ** 3 / _ISSUES, nan=1)
            return count * _density(size - ratio, self.spread)

        split = sum(
            n * likelihood(ratio, _COUNT_ERROR) for ratio, n in zip(_RATIOS, _SHARES, strict=True)
        )
        split += _ANY_DENSITY * self.spread * (size > ANY_RATIO) * likelihood(size, self.spread)
        reverse = np.where(size > ANY_RATIO, _LARGE_REVERSE, _SMALL_REVERSE)
        odds = _FITTED * self.years * self.calm * split * np.where(is_fall, 1, reverse)
        odds += np.nan_to_num(_density(self.size + self.listed, self.spread)) / LEAST_RATE / 10
        odds /= _density(size, self.spread)
        # News that moves a price this far at least doubles its trading. That can settle a doubt,
        # but a volatile stock has too many quiet leaps for it to raise one.
        turnover = np.where((self.turnover > 0) & (odds * _MOST_DOUBT > 1), self.turnover, 2)
        return odds * np.clip((2 / turnover) ** 8, 1e-3, 1e3)


def _density(miss: Floats, spread: Floats | float) -> Floats:
    return 0.375 / spread * (1 + (miss / spread) ** 2 / 4) ** -2.5


def rate_of_doubt(clean_years: Floats) -> Floats:
    """Prices that have long shown themselves to be adjusted get the benefit of more doubt."""
    rate = _MOST_DOUBT * _CLEAN_YEARS / np.maximum(clean_years, _CLEAN_YEARS)
    return np.maximum(rate, _LEAST_DOUBT)


def rates_of_splits(odds: Floats, owners: np.ndarray, years: Floats) -> Floats:
    """How often each owner leaves a split unapplied: the rate that its moves, at that rate, imply.

    One is taken off their number, so that no move is evidence for itself.
    """
    rates = np.full(len(years), LEAST_RATE)
    for _ in range(10):
        own = odds * rates[owners]
        expected = np.bincount(owners, own / (1 + own), len(years)) - 1
        rates = np.clip(expected / years.clip(min=1e-9), LEAST_RATE, _MOST_RATE)
    return rates
