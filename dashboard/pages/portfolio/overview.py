"""The first screen: what the visitor owns, and what it could do to them."""

import pandas as pd
from dash import html

from dashboard.components import layout
from dashboard.components.controls import toolbar, typed
from dashboard.components.fetching import fetch_remedy
from dashboard.components.layout import card, message, small
from dashboard.components.tables import table
from dashboard.pages.portfolio.book import Book
from dashboard.pages.portfolio.unknown import remedies
from dashboard.view import Content, component
from loadstone.phrases import first_few
from loadstone.research import EXAMPLE_MIX, EXAMPLE_SHOCK, leading_figures, sector_chart

_LARGEST = 3


def problem(book: Book, place: str) -> Content:
    if (error := book.problems.get(place)) is None:
        return None
    return message(error, fetch_remedy(book.view, error), kind="error")


def tiles(book: Book) -> Content:
    leading = leading_figures(book.answer)
    return layout.tiles(*(layout.tile(each.label, each.value, each.detail) for each in leading))


def cautions(book: Book) -> list[Content]:
    """What was assumed, and what the figures leave out."""
    own = book.answer
    is_news = book.is_capital_guessed or not book.original
    assumed = ("remainder", "renamed", "currency", *["capital"] * is_news)
    said = [*book.view.own.get("warnings", ()), *own.said(*assumed)]
    shown = [message(" ".join(map(str, said)))] if said else []
    if len(rows := own.unmodelled):
        listed = table(
            rows.assign(reason=rows["reason"].str.replace("`", "")), measures=own.measures
        )
        named = first_few(rows.index, 5)
        summary = ". ".join([f"Not modelled: {named}", *own.said("near_matches")])
        why = html.Details([html.Summary(summary), listed])
        offers = remedies(book.view, rows["name"].to_dict())
        shown.append(html.Div([why, *offers], className="message left-out", id="left-out"))
    return shown


def owned(book: Book) -> list[Content]:
    own = book.answer
    left_out = own.unmodelled.rename("{} (not modelled)".format)
    lines = pd.concat([own.holdings, left_out])[["value", "weight"]].dropna(subset="weight")
    lines = lines.groupby(level=0).sum(min_count=1).sort_values("weight", key=abs, ascending=False)
    largest = lines.head(_LARGEST).dropna(axis=1)
    links = {
        each: book.view.stock_link(each) for each in largest.index if each in own.holdings.index
    }
    box = component("CapitalBox", stated=str(book.view.own.get("capital") or ""))
    classes = card(
        "What you own",
        own.chart(),
        table(largest, links, own.measures, ticker="Largest holdings"),
        small(" ".join(own.said("fee", "base"))),
        toolbar(box),
        problem(book, "capital"),
        span=4,
        anchor="owned",
        tucked="owned",
        is_asked=book.is_capital_guessed or "capital" in book.problems,
    )
    sectors = card(
        "Its US stocks, by sector",
        sector_chart(own) or small("It holds none."),
        reading=f"{own.readings['sectors']} The stocks inside any funds are counted too.".strip(),
        span=4,
        tucked="sectors",
    )
    return [classes, sectors]


def at_risk(book: Book) -> Content:
    own, view = book.answer, book.view
    title = "What it could do to you"
    benchmark = typed(
        view, "benchmark", "Benchmark", f"{view.dataset.data.benchmark}, or {EXAMPLE_MIX}"
    )
    if absent := own.said("no_risk", "forecast") if not own.risk_benchmark else []:
        parts = [toolbar(benchmark), problem(book, "benchmark"), message(" ".join(absent))]
        return card(title, *parts, span=4, anchor="at-risk")
    crises = own.replays[["replay_return", "gain", "replay_benchmark_return", "return_then"]]
    crises = crises.dropna(how="all").dropna(axis=1, how="all")
    return card(
        title,
        toolbar(typed(view, "shock", "Suppose that", EXAMPLE_SHOCK), benchmark),
        problem(book, "benchmark"),
        problem(book, "shock") or html.P(own.readings["shock"]),
        table(
            crises,
            measures=own.measures,
            episode="Crisis",
            replay_return="If repeated",
            gain="In money",
        )
        if len(crises)
        else None,
        small(" ".join(own.said(*["replays"] * bool(len(crises)), "largest_risk"))),
        span=4,
        anchor="at-risk",
    )
