"""The live services on the loopback address, reached as an HTTPS proxy by the real HTTP clients."""

import os
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import orjson
import requests
import trustme

ROOT = Path(__file__).parents[2]
_HOSTS = "*.yahoo.com *.finance.yahoo.com en.wikipedia.org raw.githubusercontent.com"
_HOSTS += " mba.tuck.dartmouth.edu fred.stlouisfed.org www.ishares.com"
_CRUMB = "Xq1/crumb.9"


class StandIn:
    """Adds Yahoo's cookie, crumb and limit to the replay's answers. Nothing is ever passed on."""

    def __init__(self, internet, folder, patience=950):
        self.internet, self.folder, self.patience = internet, folder, patience
        self.cookie = "A3=d=AQABBK&S=AQAAAn; Max-Age=31557600"
        self.runs = []
        """Each refresh's requests to Yahoo, whose patience returns in between."""
        self.n_refused = self.n_without_crumb = 0
        self.n_before_publishing = None
        self.set_clock()

    def set_clock(self):
        (self.folder / "clock").write_text(self.internet.now.isoformat())

    def answer(self, request):
        """The status, the body and any cookie."""
        if "wikipedia" in request.url or not self.runs:
            self.runs.append([])
        if ".yahoo.com/" not in request.url:
            return *self.internet.answer(request), None
        if self.n_before_publishing is None and (self.folder / "data/current").exists():
            self.n_before_publishing = sum(map(len, self.runs))
        self.runs[-1].append(request.url)
        if len(self.runs[-1]) > self.patience:
            self.n_refused += 1
            return 429, b"Too Many Requests", None
        if "//fc.yahoo.com" in request.url:
            return (
                404,
                b"<html></html>",
                self.cookie and f"{self.cookie}; Domain=.yahoo.com; Path=/",
            )
        if "getcrumb" in request.url:
            if "A3=" in request.headers.get("Cookie", ""):
                return 200, _CRUMB.encode(), None
            return 401, {"finance": {"error": {"description": "Invalid Cookie"}}}, None
        self.n_without_crumb += "crumb=Xq1" not in request.url
        return *self.internet.answer(request), None


@contextmanager
def serving(stand_in):
    """The environment in which a process finds the stand-in, and only that."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*_HOSTS.split()).configure_cert(context)
    authority.cert_pem.write_to_path(str(bundle := stand_in.folder / "authority.pem"))

    class Site(BaseHTTPRequestHandler):
        protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.flush()
            self.close_connection = True
            with suppress(OSError), context.wrap_socket(self.request.dup(), True) as tunnel:
                Site(tunnel, self.client_address, self.server)

        def do_GET(self):
            url = f"https://{self.headers['Host']}{self.path}"
            status, body, cookie = stand_in.answer(requests.Request("GET", url, self.headers))
            body = body if isinstance(body, bytes) else orjson.dumps(body)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            if cookie:
                self.send_header("Set-Cookie", cookie)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        names = ("http_proxy", "https_proxy", "all_proxy")
        try:
            yield {
                **{spelling: proxy for name in names for spelling in (name, name.upper())},
                **dict.fromkeys(("no_proxy", "NO_PROXY"), ""),
                **dict.fromkeys(("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), str(bundle)),
                "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("clock")), str(ROOT)]),
                "STAND_IN_CLOCK": str(stand_in.folder / "clock"),
                "LOADSTONE_DATA": str(stand_in.folder / "data"),
                "LOADSTONE_CACHE": str(stand_in.folder / "cache"),
            }
        finally:
            server.shutdown()
