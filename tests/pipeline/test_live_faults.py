"""Each service fails in each way, under the real yfinance and pandas-datareader."""

import itertools
import threading

import pandas as pd
import pytest
import requests

from loadstone.errors import LoadstoneError
from loadstone.store.activity import read_activity
from loadstone.store.store import Store
from pipeline.sources.live import french_and_fred, web, yahoo
from pipeline.sources.live.constituents import PLAUSIBLE_COUNT
from pipeline.sources.live.past import Past
from tests.pipeline import replay
from tests.pipeline.replay import FRENCH_FILES, HTML, MONTHLY, events_of, french_text, zipped

THREE_FACTORS = "F-F_Research_Data_Factors"
SERVER_ERROR = {"code": "Internal Server Error", "description": "Internal Server Error"}


def problem(report, source):
    return report.snapshot.manifest.details.sources[source].problem


def test_a_good_night_is_whole_paced_and_encrypted(night, internet):
    report = night()
    data = report.snapshot.data
    assert (report.snapshot.manifest.details.n_modelled, report.snapshot.manifest.excluded) == (
        10,
        {},
    )
    assert {"BRK-B", "NA", "SPY"} <= set(data.prices)
    assert data.prices.index[-1] == pd.Timestamp("2025-03-11")
    assert data.prices["AAA"].tolist() == internet.listings["AAA"].adjusted[:"2025-03-11"].tolist()
    assert len(data.factors_monthly) == 200
    pd.testing.assert_frame_equal(
        data.factors_monthly, MONTHLY.rename_axis("month"), atol=1e-8, check_like=True
    )
    assert data.factors_daily.index[-1] == pd.Timestamp("2025-01-31")
    assert data.macro["DGS10"].tolist() == [month + 0.5 for month in range(1, 12)]
    assert report.snapshot.manifest.french_vintage == "202501"
    assert internet.slept == [yahoo.PACE_SECONDS] * 11
    assert all(url.startswith("https://") for url in internet.asked)


def test_a_429_from_the_third_ticker_backs_off_stops_and_resumes(night, internet, tmp_path):
    internet.faults["/chart/(?!SPY|AAA)"] = (429, b"Too Many Requests")
    with pytest.raises(LoadstoneError, match=r"limiting the rate.*only 1 of 10") as failure:
        night()
    assert "delisted" not in str(failure.value)
    assert [pause for pause in internet.slept if pause > 1] == [5, 20, 60, 120]
    assert not any("/chart/CCC" in url for url in internet.asked)
    assert Store(tmp_path / "data").current_id() is None
    assert read_activity(tmp_path / "data").message == str(failure.value)

    internet.faults, internet.asked = {}, []
    assert night().snapshot.manifest.details.n_modelled == 10
    assert len(internet.charts_asked()) == 9
    assert not {"SPY", "AAA"} & set(internet.charts_asked())


def test_a_resumed_run_does_not_take_scattered_denials_for_an_outage(internet):
    start, listed = pd.Timestamp("2020-01-01"), list(internet.listings)
    for _ in ("first", "resumed"):
        client = yahoo.Yahoo(internet.world, "one download")
        for ticker in listed[: yahoo.MOST_FAILURES_IN_A_ROW + 1]:
            client.history(ticker, start, is_listed=True)
            with pytest.raises(web.FetchError):
                client.history(f"{ticker}GONE", start, is_listed=True)
        assert client.given_up is None


@pytest.mark.parametrize("status", [429, 503])
def test_a_passing_error_is_waited_out_although_yfinance_memoises_it(night, internet, status):
    replies = itertools.chain([(status, b"Busy")] * 2, itertools.repeat(None))
    internet.faults["/chart/BBB"] = lambda _: next(replies)
    report = night()
    assert report.snapshot.manifest.details.n_modelled == 10
    assert problem(report, "Yahoo prices") is None


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (requests.ReadTimeout(), "could not be reached"),
        (HTML, "something other than the data"),
        ((500, {"chart": {"result": None, "error": SERVER_ERROR}}), "answered with an error"),
        ((401, {"finance": {"error": {"code": "Unauthorized"}}}), "answered with an error"),
        ((404, {"chart": {"result": None, "error": replay.DELISTED}}), "delisted"),
    ],
)
def test_a_failed_ticker_is_named_with_the_true_cause(night, internet, fault, cause):
    internet.faults["/chart/BBB"] = fault
    reason = night().snapshot.manifest.excluded["BBB"]
    assert cause in reason
    assert ("delisted" in reason) == (cause == "delisted")


def test_a_failed_ticker_keeps_its_prices_marked_with_their_age(night, internet):
    before = night().snapshot.data.prices["BBB"]
    internet.next_night()
    internet.faults["/chart/BBB"] = requests.ConnectTimeout()
    report = night()
    pd.testing.assert_series_equal(
        report.snapshot.data.prices["BBB"].dropna(), before, check_freq=False
    )
    (event,) = events_of(report, "BBB").itertuples()
    assert (event.kind, event.date) == ("carried over", pd.Timestamp("2025-03-11"))
    assert report.snapshot.manifest.prices_through == "2025-03-12"

    internet.faults = {}
    assert events_of(night(), "BBB").empty


def test_with_no_network_it_says_so_within_seconds_and_keeps_what_it_had(night, internet):
    internet.faults["."] = requests.ConnectionError()
    with pytest.raises(LoadstoneError, match="the data sources could not be reached"):
        night()
    assert sum(internet.slept) < 4

    internet.faults = {}
    first = night()
    ids = first.store.ids()
    internet.next_night()
    internet.faults["."] = requests.ConnectionError()
    with pytest.raises(LoadstoneError, match="Yahoo could not be reached"):
        night()
    assert sum(internet.slept) < 6
    assert first.store.ids() == ids


