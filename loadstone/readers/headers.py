"""Columns found by what their names mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.numbers import matches

Meanings = Mapping[str, Sequence[str]]
"""For each meaning, patterns for a `key`, the best first."""

TICKER = (
    "(stock|security|instrument|trading|yahoo)?(ticker|symbol)s?(symbol|cusip|ticker|isin)?",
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
