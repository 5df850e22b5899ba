"""From an address to its page. The address holds the whole view, so links and Back work."""

import logging
import traceback
from collections.abc import Callable
from typing import Any

import orjson
from dash import (
    MATCH,
    ClientsideFunction,
    Dash,
    Input,
    Output,
    State,
    ctx,
    html,
    no_update,
    set_props,
)
from flask import Response, abort, request
from pydantic import BaseModel, ValidationError

from dashboard import downloads, shell
from dashboard.components.control_bar import control_bar, corrections
from dashboard.components.fetching import fetch_remedy
from dashboard.components.layout import explained, message
from dashboard.glossary import with_terms
from dashboard.http import PAGE_ROUTE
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


class _Wanted(BaseModel):
    path: str
    query: str
    own: dict[str, Any]


def register(app: Dash, library: Library) -> None:
    cache = ViewCache()

    @app.server.post(PAGE_ROUTE)
    def show_page() -> Response:
        try:
            wanted = _Wanted.model_validate(request.get_json())
        except ValidationError:
            abort(400, "The body must give a path, a query and what the visitor brought.")
        parts = zip(("page", "controls", "context"), _parts(library, wanted, cache), strict=True)
        return Response(as_json(dict(parts)), mimetype="application/json")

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
            return cache.get(view, name, lambda: with_terms(page.sections[name](view)))

        return explained(section, "Not available", span=12)

    @app.callback(
        Output("banners", "children"),
        Output("watch", "interval"),
        Output("watch", "disabled"),
        Input("watch", "n_intervals"),
        Input("watched", "data"),
        State(CONTEXT, "data"),
    )
    def watch_data(
        _ticks: int | None, _watched: str | None, context: dict[str, str] | None
    ) -> tuple:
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
        ClientsideFunction("requests", "receive"),
        Output("page", "children"),
        Output("controls", "children"),
        Output(CONTEXT, "data"),
        Input("request", "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("requests", "renew"),
        Output("request", "data"),
        Input(HOLDINGS, "data"),
        Input(UPLOAD, "data"),
        Input("revision", "data"),
    )
    app.clientside_callback(
        ClientsideFunction("loadstone", "pageShown"),
        Output("watched", "data"),
        Input(CONTEXT, "data"),
        State("watched", "data"),
    )


def _parts(library: Library, wanted: _Wanted, cache: ViewCache) -> tuple[Content, Content, Any]:
    """The page, the controls above it, and the context that its callbacks need."""
    try:
        view = View(
            library.current(), wanted.path[:200], wanted.query[:_LONGEST_ADDRESS], wanted.own
        )
    except LoadstoneError as error:
        return _refusal("No data to show", error), None, None
    context = view.context | {"revision": _revision(view.dataset, view.path)}
    dates, page = shell.data_dates(view), page_at(view.path)
    if page is None:
        return _refusal("Page not found", "There is no page at this address."), dates, context
    if len(wanted.query) > _LONGEST_ADDRESS:
        return _refusal("This view cannot be shown", "The address is too long."), dates, context
    used, reasons = within_reach(view, page)

    def draw() -> Content:
        said = corrections(used, page, reasons)
        outlets = downloads.outlets() if page.downloads else []
        return [*([message(said)] if said else []), *outlets, *with_terms(page.render(used))]

    return _page(view, page, draw, cache), [*control_bar(used, page), dates], context | used.context


def _revision(dataset: Dataset, path: str) -> str:
    """A refresh that fails changes no answer, but it does change the page about the data."""
    is_about_data = page_at(path) is data.PAGE
    return revision(dataset) + (data.attempt_mark(dataset) if is_about_data else "")


def _page(view: View, page: Page, draw: Callable[[], Content], cache: ViewCache) -> Content:
    try:
        if view.own or not page.is_cached:
            return orjson.Fragment(as_json(draw()))
        return cache.get(view, "page", draw)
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
