"""Below the decisions: where the return came from, and the parts that wait to be opened."""

from functools import partial

import pandas as pd
from dash import html

from dashboard.components.clone import clone_card
from dashboard.components.controls import shortcuts, toolbar, typed
from dashboard.components.folds import folded, mentions
from dashboard.components.layout import card, formula, message, notes
from dashboard.components.tables import grid, table
from dashboard.pages.portfolio.book import Book
from dashboard.pages.portfolio.overview import problem
from dashboard.view import Content
from loadstone.display.figures.bars import interval_plot, split_bars
from loadstone.readers.holdings import holdings_from_rows
from loadstone.research import return_chart

_LARGEST = 7


def returns(book: Book) -> Content:
    own, view = book.answer, book.view
    month = pd.Period(own.return_end, "M")
    spans = {
        "yesterday": "Last day",
        str(month): "This month",
        str(month - 3): f"Since {month - 3}",
        "": "A year",
    }
    controls = toolbar(
        shortcuts(view, "since", spans, view.get("since")),
        typed(view, "since", "From", "YYYY-MM-DD"),
        typed(view, "through", "Through", "The last close"),
    )
    caveats = notes(own.said("model", "cut_short", "hindsight", "gaps", "month_ends"))
    words = [html.P(" ".join(own.said("return", "estimated"))), caveats]
    plot: Content = return_chart(own)
    if "period" in book.problems:
        words, plot = [problem(book, "period")], None
    return card(
        "Where the return came from",
        html.Div([html.Div([controls, *words]), html.Div(plot)], className="halves"),
        span=12,
        actions=[formula(view, "attribution")],
        anchor="return",
        tucked="return",
        is_asked=mentions(view, "since", "through"),
    )


def _largest(parts: pd.Series) -> pd.Series:
    """The largest few, and the rest together, so that they still add up."""
    top = parts[parts.abs().nlargest(_LARGEST).index].sort_values(ascending=False)
    if len(parts) > len(top):
        top["Smaller factors"] = parts.drop(top.index).sum()
    return top


def _risk(book: Book) -> list[Content]:
    own, view = book.answer, book.view
    if absent := own.said("no_risk"):
        return [message(*absent)]
    factors = own.risk_by_factor
    titles = {
        "volatility_contribution": "Forecast volatility by factor",
        "tracking_error_contribution": "Forecast tracking error by factor",
    }
    exposures = factors.drop(columns="family").sort_values(list(titles)[1], ascending=False)
    charts = {title: split_bars(title, _largest(factors[n]), n) for n, title in titles.items()}
    return [
        *(card(title, chart, reading=own.readings["partial"]) for title, chart in charts.items()),
        card(
            "Risk by holding",
            grid(view, "holding-risk", own.risk_by_holding.drop(columns="name"), rows_shown=8),
        ),
        card(
            "Exposures",
            grid(view, "factor-risk", exposures, rows_shown=8),
            notes(own.said("forecasts", "sectors_first", "funds", "left_out")),
            reading=own.readings["exposures"],
        ),
        card("The shock, part by part", table(own.shocks.dropna(axis=1), measures=own.measures)),
        card(
            "Past crises, on today's exposures",
            table(own.replays.dropna(axis=1, how="all"), measures=own.measures),
            reading="A replay counts only what the factors did, and not each company's own news.",
        ),
    ]


def _holdings(book: Book) -> list[Content]:
    own = book.answer
    columns = ["name", "value", "weight", "beta_forecast", "gain", "return_contribution"]
    rows = own.holdings[columns].dropna(axis=1, how="all")
    return [
        card(
            "Largest first",
            grid(book.view, "holdings-grid", rows, book.view.stock_links, measures=own.measures),
            notes(own.said("shares", "fund_sectors", "fund_classes", "unknown_fees")),
            reading=" ".join(
                [f"Gains are from {own.return_start} to {own.return_end}.", *own.said("partial")]
            ),
            span=12,
        )
    ]


def _history(book: Book) -> list[Content]:
    own, view, names = book.answer, book.view, list(book.answer.loadings.index)
    fits = {"Portfolio": own.terms}
    if own.benchmark:
        fits[f"Less {own.benchmark}"] = own.active_terms
    drivers = own.holdings[["name", "weight", *(f"{name}_contribution" for name in names), *names]]
    return [
        card(
            "Loadings over the window",
            interval_plot("The portfolio's loadings, and their gap to the benchmark's", fits),
            notes(own.said("model", "short_histories")),
            reading=" ".join(own.said("history", "benchmark", "not_forecast")),
        ),
        card(
            "With 95% intervals",
            table(own.terms.drop(columns="se")),
            html.H3("What explained its variance"),
            split_bars("Shares of R² by factor", own.r2_shares, "r2_shares"),
        ),
        card(
            "Which holdings drove each loading",
            grid(view, "drivers", drivers, view.stock_links),
            reading="A holding adds its weight times its loading, and those sum to the total.",
            span=12,
        ),
    ]


def _clone(book: Book) -> list[Content]:
    return [clone_card(book.view, holdings_from_rows(book.settled))]


def more(book: Book) -> list[Content]:
    parts = (
        ("each-holding", "Each holding", "Its weight, forecast beta and gain.", _holdings),
        ("risk", "Sources of risk", "By factor and by holding, with past crises.", _risk),
        ("history", "Loadings in the past", "Over the window, with intervals.", _history),
        ("cheaper", "A cheap clone", "The index funds that would do the same.", _clone),
    )
    return [
        each
        for name, title, about, build in parts
        for each in folded(book.view, name, title, about, partial(build, book))
    ]
