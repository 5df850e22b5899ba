"""The tables that describe an index: members, caps, book equity, funds and holdings."""

import re

import numpy as np
import pandas as pd

from loadstone.data.funds import HOLDS
from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import DATE, TICKER, TOTAL, Meanings, NamedTable, key
from loadstone.store import market_data
from loadstone.store.market_data import HOLDINGS_COLUMNS, UNCLASSIFIED, is_ticker, yahoo_ticker

_COLUMNS = {
    "name": ("(security|company|issue)?name|security|company|description", "fund(name)?"),
    "sector": ("(gics)?sector(name)?",),
    "industry": ("(gics)?subindustry", "(gics)?industry"),
    "cik": ("cik|centralindexkey",),
    "expense_ratio": ("(net|total)?(expenseratio|expenses?|fees?|ter)(%|percent|pct)?",),
    "asset_class": ("asset(class|type)",),
    "shares": ("(shares|units)(held)?|quantity",),
    "price": ("(unit|share)?price",),
    **{code: (code,) for code in ("isin", "cusip")},
    "start": ("start(date)?|from|(date)?added|joined|optin",),
    "end": ("end(date)?|to|until|(date)?removed|left|optout",),
}
CAPS = {"date": DATE, "market_cap": ("(float)?(market|mkt)?cap(itali[sz]ation)?|marketvalue",)}
BOOK = {
    "period_end": ("(fiscal)?(period|year)end(date)?", *DATE),
    "book_equity": ("book(equity|value)|(total)?(stockholders|shareholders)?equity",),
    "debt": ("(total)?(debt|borrowings)",),
    "cash": ("(total)?cash((and)?(cash)?equivalents)?((and)?shortterminvestments)?",),
}
# A usual fee above the first is no likelier in decimals than in percent; none reaches the second.
_DOUBTFUL_FEE, _IMPOSSIBLE_FEE = 0.02, 0.15


def read_constituents(grid: Grid) -> pd.DataFrame:
    """By ticker: `name`, `sector`, `industry` and `company`."""
    table, tickers = _by_ticker(grid, _COLUMNS)
    written = table.texts("cik").str.replace(r"[ ,.](?=\d{3}\b)", "", regex=True)
    ciks = pd.to_numeric(written.str.replace(",", "."), errors="coerce").map("{:.0f}".format)
    members = _identities(table, tickers).assign(company=ciks.where(ciks.str.isdigit(), tickers))
    return members.drop_duplicates("ticker").set_index("ticker")


def read_membership(grid: Grid) -> pd.DataFrame:
    table, tickers = _by_ticker(grid, _COLUMNS, "start", "end")
    spells = _identities(table, tickers).assign(start=table.dates("start"), end=table.dates("end"))
    table.refuse(spells["end"] < spells["start"], "end", "ends a spell before it starts")
    return spells[["ticker", "name", "start", "end", "sector", "industry"]]


def read_funds(grid: Grid) -> pd.DataFrame:
    """By ticker, in the columns of `MarketData.funds`. A blank cell says nothing."""
    table, tickers = _by_ticker(grid, _COLUMNS | {"asset_class": ("assetclass",)}, "expense_ratio")
    words = {key(each): word for word, label in HOLDS.items() for each in (word, label)}
    holds = table.texts("asset_class", lambda text: words.get(key(text)))
    is_unknown = holds.isna() & table.texts("asset_class").notna()
    table.refuse(is_unknown, "asset_class", f"is not one of: {', '.join(HOLDS.values())}")
    funds = {"name": table.texts("name"), "expense_ratio": _fees(table), "holds": holds}
    return pd.DataFrame(funds).set_index(tickers)[~tickers.duplicated(keep="last").to_numpy()]


