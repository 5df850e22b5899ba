"""Measuring, and printing what was measured."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At its peak."""


def process_cost(command: Sequence[str | Path], may_fail: bool = False, **options: Any) -> Cost:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    child = subprocess.Popen(command, stdout=quiet, stderr=quiet, **options)
    _, status, usage = os.wait4(child.pid, 0)
    if status and not may_fail:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def ms(duration: float) -> str:
    return f"{1000 * duration:,.{int(duration < 0.01)}f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for docs/performance.md."""
    lines = [header, ["---"] * len(header), *rows]
    print(
        f"\n### {title}\n",
        *(f"| {' | '.join(map(str, line))} |" for line in lines),
        sep="\n",
        flush=True,
    )
