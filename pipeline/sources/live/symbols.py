"""Whether two symbols are one company, and whether one symbol has been two."""

import pandas as pd

from pipeline.company_names import name_words

_COMMON_FIRST_WORDS = {"first", "american", "national", "general", "united", "international", "new"}
# Overstock took the bankrupt retailer's name along with its symbol, and has an older history.
_TAKEN_WITH_THE_NAME = {"BBBY"}
_LISTED_BEFORE_LEAVING = pd.Timedelta(days=365)
_LISTED_ON_JOINING = pd.Timedelta(days=10)
_LONGEST_RENAME = pd.Timedelta(days=60)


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
    words = name_words(name)
    needs_two = bool(words) and (words[0] in _COMMON_FIRST_WORDS or len(words[0]) == 1)
    return " ".join(words[: 1 + needs_two])
