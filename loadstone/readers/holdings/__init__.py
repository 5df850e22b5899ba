"""What someone owns. Messages never name the file, whose name may hold an account number."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.readers.grid import Grid, Source, read_grid
from loadstone.readers.holdings.amounts import holdings_of
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, Entry, Holdings, in_full
from loadstone.readers.holdings.table import find_headers, table_entries
from loadstone.readers.holdings.typed import spelled_out, typed_entries, written_amount
from loadstone.readers.numbers import sizes
from loadstone.readers.options import HOLDINGS, UNSTATED, ReadOptions
from loadstone.readers.workbook import cell_text

HoldingsLike: TypeAlias = (
    Holdings | Mapping[str, Any] | pd.Series | pd.DataFrame | Sequence[Any] | Path | str
)

_FILE, _LIST = "The holdings file", "The list of holdings"
_LARGEST_WEIGHT = 2


def read_holdings(source: Source, options: ReadOptions = UNSTATED, name: str = _FILE) -> Holdings:
    """From a path or a file's content: any broker's export, or a table of your own."""
    grid = read_grid(source, name, options, HOLDINGS)
    rows = [[cell and in_full(cell) for cell in row] for row in grid.rows(grid.height)]
    headers = find_headers(grid, grid.rows(0) or rows)
    entries = table_entries(grid, rows, headers) if headers else typed_entries(grid)
    return holdings_of(grid, list(entries))


def parse_holdings(text: str, options: ReadOptions = UNSTATED) -> Holdings:
    """From typed lines, or cells pasted from a spreadsheet."""
    return read_holdings(text.encode(errors="replace"), options, _LIST)


def holdings_from_rows(rows: Sequence[Any], options: ReadOptions = UNSTATED) -> Holdings:
    """From `Holdings.to_rows`, after any editing: `ticker`, `name`, `value` and `unit`.

    A value may be text, such as ``40%`` or ``10 shares``. A row with no unit is a weight among
    weights, and otherwise in dollars.
    """
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
        raise InvalidInputError("Holdings must be a list of rows, each with a ticker and a value.")
    HOLDINGS.check_shape(_LIST, len(rows), 1)
    cells = [[_text(row.get(name)) for name in ("ticker", "name", "value", "unit")] for row in rows]
    is_weights = any(unit == PERCENT or "%" in value for _, _, value, unit in cells)
    usual = None if options.amounts else PERCENT if is_weights else DOLLARS
    entries = []
    for line, (ticker, name, value, unit) in enumerate(cells, start=1):
        code = unit if re.fullmatch("[A-Z]{3}", unit) else "USD" * (unit == DOLLARS)
        unit = DOLLARS if code else unit
        if unit not in ("", DOLLARS, PERCENT, SHARES):
            raise InvalidInputError(f"The unit on line {line} must be dollars, percent or shares.")
        amount, worded = written_amount(spelled_out(value)) or (value, None)
        if ticker or name or value:
            entries.append(Entry(line, ticker, name, amount, worded or unit or usual, "", code))
    stated = options.but(unit=options.unit or "percent")
    return holdings_of(Grid(_LIST, stated, HOLDINGS, separator=","), entries)


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) is True else cell_text(cell).strip()[:200]


def as_holdings(holdings: HoldingsLike, options: ReadOptions = UNSTATED) -> Holdings:
    """From whatever Python has to hand: a path, text, a table, rows, tickers, or a mapping.

    A mapping's numbers are weights if none is larger than 2, and otherwise dollars. Only a `Path`
    opens a file, so that text from a browser never can.
    """
    if isinstance(holdings, Holdings):
        return holdings
    if isinstance(holdings, Path | bytes):
        return read_holdings(holdings, options)
    if isinstance(holdings, str):
        if holdings.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".parquet")):
            raise InvalidInputError("Text is read as holdings: to read a file, give it as a Path.")
        return parse_holdings(holdings, options)
    if isinstance(holdings, pd.DataFrame):
        has_tickers = holdings.index.dtype.kind == "O"
        names = [*holdings.index.names[:-1], "ticker"]
        table = holdings.rename_axis(names) if has_tickers else holdings.reset_index(drop=True)
        return read_holdings(table, options, _LIST)
    if isinstance(holdings, Mapping | pd.Series):
        rows = [{"ticker": ticker, "value": value} for ticker, value in holdings.items()]
        texts = [text for row in rows if (text := _text(row["value"]))]
        if (sizes(texts) <= _LARGEST_WEIGHT).all() and options.amounts in (None, "weights"):
            options = options.but(amounts="weights", unit=options.unit or "decimal")
        return holdings_from_rows(rows, options)
    if isinstance(holdings, list | tuple):
        holdings = [{"ticker": row} if isinstance(row, str) else row for row in holdings]
    return holdings_from_rows(holdings, options)
