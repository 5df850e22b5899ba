"""The route behind the fetch button, which reports its progress as it goes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import orjson
from flask import Flask, Response, jsonify, request

from loadstone.store.market_data import is_ticker, yahoo_ticker

Fetch = Callable[[Sequence[str]], Iterator[dict[str, Any]]]
"""Adds tickers to the data. Its last report says what was `added`."""

MOST_AT_ONCE = 50
STREAM = "text/event-stream"
_LARGEST_BODY = 100_000
_NOT_ALLOWED = "This server downloads nothing: its operator can run `loadstone add`."


def register(server: Flask, fetch: Fetch | None) -> None:
    # A fetch holds one of the server's threads throughout.
    running = threading.Lock()

    @server.post("/fetch")
    def fetch_tickers() -> Response | tuple[Response, int]:
        if fetch is None:
            return jsonify(message=_NOT_ALLOWED), 403
        request.max_content_length = _LARGEST_BODY
        given = request.get_json(silent=True)
        if not isinstance(given, list) or not 1 <= len(given) <= MOST_AT_ONCE:
            return jsonify(message=f"Send a list of 1 to {MOST_AT_ONCE} tickers."), 400
        tickers = [yahoo_ticker(each) if isinstance(each, str) else "" for each in given]
        if not all(map(is_ticker, tickers)):
            return jsonify(message="One of those is not a ticker."), 400
        if not running.acquire(blocking=False):
            return jsonify(message="Other tickers are being fetched: try again in a moment."), 409
        reports = (b"data: %b\n\n" % orjson.dumps(each) for each in fetch(tickers))
        response = Response(reports, mimetype=STREAM, headers={"X-Accel-Buffering": "no"})
        response.call_on_close(running.release)
        return response
