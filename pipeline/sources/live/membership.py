"""Who was in the index when, and whether a symbol still means the company that it meant then."""

import re
from collections.abc import Iterable

import pandas as pd

from loadstone.store.market_data import UNCLASSIFIED, yahoo_ticker

SPELL_COLUMNS = ["ticker", "name", "start", "end", "sector"]

_RETIRED = re.compile(r".+-\d{4}")
_FILLER = {"the", "inc", "corp", "corporation", "co", "company", "plc", "ltd", "and", "of"}
_COMMON_FIRST_WORDS = {"first", "american", "national", "general", "united", "international", "new"}
# Overstock took the bankrupt retailer's name along with its symbol, and has an older history.
_TAKEN_WITH_THE_NAME = {"BBBY"}
_LISTED_BEFORE_LEAVING = pd.Timedelta(days=365)
_LISTED_ON_JOINING = pd.Timedelta(days=10)
_LONGEST_RENAME = pd.Timedelta(days=60)


def packaged_spells(today: pd.Timestamp) -> pd.DataFrame:
    """The index-constitution package's history, which knows no sectors, as of ``today``."""
    import index_constitution

    history = index_constitution.history("sp500")
    spells = history.rename(columns={"opt-in": "start", "opt-out": "end"})
    spells = spells[spells["start"] <= today].assign(
        ticker=spells["symbol"].map(yahoo_ticker),
        end=spells["end"].where(spells["end"] <= today),
        sector=UNCLASSIFIED,
    )
    return spells[SPELL_COLUMNS]


def renamed(
    spells: pd.DataFrame, listed: pd.DataFrame, companies: pd.Series, today: pd.Timestamp
) -> dict[str, str]:
    """Old symbol to new, where a member left the list and is back under another.

    ``companies`` holds the SEC's key for each old symbol, where it is known.
    """
    latest = spells.sort_values("start").drop_duplicates("ticker", keep="last").set_index("ticker")
    new = listed[~listed.index.isin(latest.index[latest["end"].isna()])]
    # The new symbol may reach the list some nights after the old one has gone.
    gone = latest[~latest.index.isin(listed.index) & ~(latest["end"] < today - _LONGEST_RENAME)]
    # Another share class of a member, and a member that one list left out, are nobody's successor.
    is_free = ~listed["company"].duplicated(keep=False)[new.index]
    is_free &= new["added"] != latest["start"].reindex(new.index)
    # A spin-off may share its parent's name, but it is a newcomer.
    names = new["name"].map(_name_key).where(is_free & (new["added"] < today - _LONGEST_RENAME))
    pairs = []
    for old, spell in gone.iterrows():
        signs = (
            new["company"] == companies.get(old, ""),
            names == _name_key(spell["name"]),
            is_free & (new["added"] == spell["start"]),
        )
        for rank, is_same in enumerate(signs):
            pairs += [((rank, pd.notna(spell["end"])), old, each) for each in new.index[is_same]]
    renames: dict[str, str] = {}
    for _, old, ticker in sorted(pairs):
        if old not in renames and ticker not in renames.values():
            renames[old] = ticker
    return renames


def without_twins(listed: pd.DataFrame, spells: pd.DataFrame) -> pd.DataFrame:
    """During a rename the list may have both symbols. The known one stands until it goes."""
    is_known = listed.index.isin(spells["ticker"][spells["end"].isna()])
    is_share_class = listed["name"].str.contains(r"(?i)\b(?:class|series) [A-Z]\b")
    known, twins = listed[is_known], []
    for ticker, row in listed[~is_known & ~is_share_class].iterrows():
        peers = known[known["added"] == row["added"]]
        is_alike = _name_key(row["name"]) in list(map(_name_key, peers["name"]))
        if is_alike or row["company"] in peers["company"].to_numpy():
            twins.append(ticker)
    return listed.drop(twins)


