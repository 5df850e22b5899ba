"""`python -m benchmarks.beside CHECKOUT FOLDER [PART...]`: this code beside another release's.

Both read the same folder of market files, and take turns. Unless they say otherwise, times are
CPU times, which a busy machine disturbs far less than the clock.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import requests

from benchmarks import browser
from benchmarks.price_files import write_price_files
from benchmarks.server import LOADSTONE, Server, running
from benchmarks.timing import print_table, process_cost, seconds

_HEAVIEST = "/api/v1/stock/NVDA?months=1200&frequency=daily&errors=newey-west&model=ff6"
# Eight clicks each. With fewer, the 95th percentile is little more than the slowest one.
_MONTHS = [f"2025-{month:02}" for month in range(1, 13)]
_ROLLING = (
    "import time, timeit, loadstone; from benchmarks.engine import _market; "
    "tables = _market(1, 1260, 500); work = lambda: loadstone.rolling_regress(*tables, 252); "
    "print(sorted(timeit.repeat(work, timer=time.process_time, number=1, repeat=11))[5])"
)

Figures = dict[str, float]


@dataclass(frozen=True)
class Release:
    code: Path
    scratch: Path

    @property
    def env(self) -> dict[str, str]:
        folders = {"LOADSTONE_DATA": self.scratch / "data", "PYTHONPATH": self.code}
        own = folders | {"LOADSTONE_CACHE": tempfile.mkdtemp(dir=self.scratch)}
        return os.environ | {name: str(value) for name, value in own.items()}

    def cost(self, work: str, *words: str | Path) -> Figures:
        cost = process_cost([*LOADSTONE, *words], env=self.env, cwd=self.code)
        return {
            f"{work}, s": cost.cpu_seconds,
            f"{work}, clock s": cost.seconds,
            f"{work}, MB": cost.megabytes,
        }

    @contextmanager
    def server(self) -> Iterator[Server]:
        with running([*LOADSTONE, "serve"], self.env, self.code) as server:
            yield server


def _in_turn(
    releases: Sequence[Release], work: Callable[[Release], Figures], repeats: int
) -> list[Figures]:
    """Each release's medians."""
    rounds = [[work(each) for each in releases] for _ in range(repeats)]
    return [
        {name: statistics.median(run[name] for run in own) for name in own[0]}
        for own in zip(*rounds, strict=True)
    ]


def _requests(release: Release, n_at_once: int) -> Figures:
    with release.server() as server, ThreadPoolExecutor(n_at_once) as pool:
        process, before = psutil.Process(server.process.pid), server.cpu_seconds()
        resting = peak = process.memory_info().rss
        replies = [pool.submit(requests.get, server.url + _HEAVIEST) for _ in range(n_at_once)]
        waits = [0.0]
        while not all(each.done() for each in replies):
            time.sleep(0.01 if n_at_once == 1 else 0.3)
            peak = max(peak, process.memory_info().rss)
            if n_at_once > 1:
                waits.append(seconds(lambda: requests.get(f"{server.url}/healthz")))
        for each in replies:
            each.result().raise_for_status()
        spent = server.cpu_seconds() - before
    if n_at_once == 1:
        return {"The heaviest request, s": spent, "Its added memory, MB": (peak - resting) / 2**20}
    return {"Four of them at once, s": spent, "Longest /healthz meanwhile, clock s": max(waits)}


def _first_visits(releases: Sequence[Release]) -> list[Figures]:
    with browser.chromium() as chromium, ExitStack() as stack:
        servers = {each: stack.enter_context(each.server()) for each in releases}
        return _in_turn(releases, lambda each: browser.first_visit(chromium, servers[each]), 3)


def _clicks(releases: Sequence[Release]) -> list[Figures]:
    found: list[Figures] = [{} for _ in releases]
    for name, manner in browser.MANNERS.items():
        with browser.chromium() as chromium, ExitStack() as stack:
            servers = [stack.enter_context(each.server()) for each in releases]
            pages = [browser.open_page(chromium, each.url) for each in servers]
            times = [
                [list(browser.click_times(page, month, manner).values()) for page in pages]
                for month in _MONTHS
            ]
        for figures, own in zip(found, np.swapaxes(times, 0, 1), strict=True):
            median, high = np.quantile(own, [0.5, 0.95])
            figures |= {f"{name}: median, clock s": median, f"{name}: 95th percentile": high}
    return found


def _rolling(release: Release) -> Figures:
    command = [sys.executable, "-c", _ROLLING]
    printed = subprocess.check_output(command, env=release.env, cwd=release.code)
    return {"Rolling Carhart, 500 stocks, s": float(printed)}


def _files(releases: Sequence[Release], folder: Path) -> list[Figures]:
    files = releases[-1].scratch / "files"
    write_price_files(releases[-1].scratch / "data", folder / "french", files, 5000, seed=1)
    words = ("refresh", "--from", files, "--skip-risk", "--data")

    def cost(release: Release) -> Figures:
        return release.cost("5,000 price files", *words, tempfile.mkdtemp(dir=release.scratch))

    return _in_turn(releases, cost, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="The other release's code.")
    parser.add_argument("folder", type=Path, help="Daily market files, with NVDA and french/.")
    parser.add_argument("parts", nargs="*", help="Of: command requests visit clicks rolling files.")
    options = parser.parse_args()
    folder = options.folder.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        trees = options.checkout.resolve(), Path(__file__).parents[1]
        releases = [Release(code, Path(tempfile.mkdtemp(dir=scratch))) for code in trees]
        # As an installation would, or else each command would be timed compiling.
        for package in ("loadstone", "loadstone_cli", "pipeline", "dashboard"):
            for code in trees:
                compileall.compile_dir(code / package, quiet=1)
        refresh = ("refresh", "--from", folder, "--skip-risk")
        parts: dict[str, Callable[[], list[Figures]]] = {
            "command": lambda: _in_turn(releases, lambda each: each.cost("`table`", "table"), 5),
            "requests": lambda: _in_turn(
                releases, lambda each: _requests(each, 1) | _requests(each, 4), 1
            ),
            "visit": lambda: _first_visits(releases),
            "clicks": lambda: _clicks(releases),
            "rolling": lambda: _in_turn(releases, _rolling, 3),
            "files": lambda: _files(releases, folder),
        }
        if unknown := set(options.parts) - set(parts):
            parser.error(f"no such part: {', '.join(unknown)}")
        _show("refresh", *_in_turn(releases, lambda each: each.cost("Loadings", *refresh), 1))
        for part in options.parts or parts:
            _show(part, *parts[part]())


def _show(part: str, other: Figures, own: Figures) -> None:
    rows = (
        [name, *(f"{each[name]:,.{0 if 'MB' in name else 3}f}" for each in (other, own))]
        for name in own
    )
    print_table(part.capitalize(), ["Work", "The other release", "This one"], rows)


if __name__ == "__main__":
    main()
