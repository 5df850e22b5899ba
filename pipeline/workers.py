"""Work on many items, shared among processes when that is worth their start.

A worker imports this before anything slow, so the top of it uses the standard library alone.
"""

import multiprocessing
import os
import signal
import statistics
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TRIAL_ITEMS, _ITEMS_AT_ONCE = 9, 20
# A worker takes most of a second to start, and about 150 MB.
_SECONDS_WORTH_A_WORKER, _MOST_WORKERS = 1.0, 4


def shared_out(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """In order. The first few are done here, and show how long the rest would take."""
    results, seconds = [], []
    for item in items[:_TRIAL_ITEMS]:
        start = time.process_time()
        results.append(work(item))
        seconds.append(time.process_time() - start)
    rest = items[_TRIAL_ITEMS:]
    n_workers = _workers_for(statistics.median(seconds) * len(rest)) if rest else 0
    if n_workers < 2:
        return [*results, *map(work, rest)]
    # A forked child could inherit a lock that another thread holds.
    pool = ProcessPoolExecutor(n_workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        return [*results, *pool.map(work, rest, chunksize=_ITEMS_AT_ONCE)]
    finally:
        # In a thread, since a second Ctrl-C that interrupted this would leave the pool stuck.
        threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True}).start()


def _workers_for(seconds: float) -> int:
    if (wanted := min(int(seconds / _SECONDS_WORTH_A_WORKER), _MOST_WORKERS)) < 2:
        return wanted
    # Unlike the standard library's, this count heeds a container's share of the cores.
    from joblib import cpu_count

    return min(wanted, cpu_count())


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
