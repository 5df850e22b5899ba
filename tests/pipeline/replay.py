"""Yahoo, French, FRED and Wikipedia, played by a transport that answers in their real shapes."""

import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pandas as pd
import requests
from requests.adapters import BaseAdapter

from loadstone.store.calendar import sessions
from pipeline.sources.contract import World

HTML = (200, b"<html><body>Please enable JavaScript.</body></html>")
DELISTED = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
FRENCH_FILES = {
    "F-F_Research_Data_Factors": {"mkt": "Mkt-RF", "smb": "SMB", "hml": "HML", "rf": "RF"},
    "F-F_Momentum_Factor": {"wml": "Mom   "},
    "F-F_Research_Data_5_Factors_2x3": {"mkt": "Mkt-RF", "smb5": "SMB", "rmw": "RMW", "cma": "CMA"},
}
SHEET_ROWS = (
    "StockholdersEquity",
    "OrdinarySharesNumber",
    "TotalDebt",
    "CashCashEquivalentsAndShortTermInvestments",
    "CashAndCashEquivalents",
)


@dataclass
class Listing:
    adjusted: pd.Series
    name: str
    instrument: str = "EQUITY"
    currency: str = "USD"
    close: pd.Series | None = None
    sends_adjusted: bool = True
    splits: dict = field(default_factory=dict)
    dividends: dict = field(default_factory=dict)
    gains: dict = field(default_factory=dict)
    shares: list = field(default_factory=list)
    """Pairs of a date and a count."""
    balance_sheets: dict = field(default_factory=dict)
    """By period end: book equity, the company's share count, and any more of `SHEET_ROWS`."""


class Internet(BaseAdapter):
    def __init__(self, now, members, listings, french):
        self.now = pd.Timestamp(now, tz="America/New_York")
        self.members, self.listings, self.french = members, listings, french
        self.copy_of_members = None
        self.faults, self.asked, self.slept = {}, [], []

    @property
    def world(self):
        return World(self, lambda: self.now, self._sleep)

    def _sleep(self, seconds):
        self.slept.append(seconds)
        self.now += pd.Timedelta(seconds=seconds)

    def next_night(self, days=1):
        self.now += pd.Timedelta(days=days)
        self.asked, self.slept = [], []

    def charts_asked(self):
        found = (re.search(r"/chart/([^?]+)\?period1", url) for url in self.asked)
        return [match[1] for match in found if match]

    def close(self):
        pass

    def send(self, request, timeout=None, **_):
        """A fault is an exception, a status and body, or a function that may return either."""
        assert timeout, f"{request.url} could wait for ever"
        self.asked.append(request.url)
        fault = next((f for text, f in self.faults.items() if re.search(text, request.url)), None)
        fault = fault(request) if callable(fault) else fault
        if isinstance(fault, BaseException):
            raise fault
        status, body = fault or self.answer(request)
        reply = requests.Response()
        reply.status_code, reply.url, reply.request = status, request.url, request
        reply.encoding = "utf-8"
        reply.raw = io.BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode())
        return reply

    def answer(self, request):
        url = urlsplit(request.url)
        name, query = unquote(url.path.rsplit("/", 1)[-1]), parse_qs(url.query)
        if url.hostname == "en.wikipedia.org":
            if not request.headers["User-Agent"].startswith("Loadstone/"):
                return 403, b"Please set a user-agent."
            other = pd.DataFrame({"Date": ["2020-01-01"], "Added": ["X"]}).to_html()
            return 200, (other + self.members.to_html(index=False)).encode()
        if url.hostname == "raw.githubusercontent.com":
            copy = self.members if self.copy_of_members is None else self.copy_of_members
            return 200, copy.to_csv(index=False).encode()
        if url.hostname == "mba.tuck.dartmouth.edu":
            return 200, self.french[name.removesuffix("_CSV.zip")]
        if url.hostname == "fred.stlouisfed.org":
            rows = "".join(f"2024-{month:02}-01,{month}.5\n" for month in range(1, 12))
            return 200, f"observation_date,{query['id'][0]}\n{rows}2024-12-01,\n".encode()
        if "/chart/" in url.path:
            return self._chart(name, query)
        if "/timeseries/" in url.path:
            return 200, {"timeseries": {"result": _fundamentals(self.listings[name], query)}}
        return (200, b"crumb") if name == "getcrumb" else (404, b"<html></html>")

    def _chart(self, ticker, query):
        if (listing := self.listings.get(ticker)) is None:
            return 404, {"chart": {"result": None, "error": DELISTED}}
        stamps = _epochs(listing.adjusted.index)
        sent = (stamps >= int(query.get("period1", [2**40])[0])) & (stamps <= self.now.timestamp())
        close = _values((listing.adjusted if listing.close is None else listing.close)[sent])
        quote = dict.fromkeys(("open", "high", "low", "close"), close)
        indicators = {"quote": [quote | {"volume": [6000] * len(close)} if close else {}]}
        if listing.sends_adjusted:
            indicators["adjclose"] = [{"adjclose": _values(listing.adjusted[sent])}]
        events = {
            "splits": _events(listing.splits, lambda n: {"numerator": n, "denominator": 1}),
            "dividends": _events(listing.dividends, lambda amount: {"amount": amount}),
            "capitalGains": _events(listing.gains, lambda amount: {"amount": amount}),
        }
        result = {
            "meta": {
                "currency": listing.currency,
                "instrumentType": listing.instrument,
                "longName": listing.name,
                "exchangeTimezoneName": "America/New_York",
                "validRanges": ["1d", "5d", "max"],
            },
            "timestamp": stamps[sent].tolist(),
            "indicators": indicators,
            "events": {name: found for name, found in events.items() if found},
        }
        return 200, {"chart": {"result": [result], "error": None}}


