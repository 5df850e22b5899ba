"""Kenneth French's factor files, known by their columns and dates and not by their titles."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from loadstone.data import weeks
from loadstone.data.factors import FACTOR_COLUMNS, FACTORS, THREE_FACTOR_FILE
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers.dated import DatedTable, by_date
from loadstone.readers.grid import Grid, Source, plain, read_grid, tables_in
from loadstone.readers.headers import key, match_columns
from loadstone.readers.numbers import read_numbers
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of

MISSING_CODES = (-99.99, -999.0)
HIGHEST_RATE = 25  # In percent a year. No American rate has reached it.
_COLUMNS = {
    "mkt": ("mktrf|rmrf",),
    **{each.loading: ("|".join(map(key, [each.loading, *each.aliases])),) for each in FACTORS[1:]},
    "rf": ("rf",),
}
# In a user's own table the market also goes by its names at AQR, in the q-factors and in ours.
_OWN_COLUMNS = _COLUMNS | {"mkt": (*_COLUMNS["mkt"], "r?mkt|beta"), "rf": ("rf|riskfree(rate)?",)}
_FRENCH_NAME = re.compile("|".join(each.file for each in FACTORS), re.IGNORECASE)
# French gives each of these a file of its own.
_ALONE = {each.column for each in FACTORS if sum(other.file == each.file for other in FACTORS) == 1}
_FREQUENCIES = ("monthly", "daily")
# A year's volatility, were the numbers decimals.
_SURELY_DECIMAL, _SURELY_PERCENT = 0.8, 1.5
_APART, _SURELY_FALLS = 20, 24


@dataclass(frozen=True, eq=False)
class FrenchFile:
    name: str
    table: pd.DataFrame
    """Decimal returns. French's factors have their usual columns, and others their own headers."""
    frequency: str
    vintage: str | None
    """The CRSP release that French built the market factor from, such as ``202604``."""


def read_french(folder: Path, is_own: bool = False) -> dict[str, FrenchFile]:
    """Every file of French's in a folder, joined into one for each frequency."""
    files = [read_french_file(path, is_own=is_own) for path in tables_in(folder) if _is_his(path)]
    # The three-factor file first, whose history is the longest.
    files.sort(key=lambda file: ("rmw" in file.table, "mkt" not in file.table))
    groups = ([file for file in files if file.frequency == each] for each in _FREQUENCIES)
    joined = map(_combine, filter(None, groups))
    found = {file.frequency: file for file in joined if {"mkt", "rf"} <= set(file.table)}
    if "monthly" not in found:
        raise MissingDataError(f"{folder} lacks French's monthly {THREE_FACTOR_FILE} file.")
    return found


def read_own_factors(source: Source | pd.Series) -> dict[str, FrenchFile]:
    """A folder of French's files, or one table of any factors. No column of numbers is dropped."""
    if isinstance(source, Path) and source.is_dir():
        return read_french(source, is_own=True)
    source = source.to_frame(source.name or "Factor") if isinstance(source, pd.Series) else source
    grid = read_grid(source, None if isinstance(source, Path) else "The factor table")
    file = read_french_file(grid, is_own=True)
    if file.frequency == "weekly":
        fridays = weeks.fridays_of(file.table.index)
        if (fridays == file.table.index).mean() < 0.5 or fridays.has_duplicates:
            raise grid.error("has weeks that do not end on Fridays")
        file.table.index = fridays
    elif file.frequency not in _FREQUENCIES:
        raise grid.error(f"has {file.frequency} dates: a fit needs daily, weekly or monthly ones")
    return {file.frequency: file}


def _is_his(path: Path) -> bool:
    """A file that cannot be read is passed over, unless it has one of French's names."""
    with suppress(UnreadableFileError):
        for row in () if _FRENCH_NAME.match(path.name) else read_grid(path).top:
            found = match_columns(row, _COLUMNS)
            if "mkt" in found or (_ALONE & set(found) and sum(map(bool, row)) <= 2):
                return True
    return bool(_FRENCH_NAME.match(path.name))


