"""Whose prices to ask for tonight, and what is stored for each."""

from dataclasses import dataclass

import pandas as pd

from loadstone.store.market_data import (
    FOLLOWED,
    FORMER,
    FUND,
    MEMBER,
    UNCLASSIFIED,
    is_retired,
    no_events,
)
from pipeline.sources.live import membership, symbols
from pipeline.sources.live.funds import BENCHMARKS, FUNDS
from pipeline.sources.live.past import Past

_YEARS = 20
WHOLE_HISTORY = pd.Timestamp("1970-01-02")
_IDENTITY = ["name", "sector", "industry", "role", "company"]


@dataclass(frozen=True, eq=False)
class Roster:
    securities: pd.DataFrame
    """In the order of asking, most needed first."""
    spells: pd.DataFrame
    followed: list[str]
    first_day: pd.Timestamp
    """Where stocks' prices start."""
    stored: pd.DataFrame
    stored_events: pd.DataFrame
    stored_roles: pd.Series
    renames: dict[str, str]

    def start(self, ticker: str) -> pd.Timestamp:
        is_stock = self.securities.at[ticker, "role"] in (MEMBER, FORMER)
        return self.first_day if is_stock else WHOLE_HISTORY

    def stored_prices(self, ticker: str) -> pd.Series | None:
        own = (
            self.stored[ticker].loc[self.start(ticker) :].dropna() if ticker in self.stored else []
        )
        return own if len(own) else None

    def stored_through(self, ticker: str) -> pd.Timestamp | None:
        return self.stored[ticker].last_valid_index() if ticker in self.stored else None

    def last_spell(self, ticker: str) -> pd.Series:
        return self.spells[self.spells["ticker"] == ticker].sort_values("end").iloc[-1]


def outsiders(names: dict[str, str], role: str, kind: str = UNCLASSIFIED) -> pd.DataFrame:
    """Rows of `MarketData.securities` for tickers outside the index."""
    table = {"name": list(names.values()), "sector": kind, "industry": kind, "role": role}
    index = pd.Index(list(names), name="ticker", dtype="str")
    return pd.DataFrame(table | {"company": index}, index, dtype="str")


def draw_up(listed: pd.DataFrame, followed: list[str], past: Past, year: int) -> Roster:
    """Stocks' prices go back `_YEARS` from ``year``."""
    spells, known = past.table("spells"), past.table("securities")
    if spells is None or known is None:
        spells, known = membership.packaged_spells(past.today), outsiders({}, FORMER)
    renames = symbols.renamed(spells, listed, known["company"], past.today)
    spells = membership.extended(spells.replace({"ticker": renames}), listed, past.today)
    # Whatever was stored under a member's new symbol belonged to someone else.
    displaced = list(renames.values())
    known = known.drop(displaced, errors="ignore").rename(renames)
    stored, events = past.table("prices"), past.table("events")
    stored = pd.DataFrame() if stored is None else stored.drop(columns=displaced, errors="ignore")
    # The December before, so that the first January has a return.
    first_day = pd.Timestamp(year - _YEARS - 1, 12, 1)

    securities = _wanted(listed, spells[spells["end"] > first_day], known, followed)
    # An added ticker that is no longer followed must not pass for its symbol's former member.
    were_stocks = known.index[known["role"].isin([MEMBER, FORMER])]
    strangers = securities.index[securities["role"] == FORMER].difference(were_stocks)
    return Roster(
        securities=securities,
        spells=spells,
        followed=followed,
        first_day=first_day,
        stored=stored.rename(columns=renames).drop(columns=strangers, errors="ignore"),
        stored_events=no_events() if events is None else events.replace({"ticker": renames}),
        stored_roles=known["role"],
        renames=renames,
    )


def _wanted(
    listed: pd.DataFrame, ended: pd.DataFrame, known: pd.DataFrame, followed: list[str]
) -> pd.DataFrame:
    """`Roster.securities`, from the members, the ``ended`` spells and last night's securities."""
    left = ended.sort_values("end", ascending=False).drop_duplicates("ticker").set_index("ticker")
    # A member that leaves keeps its industry and company; a retired symbol is known only here.
    was_stock = known[known["role"].isin([MEMBER, FORMER])]
    still_wanted = [each for each in was_stock.index if each in left.index or is_retired(each)]
    funds = outsiders(FUNDS, FUND, "Fund")
    # A ticker takes its role from the first group that has it. The benchmarks are asked for first.
    groups = [
        funds.filter(BENCHMARKS, axis=0),
        listed.assign(role=MEMBER),
        funds,
        was_stock.loc[still_wanted].assign(role=FORMER),
        known[known.index.isin(followed)].assign(role=FOLLOWED),
        outsiders(left["name"].to_dict(), FORMER).assign(sector=left["sector"]),
        outsiders({ticker: ticker for ticker in followed}, FOLLOWED),
    ]
    securities = pd.concat([group[_IDENTITY] for group in groups])
    securities = securities[~securities.index.duplicated()].rename_axis("ticker")
    can_wait = (securities["role"] == FORMER) & ~securities.index.isin(followed)
    return pd.concat([securities[~can_wait], securities[can_wait]])
