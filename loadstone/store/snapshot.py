"""A snapshot: the cleaned inputs of one refresh, and what is known about them."""

import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from loadstone.store.folders import decode
from loadstone.store.index_fund import IndexFund
from loadstone.store.manifest import Manifest
from loadstone.store.market_data import TABLE_NAMES, MarketData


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
    """Those of `MarketData` and `IndexFund`, the default fits, and the pipeline's own."""

    @classmethod
    def of(
        cls, data: MarketData, source: str, fund: IndexFund | None = None, **facts: Any
    ) -> "Snapshot":
        """A snapshot in memory, not yet published."""
        now = datetime.now(UTC)
        manifest = Manifest(
            id=f"{now:%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:4]}",
            created=now.isoformat(timespec="seconds"),
            source=source,
            benchmark=data.benchmark,
            prices_through=f"{data.prices.index[-1]:%Y-%m-%d}",
            factors_through=str(data.factors_monthly["mkt"].last_valid_index()),
            **facts,
        )
        return cls(manifest, Tables(data.tables() | (fund.tables() if fund else {})))

    @property
    def data(self) -> MarketData:
        tables = {name: self.tables.get(name) for name in TABLE_NAMES}
        return MarketData(**tables, benchmark=self.manifest.benchmark)
