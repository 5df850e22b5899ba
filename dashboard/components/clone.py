"""The clone of a fund or of a portfolio."""

from typing import Any

from dash import html

from dashboard.components.controls import pick, toolbar, typed
from dashboard.components.layout import card, explained, formula, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.market import Market

_COUNTS = {str(n): str(n) for n in range(1, 5)}


def clone_card(view: View, original: Any) -> Content:
    """``original`` is a ticker, a history or holdings. A bad option leaves its control in place."""

    # Named after the fund, so that its fee does not follow the visitor to the next one.
    fee = "-".join(filter(None, ["fee", view.get("ticker") or view.get("column")]))

    def body() -> Content:
        answer = view.ask(Market.clone, original=original, fee=view.get(fee))
        links = {each: view.link("/fund", ticker=each) for each in answer.weights.index}
        earlier = table(answer.clone_trials, measures=answer.measures)
        trials = [html.Summary(answer.measures["clone_trials"].label), earlier]
        words = [
            html.P(answer.headline),
            table(answer.clone_funds, links, answer.measures),
            html.P(" ".join(answer.said("lead", "yardstick"))),
            small(" ".join(answer.said("left_out", "fees", "costs"))),
            html.Details(trials) if len(answer.clone_trials) else None,
        ]
        chart: Content = answer.chart()
        return html.Div([html.Div(words), html.Div(chart)], className="halves")

    return card(
        "Could cheap index funds do the same?",
        explained(body),
        toolbar(pick(view, Market.clone, "funds", _COUNTS), typed(view, fee, "Its fee", "0.75%")),
        actions=[formula(view, "clones")],
        span=12,
        anchor="clone",
    )
