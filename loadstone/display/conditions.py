"""Picking rows of a table by conditions such as ``beta<0.8`` or ``sector!=Energy``."""

import operator
import re
from collections.abc import Mapping, Sequence

import pandas as pd

from loadstone.display.measures import MEASURES, Measure
from loadstone.display.text import flat
from loadstone.errors import InvalidInputError
from loadstone.options import choice

_COMPARISONS = {
    "<=": (operator.le, "at most"),
    ">=": (operator.ge, "at least"),
    "!=": (operator.ne, "is not"),
    "<": (operator.lt, "below"),
    ">": (operator.gt, "above"),
    "=": (operator.eq, "is"),
}
_CONDITION = re.compile(rf"\s*(\w+)\s*({'|'.join(_COMPARISONS)})\s*(.+)")
_MOST_CONDITIONS = 30


def select(table: pd.DataFrame, where: Sequence[str]) -> pd.DataFrame:
    """The rows that meet every condition; several ``=`` on one column mean any of them.

    Nothing is recomputed, so q-values still answer for the whole universe.
    """
    if len(where) > _MOST_CONDITIONS:
        raise InvalidInputError(f"Give at most {_MOST_CONDITIONS} conditions.")
    rows = flat(table)
    tests: dict[str, pd.Series] = {}
    for condition in where:
        name, sign, value = _parse(condition)
        met = _met(rows[choice("column", name, list(rows))], sign, value)
        key = name if sign == "=" else condition
        tests[key] = tests.get(key, False) | met
    return table[pd.DataFrame(tests).all(axis=1).to_numpy()]


def describe(conditions: str, measures: Mapping[str, Measure] = MEASURES) -> str:
    parsed = map(_parse, conditions.split(";"))
    return "; ".join(
        f"{measures[name].label if name in measures else name} {_COMPARISONS[sign][1]} {value}"
        for name, sign, value in parsed
    )


def _parse(condition: str) -> tuple[str, str, str]:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise InvalidInputError(
            f"Write a condition like beta<0.8 or sector!=Energy, not {condition[:60]!r}."
        )
    return parts[1].lower(), parts[2], parts[3].strip()


def _met(column: pd.Series, sign: str, value: str) -> pd.Series:
    compare = _COMPARISONS[sign][0]
    if column.dtype.kind not in "fi":
        return compare(column.astype("str").str.casefold(), value.casefold())
    try:
        number = float(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
    except ValueError:
        raise InvalidInputError(
            f"Compare {column.name} with a number, not {value[:40]!r}."
        ) from None
    return compare(column, number)
