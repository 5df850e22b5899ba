"""A snapshot: the cleaned inputs of one refresh, and what is known about them."""

import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from loadstone.store.folders import decode
from loadstone.store.market_data import TABLE_NAMES, MarketData
from loadstone.version import __version__

DEMO_SOURCES = ("sample", "simulated")


@dataclass(frozen=True)
class Manifest:
    id: str
    """The time by its maker's clock, and a random ending."""
    created: str
    """ISO 8601, in UTC."""
    source: str
    """``live``, ``folder``, ``sample`` or ``simulated``."""
    benchmark: str
    prices_through: str
    factors_through: str
    french_vintage: str | None = None
    product_version: str = __version__
    excluded: dict[str, str] = field(default_factory=dict)
    """Each member that the default table leaves out, with the reason."""
    details: dict[str, Any] = field(default_factory=dict)
    """The refresh's own record, such as how each source fared."""

    @classmethod
    def describe(cls, data: MarketData, source: str, **facts: Any) -> "Manifest":
        now = datetime.now(UTC)
        return cls(
            id=f"{now:%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:4]}",
            created=now.isoformat(timespec="seconds"),
            source=source,
            benchmark=data.benchmark,
            prices_through=f"{data.prices.index[-1]:%Y-%m-%d}",
            factors_through=str(data.factors_monthly["mkt"].last_valid_index()),
            **facts,
        )

    @property
    def is_demo(self) -> bool:
        return self.source in DEMO_SOURCES


class Tables(Mapping[str, pd.DataFrame]):
    """Tables that are decoded when first asked for."""

    def __init__(self, contents: Mapping[str, bytes | pd.DataFrame]) -> None:
        self._contents = dict(contents)
        self._lock = threading.Lock()

    def __getitem__(self, name: str) -> pd.DataFrame:
        with self._lock:
            if isinstance(content := self._contents[name], bytes):
                self._contents[name] = decode(content)
            return self._contents[name]

    def __contains__(self, name: object) -> bool:
        return name in self._contents

    def __iter__(self) -> Any:
        return iter(self._contents)

    def __len__(self) -> int:
        return len(self._contents)


@dataclass(frozen=True, eq=False)
class Snapshot:
    manifest: Manifest
    tables: Tables
    """The tables of `MarketData`, the default ``capm`` and ``carhart`` fits, and the pipeline's."""

    @classmethod
    def of(cls, data: MarketData, source: str, **facts: Any) -> "Snapshot":
        """A snapshot in memory, not yet published."""
        return cls(Manifest.describe(data, source, **facts), Tables(data.tables()))

    @property
    def data(self) -> MarketData:
        tables = {name: self.tables.get(name) for name in TABLE_NAMES}
        return MarketData(**tables, benchmark=self.manifest.benchmark)
