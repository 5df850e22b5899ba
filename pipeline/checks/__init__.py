"""Price checks: repair or set aside what is shown to be false, and mark what is only suspect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.store.calendar import price_frequency
from loadstone.store.market_data import FORMER, MEMBER, MarketData
from pipeline.checks import moves, rows, stale
from pipeline.checks.against_market import MarketPath, redated, without_breaks
from pipeline.checks.corrections import Correction, correct
from pipeline.checks.events import event_table, events_in


def check(
    data: MarketData,
    now: pd.Timestamp | None,
    corrections: Sequence[Correction] = (),
    *,
    is_users_own: bool = False,
) -> MarketData:
    """``now`` is None for data whose rows are known to be finished trading days.

    A user's own prices come with no list of splits, so they are checked against the market too.
    """
    prices, impossible = rows.without_impossible_prices(data.prices)
    prices, duplicates = rows.without_duplicates(prices)
    prices, closed = (prices, []) if now is None else rows.on_calendar(prices, now)
    events = [*events_in(data.events), *impossible, *duplicates, *closed]
    if market := MarketPath(data, prices) if is_users_own else None:
        prices, shifted = redated(prices, market)
        events += shifted
    is_daily = price_frequency(prices) == "daily"
    stocks = data.securities.index[data.securities["role"].isin([MEMBER, FORMER])]
    values = _own_copy(prices, data.prices)
    for ticker, column in zip(prices.columns, values.T, strict=True):
        known = [each for each in corrections if each.ticker == ticker]
        if market or known or moves.has_large_move(column):
            is_priced = ~np.isnan(column)
            given = pd.Series(column[is_priced], prices.index[is_priced], name=ticker, copy=False)
            own, corrected = correct(given, known) if known else (given, [])
            settled = {event.date for event in corrected}
            spikes = [spike for spike in moves.spikes(own) if spike.date not in settled]
            own = own.drop([spike.date for spike in spikes]) if spikes else own
            if market:
                own, breaks = without_breaks(own, market, settled)
                corrected += breaks
            large = (
                moves.large_moves(own) if is_daily and moves.has_large_move(own.to_numpy()) else []
            )
            events += corrected + spikes + [move for move in large if move.date not in settled]
            if own is not given:
                column[:] = own.reindex(prices.index)
        if is_daily and stale.may_be_stale(column):
            own = pd.Series(column, prices.index, name=ticker)
            events += stale.stale_stretches(own, may_be_cash=ticker not in stocks)
    checked = pd.DataFrame(values, prices.index, prices.columns, copy=False)
    return replace(data, prices=checked, events=event_table(events))


def _own_copy(prices: pd.DataFrame, source: pd.DataFrame) -> np.ndarray:
    """Values to repair in place. The table is large, and an earlier step may have copied it."""
    values = np.asfortranarray(prices, dtype=np.float64)
    if np.may_share_memory(values, source.to_numpy()):
        return values.copy(order="F")
    values.flags.writeable = True
    return values