def _epochs(days):
    """A bar is stamped with the opening bell, unless it has a time of its own."""
    days = pd.DatetimeIndex(days)
    days = days.where(days != days.normalize(), days + pd.Timedelta("9h30min"))
    return days.tz_localize("America/New_York").as_unit("s").asi8


def _values(prices):
    return [None if price != price else price for price in prices.tolist()]


def _events(by_day, describe):
    stamps = _epochs(list(by_day)).tolist()
    pairs = zip(stamps, by_day.values(), strict=True)
    return {str(stamp): {"date": stamp, **describe(value)} for stamp, value in pairs}


def _fundamentals(listing, query):
    def stamps(days):
        return [int(pd.Timestamp(day).timestamp()) for day in days]

    if "type" not in query:
        days, counts = zip(*listing.shares, strict=True) if listing.shares else ((), ())
        return [{"timestamp": stamps(days), "shares_out": counts} if days else {"meta": {}}]
    sheets = listing.balance_sheets
    rows = [
        {
            "meta": {"type": [row]},
            "timestamp": stamps(sheets),
            row: [
                {"asOfDate": end, "reportedValue": {"raw": own[n]}}
                for end, own in sheets.items()
                if len(own) > n and own[n] is not None
            ],
        }
        for n, row in enumerate(f"annual{name}" for name in SHEET_ROWS)
    ]
    return rows if sheets else [{"meta": {"type": ["annualStockholdersEquity"]}}]


def zipped(text):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("factors.csv", text)
    return archive.getvalue()


def french_text(factors, columns, title="Monthly returns", vintage="202501"):
    is_monthly = isinstance(factors.index, pd.PeriodIndex)
    table = (100 * factors[list(columns)]).rename(columns=columns)
    table.index = list(factors.index.strftime("%Y%m" if is_monthly else "%Y%m%d"))
    rows = table.to_csv(float_format="%12.6f", lineterminator="\r\n")
    head = f"This file was created using the {vintage} CRSP database.\r\n\r\n{title}\r\n"
    return f"{head}{rows}\r\nCopyright 2025 Eugene F. Fama and Kenneth R. French\r\n"


def member_rows(tickers, added="2001-05-01", first_cik=1000):
    return pd.DataFrame(
        {
            "Symbol": tickers,
            "Security": [f"{ticker}ware Inc." for ticker in tickers],
            "GICS Sector": "Industrials",
            "GICS Sub-Industry": "Machinery",
            "Date added": added,
            "CIK": range(first_cik, first_cik + len(tickers)),
        }
    )


MEMBERS = ["AAA", "BBB", "CCC", "DDD", "EEE", "FFF", "GGG", "HHH", "NA", "BRK.B"]
DAYS = sessions(pd.Timestamp("2022-12-01"), pd.Timestamp("2025-06-30"))
_RANDOM = np.random.default_rng(0)
DAILY = pd.DataFrame(
    _RANDOM.normal(0, 0.008, (len(DAYS), 7)),
    DAYS,
    ["mkt", "smb", "hml", "wml", "smb5", "rmw", "cma"],
).assign(rf=0.0001)
_MONTHS = pd.period_range("2008-06", "2025-01", freq="M")
MONTHLY = ((1 + DAILY).groupby(DAYS.to_period("M")).prod() - 1).reindex(_MONTHS).fillna(0.011)


def walk(seed):
    noise = np.random.default_rng(seed).normal(0, 0.01, len(DAYS))
    return 100 * (1 + DAILY["mkt"] + noise).cumprod()


_FRENCH = {
    name + suffix: zipped(french_text(factors, columns))
    for name, columns in FRENCH_FILES.items()
    for suffix, factors in (("", MONTHLY), ("_daily", DAILY.loc[:"2025-01"]))
}


def small_internet():
    """Ten members and SPY, on the evening of Tuesday 11 March 2025."""
    tickers = [symbol.replace(".", "-") for symbol in MEMBERS]
    listings = {t: Listing(walk(seed), f"{t}ware Inc.") for seed, t in enumerate(tickers, 1)}
    listings["SPY"] = Listing(walk(99), "SPDR S&P 500 ETF Trust", "ETF")
    return Internet("2025-03-11 22:00", member_rows(MEMBERS), listings, dict(_FRENCH))


def events_of(report, ticker):
    events = report.snapshot.data.events
    return events[events["ticker"] == ticker]


def returns_of(report, ticker):
    return report.snapshot.data.prices[ticker].pct_change()
