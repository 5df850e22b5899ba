"""From an address to its page. The address holds the whole view, so links and Back work."""

import logging
import traceback
from typing import Any

import orjson
from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Dash,
    Input,
    Output,
    ctx,
    html,
    no_update,
    set_props,
)

from dashboard import shell
from dashboard.components.control_bar import control_bar, corrections
from dashboard.components.fetching import fetch_remedy
from dashboard.components.layout import explained, message
from dashboard.glossary import with_terms
from dashboard.library import Library
from dashboard.pages import data, page_at
from dashboard.usable import within_reach
from dashboard.view import CONTEXT, HOLDINGS, UPLOAD, Content, Page, View
from dashboard.view_cache import ViewCache, as_json, revision
from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import PENDING, risk_state
from loadstone.errors import LoadstoneError

log = logging.getLogger(__name__)

_LONGEST_ADDRESS = 4000
_BUSY_POLL_MS, _QUIET_POLL_MS = 1000, 60_000


def register(app: Dash, library: Library) -> None:
    cache = ViewCache()

    @app.callback(
        Output("page", "children"),
        Output("controls", "children"),
        Output(CONTEXT, "data"),
        Input("request", "data"),
        prevent_initial_call=True,
    )
    def show_page(request: dict[str, Any]) -> tuple:
        query = str(request["query"])
        try:
            view = View(
                library.current(),
                str(request["path"])[:200],
                query[:_LONGEST_ADDRESS],
                request["own"],
            )
        except LoadstoneError as error:
            return _refusal("No data to show", error), None, None
        context = view.context | {"revision": _revision(view.dataset, view.path)}
        dates, page = shell.data_dates(view), page_at(view.path)
        if page is None:
            return _refusal("Page not found", "There is no page at this address."), dates, context
        if len(query) > _LONGEST_ADDRESS:
            return _refusal("This view cannot be shown", "The address is too long."), dates, context
        used, reasons = within_reach(view, page)
        drawn, controls = _page(used, page, cache), [*control_bar(view, used, page), dates]
        if said := corrections(used, page, reasons):
            drawn = [message(said), *drawn]
        return drawn, controls, context | used.context

    @app.callback(
        Output({"section": MATCH, "part": "body"}, "children"),
        Input({"section": MATCH, "part": "context"}, "data"),
    )
    def show_section(context: dict[str, str]) -> Content:
        name = ctx.outputs_list["id"]["section"]

        def section() -> Content:
            view = View.restore(library, context)
            page = page_at(view.path)
            if page is None or name not in page.sections:
                return None
            return cache.get(view, name, lambda view: with_terms(page.sections[name](view)))

        return explained(section, "Not available", span=12)

    @app.callback(
        Output("banners", "children"),
        Output("watch", "interval"),
        Output("watch", "disabled"),
        Input("watch", "n_intervals"),
        Input(CONTEXT, "data"),
    )
    def watch_data(_: int | None, context: dict[str, str] | None) -> tuple:
        """Keeps the banners true, and redraws the whole page when its data is replaced."""
        try:
            dataset = library.current()
        except LoadstoneError:
            return None, _BUSY_POLL_MS, False
        context = context or {}
        if (latest := _revision(dataset, context.get("path", ""))) != context.get("revision"):
            set_props("revision", {"data": latest})
            return no_update, _BUSY_POLL_MS, False
        is_busy = library.is_standing_in(dataset) or risk_state(dataset).status == PENDING
        is_busy |= page_at(context.get("path", "")) is data.PAGE
        return shell.banners(library, dataset), _BUSY_POLL_MS if is_busy else _QUIET_POLL_MS, False

    app.clientside_callback(
        ClientsideFunction("loadstone", "requestPage"),
        Output("request", "data"),
        Input("address", "pathname"),
        Input("address", "search"),
        Input(HOLDINGS, "data"),
        Input(UPLOAD, "data"),
        Input("revision", "data"),
    )
    app.clientside_callback(
        ClientsideFunction("loadstone", "writeAddress"),
        Input({"param": ALL}, "value"),
        prevent_initial_call=True,
    )
    app.clientside_callback(ClientsideFunction("loadstone", "pageShown"), Input(CONTEXT, "data"))


def _revision(dataset: Dataset, path: str) -> str:
    """A refresh that fails changes no answer, but it does change the page about the data."""
    return revision(dataset) + (data.attempt_mark(dataset) if page_at(path) is data.PAGE else "")


def _page(view: View, page: Page, cache: ViewCache) -> Content:
    try:
        if view.own or not page.is_cached:
            return orjson.loads(as_json(with_terms(page.render(view))))
        return cache.get(view, "page", lambda view: with_terms(page.render(view)))
    except LoadstoneError as error:
        return _refusal("This view cannot be shown", error, page.path, fetch_remedy(view, error))
    except Exception as error:
        # An exception's message can quote a holding, so only where it arose is logged.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error(
            "Could not draw %s: %s\n%s",
            page.path,
            type(error).__name__ if view.own else repr(error),
            where,
        )
        return _refusal("Something went wrong", "The server's log has the details.", page.path)


def _refusal(title: str, reason: object, start: str = "/", remedy: Content = None) -> Content:
    again = html.A("Start again with the defaults", href=start, className="button")
    return [html.H1(title), message(reason, remedy, again, kind="error")]
