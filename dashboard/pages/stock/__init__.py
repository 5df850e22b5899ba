"""Deep Dive: one stock."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

import pandas as pd
from dash import html

from dashboard.components.folds import folded
from dashboard.components.layout import (
    action,
    capm_beside,
    card,
    cards,
    download_link,
    estimate_tile,
    formula,
    jump,
    listed,
    message,
    opening,
    tile,
    tiles,
)
from dashboard.components.tables import table
from dashboard.pages.stock import depth, evidence, valuation
from dashboard.view import Content, Page, View
from loadstone.data.membership import labels, universe_month
from loadstone.data.window import end_of_history
from loadstone.display.measures import show
from loadstone.errors import FormerMemberError, LoadstoneError, MissingDataError
from loadstone.market import Market
from loadstone.research import Stock
from loadstone.store.market_data import FUND_RETURNS, UNCLASSIFIED


def render(view: View) -> Content:
    try:
        ticker = ticker_of(view)
    except FormerMemberError as reason:
        return [opening("A former member", str(reason))]
    asked, view = view, _at_its_end(view, ticker)
    identity = labels(view.dataset, universe_month(view.dataset, view.settings)).loc[ticker]
    title = " · ".join(dict.fromkeys([ticker, *identity[identity != UNCLASSIFIED]]))
    try:
        answer = asked.ask(Market.stock, ticker=ticker)
    except MissingDataError as reason:
        if ticker not in view.dataset.priced and ticker not in view.dataset.monthly_only:
            return [opening(title, str(reason))]
        events = _events(asked.ask(Market.prices, ticker=ticker, vs=None, years=None).events)
        shown = cards(evidence.prices(asked, ticker, is_alone=True), events)
        return [opening(title, str(reason), _way_out(asked, ticker)), shown]
    actions = [
        jump(view, "conventions", "Why Yahoo differs"),
        download_link(view, Market.stock, "xlsx", ticker=ticker),
        action("Print", "print"),
        formula(view, "loadings"),
    ]
    flags = str(answer.estimates["flag"]).split(", ") if pd.notna(answer.estimates["flag"]) else []
    flag = ", ".join(each for each in flags if each != FUND_RETURNS)
    return [
        opening(title, answer.headline, *actions),
        message(" ".join(said)) if (said := answer.said("ended", "few", "source")) else None,
        message(f"Flagged in this window: {flag}. The price checks, under In depth, say more.")
        if flag
        else None,
        _tiles(view, answer),
        cards(
            *evidence.cards(view, answer),
            evidence.prices(asked, ticker),
            valuation.section(view, ticker),
            folded(
                view,
                "depth",
                "In depth",
                "Where its return came from, what else moves it, how to hedge it, and how far to "
                "trust the fit.",
                lambda: [*depth.cards(view, answer), _events(answer.events)],
            ),
        ),
    ]


def _way_out(view: View, ticker: str) -> Content:
    """A link to other settings, but only to those under which the stock has enough returns."""
    ways = {
        "Try six months of daily returns": view.here(frequency="daily", months="6"),
        "See its latest figures": view.here(end=[]),
        "See its latest six months": view.here(end=[], frequency="daily", months="6"),
    }
    for label, address in ways.items():
        with suppress(LoadstoneError):
            replace(view, query=urlsplit(address).query).ask(Market.stock, ticker=ticker)
            return html.A(label, href=address, className="button")
    return None


def _at_its_end(view: View, ticker: str) -> View:
    """So that every card of a company that is gone shows the months that it had."""
    end = end_of_history(view.dataset, ticker, view.settings)
    return replace(view, implied={"end": end}) if end else view


def ticker_of(view: View) -> str:
    """The address's ticker, or with none, the largest company."""
    if symbol := unquote(view.path.removeprefix("/stock").strip("/")):
        return view.dataset.ticker(symbol)
    stocks, caps = view.ask(Market.table).stocks, view.dataset.data.market_caps
    largest = [] if caps is None else caps["ticker"][caps["market_cap"].nlargest(1).index].tolist()
    return largest[0] if largest and largest[0] in stocks.index else stocks.index[0]


def _tiles(view: View, answer: Stock) -> Content:
    own, model = answer.estimates, view.settings.factor_model.label
    low, high = (show("beta", own[f"beta_forecast_{end}"]) for end in ("low", "high"))
    return tiles(
        estimate_tile(f"{model} beta", answer.terms, "beta"),
        None
        if view.settings.model == "capm"
        else estimate_tile("CAPM beta", answer.capm_terms, "beta"),
        tile(
            "Forecast beta",
            show("beta", own["beta_forecast"]),
            f"For the year ahead; 80% interval {low} to {high}"
            if pd.notna(own["beta_forecast"])
            else "It needs recent daily prices",
        ),
        estimate_tile("Alpha a year", answer.terms, "alpha_annual"),
        tile(
            f"{model} R²",
            show("r2", own["r2"]),
            listed(capm_beside(view, "r2", own["r2_capm"]), f"{own['n_obs']:,} returns"),
        ),
    )


def _events(events: pd.DataFrame) -> Content:
    if events.empty:
        return None
    return card("Price checks", table(events.head(30)), reading=f"{len(events)} recorded.", span=12)


PAGE = Page(
    "/stock",
    "Deep Dive",
    render,
    rank="core",
    takes_argument=True,
)
