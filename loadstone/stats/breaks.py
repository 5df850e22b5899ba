"""Faults in a series that show beside the market: splits, late distributions and shifted dates."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from loadstone.stats.least_squares import Floats

SPLIT, POSSIBLE_SPLIT, LATE_DISTRIBUTION = "split", "possible split", "late distribution"
UNEXPLAINED = "unexplained"
DESCRIPTIONS = {
    UNEXPLAINED: "is far beyond what the market explains",
    SPLIT: "looks like a split that was never applied",
    POSSIBLE_SPLIT: "could be a split that was never applied",
    LATE_DISTRIBUTION: "looks like half of a distribution that was booked late",
}

_RATIOS = np.log([5 / 4, 4 / 3, 3 / 2, 2, 5 / 2, 3, 4])
_SMALLEST, _TRIPLING, _ANY_RATIO = np.log([1.18, 2.8, 4.4])
_SMALLEST_DISTRIBUTION, _FEWEST = 0.04, 12
_LEAST_NOISE, _LEAST_AGREEMENT = 0.001, 0.75


@dataclass(frozen=True)
class _Scale:
    """In typical moves beyond the market, unless said otherwise."""

    around: int
    """Periods on either side, which show what a typical move is."""
    aftermath: int
    """Periods in which a true crash goes on swinging, and a split does not."""
    beyond_any_crash: float
    beyond_any_swing: float
    month: int
    """Periods."""
    calm_market: float
    """A return."""


_SCALES = {
    "daily": _Scale(120, 5, 40, 12, 25, 0.03),
    "weekly": _Scale(52, 4, 24, 9, 5, 0.05),
    "monthly": _Scale(36, 3, 14, 6, 1, 0.08),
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


def find_breaks(returns: Floats, market: Floats, frequency: str) -> list[Break]:
    """Among returns without gaps. Where the market's return is unknown it counts as zero."""
    if len(returns) < _FEWEST or frequency not in _SCALES:
        return []
    own, market = np.log1p(returns.clip(-0.9999)), np.log1p(np.nan_to_num(market))
    scale, found = _SCALES[frequency], {}
    for at in np.flatnonzero(np.abs(own) > _SMALLEST).tolist():
        if kind := _as_split(own, market, at, scale):
            found[at] = kind
    found |= dict.fromkeys(_reversed_moves(own, market, scale), LATE_DISTRIBUTION)
    return [Break(at, kind, returns[at]) for at, kind in sorted(found.items())]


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


def _as_split(own: Floats, market: Floats, at: int, scale: _Scale) -> str | None:
    """A split lands on a simple ratio, and the periods after it are as calm as any."""
    near = slice(max(at - scale.around, 0), at + scale.around)
    rest, place = _beyond_market(own[near], market[near]), at - near.start
    move, after, size = rest[place], rest[place + 1 :][: scale.aftermath], abs(rest[place])
    noise, later = _typical(rest), rest[place:][: scale.around // 2]
    miss = 0 if size > _ANY_RATIO else np.abs(size - _RATIOS).min() / noise
    swings = np.sqrt(np.mean(after**2)) / noise if len(after) else 1
    if size < _SMALLEST or size < 6 * noise or swings > 4:
        return None
    wider = max(noise, _typical(later)) if len(later) >= _FEWEST else noise
    is_vast = size > scale.beyond_any_crash * wider and abs(market[at]) < scale.calm_market
    is_sure = is_vast or move > _ANY_RATIO
    if scale.month > 1:
        is_double = size > 20 * wider and abs(size - np.log(2)) / noise + swings < 3
        is_sure |= is_double or size > _TRIPLING
    if move < 0 and not len(after):
        # With nothing after it, a fall could be a collapse.
        is_sure = is_vast and size < _ANY_RATIO
    if is_sure and miss <= 3 and swings < 3:
        return SPLIT
    stands_out = size > 0.3 or size > scale.beyond_any_crash / 2 * noise
    return POSSIBLE_SPLIT if miss <= 3 and stands_out else UNEXPLAINED if is_vast else None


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
