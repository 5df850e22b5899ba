"""The tables that describe an index: members, their history, caps, book equity, funds, FRED's."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from loadstone.data.funds import HOLDS
from loadstone.errors import UnreadableFileError
from loadstone.readers.dated import dated_table
from loadstone.readers.dates import read_dates
from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import DATE, TICKER, TOTAL, Meanings, NamedTable, find_table, key
from loadstone.readers.numbers import is_missing, matches, read_numbers
from loadstone.store.market_data import UNCLASSIFIED, is_ticker, yahoo_ticker

_IDENTITY = {
    "symbol": TICKER,
    "name": ("security|(security|company)?name|company|description",),
    "sector": ("(gics)?sector(name)?",),
    "industry": ("(gics)?subindustry", "(gics)?industry"),
    "cik": ("cik|centralindexkey",),
}
_SPELLS = {
    "start": ("start(date)?|from|(date)?added|joined|optin",),
    "end": ("end(date)?|to|until|(date)?removed|left|optout",),
}
_CAPS = {"date": DATE, "market_cap": ("(float)?(market|mkt)?cap(itali[sz]ation)?|marketvalue",)}
_BOOK = {
    "period_end": ("(fiscal)?(period|year)end(date)?", *DATE),
    "book_equity": ("book(equity|value)|(total)?(stockholders|shareholders)?equity",),
    "debt": ("(total)?(debt|borrowings)",),
    "cash": ("(total)?cash((and)?(cash)?equivalents)?((and)?shortterminvestments)?",),
}
_FUNDS = {
    "symbol": TICKER,
    "name": ("(fund|security)?name|fund|description",),
    "expense_ratio": ("(net|total)?(expenseratio|expenses?|fees?|ter)(%|percent|pct)?",),
    "asset_class": ("assetclass",),
}
# A usual fee above the first is no likelier in decimals than in percent; none reaches the second.
_DOUBTFUL_FEE, _IMPOSSIBLE_FEE = 0.02, 0.15


def read_constituents(grid: Grid) -> pd.DataFrame:
    """By ticker: `name`, `sector`, `industry` and `company`."""
    table, tickers = _by_ticker(grid, _IDENTITY, ["symbol"])
    written = (
        _text(grid, table, "cik", "").map(plain).str.replace(r"[ ,.](?=\d{3}\b)", "", regex=True)
    )
    ciks = pd.to_numeric(written.str.replace(",", "."), errors="coerce").map("{:.0f}".format)
    members = pd.DataFrame(
        {
            "ticker": tickers,
            "name": _text(grid, table, "name", tickers),
            "sector": _category(grid, table, "sector"),
            "industry": _category(grid, table, "industry"),
            "company": ciks.where(ciks.str.isdigit(), tickers),
        }
    )
    return members.drop_duplicates("ticker").set_index("ticker")


def read_membership(grid: Grid) -> pd.DataFrame:
    table, tickers = _by_ticker(grid, {**_IDENTITY, **_SPELLS}, ["symbol", *_SPELLS])
    spells = pd.DataFrame(
        {
            "ticker": tickers,
            "name": _text(grid, table, "name", tickers),
            **{name: _dates(grid, table, name) for name in _SPELLS},
            "sector": _category(grid, table, "sector"),
            "industry": _category(grid, table, "industry"),
        }
    )
    if (backwards := spells["end"] < spells["start"]).any():
        where = grid.at(table.rows[backwards.argmax()], table.columns["end"])
        raise UnreadableFileError(f"{where} ends a spell before it starts.")
    return spells


def read_market_caps(grid: Grid) -> pd.DataFrame:
    return _figures(grid, _CAPS)[["date", "ticker", "market_cap"]]


def read_book_equity(grid: Grid) -> pd.DataFrame:
    return _figures(grid, _BOOK)


def read_funds(grid: Grid) -> pd.DataFrame:
    """By ticker, in the columns of `MarketData.funds`. A blank cell says nothing."""
    table, tickers = _by_ticker(grid, _FUNDS, ["symbol", "expense_ratio"])
    words = {key(each): word for word, label in HOLDS.items() for each in (word, label)}
    stated = _text(grid, table, "asset_class", "")
    holds = stated.map(lambda text: words.get(key(text)))
    if (unknown := holds.isna() & (stated != "")).any():
        where = grid.at(table.rows[unknown.argmax()], table.columns["asset_class"])
        raise UnreadableFileError(f"{where} is not one of: {', '.join(HOLDS.values())}.")
    funds = pd.DataFrame(
        {
            "ticker": tickers,
            "name": _text(grid, table, "name", "").replace("", None),
            "expense_ratio": _fees(grid, table),
            "holds": holds.astype("str"),
        }
    )
    return funds.drop_duplicates("ticker", keep="last").set_index("ticker")


def _fees(grid: Grid, table: NamedTable) -> np.ndarray:
    """As decimals, from decimals or percent."""
    column = table.columns["expense_ratio"]
    fees = read_numbers(grid, [column], table.rows)[:, 0]
    if (fees < 0).any():
        raise UnreadableFileError(
            f"{grid.at(table.rows[(fees < 0).argmax()], column)} is negative."
        )
    header = " ".join(row[column] for row in grid.top[: table.rows[0]]).lower()
    is_percent = matches(grid.text(column, table.rows), "%")
    bare = fees[~is_percent & (fees > 0)]
    if re.search("%|percent|pct", header) or (bare > _IMPOSSIBLE_FEE).any():
        return fees / 100
    if len(bare) and np.median(bare) >= _DOUBTFUL_FEE:
        raise UnreadableFileError(
            f"{grid.name} has fees that could be decimals or percent: write them as 0.03%."
        )
    return np.where(is_percent, fees / 100, fees)


def read_fred(grid: Grid) -> dict[str, pd.Series]:
    """Series by FRED's id, which older downloads give only in the file's name."""
    dated = dated_table(grid)
    columns = [n for n, name in enumerate(dated.names) if name and dated.may_be_numbers(n)]
    names = [dated.names[column] for column in columns]
    if not names:
        raise UnreadableFileError(f"{grid.name} needs a header row with the series' id.")
    ids = [(PurePath(grid.name).stem if key(n) == "value" else plain(n)).upper() for n in names]
    return dict(dated.frame(columns, ids).groupby(level=0).last().items())


def _figures(grid: Grid, meanings: Meanings) -> pd.DataFrame:
    """A ticker, a date and a number on each row, and any further numbers that the file has.

    A row with no number says nothing.
    """
    when, what, *others = meanings
    required = ["symbol", when, what]
    table, tickers = _by_ticker(grid, {"symbol": TICKER, **meanings}, required, is_roll=False)
    values = read_numbers(grid, [table.columns[what]], table.rows)[:, 0]
    figures = pd.DataFrame({"ticker": tickers, when: _dates(grid, table, when), what: values})
    for name in filter(table.columns.__contains__, others):
        figures[name] = read_numbers(grid, [table.columns[name]], table.rows)[:, 0]
    has_number = figures.iloc[:, 2:].notna().any(axis=1)
    if (undated := figures[when].isna() & has_number).any():
        where = grid.at(table.rows[undated.argmax()], table.columns[when])
        raise UnreadableFileError(f"{where} is not a date.")
    return figures[has_number].drop_duplicates(["ticker", when], keep="last", ignore_index=True)


def _by_ticker(
    grid: Grid, meanings: Meanings, required: list[str], is_roll: bool = True
) -> tuple[NamedTable, pd.Series]:
    """The rows that are about a security, and their tickers.

    A roll of members may lose no row. Figures often come from a fund's holdings, whose rights and
    escrow lines have no ticker and so describe nothing that has prices.
    """
    table = find_table(grid, meanings, required)
    column = table.columns["symbol"]
    written = grid.text(column, table.rows).dictionary_encode()
    header = key(grid.top[table.rows[0] - 1][column]) if len(table.rows) else ""
    tickers = np.array([_ticker(text, header) for text in written.dictionary.to_pylist()], object)
    tickers = tickers[written.indices.to_numpy()]
    skipped = table.rows[tickers == ""]
    last = table.rows[tickers != ""].max(initial=0)
    others = [grid.text(n, skipped).to_pylist() for n in table.columns.values()]
    lost = []
    for row, cells in zip(skipped, zip(*others, strict=True), strict=True):
        is_inside = bool(cells[0]) and len(table.columns) == 1 and row < last
        is_data = (is_inside or sum(map(bool, cells)) > 1) and key(cells[0]) != header
        if is_data and not any(map(TOTAL.search, cells)):
            lost.append(row)
    if lost:
        problem = f"{grid.at(lost[0], column)} is not a ticker"
        if is_roll:
            raise UnreadableFileError(f"{problem}.")
        others_too = f", with {len(lost) - 1:,} more like it" * (len(lost) > 1)
        grid.passed_over.append(f"{problem}, so that row was left out{others_too}.")
    if len(skipped) == len(table.rows):
        raise UnreadableFileError(f"{grid.name} has no tickers under its header.")
    rows = table.rows[tickers != ""]
    return NamedTable(table.columns, rows), pd.Series(tickers[tickers != ""], dtype="str")


def _ticker(text: str, header: str) -> str:
    return "" if key(text) == header or TOTAL.search(text) else ticker_in(text)


def ticker_in(text: str) -> str:
    """As Yahoo spells it, or empty if the text is not a ticker."""
    ticker = yahoo_ticker(plain(text).rstrip("."))
    return ticker if is_ticker(ticker) else ""


def _text(grid: Grid, table: NamedTable, meaning: str, otherwise: pd.Series | str) -> pd.Series:
    cells = [""] * len(table.rows)
    if meaning in table.columns:
        cells = grid.text(table.columns[meaning], table.rows).to_pylist()
    texts = pd.Series([" ".join(cell.split()) for cell in cells], dtype="str")
    return texts.mask(texts.map(is_missing), otherwise)


def _category(grid: Grid, table: NamedTable, meaning: str) -> pd.Series:
    """ENERGY and Energy are one sector, under the spelling that most rows use."""
    names = _text(grid, table, meaning, UNCLASSIFIED).map(plain)
    usual = {key(name) or name: name for name in names.value_counts().index[::-1]}
    return names.map(lambda name: usual[key(name) or name])


def _dates(grid: Grid, table: NamedTable, meaning: str) -> np.ndarray:
    return read_dates(grid, table.columns[meaning], table.rows).astype("datetime64[us]")
