"""Faults in a series that show beside the market: splits, late distributions and shifted dates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from loadstone.stats.least_squares import Floats, Mask
from loadstone.stats.quantiles import row_quantiles
from loadstone.stats.sampling import PERIODS_PER_YEAR
from loadstone.stats.splits import (
    ANY_RATIO,
    LEAST_RATE,
    SMALLEST,
    Moves,
    rate_of_doubt,
    rates_of_splits,
)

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

    years: float
    positions: np.ndarray
    returns: Floats
    moves: Moves
    is_undone: Mask
    is_last: Mask

    def informed(self, **records: Floats) -> "Suspects":
        """With what other records say of each move, under the names in `Moves`."""
        return replace(self, moves=self.moves._replace(**records))


def suspects(
    returns: Floats, market: Floats, frequency: str, settled: Iterable[int] = ()
) -> Suspects:
    """Among returns without gaps, apart from the positions that are ``settled`` already.

    Where the market's return is unknown it counts as zero.
    """
    (is_large, is_undone), years = np.zeros((2, len(returns)), dtype=bool), 0.0
    if len(returns) >= _FEWEST and frequency in _SCALES:
        own, market = np.log1p(returns.clip(-0.9999, 1e6)), np.log1p(np.nan_to_num(market))
        is_large, years = np.abs(own) > SMALLEST, len(own) / PERIODS_PER_YEAR[frequency]
        leaps, undone = _leaps(own, market, _SCALES[frequency])
        is_large[leaps], is_large[list(settled)], is_undone[undone] = True, False, True
    large = np.flatnonzero(is_large)
    table = np.full((len(Moves._fields), len(large)), np.nan)
    for first in range(0, len(large), _AT_ONCE):
        batch = slice(first, first + _AT_ONCE)
        table[:4, batch] = _moves(own, market, large[batch], frequency)
    is_last = large == len(returns) - 1
    return Suspects(years, large, returns[large], Moves(*table), is_undone[large], is_last)


def breaks_in(source: Sequence[Suspects]) -> list[list[Break]]:
    """For each series of one source, in which splits that are certain make the others likelier."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(each, name) for each in source], axis=-1)

    moves, years = Moves(*joined("moves")), np.array([each.years for each in source])
    owners = np.repeat(np.arange(len(source)), [len(each.positions) for each in source])
    odds, is_on_ratio = moves.odds(), moves.is_on_ratio()
    shared = rates_of_splits(odds * is_on_ratio, np.zeros_like(owners), years.sum(keepdims=True))
    rates = np.maximum(shared, rates_of_splits(odds * is_on_ratio, owners, years))[owners]
    # With nothing after it, such a fall could be a collapse.
    may_have_failed = joined("is_last") & (moves.size < -ANY_RATIO)
    is_doubtful = odds * rate_of_doubt(clean_years=years.sum() * (rates <= LEAST_RATE)) > 1
    signs = {
        LATE_DISTRIBUTION: joined("is_undone"),
        SPLIT: is_on_ratio & (odds * rates > 1) & ~may_have_failed,
        POSSIBLE_SPLIT: is_on_ratio & is_doubtful,
        UNEXPLAINED: is_doubtful,
    }
    kinds = np.select(list(signs.values()), list(signs), "")
    positions, returns = joined("positions"), joined("returns")
    found: list[list[Break]] = [[] for _ in source]
    for at in np.flatnonzero(kinds):
        found[owners[at]].append(Break(int(positions[at]), str(kinds[at]), returns[at]))
    return found


def _typical(moves: Floats) -> Floats:
    return np.fmax(1.48 * row_quantiles(np.where(moves == 0, np.nan, np.abs(moves))), _LEAST_NOISE)


def _beyond_market(own: Floats, market: Floats) -> Floats:
    """By row, and zero where the price stood still. Betas are fitted without the largest moves."""
    rest, known = own, np.where(np.isnan(own), 0, own)
    for _ in range(2):
        size = np.abs(rest)
        usual = market * (size <= 6 * row_quantiles(size))
        beta = np.vecdot(known, usual) / np.maximum(np.vecdot(usual, usual), 1e-300)
        rest = own - beta[:, None] * market
    return np.where(own == 0, 0, rest)


def _moves(own: Floats, market: Floats, large: np.ndarray, frequency: str) -> Floats:
    """The rows of `Moves`. Each is judged on the periods around it, as far as the series goes."""
    scale, years = _SCALES[frequency], np.full(len(large), 1 / PERIODS_PER_YEAR[frequency])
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
    return np.array([size[:, 0], spread, years, calm])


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
        limit = row_quantiles(np.abs(own)[None], 0.98).item()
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
