"""Serving the dashboard, with a stand-in for the data while there is none."""

import atexit
import errno
import logging
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from loadstone.errors import InvalidInputError, LoadstoneError, SnapshotError
from loadstone.store.store import Store, data_folder
from loadstone.version import __version__
from loadstone_cli import fetching
from loadstone_cli.nightly import needs_download, run_nightly
from loadstone_cli.options import Data
from loadstone_cli.upkeep import PIPELINE

if TYPE_CHECKING:
    from flask import Flask

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8050
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(envvar="PORT", min=0, max=65535, help="The port to listen on.")]


def serve(
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    allow_fetch: Annotated[
        bool, typer.Option("--allow-fetch", help="Let visitors add tickers from Yahoo.")
    ] = False,
    data: Data = None,
) -> None:
    """Serve the dashboard. It downloads nothing, unless you allow it.

    Example: loadstone serve --host 0.0.0.0 --port 8000
    """
    _run(_listen(host, port), create_server(data, host, allow_fetch))


def demo(
    simulated: Annotated[bool, typer.Option("--simulated", help="500 fictional stocks.")] = False,
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    data: Data = None,
) -> None:
    """Serve the 20-stock sample, apart from your own data.

    Example: loadstone demo --simulated
    """
    _run(_listen(host, port), _server(host, _demo_store("simulated" if simulated else "sample")))


def serve_and_refresh(host: str, port: int, data: Path | None) -> None:
    """Child processes keep the download fresh. Until there is one, the sample stands in."""
    listener, store = _listen(host, port), Store(data_folder(data))
    store.require_own_files()
    if is_new := store.current_id() is None:
        news = "No data yet: downloading the S&P 500, and showing the sample meanwhile."
        print(news, file=sys.stderr)
    nightly = ([*PIPELINE, "--data", str(store.folder)], lambda: needs_download(store), sys.stderr)
    threading.Thread(target=run_nightly, args=nightly, daemon=True).start()
    stand_in = [_demo_store("sample")] if is_new else []
    _run(listener, _server(host, store, *stand_in, may_fetch=True))


def create_server(
    data: Path | None = None, host: str = DEFAULT_HOST, allow_fetch: bool = False
) -> "Flask":
    """The WSGI application on a data folder, which it only reads unless fetching is allowed."""
    folder = data_folder(data)
    real, readable = Store(folder), Store.to_read(folder)
    stand_in = readable if readable.current_id() else _demo_store("sample")
    return _server(host, real, stand_in, may_fetch=allow_fetch or fetching.is_allowed())


def _server(host: str, *stores: Store, may_fetch: bool = False) -> "Flask":
    from dashboard.app import create_app

    fetch = partial(fetching.fetch_tickers, stores[0].folder) if may_fetch else None
    tour = partial(_demo_store, "simulated") if stores[1:] else None
    return create_app(*stores, hosts=[host], fetch=fetch, tour=tour).server


def _demo_store(source: str) -> Store:
    """Demos are rebuilt at will, so they live in the cache and never among the user's data."""
    from loadstone.data.dataset import Dataset
    from loadstone.data.risk_forecasts import FAILED, risk_state
    from loadstone.store.cache import cache_folder
    from pipeline.refresh import refresh

    try:
        folder = cache_folder("demo")
    except OSError as error:
        raise SnapshotError(
            f"Cannot write the {source} data ({error}): set LOADSTONE_CACHE to a writable folder."
        ) from error
    store = Store.for_source(folder, source)
    with suppress(LoadstoneError):
        kept = store.latest()
        is_coming = risk_state(Dataset(kept, store)).status != FAILED
        if kept.manifest.product_version == __version__ and is_coming:
            return store
    dataset = Dataset(refresh(source, folder).snapshot, store)
    command, quiet = [*PIPELINE, "--data", str(folder), "--from", source], subprocess.DEVNULL
    child = subprocess.Popen([*command, "--risk-only"], stdin=quiet, stdout=quiet, stderr=quiet)
    atexit.register(child.terminate)
    # The dashboard loads while the build starts, so that its first page can promise the models.
    import dashboard.app  # noqa: F401

    while child.poll() is None and risk_state(dataset).status == FAILED:
        time.sleep(0.05)
    return store


def _listen(host: str, port: int) -> socket.socket:
    """Take the port before any slow work, so that a clash is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InvalidInputError(
                f"Port {port} is in use: choose another with --port."
            ) from error
        raise InvalidInputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error


def _run(listener: socket.socket, server: "Flask") -> None:
    import waitress

    from dashboard.http import MAX_REQUEST_BYTES
    from dashboard.turns import THREADS

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host, port = listener.getsockname()[:2]
    print(f"Loadstone is at http://{host}:{port} (Ctrl-C stops it).", file=sys.stderr, flush=True)
    # Waitress spools large bodies to disk, and holdings must never go there.
    waitress.serve(
        server,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=MAX_REQUEST_BYTES,
        inbuf_overflow=2 * MAX_REQUEST_BYTES,
        outbuf_overflow=2 * MAX_REQUEST_BYTES,
    )
