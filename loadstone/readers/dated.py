"""A table with a date on each row: where it starts and ends, and what its columns are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from loadstone.readers.dates import Days, find_dates, is_date
from loadstone.readers.grid import Grid, Rows
from loadstone.readers.headers import DATE, TOTAL, check_not_split, key, match_columns
from loadstone.readers.numbers import is_missing, is_number

Figures = tuple[Days, np.ndarray, Sequence[str]]
"""What `by_date` makes a table of. A folder has too many files to make one for each."""
_DATE_COLUMNS, _MOST_UNDATED = 12, 2_000
_UNIT = re.compile(r"(?i)|[-–%$€£]|[(\[].{0,20}[)\]]|percent|dollars|date|yyyy.*|usd|eur")


@dataclass(frozen=True, eq=False)
class DatedTable:
    grid: Grid
    date_column: int
    headers: list[list[str]]
    """The rows of names above the numbers, the nearest first; blank if the file has no header."""
    names: list[str]
    rows: Rows
    """Oldest first, so that the later of two rows with one date is the newer."""
    days: Days

    def sample(self, column: int) -> list[str]:
        return self.grid.text(column, self.rows[:: len(self.rows) // 20 + 1]).to_pylist()

    def may_be_numbers(self, column: int) -> bool:
        """Unlike a column of remarks."""
        cells = self.sample(column)
        return any(map(is_number, cells)) or all(map(is_missing, cells))


def by_date(days: Days, values: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    index = pd.DatetimeIndex(days.astype("datetime64[us]"), name="date")
    return pd.DataFrame(values, index, list(names), copy=False)


def dated_table(grid: Grid) -> DatedTable:
    typed = [n for n, column in enumerate(grid.columns) if pa.types.is_date(column.type)]
    if len(typed) == 1:
        date_column, first, headers = typed[0], len(grid.labels), grid.rows(0)[::-1][:2]
    else:
        date_column, first = _first_dated_row(grid)
        # Rows of gaps, and rows whose date is misspelled, belong to the table too.
        while first and _is_data(grid.top[first - 1], date_column):
            first -= 1
        headers = _headers(grid.top[:first], grid.top[first], date_column)
    rows = np.arange(first, grid.height)
    days = find_dates(grid, date_column, rows)
    dated = np.flatnonzero(~np.isnat(days[: _end_of_table(grid, date_column, rows, days)]))
    if not len(dated):
        raise grid.wrong(first, date_column, "is not a date")
    steps = np.diff(days.view(np.int64)[dated])
    if (steps < 0).sum() > (steps > 0).sum():
        grid.say("The newest row comes first.")
        dated = dated[::-1]
    dated = dated[np.argsort(days[dated], kind="stable")]
    if any(headers[0]):
        check_not_split(grid, [*headers, ["date"] * (date_column + 1)], rows[dated])
    return DatedTable(grid, date_column, headers, headers[0], rows[dated], days[dated])


def _first_dated_row(grid: Grid) -> tuple[int, int]:
    """The date column, and the row that starts the table."""
    top, columns = grid.top, range(min(_DATE_COLUMNS, len(grid.columns)))
    undated = [n for n, row in enumerate(top) if not any(map(is_date, row))]
    named = {match_columns(top[n][:_DATE_COLUMNS], {"date": DATE}).get("date") for n in undated}
    worded = [n for n in undated if sum(map(bool, top[n])) > 1 and not any(map(is_number, top[n]))]
    for column in sorted(columns, key=lambda column: column not in named):
        filled = [n for n, row in enumerate(top) if row[column] and _has_numbers(row, column)]
        rows = range(len(top)) if column in named else filled
        dated = [n for n in rows if is_date(top[n][column])]
        # DAY and DATA are tickers too, and the odd price looks like a date.
        if dated and 4 * len(dated) >= len(filled):
            # A block of statistics above the table has dates too, but few, and the header follows.
            header = max((n for n in worded if n < dated[len(dated) // 4]), default=-1)
            return column, next(n for n in dated if n > header)
    column = next((n for n in columns if n in named), 0)
    numbered = [n for n, row in enumerate(top) if _has_numbers(row, column)]
    if numbered and (column in named or re.search(r"##|\d", top[numbered[0]][column])):
        raise grid.wrong(numbered[0], column, "is not a date")
    if column in named:
        raise grid.error("has no rows of numbers under its header")
    raise grid.error("has no column of dates with numbers beside it: give each date a row")


def _has_numbers(row: Sequence[str], date_column: int) -> bool:
    return any(map(is_number, filter(None, (*row[:date_column], *row[date_column + 1 :]))))


def _is_data(row: Sequence[str], date_column: int) -> bool:
    """Unlike a header of numbered columns."""
    others = [cell for column, cell in enumerate(row) if column != date_column and cell]
    is_header = match_columns([row[date_column]], {"date": DATE}) or others[:1] == ["0"]
    is_numbers = 2 * sum(map(is_number, others)) > len(others)
    return is_date(row[date_column]) or (is_numbers and not is_header)


def _headers(above: list[list[str]], first: list[str], date_column: int) -> list[list[str]]:
    """Up to two rows that name most of the columns of numbers, and are not a row of units."""
    numeric = [n for n, cell in enumerate(first) if n != date_column and is_number(cell)]
    numeric = numeric or [n for n, cell in enumerate(first) if n != date_column and cell]
    rows = [row for row in above[::-1] if not all(map(_UNIT.fullmatch, row))]
    rows = [n for n in rows if any(n[:date_column] + n[date_column + 1 :])] or [[""] * len(first)]
    named = [row for row in rows[:3] if 2 * sum(bool(row[n]) for n in numeric) >= len(numeric)]
    width = sum(map(bool, named[0])) if named else 0
    return [row for row in named[:2] if sum(map(bool, row)) >= width - 1] or rows[:1]


def _end_of_table(grid: Grid, date_column: int, rows: Rows, days: Days) -> int:
    """Pass over blank rows, notes, totals and repeated headers, and stop at a second table."""
    if not len(undated := np.flatnonzero(np.isnat(days))):
        return len(rows)
    columns = (grid.text(n, rows[undated]).to_pylist() for n in range(len(grid.columns)))
    cells = [row for row in zip(undated, *columns, strict=True) if any(row[1:])]
    for at, *row in cells[:_MOST_UNDATED]:
        if not _has_numbers(row, date_column):
            if _starts_another_table(row, date_column, days, at):
                grid.say(f"The table ends at line {rows[at]}; what follows was not read.")
                return at
        elif not any(map(TOTAL.search, row)):
            raise grid.wrong(rows[at], date_column, "is not a date")
    if len(cells) > _MOST_UNDATED:
        raise grid.error(f"has over {_MOST_UNDATED:,} rows with no date")
    return len(rows)


def _starts_another_table(row: Sequence[str], date_column: int, days: Days, at: int) -> bool:
    """A header over years, or over the same dates again; one over more tickers is no break."""
    names = {key(cell) for n, cell in enumerate(row) if n != date_column and not is_missing(cell)}
    if not names or {"ticker", "symbol"} & names or len(row[date_column]) > 20:
        return False
    following = days[at + 1 : at + 3]
    return bool(np.isnat(following).all() or np.isin(following, days[:at]).all())
