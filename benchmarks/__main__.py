"""`make bench`, or `python -m benchmarks [--folder FILES] [--seed N] [PART...]`."""

import argparse
import os
import platform
import secrets
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import loadstone
from benchmarks import browser, endurance, engine, interfaces, panel
from benchmarks.null_markets import discovery_rates
from benchmarks.timing import ms, print_table, process_cost
from loadstone.stats.standard_errors import ERRORS

_ON_MARKETS = ("panel", "pages", "questions", "browser")
PARTS = ("engine", *_ON_MARKETS, "visitors", "kills", "luck")
_SIMULATE = (
    "import sys; from pathlib import Path; from pipeline.refresh import publish; "
    "from pipeline.sources.simulated import simulate; "
    "data = simulate(int(sys.argv[2]), seed=int(sys.argv[3])).data; "
    "publish(data, 'simulated', Path(sys.argv[1]))"
)


def _cost(*arguments: str) -> list[str]:
    """A Python process's seconds and peak memory."""
    cost = process_cost([sys.executable, *arguments])
    return [f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}"]


def _markets(scratch: Path, own: str | None, seed: int) -> dict[str, Path]:
    folders, rows = {}, []
    for size, source in {
        "Sample": "sample",
        "Your folder" if own else "500": own,
        "5000": None,
    }.items():
        folders[size] = scratch / size
        job = ["-m", "pipeline", "--data", str(folders[size]), "--from", source or "simulated"]
        first = (
            [*job, "--skip-risk"]
            if source
            else ["-c", _SIMULATE, str(folders[size]), size, str(seed)]
        )
        rows.append([size, *_cost(*first), *_cost(*job, "--risk-only")])
    print_table("Refresh", ["Market", "Loadings, s", "MB", "Risk models, s", "MB"], rows)
    return folders


def _browser(folders: dict[str, Path]) -> None:
    rows = []
    with browser.chromium() as chromium:
        for size, folder in folders.items():
            months = loadstone.open(folder).factor_returns().index[-6:-1].astype(str).tolist()
            for name, manner in browser.MANNERS.items():
                with interfaces.fresh_server(folder) as server:
                    first, repeat = browser.visit_bytes(chromium, server.url)
                    with browser.open_page(chromium, server.url) as page:
                        times = pd.DataFrame(browser.click_times(page, n, manner) for n in months)
                spread, slowest = np.quantile(times, [0.5, 0.95]), times.median().idxmax()
                sizes = [f"{first / 1e6:.2f}", f"{repeat / 1e3:.0f}"]
                rows.append([size, name, *map(ms, spread), slowest, *sizes])
    header = ["Market", "Click", "Median ms", "95th ms", "Slowest", "First visit, MB", "Repeat, KB"]
    print_table("Click to finished chart, and bytes on the wire", header, rows)


@threadpool_limits.wrap(limits=1)
def _luck(seed: int) -> None:
    rows = [
        [
            months,
            label,
            *(f"{rate:.1%}" for rate in discovery_rates(errors, 2000, months=months, seed=seed)),
        ]
        for months in (60, 36)
        for errors, label in ERRORS.items()
    ]
    header = ["Months", "Errors", "No-alpha runs with a discovery", "Planted alphas found"]
    print_table("The alpha screen on 2,000 simulated markets", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Some of: {', '.join(PARTS)}.")
    parser.add_argument("--folder", help="Your own files, in place of the 500 simulated stocks.")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    parts, seed = options.parts or PARTS, options.seed
    print(f"Seed {seed}; {os.cpu_count()} cores; Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        folders = _markets(Path(scratch), options.folder, seed) if {*parts} & {*_ON_MARKETS} else {}
        runs = {
            "engine": lambda: engine.run(seed),
            "panel": lambda: panel.run(list(folders.values())[1]),
            "pages": lambda: interfaces.pages(folders, seed),
            "questions": lambda: interfaces.questions(list(folders.values())[1]),
            "browser": lambda: _browser(folders),
            "visitors": lambda: endurance.many_visitors(seed),
            "kills": lambda: endurance.killed_refreshes(seed),
            "luck": lambda: _luck(seed),
        }
        for part in parts:
            runs[part]()


main()
