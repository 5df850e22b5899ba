"""yfinance's own session, metered, and spared the requests that it would waste.

This reaches into yfinance's internals, and the tests that count requests hold it to them.
"""

import logging
from typing import Any

import requests
import yfinance as yf
from yfinance.data import YfData

from pipeline.sources.contract import World
from pipeline.sources.live.web import Failure, FetchError, over_transport

MOST_REQUESTS = 850
"""For one refresh. Users report that Yahoo's patience ends at about 950."""
DENIALS = ("No data found", "Data doesn't exist")


class YahooSession:
    def __init__(self, world: World) -> None:
        self.n_requests = 0
        yf.config.debug.hide_exceptions = False
        logging.getLogger("yfinance").setLevel(logging.CRITICAL)
        # A saved cookie other than the usual one would make every later request fail.
        yf.cache.get_cookie_cache().dummy = True
        YfData._instances.pop(YfData, None)
        # The live session is yfinance's own, which looks enough like a browser to be served.
        own = over_transport(requests.Session(), world) if world.transport else None
        self._client = YfData(session=own)
        self._session = self._client._session
        self._send, self._session.request = self._session.request, self._request

    def ticker(self, symbol: str) -> yf.Ticker:
        # yfinance memoises error replies too, so that a retry would never leave the process.
        YfData.cache_get.cache_clear()
        ticker = yf.Ticker(symbol, session=self._session)
        # This saves a request, and only places the start: prices come dated in their own zone.
        ticker._tz = "America/New_York"
        return ticker

    def _request(self, method: str, url: str, **options: Any) -> Any:
        if self.n_requests >= MOST_REQUESTS:
            raise FetchError(Failure.ASKED_ENOUGH)
        self.n_requests += 1
        if url.startswith("https://fc.yahoo.com"):
            # With no saved cookie, yfinance would ask for a new one before every request.
            self._client._cookie = True
        reply = self._send(method, url, **options)
        if reply.status_code in (400, 404) and any(text in reply.text for text in DENIALS):
            # A plain answer, which yfinance would meet with a new handshake and a repeat.
            reply.status_code = 200
        return reply
