"""What Yahoo does to prices, and what is published."""

import numpy as np
import pandas as pd
import pytest

from loadstone.data.dataset import Dataset
from tests.pipeline.replay import events_of, returns_of

DAY = pd.Timestamp("2024-06-10")


def scaled_before(prices, day, factor):
    return prices.where(prices.index >= day, prices * factor)


def true_returns(internet):
    return {ticker: each.adjusted.pct_change() for ticker, each in internet.listings.items()}


def assert_true_returns(report, truth, ticker):
    found = returns_of(report, ticker)
    np.testing.assert_allclose(found, truth[ticker][found.index], atol=1e-12)


def kinds(report, ticker):
    return events_of(report, ticker)["kind"].tolist()


def test_listed_splits_are_applied_exactly_once(night, internet):
    truth, listings = true_returns(internet), internet.listings
    flaws = {"AAA": (4, 1), "BBB": (4, 4), "CCC": (1 / 190, 1 / 190), "DDD": (4, 1 / 4)}
    for ticker, (split, error) in flaws.items():
        listings[ticker].splits = {DAY: split}
        listings[ticker].adjusted = scaled_before(listings[ticker].adjusted, DAY, error)
    listings["EEE"].splits = {DAY + pd.Timedelta(days=1): 2}
    listings["EEE"].adjusted = scaled_before(listings["EEE"].adjusted, DAY, 2)
    # From 0.02 to 2.50 across 1 for 190 leaves -34%, which nothing vouches for.
    listings["FFF"].splits = {DAY: 1 / 190}
    listings["FFF"].adjusted = scaled_before(listings["FFF"].adjusted, DAY, 0.02 / 2.5)
    report = night()
    for ticker in [*flaws, "EEE"]:
        assert_true_returns(report, truth, ticker)
        assert kinds(report, ticker) == ([] if ticker == "AAA" else ["split not applied"])
    assert kinds(report, "FFF") == ["false move"]
    assert returns_of(report, "FFF").abs().max() < 0.1


def test_dividends_count_even_when_yahoo_omits_adjusted_prices(night, internet):
    for ticker in ("AAA", "BBB"):
        listing = internet.listings[ticker]
        listing.close = scaled_before(listing.adjusted, DAY, 100 / 99)
        listing.dividends = {DAY: listing.close[: DAY - pd.Timedelta(days=1)].iloc[-1] / 100}
    internet.listings["BBB"].sends_adjusted = False
    report = night()
    for ticker in ("AAA", "BBB"):
        assert_true_returns(report, true_returns(internet), ticker)
    assert (kinds(report, "AAA"), kinds(report, "BBB")) == ([], ["dividends not applied"])


def test_history_may_change_only_as_an_adjustment_explains(night, internet):
    listings, truth = internet.listings, true_returns(internet)
    good = {ticker: listing.adjusted for ticker, listing in listings.items()}
    listings["CCC"].adjusted = scaled_before(good["CCC"], DAY, 4)
    assert kinds(night(), "CCC") == ["large move"]

    internet.next_night()
    listings["AAA"].adjusted, listings["AAA"].splits = good["AAA"] / 2, {"2025-03-12": 2}
    listings["BBB"].adjusted = scaled_before(good["BBB"], DAY, 4)
    listings["CCC"].adjusted = good["CCC"]
    listings["DDD"].adjusted = good["DDD"].where(good["DDD"].index != DAY, good["DDD"] * 1.04)
    listings["EEE"].adjusted = good["EEE"]["2024":].drop(DAY)
    listings["FFF"].adjusted = scaled_before(good["FFF"], DAY, 0.99)
    listings["FFF"].close = good["FFF"]
    listings["FFF"].dividends = {DAY: good["FFF"][DAY] / 100}
    truth["FFF"] = listings["FFF"].adjusted.pct_change()
    expected = {
        "AAA": [],
        "BBB": ["kept the stored returns"],
        "CCC": ["accepted"],
        "DDD": ["kept the stored returns"],
        "EEE": ["kept the stored prices"],
        "FFF": ["accepted"],
    }
    report = night()
    for ticker, actions in expected.items():
        assert_true_returns(report, truth, ticker)
        assert events_of(report, ticker)["action"].tolist() == actions
    assert report.snapshot.data.prices["BBB"].iloc[-1] == good["BBB"]["2025-03-12"]

    internet.next_night()
    report = night()
    for ticker in expected:
        assert_true_returns(report, truth, ticker)


