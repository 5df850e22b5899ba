"""Fund: any followed ticker or file of returns, its alpha and its style."""

from typing import Any

from dash import html

from dashboard.components.clone import clone_card
from dashboard.components.controls import switch, ticker_labels
from dashboard.components.fetching import fetch_button
from dashboard.components.folds import folded
from dashboard.components.layout import (
    action,
    cards,
    download_button,
    download_link,
    formula,
    heading,
    jump,
    opening,
)
from dashboard.pages.fund import intake, results
from dashboard.view import Content, Page, View, settings_of
from loadstone.data.factors import MODELS, MULTI_ASSET
from loadstone.errors import LoadstoneError
from loadstone.market import Market


def render(view: View) -> Content:
    if not (view.get("ticker") or view.own.get("file")):
        invitation = "See whether a fund added value, and what it behaves like."
        return [opening("Fund", invitation), cards(intake.chooser(view))]
    try:
        given = intake.given(view)
        answer = view.ask(Market.fund, **given)
    except LoadstoneError as error:
        problem = intake.problem(view, error)
        return [
            opening("Fund", "This cannot be analysed yet."),
            problem,
            cards(intake.chooser(view)),
        ]
    actions = [
        switch(view, Market.fund, "start", {"": "This window", "first": "All history"}),
        jump(view, "another", "Another fund"),
        *(_export(view, kind, given) for kind in ("xlsx", "html")),
        action("Print", "print"),
        formula(view, "fund"),
    ]
    return [
        opening(_title(view, answer.name), answer.headline, *actions),
        intake.series_picker(view),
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
            html.Div(heading("Another fund"), className="contents no-print"),
            intake.chooser(view, is_answered=True),
        ),
    ]


def _title(view: View, name: str) -> str:
    names = ticker_labels(view) if view.get("ticker") else {}
    return f"Fund · {names.get(name, name)}"


def _export(view: View, kind: str, given: dict[str, Any]) -> Content:
    """A link where an address can say it all. Files go in a request's body instead."""
    if all(isinstance(each, str | None) for each in given.values()):
        return download_link(view, Market.fund, kind, **given)
    return download_button("fund", kind)


PAGE = Page(
    "/fund",
    "Fund",
    render,
    rank="yours",
    settings=settings_of(Market.fund),
    suits_model=True,
    needs=Market.factors,
    downloads={"fund": lambda view: view.ask(Market.fund, **intake.given(view))},
    register=intake.register,
)
