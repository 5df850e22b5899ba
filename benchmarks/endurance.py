"""A server under many visitors, and beside refreshes that are killed."""

import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import requests

import loadstone
from benchmarks.interfaces import fresh_server, unseen_settings
from benchmarks.server import LOADSTONE, PAGE, Server, page_request
from benchmarks.timing import ms, print_table, seconds
from loadstone.display.export import render
from pipeline.refresh import publish
from pipeline.sources.simulated import simulate

GUNICORN = (
    sys.executable,
    "-m",
    "gunicorn",
    "-w2",
    "--threads=32",
    "--preload",
    "-b127.0.0.1:{port}",
    "app:server",
)
_VISITORS, _SECONDS, _READING_SECONDS = 50, 60, 3.0
_CORE = {"/", "/alpha", "/stock", "/industries"}
_KILLS = 50
_PUBLISH = (
    "import sys; from pathlib import Path; from benchmarks.endurance import publish_version; "
    "publish_version(Path(sys.argv[1]), int(sys.argv[2]))"
)


def _memory(server: Server) -> float:
    process = psutil.Process(server.process.pid)
    return sum(each.memory_full_info().pss for each in (process, *process.children())) / 2**20


def many_visitors(seed: int) -> None:
    """Each visitor reads for about three seconds; one click in five has settings of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        refresh = [*LOADSTONE, "refresh", "--from", "simulated", "--data", scratch]
        subprocess.run(refresh, check=True, capture_output=True)
        tickers, settings = (
            loadstone.open(folder).loadings().index,
            list(unseen_settings(folder, seed)),
        )
        paths = ["/", "/alpha", "/industries", "/factors", "/risk", "/data", *["/stock/{}"] * 3]
        with fresh_server(folder, GUNICORN) as server, ThreadPoolExecutor(_VISITORS) as pool:
            deadline, snapshots = time.monotonic() + _SECONDS, set()

            def visit(number: int) -> list[float]:
                own, waits = random.Random(seed + number), []
                while time.monotonic() < deadline:
                    time.sleep(own.uniform(0, 2 * _READING_SECONDS))
                    query = own.choice(settings) * (own.random() < 0.2)
                    path = own.choice(paths)
                    address = f"{path.format(own.choice(tickers))}?{query}"
                    start = time.perf_counter()
                    reply = requests.post(server.url + PAGE, json=page_request(address), timeout=60)
                    is_good = reply.ok and "went wrong" not in reply.text
                    waits.append(time.perf_counter() - start if is_good else np.nan)
                    snapshots.add(reply.json()["context"]["snapshot"])
                    # As a browser does, while one of the core views is being read.
                    if (view := path.removesuffix("/{}")) in _CORE:
                        for other in _CORE - {view}:
                            ahead = page_request(f"{other}?{query}")
                            requests.post(server.url + PAGE, json=ahead, timeout=60)
                return waits

            visits, memory = pool.map(visit, range(_VISITORS)), []
            for step in range(6):
                time.sleep(_SECONDS / 6)
                memory.append(f"{_memory(server):.0f}")
                if step == 1:
                    refreshing = subprocess.Popen(
                        [*refresh, "--skip-risk"],
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                    )
            waits = np.concatenate(list(visits))
            refreshing.wait()
            cache = Path(psutil.Process(server.process.pid).environ()["LOADSTONE_CACHE"])
            cached = sum(path.stat().st_size for path in cache.rglob("*") if path.is_file())
    row = [
        len(waits),
        np.isnan(waits).sum(),
        len(snapshots),
        *map(ms, np.nanquantile(waits, [0.5, 0.95])),
    ]
    header = [
        "Pages",
        "Errors",
        "Snapshots",
        "Median ms",
        "95th ms",
        "Memory every 10 s, MB",
        "Cache MB",
    ]
    print_table(
        "50 visitors for a minute, across a refresh",
        header,
        [[*row, ", ".join(memory), f"{cached / 2**20:.0f}"]],
    )


def publish_version(folder: Path, version: int) -> None:
    """One of two markets that differ in every number. It says when it starts to write."""
    data = simulate(100, years=8, seed=version).data
    print(flush=True)
    publish(replace(data, market_caps=None), "folder", folder)


@contextmanager
def _asking(ask: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()

    def keep_asking() -> None:
        while not stop.is_set():
            ask()

    with ThreadPoolExecutor(1) as pool:
        asker = pool.submit(keep_asking)
        try:
            yield
        finally:
            stop.set()
            asker.result()


def killed_refreshes(seed: int) -> None:
    chance, replies, tables = random.Random(seed), [], set()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def start(version: int) -> subprocess.Popen:
            child = subprocess.Popen(
                [sys.executable, "-c", _PUBLISH, scratch, str(version)], stdout=subprocess.PIPE
            )
            child.stdout.readline()  # type: ignore[union-attr]
            return child

        for version in (0, 1):
            duration = seconds(start(version).wait)
            tables.add(render(loadstone.open(folder).table(), "csv"))
        with fresh_server(folder) as server:

            def ask() -> None:
                reply = requests.get(f"{server.url}/api/v1/table.csv", timeout=60)
                replies.append(
                    (reply.ok, reply.content in tables, reply.headers.get("X-Loadstone-Snapshot"))
                )

            with _asking(ask):
                for kill in range(_KILLS):
                    child = start(kill % 2)
                    time.sleep(chance.uniform(0, duration))
                    child.kill()
                    child.wait()
    succeeded, whole, snapshots = zip(*replies, strict=True)
    row = [len(replies), succeeded.count(False), whole.count(False), len(set(snapshots))]
    print_table(
        "50 refreshes killed at random",
        ["Requests", "Failed", "Not a whole table", "Snapshots seen"],
        [row],
    )
