"""How an estimate is spread across stocks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from loadstone.display.figures.base import (
    LINE_BREAK,
    Chart,
    Spec,
    axis,
    chart,
    colour_of,
    distinct_spots,
    faded,
    in_rows,
    numbers,
    reference_rules,
    rows_axis,
    rule,
    texts,
)
from loadstone.display.measures import measure, show
from loadstone.palette import GREY

_BINS = 28


def bin_edges(values: pd.Series) -> np.ndarray:
    """Round edges over the bulk of the values, so that one outlier cannot flatten the rest."""
    low, high = np.quantile(values.to_numpy(), [0.005, 0.995])
    rough = max(high - low, 1e-6) / min(_BINS, max(6, len(values) // 2))
    magnitude = 10 ** np.floor(np.log10(rough))
    width = min((size * magnitude for size in (1, 2, 2.5, 5, 10)), key=lambda w: abs(w - rough))
    return (np.arange(np.floor(low / width), np.floor(high / width) + 2) * width).round(10)


def histogram(name: str, values: pd.Series, link: str = "") -> Chart:
    """The end bars also hold whatever lies beyond them. ``link`` lists a range's stocks."""
    edges = bin_edges(values)
    counts = np.bincount(
        np.searchsorted(edges[1:-1], values, side="right"), minlength=len(edges) - 1
    )
    conditions, spans = [], []
    for low, high in pairwise(edges):
        floor = [] if low == edges[0] else [f"{name}>={low:g}"]
        ceiling = [] if high == edges[-1] else [f"{name}<{high:g}"]
        conditions.append(";".join(floor + ceiling))
        start = f"{show(name, low)} " if floor else ""
        spans.append(
            start + (f"{'to' if floor else 'below'} {show(name, high)}" if ceiling else "and up")
        )
    bars = {
        "type": "bar",
        "x": numbers((edges[1:] + edges[:-1]) / 2),
        "y": counts.tolist(),
        "customdata": conditions,
        "hovertext": spans,
        "meta": link,
        "marker": {"color": faded(colour_of(name), 0.8)},
        "hovertemplate": "%{hovertext}: %{y} stocks<extra></extra>",
    }
    median = float(values.median())
    label = {"text": f"median {show(name, median)}", "showarrow": False, "yanchor": "bottom"}
    return chart(
        f"Histogram of {measure(name).label}, with a median of {show(name, median)}",
        [bars],
        height=190,
        bargap=0.08,
        hovermode="x",
        margin={"l": 36, "r": 8, "t": 18, "b": 22, "autoexpand": False},
        xaxis=axis(name, showgrid=False, automargin=False),
        yaxis=axis(nticks=5, automargin=False),
        shapes=[*reference_rules("x", name), rule("x", median, "solid")],
        annotations=[{**label, "x": median, "y": 1, "yref": "paper"}],
    )


def _members(name: str, values: pd.Series, rows: Sequence[float], link: str, colour: str) -> Spec:
    """Dots spread a little around their row, the same way each time."""
    heights = np.asarray(rows) + np.random.default_rng(0).uniform(-0.22, 0.22, len(values))
    shown = distinct_spots(values, heights)
    values = values.iloc[shown]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(values),
        "y": numbers(heights[shown]),
        "customdata": values.index.tolist(),
        "hovertext": texts(values.index),
        "meta": link,
        "marker": {"color": faded(colour, 0.7), "size": 5},
        "hovertemplate": f"%{{hovertext}}: %{{x:{measure(name).unit.spec}}}<extra></extra>",
    }


def _fitted(name: str, longest: int, may_wrap: bool) -> str:
    """Cut short, after moving to a second line if it may."""
    lines = name.split(" ", 1) if may_wrap and len(name) > longest else [name]
    cut = (each if len(each) <= longest else each[: longest - 1] + "…" for each in lines)
    return LINE_BREAK.join(texts(cut))


def group_bars(
    name: str,
    title: str,
    groups: pd.DataFrame,
    members: pd.DataFrame,
    list_link: str,
    stock_link: str,
) -> Chart:
    """A bar for each group's mean, and a dot for each member."""
    conditions = {
        row.group: f"sector={row.sector}"
        + f";industry={row.industry}" * (row.level != measure("sector").label)
        for row in members.drop_duplicates("group").itertuples()
    }
    position = pd.Series(range(len(groups)), groups.index)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(groups[name]),
        "y": position.tolist(),
        "customdata": [conditions[group] for group in groups.index],
        "hovertext": texts(groups.index),
        "meta": list_link,
        "marker": {"color": faded(colour_of(name), 0.35)},
        "hovertemplate": "%{hovertext}: mean %{x}<extra></extra>",
    }
    dots = _members(name, members[name], position[members["group"]], stock_link, colour_of(name))

    has_tall_rows = len(groups) < 15

    def labels(longest: int, may_wrap: bool = False) -> Spec:
        counts = groups["n_stocks"].items()
        names = [f"{_fitted(name, longest, may_wrap)} ({n})" for name, n in counts]
        return rows_axis(groups.index) | {"ticktext": names}

    means = rows_axis([show(name, mean) for mean in groups[name]])
    return in_rows(
        f"Mean {title} by group, with each member as a dot",
        [bars, dots, {"type": "scatter", "yaxis": "y2", "x": [], "y": []}],
        height=70 + (40 if has_tall_rows else 22) * len(groups),
        bargap=0.3,
        xaxis=axis(name, title, side="top"),
        yaxis=labels(40),
        narrow={"yaxis": labels(13, has_tall_rows) | {"tickfont": {"size": 10}}},
        yaxis2=means | {"side": "right", "overlaying": "y"},
        shapes=reference_rules("x", name),
    )


def among_peers(own: pd.Series, peers: pd.DataFrame, names: list[str], link: str) -> Chart:
    """One row of dots per loading, with the stock marked."""
    dots = [
        _members(name, peers[name], [row] * len(peers), link, GREY)
        for row, name in enumerate(names)
    ]
    marked = {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(own[names]),
        "y": list(range(len(names))),
        "hovertext": texts([own.name] * len(names)),
        "marker": {"color": [colour_of(name) for name in names], "size": 14, "symbol": "diamond"},
        "hovertemplate": "%{hovertext}: %{x}<extra></extra>",
    }
    return in_rows(
        f"{own.name} among its sector peers on each loading",
        [*dots, marked],
        height=min(380, 120 + 65 * len(names)),
        xaxis=axis("beta", "Loading"),
        yaxis=rows_axis([measure(name).label for name in names]),
        shapes=[rule("x", 0), rule("x", 1)],
    )