def _fees(table: NamedTable) -> np.ndarray:
    """As decimals, from decimals or percent."""
    fees = table.numbers("expense_ratio")[:, 0]
    table.refuse(fees < 0, "expense_ratio", "is negative")
    header = " ".join(row[table.columns["expense_ratio"]] for row in table.above).lower()
    is_percent = table.texts("expense_ratio").str.contains("%").to_numpy()
    bare = fees[~is_percent & (fees > 0)]
    are_percent = bool(re.search("%|percent|pct", header) or (bare > _IMPOSSIBLE_FEE).any())
    if not are_percent and len(bare) and np.median(bare) >= _DOUBTFUL_FEE:
        raise table.grid.error("has fees that could be decimals or percent: write them as 0.03%")
    return np.where(is_percent | are_percent, fees / 100, fees)


def read_index_holdings(grid: Grid) -> pd.DataFrame:
    """An index fund's rows at many dates. Tickers and names stay as the fund spells them."""
    keys = {"date": DATE, "ticker": TICKER}
    table = NamedTable(grid, keys | _COLUMNS, [*keys, "shares", "price"])
    table.drop_labels("date")
    table.drop_labels("ticker")
    n_known = np.isfinite(numbers := table.numbers("shares", "price")).sum(axis=1)
    is_half = table.texts("ticker").notna() & (n_known == 1)
    table.pass_over(is_half, "ticker", "lacks its shares or its price")
    table.rows, (shares, prices) = table.rows[n_known == 2], numbers[n_known == 2].T
    if not len(table.rows):
        raise grid.error("has no holdings under its header")
    figures = {"date": table.dates("date", is_needed=True), "shares": shares, "price": prices}
    texts = {name: table.texts(name) for name in HOLDINGS_COLUMNS if name not in figures}
    return market_data.tidy_holdings(pd.DataFrame(figures | texts))


def read_figures(grid: Grid, meanings: Meanings) -> pd.DataFrame:
    """A ticker, a date and numbers on each row. A row with no number says nothing."""
    when, *amounts = meanings
    table, tickers = _by_ticker(grid, meanings, when, amounts[0], is_roll=False)
    found = {name: table.numbers(name)[:, 0] for name in amounts if name in table.columns}
    figures = pd.DataFrame({when: table.dates(when), "ticker": tickers, **found})
    has_number = figures[list(found)].notna().any(axis=1)
    table.refuse(figures[when].isna() & has_number, when, "is not a date")
    return figures[has_number].drop_duplicates(["ticker", when], keep="last", ignore_index=True)


def _by_ticker(
    grid: Grid, meanings: Meanings, *required: str, is_roll: bool = True
) -> tuple[NamedTable, pd.Series]:
    """The rows with a ticker. A roll of members may lose none, but figures may list rights too."""
    table = NamedTable(grid, {"symbol": TICKER, **meanings}, ["symbol", *required])
    table.drop_labels("symbol")
    tickers = table.texts("symbol", ticker_in).rename("ticker")
    kept, table.rows = table.rows[tickers != ""], table.rows[tickers == ""]
    cells = pd.DataFrame({name: table.texts(name, str) for name in table.columns})
    # Below the last ticker, one cell alone is small print.
    may_be_note = (table.rows > kept.max(initial=0)) | (len(table.columns) > 1)
    is_lost = ((cells != "").sum(axis=1) > may_be_note) & ~cells.map(TOTAL.search).any(axis=1)
    (table.refuse if is_roll else table.pass_over)(is_lost, "symbol", "is not a ticker")
    if not len(kept):
        raise grid.error("has no tickers under its header")
    table.rows = kept
    return table, tickers[tickers != ""].reset_index(drop=True)


def ticker_in(text: str) -> str:
    """As Yahoo spells it, or empty if the text is not a ticker."""
    ticker = yahoo_ticker(plain(text).rstrip("."))
    return ticker if is_ticker(ticker) else ""


def _identities(table: NamedTable, tickers: pd.Series) -> pd.DataFrame:
    """ENERGY and Energy are one sector, under the spelling that most rows use."""
    found = {"ticker": tickers, "name": table.texts("name").fillna(tickers)}
    for meaning in ("sector", "industry"):
        names = table.texts(meaning).fillna(UNCLASSIFIED)
        usual = {key(name) or name: name for name in names.value_counts().index[::-1]}
        found[meaning] = names.map({name: usual[key(name) or name] for name in names})
    return pd.DataFrame(found)
