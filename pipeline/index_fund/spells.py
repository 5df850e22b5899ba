"""Who was in the index when: the fund knows the months, and a membership table the days."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from loadstone.store.market_data import MEMBER, SPELL_COLUMNS, UNCLASSIFIED

_DAY = pd.Timedelta(days=1)

Spell = tuple[str, pd.Timestamp, pd.Timestamp]


def spells_of(
    members: pd.DataFrame, listed: pd.DataFrame | None, securities: pd.DataFrame
) -> pd.DataFrame:
    """``members`` has a `date` and a `ticker` for each member at each of the fund's month-ends."""
    days = pd.DatetimeIndex(members["date"].unique()).sort_values()
    today = securities.index[securities["role"] == MEMBER]
    known = defaultdict(list)
    for spell in () if listed is None else listed.itertuples():
        known[spell.ticker].append(spell)
    spells = [
        _dated(ticker, first, last, days, known[ticker], ticker in today)
        for ticker, first, last in _runs(members, days)
    ]
    if listed is None:
        still_in = [ticker for ticker, _, end in spells if pd.isna(end)]
        spells += [(ticker, days[-1] + _DAY, pd.NaT) for ticker in today.difference(still_in)]
    else:
        spells += _unseen(listed, members, days)

    table = pd.DataFrame(spells, columns=["ticker", "start", "end"])
    described = securities[["name", "sector"]]
    if listed is not None:
        described = described.combine_first(listed.groupby("ticker")[["name", "sector"]].last())
    table = table.join(described, on="ticker").fillna({"sector": UNCLASSIFIED})
    table = table.astype({"ticker": "str", "start": "datetime64[us]", "end": "datetime64[us]"})
    return table[SPELL_COLUMNS].sort_values(["ticker", "start"], ignore_index=True)


def _dated(
    ticker: str, first: int, last: int, days: pd.DatetimeIndex, listed: list[Any], is_in: bool
) -> Spell:
    """A run of month-ends, with the days of the ``listed`` spells wherever the two agree."""
    if first:
        starts = [each.start for each in listed if days[first - 1] < each.start <= days[first]]
    else:
        starts = [each.start for each in listed if _covers(each, days[0])]
    if last + 1 < len(days):
        ends = [each.end for each in listed if days[last] < each.end <= days[last + 1]]
        ends.append(days[last + 1])
    else:
        ends = [each.end for each in listed if _covers(each, days[last])]
        ends.append(pd.NaT if is_in else days[last] + _DAY)
    return ticker, starts[0] if starts else days[first], ends[0]


def _unseen(listed: pd.DataFrame, members: pd.DataFrame, days: pd.DatetimeIndex) -> list[Spell]:
    """The parts of listed spells that the fund cannot overrule, since it has no month-end there."""
    held_first, held_last = (set(members["ticker"][members["date"] == d]) for d in days[[0, -1]])
    spells = []
    for each in listed.itertuples():
        if ((days < each.start) | (days >= each.end)).all():
            spells.append((each.ticker, each.start, each.end))
            continue
        if not each.start >= days[0] and each.ticker not in held_first:
            spells.append((each.ticker, each.start, days[0]))
        if _covers(each, days[-1] + _DAY) and each.ticker not in held_last:
            spells.append((each.ticker, days[-1] + _DAY, each.end))
    return spells


def _covers(spell: Any, day: pd.Timestamp) -> bool:
    """A missing start or end is open."""
    return not spell.start > day and not spell.end <= day


def _runs(members: pd.DataFrame, days: pd.DatetimeIndex) -> list[tuple[str, int, int]]:
    """Each ticker's unbroken stretches, as first and last positions among ``days``."""
    codes, tickers = pd.factorize(members["ticker"])
    held = np.zeros((len(tickers), len(days)), dtype=bool)
    held[codes, days.get_indexer(members["date"])] = True
    owners, edges = np.nonzero(np.diff(held, prepend=False, append=False))
    return list(zip(tickers[owners[::2]], edges[::2], edges[1::2] - 1, strict=True))
