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
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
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
    context = multiprocessing.get_context("spawn")
    # Ctrl-C interrupts only the main thread, so another starts and ends the pool in one piece.
    keeper = ThreadPoolExecutor(1)
    create = partial(ProcessPoolExecutor, n_workers, context, _follow_parent)
    pool = keeper.submit(_deaf_to_terminal, create).result()
    try:
        start_all = partial(pool.map, work, rest, chunksize=_ITEMS_AT_ONCE)
        return [*results, *keeper.submit(_deaf_to_terminal, start_all).result()]
    finally:
        keeper.submit(pool.shutdown, cancel_futures=True)
        keeper.shutdown(wait=False)


def _deaf_to_terminal(start: Callable[[], Result]) -> Result:
    """A process inherits this thread's blocked signals, which cover it before it can set any."""
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
    return start()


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
