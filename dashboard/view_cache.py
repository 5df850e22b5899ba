"""Drawn pages, kept in diskcache so that every worker and every restart shares them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from dash.development.base_component import Component

import loadstone
from dashboard.files import DOCS
from dashboard.view import Content, View
from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import risk_state
from loadstone.display.export import plain
from loadstone.display.figures.base import Chart
from loadstone.store.cache import ByteCache

SIZE_LIMIT = 128 * 2**20


@cache
def _code_version() -> str:
    """The release, and when its files last changed, since a checkout changes between releases."""
    folders = (Path(__file__).parent, Path(loadstone.__file__).parent)
    files = [*DOCS.glob("*.md"), *(path for each in folders for path in each.rglob("*.py"))]
    changed = max(path.stat().st_mtime_ns for path in files)
    return f"{loadstone.__version__}.{changed}"


def revision(dataset: Dataset) -> str:
    """Changes whenever an answer could."""
    return f"{_code_version()}/{dataset.manifest.id}/{risk_state(dataset).status}"


def as_json(content: Content) -> bytes:
    """Several times faster than leaving Dash to walk the components."""

    def convert(value: Any) -> Any:
        return value.to_plotly_json() if isinstance(value, Component | Chart) else plain(value)

    return orjson.dumps(content, default=convert, option=orjson.OPT_SERIALIZE_NUMPY)


class ViewCache:
    """Only for what an address alone determines: never holdings or uploads."""

    def __init__(self) -> None:
        self._cache = ByteCache("views", SIZE_LIMIT)

    def get(self, view: View, part: str, render: Callable[[], Content]) -> orjson.Fragment:
        key = f"{revision(view.dataset)}/{part}{view.path}?{view.query}"
        if (drawn := self._cache.get(key)) is None:
            drawn = as_json(render())
            self._cache.set(key, drawn)
        return orjson.Fragment(drawn)
