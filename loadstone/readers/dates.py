"""Dates in their usual spellings. A time or a zone never moves the day that is written."""

import re
from calendar import month_abbr
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from loadstone.errors import UnreadableFileError
from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.numbers import cast_cells, is_missing
from loadstone.readers.options import AmbiguousFileError

Days = NDArray[np.datetime64]

MONTHS = [name.lower() for name in month_abbr[1:]]
_YEAR, _ANY_YEAR = r"((?:18|19|20|21)\d\d)", r"'?((?:18|19|20|21)?\d\d)"
_TWO, _DAY, _NAME = r"(\d\d?)", r"(\d\d?)(?:st|nd|rd|th)?", rf"({'|'.join(MONTHS)})[a-z]*\.?"
_GAP, _WEEKDAY = r"[-/., ]+", r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME, _EITHER = r"(?:(?:t|,? +)\d\d?:\d\d.*)?", "%m %d %Y"
_SPELLINGS = {
    "%Y %m %d": f"{_YEAR}{_GAP}{_TWO}{_GAP}{_DAY}{_TIME}",
    _EITHER: f"{_WEEKDAY}{_TWO}[-/.] ?{_TWO}[-/.] ?{_ANY_YEAR}{_TIME}",
    "%Y%m%d": r"((?:18|19|20|21)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(?:[.,]0+)?",
    "%Y%m": r"((?:18|19|20|21)\d\d(?:0[1-9]|1[0-2]))(?:[.,]0+)?",
    "%Y %m": f"{_YEAR}[-/.m]{_TWO}",
    "%m %Y": f"{_TWO}[-/.]{_YEAR}",
    "%d %b %Y": f"{_WEEKDAY}{_DAY}[-/., ]*{_NAME}[-/., ]*{_ANY_YEAR}{_TIME}",
    "%b %d %Y": f"{_WEEKDAY}{_NAME}{_GAP}{_DAY}{_GAP}{_ANY_YEAR}{_TIME}",
    "%b %Y": f"{_NAME}[-/., ]*{_ANY_YEAR}",
    "%Y %b %d": f"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    "%Y %b": f"{_YEAR}{_GAP}{_NAME}",
    "D": r"([1-7]\d{4})(?:[.,]\d+)?",
    "s": r"([3-9]\d{8}|[12]\d{9})(?:\d{3})?(?:\.\d+)?",
}
_ORIGINS = {"D": "1899-12-30", "s": "unix"}
_IS_DATE = re.compile("|".join(_SPELLINGS.values()), re.ASCII)


def is_date(text: str) -> bool:
    return len(text) < 60 and bool(_IS_DATE.fullmatch(plain(text).lower()))


def find_dates(grid: Grid, column: int, rows: Rows) -> Days:
    """NaT where a cell is not spelled like a date. A month alone stands for its last day."""
    cells = grid.cells(column, rows)
    if pa.types.is_date(cells.type):
        return cells.to_numpy(zero_copy_only=False)
    cells = grid.text(column, rows)
    try:
        return cast_cells(cells, pa.date32())
    except pa.ArrowInvalid:
        encoded = cells.dictionary_encode()
        texts, codes = encoded.dictionary, encoded.indices.to_numpy()
        first_rows = rows[np.unique(codes, return_index=True)[1]]
        written = pd.Series([plain(text[:60]).lower() for text in texts.to_pylist()], first_rows)
        return _parsed(grid, column, written)[codes]


def read_dates(grid: Grid, column: int, rows: Rows) -> Days:
    """NaT where a cell is empty; anything else must be a date."""
    days = find_dates(grid, column, rows)
    undated = rows[np.isnat(days)]
    for row, text in zip(undated, grid.text(column, undated).to_pylist(), strict=True):
        if not is_missing(text) and text.lower() not in ("nat", "present", "current"):
            raise UnreadableFileError(f"{grid.at(row, column)} is not a date.")
    return days


def _parsed(grid: Grid, column: int, texts: pd.Series) -> Days:
    """Of a column's different cells, each under the first row that holds it."""
    days = pd.Series(pd.NaT, texts.index, dtype="M8[us]")
    for form, spelling in _SPELLINGS.items():
        left = texts[days.isna()]
        if (left := left[left.str.fullmatch(spelling)]).empty:
            continue
        parts = left.str.extract(f"^{spelling}$")
        if form in _ORIGINS:
            found = pd.to_datetime(parts[0].astype(int), unit=form, origin=_ORIGINS[form])
        else:
            if form.endswith("Y"):
                year, latest = parts.pop(parts.columns[-1]).astype(int), date.today().year + 1
                parts["year"] = year.where(year > 99, latest - (latest - year) % 100).astype(str)
            if form == _EITHER and _is_day_first(
                grid, column, *(parts[n].astype(int) for n in (0, 1))
            ):
                form = "%d %m %Y"
            found = pd.to_datetime(
                parts.add(" ").sum(axis=1).str.strip(), format=form, errors="coerce"
            )
            found = found if "d" in form else found + pd.offsets.MonthEnd(0)
        if found.isna().any():
            raise UnreadableFileError(f"{grid.at(found.isna().idxmax(), column)} is not a date.")
        days[found.index] = found
    return days.to_numpy("M8[D]")


def _is_day_first(grid: Grid, column: int, first: pd.Series, second: pd.Series) -> bool:
    if (order := grid.options.date_order) is None:
        if (first > 12).any() or (second > 12).any():
            order = "day-first" if (first > 12).sum() > (second > 12).sum() else "month-first"
        elif {first.nunique(), second.nunique()} == {1, 12} and len(first) > 12:
            # The same day of every month, and not twelve days of one month every year.
            order = "day-first" if first.nunique() == 1 else "month-first"
        elif (first == second).all():
            return False
        else:
            where = grid.at((first != second).idxmax(), column)
            raise AmbiguousFileError(f"{where} could have the day or the month first", "date_order")
    grid.say(f"Dates have the {order.replace('-', ' ')}.")
    return order == "day-first"
