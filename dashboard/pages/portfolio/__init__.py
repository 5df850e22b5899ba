"""Portfolio: the loadings, return and risk of what the visitor owns."""

from contextlib import suppress

from dash import html

from dashboard.components.controls import toolbar
from dashboard.components.fetching import fetch_button
from dashboard.components.layout import action, cards, formula, jump, message, opening
from dashboard.pages.portfolio import exposures, intake, risk
from dashboard.view import Content, Page, View, settings_of
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.readers.holdings import holdings_from_rows
from loadstone.research import Portfolio

_SECTIONS = {
    "risk": "Risk",
    "loadings": "Loadings",
    "return": "Return",
    "what-if": "Crises and hedge",
}


def render(view: View) -> Content:
    if "rows" not in view.own:
        invitation = "See the loadings, return and risk of what you own."
        return [opening("Portfolio", invitation), cards(intake.card(span=12))]
    try:
        above, below = _results(view)
    except LoadstoneError as error:
        problem = message(error, exposures.reset_link(view) if view.query else None, kind="error")
        above, below = [opening("Portfolio", "These holdings cannot be analysed yet."), problem], []
    # The editor keeps its place whatever surrounds it, or a redraw would close the open cell.
    editing = cards(intake.editor(view), intake.card(span=4))
    return [html.Div(above, className="contents"), editing, cards(*below)]


def _answer(view: View) -> tuple[Portfolio, dict[str, str], dict[str, str]]:
    """With the options that were used. A shock or a month that cannot be spoils only its card."""
    holdings, failure = holdings_from_rows(view.own["rows"]), None
    for dropped in ((), ("shock",), ("since",), ("shock", "since")):
        stated = {"shock": view.get("shock", risk.USUAL_SHOCK)} | dict.fromkeys(dropped, "")
        try:
            own = view.ask(Market.portfolio, holdings=holdings, **stated)
            return own, stated, dict.fromkeys(dropped, str(failure))
        except LoadstoneError as error:
            failure = failure or error
    raise LoadstoneError(failure)


def _results(view: View) -> tuple[list[Content], list[Content]]:
    own, stated, problems = _answer(view)
    unedited = None
    if rows := view.own.get("original"):
        with suppress(LoadstoneError):
            unedited = view.ask(Market.portfolio, holdings=holdings_from_rows(rows), shock=None)
    workbook = view.download(Market.portfolio, "xlsx", **stated)
    actions = [action("Excel", "export-holdings", address=workbook), action("Print", "print")]
    above = [
        opening(
            "Portfolio", own.readings["summary"], *actions, formula(view, "portfolio-loadings")
        ),
        exposures.tiles(view, own, risk.tiles(own, unedited)),
        toolbar(*(jump(view, anchor, label) for anchor, label in _SECTIONS.items())),
        *(message(warning) for warning in view.own.get("warnings", ())),
        *map(message, own.said("gross", "remainder", "renamed", "currency")),
        exposures.unmodelled(own),
        fetch_button(view, own.unmodelled.index),
    ]
    below = [
        *risk.sources(view, own),
        *exposures.loadings(view, own),
        *exposures.returns(view, own, risk.attribution(view, own, problems.get("since"))),
        *risk.what_if(view, own, problems.get("shock"), exposures.hedge(view, own)),
    ]
    return above, below


PAGE = Page(
    "/portfolio",
    "Portfolio",
    render,
    settings=settings_of(Market.portfolio),
    register=intake.register,
)
