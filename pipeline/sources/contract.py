"""What every source is given, and what it hands back."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.split_evidence import Evidence
from loadstone.store.manifest import RefreshRecord
from loadstone.store.market_data import MarketData
from loadstone.store.store import Store
from pipeline.checks.corrections import Correction
from pipeline.progress import OnProgress

if TYPE_CHECKING:
    from requests.adapters import BaseAdapter


@dataclass(frozen=True)
class World:
    """The network and the clock, which tests replace."""

    transport: "BaseAdapter | None" = None
    now: Callable[[], pd.Timestamp] = field(default=lambda: pd.Timestamp.now("UTC"))
    sleep: Callable[[float], None] = time.sleep


REAL_WORLD = World()


@dataclass(frozen=True)
class Order:
    source: str
    """As the user gave it: a source's name or a folder."""
    store: Store
    progress: OnProgress
    world: World
    followed: list[str] = field(default_factory=list)
    """The tickers that the user has added."""
    corrections: list[Correction] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Fetched:
    data: MarketData
    """Unchecked, with the events that the source itself recorded."""
    french_vintage: str | None = None
    record: RefreshRecord = field(default_factory=RefreshRecord)
    """With the source's own part filled in: its `sources`, `unpriced` and `notes`."""
    memory: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Tables that the source wants back from the snapshot next time."""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """What a folder's price files say about each ticker's large moves."""
