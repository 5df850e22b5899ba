"""Fund: any followed ticker or file of returns, its alpha and its style."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.components.clone import clone_card
from dashboard.components.controls import switch, ticker_labels
from dashboard.components.fetching import fetch_button
from dashboard.components.folds import folded
from dashboard.components.layout import action, cards, formula, heading, jump, message, opening
from dashboard.library import Library
from dashboard.pages.fund import intake, results
from dashboard.view import CONTEXT, Content, Page, View, settings_of
from loadstone.data.factors import MODELS, MULTI_ASSET
from loadstone.display import export
from loadstone.errors import LoadstoneError
from loadstone.market import Market

_EXPORTS = {"xlsx": "Excel", "html": "Report"}


def render(view: View) -> Content:
    chooser = intake.chooser(view)
    if not (view.get("ticker") or view.own.get("file")):
        invitation = "See whether a fund added value, and what it behaves like."
        return [opening("Fund", invitation), cards(chooser)]
    try:
        given = intake.given(view)
        answer = view.ask(Market.fund, **given)
    except LoadstoneError as error:
        problem = intake.problem(view, error)
        return [opening("Fund", "This cannot be analysed yet."), problem, cards(chooser)]
    actions = [
        switch(view, Market.fund, "start", {"": "This window", "first": "All history"}),
        jump(view, "another", "Another fund"),
        *(_export(view, kind, given) for kind in _EXPORTS),
        action("Print", "print"),
        formula(view, "fund"),
    ]
    return [
        opening(_title(view, answer.name), answer.headline, *actions),
        intake.series_picker(view),
        dcc.Download(id="fund-download"),
        html.Div(id="fund-refusal", className="contents"),
        None if answer.model_fits else fetch_button(view, MODELS[MULTI_ASSET].funds),
        results.tiles(view, answer),
        cards(
            *results.regression(view, answer),
            *results.style(view, answer),
            folded(
                view,
                "cheaper",
                "A cheap clone",
                "The index funds that would do the same, and the fee that they would save.",
                lambda: clone_card(view, given["ticker"]),
            ),
            html.Div(heading("Another fund", "another"), className="contents no-print"),
            chooser,
        ),
    ]


def _title(view: View, name: str) -> str:
    names = ticker_labels(view) if view.get("ticker") else {}
    return f"Fund · {names.get(name, name)}"


def _export(view: View, kind: str, given: dict[str, Any]) -> Content:
    """A link where an address can say it all. Files go in a request's body instead."""
    if all(isinstance(each, str | None) for each in given.values()):
        address = view.download(Market.fund, kind, **given)
        return html.A(_EXPORTS[kind], href=address, className="button", download="")
    return html.Button(_EXPORTS[kind], id={"fund-export": kind}, className="button")


def register(app: Dash, library: Library) -> None:
    intake.register(app)

    @app.callback(
        Output("fund-download", "data"),
        Output("fund-refusal", "children"),
        Input({"fund-export": ALL}, "n_clicks"),
        State(CONTEXT, "data"),
        State("request", "data"),
        prevent_initial_call=True,
    )
    def export_own(_: list, context: dict[str, str], request: dict[str, Any]) -> tuple:
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        kind = ctx.triggered_id["fund-export"]
        try:
            view = View.restore(library, context, request["own"])
            content = export.render(view.ask(Market.fund, **intake.given(view)), kind, None)
        except LoadstoneError as error:
            return no_update, message(error, kind="error")
        return dcc.send_bytes(content, f"loadstone-fund.{kind}"), None


PAGE = Page(
    "/fund",
    "Fund",
    render,
    rank="yours",
    settings=settings_of(Market.fund),
    suits_model=True,
    needs=Market.factors,
    register=register,
)
