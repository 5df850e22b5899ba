"""What charts share. The stylesheet colours their text and grid, so one figure fits both themes."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import orjson
import pandas as pd

from loadstone.display.measures import MEASURES, Measure, measure
from loadstone.palette import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION

Spec = dict[str, Any]

_MOST_DOTS = 1000
LINE_BREAK = "<br>"
_WIDE_LETTER, _USUAL_LETTER = 7, 6.1
SERIES_COLOURS = (
    BLUE,
    GREY,
    ORANGE,
    GREEN,
    PINK,
    SKY,
    VERMILION,
    "#8c6bb1",
    "#a39a1e",
    "#8c564b",
    "#17a2b0",
)


class Chart:
    """One figure, for a page or a notebook. `plotly.graph_objects.Figure` accepts `figure`."""

    def __init__(self, figure: Spec, description: str, narrow: Spec | None = None) -> None:
        self.figure, self.description, self.narrow = figure, description, narrow

    def __repr__(self) -> str:
        return f"<Chart: {self.description}>"

    def _repr_mimebundle_(self, **_: Any) -> Spec:
        """Interactive where a notebook knows Plotly, and a still picture where it does not."""
        from loadstone.display.figures.svg import in_notebook

        # The dashboard's stylesheet is not there to tone the grid down.
        grid = {"gridcolor": faded(GREY, 0.2)}
        layout = self.figure["layout"] | {"template": {"layout": {"xaxis": grid, "yaxis": grid}}}
        figure = self.figure | {"layout": layout, "config": {"showSendToCloud": False}}
        still = {"text/html": picture} if (picture := in_notebook(self)) else {}
        return {
            "application/vnd.plotly.v1+json": orjson.loads(
                orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY)
            ),
            **still,
        }

    def to_plotly_json(self) -> Spec:
        """How a page sends it: as the component of that name in assets/components.js."""
        props = {"figure": self.figure | {"narrow": self.narrow}, "description": self.description}
        return {"namespace": "loadstone_components", "type": "Chart", "props": props}


def chart(
    description: str,
    traces: Sequence[Spec],
    height: int = 280,
    narrow: Spec | None = None,
    **layout: Any,
) -> Chart:
    """A click leads to the address in a trace's `meta`, with the point's `customdata` for {}.

    ``narrow`` changes parts of the layout where the chart is as narrow as a phone.
    """
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11.5, "color": GREY},
        "showlegend": _n_named(traces) > 1,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#1d2430", "bordercolor": "#1d2430", "font": {"color": "#fff"}},
        "dragmode": False,
    }
    data = [{"showlegend": False, **each} for each in traces]
    return Chart({"data": data, "layout": defaults | layout}, description, narrow)


def framed(description: str, traces: Sequence[Spec], height: int, **layout: Any) -> Chart:
    """A chart with numbers on both axes. Plotly draws twice to find margins, so these are fixed."""
    margin = {"l": 62, "r": 12, **_above_and_below(traces, layout["xaxis"])}
    # A long legend wraps, as any does on a phone, and then needs room.
    margin["autoexpand"] = _n_named(traces) > 4
    for name in ("xaxis", "yaxis"):
        layout[name] |= {"automargin": False}
    narrow = {"margin": {"autoexpand": True}, "height": height + 17 * max(_n_named(traces) - 3, 0)}
    return chart(description, traces, height, narrow, margin=margin, **layout)


def in_rows(
    description: str, traces: Sequence[Spec], height: int, narrow: Spec | None = None, **layout: Any
) -> Chart:
    """A chart with a `rows_axis`. It starts with room for the names, which saves drawing twice."""

    def beside(axes: Spec, pad: int, letter: float) -> Spec:
        sides = {
            side: axes[name] for side, name in (("l", "yaxis"), ("r", "yaxis2")) if name in axes
        }
        longest = {side: _longest_line(own["ticktext"]) for side, own in sides.items()}
        return {"r": 12} | {side: round(pad + letter * n) for side, n in longest.items()}

    margin = beside(layout, 32, _WIDE_LETTER) | _above_and_below(traces, layout["xaxis"])
    # A narrow chart has no room to spare, and widens its margins if these are too tight.
    narrow = {"margin": beside(layout | (narrow or {}), 27, _USUAL_LETTER), **(narrow or {})}
    return chart(description, traces, height, narrow, margin=margin, **layout)


def _longest_line(labels: Iterable[str]) -> int:
    return max((len(line) for label in labels for line in label.split(LINE_BREAK)), default=0)


def _n_named(traces: Sequence[Spec]) -> int:
    return sum(1 for each in traces if each.get("showlegend"))


def _above_and_below(traces: Sequence[Spec], across: Spec) -> Spec:
    room = {"t": 42 if _n_named(traces) > 1 else 8, "b": 8}
    if across.get("visible", True):
        room["t" if across.get("side") == "top" else "b"] += 40 if "title" in across else 24
    return room


def distinct_spots(x: pd.Series, y: pd.Series | np.ndarray) -> np.ndarray:
    """Which dots to draw. Of thousands, those that would sit under another are skipped."""
    spots = np.column_stack([x, y])
    if len(spots) <= _MOST_DOTS:
        return np.arange(len(spots))
    cells = ((spots - spots.min(axis=0)) / np.ptp(spots, axis=0).clip(1e-12) * [120, 60]).round()
    return np.unique(cells, axis=0, return_index=True)[1]


def axis(name: str | Measure | None = None, title: str | None = None, **extra: Any) -> Spec:
    """An axis in the unit of the measure ``name``."""
    spec: Spec = {"automargin": True, "zeroline": False, "fixedrange": True, "ticklabelstandoff": 4}
    # Plotly would otherwise lay the page out again to measure each label.
    spec |= {"ticklabeloverflow": "allow", "tickangle": 0}
    if name is not None:
        unit = measure(name).unit
        spec |= {"hoverformat": unit.spec, "tickprefix": unit.prefix}
        spec |= {"tickformat": ",.2~%"} if unit.spec.endswith("%") else {}
    if title:
        spec["title"] = {"text": text(title), "standoff": 8, "font": {"size": 12}}
    return spec | extra


def rows_axis(labels: Iterable[object]) -> Spec:
    """Names down the side, for rows that are numbered from 0 at the top."""
    names = texts(labels)
    rows: Spec = {"tickvals": list(range(len(names))), "ticktext": names}
    return axis(range=[len(names) - 0.4, -0.6], showgrid=False, ticklabelstandoff=10, **rows)


def rule(along: str, value: float, dash: str = "dash", colour: str = GREY) -> Spec:
    """A line across the whole chart where the axis ``along`` is ``value``."""
    across = "y" if along == "x" else "x"
    ends = {f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1}
    line = {"color": colour, "width": 1.25, "dash": dash}
    return {"type": "line", f"{across}ref": "paper", **ends, "line": line}


def reference_rules(along: str, name: str | Measure) -> list[Spec]:
    reference = measure(name).reference
    return [] if reference is None else [rule(along, reference)]


def colour_of(name: str) -> str:
    """Grey for what has no colour of its own, such as a sector."""
    return (name in MEASURES and MEASURES[name].colour) or GREY


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(label: object) -> str:
    """Plotly reads markup in its labels, and some labels come from users' files."""
    return escape(str(label), quote=False)


def texts(labels: Iterable[object]) -> list[str]:
    return [text(label) for label in (labels.tolist() if isinstance(labels, pd.Index) else labels)]


def numbers(values: Iterable[float]) -> list[float]:
    return np.asarray(values, dtype=float).round(5).tolist()


def dates(index: pd.Index) -> list[str]:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp(how="end")
    return np.datetime_as_string(index.to_numpy(), unit="D").tolist()
