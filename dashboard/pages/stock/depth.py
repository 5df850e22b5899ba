"""The back of the Deep Dive: what drove the return, and how far to trust the fit."""

from dashboard.components.layout import card, download_link, explained, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.display.figures.bars import split_bars
from loadstone.display.measures import show
from loadstone.market import Market
from loadstone.research import Stock

_LOADING_FOR = {"Beta": "beta", "Small size": "smb", "Value": "hml", "Momentum": "wml"}


def cards(view: View, answer: Stock) -> list[Content]:
    total = show("return_split", answer.return_split.sum())
    inputs = download_link(
        view, Market.stock, "csv", "Regression inputs", ticker=answer.ticker, table="inputs"
    )
    return [
        card(
            "Where the return came from",
            split_bars("The window's return, by source", answer.return_split, "return_split"),
            reading=f"The parts add up to its return of {total} over the months fitted.",
        ),
        card(
            "What explains its variance",
            split_bars("Shares of R² by factor", answer.r2_shares, "r2_shares"),
            reading=f"The shares add up to its R² of {show('r2', answer.estimates['r2'])}.",
        ),
        explained(lambda: _exposures(view, answer.ticker), "Exposures from characteristics"),
        explained(lambda: _macro(view, answer.ticker), "Macro sensitivities"),
        card(
            "How far to trust the fit",
            table(answer.diagnostics.drop(columns="statistic")),
            small(f"The return of {answer.influential_period} changes the estimates most:"),
            table(answer.sensitivity),
            actions=[inputs],
        ),
        card(
            "Best single hedges",
            table(answer.hedges, {each: view.stock_link(each) for each in answer.hedges.index}),
            reading=answer.readings["hedges"],
        ),
    ]


def _exposures(view: View, ticker: str) -> Content:
    exposures = view.ask(Market.exposures, ticker=ticker)
    rows = exposures.exposures.drop(columns="family")
    counterparts = rows.index.map(_LOADING_FOR)
    beside = view.ask(Market.stock, ticker=ticker).estimates.reindex(counterparts).to_numpy(float)
    return card(
        "Exposures from characteristics",
        table(
            rows.assign(estimate=beside),
            estimate="Regression loading",
            percentile="Members with less",
        ),
        small(exposures.readings["method"]),
        reading=exposures.headline,
    )


def _macro(view: View, ticker: str) -> Content:
    macro = view.ask(Market.macro, ticker=ticker, universe=None)
    rows = macro.sensitivities.drop(columns=["subject", "macro_r2"])
    meanings = small(macro.readings["meanings"])
    return card("Macro sensitivities", table(rows), meanings, reading=macro.headline)
