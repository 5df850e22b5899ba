"""Dates in their usual spellings. A zone never moves the day that is written."""

import re
from calendar import month_abbr
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.numbers import cast_cells
from loadstone.readers.options import AmbiguousFileError

Days = NDArray[np.datetime64]

MONTHS = [name.lower() for name in month_abbr[1:]]
_YEAR, _ANY_YEAR = r"(?P<year>(?:18|19|20|21)\d\d)", r"'?(?P<year>(?:18|19|20|21)?\d\d)"
_MONTH, _NAME = r"(?P<month>\d\d?)", rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY, _GAP = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", "[-/., ]"
_WEEKDAY, _TIME = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?", r"(?:(?:t|,? +)\d\d?:\d\d.*)?"
_SPELLINGS = (
    f"{_YEAR}{_GAP}+{_MONTH}{_GAP}+{_DAY}{_TIME}",
    rf"{_WEEKDAY}(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_ANY_YEAR}{_TIME}",
    rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?(?:[.,]0+)?",
    f"{_YEAR}(?:[-/.m]|-m){_MONTH}",
    f"{_MONTH}[-/.]{_YEAR}",
    f"{_WEEKDAY}{_DAY}{_GAP}*{_NAME}{_GAP}*{_ANY_YEAR}{_TIME}",
    f"{_WEEKDAY}{_NAME}(?:{_GAP}+{_DAY}{_GAP})?{_GAP}*{_ANY_YEAR}{_TIME}",
    f"{_YEAR}{_GAP}+{_NAME}(?:{_GAP}+{_DAY})?",
    r"(?P<serial>[1-7]\d{4})(?:[.,]\d+)?",
    r"(?P<seconds>[3-9]\d{8}|[12]\d{9})(?:\d{3})?(?:\.\d+)?",
)
_IS_DATE = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(_SPELLINGS)), re.ASCII)
_NUMBERED = {name: str(number) for number, name in enumerate(MONTHS, start=1)}


def is_date(text: str) -> bool:
    return len(text) < 60 and bool(_IS_DATE.fullmatch(plain(text).lower()))


def find_dates(grid: Grid, column: int, rows: Rows) -> Days:
    """NaT where a cell is not spelled like a date. A month alone stands for its last day."""
    if pa.types.is_date(grid.columns[column].type):
        return grid.cells(column, rows).to_numpy(zero_copy_only=False)
    cells = grid.text(column, rows)
    try:
        return cast_cells(cells, pa.date32())
    except pa.ArrowInvalid:
        encoded = cells.dictionary_encode()
        texts, codes = encoded.dictionary, encoded.indices.to_numpy()
        first_rows = rows[np.unique(codes, return_index=True)[1]]
        written = pd.Series([plain(text[:60]).lower() for text in texts.to_pylist()], first_rows)
        return _parsed(grid, column, written)[codes]


def _parsed(grid: Grid, column: int, texts: pd.Series) -> Days:
    """Of a column's different cells, each under the first row that holds it."""
    days = pd.Series(pd.NaT, texts.index, dtype="M8[us]")
    for spelling in _SPELLINGS:
        if (left := texts[days.isna() & texts.str.fullmatch(spelling)]).empty:
            continue
        parts = left.str.extract(f"^{spelling}$").replace(_NUMBERED).astype(float)
        if "year" in parts:
            parts = _in_order(grid, column, parts) if "first" in parts else parts
            parts, latest = parts.reindex(columns=["year", "month", "day"]), date.today().year + 1
            parts.loc[parts["year"] < 100, "year"] = latest - (latest - parts["year"]) % 100
            found = pd.to_datetime(parts.fillna(1), errors="coerce")
            found = found.where(parts["day"].notna(), found + pd.offsets.MonthEnd(0))
        else:
            unit, origin = ("D", "1899-12-30") if "serial" in parts else ("s", "unix")
            found = pd.to_datetime(parts.iloc[:, 0], unit=unit, origin=origin)
        if found.isna().any():
            raise grid.wrong(found.isna().idxmax(), column, "is not a date")
        days[found.index] = found
    # Among midnights at the same offset, 23:00 is a midnight in summer time.
    late = texts[texts.str.contains("23:00:00[-+]")]
    days[late.index[("00" + late.str[13:]).isin(texts.str[11:])]] += pd.Timedelta(days=1)
    return days.to_numpy("M8[D]")


def _in_order(grid: Grid, column: int, parts: pd.DataFrame) -> pd.DataFrame:
    first, second, order = parts["first"], parts["second"], grid.options.date_order
    if not order and ((first > 12).any() or (second > 12).any()):
        order = "day-first" if (first > 12).sum() > (second > 12).sum() else "month-first"
    elif not order and {first.nunique(), second.nunique()} == {1, 12} and len(first) > 12:
        # The same day of every month, and not twelve days of one month every year.
        order = "day-first" if first.nunique() == 1 else "month-first"
    if order:
        grid.say(f"Dates have the {order.replace('-', ' ')}.")
    elif (first != second).any():
        where = grid.at((first != second).idxmax(), column)
        raise AmbiguousFileError(f"{where} could have the day or the month first", "date_order")
    day, month = (first, second) if order == "day-first" else (second, first)
    return parts.assign(day=day, month=month)
