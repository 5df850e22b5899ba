"""Figures through time."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from loadstone.display.figures.base import (
    SERIES_COLOURS,
    Chart,
    Spec,
    axis,
    dates,
    faded,
    framed,
    numbers,
    text,
)

_MOST_POINTS = 1500
_SMALLEST_AREA = 0.005


def line(x: list, values: pd.Series, name: str, colour: str, **style: Any) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": numbers(values),
        "name": text(name),
        "showlegend": True,
        "line": {"color": colour, "width": 1.75, **style},
    }


def band(x: list, low: pd.Series, high: pd.Series, name: str, colour: str) -> list[Spec]:
    edge = {"hoverinfo": "skip", "showlegend": False}
    filled = {"fill": "tonexty", "fillcolor": faded(colour, 0.18), "showlegend": bool(name)}
    return [
        line(x, low, "", colour, width=0) | edge,
        line(x, high, name, colour, width=0) | edge | filled,
    ]


def lines(
    table: pd.DataFrame,
    labels: Mapping[str, str] | None = None,
    colours: Sequence[str] = SERIES_COLOURS,
) -> list[Spec]:
    """One line per column. A very long history is thinned, always keeping its last point."""
    table = table.iloc[:: -max(1, len(table) // _MOST_POINTS)].iloc[::-1]
    x = dates(table.index)
    return [
        line(x, values, (labels or {}).get(name, name), colour)
        for (name, values), colour in zip(table.items(), cycle(colours))
    ]


def over_time(
    description: str,
    traces: Sequence[Spec],
    y: Spec,
    rules: Sequence[Spec] = (),
    height: int = 300,
) -> Chart:
    x = axis(type="date", showgrid=False, hoverformat="%Y-%m-%d")
    layout: Spec = {"xaxis": x, "yaxis": y, "shapes": list(rules), "hovermode": "x unified"}
    return framed(description, traces, height, **layout)


def growth_axis(table: pd.DataFrame, title: str) -> Spec:
    """Logarithmic once the range is wide enough for it to matter."""
    if table.max(axis=None) > 10 * table.min(axis=None) > 0:
        wide = (
            {"dtick": 1} if table.max(axis=None) > 300 * table.min(axis=None) else {"dtick": "D2"}
        )
        return axis("estimate", f"{title} (log scale)", type="log", tickformat=",~g", **wide)
    return axis("estimate", title)


def stacked_shares(
    description: str, shares: pd.DataFrame, labels: Mapping[str, str], colours: Mapping[str, str]
) -> Chart:
    areas = [
        each
        | {
            "stackgroup": "all",
            "line": {"width": 0},
            "fillcolor": faded(each["line"]["color"], 0.85),
        }
        for each in lines(shares, labels, [colours[name] for name in shares])
        if max(each["y"]) >= _SMALLEST_AREA
    ]
    return over_time(description, areas, axis("r2", range=[0, 1]), height=340)