def caught_up(listed: pd.DataFrame, spells: pd.DataFrame) -> pd.DataFrame:
    """The members by ``spells``, described by an older list wherever that has them."""
    members = spells[spells["end"].isna()].set_index("ticker")
    gone = listed[~listed.index.isin(members.index)]
    # A member that has since been renamed is known by the day on which it joined.
    since = members[~members.index.isin(listed.index)].reset_index()
    symbols = since.drop_duplicates("start", keep=False).set_index("start")["ticker"]
    new_symbols = gone["added"].drop_duplicates(keep=False).map(symbols).dropna().to_dict()
    bare = members[["name", "sector"]].assign(
        industry=UNCLASSIFIED, company=members.index, added=members["start"]
    )
    return listed.rename(new_symbols).reindex(members.index).fillna(bare)


def extended(spells: pd.DataFrame, listed: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """``spells`` brought up to tonight's list, so that the open ones are exactly its members."""
    spells = spells.sort_values("start", ignore_index=True)
    known_through = spells[["start", "end"]].max().max()
    # One that is back with its old joining date never left: some night's list was wrong.
    is_last = ~spells["ticker"].duplicated(keep="last")
    spells.loc[
        is_last & (listed["added"].reindex(spells["ticker"]).to_numpy() < spells["end"]), "end"
    ] = pd.NaT
    is_open = spells["end"].isna()
    new = listed[~listed.index.isin(spells["ticker"][is_open])]
    starts = new["added"].fillna(today)
    # The list does not say when a member left; its successor's first day is the best guess.
    swaps = starts[(starts > known_through) & (starts <= today)]
    has_left = is_open & ~spells["ticker"].isin(listed.index)
    spells.loc[has_left, "end"] = swaps.max() if len(swaps) else today
    joiners = new.assign(start=starts, end=pd.NaT).rename_axis("ticker").reset_index()
    spells = pd.concat([spells, joiners[SPELL_COLUMNS].astype(spells.dtypes)], ignore_index=True)
    is_open = spells["end"].isna()
    for column in ("name", "sector"):
        spells.loc[is_open, column] = spells["ticker"][is_open].map(listed[column])
    return spells[~(spells["end"] <= spells["start"])].reset_index(drop=True)


def is_behind(listed: pd.DataFrame, spells: pd.DataFrame) -> bool:
    """Whether the list predates a change that is already known."""
    latest_joining = spells["start"][spells["end"].isna() & ~spells["ticker"].isin(listed.index)]
    return bool(latest_joining.max() > listed["added"].max())


def is_same_company(spell: pd.Series, name: str, first_priced: pd.Timestamp) -> bool:
    """Whether today's holder of a symbol is the company of this finished spell.

    In doubt it is not: a missing former member lowers coverage, and a wrong one corrupts it.
    """
    was_listed = first_priced <= max(
        spell["start"] + _LISTED_ON_JOINING, spell["end"] - _LISTED_BEFORE_LEAVING
    )
    is_named_alike = bool(name) and _name_key(name) == _name_key(spell["name"])
    return was_listed and is_named_alike and spell["ticker"] not in _TAKEN_WITH_THE_NAME


def _name_key(name: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"[.'’]", "", name.lower()))
    words = [word for word in words if word not in _FILLER]
    needs_two = bool(words) and (words[0] in _COMMON_FIRST_WORDS or len(words[0]) == 1)
    return " ".join(words[: 1 + needs_two])


def retired_symbol(ticker: str, left: pd.Timestamp) -> str:
    """What a former member is called once its symbol means another company: ``Q-2011``."""
    return f"{ticker}-{left.year}"


def is_retired(ticker: str) -> bool:
    return bool(_RETIRED.fullmatch(ticker))


def retire(spells: pd.DataFrame, which: pd.Series) -> pd.DataFrame:
    symbols = [
        retired_symbol(spell.ticker, spell.end) if is_reused else spell.ticker
        for spell, is_reused in zip(spells.itertuples(), which, strict=True)
    ]
    return spells.assign(ticker=pd.Series(symbols, spells.index, dtype="str"))


def without_claims_on(spells: pd.DataFrame, tickers: Iterable[str]) -> pd.DataFrame:
    """So that the prices of ``tickers`` are never taken for a former member's."""
    return retire(spells, spells["ticker"].isin(list(tickers)) & spells["end"].notna())
