"""How holdings get into the page: a file, typed lines, an example, or edits in a grid."""

import uuid
from collections.abc import Mapping
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from dashboard.components import layout
from dashboard.components.controls import toolbar
from dashboard.components.tables import grid_properties
from dashboard.components.upload import drop_zone, uploaded_bytes
from dashboard.library import Library
from dashboard.pages.portfolio.example import example_holdings
from dashboard.view import CONTEXT, HOLDINGS, Content, View, component
from loadstone.errors import LoadstoneError
from loadstone.readers import options
from loadstone.readers.holdings import parse_holdings, read_holdings
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, Holdings
from loadstone.readers.options import AmbiguousFileError, ReadOptions

_PRIVACY = (
    "Holdings stay in this tab, unless you keep them. They are sent only to be analysed, the "
    "server stores nothing, and account numbers are dropped."
)


def card(span: int) -> Content:
    box = dcc.Textarea(
        id="holdings-text",
        className="typed",
        placeholder="AAPL 40%\nMSFT 35%\ncash 25%",
        spellCheck=False,
    )
    body = layout.card(
        "Bring your holdings",
        html.Div(id="intake-reply"),
        drop_zone("holdings-file", "Drop your broker's export: CSV or Excel", options.HOLDINGS),
        html.Label(
            ["Or paste or type tickers, with weights, dollars or shares", box], className="field"
        ),
        toolbar(
            html.Button("Analyse", id="read-text", className="button primary"),
            html.Button("Try an example", id="use-example", className="button"),
            html.Button(
                "Forget them", id="forget-holdings", className="button quiet", hidden=span < 12
            ),
        ),
        layout.small(_PRIVACY),
        span=span,
    )
    return html.Div(body, className="contents no-print")


def other_holdings(is_open: bool) -> Content:
    parts = [html.Summary("Start from other holdings, or forget these"), card(span=12)]
    return html.Details(parts, open=is_open, className="other-holdings")


def kept(state: Mapping[str, Any] | None, span: int = 6) -> Content:
    """``state`` is that of the portfolio on screen, if there is one to keep."""
    where = "They stay in this browser until you delete them. The server never stores them."
    listed = component("Kept", state=state)
    return layout.card(
        "Kept portfolios",
        listed,
        reading=where,
        span=span,
        anchor="kept",
        tucked="kept" if state else None,
    )


def editor(view: View, edits: Content, is_refused: bool) -> Content:
    rows, known = view.own["rows"], view.dataset.data.securities["name"]
    tickers = [str(row.get("ticker")).upper() for row in rows if isinstance(row, dict)]
    units = {
        "cellEditor": "agSelectCellEditor",
        "cellEditorParams": {"values": [DOLLARS, PERCENT, SHARES]},
    }
    amount = {"type": "rightAligned", "valueFormatter": {"function": "amountText(params)"}}
    box = {"cellEditor": {"function": "CellBox"}}
    columns = [
        {"field": "ticker", "headerName": "Ticker", "flex": 2, **box},
        {
            "field": "name",
            "flex": 4,
            "editable": False,
            "valueGetter": {"function": "nameOf(params)"},
        },
        {"field": "value", "headerName": "Amount", "flex": 2, **amount, **box},
        {"field": "unit", "flex": 2, **units},
    ]
    properties = grid_properties(
        "editor",
        [{"editable": True, "sortable": False, "minWidth": 76, **each} for each in columns],
        rows_shown=8,
        listeners={"cellValueChanged": "keepEdits"},
        context={"names": known[known.index.isin(tickers)].to_dict()},
        singleClickEdit=True,
        stopEditingWhenCellsLoseFocus=True,
    )
    body = layout.card(
        "Edit the holdings",
        component(
            "Editor", grid=properties | {"rowData": [*rows, {}]}, reading=view.own.get("reading")
        ),
        edits or layout.notes([str(each) for each in view.own.get("understood", ())]),
        reading="Click a cell to edit it. The last row adds one; clearing a ticker removes it.",
        tucked="editor",
        is_asked=is_refused,
    )
    return html.Div(body, className="contents no-print")


def register(app: Dash, library: Library) -> None:
    @app.callback(
        Output(HOLDINGS, "data"),
        Output("intake-reply", "children"),
        Input("holdings-file", "contents"),
        Input("read-text", "n_clicks"),
        Input("use-example", "n_clicks"),
        Input("forget-holdings", "n_clicks"),
        Input({"stated": ALL}, "value"),
        State("holdings-text", "value"),
        State(CONTEXT, "data"),
        prevent_initial_call=True,
    )
    def take_holdings(file: str | None, *given: Any) -> tuple:
        *_, text, context = given
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        source = ctx.triggered_id
        if source == "forget-holdings":
            return {}, None
        stated = {}
        if isinstance(source, Mapping):
            stated = {each["id"]["stated"]: each.get("value") for each in ctx.inputs_list[-1]}
        try:
            if source == "use-example":
                holdings = example_holdings(library.get(context["snapshot"]))
            elif file and source != "read-text":
                holdings = read_holdings(uploaded_bytes(file), ReadOptions.among(stated))
            else:
                set_props("holdings-file", {"contents": None})
                holdings = parse_holdings(text or "", ReadOptions.among(stated))
        except AmbiguousFileError as doubt:
            return no_update, _question(doubt, stated)
        except LoadstoneError as error:
            return no_update, layout.message(error, kind="error")
        return {"/portfolio": _kept(holdings)}, None


def _kept(holdings: Holdings) -> dict[str, Any]:
    return {
        "reading": uuid.uuid4().hex,
        "rows": holdings.to_rows(),
        "understood": holdings.understood,
        "warnings": holdings.warnings,
    }


def _question(doubt: AmbiguousFileError, stated: Mapping[str, str]) -> Content:
    """Earlier answers stay on the page, since one file can raise several doubts."""
    answered = [
        dcc.RadioItems([value], value, id={"stated": name}, inline=True)
        for name, value in stated.items()
        if name != doubt.option
    ]
    asked = dcc.RadioItems(list(doubt.choices), id={"stated": doubt.option}, inline=True)
    return layout.message(f"{doubt.doubt}. Which is it?", *answered, asked)
