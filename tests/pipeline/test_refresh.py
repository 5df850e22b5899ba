"""Publishing, and everything that can go wrong on this machine while it happens."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.errors import LoadstoneError, NewerFormatError
from loadstone.store import folders
from loadstone.store.activity import read_activity
from loadstone.store.store import Store
from pipeline import retention
from pipeline.refresh import publish, refresh
from pipeline.refresh.command import run_refresh
from pipeline.refresh.lock import sole_writer
from pipeline.sources.simulated import simulate
from tests.pipeline.replay import FRENCH_FILES, MONTHLY, french_text, walk


@pytest.fixture(scope="module")
def data():
    return simulate(n_stocks=3, years=3).data


def leftovers(folder):
    return list(folder.rglob(f"{folders.UNFINISHED_PREFIX}*"))


def test_the_module_publishes_the_sample_apart_and_without_its_heavy_packages(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "--from", "sample"]
    done = subprocess.run(
        [*command, "--data", tmp_path, "--skip-risk"], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert done.stdout.startswith("Modelled 20 of 20 stocks (Carhart, 2012-04 to 2017-03).")
    for package in ("skfolio", "linearmodels", "yfinance", "exchange_calendars"):
        assert package not in done.stderr
    assert Store(tmp_path).current_id() is None
    assert Store(tmp_path / "sample").latest().manifest.benchmark == "SP500"


def test_a_failure_is_one_sentence_and_a_non_zero_exit(tmp_path, capsys):
    assert run_refresh(str(tmp_path / "absent"), tmp_path) == 1
    assert capsys.readouterr().err.count("\n") == 1
    assert run_refresh(str(tmp_path), tmp_path / "data") == 1
    sentence = capsys.readouterr().err.splitlines()[-1]
    assert "no constituents file" in sentence
    attempt = read_activity(tmp_path / "data")
    assert (attempt.state, attempt.message) == ("failed", sentence)


def test_the_summary_precedes_the_risk_stage(tmp_path, capsys, monkeypatch):
    def fail(store, snapshot, progress):
        assert capsys.readouterr().out.startswith("Modelled 20")
        raise LoadstoneError("No memory.")

    monkeypatch.setattr("pipeline.risk.publish_risk", fail)
    assert run_refresh("sample", tmp_path) == 3
    assert capsys.readouterr().err.endswith("but no risk models. No memory.\n")
    assert len(Store(tmp_path / "sample").ids()) == 1


def test_without_momentum_or_a_benchmark_capm_is_stored_alone(data, tmp_path):
    bare = replace(
        data,
        factors_monthly=data.factors_monthly.drop(columns="wml"),
        prices=data.prices.drop(columns=data.benchmark),
    )
    report = publish(bare, "folder", tmp_path)
    assert report.snapshot.manifest.details.n_modelled == len(report.snapshot.tables["capm"]) == 3
    assert "carhart" not in report.snapshot.tables


def test_with_no_stock_modelled_nothing_is_published(data, tmp_path):
    with pytest.raises(LoadstoneError, match="No stock can be modelled"):
        publish(replace(data, prices=data.prices[-200:]), "folder", tmp_path)
    assert Store(tmp_path).ids() == []


def test_a_second_refresh_leaves_and_disturbs_nothing(data, tmp_path):
    publish(data, "folder", tmp_path)
    with sole_writer(Store(tmp_path)), pytest.raises(LoadstoneError, match="already running"):
        publish(data, "folder", tmp_path)
    assert read_activity(tmp_path).state == "done"
    assert len(Store(tmp_path).ids()) == 1


def test_a_failure_at_any_write_leaves_the_previous_snapshot(data, tmp_path, monkeypatch):
    first = publish(data, "folder", tmp_path).snapshot
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    write = folders._write_durably
    for doomed in (b"PAR1", b'{\n "format_version"', first.manifest.id[:2].encode()):
        for failure, caught in ((full, LoadstoneError), (KeyboardInterrupt(), KeyboardInterrupt)):

            def fail(path, content, doomed=doomed, failure=failure):
                write(path, content[: 5 if content.startswith(doomed) else None])
                if content.startswith(doomed):
                    raise failure

            monkeypatch.setattr(folders, "_write_durably", fail)
            with pytest.raises(caught, match="No space left" if failure is full else None):
                publish(data, "folder", tmp_path)
            assert Store(tmp_path).ids() == [first.manifest.id]
            assert Store(tmp_path).latest().manifest == first.manifest
            assert leftovers(tmp_path) == []


def rewrite_version(store, snapshot_id):
    path = store.snapshots_folder / snapshot_id / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 3}))


def test_a_later_releases_store_is_left_alone(data, tmp_path):
    report = publish(data, "folder", tmp_path)
    rewrite_version(report.store, report.snapshot.manifest.id)
    with pytest.raises(NewerFormatError, match="format version 3"):
        publish(data, "folder", tmp_path)
    assert report.store.ids() == [report.store.current_id()] == [report.snapshot.manifest.id]


def test_pruning_waits_and_keeps_what_cannot_be_made_again(data, tmp_path):
    store = Store(tmp_path)
    ids = [
        publish(data, kind, tmp_path).snapshot.manifest.id for kind in ["live"] * 2 + ["folder"] * 7
    ]
    for snapshot_id in ids:
        store.publish_part(snapshot_id, "risk", {}, {})
    rewrite_version(store, ids[2])
    (store.snapshots_folder / f".unfinished-{'d' * 32}").mkdir()
    (in_use := tmp_path / f"risk/.unfinished-{'a' * 32}").mkdir()
    retention.prune(store)
    assert store.ids() == ids
    assert leftovers(tmp_path) == [in_use]

    retention.prune(store, datetime.now(UTC) + 2 * retention.GRACE)
    assert store.ids() == [*ids[1:3], *ids[-retention.KEPT :]]
    assert sorted(path.name for path in (tmp_path / "risk").iterdir()) == store.ids()


def test_a_damaged_store_is_mended_by_a_refresh(tmp_path):
    first = refresh("sample", tmp_path)
    (first.store.snapshots_folder / first.snapshot.manifest.id / "prices.parquet").unlink()
    assert refresh("sample", tmp_path).snapshot.manifest == first.store.latest().manifest


_FOREVER = """
import sys
from pathlib import Path
from pipeline.refresh.command import run_refresh
from pipeline.process import run_as_process
def forever():
    while not (status := run_refresh("sample", Path(sys.argv[1]), skip_risk=True)):
        pass
    return status
