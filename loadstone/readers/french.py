"""Kenneth French's factor files, known by their columns and dates and not by their titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from loadstone.data import weeks
from loadstone.data.factors import FACTOR_COLUMNS, FACTORS, THREE_FACTOR_FILE
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers.dated import DatedTable, dated_table
from loadstone.readers.grid import Grid, Source, plain, read_grid, tables_in
from loadstone.readers.headers import key, match_columns
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of

MISSING_CODES = (-99.99, -999.0)
_COLUMNS = {
    "mkt": ("mktrf|rmrf",),
    **{each.loading: ("|".join(map(key, [each.loading, *each.aliases])),) for each in FACTORS[1:]},
    "rf": ("rf",),
}
# In a user's own table the market also goes by its names at AQR, in the q-factors and in ours.
_OWN_COLUMNS = _COLUMNS | {"mkt": (*_COLUMNS["mkt"], "r?mkt|beta"), "rf": ("rf|riskfree(rate)?",)}
_DOUBTFUL_MARKET = re.compile("market(return)?|rm")
_FRENCH_NAME = re.compile("|".join(each.file for each in FACTORS), re.IGNORECASE)
# French gives each of these a file of its own.
_ALONE = {each.column for each in FACTORS if sum(other.file == each.file for other in FACTORS) == 1}
_FREQUENCIES = ("monthly", "daily")
# A year's volatility, were the numbers decimals.
_SURELY_DECIMAL, _SURELY_PERCENT = 0.8, 1.5
_APART, _HIGHEST_RATE = 20, 0.25
_SURELY_FALLS = 24


@dataclass(frozen=True, eq=False)
class FrenchFile:
    name: str
    table: pd.DataFrame
    """Decimal returns in the columns of `MarketData.factors_monthly`, by month or by day."""
    frequency: str
    vintage: str | None


@dataclass(frozen=True, eq=False)
class FrenchFactors:
    monthly: pd.DataFrame
    daily: pd.DataFrame | None
    vintage: str | None
    """The CRSP release that French built the market factor from, such as ``202604``."""
    understood: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class OwnTables:
    tables: dict[str, pd.DataFrame]
    """By frequency. French's factors have their usual columns, and others their own headers."""
    vintage: str | None
    understood: str


def read_french_file(source: Source, name: str | None = None) -> FrenchFile:
    return _french_file(read_grid(source, name))


def read_french(folder: Path | str) -> FrenchFactors:
    """Every file of French's in a folder."""
    files = _in_order(_files_in(Path(folder)))
    monthly, daily = (_combine([f for f in files if f.frequency == each]) for each in _FREQUENCIES)
    if monthly is None:
        raise _lacks_monthly(folder)
    return FrenchFactors(monthly, daily, files[0].vintage, tuple(map(_understood, files)))


def read_own_factors(source: Source | pd.Series) -> OwnTables:
    """A folder of French's files, or one table of any factors. No column of numbers is dropped."""
    if isinstance(source, Path) and source.is_dir():
        files = _in_order(_files_in(source, keeps_others=True))
        found = {each: _combine([f for f in files if f.frequency == each]) for each in _FREQUENCIES}
        if found["monthly"] is None:
            raise _lacks_monthly(source)
        tables = {name: table for name, table in found.items() if table is not None}
    else:
        source = (
            source.to_frame(source.name or "Factor") if isinstance(source, pd.Series) else source
        )
        name = None if isinstance(source, Path) else "The factor table"
        files = [_own_file(read_grid(source, name))]
        tables = {files[0].frequency: files[0].table}
    return OwnTables(tables, files[0].vintage, " ".join(map(_understood, files)))


def _in_order(files: Iterator[FrenchFile]) -> list[FrenchFile]:
    """Monthly ones first, and of those the three-factor file, whose history is the longest."""
    return sorted(
        (each for each in files if each.frequency in _FREQUENCIES),
        key=lambda file: (
            file.frequency != "monthly",
            "rmw" in file.table,
            "mkt" not in file.table,
        ),
    )


def _lacks_monthly(folder: Path | str) -> MissingDataError:
    return MissingDataError(
        f"{folder} lacks French's monthly {THREE_FACTOR_FILE} file, as CSV or zip."
    )


def _understood(file: FrenchFile) -> str:
    first, last = (str(each)[:10] for each in file.table.index[[0, -1]])
    return f"{file.name}: {file.frequency} {', '.join(file.table)}, {first} to {last}."


def _own_file(grid: Grid) -> FrenchFile:
    file = _factor_file(grid, keeps_others=True)
    table = file.table
    if file.frequency == "weekly":
        fridays = weeks.fridays_of(table.index)
        if ((fridays - table.index).days == 0).mean() < 0.5 or fridays.has_duplicates:
            raise UnreadableFileError(f"{file.name} has weeks that do not end on Fridays.")
        return replace(file, table=table.set_axis(fridays))
    if file.frequency not in _FREQUENCIES:
        raise UnreadableFileError(
            f"{file.name} has {file.frequency} dates: a fit needs daily, weekly or monthly ones."
        )
    return file


def _files_in(folder: Path, keeps_others: bool = False) -> Iterator[FrenchFile]:
    if not folder.is_dir():
        raise MissingDataError(f"There is no folder {folder} to read French's factors from.")
    for path in tables_in(folder):
        must_read = _FRENCH_NAME.match(path.name)
        try:
            grid = read_grid(path)
        except UnreadableFileError:
            if must_read:
                raise
            continue
        if must_read or any(_is_header(row) for row in grid.top):
            yield _french_file(grid, keeps_others)


