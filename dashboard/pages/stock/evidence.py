"""The front of the Deep Dive: loadings, their history, peers and prices."""

from dash import html

from dashboard.components.controls import pick_many, switch, ticker_labels, toolbar
from dashboard.components.layout import card, downloads, explained, formula, message, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.display.figures.bars import interval_plot
from loadstone.display.figures.base import axis, colour_of, dates, rule
from loadstone.display.figures.distributions import among_peers
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.figures.series import band, growth_axis, line, lines, over_time
from loadstone.display.measures import measure
from loadstone.market import Market
from loadstone.palette import BLUE, VERMILION
from loadstone.research import Stock


def cards(view: View, answer: Stock) -> list[Content]:
    return [
        _loadings(view, answer),
        _against_market(view, answer),
        *_paths(view, answer),
        _conventions(view, answer),
        _peers(view, answer),
    ]


def _loadings(view: View, answer: Stock) -> Content:
    fits = {view.settings.factor_model.label: answer.terms, "CAPM": answer.capm_terms}
    return card(
        "Loadings with 95% intervals",
        interval_plot(f"{answer.ticker}'s loadings and their intervals", fits),
        table(answer.terms.drop(columns="se")),
        reading=answer.readings["alpha"],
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
        straight_line(market, beta, alpha_per_period, f"CAPM fit, slope {beta:.2f}", BLUE),
        straight_line(market, name="Beta of 1"),
    ]
    x, y = ("alpha_annual", "Market less cash"), ("alpha_annual", f"{answer.ticker} less cash")
    plot = scatter(traces, x, y, height=380)
    return card(
        "Returns against the market's",
        plot,
        reading=f"Each dot is a {view.settings.sampling.period}.",
    )


def _paths(view: View, answer: Stock) -> list[Content]:
    moved, model = view.ask(Market.history, ticker=answer.ticker), view.settings.factor_model
    path, reading, control = moved.path, moved.headline, [switch(view, Market.history, "path")]
    title = f"{model.label} beta through time"
    if path.empty:
        return [card(title, message(reading), actions=control, span=12)]
    x, beta, others = dates(path.index), path["beta"], model.loadings[1:]
    traces = [line(x, beta, "Beta", BLUE) | {"showlegend": False}]
    if "beta_margin" in path:
        width = path["beta_margin"]
        traces = [*band(x, beta - width, beta + width, "", BLUE), *traces]
    plot = over_time(title, traces, axis("beta"), [rule("y", 1)])
    first = card(title, plot, reading=reading, actions=control, span=6 if others else 12)
    if not others:
        return [first]
    traces = lines(
        path[others], {n: measure(n).label for n in others}, [colour_of(n) for n in others]
    )
    title = "The other loadings through time"
    plot = over_time(title, traces, axis("beta"), [rule("y", 0)])
    return [
        first,
        card(
            title,
            plot,
            reading="From the same fits, with all factors together.",
            actions=downloads(view, Market.history, ticker=answer.ticker),
        ),
    ]


def _conventions(view: View, answer: Stock) -> Content:
    return card(
        "Why Yahoo or Bloomberg shows another beta",
        table(answer.betas),
        reading=answer.readings["conventions"],
        actions=[formula(view, "forecast-beta")],
        anchor="conventions",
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
    )


def prices(view: View, ticker: str) -> Content:
    def plot() -> Content:
        answer = view.ask(Market.prices, ticker=ticker)
        if ticker not in (indexed := answer.prices) or indexed.empty:
            return message(answer.headline)
        y = growth_axis(indexed, f"{indexed.index[0]:%Y-%m-%d} = 100")
        chart: Content = over_time("Prices indexed to 100", lines(indexed), y, height=320)
        return html.Div([chart, *map(small, answer.said("monthly"))])

    years = switch(view, Market.prices, "years", {"1": "1 year", "3": "3 years", "5": "5 years"})
    others = pick_many(view, "vs", "Compare with", ticker_labels(view), "Up to five more")
    return card(
        f"Price against {view.dataset.data.benchmark}",
        toolbar(years, others),
        explained(plot),
        actions=downloads(view, Market.prices, ticker=ticker),
        span=12,
    )
