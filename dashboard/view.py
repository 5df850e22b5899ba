"""What a page is given: one snapshot, and everything that the address says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, quote, urlencode

from dash import Dash

from dashboard.api.routes import PREFIX, ROUTES
from dashboard.library import Library
from loadstone.research.dataset import Dataset
from loadstone.research.settings import SETTING_NAMES, Settings

Content = Any
"""Whatever Dash accepts as children."""

CONTEXT = "context"
"""The id of the store that tells a page's callbacks its snapshot and address."""
HOLDINGS, UPLOAD = "holdings", "upload"
"""The ids of the stores that keep a portfolio and a fund's file in the browser's tab.

Each maps a page's path to its data, which is sent with that page's requests and no other.
"""


@dataclass(frozen=True)
class View:
    dataset: Dataset
    path: str
    query: str
    own: Mapping[str, Any] = field(default_factory=dict)
    """What the visitor brought to this page. It must never reach a cache, a log or an address."""

    @classmethod
    def restore(cls, library: Library, context: Mapping[str, str]) -> "View":
        return cls(library.get(context["snapshot"]), context["path"], context["query"])

    @property
    def context(self) -> dict[str, str]:
        return {"snapshot": self.dataset.manifest.id, "path": self.path, "query": self.query}

    @cached_property
    def params(self) -> dict[str, list[str]]:
        return parse_qs(self.query)

    @cached_property
    def settings(self) -> Settings:
        return Settings.from_options(self._carried)

    @cached_property
    def _carried(self) -> dict[str, str]:
        return {name: self.get(name) for name in SETTING_NAMES if name in self.params}

    def get(self, name: str, default: str = "") -> str:
        return self.params.get(name, [default])[-1]

    def all(self, name: str) -> list[str]:
        return self.params.get(name, [])

    def link(self, path: str, /, **params: str | Sequence[str]) -> str:
        """Another address under the same settings."""
        query = urlencode({**self._carried, **params}, doseq=True)
        return f"{path}?{query}" if query else path

    def here(self, **changes: str | Sequence[str]) -> str:
        """This address, with some parameters changed."""
        return self.link(self.path, **self.params | changes)

    def stock_link(self, ticker: str) -> str:
        return self.link(f"/stock/{quote(ticker, safe='')}")

    @property
    def stock_links(self) -> str:
        """An address with ``{}`` where the browser puts a ticker."""
        return self.link("/stock/{}")

    def stock_lists(self, start: str = "") -> str:
        """An address that lists stocks, whose condition the browser finishes in place of ``{}``."""
        return self.link("/", where=start) + "{}#stocks"

    def download(self, route: str, kind: str, /, **params: str | Sequence[str]) -> str:
        """An API address for what this view shows, with the settings that the route takes."""
        taken = ROUTES.get(route) or ROUTES[route.partition("/")[0]]
        settings = {
            name: value for name, value in self._carried.items() if name in taken.parameters
        }
        query = urlencode({**settings, **params, "snapshot": self.dataset.manifest.id}, doseq=True)
        return f"{PREFIX}{quote(route)}.{kind}?{query}"


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    render: Callable[[View], Content]
    is_core: bool = False
    """The four core views lead the navigation."""
    takes_argument: bool = False
    """Whether the path may go on, as in ``/stock/NVDA``."""
    is_cached: bool = True
    has_own_universe: bool = False
    """Whether a card chooses the stocks, in place of the control bar."""
    sections: Mapping[str, Callable[[View], Content]] = field(default_factory=dict)
    """Slow parts, which follow the page where it calls `later` with their name."""
    register: Callable[[Dash, Library], None] | None = None
    """Adds the page's own callbacks."""
