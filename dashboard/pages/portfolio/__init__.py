"""Portfolio: what the visitor owns, what it could do to them, and what a trade would change."""

from dash import html

from dashboard.components.layout import (
    action,
    cards,
    download_button,
    formula,
    heading,
    message,
    opening,
)
from dashboard.pages.portfolio import deciding, depth, intake, overview
from dashboard.pages.portfolio.book import Book, open_book
from dashboard.pages.portfolio.unknown import remedies
from dashboard.view import Content, Page, View, component, settings_of
from loadstone.display.export import render as exported
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.research import Comparison


def render(view: View) -> Content:
    if "rows" not in view.own:
        invitation = "See what you own, what it could do to you, and what a trade would change."
        return [opening("Portfolio", invitation), cards(intake.card(span=8), intake.kept(None, 4))]
    try:
        book = open_book(view)
    except LoadstoneError as error:
        return _arranged(view, _refusal(view, error), None, None, [intake.kept(None)])
    below = [*deciding.comparison(book), depth.returns(book)]
    return [
        *_arranged(view, _first_screen(book), deciding.edits(book), deciding.hedge(book), below),
        cards(depth.more(book)),
        component("Paper", html=exported(book.answer, "html").decode()),
    ]


def _arranged(
    view: View, above: list[Content], edits: Content, beside: Content, below: list[Content]
) -> list[Content]:
    """The editor keeps its place whatever surrounds it, or a redraw would close the open cell."""
    return [
        html.Div(above, className="contents"),
        cards(intake.editor(view, edits, is_refused=beside is None), beside),
        cards(*below),
        intake.other_holdings(is_open=beside is None),
    ]


def _refusal(view: View, error: LoadstoneError) -> list[Content]:
    rows = [row for row in view.own["rows"] if isinstance(row, dict)]
    names = {str(row.get("ticker") or row.get("name")): str(row.get("name") or "") for row in rows}
    reset = html.A("Reset the options", href=view.path, className="button") if view.query else None
    return [
        opening("Portfolio", "These holdings cannot be analysed yet."),
        message(error, *remedies(view, names), reset, kind="error"),
    ]


def _first_screen(book: Book) -> list[Content]:
    actions = [
        *(download_button("portfolio", kind) for kind in ("html", "xlsx")),
        action("Print", "print"),
        formula(book.view, "capital"),
    ]
    return [
        opening("Portfolio", book.answer.readings["summary"], *actions),
        overview.tiles(book),
        *overview.cautions(book),
        cards(overview.owned(book), overview.at_risk(book)),
        heading("What would a trade change?", "trade"),
    ]


def _comparison(view: View) -> Comparison:
    if (both := open_book(view).comparison()) is None:
        raise LoadstoneError("There is nothing to compare the portfolio with.")
    return both


PAGE = Page(
    "/portfolio",
    "Portfolio",
    render,
    rank="yours",
    settings=settings_of(Market.portfolio),
    suits_model=True,
    downloads={"portfolio": lambda view: open_book(view).answer, "compare": _comparison},
    register=intake.register,
)
