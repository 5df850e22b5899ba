"""Layouts that give the year apart from the month, rewritten with one date to a row."""

import re
from dataclasses import replace
from itertools import zip_longest

import pyarrow as pa

from loadstone.readers.dates import MONTHS, is_date
from loadstone.readers.grid import Grid
from loadstone.readers.headers import TOTAL, match_columns
from loadstone.readers.numbers import is_number

_PARTS = {"year": ("year|yr|yyyy",), "month": ("month|mon?|mth|mm|period",), "day": ("day|dd",)}


def with_whole_dates(grid: Grid) -> Grid:
    for start, header in enumerate(grid.top[:-1]):
        # A row that opens with a whole date is neither kind of header.
        if len(header[0]) > 7 and is_date(header[0]):
            continue
        header = _with_months_named(header)
        if any(is_number(cell) and not _year(cell) for cell in header[::-1]):
            continue
        n_months, n_years = (len(set(map(read, header)) - {""}) for read in (_month, _year))
        if (n_months == 12 or n_years > 1) and (cells := _cells_by_month(grid, start, header)):
            return _regridded(grid, grid.top[:start] + cells)
        parts = match_columns(header[:12], _PARTS)
        has_date = any(is_date(cell) and not is_number(cell) for cell in grid.top[start + 1])
        if {"year", "month"} <= parts.keys() and not has_date:
            rows = grid.rows(grid.height)
            for row in rows[start:]:
                row.insert(0, "-".join(filter(None, (row[n] for n in parts.values()))))
                row[:] = [cell for n, cell in enumerate(row, -1) if n not in parts.values()]
            rows[start][0] = "Date"
            return _regridded(grid, rows)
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


def _regridded(grid: Grid, rows: list[list[str]]) -> Grid:
    columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows, fillvalue="")]
    return replace(grid, columns=columns, labels=[])
