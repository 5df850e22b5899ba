"""Work shared among processes gives what one process would, and leaves none of them behind."""

import os
import signal
import subprocess
import sys
import time

import joblib
import psutil
import pytest

from pipeline import workers

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It uses POSIX signals.")

ENDLESS = """
import signal, time
from pipeline import workers
from pipeline.process import run_as_process
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
workers._workers_for = lambda seconds: 2
run_as_process(lambda: lambda: workers.shared_out(time.sleep, [0] * 9 + [0.02] * 100_000))
"""


def process_of(number):
    return number, os.getpid()


def test_quick_work_starts_no_process():
    assert workers.shared_out(process_of, range(50)) == [(n, os.getpid()) for n in range(50)]
    assert workers.shared_out(process_of, []) == []


@pytest.mark.parametrize(
    ("seconds", "cores", "expected"), [(1.5, 8, 1), (3, 8, 3), (60, 8, 4), (60, 1, 1)]
)
def test_workers_are_limited_by_the_work_and_the_cores(monkeypatch, seconds, cores, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    assert workers._workers_for(seconds) == expected


def test_results_keep_their_order_and_errors_their_kind(monkeypatch):
    monkeypatch.setattr(workers, "_workers_for", lambda _: 2)
    assert workers.shared_out(str, range(500)) == list(map(str, range(500)))
    with pytest.raises(ValueError, match="'x'"):
        workers.shared_out(int, [*"1" * 100, "x"])


@pytest.mark.parametrize("stops", [[signal.SIGINT], [signal.SIGINT] * 2, [signal.SIGKILL]])
def test_workers_end_with_their_parent(stops):
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stderr=subprocess.DEVNULL) as parent:

        def busy():
            children = psutil.Process(parent.pid).children()
            return [each for each in children if each.num_threads() > 1]

        while len(started := busy()) < 2:
            assert parent.poll() is None
            time.sleep(0.02)
        for stop in stops:
            parent.send_signal(stop)
            time.sleep(0.1)
        try:
            assert parent.wait(60)
        finally:
            parent.kill()
    _, alive = psutil.wait_procs(started, timeout=60)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
@pytest.mark.parametrize("n_children", [1, 2, 3])
def test_a_stop_from_the_terminal_is_silent_while_workers_start(name, n_children):
    command, stop = [sys.executable, "-c", ENDLESS], signal.Signals[name]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as parent:
        while len(psutil.Process(parent.pid).children()) < n_children:
            assert parent.poll() is None
        os.killpg(parent.pid, stop)
        try:
            assert parent.communicate(timeout=60)[1] == b""
        finally:
            parent.kill()
    assert parent.returncode == 128 + stop
