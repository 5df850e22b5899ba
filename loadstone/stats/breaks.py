"""Faults in a series that show beside the market: splits, late distributions and shifted dates."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import PERIODS_PER_YEAR
from loadstone.stats.splits import ANY_RATIO, SMALLEST, Move, rate_of_splits

SPLIT, POSSIBLE_SPLIT, LATE_DISTRIBUTION = "split", "possible split", "late distribution"
UNEXPLAINED = "unexplained"
DESCRIPTIONS = {
    UNEXPLAINED: "is far beyond what the market explains",
    SPLIT: "looks like a split that was never applied",
    POSSIBLE_SPLIT: "could be a split that was never applied",
    LATE_DISTRIBUTION: "looks like half of a distribution that was booked late",
}

_SMALLEST_DISTRIBUTION, _FEWEST = 0.04, 12
_LEAST_NOISE, _LEAST_AGREEMENT = 0.001, 0.75


@dataclass(frozen=True)
class _Scale:
    """In typical moves beyond the market, unless said otherwise."""

    around: int
    """Periods on either side, which show what a typical move is."""
    aftermath: int
    """Periods in which a true crash goes on swinging, and a split does not."""
    aftershock: float
    """The power of those swings by which they count against a split."""
    beyond_any_swing: float
    month: int
    """Periods."""
    calm_market: float
    """A return."""


_SCALES = {
    "daily": _Scale(120, 5, 2.3, 12, 25, 0.03),
    "weekly": _Scale(52, 4, 1, 9, 5, 0.05),
    "monthly": _Scale(36, 3, 1, 6, 1, 0.08),
}


@dataclass(frozen=True)
class Break:
    position: int
    kind: str
    size: float
    """The period's return."""

    @property
    def is_false(self) -> bool:
        return self.kind in (SPLIT, LATE_DISTRIBUTION)


@dataclass(frozen=True, eq=False)
class Suspects:
    """A series' large moves. How they are judged depends on the other series of its source."""

    returns: Floats
    years: float
    moves: dict[int, Move]
    undone: list[int]

    def breaks(self, source_rate: float = 0) -> list[Break]:
        rate, found = max(source_rate, rate_of_splits(self.moves.values(), self.years)), {}
        for at, move in self.moves.items():
            # With nothing after it, such a fall could be a collapse.
            may_have_failed = at == len(self.returns) - 1 and move.size < -ANY_RATIO
            if move.is_split(rate) and not may_have_failed:
                found[at] = SPLIT
            elif move.is_doubtful:
                found[at] = POSSIBLE_SPLIT if move.is_on_ratio else UNEXPLAINED
        found |= dict.fromkeys(self.undone, LATE_DISTRIBUTION)
        return [Break(at, kind, self.returns[at]) for at, kind in sorted(found.items())]


def suspects(
    returns: Floats,
    market: Floats,
    frequency: str,
    informed: Callable[[int, Move], Move] = lambda _, move: move,
) -> Suspects:
    """Among returns without gaps. Where the market's return is unknown it counts as zero.

    ``informed`` adds what other records say to the move at a position.
    """
    if len(returns) < _FEWEST or frequency not in _SCALES:
        return Suspects(returns, 0, {}, [])
    own, market = np.log1p(returns.clip(-0.9999, 1e6)), np.log1p(np.nan_to_num(market))
    large = np.flatnonzero(np.abs(own) > SMALLEST).tolist()
    moves = {at: informed(at, _move(own, market, at, frequency)) for at in large}
    undone = _reversed_moves(own, market, _SCALES[frequency])
    return Suspects(returns, len(own) / PERIODS_PER_YEAR[frequency], moves, undone)


def _quantile(values: Floats, share: float = 0.5) -> float:
    """As NumPy's, whose checks take several times as long as sorting these few values."""
    below, part = divmod(share * (len(values) - 1), 1)
    near = np.sort(values)[int(below) :][:2]
    return float(near[0] + part * (near[-1] - near[0]))


def _typical(moves: Floats) -> float:
    moved = np.abs(moves[moves != 0])
    return max(1.48 * _quantile(moved), _LEAST_NOISE) if len(moved) else _LEAST_NOISE


