"""A chart as a still picture, for a report that must open anywhere with no script.

It draws bars, lines, bands, dots and rules. A chart's texts are already escaped.
"""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np
import pandas as pd

from loadstone.display.figures.base import Chart, Spec
from loadstone.palette import GREY
from loadstone.stats.least_squares import Floats

Scale = Callable[[Floats], Floats]

_LETTER, _ROW, _LEGEND = 6.3, 17, 18
_NOTEBOOK, _RULE = 680, "#b8bfca"
_PLOT_HEIGHT, _LEFT, _BOTTOM, _PAD = 170, 48, 28, 8


def as_svg(chart: Chart, width: int) -> str:
    """Empty for a kind of chart that has no still picture."""
    traces = chart.figure["data"]
    named = [each for each in traces if each.get("showlegend")]
    legend, top = _legend(named, width) if len(named) > 1 else ([], 0)
    if traces and all(each["type"] == "bar" and each.get("orientation") == "h" for each in traces):
        shapes, height = _bars(traces, chart.figure["layout"], width, top)
    elif traces and all(map(_is_plotted, traces)):
        shapes, height = _plot(traces, chart.figure["layout"], width, top)
    else:
        return ""
    return (
        f'<svg viewBox="0 0 {width} {height}" role="img" font-size="10.5" '
        f'aria-label="{escape(chart.description)}">{"".join([*legend, *shapes])}</svg>'
    )


def in_notebook(chart: Chart) -> str:
    """On white, so that it can be read in a dark notebook too."""
    look = f"max-width:{_NOTEBOOK}px;padding:{_PAD}px;background:#fff;fill:#1b2330;color:#566173"
    picture = as_svg(chart, _NOTEBOOK - 100)
    return picture and f'<div style="{look}">{escape(chart.description)}{picture}</div>'


def _is_plotted(trace: Spec) -> bool:
    is_column = trace["type"] == "bar" and "orientation" not in trace
    return is_column or (trace["type"] == "scatter" and "stackgroup" not in trace)


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y + 3.5:.1f}" text-anchor="{anchor}">{words}</text>'


def _path(x: Sequence[float], y: Sequence[float], colour: str, fill: str = "none") -> str:
    """A missing value breaks the line."""
    is_known = np.isfinite(x) & np.isfinite(y)
    steps = zip(np.where(np.r_[False, is_known[:-1]], "L", "M"), x, y, is_known, strict=True)
    points = "".join(f"{step}{a:.1f} {b:.1f}" for step, a, b, known in steps if known)
    return f'<path d="{points}" stroke="{colour}" stroke-width="1.2" fill="{fill}"/>'


def _dashed(path: str, line: Spec) -> str:
    pattern = {"dash": "5 4", "dot": "1.5 3"}.get(line.get("dash", ""))
    return f'<g stroke-dasharray="{pattern}">{path}</g>' if pattern else path


def _colours(trace: Spec, count: int = 1) -> list[str]:
    colour = (trace.get("marker") or trace.get("line") or {}).get("color", GREY)
    return [colour] * count if isinstance(colour, str) else list(colour)


def _legend(traces: Sequence[Spec], width: int) -> tuple[list[str], int]:
    shapes, x, y = [], 0.0, 0
    for trace in traces:
        length = 24 + _LETTER * len(trace["name"])
        if x and x + length > width:
            x, y = 0, y + _LEGEND
        key = f'<circle cx="{x + 4:.0f}" cy="{y + 7}" r="4" fill="{_colours(trace)[0]}"/>'
        shapes += [key, _text(x + 12, y + 7, trace["name"])]
        x += length
    return shapes, y + _LEGEND


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda values: start + (values - low) / ((high - low) or 1) * (end - start)


def _number(value: float, axis: Spec) -> str:
    return format(value, axis.get("hoverformat", "g"))


def _bars(traces: Sequence[Spec], layout: Spec, width: int, top: int) -> tuple[list[str], int]:
    names = layout["yaxis"]["ticktext"]
    values = np.nan_to_num(np.array([each["x"] for each in traces], dtype=float))
    labels = [t.get("text") or [_number(x, layout["xaxis"]) for x in t["x"]] for t in traces]
    room = 6 + _LETTER * max((len(each) for row in labels for each in row), default=0)
    left = min(8 + _LETTER * max(map(len, names), default=0), width / 2)
    low, high = values.min(initial=0), values.max(initial=0)
    place = _scale(low, high, left + room * (low < 0), width - room * (high > 0) - 1)
    zero, thick = float(place(np.zeros(1))[0]), 11
    step = _ROW + thick * (len(traces) - 1)
    height = top + step * len(names)
    shapes = [_text(0, top + step * (row + 0.5), name) for row, name in enumerate(names)]
    for position, trace in enumerate(traces):
        each = zip(place(values[position]), labels[position], strict=True)
        colours = _colours(trace, len(names))
        for row, (end, label) in enumerate(each):
            y, side = top + step * row + 3 + thick * position, 1 if end >= zero else -1
            box = f'x="{min(zero, end):.1f}" y="{y}" width="{abs(end - zero):.1f}"'
            shapes.append(f'<rect {box} height="{thick - 1}" fill="{colours[row]}"/>')
            is_after = side > 0 and high > 0
            shapes.append(_text(end + 3 * side, y + 5, label, "start" if is_after else "end"))
    return [*shapes, _path([zero, zero], [top, height], GREY)], height


def _along(values: Sequence, axis: Spec) -> Floats:
    if axis.get("type") == "date":
        return np.array(values, dtype="datetime64[D]").astype(float)
    numbers = np.array(values, dtype=float)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if _is_log(axis) else numbers


def _is_log(axis: Spec) -> bool:
    return axis.get("type") == "log"


