"""Price checks: repair or set aside what is shown to be false, and mark what is only suspect."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.data.split_evidence import Evidence
from loadstone.store.calendar import price_frequency
from loadstone.store.market_data import FORMER, MEMBER, MarketData
from pipeline.checks import moves, rows, stale
from pipeline.checks.against_market import MarketPath, doubted, redated
from pipeline.checks.corrections import Correction, correct
from pipeline.checks.events import Event, event_table, events_in


def check(
    data: MarketData,
    now: pd.Timestamp | None,
    corrections: Sequence[Correction] = (),
    *,
    is_users_own: bool = False,
    evidence: Mapping[str, Evidence] | None = None,
) -> MarketData:
    """``now`` is None for data whose rows are known to be finished trading days.

    A user's own prices come with no list of splits, so they are checked against the market too,
    with the ``evidence`` that their files have beside them.
    """
    prices, events = rows.one_row_a_day(data.prices, now)
    events = [*events_in(data.events), *events]
    # Every repair from here on is made in place, through these columns.
    values, days = prices.to_numpy(), prices.index
    values.flags.writeable = True
    data = replace(data, prices=pd.DataFrame(values, days, prices.columns, copy=False))
    columns = dict(zip(prices.columns, values.T, strict=True))
    if market := MarketPath(data, prices) if is_users_own else None:
        events += (shifted := redated(columns, days, market))
    corrected = _apply(corrections, columns, days)
    settled = {(event.ticker, event.date) for event in corrected}
    jumpy = {ticker for ticker, column in columns.items() if moves.has_large_move(column)}
    for ticker in jumpy:
        spikes = moves.spikes(_priced(ticker, columns[ticker], days))
        spikes = [spike for spike in spikes if (ticker, spike.date) not in settled]
        columns[ticker][days.isin([spike.date for spike in spikes])] = np.nan
        events += spikes
    if market:
        # A file's other columns did not move with its prices.
        moved = {event.ticker for event in shifted}
        in_files = {ticker: own for ticker, own in (evidence or {}).items() if ticker not in moved}
        false, marked = doubted(data, market, in_files, settled)
        corrected += _apply(false, columns, days) + marked
    if price_frequency(prices) == "daily":
        stocks = data.securities.index[data.securities["role"].isin([MEMBER, FORMER])]
        for ticker, column in columns.items():
            if ticker in jumpy:
                large = moves.large_moves(_priced(ticker, column, days))
                events += [move for move in large if (ticker, move.date) not in settled]
            if stale.may_be_stale(column):
                own = pd.Series(column, days, name=ticker)
                events += stale.stale_stretches(own, may_be_cash=ticker not in stocks)
    return replace(data, events=event_table(events + corrected))


def _priced(ticker: str, column: np.ndarray, days: pd.Index) -> pd.Series:
    is_priced = ~np.isnan(column)
    return pd.Series(column[is_priced], days[is_priced], name=ticker, copy=False)


def _apply(
    corrections: Sequence[Correction], columns: dict[str, np.ndarray], days: pd.Index
) -> list[Event]:
    """To the columns, in place."""
    events, by_ticker = [], defaultdict(list)
    for each in corrections:
        by_ticker[each.ticker].append(each)
    for ticker in by_ticker.keys() & columns.keys():
        own, found = correct(_priced(ticker, columns[ticker], days), by_ticker[ticker])
        columns[ticker][:] = own.reindex(days)
        events += found
    return events
