"""Yahoo's patience, on an index of a fiftieth of the size. `tests.stand_in.nights` has it whole."""

import re
from datetime import UTC, datetime, timedelta

import pytest

import loadstone
from loadstone.errors import LoadstoneError
from loadstone.store.activity import read_activity
from loadstone.store.store import Store
from loadstone_cli import nightly
from pipeline.refresh import command, publish, refresh
from pipeline.sources.contract import World
from pipeline.sources.live import roster, yahoo_session
from pipeline.sources.live.roster import WHOLE_HISTORY
from pipeline.sources.live.yahoo import Yahoo
from tests.pipeline.replay import DELISTED, Listing, events_of, walk
from tests.stand_in.market import stock
from tests.stand_in.proxy import StandIn, serving

DENIED = (404, {"chart": {"result": None, "error": DELISTED}})
BUDGET = 21


def to_yahoo(internet):
    return [url for url in internet.asked if ".yahoo.com" in url]


@pytest.fixture
def crowded(internet, packaged_history, monkeypatch):
    """Ten members, four funds, five former members that trade and six that are gone."""
    monkeypatch.setattr(yahoo_session, "MOST_REQUESTS", BUDGET)
    funds = {ticker: roster.FUNDS.get(ticker, ticker) for ticker in ("SPY", "RSP", "QQQ", "BND")}
    monkeypatch.setattr(roster, "FUNDS", funds)
    traded = [*internet.listings, *(f"OLD{n}" for n in range(5))]
    internet.listings = {ticker: stock(ticker, f"{ticker}ware Inc.") for ticker in traded}
    internet.listings |= {ticker: Listing(walk(7), ticker, "ETF") for ticker in funds}
    for ticker in [*traded[-5:], *(f"GONE{n}" for n in range(6))]:
        packaged_history.append((ticker, f"{ticker}ware Inc.", "2010-01-04", "2024-06-24"))
    return internet


def test_a_first_download_resumes_and_35_nights_keep_within_the_budget(
    crowded, night_with_fundamentals
):
    before_publishing, states = [], []
    while "done" not in states and len(states) < 5:
        crowded.asked = []
        report = night_with_fundamentals(
            published=lambda _: before_publishing.append(len(to_yahoo(crowded)))
        )
        states.append(read_activity(report.store.folder).state)
    # The cookie, the crumb, two benchmarks and the members.
    assert before_publishing[0] == 14
    assert states == ["unfinished", "unfinished", "done"]
    assert report.snapshot.data.market_caps["ticker"].nunique() == 15

    asked = []
    for _ in range(35):
        crowded.next_night()
        report = night_with_fundamentals()
        asked += to_yahoo(crowded)
        assert len(to_yahoo(crowded)) <= BUDGET
        assert report.snapshot.manifest.details.unfinished is None
        prices = report.snapshot.data.prices
        assert prices.drop(columns=prices.filter(like="OLD")).iloc[-1].notna().all()
        assert prices.iloc[-5:].notna().any().all()
    assert sorted(re.findall(r"chart/(GONE\d)", " ".join(asked))) == [f"GONE{n}" for n in range(6)]
    for ticker in ("AAA", "OLD0"):
        assert sum(f"timeseries/{ticker}" in url for url in asked) in (2, 4)


def test_a_run_that_a_429_cuts_short_is_unfinished(crowded, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(yahoo_session, "MOST_REQUESTS", 850)
    monkeypatch.setattr(
        command,
        "refresh",
        lambda *given, **options: refresh(*given, world=crowded.world, **options),
    )
    crowded.faults["/chart/(BRK|QQQ|BND|OLD|GONE)"] = (429, b"Too Many Requests")
    assert command.run_refresh("live", tmp_path, skip_risk=True) == 4
    assert "unfinished. Yahoo is limiting the rate" in capsys.readouterr().err
    assert nightly.needs_download(Store(tmp_path))
    status = loadstone.open(tmp_path).status()
    assert status.last_attempt_state == "unfinished"
    assert "still to come: 14 price histories" in status.headline

    crowded.faults, crowded.asked = {}, []
    assert command.run_refresh("live", tmp_path, skip_risk=True) == 0
    assert crowded.charts_asked()[:3] == ["BRK-B", "QQQ", "BND"]
    assert not nightly.needs_download(Store(tmp_path))


def test_a_server_keeps_a_download_fresh_and_leaves_a_users_data_alone(
    simulation, tmp_path, monkeypatch
):
    class Tomorrow(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) + timedelta(hours=26)

    stores = [publish(simulation.data, kind, tmp_path / kind).store for kind in ("live", "folder")]
    assert list(map(nightly.needs_download, [Store(tmp_path), *stores])) == [True, False, False]
    monkeypatch.setattr(nightly, "datetime", Tomorrow)
    assert list(map(nightly.needs_download, stores)) == [True, False]


def test_a_passing_denial_costs_a_member_nothing_and_is_not_remembered(night, internet):
    replies = iter([DENIED])
    internet.faults = {"/chart/AAA": lambda _: next(replies, None), "/chart/BBB": DENIED}
    assert list(night().snapshot.manifest.excluded) == ["BBB"]
    internet.faults = {}
    assert night().snapshot.manifest.excluded == {}


def test_when_yahoo_denies_everything_nobody_is_called_delisted(night, internet):
    internet.faults = {"/chart/(?!SPY)": DENIED}
    with pytest.raises(LoadstoneError, match=r"Yahoo answered with an error \(No data found\)"):
        night()
    assert len(internet.charts_asked()) == 11
    internet.faults = {}
    assert night().snapshot.manifest.excluded == {}


def test_a_former_member_that_was_denied_once_gets_a_second_chance(crowded, night, monkeypatch):
    monkeypatch.setattr(yahoo_session, "MOST_REQUESTS", 850)
    crowded.faults["/chart/OLD0"] = DENIED
    night()
    crowded.faults = {}
    crowded.next_night(30)
    report = night()
    assert "OLD0" in report.snapshot.data.prices
    assert events_of(report, "OLD0").empty


@pytest.mark.parametrize("cookie", ["B=4f1d2; Max-Age=31557600", "A3=for-the-session", None])
def test_an_unusual_cookie_spoils_neither_this_refresh_nor_the_next(
    internet, tmp_path, monkeypatch, cookie
):
    stand_in = StandIn(internet, tmp_path)
    usual, world = stand_in.cookie, World(now=lambda: internet.now, sleep=lambda _: None)
    with serving(stand_in) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        for run, stand_in.cookie in enumerate([cookie, usual]):
            yahoo = Yahoo(world, f"run {run}")
            for ticker in ("AAA", "BBB", "CCC"):
                assert len(yahoo.history(ticker, WHOLE_HISTORY).table) > 500
    assert len(stand_in.runs[0]) == 2 * (2 + 3)
