"""What records other than its prices say about a large move, in the terms of `splits.Moves`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.stats.least_squares import Floats
from loadstone.stats.quantiles import row_quantiles
from loadstone.stats.sampling import sampling_of_days
from loadstone.stats.splits import SMALLEST

_USUAL_DAYS, _FEWEST = 20, 5
# Share counts are often taken from the last quarterly report.
_MONTHS_LATE = 4
_ROUNDING = 1e-3


class Evidence(NamedTuple):
    """What its own file says about the large moves of a series."""

    days: np.ndarray
    """As `day_numbers`, oldest first."""
    listed: Floats
    turnover: Floats

    def on(self, days: np.ndarray) -> dict[str, Floats]:
        at = self.days.searchsorted(days, side="right") - 1
        is_known = self.days[at] == days
        records = {"listed": self.listed, "turnover": self.turnover}
        return {name: np.where(is_known, own[at], np.nan) for name, own in records.items()}


def in_file(
    days: np.ndarray, prices: Floats, names: Sequence[str], read: Callable[[str], Floats | None]
) -> dict[str, Evidence]:
    """By series, from the `volume`, `splits` and bare `close` beside a file's daily prices."""

    def beside(meaning: str) -> Floats:
        with suppress(UnreadableFileError):
            if (table := read(meaning)) is not None and table.shape == prices.shape:
                return table
        return np.broadcast_to(np.nan, prices.shape)

    found, days = {}, days.view(np.int64)
    with np.errstate(all="ignore"):
        moves = np.diff(np.log(prices), axis=0)
        is_large = np.abs(moves) > SMALLEST
        if not is_large.any() or sampling_of_days(days) != "daily":
            return {}
        volume, splits, close = map(beside, ("volume", "splits", "close"))
        for n in np.flatnonzero(is_large.any(axis=0)).tolist():
            rows = np.flatnonzero(is_large[:, n]) + 1
            listed = np.log(splits[rows, n])
            # An adjusted close that leaps while the bare one stays has had a split applied wrongly.
            applied = np.log(close[rows, n] / close[rows - 1, n]) - moves[rows - 1, n]
            listed = np.where(np.isfinite(listed) & (listed != 0), listed, applied)
            turnover = np.full(len(rows), np.nan)
            if _follows_news(moves[:, n], volume[:, n]):
                turnover = _turnover(prices[:, n], volume[:, n], rows)
            found[names[n]] = Evidence(
                days[rows], np.where(abs(listed) > SMALLEST, listed, np.nan), turnover
            )
    return found


def _follows_news(moves: Floats, volume: Floats) -> bool:
    """Whether trading picks up on the days of the larger moves, as real trading does."""
    sizes, last_usual = np.abs(moves), 9 * np.count_nonzero(np.isfinite(moves)) // 10 - 1
    news = np.flatnonzero(sizes > np.partition(sizes, last_usual)[last_usual])
    changes = np.log(volume[news + 1] / volume[news])
    changes = changes[np.isfinite(changes)]
    return len(changes) > 1 and changes.mean() > 2.5 * changes.std(ddof=1) / len(changes) ** 0.5


def _turnover(prices: Floats, volume: Floats, rows: np.ndarray) -> Floats:
    """On those rows, in shares or in money, whichever rose less: a split changes one of them."""
    earlier = rows[:, None] - np.arange(1, _USUAL_DAYS + 1)
    traded = volume, volume * prices
    is_traded = (earlier >= 0) & (traded[1].take(earlier, mode="clip") > 0)
    usual = (np.where(is_traded, each.take(earlier, mode="clip"), np.nan) for each in traded)
    rises = [own[rows] / row_quantiles(past)[:, 0] for own, past in zip(traded, usual, strict=True)]
    return np.where(is_traded.sum(axis=1) >= _FEWEST, np.minimum(*rises), np.nan)


def share_changes(prices: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """By month and ticker: the change in the log of the shares that market values imply.

    ``values`` is by date and ticker. A fund's holdings will do, since its flows change all alike.
    """
    values = values.loc[:, values.columns.isin(prices.columns)]
    values = values[~values.index.to_period("M").duplicated(keep="last")]
    values = values[values.index.days_in_month - values.index.day < 7]
    closes = prices.iloc[prices.index.searchsorted(values.index, side="right") - 1][values.columns]
    is_same_month = closes.index.to_period("M") == values.index.to_period("M")
    shares = (values.where(values > 0) / closes.to_numpy())[is_same_month].to_period("M")
    shares = shares.reindex(pd.period_range(prices.index[0], prices.index[-1], freq="M"))
    changes = pd.DataFrame(np.log(shares)).diff()
    # Values that are these very prices times one number are no second record.
    changes = changes.loc[:, changes.abs().max() > _ROUNDING]
    flows = changes.median(axis=1).where(changes.count(axis=1) >= _FEWEST, 0)
    changes = changes.sub(flows, axis=0)
    is_large = changes.abs() > SMALLEST
    may_be_late = is_large[::-1].rolling(_MONTHS_LATE + 1, min_periods=1).sum()[::-1] > 0
    return changes.where(is_large | ~may_be_late)
