"""A table with a date on each row: where it starts and ends, and what its columns are called."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa

from loadstone.readers.dates import MONTHS, Days, find_dates, is_date
from loadstone.readers.grid import Grid, Rows
from loadstone.readers.headers import DATE, TOTAL, check_not_split, key, match_columns
from loadstone.readers.numbers import is_missing, is_number

Figures = tuple[Days, np.ndarray, Sequence[str]]
"""What `by_date` makes a table of. A folder has too many files to make one for each."""
_DATE_COLUMNS, _MOST_UNDATED = 12, 2_000
_UNIT = re.compile(r"(?i)|[-–%$€£]|[(\[].{0,20}[)\]]|percent|dollars|date|yyyy.*|usd|eur")
_PARTS = {"year": ("year|yr|yyyy",), "month": ("month|mon?|mth|mm|period",), "day": ("day|dd",)}


class DatedTable:
    """Its rows run oldest first, so that the later of two with one date is the newer."""

    def __init__(self, grid: Grid) -> None:
        typed = [n for n, column in enumerate(grid.columns) if pa.types.is_date(column.type)]
        if len(typed) == 1:
            column, first, headers = typed[0], len(grid.labels), grid.rows(0)[::-1][:2]
        else:
            column, first = _first_dated_row(grid)
            # Rows of gaps, and rows whose date is misspelled, belong to the table too.
            while first and _is_data(grid.top[first - 1], column):
                first -= 1
            headers = _headers(grid.top[:first], grid.top[first], column)
        self.grid, self.date_column, self.headers, self.names = grid, column, headers, headers[0]
        days = find_dates(grid, column, rows := np.arange(first, grid.height))
        dated = np.flatnonzero(~np.isnat(days[: _end_of_table(grid, column, rows, days)]))
        if not len(dated):
            raise grid.wrong(first, column, "is not a date")
        steps = np.diff(days.view(np.int64)[dated])
        if (steps < 0).sum() > (steps > 0).sum():
            grid.say("The newest row comes first.")
            dated = dated[::-1]
        dated = dated[np.argsort(days[dated], kind="stable")]
        self.rows, self.days = rows[dated], days[dated]
        if any(self.names):
            check_not_split(grid, [*headers, ["date"] * (column + 1)], self.rows)

    def sample(self, column: int) -> list[str]:
        return self.grid.text(column, self.rows[:: len(self.rows) // 20 + 1]).to_pylist()

    def may_be_numbers(self, column: int) -> bool:
        """Unlike a column of remarks."""
        cells = self.sample(column)
        return any(map(is_number, cells)) or all(map(is_missing, cells))


def by_date(days: Days, values: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    index = pd.DatetimeIndex(days.astype("datetime64[us]"), name="date")
    return pd.DataFrame(values, index, list(names), copy=False)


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
    """Up to two rows, the nearest first, that name most columns of numbers and are not units."""
    filled = [n for n, cell in enumerate(first) if n != date_column and cell]
    numeric = [n for n in filled if is_number(first[n])] or filled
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
    enough = any if match_columns([row[date_column]], {"date": DATE}) else all
    return all(np.isnat(following)) or enough(np.isin(following, days[:at]))


def with_whole_dates(grid: Grid) -> Grid:
    """A layout that gives the year apart from the month, rewritten with one date to a row."""
    for start, header in enumerate(grid.top[:-1]):
        # A row that opens with a whole date is neither kind of header.
        if len(header[0]) > 7 and is_date(header[0]):
            continue
        header = _with_months_named(header)
        if any(is_number(cell) and not _year(cell) for cell in header[::-1]):
            continue
        n_months, n_years = (len(set(map(read, header)) - {""}) for read in (_month, _year))
        rows = _cells_by_month(grid, start, header) if n_months == 12 or n_years > 1 else []
        parts = match_columns(header[:12], _PARTS)
        has_date = any(is_date(cell) and not is_number(cell) for cell in grid.top[start + 1])
        if not (rows or has_date) and {"year", "month"} <= parts.keys():
            for row in grid.rows(grid.height)[start:]:
                day = "-".join(filter(None, (row[n] for n in parts.values()))) if rows else "Date"
                rows.append([day, *(cell for n, cell in enumerate(row) if n not in parts.values())])
        if rows:
            cells = zip_longest(*grid.top[:start], *rows, fillvalue="")
            return replace(grid, columns=[pa.array(n, pa.string()) for n in cells], labels=[])
    return grid


def _with_months_named(header: list[str]) -> list[str]:
    """Twelve numbers or initials in order. Most European languages share the initials."""
    initials = "".join((cell.lstrip("0") or " ")[0] for cell in header[:20]).lower()
    found = re.search("jfmamjjasond|123456789111(?![0-9])", initials)
    return header[: found.start()] + MONTHS + header[found.end() :] if found else header


def _month(cell: str) -> str:
    return cell[:3].lower() if cell[:3].lower() in MONTHS and is_date(f"{cell} 2000") else ""


def _year(cell: str) -> str:
    return cell[:4] if re.fullmatch(r"(19|20)\d\d(\*|\.0)?", cell) else ""


def _cells_by_month(grid: Grid, start: int, header: list[str]) -> list[list[str]]:
    """Months across and years down, or the reverse. A label beside the year names its series."""
    across, down = (_month, _year) if any(map(_month, header)) else (_year, _month)
    columns = [n for n, name in enumerate(header) if across(name)]
    cells: list[list[str]] = []
    period = ""
    for row in grid.rows(grid.height)[start + 1 :]:
        stub = row[: columns[0]] + row[columns[-1] + 1 :]
        label = " ".join(n for n in row[: columns[0]] if n[:1].isalpha() and not down(n))
        is_another = cells and label and cells[0][1] != grid.stem and not TOTAL.search(label)
        if any(map(down, stub)) or (is_another and any(is_number(row[n]) for n in columns)):
            period, name = next(filter(None, map(down, stub)), period), label or grid.stem
            cells += [[f"{period}-{across(header[n])}", name, row[n]] for n in columns]
    return cells and [["Date", "Ticker", "Figure"], *cells]
