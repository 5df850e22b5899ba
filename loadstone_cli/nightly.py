"""Refreshing every night without cron: in a container, or beside the server."""

import atexit
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from loadstone.errors import LoadstoneError
from loadstone.store.activity import read_activity
from loadstone.store.store import Store
from pipeline.process import NO_RISK_MODELS, OUTPUT_LOST

NEW_YORK = ZoneInfo("America/New_York")
# Late enough for Yahoo to have settled the day's closes and dividends.
_HOUR = 2
_RETRY = timedelta(hours=2)
_NAP_SECONDS = 30


def next_run(now: datetime, must_resume: bool) -> datetime:
    local = now.astimezone(NEW_YORK)
    night = local.replace(hour=_HOUR, minute=0, second=0, microsecond=0)
    if night <= local:
        night += timedelta(days=1)
    return min(night, local + _RETRY) if must_resume else night


def needs_download(store: Store) -> bool:
    """Whether it has no data, or a download that is old or unfinished. A user's own data stays."""
    try:
        manifest = store.latest().manifest
    except LoadstoneError:
        return store.current_id() is None
    attempt = read_activity(store.folder)
    is_done = not manifest.details.unfinished and (attempt is None or attempt.state == "done")
    published, now = datetime.fromisoformat(manifest.created), datetime.now(NEW_YORK)
    is_fresh = published <= now < next_run(published, must_resume=False)
    return manifest.source == "live" and not (is_done and is_fresh)


def run_nightly(
    command: Sequence[str], is_needed: Callable[[], bool] = lambda: True, output: Any = None
) -> None:
    """Each refresh is a process of its own, so that no crash or leak outlives its night."""
    while True:
        status = _run(command, output) if (was_needed := is_needed()) else 0
        ended = datetime.now(NEW_YORK)
        due = next_run(ended, must_resume=status not in (0, NO_RISK_MODELS, OUTPUT_LOST))
        if was_needed:
            print(f"Next refresh: {due:%Y-%m-%d %H:%M} in New York.", file=sys.stderr, flush=True)
        # Short naps keep the appointment on a machine that was suspended, or whose clock is reset.
        while ended - _RETRY < datetime.now(NEW_YORK) < due:
            time.sleep(_NAP_SECONDS)


def _run(command: Sequence[str], output: Any) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output)
    is_ending = threading.Event()

    def stop() -> None:
        is_ending.set()
        child.terminate()
        child.wait()

    # However this process ends, and whichever thread is waiting here.
    atexit.register(stop)
    status = child.wait()
    if is_ending.is_set():
        raise SystemExit
    atexit.unregister(stop)
    return status
