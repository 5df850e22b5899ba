"""A file of prices or returns, daily or monthly: one fund, or several indices."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers import months
from loadstone.readers.french import MISSING_CODES
from loadstone.readers.grid import Grid, Source, read_grid
from loadstone.readers.options import UNSTATED, AmbiguousFileError, ReadOptions
from loadstone.readers.series import ADJUSTED, RETURN, DatedSeries, read_series
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of
from loadstone.store.calendar import month_end_prices

# A year's volatility, were the numbers decimals: funds stay under the first, and a reading over
# the second can only be percent.
_CREDIBLE, _INCREDIBLE = 0.8, 2.0
_SPLIT_SIZED = np.log(1.8)


@dataclass(frozen=True, eq=False)
class History:
    name: str
    values: pd.DataFrame
    """By date, oldest first: prices, or returns as decimals."""
    kind: str
    """``prices`` or ``returns``."""
    monthly_returns: pd.DataFrame
    """By monthly period. A month that the file does not cover in full is NaN."""
    understood: tuple[str, ...]
    warnings: tuple[str, ...]

    def returns_on(self, periods: pd.Index) -> pd.DataFrame:
        """On months, or on consecutive trading days, where a missing price empties both days."""
        if isinstance(periods, pd.PeriodIndex):
            return self.monthly_returns.reindex(periods)
        if sampling_of(self.values.index) != "daily":
            raise MissingDataError(f"{self.name} is not daily: choose monthly returns.")
        own = self.values.reindex(periods)
        return own if self.kind == "returns" else own / own.shift() - 1

    def check_single(self) -> None:
        if len(names := list(self.values.columns)) > 1:
            raise AmbiguousFileError(f"{self.name} holds {len(names)} series", "column", names)


def read_history(
    source: Source | pd.Series,
    name: str | None = None,
    options: ReadOptions = UNSTATED,
) -> History:
    """From a path, a file's content, or a pandas table indexed by date."""
    if isinstance(source, pd.Series):
        source = source.to_frame(name := name or str(source.name or "Series"))
    grid = read_grid(source, name, options)
    series = read_series(grid)
    values = _one_row_a_date(grid, series.table.mask(series.table.isin(MISSING_CODES)))
    if options.column:
        values = values.loc[:, values.columns.str.lower() == options.column.lower()]
        if values.empty:
            raise AmbiguousFileError(
                f"{grid.name} has no such series", "column", list(series.table)
            )
    known = values.dropna(how="all")
    if len(known) < 2:
        raise UnreadableFileError(f"{grid.name} needs numbers on at least two dates.")
    if (frequency := sampling_of(known.index)) not in ("daily", "monthly"):
        raise UnreadableFileError(
            f"{grid.name} has {frequency} dates, and only daily or monthly data lines up with "
            "French's factors."
        )
    kind = options.kind or _kind(grid, series, known)
    warnings = []
    if kind == "returns":
        values = values / _scale(grid, series, known, frequency)
        _check_returns(grid, values)
    else:
        warnings = _price_warnings(series, values, frequency)
        values = values.where(values > 0)
    grid.say(
        f"{len(known):,} {frequency} {kind} of {_listed(values.columns)}, "
        f"{known.index[0]:%Y-%m-%d} to {known.index[-1]:%Y-%m-%d}."
    )
    if kind == "prices":
        monthly = month_end_prices(values.dropna(how="all")).pct_change()
    else:
        monthly = (months.compounded if frequency == "daily" else months.as_given)(values)
    if frequency == "monthly" and monthly.isna().all(axis=None):
        raise UnreadableFileError(
            f"{grid.name} has no prices at the ends of two months in a row, "
            "so it has no return that lines up with French's factors."
        )
    if (last := known.index[-1].to_period("M")) not in monthly.index:
        grid.say(f"{last} is unfinished, so it has no monthly return.")
    return History(grid.name, values, kind, monthly, tuple(grid.understood), tuple(warnings))


def _listed(names: pd.Index) -> str:
    return ", ".join(name[:40] for name in names) if len(names) <= 4 else f"{len(names)} series"


