"""The application factory."""

import gc
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from dash import Dash
from flask import Flask
from threadpoolctl import threadpool_limits

from dashboard import callers, downloads, fetching, health, http, routing, shell, turns
from dashboard.api import replies
from dashboard.files import ASSETS
from dashboard.library import Library
from dashboard.pages import PAGES
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.store.store import Store


class _Dash(Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        """Leave out Dash's polyfill, whose slow stand-ins for built-ins cost every chart time."""
        parts["scripts"] = re.sub(r"<script[^>]*/polyfill@[^>]*></script>", "", parts["scripts"])
        return super().interpolate_index(**parts)


def create_app(
    *stores: Store,
    hosts: Iterable[str] = (),
    fetch: fetching.Fetch | None = None,
    tour: Callable[[], Store] | None = None,
) -> Dash:
    """A dashboard on the first of ``stores`` that has data. It never writes to any of them.

    It answers to the names in ``hosts``, besides those of `dashboard.callers`. With
    ``fetch``, its pages offer to fetch the tickers that the data lacks. With ``tour``, a
    stand-in's banner offers the store that it builds.
    """
    # Our matrices are small, and the cores are better spent on other requests.
    threadpool_limits(1)
    library = Library(stores, tour)
    server = Flask("loadstone", static_folder=None)
    callers.register(server, hosts)
    turns.register(server)
    app = _Dash(
        "dashboard",
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        index_string=shell.index_page(may_fetch=fetch is not None),
        title="Loadstone",
        update_title="",
        suppress_callback_exceptions=True,
        add_log_handler=False,
        enable_mcp=False,
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
    )
    app.layout = shell.layout()
    routing.register(app, library)
    downloads.register(app, library)
    for page in PAGES:
        if page.register:
            page.register(app, library)
    replies.register(server, library)
    fetching.register(server, fetch)
    health.register(server, library)
    http.register(app)
    # So that the first visitor does not wait for the prices to be decoded.
    with suppress(LoadstoneError):
        Market(library.current()).summary(model="capm")
    # Otherwise every full collection walks all that was imported, in the middle of a request.
    gc.freeze()
    return app
