"""How one named figure is labelled, written, coloured and explained."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

MISSING = "–"


@dataclass(frozen=True)
class Unit:
    spec: str
    """A format that Python and d3 read alike."""
    spreadsheet: str
    prefix: str = ""
    floor: float | None = None
    """Anything smaller is written as below this, since it is not zero."""


TEXT = Unit("", "@")
COUNT = Unit(",.0f", "#,##0")
NUMBER = Unit(".2f", "0.00")
PRECISE = Unit(".3f", "0.000")
PROBABILITY = Unit(".3f", "0.000", floor=0.001)
PERCENT = Unit(".1%", "0.0%")
FINE_PERCENT = Unit(".2%", "0.00%")
SIGNED_PERCENT = Unit("+.1%", "+0.0%;-0.0%")
SMALL_PERCENT = Unit("+.2%", "+0.00%;-0.00%")
DOLLARS = Unit(",.0f", "$#,##0;-$#,##0", prefix="$")


@dataclass(frozen=True)
class Measure:
    label: str
    unit: Unit = NUMBER
    explanation: str = ""
    colour: str | None = None
    reference: float | None = None
    """The value that means "nothing special": where charts draw a dashed line."""
    sides: tuple[str, str] = ("", "")
    """For a loading: what a stock moves with when it is positive, and when negative."""
    is_split: bool = False
    """For a Series: its values are parts of one whole, all in this unit."""

    def format(self, value: Any) -> str:
        if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
            return MISSING
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        if isinstance(value, pd.Timestamp):
            return f"{value:%Y-%m-%d}"
        if not pd.api.types.is_number(value):
            return str(value)
        if self.unit.floor and value < self.unit.floor:
            return f"<{self.unit.floor}"
        digits = format(abs(value), self.unit.spec.lstrip("+"))
        is_zero = not digits.strip("0.,%")
        sign = "" if is_zero else "-" if value < 0 else "+" * self.unit.spec.startswith("+")
        return f"{sign}{self.unit.prefix}{digits}"


def plain_names(unit: Unit, names: str) -> dict[str, Measure]:
    """For names that need no explaining: ``large_moves`` is labelled "Large moves"."""
    return {name: Measure(name.replace("_", " ").capitalize(), unit) for name in names.split()}
