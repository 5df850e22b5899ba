"""Labels, units, colours and explanations, defined once for every interface."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from loadstone.display.measures import clone, data, loadings, portfolio, research, risk
from loadstone.display.measures.measure import DOLLARS, NUMBER, TEXT, Measure, Unit

__all__ = ["MEASURES", "TEXT", "Measure", "amounts_in", "measure", "named", "show"]

MEASURES = {
    **loadings.MEASURES,
    **data.MEASURES,
    **portfolio.MEASURES,
    **risk.MEASURES,
    **research.MEASURES,
    **clone.MEASURES,
}


def measure(name: str | Measure) -> Measure:
    """A name with no entry is a fault, and raises KeyError. An answer's own stands for itself."""
    return name if isinstance(name, Measure) else MEASURES[name]


def named(labels: Iterable[str], unit: Unit = NUMBER) -> dict[str, Measure]:
    """Measures for what the data names, such as tickers: each is its own label."""
    return {label: Measure(label, unit) for label in labels}


def amounts_in(currency: str) -> dict[str, Measure]:
    """Measures that replace those of money, unless it is in dollars."""
    pattern = f'"{currency} "#,##0'
    unit = Unit(DOLLARS.spec, f"{pattern};-{pattern}", prefix=f"{currency} ")
    money = (name for name, each in MEASURES.items() if each.unit is DOLLARS and currency != "USD")
    return {name: replace(MEASURES[name], unit=unit) for name in money}


def show(name: str | Measure, value: Any) -> str:
    """``show("alpha_annual", 0.0123)`` is ``+1.2%``."""
    return measure(name).format(value)
