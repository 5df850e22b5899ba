"""Kenneth French's factor files, known by their columns and dates and not by their titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from loadstone.data import months
from loadstone.data.factors import FACTOR_COLUMNS, FACTORS, THREE_FACTOR_FILE
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers.dated import dated_table
from loadstone.readers.grid import Grid, Source, read_grid, tables_in
from loadstone.readers.headers import key, match_columns
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of

MISSING_CODES = (-99.99, -999.0)
_COLUMNS = {
    "mkt": ("mktrf|rmrf",),
    **{each.loading: ("|".join(map(key, [each.loading, *each.aliases])),) for each in FACTORS[1:]},
    "rf": ("rf",),
}
_FRENCH_NAME = re.compile("|".join(each.file for each in FACTORS), re.IGNORECASE)
# French gives each of these a file of its own.
_ALONE = {each.column for each in FACTORS if sum(other.file == each.file for other in FACTORS) == 1}
_FREQUENCIES = ("monthly", "daily")
# A year's volatility, were the numbers decimals.
_SURELY_DECIMAL, _SURELY_PERCENT = 0.8, 1.5
_APART, _HIGHEST_RATE = 20, 0.25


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


def read_french_file(source: Source, name: str | None = None) -> FrenchFile:
    return _french_file(read_grid(source, name))


def read_french(source: Path | str | pd.DataFrame) -> FrenchFactors:
    """Every factor file in a folder, or one table with French's column names or the loadings'."""
    if is_table := isinstance(source, pd.DataFrame):
        files = [read_french_file(source.rename(columns={"beta": "Mkt-RF"}), "The factor table")]
    else:
        files = list(_files_in(Path(source)))
    # The three-factor file goes first: its history is the longest.
    files.sort(key=lambda file: ("rmw" in file.table, "mkt" not in file.table))
    by_month, by_day = ([f for f in files if f.frequency == each] for each in _FREQUENCIES)
    monthly, daily = _combine(by_month), _combine(by_day)
    if is_table and daily is not None:
        # Only the rate compounds exactly: French forms his monthly factors afresh.
        monthly = months.compounded(daily[["rf"]]).assign(mkt=np.nan)
    if monthly is None:
        raise MissingDataError(
            "The factor table needs daily or monthly rows, and the columns Mkt-RF (or beta) and RF."
            if is_table
            else f"{source} lacks French's monthly {THREE_FACTOR_FILE} file, as CSV or zip."
        )
    understood = tuple(
        f"{file.name}: {file.frequency} {', '.join(file.table)}, "
        f"{str(file.table.index[0])[:10]} to {str(file.table.index[-1])[:10]}."
        for file in by_month + by_day
    )
    return FrenchFactors(monthly, daily, (by_month or by_day)[0].vintage, understood)


def _files_in(folder: Path) -> Iterator[FrenchFile]:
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
            yield _french_file(grid)


def _is_header(row: list[str]) -> bool:
    found = match_columns(row, _COLUMNS)
    return "mkt" in found or (bool(_ALONE & set(found)) and sum(map(bool, row)) <= 2)


def _french_file(grid: Grid) -> FrenchFile:
    if not any(_is_header(row) for row in grid.top):
        raise UnreadableFileError(f"{grid.name} has neither a Mkt-RF nor a Mom column.")
    dated = dated_table(grid)
    columns = match_columns(dated.names, _COLUMNS)
    if not columns:
        raise UnreadableFileError(f"{grid.name} has no factors' names above its first date.")
    table = dated.frame(list(columns.values()), list(columns))
    table = table.mask(table.isin(MISSING_CODES))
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
    return pd.DataFrame({name: columns[name] for name in FACTOR_COLUMNS if name in columns})
