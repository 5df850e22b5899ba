"""What the latest refresh is doing, or how it ended: one small file in the data folder."""

import json
import sys
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from loadstone.store.folders import write_atomically

ACTIVITY_FILE, LOCK_FILE = "activity.json", "refresh.lock"
# A refresh rewrites the file every second. Unlike a process id, that shows across containers.
_LONGEST_SILENCE = timedelta(seconds=30)

State = Literal["running", "failed", "unfinished", "done"]


@dataclass(frozen=True)
class Activity:
    state: State
    message: str
    done: int
    total: int
    """Zero where the step cannot be counted."""
    updated: datetime
    builds_risk: bool = False
    """Whether this refresh ends by building the risk models."""


def read_activity(folder: Path, now: datetime | None = None) -> Activity | None:
    """The latest attempt, or None if there is no record. One whose process is gone has failed."""
    activity = _read(folder)
    if activity is None or activity.state != "running":
        return activity
    is_silent = abs((now or datetime.now(UTC)) - activity.updated) > _LONGEST_SILENCE
    # Read again, in case it has only just finished.
    if is_silent or (_is_unlocked(folder) and _read(folder) == activity):
        return replace(activity, state="failed", message="The refresh stopped before it finished.")
    return activity


def _read(folder: Path) -> Activity | None:
    try:
        record = json.loads((folder / ACTIVITY_FILE).read_bytes())
        updated = datetime.fromisoformat(record["updated"]).astimezone(UTC)
        return Activity(**record | {"updated": updated})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_unlocked(folder: Path) -> bool:
    """A killed refresh loses its lock at once. Where that cannot be seen, its silence shows it."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        with (folder / LOCK_FILE).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def write_activity(folder: Path, activity: Activity) -> None:
    record = asdict(activity) | {"updated": activity.updated.isoformat()}
    write_atomically(folder / ACTIVITY_FILE, json.dumps(record).encode())
