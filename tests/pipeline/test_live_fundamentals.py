import pandas as pd
import pytest

from loadstone.store.market_data import FOLLOWED, MEMBER
from pipeline.sources.live.fundamentals import Fundamentals, one_count_a_day
from pipeline.sources.live.past import Past
from pipeline.sources.live.schedule import Schedule, Topic
from tests.pipeline.replay import DAYS, HTML, Listing, walk


def cap(report, ticker, day):
    caps = report.snapshot.data.market_caps.set_index(["ticker", "date"])["market_cap"]
    return caps[ticker, pd.Timestamp(day)]


def test_of_two_counts_on_a_date_the_one_nearest_its_neighbour_stands():
    days = pd.to_datetime(["2024-05-30", "2024-05-31", "2024-05-31"])
    for counts in ([743, 743, 770], [743, 770, 743]):
        assert one_count_a_day(pd.Series(counts, days)).tolist() == [743, 743]


def test_caps_survive_splits_dividends_and_share_classes(night_with_fundamentals, internet):
    listings = internet.listings
    internet.members["CIK"] = [1, 2, 2, 3, 3, 4, 5, 6, 7, 8]
    for ticker in ("AAA", "BBB", "CCC", "DDD", "EEE", "FFF"):
        listings[ticker].close = pd.Series(10.0, DAYS)
        listings[ticker].balance_sheets = {"2023-12-31": (400, 100)}
    listings["AAA"].splits = {"2024-06-10": 4}
    # The count of 20 June is still the old one.
    listings["AAA"].shares = [("2024-01-05", 25), ("2024-06-20", 25), ("2024-08-01", 100)]
    listings["BBB"].shares = listings["CCC"].shares = [("2024-01-05", 50)]
    listings["DDD"].shares = listings["EEE"].shares = [("2024-01-05", 100)]
    listings["FFF"].shares = [("2024-01-05", 200)]
    report = night_with_fundamentals()
    for day in ("2024-05-31", "2024-06-28", "2025-02-28"):
        assert cap(report, "AAA", day) == pytest.approx(1000)
    for classes in (("BBB", "CCC"), ("DDD", "EEE")):
        assert sum(cap(report, ticker, "2024-05-31") for ticker in classes) == 1000
    book = report.snapshot.data.book_equity.set_index("ticker")["book_equity"]
    assert book["FFF"] / cap(report, "FFF", "2024-05-31") == 0.2
    dates = report.snapshot.data.market_caps["date"]
    assert (dates.min(), dates.max()) == (pd.Timestamp("2024-01-31"), pd.Timestamp("2025-02-28"))
    assert report.snapshot.manifest.details.sources["Yahoo fundamentals"].problem is None


def test_they_follow_the_loadings_and_accumulate_monthly(night_with_fundamentals, internet):
    def asked():
        return sum("timeseries" in url for url in internet.asked)

    listing, seen = internet.listings["AAA"], []
    listing.shares, listing.balance_sheets = [("2024-06-03", 100)], {"2021-12-31": (300, 100)}
    night_with_fundamentals(
        published=lambda report: seen.append((report.snapshot.manifest.details.n_modelled, asked()))
    )
    assert seen == [(10, 0), (10, 20)]

    listing.shares, listing.balance_sheets = [("2025-04-02", 110)], {"2024-12-31": (400, 110)}
    internet.next_night(days=21)
    report = night_with_fundamentals()
    assert cap(report, "AAA", "2025-03-31") == 100 * listing.adjusted["2025-03-31"]

    internet.next_night(days=30)
    report = night_with_fundamentals()
    assert report.snapshot.data.book_equity["book_equity"].tolist() == [300, 400]
    assert cap(report, "AAA", "2024-06-28") == 100 * listing.adjusted["2024-06-28"]
    assert cap(report, "AAA", "2025-04-30") == 110 * listing.adjusted["2025-04-30"]


def test_debt_and_cash_join_a_stored_sheet_and_are_never_assumed(night_with_fundamentals, internet):
    listings, year = internet.listings, "2023-12-31"
    listings["AAA"].balance_sheets = {year: (400, 100)}
    listings["BBB"].balance_sheets = {year: (400, 100, None, None, 30)}
    night_with_fundamentals()
    listings["AAA"].balance_sheets = {year: (390, 100, 250, 60, 40)}
    internet.next_night(days=50)
    sheets = night_with_fundamentals().snapshot.data.book_equity.set_index("ticker")
    assert sheets.loc["AAA", "book_equity":].tolist() == [400, 250, 60]
    assert (pd.isna(sheets.at["BBB", "debt"]), sheets.at["BBB", "cash"]) == (True, 30)


def test_debt_that_may_be_in_another_currency_is_left_out():
    sheets = pd.DataFrame({"ticker": ["KO", "TSM"], "debt": 45.0, "cash": 14.0})
    roles = pd.DataFrame({"role": {"KO": MEMBER, "TSM": FOLLOWED}})
    table = Fundamentals({"balance_sheets": sheets}).book_equity(roles)
    assert table.dropna(subset=["debt", "cash"], how="all")["ticker"].tolist() == ["KO"]


def test_a_rate_limit_on_them_costs_nothing_else(night_with_fundamentals, internet):
    internet.listings["AAA"].shares = [("2024-06-03", 100)]
    internet.faults["/timeseries/(?!AAA)"] = (429, b"Too Many Requests")
    report = night_with_fundamentals()
    assert report.snapshot.manifest.details.n_modelled == 10
    assert report.snapshot.data.market_caps is None
    unfinished = report.snapshot.manifest.details.unfinished
    assert "limiting the rate" in unfinished
    assert "9 share counts, 10 balance sheets" in unfinished

    internet.faults, internet.asked = {}, []
    report = night_with_fundamentals()
    assert (sum("timeseries" in url for url in internet.asked), internet.charts_asked()) == (19, [])
    assert set(report.snapshot.data.market_caps["ticker"]) == {"AAA"}
    assert report.snapshot.manifest.details.unfinished is None


def test_when_they_all_fail_the_prices_of_former_members_still_come(
    night_with_fundamentals, internet, packaged_history
):
    packaged_history.append(("OLD", "Oldfield", "2010-01-04", "2024-06-24"))
    internet.listings["OLD"] = Listing(walk(21), "Oldfield Corporation")
    internet.faults["/timeseries/"] = HTML
    night_with_fundamentals()
    internet.next_night()
    snapshot = night_with_fundamentals().snapshot
    assert snapshot.data.prices["OLD"].last_valid_index() == pd.Timestamp("2025-03-12")
    assert snapshot.manifest.details.unfinished is None
    assert "other than the data" in snapshot.manifest.details.sources["Yahoo fundamentals"].problem


def test_what_was_asked_on_one_day_comes_round_evenly_over_the_month():
    schedule = Schedule(Past(None, pd.Timestamp("2025-03-12", tz="UTC")))
    for number in range(600):
        schedule.ask_again(f"T{number}", Topic.SHARES)
    by_day = schedule.table()["due"].value_counts()
    assert (len(by_day), by_day.max() < 40) == (30, True)
