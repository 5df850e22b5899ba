"""Who was in the index when: a packaged history, extended from each night's list."""

from collections.abc import Iterable

import pandas as pd

from loadstone.store.market_data import SPELL_COLUMNS, UNCLASSIFIED, retired_symbol, yahoo_ticker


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


def retire(spells: pd.DataFrame, which: pd.Series) -> pd.DataFrame:
    """``spells``, with the chosen ones under their `retired_symbol`."""
    symbols = [
        retired_symbol(spell.ticker, spell.end.year) if is_reused else spell.ticker
        for spell, is_reused in zip(spells.itertuples(), which, strict=True)
    ]
    return spells.assign(ticker=pd.Series(symbols, spells.index, dtype="str"))


def without_claims_on(spells: pd.DataFrame, tickers: Iterable[str]) -> pd.DataFrame:
    """So that the prices of ``tickers`` are never taken for a former member's."""
    return retire(spells, spells["ticker"].isin(list(tickers)) & spells["end"].notna())
