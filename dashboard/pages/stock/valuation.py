"""The Deep Dive's cost of equity, which is worked out only once it is opened."""

from dash import html

from dashboard.components.controls import pick, pick_many, ticker_labels, toolbar, typed
from dashboard.components.folds import folded
from dashboard.components.layout import (
    card,
    download_link,
    explained,
    formula,
    notes,
    small,
    tile,
    tiles,
)
from dashboard.components.tables import table
from dashboard.view import Content, View, question_of
from loadstone.market import Market

_ANCHOR, _TITLE = "cost-of-equity", "Cost of equity"
_RATES = {
    "date": "YYYY-MM-DD",
    "premium": "5%",
    "risk_free": "Ten-year yield",
    "tax": "US federal",
    "debt_ratio": "Its own",
}
_AMOUNTS = ("debt", "cash", "equity")


def section(view: View, ticker: str) -> Content:
    about = "For a valuation: the yearly return that shareholders would ask, from its beta or its "
    about += "peers'."
    return folded(view, _ANCHOR, _TITLE, about, lambda: _card(view, ticker))


def _card(view: View, ticker: str) -> Content:
    files = [
        download_link(view, Market.cost_of_equity, kind, label, ticker=ticker)
        for kind, label in (("html", "One-page exhibit"), ("xlsx", "Excel, with formulas"))
    ]
    return card(
        "By CAPM",
        *_controls(view, ticker),
        html.Div(explained(lambda: _result(view, ticker)), className="stack"),
        actions=[*files, formula(view, _ANCHOR)],
        span=12,
    )


def _controls(view: View, ticker: str) -> list[Content]:
    def box(name: str, placeholder: str, wide: bool = False) -> Content:
        title = question_of(Market.cost_of_equity).options.model_fields[name].title
        return typed(view, name, str(title), placeholder, wide)

    peers = pick_many(view, "peers", "Peers", ticker_labels(view), "Its sub-industry")
    weekly = pick(view, Market.cost_of_equity, "convention", default="weekly")
    amounts = toolbar(
        *(box(name, "Such as 45bn, or for a peer, PEP=44bn", wide=True) for name in _AMOUNTS)
    )
    return [
        toolbar(
            weekly if view.dataset.has_daily_prices and ticker in view.dataset.priced else None,
            *(box(name, placeholder) for name, placeholder in _RATES.items()),
            peers,
        ),
        html.Details(
            [html.Summary("Give debt, cash or market values yourself"), amounts],
            open=any(map(view.get, _AMOUNTS)),
            className="reading",
        ),
    ]


def _result(view: View, ticker: str) -> Content:
    answer = view.ask(Market.cost_of_equity, ticker=ticker)
    costs, companies = answer.brief_tables().values()
    links = {peer: view.link(f"/stock/{peer}", open=_ANCHOR) for peer in answer.peers.index}
    plot: Content = answer.chart()
    beside = [table(costs, measures=answer.measures), *map(small, answer.said("range", "weak"))]
    return [
        html.P(answer.headline),
        tiles(*(tile(each.label, each.value, each.detail) for each in answer.tiles())),
        html.Div([html.Div([plot]), html.Div(beside)], className="halves"),
        table(companies, links, answer.measures),
        small(" ".join(answer.said("peers", "levering"))),
        notes(answer.said("beta", "rates")),
    ]
