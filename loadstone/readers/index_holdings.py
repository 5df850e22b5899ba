"""An index fund's holdings at many dates. Tickers and names stay as the fund spells them."""

import numpy as np
import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.readers.dates import read_dates
from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.headers import DATE, TICKER, TOTAL, find_table, key
from loadstone.readers.numbers import is_missing, read_numbers
from loadstone.store.market_data import HOLDINGS_COLUMNS

_MEANINGS = {
    "date": DATE,
    "isin": ("isin",),
    "cusip": ("cusip",),
    "ticker": TICKER,
    "name": ("(security|company|issue)?name|security|company|description",),
    "sector": ("(gics)?sector(name)?",),
    "asset_class": ("asset(class|type)",),
    "shares": ("(shares|units)(held)?|quantity",),
    "price": ("(unit|share)?price",),
}
_REQUIRED = ("date", "ticker", "shares", "price")
_CODES = ("ticker", "isin", "cusip")


def read_index_holdings(grid: Grid) -> pd.DataFrame:
    """`HOLDINGS_COLUMNS`, with missing values where the file has a blank or a dash."""
    table = find_table(grid, _MEANINGS, _REQUIRED)
    column = table.columns
    # Joined downloads repeat their header, and end in totals or small print.
    header = key(grid.top[table.rows[0] - 1][column["ticker"]]) if len(table.rows) else ""
    labels = [_texts(grid, column[name], table.rows) for name in ("date", "ticker")]
    is_data = ~(_is_label(labels[0], header) | _is_label(labels[1], header)).to_numpy()
    rows, has_ticker = table.rows[is_data], labels[1].notna().to_numpy()[is_data]
    numbers = read_numbers(grid, [column["shares"], column["price"]], rows)
    n_known = np.isfinite(numbers).sum(axis=1)
    if len(halves := rows[has_ticker & (n_known == 1)]):
        others = f", with {len(halves) - 1:,} more like it" * (len(halves) > 1)
        grid.passed_over.append(
            f"{grid.at(halves[0], column['ticker'])} lacks its shares or its price, "
            f"so that row was left out{others}."
        )
    rows, (shares, prices) = rows[n_known == 2], numbers[n_known == 2].T
    if not len(rows):
        raise UnreadableFileError(f"{grid.name} has no holdings under its header.")

    days = read_dates(grid, column["date"], rows).astype("datetime64[us]")
    if (undated := np.isnat(days)).any():
        raise UnreadableFileError(
            f"{grid.at(rows[undated.argmax()], column['date'])} is not a date."
        )
    texts = {
        name: _texts(grid, column[name], rows) if name in column else None
        for name in (*_CODES, "name", "sector", "asset_class")
    }
    holdings = pd.DataFrame({"date": days, "shares": shares, "price": prices, **texts})
    return tidy_holdings(holdings)


def tidy_holdings(holdings: pd.DataFrame) -> pd.DataFrame:
    """Any source's rows in the stored types. A row with no asset class is taken for a stock."""
    texts = holdings.columns.difference(["date", "shares", "price"])
    table = holdings.astype({"date": "datetime64[us]"} | dict.fromkeys(texts, "str"))
    table = table.assign(**{name: table[name].str.upper() for name in _CODES})
    return table.fillna({"asset_class": "Equity"})[list(HOLDINGS_COLUMNS)].reset_index(drop=True)


def _is_label(cells: pd.Series, header: str) -> pd.Series:
    distinct = cells.dropna().unique()
    return cells.isin([each for each in distinct if key(each) == header or TOTAL.search(each)])


def _texts(grid: Grid, column: int, rows: Rows) -> pd.Series:
    written = grid.text(column, rows).dictionary_encode()
    cells = [" ".join(plain(cell).split()) for cell in written.dictionary.to_pylist()]
    distinct = pd.array([None if is_missing(cell) else cell for cell in cells], dtype="str")
    return pd.Series(distinct.take(written.indices.to_numpy()))
