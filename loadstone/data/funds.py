"""What is known of funds beside their prices: names, fees, and the assets that they hold."""

from collections.abc import Iterable

import pandas as pd

from loadstone.data.catalogue import catalogue
from loadstone.data.dataset import Dataset, remembered
from loadstone.store.market_data import FOLLOWED, FORMER, FUND, MEMBER, UNCLASSIFIED

FEES_AS_OF = "2025"
US_STOCKS, FOREIGN_STOCKS, OTHER_STOCKS = "US stocks", "Foreign stocks", "Other stocks"
BONDS, CASH, COMMODITIES = "Bonds", "Cash", "Commodities"
HOLDS = {
    "us": US_STOCKS,
    "foreign": FOREIGN_STOCKS,
    "bonds": BONDS,
    "cash": CASH,
    "commodities": COMMODITIES,
    "other": "Other assets",
}
"""By their words in a table of funds, where ``us 60 bonds 40`` is a mix."""
ASSET_CLASSES = (*HOLDS.values(), OTHER_STOCKS, UNCLASSIFIED)


@remembered
def fund_facts(dataset: Dataset) -> pd.DataFrame:
    """By ticker, for this data's funds: `name`, `expense_ratio`, `holds` and `for_clones`.

    The data's own table comes before the catalogue, and what neither knows is missing.
    """
    securities, own = dataset.data.securities, dataset.data.funds
    is_fund = securities["role"].isin([FUND, FOLLOWED]) & (securities["sector"] == "Fund")
    facts = catalogue() if own is None else own.combine_first(catalogue())
    facts = facts.reindex(securities.index[is_fund])
    is_named = securities["name"] != securities.index
    return facts.assign(
        name=securities["name"].where(is_named, facts["name"]).fillna(securities["name"]),
        for_clones=facts["for_clones"].eq(True),
    )


def fees(dataset: Dataset, tickers: Iterable[str]) -> pd.Series:
    """A year's fee as a decimal: 0 for a stock, and NaN where it is not known."""
    known = pd.Series(0.0, dataset.data.securities.index)
    facts = fund_facts(dataset)
    known[facts.index] = facts["expense_ratio"]
    return known.reindex(list(tickers))


def asset_mix(dataset: Dataset, tickers: Iterable[str]) -> pd.DataFrame:
    """Tickers by `ASSET_CLASSES`: the share of each that is in each class. Rows sum to 1."""
    roles, holds = dataset.data.securities["role"], fund_facts(dataset)["holds"]

    def mix(ticker: str) -> dict[str, float]:
        if ticker in holds.index:
            return _shares(holds[ticker]) if pd.notna(holds[ticker]) else {UNCLASSIFIED: 1}
        if ticker not in roles.index:
            return {UNCLASSIFIED: 1}
        return {US_STOCKS if roles[ticker] in (MEMBER, FORMER) else OTHER_STOCKS: 1}

    index = pd.Index(list(tickers), name="ticker", dtype="str")
    return pd.DataFrame(map(mix, index), index, list(ASSET_CLASSES), dtype=float).fillna(0)


def _shares(holds: str) -> dict[str, float]:
    words = holds.split()
    percents = map(float, words[1::2] or ["100"])
    return {HOLDS[word]: each / 100 for word, each in zip(words[::2], percents, strict=True)}
