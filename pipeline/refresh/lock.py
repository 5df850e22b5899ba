"""One writer at a time in a store."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from loadstone.errors import LoadstoneError
from loadstone.store.activity import LOCK_FILE
from loadstone.store.manifest import DEMO_SOURCES
from loadstone.store.store import Store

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