def test_a_refused_change_names_the_row_that_accepts_it_and_no_other(night, internet, tmp_path):
    listing, truth = internet.listings["AAA"], true_returns(internet)
    good = listing.adjusted
    listing.adjusted = scaled_before(scaled_before(good, DAY, 1.03), "2024-09-04", 0.95)
    night()
    internet.next_night()
    listing.adjusted = good
    (refusal,) = events_of(night(), "AAA")["detail"]
    assert "add the row AAA,2024-06-10,true revision to corrections.csv" in refusal

    (tmp_path / "data/corrections.csv").write_text(
        "ticker,date,action\nAAA,2024-06-10,true revision"
    )
    assert_true_returns(night(), truth, "AAA")
    internet.next_night()
    listing.adjusted = scaled_before(good, "2024-11-05", 4)
    assert_true_returns(night(), truth, "AAA")


def test_our_own_corrections_are_not_taken_for_yahoos_changes(night, internet, tmp_path):
    listing = internet.listings["AAA"]
    listing.adjusted = scaled_before(listing.adjusted, DAY, 1 / 1.61)
    listing.adjusted["2024-09-04"] *= 100
    (tmp_path / "data").mkdir()
    (tmp_path / "data/corrections.csv").write_text(
        "ticker,date,action,move\nAAA,2024-06-10,false move,61%"
    )
    assert kinds(night(), "AAA") == kinds(night(), "AAA") == ["false move", "spike"]
    del internet.listings["AAA"]
    assert kinds(night(), "AAA") == ["false move", "spike", "carried over"]


def test_odd_rows_become_one_price_a_day_or_a_gap(night, internet):
    listings, last = internet.listings, pd.Timestamp("2025-03-11")
    late = pd.Series([2.5 + listings["AAA"].adjusted[last]], [last + pd.Timedelta("14h11min")])
    listings["AAA"].adjusted = pd.concat([listings["AAA"].adjusted[:last], late])
    listings["BBB"].adjusted[last] = np.nan
    listings["CCC"].adjusted = listings["CCC"].adjusted.drop(DAY)
    report = night()
    prices = report.snapshot.data.prices
    assert prices.index.tz is None
    assert (prices.index == prices.index.normalize()).all()
    assert prices["AAA"].iloc[-1] == late.iloc[0]
    assert prices["BBB"].last_valid_index() == pd.Timestamp("2025-03-10")
    assert returns_of(report, "CCC")[DAY:].head(3).isna().tolist() == [True, True, False]


def test_a_last_day_that_most_members_lack_is_not_claimed(night, internet):
    for listing in list(internet.listings.values())[2:]:
        listing.adjusted["2025-03-11"] = np.nan
    assert night().snapshot.manifest.prices_through == "2025-03-10"


@pytest.mark.parametrize(
    ("now", "zone", "through"),
    [
        ("2025-02-28 15:59", "Pacific/Auckland", "2025-02-27"),
        ("2025-02-28 19:00", "Pacific/Honolulu", "2025-02-28"),
    ],
)
def test_an_unfinished_day_never_enters(night, internet, now, zone, through):
    internet.now = pd.Timestamp(now, tz="America/New_York").tz_convert(zone)
    assert night().snapshot.manifest.prices_through == through


def test_funds_have_their_whole_history_and_stocks_twenty_years(night, internet):
    for ticker in ("SPY", "AAA"):
        listing = internet.listings[ticker]
        old = pd.Series(100.0, pd.to_datetime(["1993-02-01", "2005-01-03"]))
        listing.adjusted = pd.concat([old, listing.adjusted])
    report = night()
    prices = report.snapshot.data.prices
    assert (prices["SPY"].first_valid_index().year, prices["AAA"].first_valid_index().year) == (
        1993,
        2005,
    )
    assert "SPY" not in report.snapshot.tables["carhart"].index


def test_a_night_with_only_the_newest_bar_loses_nothing_and_invents_nothing(night, internet):
    listing, truth = internet.listings["AAA"], true_returns(internet)
    whole = listing.adjusted
    night()
    listing.adjusted = whole["2025-03-12":] / 2
    for _ in range(2):
        internet.next_night()
        report = night()
        returns = Dataset(report.snapshot).daily_returns["AAA"].dropna()
        assert returns.index.symmetric_difference(
            report.snapshot.data.prices.index[1:]
        ).tolist() == [pd.Timestamp("2025-03-12")]
        np.testing.assert_allclose(returns, truth["AAA"][returns.index], atol=1e-12)

    listing.adjusted = whole / 2
    report = night()
    assert_true_returns(report, truth, "AAA")
    assert kinds(report, "AAA") == []
