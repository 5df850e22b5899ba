"""Today's members, from Wikipedia or else from the datasets project's daily copy of it."""

from collections.abc import Callable
from io import StringIO

import pandas as pd

from loadstone.data.provenance import MEMBER_LIST
from loadstone.readers.grid import read_grid
from loadstone.readers.index_tables import read_constituents
from loadstone.store.manifest import Outcome
from loadstone.store.market_data import yahoo_ticker
from loadstone.version import __version__
from pipeline.sources.contract import World
from pipeline.sources.live.membership import is_behind
from pipeline.sources.live.past import Past
from pipeline.sources.live.web import CheckedSession, Failure, FetchError, parsing

SOURCE = MEMBER_LIST
PLAUSIBLE_COUNT = range(490, 521)

_WIKIPEDIA = "https://en.wikipedia.org/wiki/List_of_S%26P_500_companies"
_COPY = (
    "https://raw.githubusercontent.com/datasets/s-and-p-500-companies/main/data/constituents.csv"
)
_AGENT = f"Loadstone/{__version__} (S&P 500 factor research; one request a day) python-requests"
_REQUIRED = {"Symbol", "GICS Sector"}


def fetch_constituents(world: World, past: Past) -> tuple[pd.DataFrame | None, Outcome]:
    """By ticker: `name`, `sector`, `industry`, `company` and the day it was `added`."""
    try:
        return _download(_WIKIPEDIA, _from_page, world), past.fresh()
    except FetchError as error:
        problem = f"Wikipedia {error}"
    last_list, spells = past.table("listed"), past.table("spells")
    try:
        listed = _download(_COPY, _from_csv, world)
    except FetchError as error:
        return last_list, past.kept(SOURCE, f"{problem}, and its copy on GitHub {error}")
    if spells is not None and is_behind(listed, spells):
        return last_list, past.kept(SOURCE, f"{problem}, and its copy on GitHub is out of date")
    return listed, past.fresh(f"{problem}, so its copy on GitHub was used")


def _download(url: str, parse: Callable[[str], pd.DataFrame], world: World) -> pd.DataFrame:
    with CheckedSession(world) as session, parsing():
        table = parse(session.get(url, headers={"User-Agent": _AGENT}).content.decode())
        listed = read_constituents(read_grid(table.to_csv(index=False).encode()))
        written = table.reindex(columns=["Date added"])["Date added"].astype("str").str[:10]
        days = pd.to_datetime(written, format="%Y-%m-%d", errors="coerce").astype("datetime64[us]")
        added = days.groupby(table["Symbol"].map(yahoo_ticker)).first()
    if len(listed) not in PLAUSIBLE_COUNT:
        raise FetchError(Failure.GARBLED, f"a list of {len(listed)} members")
    return listed.assign(added=added)


def _from_page(page: str) -> pd.DataFrame:
    """Known by its columns, since the page's tables get moved and renamed."""
    tables = pd.read_html(StringIO(page), flavor="lxml", keep_default_na=False)
    return max((table for table in tables if set(table.columns) >= _REQUIRED), key=len)


def _from_csv(text: str) -> pd.DataFrame:
    return pd.read_csv(StringIO(text), dtype=str, keep_default_na=False)