def _beyond_market(own: Floats, market: Floats) -> Floats:
    """Zero where the price stood still. The beta is fitted without the largest moves."""
    rest = own
    for _ in range(2):
        usual = np.abs(rest) <= 6 * _quantile(np.abs(rest))
        rest = own - market * (own[usual] @ market[usual]) / (market[usual] @ market[usual] or 1)
    return np.where(own == 0, 0, rest)


def _move(own: Floats, market: Floats, at: int, frequency: str) -> Move:
    scale = _SCALES[frequency]
    near = slice(max(at - scale.around, 0), at + scale.around)
    rest, place = _beyond_market(own[near], market[near]), at - near.start
    noise, before, after = _typical(rest), rest[:place][::-1], rest[place + 1 :]
    if len(after) >= _FEWEST:
        # A price that a bid had pinned is no guide to how it moves once the bid fails.
        noise = max(noise, 0.8 * _typical(after[: scale.around // 2]))

    def swings(moves: Floats) -> float:
        return float(np.sqrt((moves @ moves + noise**2) / (len(moves) + 1)))

    # Clipped, so that a second split nearby does not pass for turbulence.
    nearby = np.r_[before[: 4 * scale.aftermath], after[: 4 * scale.aftermath]]
    turbulence = swings(nearby.clip(-6 * noise, 6 * noise))
    spread = 0.85 * np.sqrt(noise * turbulence + (0.4 * market[at]) ** 2)
    # A crash goes on swinging, and after a bid for the company the price hardly moves.
    change = swings(after[: scale.aftermath]) / spread
    calm = min(change, 1 / change) ** scale.aftershock
    return Move(rest[place], spread, 1 / PERIODS_PER_YEAR[frequency], calm)


def _reversed_moves(own: Floats, market: Floats, scale: _Scale) -> list[int]:
    """In a series that follows the market closely, a leap that is undone within a month."""
    # Most series are stocks, which this rules out at little cost.
    if np.mean(own * market > 0) < _LEAST_AGREEMENT * np.mean(own * market != 0):
        return []
    rest = _beyond_market(own, market)
    if (noise := _typical(rest)) > 0.6 * _typical(own):
        return []
    least = max(scale.beyond_any_swing * noise, _SMALLEST_DISTRIBUTION)
    leaps = np.flatnonzero(np.abs(rest) > least).tolist()
    found = []
    for first, second in pairwise(leaps):
        between = slice(first + 1, second)
        is_undone = abs(rest[first] + rest[second]) < min(4 * noise, abs(rest[first]) / 3)
        is_alone = np.abs(rest[between]).max(initial=0) < least / 2
        is_calm = np.abs(market[[first, second]]).max() < scale.calm_market
        if scale.month // 2 <= second - first <= scale.month and is_undone and is_alone and is_calm:
            found += [first, second]
    return found


def periods_late(returns: Floats, market: Floats, suspected: int = 0) -> int:
    """1 or -1 if the returns follow the market's a period late or early, and not on their dates.

    For a shift that is ``suspected`` already, it is enough that it fits better.
    """
    fits = {}
    for late in (0, 1, -1):
        shifted = np.roll(market, late)[1:-1]
        both = np.isfinite(returns[1:-1]) & np.isfinite(shifted)
        own, shifted = returns[1:-1][both], shifted[both]
        if both.sum() < _FEWEST or not np.ptp(own) or not np.ptp(shifted):
            return 0
        limit = _quantile(np.abs(own), 0.98)
        fits[late] = np.corrcoef(own.clip(-limit, limit), shifted)[0, 1]
        if fits[0] > 0.5:
            return 0
    if suspected:
        return suspected * (fits[suspected] > fits[0])
    late = max((1, -1), key=lambda each: abs(fits[each]))
    strength, root = abs(fits[late]), both.sum() ** 0.5
    # A stale price or a market abroad also trails ours, but keeps some link on the day.
    is_unlinked = fits[0] * np.sign(fits[late]) < min(strength / 2, 2.5 / root)
    return late if strength > max(0.3, min(4.2 / root, 0.8)) and is_unlinked else 0
