"""A few named figures side by side."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

import pandas as pd

from loadstone.display.figures.base import (
    SERIES_COLOURS,
    Chart,
    Spec,
    axis,
    chart,
    colour_of,
    faded,
    in_rows,
    numbers,
    rows_axis,
    rule,
    text,
    texts,
)
from loadstone.display.measures import MEASURES, Measure, measure, show
from loadstone.display.text import part_label
from loadstone.palette import BLUE, GREY, VERMILION

_ROW = 28


def bars(
    description: str,
    values: pd.Series,
    unit: str | Measure,
    colours: Sequence[str] | str = BLUE,
    link: str | None = None,
) -> Chart:
    """Labelled bars, in the unit of the measure ``unit``."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    room = 0.24 * (high - low) or 1
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(values),
        "y": list(range(len(values))),
        "text": [show(unit, value) for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": colours if isinstance(colours, str) else list(colours)},
        "hoverinfo": "none",
        **({} if link is None else {"meta": link, "customdata": values.index.tolist()}),
    }
    narrow = {"xaxis": {"range": [low - 3 * room * (low < 0), high + 2.5 * room]}}
    x = axis(unit, range=[low - room * (low < 0), high + room], visible=False)
    layout: Spec = {
        "xaxis": x,
        "yaxis": rows_axis(values.index),
        "bargap": 0.35,
        "shapes": [rule("x", 0, "solid")],
    }
    return in_rows(description, [trace], 20 + _ROW * len(values), narrow, **layout)


def split_bars(
    description: str, parts: pd.Series, unit: str, measures: Mapping[str, Measure] = MEASURES
) -> Chart:
    """Parts of a whole, each factor in its own colour."""
    colours = [colour_of(str(name)) for name in parts.index]
    return bars(description, parts.rename(lambda name: part_label(name, measures)), unit, colours)


def several_bars(
    description: str,
    table: pd.DataFrame,
    unit: str,
    labels: Mapping[str, str],
    stacked: bool,
    link: str | None = None,
) -> Chart:
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": numbers(table[name]),
            "y": list(range(len(table))),
            "hovertext": texts(table.index),
            "name": text(label),
            "showlegend": True,
            "marker": {"color": measure(name).colour or SERIES_COLOURS[position]},
            "hovertemplate": "%{hovertext}, %{fullData.name}: %{x}<extra></extra>",
            **({} if link is None else {"meta": link, "customdata": table.index.tolist()}),
        }
        for position, (name, label) in enumerate(labels.items())
    ]
    layout: Spec = {
        "xaxis": axis(unit),
        "yaxis": rows_axis(table.index),
        "shapes": [rule("x", 0, "solid")],
    }
    mode = "relative" if stacked else "group"
    return in_rows(description, traces, 80 + 26 * len(table), barmode=mode, bargap=0.3, **layout)


def interval_plot(
    description: str, fits: Mapping[str, pd.DataFrame], measures: Mapping[str, Measure] = MEASURES
) -> Chart:
    """Loadings with their intervals. The first fit is in colour, and any other in grey."""
    names = list(next(iter(fits.values())).index.drop("alpha_annual", errors="ignore"))
    traces = []
    for position, (label, terms) in enumerate(fits.items()):
        for row, name in enumerate(names):
            if name not in terms.index:
                continue
            estimate, low, high = (terms.at[name, each] for each in ("estimate", "low", "high"))
            colour = GREY if position else colour_of(name)
            whisker = {"array": [high - estimate], "color": colour, "thickness": 2, "width": 0}
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "x": [estimate],
                    "y": [row + 0.26 * position],
                    "error_x": whisker,
                    "marker": {
                        "color": colour,
                        "size": 9,
                        "symbol": ["circle", "square"][position],
                    },
                    "name": text(label),
                    "showlegend": row == 0,
                    "hovertext": f"{text(label)}: {estimate:z.2f} ({low:z.2f} to {high:z.2f})",
                    "hoverinfo": "text",
                }
            )
    y = rows_axis(measures[name].label for name in names)
    layout: Spec = {"xaxis": axis("beta"), "yaxis": y, "shapes": [rule("x", 0), rule("x", 1)]}
    return in_rows(description, traces, 70 + 36 * len(names), **layout)


def correlation_map(correlations: pd.DataFrame) -> Chart:
    labels = texts(map(part_label, correlations.index))
    is_small = len(labels) <= 8
    trace = {
        "type": "heatmap",
        "z": [numbers(row) for row in correlations.to_numpy()],
        "x": labels,
        "y": labels,
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{z:.2f}" if is_small else "",
        "hovertemplate": "%{x} and %{y}: %{z:.2f}<extra></extra>",
    }
    bar = {"thickness": 8, "outlinewidth": 0}
    colours = [[0, faded(VERMILION, 0.8)], [0.5, faded(GREY, 0.06)], [1, faded(BLUE, 0.7)]]
    scale = {"cmin": -1, "cmax": 1, "colorscale": colours, "showscale": not is_small}
    layout: Spec = {
        "xaxis": axis(showgrid=False, type="category", dtick=1, tickangle="auto"),
        "yaxis": axis(showgrid=False, type="category", dtick=1, autorange="reversed"),
        "coloraxis": scale | {"colorbar": bar},
    }
    # A phone has no room for names on both sides, so the columns go by the rows' numbers.
    places = [str(place) for place in range(1, len(labels) + 1)]
    rows = ["<br>".join(wrap(f"{n}. {label}", 17)) for n, label in zip(places, labels, strict=True)]
    ticks = {"tickmode": "array", "tickvals": labels, "ticks": "", "tickangle": 0}
    narrow = {
        "xaxis": ticks | {"ticktext": places, "tickfont": {"size": 9}},
        "yaxis": ticks | {"ticktext": rows, "tickfont": {"size": 10}},
        "coloraxis": {"colorbar": bar | {"orientation": "h"}},
    }
    height = 240 if is_small else 540
    return chart("Correlations between the factors", [trace], height, narrow, **layout)
