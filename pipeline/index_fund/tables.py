"""The tables of `IndexFund`, from the fund's months under their tickers."""

import pandas as pd

from loadstone.store.market_data import FORMER, FUND, UNCLASSIFIED, MarketData
from pipeline.checks.events import Event
from pipeline.company_names import are_named_alike, name_words, readable
from pipeline.index_fund.identity import Identities

_OF_A_RETURN = ["month", "date", "ticker", "return"]


def months_table(months: pd.DataFrame, failed: list[Event]) -> pd.DataFrame:
    table = months[_OF_A_RETURN].assign(
        name=_former_names(months),
        sector=months.groupby("ticker")["sector"].ffill(),
        cap=(months["units"] * months["price"]).where(months["is_member"]),
    )
    losses = [(each.date.to_period("M"), each.date, each.ticker, -1.0) for each in failed]
    last_months = pd.DataFrame(losses, columns=_OF_A_RETURN).astype(table.dtypes[_OF_A_RETURN])
    return pd.concat([table, last_months]).sort_values("month", kind="stable", ignore_index=True)


def _former_names(months: pd.DataFrame) -> pd.Series:
    """Only for an earlier security, since the fund rewrites a security's name in its past too."""
    latest = months.groupby("ticker")[["key", "name"]].transform("last")
    names = pd.DataFrame({"then": months["name"], "now": latest["name"]})
    names = names[months["key"] != latest["key"]].dropna()
    pairs = list(zip(names["then"].tolist(), names["now"].tolist(), strict=True))
    former = {
        (then, now): readable(then)
        for then, now in set(pairs)
        if not are_named_alike(name_words(then), name_words(now))
    }
    return pd.Series([former.get(pair) for pair in pairs], names.index, dtype="str")


def former_members(months: pd.DataFrame, identities: Identities, data: MarketData) -> pd.DataFrame:
    """`securities` for those that the source lacks, took for funds, or has no sector for."""
    last = months.groupby("ticker")[["name", "sector"]].last()
    known = data.securities.reindex(last.index)
    names = last["name"].map(readable, na_action="ignore").fillna(last.index.to_series())
    found = pd.DataFrame(
        {
            "name": pd.Series(identities.names, last.index, dtype="str").fillna(names),
            "sector": last["sector"].fillna(UNCLASSIFIED),
            "industry": UNCLASSIFIED,
            "role": FORMER,
            "company": last.index,
        }
    )
    is_new = known["role"].isna() | (known["role"] == FUND)
    has_no_sector = (known["role"] == FORMER) & (known["sector"] == UNCLASSIFIED)
    table = pd.concat([found[is_new], known.assign(sector=found["sector"])[has_no_sector]])
    return table[data.securities.columns].rename_axis("ticker")
