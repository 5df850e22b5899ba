"""Fund: any followed ticker or file of returns, its alpha and its style."""

from dash import html

from dashboard.components.controls import switch
from dashboard.components.layout import action, cards, downloads, formula, heading, jump, opening
from dashboard.pages.fund import intake, results
from dashboard.view import Content, Page, View, settings_of
from loadstone.errors import LoadstoneError
from loadstone.market import Market


def render(view: View) -> Content:
    chooser, ticker = intake.chooser(view), view.get("ticker")
    if not (ticker or view.own.get("file")):
        invitation = "See whether a fund added value, and what it behaves like."
        return [opening("Fund", invitation), cards(chooser)]
    chosen = view.all("index")
    styles = ",".join(chosen) if len(chosen) > 1 else view.get("styles")
    try:
        series, indices = ticker or intake.fund_file(view), styles or intake.index_file(view)
        answer = view.ask(Market.fund, ticker=series, styles=indices)
    except LoadstoneError as error:
        problem = intake.problem(view, error)
        return [opening("Fund", "This cannot be analysed yet."), problem, cards(chooser)]
    is_followed = ticker and "indices" not in view.own
    actions = [
        switch(view, Market.fund, "start", {"": "This window", "first": "All history"}),
        jump(view, "another", "Another fund"),
        *(downloads(view, Market.fund, ticker=ticker, styles=styles)[:1] if is_followed else []),
        action("Print", "print"),
        formula(view, "fund"),
    ]
    return [
        opening(f"Fund · {answer.name}", answer.headline, *actions),
        results.tiles(view, answer),
        cards(
            *results.regression(view, answer),
            *results.style(view, answer),
            html.Div(heading("Another fund", "another"), className="contents no-print"),
            chooser,
        ),
    ]


PAGE = Page("/fund", "Fund", render, settings=settings_of(Market.fund), register=intake.register)
