"""Old snapshots: which one a refresh builds on, and which are deleted. Needs the store's lock."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from loadstone.errors import MissingDataError, NewerFormatError, SnapshotError
from loadstone.store.folders import drafts_in, read_manifest, remove_folder
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import PARTS, SNAPSHOT_ID, Store

KEPT = 5
# A page that is open when a snapshot is replaced goes on asking for that snapshot.
GRACE = timedelta(hours=1)
_NEWER = "a later release"


def current_snapshot(store: Store) -> Snapshot | None:
    """None where there is no whole snapshot. A later release's store is not ours to replace."""
    try:
        return store.latest()
    except NewerFormatError:
        raise
    except (MissingDataError, SnapshotError):
        return None


def last_live_snapshot(store: Store) -> Snapshot | None:
    """Downloads build on downloads only: a user's folder may adjust its prices another way."""
    for snapshot_id in reversed(sources := _sources(store)):
        with suppress(SnapshotError):
            if sources[snapshot_id] == "live":
                return store.read(snapshot_id)
    return None


def copy_parts(store: Store, from_id: str, to_id: str) -> None:
    """Risk models are built from the index alone, so an added ticker leaves them as they are."""
    for name in PARTS:
        with suppress(SnapshotError, OSError):
            if part := store.read_part(from_id, name):
                manifest, tables = part
                store.publish_part(to_id, name, tables, manifest)


def prune(store: Store, now: datetime | None = None) -> None:
    """Delete what dead writers left, and snapshots that are neither recent nor needed."""
    now = now or datetime.now(UTC)
    cutoff = now - GRACE
    sources = _sources(store)
    # The last download holds history that Yahoo may no longer serve.
    last_live = [each for each in sources if sources[each] == "live"][-1:]
    kept = {*list(sources)[-KEPT:], store.current_id(), *last_live}
    for snapshot_id, successor in pairwise(sources):
        is_in_grace = f"{cutoff:%Y%m%dT%H%M%S}" < successor < f"{now:%Y%m%dT%H%M%S}~"
        if snapshot_id not in kept and not is_in_grace and sources[snapshot_id] != _NEWER:
            with suppress(OSError):
                remove_folder(store.snapshots_folder / snapshot_id)
    for draft in drafts_in(store.snapshots_folder):
        _delete(draft)
    ids, parts = store.ids(), [store.folder / name for name in PARTS]
    for part in (path for folder in parts for path in folder.glob("*")):
        if SNAPSHOT_ID.fullmatch(part.name) and part.name not in ids:
            _delete(part)
    # An answer may be on its way to a file here, written outside the lock.
    for draft in (path for folder in (store.folder, *parts) for path in drafts_in(folder)):
        with suppress(OSError):
            if draft.stat().st_mtime < cutoff.timestamp():
                _delete(draft)


def _sources(store: Store) -> dict[str, str | None]:
    """By snapshot, oldest first. A later release's has the source `_NEWER`."""
    found = {}
    for snapshot_id in store.ids():
        try:
            found[snapshot_id] = read_manifest(store.snapshots_folder / snapshot_id).get("source")
        except SnapshotError as error:
            found[snapshot_id] = _NEWER if isinstance(error, NewerFormatError) else None
    return found


def _delete(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
