"""What every reply gets: security headers, compression, and an honest status."""

import gzip
import io
import re
import zlib
from typing import Any

import brotli
import orjson
from dash import Dash
from flask import Response, abort, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from dashboard.fetching import STREAM
from dashboard.pages import page_at
from loadstone.readers.options import HOLDINGS, UPLOAD
from loadstone.store.cache import ByteCache

PAGE_ROUTE, _CALLBACKS = "/page", "/_dash-update-component"
# Room for a fund's file and its indices', both at their largest and in base64.
MAX_REQUEST_BYTES = 3 * UPLOAD.size
# A page sends the holdings as read and as edited.
_MOST_JSON_OBJECTS = 3 * HOLDINGS.rows
# Room for a holdings file at its largest and in base64.
_MOST_JSON_BESIDE_FILES = 8_000_000
_FUND_FILE = re.compile(rb'"(?:file|indices)": ?"data:[^",]{0,200},([A-Za-z0-9+/]*+)')
_SMALLEST_COMPRESSED = 500
_SCRIPTS = ("/_dash-component-suites/", "/assets/")
_YEAR_SECONDS = 365 * 86_400


def _check_limits(body: bytes | bytearray) -> None:
    """Before it is parsed, since a value takes far more memory than its text."""
    n_objects = body.count(b"{") + body.count(b"[")
    if n_objects > _MOST_JSON_OBJECTS or body.count(b",") > HOLDINGS.cells:
        abort(400, f"The JSON is past the limit of {HOLDINGS.rows:,} rows of holdings.")
    files = [found.end(1) - found.start(1) for found in _FUND_FILE.finditer(body)]
    if max(files, default=0) * 3 // 4 > UPLOAD.size:
        abort(413, f"A file is larger than the limit of {UPLOAD.size // 10**6} MB.")
    if len(body) - sum(files) > _MOST_JSON_BESIDE_FILES:
        abort(413, f"The JSON is larger than the limit of {_MOST_JSON_BESIDE_FILES // 10**6} MB.")


def _received() -> io.BytesIO:
    """The request's body, which is refused soon after it passes a limit, with the rest unread."""
    body = bytearray()
    while piece := request.stream.read(_MOST_JSON_BESIDE_FILES):
        body += piece
        _check_limits(body)
    return io.BytesIO(body)


class _CarefulJSON(DefaultJSONProvider):
    def loads(self, s: str | bytes, **options: Any) -> Any:
        """What could not be written back, such as half a character or deep nesting, is refused."""
        _check_limits(s.encode() if isinstance(s, str) else s)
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
    def check_the_pages_requests() -> Response | None:
        if request.method != "POST" or request.path not in (PAGE_ROUTE, _CALLBACKS):
            return None
        try:
            request.stream = _received()
        except HTTPException as error:
            # Flask would keep the error, and the body in its traceback, until the next collection.
            return Response(error.description, error.code, mimetype="text/plain")
        if request.path == _CALLBACKS:
            body = request.get_json()
            if not isinstance(body, dict) or str(body.get("output")) not in app.callback_map:
                abort(400, "The page is out of date: reload it.")
        return None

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
