"""What each holding's price did in a month, once splits and spin-offs are allowed for.

A month is judged on its own two month-ends, so later holdings never change it. Moves are logarithms
of growth, less the move of the stock's sector. Where the holdings show that something happened but
not what it was worth, the month has no return.
"""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from pipeline.index_fund.positions import NONE
from pipeline.index_fund.spin_offs import spin_offs

SPLIT, SPIN_OFF, UNCLEAR = "split", "spin-off", "unclear"

_FEWEST_PEERS = 8
_SMALLEST_SPREAD = 0.03
_MANY_SHARES = np.log(1.18)
# How far the shares may be from each ratio, since the index updates its counts in the same month
# as some splits. The smallest splits are rarer than sales of as many shares.
_SMALL_SPLIT_ERRORS = {5 / 4: 0.005, 4 / 3: 0.005, 3 / 2: 0.03, 5 / 2: 0.03}
_WHOLE_SPLIT_ERROR, _EXACT = 0.05, 0.001
# A crash with a sale of new shares looks like a split. It leaves a cheap stock, as few splits do.
_CHEAP, _TOO_CHEAP_TO_SPLIT = 15, 5
_MORE_THAN_A_BUYBACK = 0.6
_REORGANISED_FALL = -0.1


def price_moves(rows: pd.DataFrame, returns: pd.DataFrame) -> pd.DataFrame:
    """For each of the rows of `positions`, given the monthly ``returns`` of the data's prices:

    - `quoted`: the price over the last month-end's, and `growth`: what a holder made of it.
    - `usual`: the sector's median growth, and `spread`: how far stocks strayed from theirs.
    - `action`, `split` (new shares for each old one), and the names of any `children`.
    - `is_new_security`: its ISIN changed.
    - `is_exchanged`: the number of shares jumped for some other reason, such as a merger.
    """
    before = rows["before"].to_numpy()
    months, keys = rows["month"].array.asi8, pd.factorize(rows["key"])[0]
    prices, units = rows["price"].to_numpy(), rows["units"].to_numpy()
    follows = (before != NONE) & (months[before] == months - 1)
    quoted = np.where(follows, prices / prices[before], np.nan)
    # What is left of a holding that was sold says nothing about the company's shares.
    shares = np.where(follows & rows["is_member"], units / units[before], np.nan)
    is_new_security = (before != NONE) & (keys[before] != keys)
    usual, spread = _usual(rows, quoted)

    split = _splits(shares, quoted / usual, prices)
    moves = pd.DataFrame(
        {"quoted": quoted, "growth": quoted * split, "usual": usual, "spread": spread}
    )
    moves["split"] = split
    moves["is_exchanged"] = np.abs(np.log(shares / np.nan_to_num(split, nan=1))) > _MANY_SHARES
    gained, children, is_doubtful = spin_offs(rows, moves, returns)
    moves["growth"] += gained
    left = np.log(moves["growth"] / usual).to_numpy()
    is_reorganised = (is_new_security | (split < 1)) & (gained == 0)
    is_doubtful |= (is_reorganised & (left < _REORGANISED_FALL)) | (follows & np.isnan(split))
    return moves.assign(
        growth=moves["growth"].mask(is_doubtful),
        action=np.select([is_doubtful, gained > 0, split != 1], [UNCLEAR, SPIN_OFF, SPLIT], ""),
        children=pd.Series(children, dtype="str"),
        is_new_security=is_new_security,
    )


def _usual(rows: pd.DataFrame, quoted: Floats) -> tuple[Floats, Floats]:
    growth, month = pd.Series(quoted), rows["month"]
    sector = growth.groupby([month, rows["sector"]])
    usual = sector.transform("median").where(sector.transform("count") >= _FEWEST_PEERS)
    usual = usual.fillna(growth.groupby(month).transform("median"))
    # A normal distribution's standard deviation is 1.48 times its median distance.
    spread = 1.48 * np.log(growth / usual).abs().groupby(month).transform("median")
    return usual.to_numpy(), spread.clip(_SMALLEST_SPREAD).to_numpy()


def _splits(shares: Floats, relative: Floats, prices: Floats) -> Floats:
    """New shares for each old one: 1 without a split, and NaN for a split of unknown size."""
    ratios = np.ones(len(shares))
    for row in np.flatnonzero(np.abs(np.log(shares)) > _MANY_SHARES):
        if shares[row] < _MORE_THAN_A_BUYBACK:
            ratios[row] = _reverse_split(shares[row], relative[row])
        elif shares[row] > 1 and prices[row] >= _TOO_CHEAP_TO_SPLIT:
            ratio = _forward_split(shares[row], relative[row])
            if prices[row] >= _CHEAP or abs(np.log(shares[row] / ratio)) < _EXACT:
                ratios[row] = ratio
    return ratios


def _forward_split(shares: float, relative: float) -> float:
    move, whole = np.log(relative), max(2, round(shares))
    if abs(np.log(shares / whole)) < _WHOLE_SPLIT_ERROR:
        return whole if abs(move + np.log(whole)) < abs(move) else 1
    for small, error in _SMALL_SPLIT_ERRORS.items():
        off = abs(np.log(shares / small))
        if (off < _EXACT and move < 0) or (off < error and abs(move + np.log(small)) < -move / 2):
            return small
    # Twice the shares at half the price, in no round ratio: a split and a merger at once.
    return np.nan if min(shares, 1 / relative) > 1 / _MORE_THAN_A_BUYBACK else 1


def _reverse_split(shares: float, relative: float) -> float:
    by_shares, by_price = max(2, round(1 / shares)), round(relative)
    is_round = abs(np.log(shares * by_shares)) < _WHOLE_SPLIT_ERROR
    if is_round and relative < 1.25 * by_shares:
        return 1 / by_shares if relative > 0.75 else np.nan
    # A merger added shares as well, so only the price shows the ratio, and only a small one.
    if 2 <= by_price <= 4 and abs(np.log(relative / by_price)) < 0.1:
        return 1 / by_price
    return 1 if relative < 1.25 else np.nan
