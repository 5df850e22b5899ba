"""Nothing that the user has is lost or exposed under default settings."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from loadstone.store.cache import ByteCache
from loadstone.store.store import Store
from pipeline.sources.simulated import simulate
from tests.support.commands import run_command
from tests.support.files import write_french, write_market

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture
def run(capsys, data_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADSTONE_DATA", str(data_folder))
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    yield lambda command: run_command(capsys, *command.split())
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("kept", [0o600, 0o640, 0o664])
def test_a_replaced_file_keeps_its_permissions(run, tmp_path, kept):
    (mine := tmp_path / "mine.csv").touch()
    mine.chmod(kept)
    assert run("table --output mine.csv").status == 0
    assert (mode(mine), mine.read_text()[:6]) == (kept, "ticker")


def test_a_read_only_file_is_not_replaced(run, tmp_path):
    (mine := tmp_path / "mine.csv").touch(0o444)
    assert "read-only" in run("table --output mine.csv").err
    assert mine.read_text() == ""


@pytest.mark.parametrize(
    "command",
    [
        "portfolio pos.csv --output pos.csv",
        "portfolio ./pos.csv --output link.csv",
        "portfolio - --output pos.csv",
        "fund returns.csv --output returns.csv",
        "residualize AX1 market returns.csv --output returns.csv",
        "fund AX1 --factors french --output french/F-F_Momentum_Factor.csv",
    ],
)
def test_an_answer_never_replaces_its_input(run, dataset, tmp_path, monkeypatch, command):
    (tmp_path / "pos.csv").write_text("ticker,value\nAX1,600\n")
    (tmp_path / "link.csv").symlink_to("pos.csv")
    dataset.data.prices["BX1"].rename("Adj Close").to_csv(tmp_path / "returns.csv")
    write_french(tmp_path / "french", dataset.data.factors_monthly)
    before = (output := tmp_path / command.split()[-1]).read_bytes()
    with (tmp_path / "pos.csv").open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        outcome = run(command)
    assert output.read_bytes() == before
    assert (outcome.status, "is what this command reads" in outcome.err) == (1, True)


def test_an_earlier_answer_beside_the_factors_can_be_replaced(run, dataset, tmp_path):
    write_french(tmp_path / "french", dataset.data.factors_monthly)
    for _ in range(2):
        assert run("fund AX1 --factors french --output french/answer.json").status == 0


def test_a_deleted_cache_comes_back_private_and_working(run, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADSTONE_CACHE", str(root := tmp_path / "cache"))
    cache = ByteCache("views", 10**7)
    shutil.rmtree(root)
    cache.set("key", large := b"x" * 100_000)
    assert (mode(root), mode(root / "views")) == (0o700, 0o700)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(cache.get, "key").result() == large


def test_mending_a_cache_spares_the_files_beside_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path))
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/cache.db").write_bytes(b"not a database" * 100)
    (tmp_path / "scripts/mine.py").touch()
    ByteCache("scripts", 10**7)
    assert (tmp_path / "scripts/mine.py").exists()


@pytest.fixture(scope="module")
def data():
    return simulate(n_stocks=40, years=4).data


@pytest.fixture
def market(data, tmp_path):
    return write_market(tmp_path / "market", data)


REFRESH = "refresh --from market --data store --skip-risk"


@pytest.mark.parametrize("name", ["current", "activity.json", "refresh.lock"])
def test_a_refresh_takes_no_name_that_the_user_has(run, market, tmp_path, name):
    (tmp_path / "store").mkdir()
    (mine := tmp_path / "store" / name).write_text('{"mine": 1}')
    outcome = run(REFRESH)
    assert mine.read_text() == '{"mine": 1}'
    assert (outcome.status, "was not made by Loadstone" in outcome.err) == (1, True)
    assert list(mine.parent.iterdir()) == [mine]


def test_a_refresh_deletes_only_what_it_made(run, market, tmp_path):
    names = [
        ".unfinished-novel.txt",
        "snapshots/.unfinished-album/one.jpg",
        "risk/.unfinished-memo",
        "risk/overviewTwelve-months-2024",
    ]
    mine = [tmp_path / "store" / name for name in names]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))
    assert run(REFRESH).status == 0
    assert [path for path in mine if not path.exists()] == []


def one_member(market, data):
    data.prices.iloc[:, :1].to_csv(market / "prices.csv")


def few_listed(market, data):
    lines = (market / "constituents.csv").read_text().splitlines()
    (market / "constituents.csv").write_text("\n".join(lines[:9]))


def last_year_missing(market, data):
    write_market(market, replace(data, prices=data.prices[:-250]))


@pytest.mark.parametrize("spoil", [one_member, few_listed, last_year_missing])
def test_part_of_a_folder_replaces_the_whole_only_when_asked_to(run, market, data, tmp_path, spoil):
    assert run(REFRESH).status == 0
    good = Store(tmp_path / "store").current_id()
    spoil(market, data)
    outcome = run(REFRESH)
    assert (outcome.status, Store(tmp_path / "store").current_id()) == (1, good)
    assert "may be incomplete" in outcome.err
    assert run(f"{REFRESH} --allow-less").status == 0
    assert Store(tmp_path / "store").current_id() != good


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("lost", [3, 7, 100, 50_003])
def test_prices_cut_off_in_mid_line_are_refused(run, market, lost, encoding):
    text = (market / "prices.csv").read_text()
    (market / "prices.csv").write_text(text[:-lost], encoding)
    outcome = run(REFRESH)
    assert (outcome.status, "prices.csv seems to be cut off" in outcome.err) == (1, True)


@pytest.mark.parametrize("ending", ["", "\nSource: my broker"])
def test_a_whole_file_needs_no_last_line_break(run, market, ending):
    (market / "prices.csv").write_text((market / "prices.csv").read_text().strip() + ending)
    assert run(REFRESH).status == 0
