"""Workbooks and reports of what the visitor brought, which no address may name."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.components.layout import message
from dashboard.library import Library
from dashboard.pages import page_at
from dashboard.view import CONTEXT, Content, View
from loadstone.display.export import FORMATS, render
from loadstone.errors import LoadstoneError


def outlets() -> list[Content]:
    """Drawn with the buttons, or Dash would call back, with every upload, each time they appear."""
    return [dcc.Download(id="download"), html.Div(id="download-refusal", className="contents")]


def register(app: Dash, library: Library) -> None:
    @app.callback(
        Output("download", "data"),
        Output("download-refusal", "children"),
        Input({"download": ALL}, "n_clicks"),
        State(CONTEXT, "data"),
        State("request", "data"),
        prevent_initial_call=True,
    )
    def download(_: list, context: dict[str, str], request: dict[str, Any]) -> tuple:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update, None
        name, _dot, kind = ctx.triggered_id["download"].partition(".")
        page = page_at(context["path"])
        if page is None or name not in page.downloads:
            return no_update, None
        try:
            answer = page.downloads[name](View.restore(library, context, request["own"]))
            content = render(answer, kind, is_labelled=True)
        except LoadstoneError as error:
            return no_update, message(error, kind="error")
        return dcc.send_bytes(content, f"loadstone-{name}.{kind}", FORMATS[kind]), None
