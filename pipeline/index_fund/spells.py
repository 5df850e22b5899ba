"""Who was in the index when: the fund knows the months, and a membership table the days."""

from collections import defaultdict

import numpy as np
import pandas as pd

from loadstone.store.market_data import MEMBER, UNCLASSIFIED

_DAY = pd.Timedelta(days=1)
_COLUMNS = ["ticker", "name", "start", "end", "sector"]


def spells_of(
    members: pd.DataFrame, listed: pd.DataFrame | None, securities: pd.DataFrame
) -> pd.DataFrame:
    """``members`` has a `date` and a `ticker` for each member at each of the fund's month-ends."""
    days = pd.DatetimeIndex(members["date"].unique()).sort_values()
    today = securities.index[securities["role"] == MEMBER]
    known = defaultdict(list)
    for spell in () if listed is None else listed.itertuples():
        known[spell.ticker].append(spell)

    spells = []
    for ticker, first, last in _runs(members, days):
        own = known[ticker]
        if first:
            starts = [each.start for each in own if days[first - 1] < each.start <= days[first]]
        else:
            starts = [each.start for each in own if _covers(each, days[0])]
        if last + 1 < len(days):
            ends = [each.end for each in own if days[last] < each.end <= days[last + 1]]
            ends.append(days[last + 1])
        else:
            ends = [each.end for each in own if _covers(each, days[last])]
            ends.append(pd.NaT if ticker in today else days[last] + _DAY)
        spells.append((ticker, starts[0] if starts else days[first], ends[0]))

    held_first, held_last = (
        set(members["ticker"][members["date"] == day]) for day in days[[0, -1]]
    )
    for ticker, own in known.items():
        for each in own:
            if not ((days < each.start) | (days >= each.end)).all():
                # The fund overrules it, except for the time before and after its month-ends.
                if not each.start >= days[0] and ticker not in held_first:
                    spells.append((ticker, each.start, days[0]))
                if _covers(each, days[-1] + _DAY) and ticker not in held_last:
                    spells.append((ticker, days[-1] + _DAY, each.end))
            else:
                spells.append((ticker, each.start, each.end))
    still_in = {ticker for ticker, _, end in spells if pd.isna(end)}
    if listed is None:
        spells += [(ticker, days[-1] + _DAY, pd.NaT) for ticker in today.difference(list(still_in))]

    table = pd.DataFrame(spells, columns=["ticker", "start", "end"])
    described = securities[["name", "sector"]]
    if listed is not None:
        described = described.combine_first(listed.groupby("ticker")[["name", "sector"]].last())
    table = table.join(described, on="ticker").fillna({"sector": UNCLASSIFIED})
    table = table.astype({"ticker": "str", "start": "datetime64[us]", "end": "datetime64[us]"})
    return table[_COLUMNS].sort_values(["ticker", "start"], ignore_index=True)


def _covers(spell: pd.Series, day: pd.Timestamp) -> bool:
    """A missing start or end is open."""
    return not spell.start > day and not spell.end <= day


def _runs(members: pd.DataFrame, days: pd.DatetimeIndex) -> list[tuple[str, int, int]]:
    """Each ticker's unbroken stretches, as first and last positions among ``days``."""
    codes, tickers = pd.factorize(members["ticker"])
    held = np.zeros((len(tickers), len(days)), dtype=bool)
    held[codes, days.get_indexer(members["date"])] = True
    owners, edges = np.nonzero(np.diff(held, prepend=False, append=False))
    return list(zip(tickers[owners[::2]], edges[::2], edges[1::2] - 1, strict=True))
