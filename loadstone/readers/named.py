"""A table whose columns are known by their names, with one record to a row."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from loadstone.readers.dates import find_dates
from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import TOTAL, Meanings, check_not_split, key, match_columns
from loadstone.readers.numbers import is_missing, read_numbers
from loadstone.stats.least_squares import Floats, Mask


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
