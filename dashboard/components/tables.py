"""A grid for many rows, which sorts, filters and exports, and a plain table for a few."""

from collections.abc import Mapping
from typing import Any

import dash_ag_grid  # noqa: F401 (importing it has Dash serve its scripts)
import pandas as pd
from dash import html

from dashboard.components.layout import action
from dashboard.view import Content, View, component
from loadstone.data.provenance import DEMO_NOTICES
from loadstone.display.measures import MEASURES, Measure, measure
from loadstone.display.text import flat, is_numeric, model_label, side_by_side_block, table_block

_ROW_HEIGHT, _HEADER_HEIGHT = 30, 48
_DECIMALS = 6
_TEXT_WIDTHS = {
    "ticker": 104,
    "joined": 110,
    "date": 110,
    "end": 110,
    "discovery": 110,
    "level": 120,
    "flag": 190,
    "kind": 130,
    "action": 190,
}
_LISTENERS = {
    "cellClicked": "follow",
    "cellKeyDown": "follow",
    "filterChanged": "keepState",
    "sortChanged": "keepState",
    "columnResized": "keepPlace",
    "bodyScrollEnd": "keepPlace",
    "modelUpdated": "showCount",
    "firstDataRendered": "showCount",
}
_HIDDEN_ON_PHONES = ("name", "sector", "industry", "group", "n_stocks")
_WHY_MISSING = {
    "joined": "A member since before the window",
    "alpha_since_joining": "Not a joiner, or too few returns as a member",
    "beta_forecast": "Needs 63 recent days of prices, and the benchmark's",
    "alpha_annual_point_in_time": "The past members of this group are not known",
    "coverage": "The past members of this group are not known",
    "flag": "Nothing found",
}


def table(
    rows: pd.DataFrame,
    links: Mapping[str, str] | None = None,
    measures: Mapping[str, Measure] = MEASURES,
    **labels: str,
) -> Content:
    """``links`` gives the address for a first-column text; ``labels`` renames headings."""
    block = table_block("", rows, measures)
    columns = [
        {
            "label": labels.get(name, label),
            "kind": "number" if numeric else "text",
            "explanation": measures[name].explanation,
        }
        for name, label, numeric in zip(block.names, block.header, block.is_numeric, strict=True)
    ]
    return component("Table", columns=columns, rows=block.rows, links=links or {})


def side_by_side(rows: pd.DataFrame, measures: Mapping[str, Measure]) -> Content:
    """A few rows of many figures, turned so that each row is a column."""
    block = side_by_side_block("", rows, measures)
    kinds = ["number" if numeric else "text" for numeric in block.is_numeric]
    columns = [{"label": a, "kind": b} for a, b in zip(block.header, kinds, strict=True)]
    return component("Table", columns=columns, rows=block.rows, links={})


def grid(
    view: View,
    name: str,
    rows: pd.DataFrame,
    link: str | None = None,
    rows_shown: int = 15,
    measures: Mapping[str, Measure] = MEASURES,
) -> html.Div:
    """Each row leads to ``link``, with its first column in place of ``{}``.

    The `downloads` of its card follow its filters, so they must be of the answer whose main table
    it shows.
    """
    rows = flat(rows)
    columns = [column_definition(column, view, measures[name]) for name, column in rows.items()]
    columns[0] |= {"pinned": "left", **({"cellRenderer": "Link"} if link else {})}
    manifest = view.dataset.manifest
    context = {
        "name": name,
        "link": link,
        "key": columns[0]["field"],
        "isPrivate": bool(view.own),
        "notice": DEMO_NOTICES.get(manifest.source),
    }
    shown = min(max(len(rows), 3), rows_shown)
    # Tab leaves the grid, and the arrow keys move inside it.
    leave = {"function": "false"}
    options = {"context": context, "tabToNextCell": leave, "tabToNextHeader": leave}
    properties = grid_properties(name, columns, shown, _LISTENERS, **options)
    export = action("Export these rows", "export", "quiet", grid=name)
    clear = action("Clear the filters", "clear-filters", "quiet if-filtered", grid=name)
    count = html.Span(f"{len(rows):,} row{'s' * (len(rows) != 1)}.", className="count")
    hint = html.Span("Click a heading to sort, its icon to filter.", className="hint")
    foot = html.Div([count, hint, clear, _meanings(columns), export], className="grid-foot")
    # By column, since rows would repeat every field's name and treble the reply.
    cells = {str(field): _cells(column) for field, column in rows.items()}
    return html.Div([component("Grid", options=properties, cells=cells), foot], className="grid")


def _meanings(columns: list[dict[str, Any]]) -> Content:
    """A heading's own tooltip cannot be reached by touch or keyboard."""
    lines = [f"{each['headerName']}: {said}" for each in columns if (said := each["headerTooltip"])]
    listed = html.P("\n".join(lines))
    return html.Details([html.Summary("What the columns mean"), listed]) if lines else None


def grid_properties(
    name: str,
    columns: list[dict],
    rows_shown: int,
    listeners: Mapping[str, str],
    **options: Any,
) -> dict[str, Any]:
    return {
        "id": name,
        "columnDefs": columns,
        "defaultColDef": {"wrapHeaderText": True, "cellDataType": False, "suppressMovable": True},
        "dashGridOptions": {
            "rowHeight": _ROW_HEIGHT,
            "headerHeight": _HEADER_HEIGHT,
            "animateRows": False,
            "rowBuffer": 3,
            "suppressContentVisibilityAuto": True,
            "enableBrowserTooltips": True,
            "suppressFieldDotNotation": True,
            **options,
        },
        "eventListeners": {event: [f"{listener}(params)"] for event, listener in listeners.items()},
        "style": {"height": f"{_HEADER_HEIGHT + _ROW_HEIGHT * rows_shown + 2}px"},
    }


def _cells(column: pd.Series) -> list:
    if column.dtype.kind == "f":
        return column.to_numpy().round(_DECIMALS).tolist()
    if column.dtype.kind in "bM":
        return column.map(measure(str(column.name)).format, na_action="ignore").tolist()
    return column.tolist()


def column_definition(column: pd.Series, view: View, described: Measure) -> dict[str, Any]:
    name = str(column.name)
    label = model_label(name, described, view.settings.factor_model.label)
    definition: dict[str, Any] = {
        "field": name,
        "headerName": label,
        "headerTooltip": described.explanation or None,
        "context": {
            "missing": _WHY_MISSING.get(name, "Not available"),
            "isWide": name in _HIDDEN_ON_PHONES,
        },
        "tooltipValueGetter": {"function": "whyMissing(params)"},
        "valueFormatter": {"function": "cellText(params)"},
    }
    if not is_numeric(column, described):
        size = (
            {"width": _TEXT_WIDTHS[name]} if name in _TEXT_WIDTHS else {"flex": 2, "minWidth": 178}
        )
        return definition | size | {"filter": "agTextColumnFilter"}
    unit = described.unit
    definition["context"] |= {"spec": unit.spec, "prefix": unit.prefix, "floor": unit.floor}
    longest_word = max(map(len, label.replace("-", " ").split()))
    return definition | {
        "type": "rightAligned",
        "flex": 1,
        # A heading has two lines, and no word of it is broken.
        "minWidth": max(84, 46 + 7 * longest_word, 42 + 7 * len(label) // 2),
        "filter": "agNumberColumnFilter",
        "filterParams": {"defaultOption": "greaterThan", "inRangeInclusive": True},
        "filterValueGetter": {"function": "asShown(params)"},
    }
