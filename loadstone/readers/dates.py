"""Dates in their usual spellings. A zone never moves the day that is written."""

import re
from calendar import month_abbr
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.numbers import cast_cells, matches
from loadstone.readers.options import AmbiguousFileError
from loadstone.stats.least_squares import Floats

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
_NUMBERED, _EXCELS_1970 = pa.array([str(n) for n in range(1, 13)]), 25_569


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
        coded = cells.dictionary_encode()
        texts, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        written = pa.array([plain(text[:60]).lower() for text in texts], pa.string())
        if matches(written, r"^\d{4}\.0\d$").any():
            # A spreadsheet drops the last digit of 2021.10.
            written = pc.replace_substring_regex(written, r"^(\d{4})\.1$", r"\1.10")
        return _parsed(grid, column, written, rows[np.unique(codes, return_index=True)[1]])[codes]


def _parsed(grid: Grid, column: int, texts: pa.Array, rows: Rows) -> Days:
    """Of a column's different cells, and the first row that holds each."""
    days = np.full(len(texts), "NaT", dtype="M8[D]")
    for spelling in (f"^{each}$" for each in _SPELLINGS if np.isnat(days).any()):
        if (fits := np.isnat(days) & matches(texts, spelling)).any():
            found, parts = pc.extract_regex(texts.filter(fits), spelling), {}
            for name, cells in zip(found.type.names, found.flatten(), strict=True):
                named = _NUMBERED.take(pc.index_in(cells, pa.array(MONTHS)))
                parts[name] = cast_cells(pc.coalesce(named, cells), pa.float64())
            order = _in_order(grid, column, rows[fits], parts) if "first" in parts else {}
            days[fits] = _from_parts(parts | order)
            for row in rows[fits & np.isnat(days)][:1]:
                raise grid.wrong(row, column, "is not a date")
    # Among midnights at the same offset, 23:00 is a midnight in summer time.
    if (late := matches(texts, "23:00:00[-+]")).any():
        times = pc.utf8_replace_slice(texts, 0, 13, "00"), pc.utf8_slice_codeunits(texts, 11)
        days += late & pc.is_in(*times).to_numpy(zero_copy_only=False)
    return days


def _from_parts(parts: dict[str, Floats]) -> Days:
    if "year" not in parts:
        days = parts["serial"] - _EXCELS_1970 if "serial" in parts else parts["seconds"] // 86_400
        return days.astype("M8[D]")
    year, month, latest = parts["year"], parts["month"], date.today().year + 1
    year = np.where(year < 100, latest - (latest - year) % 100, year)
    months, day = (12 * (year - 1970) + month - 1).astype("M8[M]"), parts.get("day", np.nan)
    first, after = (each.astype("M8[D]").view(np.int64) for each in (months, months + 1))
    days = np.where(np.isnan(day), after - 1, first + day - 1)
    is_real = (month >= 1) & (month <= 12) & (days >= first) & (days < after)
    return np.where(is_real, days, np.nan).astype("M8[D]")


def _in_order(grid: Grid, column: int, rows: Rows, parts: dict[str, Floats]) -> dict[str, Floats]:
    first, second, order = parts["first"], parts["second"], grid.options.date_order
    if not order and ((first > 12).any() or (second > 12).any()):
        order = "day-first" if (first > 12).sum() > (second > 12).sum() else "month-first"
    elif not order and {len(set(first)), len(set(second))} == {1, 12} and len(first) > 12:
        # The same day of every month, and not twelve days of one month every year.
        order = "day-first" if len(set(first)) == 1 else "month-first"
    if order:
        grid.say(f"Dates have the {order.replace('-', ' ')}.")
    elif (first != second).any():
        where = grid.at(rows[(first != second).argmax()], column)
        raise AmbiguousFileError(f"{where} could have the day or the month first", "date_order")
    day, month = (first, second) if order == "day-first" else (second, first)
    return {"day": day, "month": month}
