"""What is known about a snapshot, as its ``manifest.json`` holds it."""

from dataclasses import dataclass, field

from loadstone.version import __version__

DEMO_SOURCES = ("sample", "simulated")


@dataclass(frozen=True)
class Outcome:
    """How one service or set of files fared."""

    fetched: str | None
    """When its data was last fetched (ISO 8601, UTC), or None if it never was."""
    problem: str | None = None
    """What went wrong this time."""


@dataclass(frozen=True)
class LoadingMove:
    ticker: str
    loading: str
    before: float
    after: float


@dataclass(frozen=True)
class Changes:
    """Against the snapshot that was created at ``since``. Members are names by ticker."""

    since: str | None = None
    joined: dict[str, str] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)
    moves: list[LoadingMove] = field(default_factory=list)


@dataclass(frozen=True)
class RefreshRecord:
    __pydantic_config__ = {"extra": "ignore"}  # noqa: RUF012

    fit: dict[str, str | int | None] = field(default_factory=dict)
    """The settings and dates of the default table."""
    n_modelled: int = 0
    price_frequency: str = "daily"
    sources: dict[str, Outcome] = field(default_factory=dict)
    unpriced: dict[str, str] = field(default_factory=dict)
    """Why a ticker has no prices, where the source knows."""
    notes: list[str] = field(default_factory=list)
    """What the source passed over or had to assume, in sentences."""
    changes: Changes | None = None
    unfinished: str | None = None
    """If the download was cut short, a sentence on what is still to come."""


@dataclass(frozen=True)
class Manifest:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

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
    details: RefreshRecord = RefreshRecord()

    @property
    def is_demo(self) -> bool:
        return self.source in DEMO_SOURCES

    @property
    def n_members(self) -> int:
        return self.details.n_modelled + len(self.excluded)