def read_french_file(source: Source | Grid, name: str = "", is_own: bool = False) -> FrenchFile:
    dated = DatedTable(grid := source if isinstance(source, Grid) else read_grid(source, name))
    columns = _every_column(dated) if is_own else match_columns(dated.names, _COLUMNS)
    table = by_date(dated.days, read_numbers(grid, [*columns.values()], dated.rows), [*columns])
    table = table.mask(table.isin(MISSING_CODES)).dropna(axis=1, how="all")
    if (factors := table.drop(columns="rf", errors="ignore")).empty:
        raise grid.error("has no factors' returns under names such as Mkt-RF or Mom")
    for name in factors.columns[(factors.min() >= 0) & (factors.count() >= _SURELY_FALLS)]:
        raise grid.error(f"has {name[:40]}, which is never negative: give returns, and not prices")
    frequency = sampling_of(table.index)
    has_signs = any("%" in cell for column in columns.values() for cell in dated.sample(column))
    table = _in_decimals(grid, table, PERIODS_PER_YEAR.get(frequency, 12), has_signs)
    table = table.rename(columns={"smb": "smb5"}) if "rmw" in table else table
    table = table.to_period("M").rename_axis("month") if frequency == "monthly" else table
    table = table[~table.reset_index().duplicated().to_numpy()]
    if frequency in _FREQUENCIES and (is_repeated := table.index.duplicated()).any():
        raise grid.error(f"has two different rows for {table.index[is_repeated][0]!s:.10}")
    vintage = re.search(r"(\d{6}) CRSP", " ".join(cell for row in grid.top[:9] for cell in row))
    return FrenchFile(grid.name, table, frequency, vintage[1] if vintage else None)


def _every_column(dated: DatedTable) -> dict[str, int]:
    names = ["" if n == dated.date_column else each for n, each in enumerate(dated.names)]
    columns = match_columns(names, _OWN_COLUMNS)
    for column, name in enumerate(map(plain, names)):
        if not name or column in columns.values() or not dated.may_be_numbers(column):
            continue
        if name in columns or match_columns([name], _OWN_COLUMNS):
            raise dated.grid.error(f"has two columns for {name[:40]}")
        if key(name) in ("market", "marketreturn", "rm"):
            remedy = "name it Mkt-RF, once the risk-free rate has been subtracted from it"
            raise dated.grid.error(f"has a column named {name[:40]}: {remedy}")
        columns[name] = column
    return columns


def _in_decimals(grid: Grid, table: pd.DataFrame, per_year: int, has_signs: bool) -> pd.DataFrame:
    """A factor's volatility is 5% to 30% a year, so its size tells its unit in a few rows."""
    sizes = table.drop(columns="rf", errors="ignore").abs()
    volatility = 1.48 * sizes[sizes > 0].median().dropna() * per_year**0.5
    is_percent = has_signs or volatility.median() > _SURELY_PERCENT
    if not (is_percent or volatility.median() < _SURELY_DECIMAL):
        raise grid.error("has too few rows to tell percent from decimals: add rows, or % signs")
    # French's missing codes, in a copy that someone has divided already.
    table = table / 100 if is_percent else table.mask(table.round(6).isin((-0.9999, -9.99)))
    if len(table) >= 12 and volatility.max() > _APART * volatility.min():
        large, small = volatility.idxmax(), volatility.idxmin()
        raise grid.error(f"has {large} in percent and {small} in decimals")
    if "rf" in table and (rate := table["rf"].max() * per_year) > HIGHEST_RATE / 100:
        remedy = "give it for each period, and in the factors' unit"
        raise grid.error(f"has a risk-free rate of {rate:.0%} a year: {remedy}")
    return table


def _combine(files: list[FrenchFile]) -> FrenchFile:
    first: dict[str, FrenchFile] = {}
    for file in files:
        for name, own in file.table.items():
            earlier = first.setdefault(name, file)
            # Each of these is in one kind of file only.
            if name in ("smb", "smb5", *_ALONE) and not earlier.table[name].equals(own):
                problem = "hold different versions of the same factors: keep one of them"
                raise UnreadableFileError(f"{earlier.name} and {file.name} {problem}.")
    table = pd.DataFrame({n: first[n].table[n] for n in (*FACTOR_COLUMNS, *first) if n in first})
    return replace(files[0], name=" and ".join(file.name for file in files), table=table)
