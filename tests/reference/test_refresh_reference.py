"""The refresh on real data: from the folder, and through the live source's libraries."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from pipeline.refresh import refresh
from pipeline.sources.live import constituents, french_and_fred
from pipeline.sources.live.adjustments import mended
from pipeline.sources.live.past import Past
from pipeline.sources.live.web import Failure, FetchError
from pipeline.sources.live.yahoo import Yahoo
from tests.pipeline.replay import Internet, Listing, small_internet, zipped

LEFT_OUT = {"ED", "LULU", "ROP", "UNH", "XYL", "FDXF", "HONA", "Q", "SNDK"}


def assert_expected(snapshot, reference_data):
    assert set(snapshot.manifest.excluded) == LEFT_OUT
    for model in ("capm", "carhart"):
        path = reference_data / f"expected/{model}.csv"
        expected = pd.read_csv(path, index_col="ticker", keep_default_na=False)
        assert len(expected) == len(snapshot.tables[model]) == 494
        found = snapshot.tables[model].loc[expected.index, expected.columns]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


def test_the_folder_gives_the_expected_figures(reference_dataset, reference_data):
    assert_expected(reference_dataset.snapshot, reference_data)


def test_the_checks_tell_the_real_flaws_from_the_true_moves(reference_dataset, reference_data):
    data = reference_dataset.data
    tickers = data.events.groupby("kind")["ticker"].agg(set)
    assert set(tickers.index) == {"false move", "large move", "possible split", "stale trading"}
    assert tickers["false move"] == {"DHR", "JCI"}
    assert tickers["large move"] >= {"PCG", "APA", "OXY", "TRGP", "CVNA", "GL", "ECHO"}
    assert tickers["stale trading"] >= {"SW", "FERG", "AMCR"}
    assert not tickers["stale trading"] & {"BIL", "AMD", "ENPH", "NWS", "AIV"}
    given = pd.read_parquet(reference_data / "market/prices.parquet").drop(columns=["DHR", "JCI"])
    np.testing.assert_array_equal(data.prices[given.columns], given)


def test_a_full_size_live_run(reference_data, reference_dataset, tmp_path):
    market = reference_data / "market"
    prices = pd.read_parquet(market / "prices.parquet").astype("float64")
    names = pd.read_csv(market / "membership.csv").set_index("ticker")["name"].to_dict()
    listings = {t: Listing(own.dropna(), names.get(t, t)) for t, own in prices.items()}
    french = {
        path.stem.removesuffix("_CSV"): (
            path.read_bytes() if path.suffix == ".zip" else zipped(path.read_bytes())
        )
        for path in (market / "french").iterdir()
    }
    members = pd.read_csv(market / "constituents.csv")
    internet = Internet("2026-08-03 14:00", members, listings, french)
    internet.faults["/timeseries/"] = (429, b"Too Many Requests")
    first = refresh("live", tmp_path, world=internet.world).snapshot
    # One run's requests reach the members and the funds, but not the members that left long ago.
    assert "price histories" in first.manifest.details.unfinished
    report = refresh("live", tmp_path, world=internet.world)

    assert_expected(report.store.latest(), reference_data)
    data, manifest = report.snapshot.data, report.snapshot.manifest
    assert (manifest.prices_through, manifest.french_vintage) == ("2026-07-31", "202604")
    for name in ("factors_monthly", "factors_daily"):
        pd.testing.assert_frame_equal(
            report.snapshot.tables[name], reference_dataset.snapshot.tables[name], check_freq=False
        )
    assert (data.securities["role"] == "former").sum() >= 95
    assert set(data.membership["ticker"][data.membership["end"].isna()]) == set(
        members["Symbol"].str.replace(".", "-")
    )
    assert {"Q-2011", "SNDK-2016"} <= set(data.membership["ticker"])


def test_recorded_yahoo_replies(reference_data, tmp_path):
    internet = small_internet()
    internet.now = pd.Timestamp("2026-12-01", tz="UTC")
    yahoo, start = Yahoo(internet.world, str(tmp_path)), pd.Timestamp("1990-01-01")

    def serve(pattern, file, status=200):
        content = (reference_data / f"replies/yahoo/{file}.json").read_bytes()
        internet.faults[pattern] = status, content
        return json.loads(content)

    for file in ("AAPL_split_div", "MSFT_dividends", "NVDA_split", "TSLA_long"):
        ticker = file[:4]
        sent = serve(f"/chart/{ticker}", f"chart_{file}")["chart"]["result"][0]
        history, repairs = mended(ticker, yahoo.history(ticker, start))
        assert history.table["adjusted"].tolist() == sent["indicators"]["adjclose"][0]["adjclose"]
        assert repairs == []
    for ticker, file, status in (
        ("SIX", "error_delisted_SIX", 404),
        ("BEKE", "error_before_listing_BEKE", 400),
        ("NONE", "AAPL_empty_range", 200),
    ):
        serve(f"/chart/{ticker}", f"chart_{file}", status)
        with pytest.raises(FetchError) as caught:
            yahoo.history(ticker, start)
        assert caught.value.failure == Failure.UNKNOWN
    serve("/timeseries/MSFT", "rs_timeseries_balance_sheet_annual_MSFT")
    assert yahoo.balance_sheet("MSFT").at[pd.Timestamp("2025-06-30"), "book_equity"] == 343_479e6
    serve("/timeseries/ADH", "timeseries_ADH_empty")
    assert yahoo.balance_sheet("ADH").empty


def test_recorded_wikipedia_french_and_fred_replies(reference_data):
    replies, internet = reference_data / "replies", small_internet()
    past = Past(None, internet.now)
    page = gzip.decompress((replies / "wikipedia/list_of_sp500_2026-02-14.html.gz").read_bytes())
    internet.faults["wikipedia"] = 200, page
    listed, _ = constituents.fetch_constituents(internet.world, past)
    assert len(listed) == 503
    assert listed.at["BRK-B", "sector"] == "Financials"
    assert listed.at["GOOG", "company"] == listed.at["GOOGL", "company"]
    assert listed["added"].notna().all()

    for release in (replies / "french").iterdir():
        internet.french |= {p.stem.removesuffix("_CSV"): p.read_bytes() for p in release.iterdir()}
        factors = french_and_fred.fetch_french(internet.world, past)
        assert factors.vintage == release.name
        assert factors.monthly["wml"].first_valid_index() == pd.Period("1927-01")
        assert factors.monthly.at[pd.Period("1987-10"), "mkt"] == pytest.approx(-0.232, abs=1e-3)

    internet.faults["id=CPIAUCSL"] = 200, (replies / "fred/CPIAUCSL.csv").read_bytes()
    inflation = french_and_fred.fetch_fred(internet.world, past)[0]["CPIAUCSL"].dropna()
    assert inflation.index[0] == pd.Timestamp("1947-01-01")
    assert pd.Timestamp("2025-10-01") not in inflation
