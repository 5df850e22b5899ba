"""One figure against another."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from loadstone.display.figures.base import (
    Chart,
    Spec,
    axis,
    distinct_spots,
    faded,
    framed,
    numbers,
    text,
    texts,
)
from loadstone.palette import GREY


def dots(
    x: pd.Series,
    y: pd.Series,
    colour: str,
    name: str = "",
    link: str | None = None,
    **marker: object,
) -> Spec:
    """The index names each dot, and fills in ``link``."""
    shown = distinct_spots(x, y)
    x, y = x.iloc[shown], y.iloc[shown]
    leads = {} if link is None else {"meta": link, "customdata": x.index.tolist()}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(x),
        "y": numbers(y),
        "hovertext": texts(x.index.astype(str)),
        "name": text(name),
        "showlegend": bool(name),
        "marker": {"color": faded(colour, 0.62), "size": 6, **marker},
        "hovertemplate": "%{hovertext}: %{x}, %{y}<extra></extra>",
        **leads,
    }


def straight_line(
    over: pd.Series, slope: float = 1, intercept: float = 0, name: str = "", colour: str = GREY
) -> Spec:
    """A fitted line, or by default the dashed diagonal."""
    ends = pd.Series([over.min(), over.max()])
    return {
        "type": "scatter",
        "mode": "lines",
        "x": numbers(ends),
        "y": numbers(intercept + slope * ends),
        "name": text(name),
        "showlegend": bool(name),
        "line": {"color": colour, "width": 1.5, "dash": "dash" if colour == GREY else "solid"},
        "hoverinfo": "skip",
    }


def scatter(
    traces: Sequence[Spec],
    x: tuple[str, str],
    y: tuple[str, str],
    rules: Sequence[Spec] = (),
    height: int = 320,
    **x_axis: Any,
) -> Chart:
    """Each axis is a measure's name, for its unit, and a title."""
    layout: Spec = {"xaxis": axis(*x, **x_axis), "yaxis": axis(*y), "shapes": list(rules)}
    return framed(f"{y[1]} against {x[1]}", traces, height, **layout)
