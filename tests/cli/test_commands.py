import io
import json
import os
import socket
import subprocess
from datetime import datetime
from functools import partial

import pandas as pd
import pytest

from benchmarks.server import LOADSTONE
from loadstone import __version__
from loadstone_cli.nightly import NEW_YORK, next_run
from pipeline.refresh import publish
from tests.support.commands import run_command

TABLE_FIELDS = (
    "ticker name sector industry n_obs alpha_annual alpha_t alpha_p alpha_q r2 adj_r2 beta_forecast"
)


@pytest.fixture
def run(capsys, data_folder, monkeypatch):
    monkeypatch.setenv("LOADSTONE_DATA", str(data_folder))
    return lambda *arguments: run_command(capsys, *arguments)


@pytest.mark.parametrize(
    "command",
    [
        "table",
        "summary",
        "alpha",
        "stock AX1",
        "industries --level industry",
        "fund SIMS1 --start first",
        "factors",
        "premia",
        "residualize AX1 market hml",
        "overlap --explain AX1",
        "risk",
        "exposures AX1",
        "macro AX1",
        "backtest beta",
        "backtest risk",
        "status",
    ],
)
def test_each_answer_reads_as_plain_text_and_says_that_it_is_simulated(run, command):
    outcome = run(*command.split())
    assert (outcome.status, outcome.err) == (0, "")
    assert "Simulated data" in outcome.out
    assert "\x1b" not in outcome.out
    assert " nan" not in outcome.out


def test_the_public_fields_are_there(run, tmp_path):
    loadings = [
        f"{name}{end}" for name in ("beta", "smb", "hml", "wml") for end in ("", "_se", "_t")
    ]
    (tmp_path / "mine.csv").write_text("ticker,value\nAX1,600\nNOPE,400\ncash,1000")
    table, summary, portfolio, fund = (
        json.loads(run(*command, "--format", "json").out)
        for command in (
            ["table"],
            ["summary"],
            ["portfolio", tmp_path / "mine.csv"],
            ["fund", "SIMX"],
        )
    )
    assert {*TABLE_FIELDS.split(), *loadings} <= set(table[0])
    assert {"n_stocks", "n_significant", "n_discoveries", "alpha_annual_current_members"} <= set(
        summary
    )
    assert {"n_obs", "alpha_annual", "alpha_p", "adj_r2", "style_weights", *loadings} <= set(fund)
    assert (portfolio["cash"], portfolio["total"], next(iter(portfolio["loadings"]))) == (
        1000,
        2000,
        "beta",
    )
    assert [(row["ticker"], row["value"]) for row in portfolio["unmodelled"]] == [("NOPE", 400)]
    assert 0 < portfolio["volatility_annual"] < 1
    as_csv = run("portfolio", tmp_path / "mine.csv", "--format", "csv")
    assert pd.read_csv(io.StringIO(as_csv.out))["value"].tolist() == [600, 400, 1000]
    assert "80.0% of the value" in as_csv.err


def test_output_files_follow_their_ending(run, tmp_path):
    for name, read in {
        "a.csv": pd.read_csv,
        "a.xlsx": partial(pd.read_excel, engine="openpyxl"),
        "a.parquet": pd.read_parquet,
    }.items():
        outcome = run("table", "--output", tmp_path / name)
        assert (outcome.status, outcome.out) == (0, "")
        assert read(tmp_path / name)["ticker"][0] == "AX1"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("table --model apt", "Unknown model 'apt'"),
        ("table --months many", "months option"),
        ("table --colour", "No such option"),
        ("tabel", "No such command"),
        ("stock", "Missing argument"),
        ("stock NOPE", "NOPE is not in this data"),
        ("portfolio missing.csv", "No such file"),
        ("fund missing.csv", "missing.csv"),
        ("table --data /no/such/folder", "There is no data"),
        ("--data /no/such/folder backtest risk", "There is no data"),
        ("refresh --from /no/such/folder", "/no/such/folder"),
    ],
)
def test_a_failure_is_one_sentence(run, command, cause):
    outcome = run(*command.split())
    assert outcome.status != 0
    assert outcome.out == ""
    assert cause in outcome.err.splitlines()[-1]
    assert "Traceback" not in outcome.err


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            run("serve", "--port", port).err
            == f"Port {port} is in use: choose another with --port.\n"
        )


def test_stale_data_fails_status_and_is_mentioned_by_the_rest(run, simulation, tmp_path, caplog):
    publish(simulation.data, "folder", tmp_path)
    outcome = run("status", "--data", tmp_path)
    assert (outcome.status, outcome.out.startswith("The data is stale")) == (1, True)
    caplog.clear()
    assert run("table", "--data", tmp_path).status == 0
    assert "The data is stale" in caplog.text


def test_real_data_says_how_to_fetch_an_unknown_ticker(run, simulation, tmp_path):
    publish(simulation.data, "folder", tmp_path)
    assert "`loadstone add NOPE` fetches it" in run("stock", "nope", "--data", tmp_path).err


def test_version_help_and_completion(run):
    assert run("--version").out == f"loadstone {__version__}\n"
    assert "Example: loadstone table" in run("table", "--help").out
    asked = {
        "_LOADSTONE_COMPLETE": "complete_bash",
        "COMP_WORDS": "loadstone table --model ff",
        "COMP_CWORD": "3",
    }
    completed = subprocess.run(LOADSTONE, env=os.environ | asked, capture_output=True, text=True)
    assert completed.stdout.split() == ["ff3", "ff5", "ff6"]


def test_a_closed_pipe_is_no_error(data_folder):
    command = [*LOADSTONE, "table", "--data", data_folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("now", "must_resume", "due"),
    [
        ("2027-01-04T01:00", False, "2027-01-04T02:00"),
        ("2027-01-04T02:20", False, "2027-01-05T02:00"),
        ("2027-01-04T02:20", True, "2027-01-04T04:20"),
    ],
)
def test_the_nightly_schedule(now, must_resume, due):
    now, due = (datetime.fromisoformat(each).replace(tzinfo=NEW_YORK) for each in (now, due))
    assert next_run(now, must_resume) == due
