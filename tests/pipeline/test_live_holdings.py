"""iShares, played in the shape that its other clients describe, from invented holdings."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
import requests

from loadstone.data.dataset import Dataset
from pipeline.sources.live.holdings import SOURCE
from tests.pipeline.replay import HTML, walk
from tests.support.index_fund import holdings_of

SITE = "ishares.com"
FIELDS = {
    "ticker": "ticker",
    "issueName": "name",
    "sectorName": "sector",
    "assetClass": "asset_class",
    "unitsHeld": "shares",
    "unitPrice": "price",
    "cusip": "cusip",
    "isin": "isin",
}


class Shares:
    """Ten members, and GONE, which Yahoo lacks, until 2025-01."""

    def __init__(self, internet):
        prices = {t: each.adjusted for t, each in internet.listings.items() if t != "SPY"}
        prices = pd.DataFrame(prices | {"GONE": walk(77)[:"2025-01"]})
        names = pd.DataFrame({"name": prices.columns + "ware", "sector": "Energy"}, prices.columns)
        self.internet, self.holdings = internet, holdings_of(prices, names)

    def reply(self, request):
        assert request.headers["Accept"] == "application/json"
        query, dates = parse_qs(urlsplit(request.url).query), self.holdings["date"]
        assert query["portfolioId"] == ["239726"]
        day = pd.Timestamp(query["asOfDate"][0])
        if not (dates == day).any():
            day = dates[dates < self.internet.now.tz_localize(None)].max()
        rows = self.holdings[dates == day].astype(object)
        rows = rows.where(rows.notna(), None)
        points = {field: {"value": rows[name].tolist()} for field, name in FIELDS.items()}
        points["asOfDate"] = {"value": int(f"{day:%Y%m%d}")}
        container = {"containersByNameMap": {"all": {"dataPointsByNameMap": points}}}
        return 200, json.dumps({"componentsByNameMap": {"holdings": container}}).encode("utf-8-sig")

    def months_asked(self):
        found = (re.search(r"asOfDate=(\d{4})(\d\d)", url) for url in self.internet.asked)
        return [f"{match[1]}-{match[2]}" for match in found if match]

    def lose(self, first, last):
        self.holdings = self.holdings[~self.holdings["date"].between(first, last)]


@pytest.fixture
def site(internet, monkeypatch):
    monkeypatch.setattr("pipeline.sources.live.holdings.FIRST_MONTH", pd.Period("2022-12"))
    shares = Shares(internet)
    internet.faults[SITE] = shares.reply
    return shares


def months_held(report):
    holdings = report.snapshot.data.index_holdings
    return [] if holdings is None else list(holdings["date"].dt.strftime("%Y-%m").unique())


def problem(report):
    return report.snapshot.manifest.details.sources[SOURCE].problem


def test_the_history_comes_once_newest_first_after_the_first_publish(site, internet, night):
    asked_by_then = []
    report = night(published=lambda _: asked_by_then.append(site.months_asked()))
    assert asked_by_then[0] == []
    assert site.months_asked() == list(
        pd.period_range("2022-12", "2025-02", freq="M")[::-1].astype(str)
    )
    assert problem(report) is None
    returns = Dataset(report.snapshot).monthly_returns["GONE"].dropna()
    expected = walk(77).resample("ME").last().pct_change()["2023-01":"2025-01"]
    assert returns.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.002)

    internet.next_night()
    first = []
    night(published=first.append)
    assert site.months_asked() == []
    assert "GONE" in Dataset(first[0].snapshot).monthly_returns

    internet.next_night(21)
    assert months_held(night())[-1] == "2025-03"
    assert site.months_asked() == ["2025-03"]


def test_a_reply_for_another_date_is_not_stored_or_soon_asked_for_again(site, internet, night):
    site.lose("2024-01-01", "2024-06-30")
    report = night()
    assert len(months_held(report)) == 21
    assert "2024-06, 2024-05" in problem(report)
    assert "another day's holdings" in problem(report)
    internet.next_night()
    night()
    assert site.months_asked() == []


def test_a_late_month_is_asked_for_every_night(site, internet, night):
    whole = site.holdings
    site.lose("2025-02-01", "2026-01-01")
    assert months_held(night())[-1] == "2025-01"
    site.holdings = whole
    internet.next_night()
    assert months_held(night())[-1] == "2025-02"


def test_it_stops_where_the_history_ends(site, internet, night):
    site.lose("2000-01-01", "2024-09-30")
    night()
    assert len(site.months_asked()) == 5 + 12
    internet.next_night()
    night()
    assert site.months_asked() == []


def renamed_field(site):
    return lambda request: (200, site.reply(request)[1].replace(b"unitsHeld", b"quantity"))


def prices_as_words(site):
    pattern = rb'("unitPrice": {"value": \[)[\d.]+'
    return lambda request: (200, re.sub(pattern, rb'\1"$1,200"', site.reply(request)[1]))


def top_holdings_only(site):
    site.holdings = site.holdings.groupby("date").head(3)
    return site.reply


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda _: (403, b""), "refused the request"),
        (lambda _: (429, b""), "limiting the rate"),
        (lambda _: requests.ConnectionError(), "could not be reached"),
        (lambda _: HTML, "something other than the data"),
        (lambda _: (200, {"componentsByNameMap": {}}), "something other than the data"),
        (renamed_field, "something other than the data"),
        (prices_as_words, "something other than the data"),
        (top_holdings_only, "only 3 stocks"),
    ],
)
def test_a_failure_publishes_without_it_and_says_so(site, internet, night, fault, said):
    internet.faults[SITE] = fault(site)
    report = night()
    assert report.snapshot.manifest.details.n_modelled == 10
    assert months_held(report) == []
    assert any(line.startswith(SOURCE) and said in line for line in report.summary)
    assert len(site.months_asked()) <= 4


def test_a_failure_keeps_the_months_it_has_and_the_next_night_resumes(site, internet, night):
    internet.faults = {r"asOfDate=202406": (503, b""), **internet.faults}
    report = night()
    assert months_held(report)[0] == "2024-07"
    assert "asked for 2024-06, it answered with an error" in problem(report)

    internet.faults = {SITE: site.reply}
    internet.next_night()
    assert len(months_held(night())) == 27
    assert site.months_asked()[0] == "2024-06"

    internet.faults[SITE] = HTML
    internet.next_night(21)
    report = night()
    assert len(months_held(report)) == 27
    assert "GONE" in Dataset(report.snapshot).monthly_returns
