"""Faults in a series that show beside the market: splits, late distributions and shifted dates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat

import numpy as np

from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import PERIODS_PER_YEAR
from loadstone.stats.splits import ANY_RATIO, LEAST_RATE, SMALLEST, Move, rate_of_splits

SPLIT, POSSIBLE_SPLIT, LATE_DISTRIBUTION = "split", "possible split", "late distribution"
UNEXPLAINED = "unexplained"
DESCRIPTIONS = {
    UNEXPLAINED: "is far beyond what the market explains",
    SPLIT: "looks like a split that was never applied",
    POSSIBLE_SPLIT: "could be a split that was never applied",
    LATE_DISTRIBUTION: "looks like half of a distribution that was booked late",
}

_SMALLEST_DISTRIBUTION, _FEWEST, _AT_ONCE = 0.04, 12, 200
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

    def breaks(self, source_rate: float = 0, source_years: float = 0) -> list[Break]:
        rate, found = max(source_rate, rate_of_splits(self.moves.values(), self.years)), {}
        for at, move in self.moves.items():
            # With nothing after it, such a fall could be a collapse.
            may_have_failed = at == len(self.returns) - 1 and move.size < -ANY_RATIO
            if move.is_split(rate) and not may_have_failed:
                found[at] = SPLIT
            elif move.is_doubtful(clean_years=source_years * (rate <= LEAST_RATE)):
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
    leaps, undone = _leaps(own, market, _SCALES[frequency])
    large = np.union1d(np.flatnonzero(np.abs(own) > SMALLEST), leaps).astype(int)
    batches = (large[first : first + _AT_ONCE] for first in range(0, len(large), _AT_ONCE))
    found = (move for batch in batches for move in _moves(own, market, batch, frequency))
    moves = {at: informed(at, move) for at, move in zip(large.tolist(), found, strict=True)}
    return Suspects(returns, len(own) / PERIODS_PER_YEAR[frequency], moves, undone)


def _quantile(rows: Floats, share: float = 0.5) -> Floats:
    """Of each row, as a column. `np.nanquantile` takes many times as long over so few values."""
    place = share * (rows.shape[1] - 1 - np.isnan(rows).sum(axis=1, keepdims=True))
    ordered, each = np.sort(rows), np.arange(len(rows))[:, None]
    below, above = ordered[each, place.astype(int)], ordered[each, np.ceil(place).astype(int)]
    return below + place % 1 * (above - below)


def _typical(moves: Floats) -> Floats:
    return np.fmax(1.48 * _quantile(np.where(moves == 0, np.nan, np.abs(moves))), _LEAST_NOISE)


def _beyond_market(own: Floats, market: Floats) -> Floats:
    """By row, and zero where the price stood still. Betas are fitted without the largest moves."""
    rest, known = own, np.where(np.isnan(own), 0, own)
    for _ in range(2):
        size = np.abs(rest)
        usual = market * (size <= 6 * _quantile(size))
        beta = np.vecdot(known, usual) / np.maximum(np.vecdot(usual, usual), 1e-300)
        rest = own - beta[:, None] * market
    return np.where(own == 0, 0, rest)


def _moves(own: Floats, market: Floats, large: np.ndarray, frequency: str) -> Iterator[Move]:
    """Each is judged on a row of the periods around it, which is NaN beyond the series' ends."""
    scale, years = _SCALES[frequency], 1 / PERIODS_PER_YEAR[frequency]
    near = large[:, None] + np.arange(-scale.around, scale.around)
    around = np.where((near >= 0) & (near < len(own)), own.take(near, mode="clip"), np.nan)
    rest = _beyond_market(around, market.take(near, mode="clip"))
    before, size, after = np.hsplit(rest, [scale.around, scale.around + 1])
    # A price that a bid had pinned is no guide to how it moves once the bid fails.
    later = 0.8 * _typical(after[:, : scale.around // 2]) * (large < len(own) - _FEWEST)[:, None]
    noise = np.maximum(_typical(rest), later)

    def swings(moves: Floats) -> Floats:
        return np.sqrt(np.nanmean(np.hstack([moves, noise]) ** 2, axis=1))

    # Clipped, so that a second split nearby does not pass for turbulence.
    nearby = np.hstack([before[:, -4 * scale.aftermath :], after[:, : 4 * scale.aftermath]])
    turbulence = swings(nearby.clip(-6 * noise, 6 * noise))
    # When the market itself leaps, betas do not hold.
    slip = 0.4 * market[large] * np.minimum(np.abs(market[large]) / scale.calm_market, 1)
    spread = 0.85 * np.sqrt(noise[:, 0] * turbulence + slip**2)
    # A crash goes on swinging, and after a bid for the company the price hardly moves.
    change = swings(after[:, : scale.aftermath]) / spread
    calm = np.minimum(change, 1 / change) ** scale.aftershock
    return map(Move, size[:, 0].tolist(), spread.tolist(), repeat(years), calm.tolist())


def _leaps(own: Floats, market: Floats, scale: _Scale) -> tuple[list[int], list[int]]:
    """In a series that follows the market closely: its leaps, and those undone within a month."""
    # Most series are stocks, which this rules out at little cost.
    if np.count_nonzero(own * market > 0) < _LEAST_AGREEMENT * np.count_nonzero(own * market):
        return [], []
    rest = _beyond_market(own[None], market[None])[0]
    noise, usual = _typical(np.array([rest, own]))[:, 0]
    if noise > 0.6 * usual:
        return [], []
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
    return leaps, found


def periods_late(returns: Floats, market: Floats, suspected: int = 0) -> int:
    """1 or -1 if the returns follow the market's a period late or early, and not on their dates.

    For a shift that is ``suspected`` already, it is enough that it fits better.
    """
    fits = {}
    for late in (0, 1, -1):
        shifted = market[1 - late : len(market) - 1 - late]
        both = np.isfinite(returns[1:-1]) & np.isfinite(shifted)
        own, shifted = returns[1:-1][both], shifted[both]
        if len(own) < _FEWEST:
            return 0
        limit = _quantile(np.abs(own)[None], 0.98).item()
        if not np.ptp(own := own.clip(-limit, limit)) or not np.ptp(shifted):
            return 0
        own, shifted = own - own.mean(), shifted - shifted.mean()
        fits[late] = own @ shifted / np.sqrt((own @ own) * (shifted @ shifted))
        if fits[0] > 0.5:
            return 0
    if suspected:
        return suspected * (fits[suspected] > fits[0])
    late = max((1, -1), key=lambda each: abs(fits[each]))
    strength, root = abs(fits[late]), both.sum() ** 0.5
    # A stale price or a market abroad also trails ours, but keeps some link on the day.
    is_unlinked = fits[0] * np.sign(fits[late]) < min(strength / 2, 2.5 / root)
    return late if strength > max(0.3, min(4.2 / root, 0.8)) and is_unlinked else 0
