"""Newcomers to the fund that were spun off from a stock it already held.

A spin-off's shares are a round fraction of a fallen stock's, and its value makes up for the fall.
Among 500 stocks that can be chance, so a smaller fall needs more evidence.
"""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats, Mask
from pipeline.company_names import readable
from pipeline.index_fund.positions import NONE, looked_up
from pipeline.index_fund.spellings import as_tickers

_ROUND_RATIOS = np.array([1, 2, 1 / 2, 1 / 3, 1 / 4, 1 / 5])
# How far the shares may be from a round ratio: exactly on it, in another sector, and in the same.
_EXACT, _NEAR, _NEAR_FOR_A_PEER = 0.0002, 0.005, 0.01
# Falls, in multiples of the month's spread.
_CLEAR_FALL, _LARGE_FALL, _HUGE_FALL, _REMAINING_FALL = 2.5, 4, 5, 3
_MOST_OF_THE_FALL_LEFT = 0.7


def spin_offs(
    rows: pd.DataFrame, moves: pd.DataFrame, returns: pd.DataFrame
) -> tuple[Floats, dict[int, str], Mask]:
    """What each old share gained in new companies, their names, and where that is in doubt."""
    before, sectors = rows["before"].to_numpy(), pd.factorize(rows["sector"])[0]
    prices, units = rows["price"].to_numpy(), rows["units"].to_numpy()
    growth, usual, spread = (moves[name].to_numpy() for name in ("growth", "usual", "spread"))
    fall, is_seasoned = -np.log(growth / usual), _seasoned(rows, returns)
    # The parent's shares without any that a merger added, on either side of a split.
    held = np.where(moves["is_exchanged"], units[before] * moves["split"], units)
    counts = np.stack([held / moves["split"], held])
    could_be_parent = (fall > spread) & rows["is_member"].to_numpy()
    gained, is_doubtful = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    children: dict[int, list[int]] = {}
    for month in rows.groupby("month").indices.values():
        parents = month[could_be_parent[month]]
        for child in month[before[month] == NONE] if len(parents) else ():
            ratios = units[child] / counts[:, parents]
            gain = ratios[0] * prices[child] / prices[before[parents]]
            left = np.abs(np.log((growth[parents] + gain) / usual[parents]))
            size, is_peer = fall[parents] / spread[parents], sectors[parents] == sectors[child]
            certainty, is_likely = _judged(
                ratios, left, fall[parents], size, is_peer, is_seasoned[child]
            )
            if certainty.any():
                best = certainty.argmax()
                gained[parents[best]] += gain[best]
                children.setdefault(parents[best], []).append(child)
            else:
                is_doubtful[parents[is_likely]] = True
    # A large fall that remains was a second spin-off, which the fund did not keep.
    remains = -np.log((growth + gained) / usual) > _REMAINING_FALL * spread
    names = rows["name"].fillna(rows["key"])
    named = {row: " and ".join(map(readable, names[own])) for row, own in children.items()}
    return gained, named, np.where(gained > 0, remains, is_doubtful)


def _judged(
    ratios: Floats, left: Floats, fall: Floats, size: Floats, is_peer: Mask, is_seasoned: bool
) -> tuple[Floats, Mask]:
    """For each possible parent: how round a sure match is (else 0), and whether it is likely."""
    errors = np.abs(np.log(ratios[..., None] / _ROUND_RATIOS)).min(axis=0)
    error, ratio = errors.min(axis=1), _ROUND_RATIOS[errors.argmin(axis=1)]
    is_round = error < np.where(is_peer, _NEAR_FOR_A_PEER, _NEAR)
    is_round &= left < _MOST_OF_THE_FALL_LEFT * fall
    # Whatever the ratio, a peer of a plausible size that makes up a huge fall is suspect.
    fits = is_peer & (size > _HUGE_FALL) & (left < 0.1) & (ratios[0] > 0.2) & (ratios[0] < 1.2)
    if is_seasoned:
        # Only a new share class has a past, since Yahoo gives it the old one's.
        is_round &= is_peer & (ratio == 1)
    is_half_or_more = ratio >= 1 / 2
    is_sure = is_round & (
        (is_peer & (size > _CLEAR_FALL))
        | (is_half_or_more & (size > _LARGE_FALL))
        | (is_peer & is_half_or_more & (error < _EXACT))
    )
    is_likely = (fits & (not is_seasoned)) | (is_round & (size > _LARGE_FALL))
    return np.where(is_sure, 1 - error, 0), is_likely


def _seasoned(rows: pd.DataFrame, returns: pd.DataFrame) -> Mask:
    """The newcomers whose symbols already had a return in the month before."""
    new = rows[rows["before"] == NONE]
    spelled = as_tickers(new["ticker"], returns.columns)
    is_seasoned = np.zeros(len(rows), dtype=bool)
    is_seasoned[new.index] = np.isfinite(looked_up(returns, new["month"] - 1, spelled))
    return is_seasoned
