"""A data folder: snapshots side by side, and a pointer to the one in use."""

import logging
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_data_path
from pydantic import TypeAdapter, ValidationError

from loadstone.errors import MissingDataError, NewerFormatError, SnapshotError
from loadstone.store.activity import ACTIVITY_FILE, LOCK_FILE, read_activity
from loadstone.store.folders import read_folder, remove_folder, write_atomically, write_folder
from loadstone.store.manifest import DEMO_SOURCES, Manifest
from loadstone.store.migrations import migrated
from loadstone.store.snapshot import Snapshot, Tables

log = logging.getLogger(__name__)

PARTS = ("risk",)
"""The slower results that follow a snapshot, and are pruned with it."""

SNAPSHOT_ID = re.compile(r"\d{8}T\d{12}-[0-9a-f]{4}")


def data_folder(given: str | Path | None = None) -> Path:
    """The folder given, else ``LOADSTONE_DATA``, else the user's data folder."""
    folder = given or os.environ.get("LOADSTONE_DATA") or user_data_path("loadstone")
    return Path(folder).expanduser()


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def for_source(cls, folder: Path, source: str) -> "Store":
        """Sample and simulated snapshots live in stores of their own, inside the real one."""
        return cls(folder / source if source in DEMO_SOURCES else folder)

    @classmethod
    def to_read(cls, folder: Path) -> "Store":
        """The real data, or while there is none, the latest sample or simulation published here."""
        real = cls(folder)
        if real.current_id():
            return real
        demos = [cls.for_source(folder, source) for source in DEMO_SOURCES]
        return max([real, *demos], key=lambda store: store.current_id() or "")

    @property
    def snapshots_folder(self) -> Path:
        return self.folder / "snapshots"

    @property
    def _pointer(self) -> Path:
        return self.folder / "current"

    def ids(self) -> list[str]:
        """Every finished snapshot, oldest first, and the current one last.

        An id holds the time by its maker's clock. One that is dated after the current snapshot,
        or after now, came from a wrong clock or was never published, and counts as the oldest.
        """
        pointed = self._pointed()
        latest = pointed if SNAPSHOT_ID.fullmatch(pointed) else f"{datetime.now(UTC):%Y%m%dT~}"
        names = (path.name for path in self.snapshots_folder.glob("*"))
        return sorted(filter(SNAPSHOT_ID.fullmatch, names), key=lambda id: (id <= latest, id))

    def require_own_files(self) -> None:
        """Refuse a new data folder in which the user has files under the names that we write."""
        if self.ids():
            return
        lock = self.folder / LOCK_FILE
        is_ours = {
            self._pointer: bool(SNAPSHOT_ID.fullmatch(self._pointed())),
            self.folder / ACTIVITY_FILE: read_activity(self.folder) is not None,
            lock: lock.exists() and lock.stat().st_size == 0,
        }
        for path, ours in is_ours.items():
            if path.exists() and not ours:
                raise SnapshotError(
                    f"{path} was not made by Loadstone, which needs that name: "
                    "move it, or give the data a folder of its own."
                )

    def _pointed(self) -> str:
        try:
            return self._pointer.read_text(errors="replace").strip()
        except OSError:
            return ""

    def current_id(self) -> str | None:
        pointed = self._pointed()
        return pointed if SNAPSHOT_ID.fullmatch(pointed) else next(reversed(self.ids()), None)

    def read(self, snapshot_id: str) -> Snapshot:
        if not SNAPSHOT_ID.fullmatch(snapshot_id):
            raise SnapshotError("That is not the id of a snapshot.")
        manifest, tables = _read_migrated(self.snapshots_folder / snapshot_id)
        try:
            return Snapshot(TypeAdapter(Manifest).validate_python(manifest), tables)
        except ValidationError as error:
            raise SnapshotError(f"Snapshot {snapshot_id} has a damaged manifest.") from error

    def latest(self) -> Snapshot:
        """The current snapshot or, if that is damaged, the last whole one before it."""
        current = self.current_id()
        if current is None:
            raise MissingDataError(
                f"There is no data in {self.folder} yet: run `loadstone refresh`, "
                "or look around with `loadstone demo`."
            )
        for snapshot_id in dict.fromkeys([current, *reversed(self.ids())]):
            try:
                return self.read(snapshot_id)
            except NewerFormatError:
                raise
            except SnapshotError as damage:
                log.warning("%s", damage)
        raise SnapshotError(f"Every snapshot in {self.folder} is damaged: run `loadstone refresh`.")

    def publish(self, snapshot: Snapshot) -> None:
        snapshot_id = snapshot.manifest.id
        folder = self.snapshots_folder / snapshot_id
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_folder(folder, snapshot.tables, asdict(snapshot.manifest))
            write_atomically(self._pointer, snapshot_id.encode())
        except OSError as error:
            raise self.unwritable(error) from error
        finally:
            if self._pointed() != snapshot_id:
                shutil.rmtree(folder, ignore_errors=True)

    def unwritable(self, error: OSError) -> SnapshotError:
        return SnapshotError(f"Could not write to {self.folder}: {error.strerror}.")

    def part_folder(self, snapshot_id: str, name: str) -> Path:
        """Where a slower result, such as the risk models, follows its snapshot."""
        return self.folder / name / snapshot_id

    def publish_part(
        self,
        snapshot_id: str,
        name: str,
        tables: Mapping[str, pd.DataFrame],
        manifest: Mapping[str, Any],
    ) -> None:
        """Replaces an earlier attempt, which may be damaged or the record of a failure."""
        folder = self.part_folder(snapshot_id, name)
        remove_folder(folder)
        write_folder(folder, tables, manifest)

    def read_part(self, snapshot_id: str, name: str) -> tuple[dict[str, Any], Tables] | None:
        """The part's manifest and tables, or None while it is not published."""
        folder = self.part_folder(snapshot_id, name)
        if not folder.exists():
            return None
        return _read_migrated(folder)


def _read_migrated(folder: Path) -> tuple[dict[str, Any], Tables]:
    manifest, contents = read_folder(folder)
    return manifest, Tables(migrated(dict(contents), manifest.pop("format_version")))
