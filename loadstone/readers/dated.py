"""A table with a date on each row: where it starts and ends, and what its columns are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from loadstone.errors import UnreadableFileError
from loadstone.readers.dates import Days, find_dates, is_date
from loadstone.readers.grid import Grid, Rows
from loadstone.readers.headers import DATE, TOTAL, check_not_split, key, match_columns
from loadstone.readers.numbers import is_missing, is_number, read_numbers

_DATE_COLUMNS = 12
_MOST_UNDATED = 2_000
_UNIT = re.compile(r"(?i)|[-–%$€£]|[(\[].{0,20}[)\]]|percent|dollars|date|yyyy.*|usd|eur")


@dataclass(frozen=True, eq=False)
class DatedTable:
    grid: Grid
    date_column: int
    headers: list[list[str]]
    """The rows of names above the numbers, the nearest first; none if the file has no header."""
    rows: Rows
    """Oldest first, so that the later of two rows with one date is the newer."""
    days: Days

    @property
    def names(self) -> list[str]:
        return self.headers[0] if self.headers else [""] * len(self.grid.columns)

    @property
    def index(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.days.astype("datetime64[us]"), name="date")

    def sample(self, column: int) -> list[str]:
        return self.grid.text(column, self.rows[:: len(self.rows) // 20 + 1]).to_pylist()

    def may_be_numbers(self, column: int) -> bool:
        """Unlike the dates, and unlike a column of remarks."""
        cells = self.sample(column)
        is_numeric = any(map(is_number, cells)) or all(map(is_missing, cells))
        return is_numeric and column != self.date_column

    def frame(self, columns: Sequence[int], names: Sequence[str]) -> pd.DataFrame:
        values = read_numbers(self.grid, columns, self.rows)
        return pd.DataFrame(values, self.index, list(names), copy=False)


def dated_table(grid: Grid) -> DatedTable:
    typed = [n for n, column in enumerate(grid.columns) if pa.types.is_date(column.type)]
    if len(typed) == 1:
        date_column, first, headers = typed[0], len(grid.labels), grid.labels[::-1][:2]
    else:
        date_column, first = _first_dated_row(grid)
        headers = _headers(grid.top[:first], grid.top[first], date_column)
    rows = np.arange(first, grid.height)
    days = find_dates(grid, date_column, rows)
    end = _end_of_table(grid, date_column, rows, days)
    dated = np.flatnonzero(~np.isnat(days[:end]))
    if not len(dated):
        raise UnreadableFileError(f"{grid.at(first, date_column)} is not a date.")
    steps = np.diff(days.view(np.int64)[dated])
    if (steps < 0).sum() > (steps > 0).sum():
        grid.say("The newest row comes first.")
        dated = dated[::-1]
    dated = dated[np.argsort(days[dated], kind="stable")]
    if headers:
        check_not_split(grid, [*headers, ["date"] * (date_column + 1)], rows[dated])
    return DatedTable(grid, date_column, headers, rows[dated], days[dated])


def _first_dated_row(grid: Grid) -> tuple[int, int]:
    """The date column, and the row that starts the table."""
    top = grid.top
    for number, row in enumerate(top):
        named = match_columns(row[:_DATE_COLUMNS], {"date": DATE}).get("date")
        if named is not None and sum(map(bool, row)) > 1 and not any(map(is_date, row)):
            below = [n for n in range(number + 1, len(top)) if is_date(top[n][named])]
            # DAY and DATA are tickers too, and the odd price looks like a date.
            if below and 4 * len(below) >= sum(bool(each[named]) for each in top[number + 1 :]):
                return named, _with_rows_above(top, named, below[0])
    found = [
        [n for n, row in enumerate(top) if is_date(row[column]) and _has_numbers(row, column)]
        for column in range(min(_DATE_COLUMNS, len(grid.columns)))
    ]
    # A block of statistics above the table has dates too, but few, and the header comes after.
    for column, dated in enumerate(found):
        if 2 * len(dated) > max(map(len, found)):
            above = enumerate(top[: dated[len(dated) // 4]])
            header = max((n for n, row in above if _is_names(row)), default=-1)
            return column, _with_rows_above(top, column, next(n for n in dated if n > header))
    raise UnreadableFileError(f"{grid.name} has no column of dates with numbers beside it.")


def _with_rows_above(top: list[list[str]], column: int, first: int) -> int:
    """Rows of gaps, and rows whose date is misspelled, belong to the table too."""
    while first and (is_date(top[first - 1][column]) or _is_numbers(top[first - 1], column)):
        first -= 1
    return first


def _is_names(row: Sequence[str]) -> bool:
    return sum(map(bool, row)) > 1 and not any(is_number(cell) or is_date(cell) for cell in row)


def _has_numbers(row: Sequence[str], date_column: int) -> bool:
    return any(is_number(cell) for column, cell in enumerate(row) if cell and column != date_column)


def _is_numbers(row: Sequence[str], date_column: int) -> bool:
    """As a row of data is, and a header of numbered columns is not."""
    others = [cell for column, cell in enumerate(row) if column != date_column and cell]
    is_header = match_columns([row[date_column]], {"date": DATE}) or others[:1] == ["0"]
    return not is_header and 2 * sum(map(is_number, others)) > len(others)


def _headers(above: list[list[str]], first: list[str], date_column: int) -> list[list[str]]:
    """Up to two rows that name most of the columns of numbers, and are not a row of units."""
    numeric = [n for n, cell in enumerate(first) if n != date_column and is_number(cell)]
    numeric = numeric or [n for n, cell in enumerate(first) if n != date_column and cell]
    rows = [row for row in above[::-1] if not all(map(_UNIT.fullmatch, row))]
    rows = [row for row in rows if any(row[:date_column] + row[date_column + 1 :])]
    named = [row for row in rows[:3] if 2 * sum(bool(row[n]) for n in numeric) >= len(numeric)]
    width = sum(map(bool, named[0])) if named else 0
    return [row for row in named[:2] if sum(map(bool, row)) >= width - 1] or rows[:1]


def _end_of_table(grid: Grid, date_column: int, rows: Rows, days: Days) -> int:
    """Pass over blank rows, notes, totals and repeated headers, and stop at a second table."""
    undated = np.flatnonzero(np.isnat(days))
    if not len(undated):
        return len(rows)
    is_filled = np.zeros(len(undated), dtype=bool)
    for column in range(len(grid.columns)):
        is_filled |= grid.text(column, rows[undated]).to_numpy(zero_copy_only=False) != ""
    undated = undated[is_filled][: _MOST_UNDATED + 1]
    cells = [grid.text(n, rows[undated]).to_pylist() for n in range(len(grid.columns))]
    for position, row in zip(undated, zip(*cells, strict=True), strict=True):
        if _has_numbers(row, date_column):
            if not any(map(TOTAL.search, row)):
                raise UnreadableFileError(f"{grid.at(rows[position], date_column)} is not a date.")
        elif _starts_another_table(row, date_column, days, int(position)):
            grid.say(f"The table ends at line {rows[position]}; what follows was not read.")
            return int(position)
    if len(undated) > _MOST_UNDATED:
        raise UnreadableFileError(f"{grid.name} has over {_MOST_UNDATED:,} rows with no date.")
    return len(rows)


def _starts_another_table(row: Sequence[str], date_column: int, days: Days, position: int) -> bool:
    """A header over years, or over the same dates again; one over more tickers is no break."""
    names = [cell for n, cell in enumerate(row) if n != date_column and not is_missing(cell)]
    if not names or {"ticker", "symbol"} & set(map(key, names)) or len(row[date_column]) > 20:
        return False
    following = days[position + 1 : position + 3]
    return bool(np.isnat(following).all() or np.isin(following, days[:position]).all())
