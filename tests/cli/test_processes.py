"""Signals, broken streams and failed stages: what a real process does and reports."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import loadstone
from benchmarks.server import LOADSTONE
from loadstone.errors import MissingDataError
from loadstone.store.activity import read_activity
from pipeline.sources.simulated import simulate
from tests.support.commands import run_command
from tests.support.files import write_market

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return write_market(tmp_path_factory.mktemp("market"), simulate(n_stocks=12, years=4).data)


def shell(arguments, redirection):
    script = f'set -o pipefail; "$@" {redirection}'
    command = ["bash", "-c", script, "bash", *LOADSTONE, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_failed_risk_stage_fails_the_refresh_and_shows_in_status(market, tmp_path, capsys):
    (tmp_path / "risk").write_text("in the way")
    assert run_command(capsys, "refresh", "--from", market, "--data", tmp_path).status == 3
    status = json.loads(run_command(capsys, "status", "--data", tmp_path, "--format", "json").out)
    assert (status["last_attempt_state"], status["risk_models"]) == ("failed", "failed")
    assert "no risk models. They could not be saved" in status["last_attempt_message"]
    assert status["n_modelled"] == 12


def test_monthly_prices_have_no_risk_stage_to_fail(tmp_path, capsys):
    market = write_market(tmp_path / "market", data := simulate(n_stocks=5, years=4).data)
    data.prices.resample("ME").last().to_csv(market / "prices.csv")
    outcome = run_command(capsys, "refresh", "--from", market, "--data", tmp_path)
    assert (outcome.status, "no risk models, which need daily" in outcome.out) == (0, True)


def test_skipped_risk_models_are_not_promised(market, tmp_path, capsys):
    run_command(capsys, "refresh", "--from", market, "--data", tmp_path, "--skip-risk")
    with pytest.raises(MissingDataError, match="ended without its risk models"):
        loadstone.open(tmp_path).risk()


def test_risk_models_are_promised_until_their_builder_is_killed(market, tmp_path):
    command = [*LOADSTONE, "refresh", "--from", market, "--data", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        try:
            assert child.stdout.readline().startswith(b"Modelled")
            child.send_signal(signal.SIGSTOP)
            with pytest.raises(MissingDataError, match="on their way"):
                loadstone.open(tmp_path).risk()
        finally:
            child.kill()
    with pytest.raises(MissingDataError, match="ended without its risk models"):
        loadstone.open(tmp_path).risk()
    assert read_activity(tmp_path).state == "failed"


@pytest.mark.parametrize(
    ("redirection", "status"), [("| true", 0), ("2>&-", 0), ("2>/dev/full", 0), (">/dev/full", 74)]
)
def test_a_refresh_outlives_its_streams(market, tmp_path, redirection, status):
    done = shell(["refresh", "--from", market, "--data", tmp_path, "--skip-risk"], redirection)
    assert (done.returncode, read_activity(tmp_path).state) == (status, "done")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("command", "redirection", "cause"),
    [
        ("table", ">&-", "Could not write to standard output"),
        ("--help", ">/dev/full", "No space left"),
        ("portfolio -", "<&-", "empty"),
    ],
)
def test_a_closed_or_full_stream_is_one_sentence(data_folder, command, redirection, cause):
    done = shell(["--data", data_folder, *command.split()], redirection)
    assert done.returncode != 0
    assert (done.stderr.count("\n"), cause in done.stderr) == (1, True), done.stderr


def test_messages_for_a_closed_stream_stay_out_of_the_answer(data_folder):
    done = shell(["summary", "--data", data_folder, "--format", "json"], "2>&-")
    assert json.loads(done.stdout)["n_stocks"] > 50


@pytest.mark.parametrize("module", ["loadstone_cli", "pipeline"])
def test_ctrl_c_while_starting_is_quiet(module, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", module, "--data", tmp_path]
    command += ["status"] if module == "loadstone_cli" else ["--from", "sample"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        next(line for line in child.stderr if "numpy" in line)
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.stderr.read()
    assert child.returncode == 130


def test_stopping_the_nightly_loop_stops_its_refresh(tmp_path):
    command = [*LOADSTONE, "refresh", "--nightly", "--from", "simulated", "--data", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ) as nightly:
        try:
            deadline = time.monotonic() + 60
            while not read_activity(tmp_path / "simulated") and time.monotonic() < deadline:
                time.sleep(0.02)
            (child,) = psutil.Process(nightly.pid).children()
        finally:
            nightly.terminate()
    if is_left := child.is_running():
        child.kill()
    assert not is_left
    assert "was stopped" in read_activity(tmp_path / "simulated").message
