"""The front of the Deep Dive: loadings, their history, peers and prices."""

from dash import html

from dashboard.components.controls import (
    pick_among,
    pick_many,
    switch,
    ticker_labels,
    toolbar,
    window_labels,
)
from dashboard.components.folds import mentions
from dashboard.components.layout import (
    card,
    download_link,
    downloads,
    explained,
    formula,
    message,
    small,
)
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.display.figures.distributions import among_peers
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.measures import measure
from loadstone.market import Market
from loadstone.palette import BLUE, VERMILION
from loadstone.research import ALL_YEARS, Stock

_BACK = {str(n): f"{n} years" for n in (3, 5, 10)}
_YEARS = {"1": "1 year", **_BACK, str(ALL_YEARS): "All"}


def cards(view: View, answer: Stock) -> list[Content]:
    return [
        _path(view, answer.ticker),
        _loadings(view, answer),
        _against_market(view, answer),
        _peers(view, answer),
        _conventions(view, answer),
    ]


def _loadings(view: View, answer: Stock) -> Content:
    return card(
        "Loadings with 95% intervals",
        answer.chart(),
        table(answer.terms[["estimate", "t", "p"]]),
        reading=answer.readings["alpha"],
        span=4,
        tucked="loadings",
    )


def _against_market(view: View, answer: Stock) -> Content:
    market, own = answer.inputs["mkt_rf"], answer.inputs["excess_return"]
    alpha, beta = answer.capm_terms["estimate"]
    alpha_per_period = alpha / view.settings.sampling.per_year
    is_extreme = market.index.astype(str) == answer.influential_period
    traces = [
        dots(market[~is_extreme], own[~is_extreme], BLUE),
        dots(
            market[is_extreme],
            own[is_extreme],
            VERMILION,
            f"Most influential: {answer.influential_period}",
            size=9,
        ),
        straight_line(market, beta, alpha_per_period, f"CAPM fit, slope {beta:z.2f}", BLUE),
        straight_line(market, name="Beta of 1"),
    ]
    x, y = ("alpha_annual", "Market less cash"), ("alpha_annual", f"{answer.ticker} less cash")
    plot = scatter(traces, x, y, height=380)
    return card(
        "Returns against the market's",
        plot,
        reading=f"Each dot is a {view.settings.sampling.period}.",
        tucked="against-market",
    )


def _path(view: View, ticker: str) -> Content:
    settings, model = view.settings, view.settings.factor_model
    factor = view.one_of("factor", model.loadings, "beta")
    # A window that was chosen for daily returns may be too short for monthly ones.
    lengths = window_labels(settings)
    months = view.one_of("window", lengths, str(settings.months))
    stated = {"ticker": ticker, "factor": factor, "months": months, "vs": view.all("over")}

    back = int(view.get("back")) if view.get("back") in _BACK else None

    def plot() -> Content:
        moved = view.ask(Market.history, **stated)
        parts: list[Content] = [moved.chart(back), small(" ".join([moved.headline, *moved.notes]))]
        return html.Div(parts)

    groups = {"industry": "Its sub-industry", "sector": "Its sector"}
    controls = toolbar(
        pick_among(
            view, "factor", "Loading", {n: measure(n).label for n in model.loadings}, "beta"
        ),
        pick_among(view, "window", "Each point fits", {"": "The window"} | lengths, ""),
        pick_among(view, "back", "Show", {"": "All years"} | _BACK, ""),
        pick_many(view, "over", "Compare", groups | ticker_labels(view), "Up to five more"),
    )
    return card(
        f"{model.label} beta through time"
        if factor == "beta"
        else f"{measure(factor).label} through time",
        controls,
        explained(plot),
        actions=[
            switch(view, Market.history, "path"),
            download_link(view, Market.history, "xlsx", **stated),
        ],
        span=8,
    )


def _conventions(view: View, answer: Stock) -> Content:
    return card(
        "Why Yahoo or Bloomberg shows another beta",
        table(answer.betas),
        reading=answer.readings["conventions"],
        actions=[formula(view, "forecast-beta")],
        anchor="conventions",
        tucked="conventions",
    )


def _peers(view: View, answer: Stock) -> Content:
    own, others = answer.estimates, answer.peers
    if others.empty:
        return card("Among its sector", message(answer.readings["peers"]))
    listing = html.A(
        "List them", href=view.link("/industries", group=own["sector"]), className="button quiet"
    )
    return card(
        f"Among {own['sector']}",
        among_peers(own, others, view.settings.factor_model.loadings, view.stock_links),
        reading=answer.readings["peers"],
        actions=[listing],
        tucked="peers",
    )


def prices(view: View, ticker: str, is_alone: bool = False) -> Content:
    def plot() -> Content:
        answer = view.ask(Market.prices, ticker=ticker)
        if ticker not in (indexed := answer.prices) or indexed.empty:
            return message(answer.headline)
        chart: Content = answer.chart()
        return html.Div([chart, *map(small, answer.notes)])

    years = switch(view, Market.prices, "years", _YEARS)
    others = pick_many(view, "vs", "Compare with", ticker_labels(view), "Up to five more")
    return card(
        f"Price against {view.dataset.data.benchmark}",
        toolbar(years, others),
        explained(plot),
        actions=downloads(view, Market.prices, ticker=ticker),
        span=12 if is_alone else 6,
        tucked=None if is_alone else "prices",
        is_asked=mentions(view, "vs", "years"),
    )
