"""What users can state about an ambiguous file, and how large a file may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from loadstone.errors import UnreadableFileError
from loadstone.options import Options, one_of, text

_MB = 1_000_000
_KINDS = "prices log-prices returns excess-returns log-returns cumulative-returns"


def _stated(title: str | None, description: str, choices: str = "") -> Any:
    """An option that takes one of these words, or else any name."""
    field: Any = Field(default=None, title=title, description=description)
    field.metadata.append(one_of(choices.split()) if choices else text("NAME"))
    return field


class TableReading(Options):
    """None leaves a matter to the reader, which asks when the file does not settle it."""

    unit: str | None = _stated("Returns are in", "Of numbers with no % sign.", "percent decimal")
    decimal_mark: str | None = _stated("Decimal mark", "What 1.234 means.", "point comma")
    date_order: str | None = _stated("Dates are", "What 01/02 means.", "day-first month-first")
    sheet: str | None = _stated(None, "A workbook's sheet, by name or by number from 1.")


class HoldingsReading(TableReading):
    amounts: str | None = _stated(None, "What tickers' bare numbers are.", "weights values shares")


class SeriesReading(TableReading):
    kind: str | None = _stated("The numbers are", "What a dated series holds.", _KINDS)
    first_of_month: str | None = _stated(
        "Day 1 counts as", "For monthly prices.", "month-end as-dated"
    )
    jumps: str | None = _stated("Large jumps are", "What moves like a split's are.", "real splits")
    column: str | None = _stated(None, "The one series to take from a file of several.")


class ReadOptions(HoldingsReading, SeriesReading):
    """All that can be stated about a file."""


UNSTATED = ReadOptions()


class AmbiguousFileError(UnreadableFileError):
    """A file with two readings. Setting ``option`` of `ReadOptions` to a choice settles it."""

    def __init__(self, doubt: str, option: str, choices: Sequence[str] = ()) -> None:
        self.doubt, self.option = doubt, option
        self.choices = tuple(choices or ReadOptions.rules()[option].choices)
        *others, last = self.choices if len(self.choices) <= 8 else (*self.choices[:8], "another")
        listed = f"{', '.join(others)} or {last}" if others else last
        super().__init__(f"{doubt}: set the {option.replace('_', '-')} option to {listed}.")


@dataclass(frozen=True)
class Limits:
    size: int
    """Bytes as given."""
    unpacked: int
    """Bytes inside a workbook, a zip or a Parquet file."""
    rows: int
    columns: int
    cells: int
    is_private: bool = False
    """Whether messages must hide anything that could be an account number."""

    def check_size(self, name: str, size: int, is_unpacked: bool = False) -> None:
        if size > (most := self.unpacked if is_unpacked else self.size):
            excess = "unpacks to more" if is_unpacked else "is larger"
            raise UnreadableFileError(f"{name} {excess} than the limit of {most // _MB:,} MB.")

    def check_shape(self, name: str, rows: int, columns: int) -> None:
        for what, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
            if count > (most := getattr(self, what)):
                excess = f"{count:,} {what} or more"
                raise UnreadableFileError(f"{name} spans {excess}, and the limit is {most:,}.")


UPLOAD = Limits(20 * _MB, 60 * _MB, rows=200_000, columns=1_000, cells=2_000_000)
HOLDINGS = Limits(5 * _MB, 30 * _MB, rows=20_000, columns=200, cells=500_000, is_private=True)
FOLDER = Limits(2_000 * _MB, 4_000 * _MB, rows=50_000_000, columns=20_000, cells=200_000_000)
