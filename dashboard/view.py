"""What a page is given: one snapshot, and everything that the address says."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from urllib.parse import parse_qs, quote, urlencode

from dash import Dash

from dashboard.api.openapi import PREFIX, parameters
from dashboard.library import Library
from loadstone.data.dataset import Dataset
from loadstone.data.settings import MIN_MONTHS, Settings
from loadstone.display.answer import Answer
from loadstone.market import Market
from loadstone.questions import Question, Reply

Content = Any
"""Whatever Dash accepts as children."""

CONTEXT = "context"
"""The id of the store that tells a page's callbacks its snapshot and address."""
HOLDINGS, UPLOAD = "holdings", "upload"
"""The ids of the stores that keep a portfolio and a fund's file in the browser's tab.

Each maps a page's path to its data, which is sent with that page's requests and no other.
"""


def question_of(method: Callable) -> Question:
    return vars(method)["question"]


SETTINGS = tuple(name for name, rule in Settings.rules().items() if rule.schema)
"""Those that an address can give. None of them opens a file on the server."""


def settings_of(*methods: Callable) -> list[str]:
    """The settings that any of these questions takes."""
    taken = {name for each in methods for name in question_of(each).options.model_fields}
    return [name for name in SETTINGS if name in taken]


@dataclass(frozen=True)
class View:
    dataset: Dataset
    path: str
    query: str
    own: Mapping[str, Any] = field(default_factory=dict)
    """What the visitor brought to this page. It must never reach a cache, a log or an address."""
    implied: Mapping[str, str] = field(default_factory=dict)
    """Settings that the page fills in for itself. Its questions get them, and its links do not."""

    @classmethod
    def restore(
        cls, library: Library, context: Mapping[str, str], own: Mapping[str, Any] | None = None
    ) -> "View":
        return cls(library.get(context["snapshot"]), context["path"], context["query"], own or {})

    @property
    def context(self) -> dict[str, str]:
        return {"snapshot": self.dataset.manifest.id, "path": self.path, "query": self.query}

    @cached_property
    def params(self) -> dict[str, list[str]]:
        return parse_qs(self.query)

    @cached_property
    def settings(self) -> Settings:
        return Settings.among({**self.carried, **self.implied})

    @cached_property
    def carried(self) -> dict[str, str]:
        """The settings in the address, which go with every link."""
        return {name: self.get(name) for name in SETTINGS if name in self.params}

    def get(self, name: str, default: str = "") -> str:
        return self.params.get(name, [default])[-1]

    def one_of(self, name: str, accepted: Collection[str], default: str) -> str:
        """The address may have kept a value that only other settings allow."""
        return self.get(name) if self.get(name) in accepted else default

    def all(self, name: str) -> list[str]:
        return self.params.get(name, [])

    def ask(self, method: Callable[..., Reply], /, **stated: Any) -> Reply:
        """Ask `Market` with the options that the address gives, apart from those ``stated``."""
        return method(Market(self.dataset), **self._options(question_of(method)) | stated)

    def _options(self, question: Question) -> dict[str, Any]:
        taken = parameters(question)
        given: dict[str, Any] = {
            name: self.all(name) if schema["type"] == "array" else self.get(name)
            for name, schema in taken.items()
            if name in self.params
        }
        given |= {name: value for name, value in self.implied.items() if name in taken}
        # A question that is always monthly cannot use the short windows of daily returns.
        if "months" in given and "frequency" not in taken:
            given["months"] = max(self.settings.months, MIN_MONTHS)
        return given

    def link(self, path: str, /, **params: str | Sequence[str]) -> str:
        """Another address under the same settings."""
        query = urlencode({**self.carried, **params}, doseq=True)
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

    def link_to_fill(self, path: str, name: str, start: str = "", /, **params: Any) -> str:
        """An address whose parameter ``name`` the browser finishes, in place of ``{}``."""
        others = {key: value for key, value in params.items() if key != name}
        return self.link(path, **others, **{name: start}) + "{}"

    def stock_lists(self, start: str = "") -> str:
        """An address that lists stocks, whose condition the browser finishes."""
        return f"{self.link_to_fill('/', 'where', start)}#stocks"

    def download(self, method: Callable, kind: str, /, **stated: Any) -> str:
        """The API's address for what `ask` would answer."""
        question = question_of(method)
        options = self._options(question) | stated | {"snapshot": self.dataset.manifest.id}
        path = "/".join(filter(None, [question.name, options.pop(question.subject or "", None)]))
        query = urlencode({name: value for name, value in options.items() if value}, doseq=True)
        return f"{PREFIX}{quote(path)}.{kind}?{query}"


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    render: Callable[[View], Content]
    rank: Literal["core", "yours", "more"] = "more"
    """The four views of the index lead the navigation, and what the visitor brings comes next."""
    takes_argument: bool = False
    """Whether the path may go on, as in ``/stock/NVDA``."""
    is_cached: bool = True
    settings: Collection[str] = SETTINGS
    """Those that the control bar offers."""
    suits_model: bool = False
    """Whether it chooses the model that suits its subject, where the address names none."""
    needs: Callable | None = Market.table
    """The question without which it has nothing to show, and which its settings must suit."""
    ends: Callable[[Dataset], Mapping[str, str]] | None = None
    """The labels of the endings that it offers, if those are not the factors' months."""
    sections: Mapping[str, Callable[[View], Content]] = field(default_factory=dict)
    """Slow parts, which follow the page where it calls `later` with their name."""
    downloads: Mapping[str, Callable[[View], Answer]] = field(default_factory=dict)
    """The answers behind its `download_button`s, by name."""
    register: Callable[[Dash, Library], None] | None = None
    """Adds the page's own callbacks."""


def component(kind: str, **properties: Any) -> Content:
    """One of those that the scripts in assets/ define."""
    return {"namespace": "loadstone_components", "type": kind, "props": properties}
