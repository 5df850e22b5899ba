"""A record of a refresh's progress and outcome, which servers can read while it runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from loadstone.errors import LoadstoneError
from loadstone.store.activity import Activity, State, write_activity
from loadstone.store.store import Store
from pipeline.progress import OnProgress, Progress
from pipeline.refresh.lock import sole_writer

_HEARTBEAT_SECONDS = 1


def failure_sentence(error: BaseException) -> str:
    if isinstance(error, LoadstoneError):
        return str(error)
    if not isinstance(error, Exception):
        return "The refresh was stopped; the next one resumes where it left off."
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:200].rstrip(".: ")
    return f"The refresh failed unexpectedly ({cause})."


@contextmanager
def recorded(store: Store, listener: OnProgress, builds_risk: bool = False) -> Iterator[OnProgress]:
    """Hold the lock, and keep the activity file current. The last message is the outcome."""
    latest = Progress("Starting")
    finished = threading.Event()

    def note(progress: Progress) -> None:
        nonlocal latest
        latest = progress
        listener(progress)

    def write(state: State, progress: Progress) -> None:
        now = datetime.now(UTC)
        # A full disk is reported by the write that matters.
        with suppress(OSError):
            step = progress.message, progress.done, progress.total
            write_activity(store.folder, Activity(state, *step, now, builds_risk))

    def beat() -> None:
        while not finished.wait(_HEARTBEAT_SECONDS):
            write("running", latest)

    with sole_writer(store):
        write("running", latest)
        (heartbeat := threading.Thread(target=beat, daemon=True)).start()
        state: State = "failed"
        try:
            yield note
            state = latest.outcome or "done"
        except BaseException as error:
            latest = Progress(failure_sentence(error))
            raise
        finally:
            finished.set()
            heartbeat.join()
            write(state, latest)
