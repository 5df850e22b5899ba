"""Today's members, from Wikipedia or else from the datasets project's daily copy of it."""

import re
from collections.abc import Callable
from io import StringIO

import pandas as pd

from loadstone.data.provenance import MEMBER_LIST
from loadstone.phrases import first_few
from loadstone.readers.grid import read_grid
from loadstone.readers.index_tables import read_constituents, ticker_in
from loadstone.store.manifest import Outcome
from loadstone.version import __version__
from pipeline.sources.contract import World
from pipeline.sources.live import membership, symbols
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
_MARKS = r"\[[^\]]*\]|[|\u200b]"
# The symbol in a cell such as "RVTY (Previously PKI)" or "NYSE: BRK.B".
_SYMBOL = r"^(?:[A-Za-z ]+:\s*)?(?!N/A)([A-Z][A-Z0-9]{0,5}(?:[-./ ][ABC])?)\b"
# The index changes nearly every quarter.
_LONGEST_CALM = pd.Timedelta(days=183)


def fetch_constituents(world: World, past: Past) -> tuple[pd.DataFrame | None, Outcome]:
    """By ticker: `name`, `sector`, `industry`, `company` and the day it was `added`."""
    last_list, spells = past.table("listed"), past.table("spells")
    if spells is None:
        spells = membership.packaged_spells(past.today)
    problems = []
    try:
        listed, unread = _download(_WIKIPEDIA, _from_page, world, last_list)
        is_trusted = last_list is not None
    except FetchError as error:
        try:
            listed, unread = _download(_COPY, _from_csv, world, last_list)
        except FetchError as other:
            both = f"Wikipedia {error}, and its copy on GitHub {other}"
            return last_list, past.kept(SOURCE, both)
        is_trusted, problems = False, [f"Wikipedia {error}, so its copy on GitHub was used"]
    if unread:
        problems.append(f"it has no symbol for {first_few(unread)}")
    if is_behind := not is_trusted and membership.is_behind(listed, spells):
        problems.append("the list is out of date")
        if last_list is not None:
            return last_list, past.kept(SOURCE, "; ".join(problems))
        listed = membership.caught_up(listed, spells)
    problem, newest = "; ".join(problems) or None, listed["added"].max()
    outcome = past.fresh(problem)
    if is_behind or (problems and not is_trusted and newest < past.today - _LONGEST_CALM):
        # All that is known of such a list's age is its last change.
        outcome = Outcome(newest.tz_localize("UTC").isoformat(), problem)
    return symbols.without_twins(listed, spells), outcome


def _download(
    url: str, parse: Callable[[str], pd.DataFrame], world: World, last_list: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[str]]:
    """The list, and the names in any rows that had to be left out."""
    with CheckedSession(world) as session, parsing():
        table = parse(session.get(url, headers={"User-Agent": _AGENT}).content.decode())
        names = table.get("Security", table["Symbol"])
        tickers = table["Symbol"].str.extract(_SYMBOL, expand=False).map(ticker_in, "ignore")
        if last_list is not None:
            known = last_list.reset_index().drop_duplicates("name").set_index("name")["ticker"]
            tickers = tickers.fillna(names.map(known))
        unread = names[tickers.isna() & (names != "")].tolist()
        table = table.assign(Symbol=tickers).dropna(subset="Symbol")
        listed = read_constituents(read_grid(table.to_csv(index=False).encode()))
        written = table.reindex(columns=["Date added"])["Date added"].astype("str").str[:10]
        days = pd.to_datetime(written, format="%Y-%m-%d", errors="coerce").astype("datetime64[us]")
        added = days.groupby(table["Symbol"]).first()
    if len(listed) not in PLAUSIBLE_COUNT:
        raise FetchError(Failure.GARBLED, f"a list of {len(listed)} members")
    return listed.assign(added=added), unread


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    """As text, without footnote marks and stray bars."""
    cells = table.astype("str").fillna("").replace(_MARKS, "", regex=True)
    return cells.map(str.strip).rename(columns=lambda name: re.sub(_MARKS, "", str(name)).strip())


def _from_page(page: str) -> pd.DataFrame:
    """Known by its columns, since the page's tables get moved and renamed."""
    tables = pd.read_html(StringIO(page), flavor="lxml", keep_default_na=False)
    return max(
        (table for table in map(_tidied, tables) if set(table.columns) >= _REQUIRED), key=len
    )


def _from_csv(text: str) -> pd.DataFrame:
    return _tidied(pd.read_csv(StringIO(text), dtype=str, keep_default_na=False))