def _ticks(low: float, high: float, axis: Spec) -> dict[float, str]:
    if "tickvals" in axis:
        return dict(zip(axis["tickvals"], axis["ticktext"], strict=True))
    if axis.get("type") == "date":
        spots, pattern = np.linspace(low, high, 4), "%Y-%m" if high - low > 200 else "%m-%d"
        return {each: f"{pd.Timestamp(round(each), unit='D'):{pattern}}" for each in spots}
    if _is_log(axis):
        rounded = (float(f"{each:.1g}") for each in np.logspace(low, high, 6))
        return {np.log10(n): f"{n:,g}" for n in rounded if low <= np.log10(n) <= high}
    rough = (high - low) / 5 or 1
    power = 10 ** np.floor(np.log10(rough))
    step = power * next(each for each in (1, 2, 5, 10) if each * power >= rough)
    spots = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0
    return {each: axis.get("tickprefix", "") + _number(each, axis) for each in spots}


def _plot(traces: Sequence[Spec], layout: Spec, width: int, top: int) -> tuple[list[str], int]:
    across, up = layout["xaxis"], layout["yaxis"]
    xs, ys = [_along(t["x"], across) for t in traces], [_along(t["y"], up) for t in traces]
    margins = [np.array(t.get("error_x", {}).get("array", [0]), dtype=float) for t in traces]
    heights = [np.array(t.get("error_y", {}).get("array", [0]), dtype=float) for t in traces]
    if is_columns := traces[0]["type"] == "bar":
        margins = [np.diff(x[:2]) / 2 if len(x) > 1 else np.ones(1) for x in xs]
    tops = np.concatenate([y + s * h for y, h in zip(ys, heights, strict=True) for s in (-1, 1)])
    ends = np.concatenate([x + s * m for x, m in zip(xs, margins, strict=True) for s in (-1, 1)])
    x_span = across.get("range") or (np.nanmin(ends), np.nanmax(ends))
    y_span = up.get("range") or (0 if is_columns else np.nanmin(tops), np.nanmax(tops))
    y_ticks = _ticks(min(y_span), max(y_span), up)
    widest = _LETTER * max(map(len, y_ticks.values()), default=0)
    left = max(_LEFT, widest + (26 if _title(up) else 8))
    floor, right = top + _PLOT_HEIGHT, width - 3 * _PAD
    to_x, to_y = (
        _scale(x_span[0], x_span[1], left, right),
        _scale(y_span[0], y_span[1], floor, top + _PAD),
    )
    shapes = [_text((left + right) / 2, floor + 22, _title(across), "middle")]
    for spot, label in y_ticks.items():
        y = float(to_y(np.array(spot)))
        shapes += [_path([left, right], [y, y], "#e1e4ea"), _text(left - 4, y, label, "end")]
    for spot, label in _ticks(min(x_span), max(x_span), across).items():
        shapes.append(_text(float(to_x(np.array(spot))), floor + 9, label, "middle"))
    for line in (each for each in layout.get("shapes", []) if each["type"] == "line"):
        if "yref" in line and min(x_span) <= line["x0"] <= max(x_span):
            drawn = _path([float(to_x(line["x0"]))] * 2, [top + _PAD, floor], _RULE)
            shapes.append(_dashed(drawn, line["line"]))
        elif "xref" in line and min(y_span) <= line["y0"] <= max(y_span):
            drawn = _path([left, right], [float(to_y(line["y0"]))] * 2, _RULE)
            shapes.append(_dashed(drawn, line["line"]))
    for position, (trace, x, margin) in enumerate(zip(traces, xs, margins, strict=True)):
        level, colours = to_y(ys[position]), _colours(trace, len(x))
        if is_columns:
            for start, end, y in zip(to_x(x - margin), to_x(x + margin), level, strict=True):
                box = f'x="{start:.1f}" y="{y:.1f}" width="{0.92 * (end - start):.1f}"'
                shapes.append(f'<rect {box} height="{floor - y:.1f}" fill="{colours[0]}"/>')
        elif trace.get("fill") == "tonexty":
            there_and_back = np.r_[to_x(x), to_x(x)[::-1]].tolist()
            edges = np.r_[level, to_y(ys[position - 1])[::-1]].tolist()
            shapes.append(_path(there_and_back, edges, "none", trace["fillcolor"]))
        elif "lines" in trace["mode"] and trace.get("line", {}).get("width", 1) and len(x):
            drawn = _path(to_x(x).tolist(), level.tolist(), colours[0])
            shapes.append(_dashed(drawn, trace.get("line", {})))
        elif "markers" in trace["mode"]:
            if "error_y" in trace:
                spans = (to_y(ys[position] + side * heights[position]) for side in (-1, 1))
                whiskers = zip(to_x(x), *spans, strict=True)
                shapes += [_path([at, at], [low, high], GREY) for at, low, high in whiskers]
            is_hollow = "open" in trace.get("marker", {}).get("symbol", "")
            spots = zip(to_x(x - margin), to_x(x), to_x(x + margin), level, colours, strict=True)
            for low, middle, high, y, colour in spots:
                paint = f'fill="none" stroke="{colour}"' if is_hollow else f'fill="{colour}"'
                shapes.append(f'<circle cx="{middle:.1f}" cy="{y:.1f}" r="2.5" {paint}/>')
                shapes += [_path([low, high], [y, y], colour)] * bool(high > low)
    if title := _title(up):
        turn = f'transform="translate(5 {top + _PLOT_HEIGHT / 2}) rotate(-90)"'
        shapes.append(f"<g {turn}>{_text(0, 0, title, 'middle')}</g>")
    return shapes, floor + _BOTTOM


def _title(axis: Spec) -> str:
    return axis.get("title", {}).get("text", "")
