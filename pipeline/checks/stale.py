"""Stretches in which a listing hardly traded, judged each day from the days up to it."""

import numpy as np
import pandas as pd

from loadstone.store.market_data import STALE_TRADING
from pipeline.checks.events import Event, runs

_WINDOW, _LEAST_DAYS = 42, 21
# A stretch starts above one share of unchanged days and ends below another, so it cannot flicker.
_STARTS, _ENDS = 0.35, 0.1
_CASH_LIKE_MOVE = 0.005
# A low price often rounds to yesterday's, and when it does move, it moves by a tick or two.
_FEW_TICKS, _LEAST_MOVES, _TICK_WINDOW = 2.5, 8, 252
# With too few moves to show the tick, it takes a higher share.
_STARTS_UNSEEN = 0.6


def may_be_stale(prices: np.ndarray) -> bool:
    unchanged, more = np.flatnonzero(prices[1:] == prices[:-1]), int(_STARTS * _LEAST_DAYS)
    has_enough = (unchanged[more:] - unchanged[:-more] < _WINDOW).any()
    return bool(has_enough and (_unchanged_share(prices) >= _STARTS).any())


def _unchanged_share(prices: np.ndarray) -> np.ndarray:
    change = np.diff(prices, prepend=np.nan)
    return _recent(change == 0) / np.maximum(_recent(~np.isnan(change)), _LEAST_DAYS)


def _recent(flags: np.ndarray) -> np.ndarray:
    """How many are set in the window that ends with each."""
    counts = flags.cumsum(dtype=np.int32)
    counts[_WINDOW:] = counts[_WINDOW:] - counts[:-_WINDOW]
    return counts


def stale_stretches(own: pd.Series, may_be_cash: bool) -> list[Event]:
    share, change = _unchanged_share(own.to_numpy()), own.diff().abs()
    steps = change.where(change > 0).rolling(_TICK_WINDOW, min_periods=_LEAST_MOVES)
    is_explained = steps.median() <= _FEW_TICKS * steps.min()
    if may_be_cash:
        usual_move = (change / own).where(change > 0).expanding().mean()
        is_explained |= ~(usual_move > _CASH_LIKE_MOVE)
    starts = share >= np.where(steps.min().notna(), _STARTS, _STARTS_UNSEEN)
    switch = np.select([is_explained | (share < _ENDS), starts], [0, 1], np.nan)
    events = []
    for first, last in runs((pd.Series(switch).ffill() == 1).to_numpy()):
        inside = change.iloc[first : last + 1]
        unchanged = inside.index[inside == 0]
        if len(unchanged):
            detail = f"The price was unchanged on {len(unchanged):,} of {len(inside):,} days."
            action = "kept out of daily fits"
            events.append(
                Event(str(own.name), unchanged[0], unchanged[-1], STALE_TRADING, action, detail)
            )
    return events
