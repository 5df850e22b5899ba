"""What the market shows about a user's prices: splits never applied, and dates one period off."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import reduce

import numpy as np
import pandas as pd

from loadstone.data.split_evidence import Evidence, share_changes
from loadstone.stats import breaks
from loadstone.stats.breaks import DESCRIPTIONS, breaks_in, periods_late, suspects
from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import day_numbers, sampling_of_days
from loadstone.store.market_data import FALSE_MOVE, POSSIBLE_SPLIT, MarketData, yahoo_ticker
from pipeline.checks.corrections import Correction
from pipeline.checks.events import Event

_FEWEST_FOR_A_MEDIAN = 5
_RECENT = 756


class MarketPath:
    """The market's return between any two of a table's dates: French's, or its own median."""

    def __init__(self, data: MarketData, prices: pd.DataFrame) -> None:
        monthly = (data.factors_monthly["mkt"] + data.factors_monthly["rf"]).dropna()
        self._months = prices.index.to_period("M")
        self._by_month = (1 + monthly).cumprod().reindex(self._months).to_numpy()
        level = pd.Series(np.nan, prices.index)
        if (daily := data.factors_daily) is not None:
            level = (1 + daily["mkt"] + daily["rf"]).cumprod().reindex(prices.index)
        steps = level.pct_change()
        rows = np.flatnonzero(steps.isna())[1:]
        own = prices.iloc[rows] / prices.iloc[rows - 1].to_numpy() - 1
        own = own.dropna(thresh=_FEWEST_FOR_A_MEDIAN)
        self._by_row = (1 + steps.fillna(own.median(axis=1)).fillna(0)).cumprod().to_numpy()
        self._days = day_numbers(prices.index)

    def beside(self, column: Floats, rows: np.ndarray) -> tuple[Floats, Floats, str]:
        """A column's returns between those rows, the market's likewise, and how often they are."""
        frequency, prices = sampling_of_days(self._days[rows]), column[rows]
        level = (self._by_month if frequency == "monthly" else self._by_row)[rows]
        return prices[1:] / prices[:-1] - 1, level[1:] / level[:-1] - 1, frequency


def redated(columns: Mapping[str, Floats], days: pd.Index, market: MarketPath) -> list[Event]:
    """In place. Where many series are clearly a period off, so are those that lean the same way."""
    pairs = {}
    for ticker, column in columns.items():
        recent = np.flatnonzero(~np.isnan(column))[-_RECENT:]
        pairs[ticker] = market.beside(column, recent)[:2]
    found = {ticker: periods_late(*pair) for ticker, pair in pairs.items()}
    if 4 * abs(lean := sum(found.values())) >= len(found):
        found = {t: found[t] or periods_late(*pairs[t], suspected=np.sign(lean)) for t in pairs}
    events = []
    for ticker, late in found.items():
        if late:
            rows = np.flatnonzero(~np.isnan(column := columns[ticker]))
            column[rows] = pd.Series(column[rows]).shift(-late)
            detail = (
                f"Its returns followed the market's one period {'late' if late > 0 else 'early'}."
            )
            first, last = days[rows[[0, -1]]]
            events.append(Event(ticker, first, last, "shifted dates", "repaired", detail))
    return events


def doubted(
    data: MarketData,
    market: MarketPath,
    in_files: Mapping[str, Evidence],
    settled: Collection[tuple[str, pd.Timestamp]],
) -> tuple[list[Correction], list[Event]]:
    """The false moves, and those that stay in doubt. What a correction has ``settled`` is left."""
    table, dates, days = _share_changes(data), data.prices.index, day_numbers(data.prices.index)
    shares = dict(zip(table.columns, table.to_numpy().T, strict=True))
    months = table.index.get_indexer(dates.to_period("M"))
    corrected = defaultdict(list)
    for ticker, day in settled:
        corrected[ticker].append(day)
    source = []
    for ticker, column in zip(data.prices.columns, data.prices.to_numpy().T, strict=True):
        rows = np.flatnonzero(~np.isnan(column))
        left = (
            np.flatnonzero(dates[rows[1:]].isin(corrected[ticker])) if ticker in corrected else ()
        )
        series = suspects(*market.beside(column, rows), left)
        rows = rows[series.positions + 1]
        records = in_files[ticker].on(days[rows]) if ticker in in_files else {}
        if ticker in shares:
            records["shares"] = shares[ticker][months[rows]]
        source.append(series.informed(**records))
    false, marked = [], []
    for ticker, found in zip(data.prices, breaks_in(source), strict=True):
        for each in found:
            day = data.prices[ticker].dropna().index[each.position + 1]
            cause = f"It {DESCRIPTIONS[each.kind]}."
            if each.is_false:
                false.append(Correction(ticker, day, FALSE_MOVE, None, cause))
            elif each.kind == breaks.POSSIBLE_SPLIT:
                detail = f"The price moved {each.size:+.0%}. {cause}"
                marked.append(Event(ticker, day, None, POSSIBLE_SPLIT, "kept and marked", detail))
    return false, marked


def _share_changes(data: MarketData) -> pd.DataFrame:
    """By month and ticker: from the market caps, or else from an index fund's holdings."""
    tables = []
    if data.market_caps is not None:
        tables.append(data.market_caps.rename(columns={"market_cap": "value"}))
    if (held := data.index_holdings) is not None:
        spelled = {each: yahoo_ticker(each) for each in held["ticker"].dropna().unique()}
        tables.append(
            held.assign(ticker=held["ticker"].map(spelled), value=held.eval("shares * price"))
        )
    values = (table.groupby(["date", "ticker"])["value"].sum().unstack() for table in tables)
    changes = (share_changes(data.prices, own) for own in values if not own.empty)
    none = pd.DataFrame(index=data.prices.index.to_period("M").unique())
    return reduce(pd.DataFrame.combine_first, changes, none)
