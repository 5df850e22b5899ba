"""Columns found by what their names mean, and tables of records under such names."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from loadstone.readers.dates import find_dates
from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.numbers import is_missing, matches, read_numbers
from loadstone.stats.least_squares import Floats, Mask

Meanings = Mapping[str, Sequence[str]]
"""For each meaning, patterns for a `key`, the best first."""

TICKER = (
    "(stock|security|instrument|trading|yahoo)?(ticker|symbole?)s?(symbol|cusip|ticker|isin)?",
    "sym|tic|ric",
)
DATE = (
    "dates?|datetime|observationdate|(trade|trading|nav|price|asof|period|month|end)date",
    "data|datum|fecha|day|month|monthend|period|time|timestamp|asof|(mth|dly)?caldt|datadate|yyyymm(dd)?|index",
)
TOTAL = re.compile(
    r"(?i)^(grand |sub-?)?totals?\b|\b(sub)?totals?\W*$|^(sum|summe|gesamt|average|mean)\W*$"
)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def key(text: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return re.sub(r"[^a-z0-9%]", "", unicodedata.normalize("NFKD", text[:100]).lower())


def _keys(name: str) -> set[str]:
    """``Mkt Val (Market Value)`` and ``Close (USD)`` answer to their parts too."""
    name = plain(name[:100])
    insides = [inside for inside in _BRACKETED.findall(name) if " " in inside]
    keys = set(map(key, {name, _BRACKETED.sub("", name), *insides}))
    return keys | {each.removesuffix("usd") for each in keys}


def match_columns(row: Sequence[str], meanings: Meanings) -> dict[str, int]:
    """The best column for each meaning that the row has. A column has one meaning at most."""
    keys = {column: _keys(name) for column, name in enumerate(row) if name}
    found = {}
    for meaning, patterns in meanings.items():
        tests = (re.compile(pattern).fullmatch for pattern in patterns)
        fitting = (n for fits in tests for n, own in keys.items() if any(map(fits, own)))
        if (column := next(fitting, None)) is not None:
            found[meaning] = column
            del keys[column]
    return found


def check_not_split(grid: Grid, headers: Sequence[Sequence[str]], rows: Rows) -> None:
    """An unquoted 1,200 is two cells: the first is a wrong number, and the row runs over."""
    width = 1 + max(column for row in headers for column, name in enumerate(row) if name)
    if grid.separator == "," and width < len(grid.columns):
        remedy = "name every column, and put numbers with commas in quotation marks"
        for row in rows[matches(grid.text(width, rows), r"^[-+$(]*\d[\d.%)]*$")][:1]:
            raise grid.error(f"has more cells than the header: {remedy}", row + 1)


def _tidy(cell: str) -> str | None:
    return None if is_missing(cell) else " ".join(plain(cell).split())


class NamedTable:
    """The rows under the header that has every required column and the most others."""

    def __init__(self, grid: Grid, meanings: Meanings, required: Sequence[str]) -> None:
        matched = [match_columns(row, meanings) for row in grid.top]
        self.columns = max(matched, key=lambda own: (len(own.keys() & set(required)), len(own)))
        if lacking := [meaning for meaning in required if meaning not in self.columns]:
            raise grid.error(f"has no column named {lacking[0]}")
        self.grid, self.above = grid, grid.top[: matched.index(self.columns) + 1]
        self.rows = np.arange(len(self.above), grid.height)
        check_not_split(grid, self.above[-1:], self.rows)

    def texts(self, meaning: str, read: Callable[[str], str | None] = _tidy) -> pd.Series:
        """Missing throughout if there is no such column. Each different cell is ``read`` once."""
        if meaning not in self.columns:
            return pd.Series(index=range(len(self.rows)), dtype="str")
        written = self.grid.text(self.columns[meaning], self.rows).dictionary_encode()
        distinct = pd.array(list(map(read, written.dictionary.to_pylist())), dtype="str")
        return pd.Series(distinct.take(written.indices.to_numpy()))

    def numbers(self, *meanings: str) -> Floats:
        return read_numbers(self.grid, [self.columns[each] for each in meanings], self.rows)

    def dates(self, meaning: str, is_needed: bool = False) -> np.ndarray:
        days = find_dates(self.grid, self.columns[meaning], self.rows)
        if (is_wrong := np.isnat(days)).any() and not is_needed:
            is_wrong &= ~self.texts(meaning).str.fullmatch("(?i)nat|present|current", na=True)
        self.refuse(is_wrong, meaning, "is not a date")
        return days.astype("datetime64[us]")

    def drop_labels(self, meaning: str) -> None:
        """Joined downloads repeat their header, and end in totals."""
        header = key(self.above[-1][self.columns[meaning]])
        kept = self.texts(meaning, lambda n: None if key(n) == header or TOTAL.search(n) else n)
        self.rows = self.rows[kept.notna()]

    def refuse(self, is_wrong: Mask | pd.Series, meaning: str, problem: str) -> None:
        for row in self.rows[is_wrong][:1]:
            raise self.grid.wrong(row, self.columns[meaning], problem)

    def pass_over(self, is_lost: Mask | pd.Series, meaning: str, problem: str) -> None:
        if len(lost := self.rows[is_lost]):
            others = f", with {len(lost) - 1:,} more like it" * (len(lost) > 1)
            where = self.grid.at(lost[0], self.columns[meaning])
            self.grid.passed_over.append(f"{where} {problem}, so that row was left out{others}.")