def _one_row_a_date(grid: Grid, table: pd.DataFrame) -> pd.DataFrame:
    if not table.index.has_duplicates:
        return table
    dates = table.groupby(level=0)
    latest = dates.last()
    differs = (dates.max() > dates.min()).any(axis=1)
    # A download can catch the last day twice as it trades; elsewhere nothing says which is right.
    if differs.iloc[:-1].any():
        raise UnreadableFileError(
            f"{grid.name} has different numbers for {differs.idxmax():%Y-%m-%d}: keep one row a "
            "date, or add a Ticker column if they are different series."
        )
    grid.say("A date that appears twice was kept once, with its later row.")
    return latest


def _example(grid: Grid, known: pd.DataFrame) -> str:
    row = known.iloc[-1].dropna()
    return f"{grid.name}: {row.iloc[0]:g} on {row.name:%Y-%m-%d}"


def _kind(grid: Grid, series: DatedSeries, known: pd.DataFrame) -> str:
    if series.has_percent_signs:
        return "returns"
    values = known.to_numpy()
    numbers = values[np.isfinite(values)]
    has_losses = (numbers < 0).mean() >= 0.1
    is_smooth = False
    if not has_losses and (numbers > 0).any():
        moves = np.abs(np.diff(np.log(np.where(values > 0, values, np.nan)), axis=0))
        is_smooth = bool(np.isfinite(moves).any() and np.nanmedian(moves) < 0.25)
    # "Total return" also names an index's level.
    is_level = is_smooth and np.median(numbers) >= 3
    if series.field == RETURN:
        if not is_level:
            return "returns"
    elif has_losses:
        if series.field is None:
            return "returns"
    elif series.field is not None or is_level:
        return "prices"
    raise AmbiguousFileError(f"{_example(grid, known)} could be a price or a return", "kind")


def _scale(grid: Grid, series: DatedSeries, known: pd.DataFrame, frequency: str) -> int:
    unit = "percent" if series.has_percent_signs else grid.options.unit
    if unit is None:
        per_year = PERIODS_PER_YEAR[frequency]
        sizes = known.where(known != 0).abs().median()
        volatility = 1.48 * sizes.max() * per_year**0.5
        lowest, gain = known.min().min(), known.mean().max() * per_year
        if volatility > _INCREDIBLE or (volatility > _CREDIBLE and lowest < -1):
            unit = "percent"
        elif series.has_percent_header and grid.separator:
            # A workbook stores 5% as 0.05, whatever its header says.
            unit = "percent" if volatility > _CREDIBLE else None
        elif volatility < _CREDIBLE and -1 <= lowest < 0 and gain < 1:
            unit = "decimal"
    if unit is None:
        raise AmbiguousFileError(f"{_example(grid, known)} could be percent or decimal", "unit")
    grid.say("Returns are in percent." if unit == "percent" else "Returns are decimals.")
    return 100 if unit == "percent" else 1


def _check_returns(grid: Grid, returns: pd.DataFrame) -> None:
    for problem, is_wrong in {"loses over": returns < -1, "gains 100 times": returns > 100}.items():
        if is_wrong.any(axis=None):
            raise UnreadableFileError(
                f"{grid.name}: the return on {is_wrong.any(axis=1).idxmax():%Y-%m-%d} {problem} "
                "all that was invested, so check whether these are returns, and in what unit."
            )


def _price_warnings(series: DatedSeries, prices: pd.DataFrame, frequency: str) -> list[str]:
    warnings = []
    if series.field != ADJUSTED:
        warnings.append(
            "The file does not say that its prices are adjusted: if dividends are missing, "
            "returns and alpha are too low by the dividend yield."
        )
    if (is_void := (prices <= 0).any(axis=1)).any():
        warnings.append(
            f"Prices of zero or less were left out, the first on {is_void.idxmax():%Y-%m-%d}."
        )
    is_jump = (np.log(prices.where(prices > 0)).diff().abs() > _SPLIT_SIZED).any(axis=1)
    if is_jump.any():
        warnings.append(
            f"The {frequency} move on {is_jump.idxmax():%Y-%m-%d} is as large as a split: "
            "check that the prices are adjusted for it."
        )
    return warnings
