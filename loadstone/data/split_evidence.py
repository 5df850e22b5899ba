"""What records other than its prices say about a large move, in the terms of `splits.Move`."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.stats.least_squares import Floats, Mask
from loadstone.stats.sampling import sampling_of
from loadstone.stats.splits import SMALLEST

Evidence = dict[pd.Timestamp, dict[str, float]]
"""By the day of the move."""
EvidenceOf = Callable[[str], Evidence]
"""From a ticker."""

_USUAL_DAYS, _FEWEST = 20, 5
# Share counts are often taken from the last quarterly report.
_MONTHS_LATE = 4
_ROUNDING = 1e-3


def in_files(
    prices: pd.DataFrame, read: Callable[[str], pd.DataFrame | None]
) -> dict[str, Evidence]:
    """By series, from the `volume`, `splits` and bare `close` beside a file's daily prices."""

    def beside(meaning: str) -> Floats:
        with suppress(UnreadableFileError):
            if (table := read(meaning)) is not None and table.shape == prices.shape:
                return table.to_numpy()
        return np.full(prices.shape, np.nan)

    with np.errstate(all="ignore"):
        logs = np.log(prices.to_numpy())
        is_large = np.abs(moves := np.diff(logs, axis=0)) > SMALLEST
        if not is_large.any() or sampling_of(prices.index) != "daily":
            return {}
        volume, splits, close = map(beside, ("volume", "splits", "close"))
        volume = np.where(_follows_news(moves, np.diff(np.log(volume), axis=0)), volume, np.nan)
        # An adjusted close that leaps while the bare one stays has had a split applied wrongly.
        adjusted, listed = np.diff(np.log(close) - logs, axis=0), np.log(splits[1:])
    listed = np.where(np.isfinite(listed) & (listed != 0), listed, adjusted)
    found: dict[str, Evidence] = {}
    for row, column in np.argwhere(is_large).tolist():
        days = slice(max(row + 1 - _USUAL_DAYS, 0), row + 2)
        found.setdefault(prices.columns[column], {})[prices.index[row + 1]] = {
            "listed": listed[row, column] if abs(listed[row, column]) > SMALLEST else np.nan,
            "turnover": _turnover(np.exp(logs[days, column]), volume[days, column]),
        }
    return found


def _follows_news(moves: Floats, changes: Floats) -> Mask:
    """By series: whether trading picks up on the days of its larger moves, as real trading does."""
    sizes, n_usual = np.abs(moves), 9 * np.isfinite(moves).sum(axis=0, keepdims=True) // 10
    largest_usual = np.take_along_axis(np.sort(sizes, axis=0), n_usual - 1, axis=0)
    is_news = (sizes > largest_usual) & np.isfinite(changes)
    count = is_news.sum(axis=0)
    mean = changes.sum(axis=0, where=is_news) / count
    variance = np.square(changes - mean).sum(axis=0, where=is_news) / (count - 1)
    return mean > 2.5 * np.sqrt(variance / count)


def _turnover(prices: Floats, volume: Floats) -> float:
    """Of the last day, in shares or in money, whichever rose less: a split changes one of them."""
    traded = np.array([volume, volume * prices])
    before = traded[:, :-1][:, traded[1, :-1] > 0]
    if before.shape[1] < _FEWEST:
        return np.nan
    return float((traded[:, -1] / np.median(before, axis=1)).min())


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
