from dataclasses import replace

import pandas as pd
import pytest

from loadstone.errors import LoadstoneError
from loadstone.store.store import Store
from pipeline.refresh import publish
from pipeline.watchlist.add import add_tickers
from tests.pipeline.replay import Listing, events_of, walk


@pytest.fixture
def follow(internet, tmp_path):
    internet.listings["ARKK"] = Listing(walk(70), "ARK Innovation ETF", "ETF")
    return lambda *tickers: add_tickers(tickers, tmp_path / "data", world=internet.world)


def test_adding_fetches_only_that_ticker_and_it_stays_followed(night, follow, internet):
    first = night()
    first.store.publish_part(first.snapshot.manifest.id, "risk", {}, {"mark": 1})
    internet.next_night()
    report = follow("arkk", "AAA")
    assert internet.charts_asked() == ["ARKK"]
    assert report.summary == [
        "AAA is already in the data.",
        "Added ARKK (ARK Innovation ETF), 2022-12-01 to 2025-03-11.",
    ]
    latest = report.store.latest()
    assert latest.data.securities.at["ARKK", "role"] == "followed"
    assert latest.manifest.prices_through == "2025-03-11"
    assert latest.manifest.details.sources == first.snapshot.manifest.details.sources
    pd.testing.assert_frame_equal(latest.tables["carhart"], first.snapshot.tables["carhart"])
    assert report.store.read_part(latest.manifest.id, "risk")[0] == {"mark": 1}

    data = night().snapshot.data
    assert data.prices["ARKK"].last_valid_index() == pd.Timestamp("2025-03-12")
    assert data.securities.at["ARKK", "name"] == "ARK Innovation ETF"


def test_an_added_ticker_outlives_refreshes_from_a_folder(night, follow, tmp_path):
    data = night().snapshot.data
    publish(replace(data, prices=data.prices[:-3]), "folder", tmp_path / "data")
    assert follow("ARKK").snapshot.manifest.source == "folder"
    report = publish(data, "folder", tmp_path / "data")
    assert report.snapshot.data.prices["ARKK"].dropna().tolist() == walk(70)[:"2025-03-06"].tolist()
    assert events_of(report, "ARKK")["kind"].tolist() == ["carried over"]
    report = follow("ARKK")
    assert report.snapshot.data.prices["ARKK"].notna().all()
    assert events_of(report, "ARKK").empty


def test_an_added_ticker_is_not_the_former_member_of_that_symbol(
    night, follow, packaged_history, internet
):
    packaged_history.append(("ARKK", "Arkansas Kilns", "2010-01-04", "2024-06-24"))
    night()
    reports = [follow("ARKK"), night()]
    internet.faults["/chart/ARKK"] = (503, b"")
    for report in (*reports, night()):
        data = report.snapshot.data
        assert data.securities.at["ARKK", "role"] == "followed"
        assert "ARKK" not in set(data.membership["ticker"])
        assert "ARKK-2024" in set(data.membership["ticker"]) - set(data.prices)

    (report.store.folder / "followed.txt").unlink()
    assert "ARKK" not in night().snapshot.data.prices


def test_a_bad_ticker_gets_a_sentence_and_changes_nothing(night, follow, internet, tmp_path):
    with pytest.raises(LoadstoneError, match="run `loadstone refresh`"):
        follow("ARKK")
    first = night()
    internet.listings["SHOP.TO"] = Listing(walk(71), "Shopify", currency="CAD")
    internet.faults["/chart/BUSY"] = (429, b"")
    for ticker, cause in {
        "NOPE": "Yahoo has no prices for NOPE.",
        "SHOP.TO": "priced in CAD",
        "../x": "is not a ticker",
        "BUSY": "limiting the rate",
    }.items():
        with pytest.raises(LoadstoneError, match=cause):
            follow("ARKK", ticker)
    assert Store(tmp_path / "data").ids()[-1] == first.snapshot.manifest.id
    assert not (tmp_path / "data/followed.txt").exists()


def test_a_ticker_added_to_monthly_prices_is_monthly(night, follow, tmp_path):
    data = night().snapshot.data
    monthly = data.prices.groupby(data.prices.index.to_period("M")).tail(1)[:-1]
    publish(replace(data, prices=monthly), "folder", tmp_path / "data")
    assert follow("ARKK").snapshot.data.prices["ARKK"].tolist() == walk(70)[monthly.index].tolist()


def test_demo_data_takes_no_tickers(internet, simulation, tmp_path):
    store = publish(simulation.data, "simulated", tmp_path).store
    for folder in (tmp_path, store.folder):
        with pytest.raises(LoadstoneError, match="the sample and the simulation take no tickers"):
            add_tickers(["AAA"], folder, world=internet.world)
    assert (internet.charts_asked(), len(store.ids())) == ([], 1)
