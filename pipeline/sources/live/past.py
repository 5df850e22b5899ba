"""What the last download left, for a source that fails to fall back on."""

from dataclasses import dataclass

import pandas as pd

from loadstone.store.manifest import Outcome
from loadstone.store.snapshot import Snapshot


@dataclass(frozen=True)
class Past:
    snapshot: Snapshot | None
    now: pd.Timestamp
    """When this refresh began."""

    @property
    def today(self) -> pd.Timestamp:
        return self.now.tz_convert("America/New_York").tz_localize(None).normalize().as_unit("us")

    def table(self, name: str) -> pd.DataFrame | None:
        return self.snapshot.tables.get(name) if self.snapshot else None

    def fresh(self, problem: str | None = None) -> Outcome:
        return Outcome(self.now.tz_convert("UTC").isoformat(timespec="seconds"), problem)

    def kept(self, source: str, problem: str | None) -> Outcome:
        """The outcome of a source whose data is as old as it was."""
        sources = self.snapshot.manifest.details.sources if self.snapshot else {}
        return Outcome(sources.get(source, Outcome(None)).fetched, problem)
