"""French's factors and FRED's series, each file failing on its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from pandas_datareader.famafrench import FamaFrenchReader
from pandas_datareader.fred import FredReader

from loadstone.data.factors import FACTOR_COLUMNS, FACTORS, THREE_FACTOR_FILE
from loadstone.readers.french import FrenchFile, read_french_file
from loadstone.store.manifest import Outcome
from pipeline.sources.contract import World
from pipeline.sources.live.past import Past
from pipeline.sources.live.web import CheckedSession, Failure, FetchError, parsing

FRENCH, FRENCH_DAILY, FRED = "French monthly", "French daily", "FRED"

_FRENCH_FILES = {
    file: [f.column for f in FACTORS if f.file == file] for file in (f.file for f in FACTORS)
}
_FRENCH_FILES[THREE_FACTOR_FILE].append("rf")
# Yields and oil are daily, because FRED's monthly ones are averages and blur each change.
_FRED_SERIES = ("DGS10", "DGS2", "DAAA", "DBAA", "DCOILWTICO", "INDPRO", "CPIAUCSL")
# Without a start, the reader silently keeps five years; without an end, it asks the real clock.
_ALL_TIME = {"start": "1900-01-01", "end": "2200-01-01", "retry_count": 0}
_SERVICE_IS_DOWN = (Failure.UNREACHABLE, Failure.TOO_SLOW, Failure.RATE_LIMITED, Failure.BROKEN)
# A file may lose a few rows in a revision; one that loses more was cut short.
_LEAST_KEPT = 0.95


@dataclass(frozen=True, eq=False)
class Factors:
    monthly: pd.DataFrame | None
    daily: pd.DataFrame | None
    vintage: str | None
    outcomes: dict[str, Outcome]
    is_unfinished: bool = False
    """Whether French's site was down, with no earlier copy of some file to fall back on."""


class _Update(NamedTuple):
    table: pd.DataFrame | None
    outcome: Outcome
    was_down: bool


def fetch_french(world: World, past: Past) -> Factors:
    vintages = [past.snapshot.manifest.french_vintage if past.snapshot else None]

    def monthly_file(name: str) -> pd.DataFrame:
        file = _french_file(name, "monthly", world)
        table = _at_least(file.table[_FRENCH_FILES[name]], past.table("factors_monthly"))
        if "mkt" in table:
            vintages.append(file.vintage)
        return table

    def daily_file(name: str) -> pd.DataFrame:
        file = _french_file(f"{name}_daily", "daily", world)
        return _at_least(file.table[_FRENCH_FILES[name]], past.table("factors_daily"))

    monthly = _updated(FRENCH, "factors_monthly", _FRENCH_FILES, monthly_file, past)
    if (table := _factor_table(monthly.table)) is None:
        return Factors(None, None, None, {FRENCH: monthly.outcome})
    daily = _updated(FRENCH_DAILY, "factors_daily", _FRENCH_FILES, daily_file, past)
    outcomes = {FRENCH: monthly.outcome, FRENCH_DAILY: daily.outcome}
    is_unfinished = any(
        each.was_down and (each.table is None or len(each.table.columns) < len(FACTOR_COLUMNS))
        for each in (monthly, daily)
    )
    return Factors(table, _factor_table(daily.table), vintages[-1], outcomes, is_unfinished)


def fetch_fred(world: World, past: Past) -> tuple[pd.DataFrame | None, Outcome]:
    def series(name: str) -> pd.DataFrame:
        table = FredReader(name, session=CheckedSession(world), **_ALL_TIME).read()
        table.index = pd.DatetimeIndex(table.index, name="date").as_unit("us")
        return _at_least(table.astype("float64").dropna(), past.table("macro"))

    macro = _updated(FRED, "macro", _FRED_SERIES, series, past)
    return macro.table, macro.outcome


def _updated(
    source: str, stored: str, names: Iterable[str], read: Callable[[str], pd.DataFrame], past: Past
) -> _Update:
    """The stored table with each column that could be downloaded replaced whole."""
    before, problems, was_down = past.table(stored), [], False
    columns = {} if before is None else {name: own.dropna() for name, own in before.items()}
    for name in names:
        try:
            with parsing():
                columns |= dict(read(name).items())
        except FetchError as error:
            problems.append(f"asked for {name}, it {error}")
            if was_down := error.failure in _SERVICE_IS_DOWN:
                break
    table = pd.DataFrame(columns).sort_index() if columns else None
    return _Update(table, past.kept(source, problems[0]) if problems else past.fresh(), was_down)


def _french_file(name: str, frequency: str, world: World) -> FrenchFile:
    """Parsed as a user's copy is: the library's parser fails on some of French's files."""
    with CheckedSession(world) as session:
        file = read_french_file(session.get(FamaFrenchReader(name).url).content, name)
    if file.frequency != frequency:
        raise FetchError(Failure.GARBLED, f"it is not {frequency}")
    return file


def _at_least(table: pd.DataFrame, stored: pd.DataFrame | None) -> pd.DataFrame:
    if table.empty or table.index.has_duplicates:
        raise FetchError(Failure.GARBLED)
    for name, own in table.items():
        if stored is not None and name in stored:
            is_older = own.last_valid_index() < stored[name].last_valid_index()
            if is_older or own.count() < _LEAST_KEPT * stored[name].count():
                raise FetchError(Failure.GARBLED, "less history than last time")
    return table


def _factor_table(table: pd.DataFrame | None) -> pd.DataFrame | None:
    if table is None or "mkt" not in table:
        return None
    return table[[name for name in FACTOR_COLUMNS if name in table]]