def _is_header(row: list[str]) -> bool:
    found = match_columns(row, _COLUMNS)
    return "mkt" in found or (bool(_ALONE & set(found)) and sum(map(bool, row)) <= 2)


def _french_file(grid: Grid, keeps_others: bool = False) -> FrenchFile:
    if not any(_is_header(row) for row in grid.top):
        raise UnreadableFileError(f"{grid.name} has neither a Mkt-RF nor a Mom column.")
    return _factor_file(grid, keeps_others)


def _factor_file(grid: Grid, keeps_others: bool) -> FrenchFile:
    dated = dated_table(grid)
    columns = _every_column(dated) if keeps_others else match_columns(dated.names, _COLUMNS)
    if not set(columns) - {"rf"}:
        raise UnreadableFileError(f"{grid.name} has no factors' names above its first date.")
    table = dated.frame(list(columns.values()), list(columns))
    table = table.mask(table.isin(MISSING_CODES))
    if keeps_others:
        table = _checked_returns(grid.name, table)
    has_signs = any("%" in cell for column in columns.values() for cell in dated.sample(column))
    table = _in_decimals(grid.name, table, has_signs)
    if "rmw" in table:
        table = table.rename(columns={"smb": "smb5"})
    if (frequency := sampling_of(table.index)) == "monthly":
        table = table.to_period("M").rename_axis("month")
    table = table[~table.reset_index().duplicated().to_numpy()]
    if frequency in _FREQUENCIES and table.index.has_duplicates:
        repeated = str(table.index[table.index.duplicated()][0])[:10]
        raise UnreadableFileError(f"{grid.name} has two different rows for {repeated}.")
    vintage = re.search(r"(\d{6}) CRSP", " ".join(cell for row in grid.top[:9] for cell in row))
    return FrenchFile(grid.name, table, frequency, vintage[1] if vintage else None)


def _every_column(dated: DatedTable) -> dict[str, int]:
    names = ["" if n == dated.date_column else each for n, each in enumerate(dated.names)]
    columns = match_columns(names, _OWN_COLUMNS)
    for column, name in enumerate(map(plain, names)):
        if not name or column in columns.values() or not dated.may_be_numbers(column):
            continue
        if name in columns or match_columns([name], _OWN_COLUMNS):
            raise UnreadableFileError(f"{dated.grid.name} has two columns for {name[:40]}.")
        if _DOUBTFUL_MARKET.fullmatch(key(name)):
            raise UnreadableFileError(
                f"{dated.grid.name} has a column named {name[:40]}: if the risk-free rate has been "
                "subtracted from it, name it Mkt-RF, and otherwise subtract that first."
            )
        columns[name] = column
    return columns


def _checked_returns(name: str, table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(axis=1, how="all")
    factors = table.drop(columns="rf", errors="ignore")
    if factors.empty:
        raise UnreadableFileError(f"{name} has no factors' returns.")
    never_falls = (factors.min() >= 0) & (factors.count() >= _SURELY_FALLS)
    if never_falls.any():
        raise UnreadableFileError(
            f"{name}: {never_falls.idxmax()[:40]} is never negative, so it is not a factor's "
            "return: give returns, not prices, or remove the column."
        )
    return table


def _in_decimals(name: str, table: pd.DataFrame, has_percent_signs: bool) -> pd.DataFrame:
    """A factor's volatility is 5% to 30% a year, so its size tells its unit in a few rows."""
    per_year = PERIODS_PER_YEAR.get(sampling_of(table.index), 12)
    sizes = table.drop(columns="rf", errors="ignore").abs()
    volatility = 1.48 * sizes[sizes > 0].median().dropna() * per_year**0.5
    is_percent = has_percent_signs or volatility.median() > _SURELY_PERCENT
    if not (is_percent or volatility.median() < _SURELY_DECIMAL):
        raise UnreadableFileError(
            f"{name} has too few rows to tell percent from decimals: add rows, or percent signs."
        )
    # French's missing codes, in a copy that someone has divided already.
    table = table / 100 if is_percent else table.mask(table.round(6).isin((-0.9999, -9.99)))
    if len(table) >= 12 and volatility.max() > _APART * volatility.min():
        large, small = volatility.idxmax(), volatility.idxmin()
        raise UnreadableFileError(f"{name} has {large} in percent and {small} in decimals.")
    if "rf" in table and table["rf"].max() * per_year > _HIGHEST_RATE:
        raise UnreadableFileError(
            f"{name} has a risk-free rate of {table['rf'].max() * per_year:.0%} a year: give "
            "it for each period, and in the factors' unit."
        )
    return table


def _combine(files: list[FrenchFile]) -> pd.DataFrame | None:
    columns: dict[str, pd.Series] = {}
    seen: dict[str, FrenchFile] = {}
    for file in files:
        # Each of these is in one kind of file only.
        for own in {"smb", "smb5", *_ALONE} & set(file.table):
            earlier = seen.setdefault(own, file)
            if not earlier.table[own].equals(file.table[own]):
                raise UnreadableFileError(
                    f"{earlier.name} and {file.name} hold different versions of the same "
                    "factors: keep one of them."
                )
        columns = dict(file.table.items()) | columns
    if not {"mkt", "rf"} <= set(columns):
        return None
    ordered = dict.fromkeys([*FACTOR_COLUMNS, *columns])
    return pd.DataFrame({name: columns[name] for name in ordered if name in columns})
