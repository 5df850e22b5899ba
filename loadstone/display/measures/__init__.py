"""Labels, units, colours and explanations, defined once for every interface."""

from collections.abc import Iterable
from typing import Any

from loadstone.display.measures import data, loadings, portfolio, risk
from loadstone.display.measures.measure import NUMBER, TEXT, Measure, Unit

__all__ = ["MEASURES", "TEXT", "Measure", "measure", "named", "show"]

MEASURES = {**loadings.MEASURES, **data.MEASURES, **portfolio.MEASURES, **risk.MEASURES}


def measure(name: str) -> Measure:
    """A name with no entry is a fault in the caller, and raises KeyError."""
    return MEASURES[name]


def named(labels: Iterable[str], unit: Unit = NUMBER) -> dict[str, Measure]:
    """Measures for what the data names, such as tickers: each is its own label."""
    return {label: Measure(label, unit) for label in labels}


def show(name: str, value: Any) -> str:
    """``show("alpha_annual", 0.0123)`` is ``+1.2%``."""
    return MEASURES[name].format(value)
