"""One writer at a time in a store, and a record of its attempt that servers can read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from loadstone.errors import LoadstoneError
from loadstone.store.activity import LOCK_FILE, Activity, State, write_activity
from loadstone.store.manifest import DEMO_SOURCES
from loadstone.store.store import Store
from pipeline.progress import OnProgress, Progress

_HEARTBEAT_SECONDS = 1
# Readers hold the lock for an instant, to see whether a refresh is alive.
_PROBE_SECONDS = 0.2
# Several server workers may each ask for the sample as they start, and each needs it.
_DEMO_WAIT_SECONDS = 120


@contextmanager
def sole_writer(store: Store) -> Iterator[None]:
    """The operating system frees the lock when its holder dies, however it dies."""
    wait_seconds = _DEMO_WAIT_SECONDS if store.folder.name in DEMO_SOURCES else _PROBE_SECONDS
    lock = FileLock(store.folder / LOCK_FILE, timeout=wait_seconds)
    try:
        store.folder.mkdir(parents=True, exist_ok=True)
        store.require_own_files()
        lock.acquire()
    except Timeout:
        raise LoadstoneError(f"Another refresh is already running in {store.folder}.") from None
    except OSError as error:
        raise store.unwritable(error) from error
    try:
        yield
    finally:
        lock.release()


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
