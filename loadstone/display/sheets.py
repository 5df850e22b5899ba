"""Sheets that an answer lays out itself, so that a workbook can recompute it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Cell:
    value: Any
    """Beside a formula, its result, for programs that show a workbook without recomputing it."""
    measure: str
    formula: str = ""
    name: str = ""
    """What formulas call it."""
    is_input: bool = False


@dataclass(frozen=True)
class Heading:
    text: str


Row: TypeAlias = Sequence[Cell | Heading | str]


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: Sequence[Row]
    widths: Sequence[int]


def column_letter(position: int) -> str:
    """A for 0."""
    from xlsxwriter.utility import xl_col_to_name

    return xl_col_to_name(position)
