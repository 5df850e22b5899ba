"""What every reply gets: security headers, compression, and an honest status."""

import gzip
import io
import zlib
from collections.abc import Iterable
from functools import partial
from typing import Any

import brotli
import orjson
from dash import Dash
from flask import Response, abort, request
from flask.json.provider import DefaultJSONProvider

from dashboard.fetching import STREAM
from dashboard.pages import page_at
from loadstone.readers.options import HOLDINGS, UPLOAD
from loadstone.store.cache import ByteCache

PAGE_ROUTE, _CALLBACKS = "/page", "/_dash-update-component"
# Room for a fund's file and its indices', both at their largest and in base64.
MAX_REQUEST_BYTES = 3 * UPLOAD.size
# A page sends the holdings as read and as edited.
_MOST_JSON_OBJECTS = 3 * HOLDINGS.rows
_SMALLEST_COMPRESSED = 500
_SCRIPTS = ("/_dash-component-suites/", "/assets/")
_YEAR_SECONDS = 365 * 86_400


def _count_values(pieces: Iterable[bytes]) -> list[bytes]:
    """Refused at the piece that passes the limit: a value takes far more memory than its text."""
    kept, n_objects, n_commas = [], 0, 0
    for piece in pieces:
        n_objects += piece.count(b"{") + piece.count(b"[")
        n_commas += piece.count(b",")
        if n_objects > _MOST_JSON_OBJECTS or n_commas > HOLDINGS.cells:
            abort(400, f"The JSON is past the limit of {HOLDINGS.rows:,} rows of holdings.")
        kept.append(piece)
    return kept


class _CarefulJSON(DefaultJSONProvider):
    def loads(self, s: str | bytes, **options: Any) -> Any:
        """What could not be written back, such as half a character or deep nesting, is refused."""
        _count_values([s.encode() if isinstance(s, str) else s])
        try:
            orjson.dumps(value := super().loads(s, **options))
        except (RecursionError, TypeError) as error:
            raise ValueError("the JSON is malformed") from error
        return value


def register(app: Dash) -> None:
    app.server.json = _CarefulJSON(app.server)
    app.server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    scripts = ByteCache("scripts", 32 * 2**20)
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )

    @app.server.before_request
    def check_the_pages_requests() -> None:
        if request.method != "POST" or request.path not in (PAGE_ROUTE, _CALLBACKS):
            return
        pieces = iter(partial(request.stream.read, 2**20), b"")
        request.stream = io.BytesIO(b"".join(_count_values(pieces)))
        if request.path == _CALLBACKS:
            body = request.get_json()
            if not isinstance(body, dict) or str(body.get("output")) not in app.callback_map:
                abort(400, "The page is out of date: reload it.")

    @app.server.after_request
    def finish(response: Response) -> Response:
        response.headers.update(
            {
                "Content-Security-Policy": policy,
                "X-Content-Type-Options": "nosniff",
                "X-Frame-Options": "DENY",
                "Referrer-Policy": "no-referrer",
            }
        )
        if request.method == "POST":
            response.cache_control.no_store = True
        # Dash answers every path with the application, and puts a version in each script's query.
        if request.endpoint == "/<path:path>" and page_at(request.path) is None:
            response.status_code = 404
        if (
            request.path.startswith(_SCRIPTS)
            and request.query_string
            and response.status_code == 200
        ):
            response.headers["Cache-Control"] = f"max-age={_YEAR_SECONDS}"
        _compress(response, scripts)
        return response


def _compress(response: Response, scripts: ByteCache) -> None:
    encoding = request.accept_encodings.best_match(["br", "gzip"])
    is_text = any(
        kind in (response.mimetype or "") for kind in ("text", "json", "javascript", "svg")
    )
    if not is_text or response.status_code != 200 or response.mimetype == STREAM:
        return
    response.vary.add("Accept-Encoding")
    response.direct_passthrough = False
    body = response.get_data()
    if encoding is None or len(body) < _SMALLEST_COMPRESSED:
        return
    if request.path.startswith(_SCRIPTS):
        # Megabytes that never change are worth compressing hard, once.
        key = f"{encoding}/{len(body)}/{zlib.crc32(body)}"
        if (packed := scripts.get(key)) is None:
            scripts.set(key, packed := _packed(body, encoding, level=9))
    else:
        packed = _packed(body, encoding, level=4)
    response.set_data(packed)
    response.content_encoding = encoding


def _packed(body: bytes, encoding: str, level: int) -> bytes:
    return brotli.compress(body, quality=level) if encoding == "br" else gzip.compress(body, level)