run_as_process(lambda: forever)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_reader_always_finds_a_whole_snapshot_while_refreshes_are_killed(tmp_path):
    first = refresh("sample", tmp_path)
    moments = random.Random(0)
    for how in (signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM):
        command = [sys.executable, "-c", _FOREVER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            try:
                assert child.stdout.readline().startswith(b"Modelled")
                until = time.monotonic() + moments.uniform(0, 0.3)
                while time.monotonic() < until:
                    assert len(first.store.read(first.store.current_id()).tables["capm"]) == 20
            finally:
                child.send_signal(how)
        table = first.store.read(first.store.current_id()).tables["carhart"]
        pd.testing.assert_frame_equal(table, first.snapshot.tables["carhart"])
    assert list(first.store.snapshots_folder.glob(".*")) == []


def test_newer_prices_of_a_few_do_not_make_the_members_look_fresh(data, tmp_path):
    prices = data.prices.copy()
    prices.loc["2026-06":, prices.columns.drop([data.benchmark, prices.columns[0]])] = float("nan")
    report = publish(replace(data, prices=prices), "folder", tmp_path)
    assert report.snapshot.manifest.prices_through == "2026-05-29"


@pytest.mark.parametrize("label", ["start_time", "end_time"])
def test_a_folder_of_monthly_bars_fits_as_its_daily_prices_do(tmp_path, label):
    own = tmp_path / "own"
    (own / "french").mkdir(parents=True)
    (own / "constituents.csv").write_text("Symbol\nAAA\nBBB\nCCC\n")
    for name, columns in FRENCH_FILES.items():
        (own / f"french/{name}.csv").write_text(french_text(MONTHLY, columns), newline="")
    daily = pd.DataFrame({"AAA": walk(1), "BBB": walk(2), "CCC": walk(3)})
    monthly = daily.groupby(daily.index.to_period("M")).last()
    monthly.index = getattr(monthly.index, label).normalize()
    tables = []
    for prices in (daily, monthly):
        prices.to_csv(own / "prices.csv")
        report = refresh(str(own), tmp_path / "data")
        tables.append(report.snapshot.tables["carhart"])
    (doubt,) = Market(Dataset(report.snapshot)).status().notes
    assert "not labelled Adj Close" in doubt
    assert doubt in report.summary
    fitted = ["n_obs", "alpha_annual", "beta", "wml", "r2"]
    pd.testing.assert_frame_equal(tables[1][fitted], tables[0][fitted])


def test_a_rename_that_a_virus_scanner_blocks_is_tried_again(data, tmp_path, monkeypatch):
    rename, blocked = os.replace, []

    def scanned(old, new):
        blocked.append(old)
        if blocked.count(old) <= 2:
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        rename(old, new)

    monkeypatch.setattr(os, "replace", scanned)
    report = publish(data, "folder", tmp_path)
    assert report.store.latest().manifest == report.snapshot.manifest
    assert (read_activity(tmp_path).state, leftovers(tmp_path)) == ("done", [])
