"""A data folder that release 0.1.0 wrote from invented prices, with the figures that it gave.

Never write the folder again to suit a new format: it stands for what users have on their disks.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pytest

import loadstone
from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import forecasts
from loadstone.display.export import render
from loadstone.store.store import Store
from tests.pipeline.replay import Listing, events_of, walk

STORED = Path(__file__).with_name("written_by_0_1_0")
FIGURES = json.loads((STORED / "figures.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "data", tmp_path / "data")


def test_it_gives_the_figures_that_it_gave(folder):
    market, stored = loadstone.open(folder), pd.DataFrame(FIGURES["carhart"])
    # The first is read as it was stored, and the second is fitted from the prices.
    for table in (market.loadings(), market.loadings(end="2025-01")):
        found = table.loc[stored.index, stored.columns]
        assert found.to_numpy() == pytest.approx(stored.to_numpy())
    daily = market.loadings(model="capm", frequency="daily", months=12)
    assert daily["beta"].to_dict() == pytest.approx(FIGURES["daily_capm_beta"])
    fund = json.loads(render(market.fund("MYFUND"), "json", None))
    assert fund["beta"] == pytest.approx(FIGURES["fund_beta"])
    for model, variance in FIGURES["variance"].items():
        assert market.covariance(model=model).at["AAA", "AAA"] == pytest.approx(variance)
    status = market.status()
    assert (status.last_attempt_state, status.risk_models) == ("done", "ready")


def test_every_table_and_every_fact_of_its_manifest_is_read(folder):
    snapshot, (path,) = Store(folder).latest(), folder.glob("snapshots/*/manifest.json")
    written, read = json.loads(path.read_text()), asdict(snapshot.manifest)
    assert all(len(snapshot.tables[name]) for name in written["checksums"])
    # Only a running refresh of that release had a use for this.
    del written["details"]["added_to"]
    assert written["details"].items() <= read.pop("details").items()
    assert read.items() <= written.items()


def test_format_1s_one_sector_for_each_stock_holds_at_every_forecast(folder):
    (written,) = folder.glob("risk/*/stocks.parquet")
    before, sectors = written.read_bytes(), pd.read_parquet(written)["sector"]
    store = Store(folder)
    stored = forecasts(Dataset(store.latest(), store))
    assert len(stored.days) > 1
    for day in stored.days:
        pd.testing.assert_series_equal(stored.standing(day)["sector"], sectors)
    assert written.read_bytes() == before


def test_the_next_refresh_builds_on_it_and_heeds_the_users_files(folder, internet, night):
    before = Store(folder).latest().data
    internet.next_night(2)
    internet.listings["AAA"].adjusted.loc["2024-06-03":] *= 1.6
    internet.listings["MYFUND"] = Listing(walk(50), "My Invented Fund", "ETF")
    internet.faults["chart/BBB"] = (500, b"")
    report = night()
    data = report.snapshot.data
    assert data.prices["MYFUND"].last_valid_index() == pd.Timestamp("2025-03-13")
    assert "An invented spin-off" in events_of(report, "AAA")["detail"].item()
    pd.testing.assert_series_equal(
        data.prices["BBB"].dropna(), before.prices["BBB"], check_freq=False
    )
    pd.testing.assert_frame_equal(data.book_equity.dropna(axis=1, how="all"), before.book_equity)
    for name in ("corrections.csv", "followed.txt"):
        assert (folder / name).read_bytes() == (STORED / "data" / name).read_bytes()


def test_what_it_had_just_asked_for_is_not_all_asked_again(
    folder, internet, night_with_fundamentals
):
    internet.next_night(2)
    night_with_fundamentals()
    assert sum("timeseries" in url for url in internet.asked) < 10