def test_histories_cut_short_on_a_first_night_are_not_published(night, internet):
    for listing in list(internet.listings.values())[:5]:
        listing.adjusted = listing.adjusted["2025":]
    with pytest.raises(LoadstoneError, match="two years of prices for only 5 of 10"):
        night()
    internet.listings = replay.small_internet().listings
    assert night().snapshot.manifest.excluded == {}


def test_every_other_service_can_fail_while_prices_refresh(night, internet):
    first = night().snapshot
    internet.next_night()
    internet.faults = {
        "dartmouth": (401, b"Log in"),
        "wikipedia": (403, b"Forbidden"),
        "github": HTML,
        "fred": (504, b"Gateway Timeout"),
    }
    report = night()
    assert report.snapshot.manifest.prices_through == "2025-03-12"
    assert report.snapshot.manifest.french_vintage == "202501"
    for name in ("factors_monthly", "factors_daily", "macro", "securities"):
        pd.testing.assert_frame_equal(report.snapshot.tables[name], first.tables[name])
    sources, before = (each.manifest.details.sources for each in (report.snapshot, first))
    for name, cause in {"French monthly": "401", "Constituents": "403", "FRED": "504"}.items():
        assert cause in sources[name].problem
        assert sources[name].fetched == before[name].fetched
        assert any(line.startswith(name) and cause in line for line in report.summary)
    assert sum("fred" in url for url in internet.asked) == 3


def three_factors(factors=MONTHLY, **options):
    return french_text(factors, FRENCH_FILES[THREE_FACTORS], **options)


@pytest.mark.parametrize(
    "text",
    [
        three_factors().replace("\r\n", "\r"),
        three_factors().replace("\r\n", ",,\r\n"),
        three_factors(title="Average Monthly Returns"),
    ],
    ids=["lone CR", "saved from a spreadsheet", "new title"],
)
def test_french_files_parse_when_only_their_dress_changes(internet, text):
    internet.french[THREE_FACTORS] = zipped(text)
    factors = french_and_fred.fetch_french(internet.world, Past(None, internet.now))
    assert factors.monthly["mkt"].to_numpy() == pytest.approx(MONTHLY["mkt"], abs=1e-8)


def test_frenchs_codes_for_missing_values_are_gaps(internet):
    coded = MONTHLY.copy()
    coded.iloc[3:5, 1] = [-0.9999, -9.99]
    internet.french[THREE_FACTORS] = zipped(three_factors(coded))
    factors = french_and_fred.fetch_french(internet.world, Past(None, internet.now))
    assert factors.monthly["smb"].isna().sum() == 2


def test_a_bad_french_file_never_replaces_a_good_one(night, internet):
    past = Past(night().snapshot, internet.now)
    good = three_factors()
    for reply in (
        HTML[1],
        zipped(good.replace("\r\n", "\n").replace("Mkt-RF", "Market")),
        zipped(three_factors(MONTHLY[:-1])),
        zipped(three_factors(MONTHLY[100:])),
        zipped(three_factors(replay.DAILY)),
        zipped(good)[:500],
    ):
        internet.french[THREE_FACTORS] = reply
        factors = french_and_fred.fetch_french(internet.world, past)
        assert "something other than the data" in factors.outcomes["French monthly"].problem
        pd.testing.assert_frame_equal(factors.monthly, past.table("factors_monthly"))


def test_a_web_page_from_fred_is_not_a_series(internet):
    internet.faults["id=DGS2"] = HTML
    macro, outcome = french_and_fred.fetch_fred(internet.world, Past(None, internet.now))
    assert "DGS2" in outcome.problem
    assert "DGS2" not in macro
    assert macro.shape == (11, 6)


def test_a_reply_that_never_ends_is_abandoned(internet, monkeypatch):
    monkeypatch.setattr(web, "_REPLY_SECONDS", 0.02)
    released = threading.Event()
    internet.faults["fred"] = lambda _: released.wait() and None
    macro, outcome = french_and_fred.fetch_fred(internet.world, Past(None, internet.now))
    released.set()
    assert macro is None
    assert "did not answer in time" in outcome.problem


def test_when_wikipedia_refuses_its_copy_is_used(night, internet):
    internet.faults["wikipedia"] = (403, b"Forbidden")
    report = night()
    assert report.snapshot.manifest.details.n_modelled == 10
    assert "copy on GitHub was used" in problem(report, "Constituents")


def test_a_list_of_50_is_refused_and_one_of_503_is_not(night, internet):
    assert 503 in PLAUSIBLE_COUNT
    assert 50 not in PLAUSIBLE_COUNT
    internet.members = replay.member_rows([f"T{number}" for number in range(50)])
    with pytest.raises(LoadstoneError, match="a list of 50 members"):
        night()


def test_a_dropped_connection_to_french_is_tried_again(night, internet):
    drops = iter([requests.ConnectionError("Connection reset by peer")])
    internet.faults["Momentum_Factor_CSV"] = lambda _: next(drops, None)
    assert "carhart" in night().snapshot.tables


def test_a_first_run_without_momentum_is_unfinished(night, internet):
    internet.faults["Momentum_Factor_CSV"] = requests.ConnectionError()
    assert "French's site failed" in night().snapshot.manifest.details.unfinished
    internet.faults, internet.asked = {}, []
    snapshot = night().snapshot
    assert ("carhart" in snapshot.tables, snapshot.manifest.details.unfinished) == (True, None)
    assert internet.charts_asked() == []
