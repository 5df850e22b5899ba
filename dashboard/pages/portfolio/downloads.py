"""Workbooks and reports. They are asked for in a callback, so no holding is ever in an address."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.library import Library
from dashboard.pages.portfolio.book import open_book
from dashboard.view import CONTEXT, HOLDINGS, Content, View
from loadstone.display.export import FORMATS, render
from loadstone.errors import LoadstoneError

DOWNLOAD = "portfolio-download"
_LABELS = {"html": "Report", "xlsx": "Excel"}


def download_button(question: str, kind: str) -> Content:
    return html.Button(_LABELS[kind], id={"download": f"{question}.{kind}"}, className="button")


def register(app: Dash, library: Library) -> None:
    @app.callback(
        Output(DOWNLOAD, "data"),
        Input({"download": ALL}, "n_clicks"),
        State(HOLDINGS, "data"),
        State(CONTEXT, "data"),
        prevent_initial_call=True,
    )
    def download(clicks: list, held: dict[str, Any], context: dict[str, str]) -> Any:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update
        question, _, kind = (name := ctx.triggered_id["download"]).partition(".")
        try:
            book = open_book(View.restore(library, context, held["/portfolio"]))
            answer = book.comparison() if question == "compare" else book.answer
            content = answer and render(answer, kind)
        except LoadstoneError:
            return no_update
        return dcc.send_bytes(content, f"loadstone-{name}", FORMATS[kind]) if content else no_update
