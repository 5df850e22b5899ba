import json
import zlib
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

import loadstone.store.cache
from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.settings import Settings
from loadstone.errors import NewerFormatError, SnapshotError
from loadstone.research.index.loadings import loadings
from loadstone.store.activity import Activity, read_activity, write_activity
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store


def test_a_format_1_snapshot_opens(tmp_path):
    """Laid out without the product's writer. Never change this to suit a new format."""
    months = pd.period_range("2020-01", "2022-12", freq="M", name="month")
    market = pd.Series([(n * 7 % 11 - 5) / 100 for n in range(36)], months)
    closes = (1 + 0.001 + 1.5 * market).cumprod().to_numpy()
    identity = {"name": "A", "sector": "S", "industry": "I", "role": "member", "company": "1"}
    event = {"ticker": "AAA", "date": pd.Timestamp("2021-03-31"), "end": pd.NaT}
    tables = {
        "securities": pd.DataFrame(identity, pd.Index(["AAA"], name="ticker")),
        "prices": pd.DataFrame({"AAA": closes}, months.end_time.normalize().rename("date")),
        "factors_monthly": pd.DataFrame({"mkt": market, "rf": 0.001}),
        "events": pd.DataFrame([event | {"kind": "spike", "action": "set aside", "detail": ""}]),
    }
    tables["prices"].iloc[-1] *= 1.0001
    snapshot_id = "20230105T020000000000-0a1b"
    folder = tmp_path / "snapshots" / snapshot_id
    folder.mkdir(parents=True)
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet")
    manifest = {
        "format_version": 2,
        "id": snapshot_id,
        "created": "2023-01-05T02:00:00+00:00",
        "source": "folder",
        "benchmark": "SPY",
        "prices_through": "2022-12-31",
        "factors_through": "2022-12",
        "french_vintage": "202212",
        "product_version": "0.1.0",
        "excluded": {},
        "details": {},
        "checksums": {path.stem: zlib.crc32(path.read_bytes()) for path in folder.iterdir()},
    }
    manifest["manifest_checksum"] = zlib.crc32(json.dumps(manifest).encode())
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "current").write_text(snapshot_id)

    dataset = Dataset(Store(tmp_path).latest(), Store(tmp_path))
    stocks = loadings(dataset, Settings(model="capm")).stocks
    assert stocks.at["AAA", "beta"] == pytest.approx(1.5, abs=1e-3)
    assert Market(dataset).status().french_vintage == "202212"


@pytest.fixture
def store(tmp_path, simulation):
    store = Store(tmp_path)
    for _ in range(2):
        store.publish(Snapshot.of(simulation.data, "folder"))
    return store


def edit(store, file, old, new):
    path = store.snapshots_folder / store.current_id() / file
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("prices.parquet", b"AX1", b"AX9"),
        ("manifest.json", b"2026-06-30", b"2026-07-30"),
        ("manifest.json", b"manifest_checksum", b"manifest_checksun"),
        ("manifest.json", b"{", b""),
    ],
)
def test_damage_is_detected_and_the_last_whole_snapshot_served(store, file, old, new):
    edit(store, file, old, new)
    with pytest.raises(SnapshotError, match="damaged"):
        store.read(store.current_id())
    assert store.latest().manifest.id == store.ids()[0]


def test_a_damaged_pointer_falls_back_on_the_newest_snapshot(store):
    (store.folder / "current").write_bytes(b"\xff\x00")
    assert store.latest().manifest.id == store.ids()[-1]


def test_a_newer_format_is_refused_by_name(store):
    edit(store, "manifest.json", b'"format_version": 2', b'"format_version": 7')
    with pytest.raises(NewerFormatError, match="format version 7"):
        store.latest()


def test_a_damaged_cache_is_a_miss(tmp_path, monkeypatch):
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path))
    cache = loadstone.store.cache.ByteCache("values", 10**7)
    cache.set("key", b"x" * 100_000)
    assert cache.get("key") == b"x" * 100_000
    (value,) = tmp_path.rglob("*.val")
    value.write_bytes(value.read_bytes()[:-1] + b"y")
    assert cache.get("key") is None

    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/cache.db").write_bytes(b"not a database" * 100)
    cache = loadstone.store.cache.ByteCache("broken", 10**7)
    cache.set("key", b"value")
    assert cache.get("key") == b"value"


def test_a_refresh_that_fell_silent_is_not_running(tmp_path):
    assert read_activity(tmp_path) is None
    then = datetime(2026, 1, 5, tzinfo=UTC)
    running = Activity("running", "Downloading prices", 3, 700, then)
    write_activity(tmp_path, running)
    assert read_activity(tmp_path, then + timedelta(seconds=5)) == running
    assert read_activity(tmp_path, then + timedelta(minutes=1)).state == "failed"
    (tmp_path / "activity.json").write_text("[]")
    assert read_activity(tmp_path) is None
