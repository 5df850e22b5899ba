"""A user's own files as market data. Prices stay as written, for the quality checks to judge."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from loadstone.data.funds import catalogue
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers import index_tables
from loadstone.readers.french import read_french
from loadstone.readers.grid import Grid, read_grid, tables_in
from loadstone.readers.headers import key
from loadstone.readers.options import FOLDER, AmbiguousFileError
from loadstone.readers.series import ADJUSTED, RETURN, DatedSeries, read_series, wide_table
from loadstone.readers.wording import first_few
from loadstone.stats.sampling import sampling_of
from loadstone.store.calendar import sessions
from loadstone.store.manifest import RefreshRecord
from loadstone.store.market_data import FORMER, FUND, MEMBER, MarketData
from pipeline.checks.losses import require_whole_ending
from pipeline.sources.contract import Fetched

# A folder has no options, so a doubt is settled in the file.
_REMEDIES = {
    "date_order": "write dates as YYYY-MM-DD",
    "decimal_mark": "save it with commas between cells and a decimal point",
    "sheet": "keep one table in each workbook",
}
_MOST_NEGATIVE = 0.1
_UNSTATED = (
    "The prices in {} are not labelled Adj Close, and are taken to include splits and dividends: "
    "if they lack dividends, each alpha is too low by the stock's yield."
)


def read_market_folder(path: Path | str) -> Fetched:
    try:
        return _read(Path(path))
    except AmbiguousFileError as error:
        raise UnreadableFileError(f"{error.doubt}: {_REMEDIES[error.option]}.") from None
    except OSError as error:
        raise UnreadableFileError(f"{error.filename} cannot be read: {error.strerror}.") from None


def _read(folder: Path) -> Fetched:
    if not folder.is_dir():
        raise MissingDataError(f"There is no folder {folder}.")

    notes: list[str] = []

    def table(name: str, reader: Callable[[Grid], pd.DataFrame]) -> pd.DataFrame | None:
        if (file := _file(folder, name)) is None:
            return None
        found = reader(grid := _grid(folder, file))
        notes.extend(grid.passed_over)
        return found

    members = table("constituents", index_tables.read_constituents)
    if members is None:
        raise MissingDataError(
            f"{folder} has no constituents file (CSV, Parquet or xlsx) with a Symbol column."
        )
    french = read_french(_subfolder(folder, "french") or folder)
    prices, unstated = _prices(folder)
    if unstated:
        notes.append(_UNSTATED.format(first_few(unstated, most=3)))
    membership = table("membership", index_tables.read_membership)
    funds = table("funds", index_tables.read_funds)
    data = MarketData(
        securities=_securities(members, prices.columns, membership, funds),
        funds=funds,
        prices=prices,
        factors_monthly=french.monthly,
        factors_daily=french.daily,
        membership=membership,
        market_caps=table("market_caps", index_tables.read_market_caps),
        book_equity=table("book_equity", index_tables.read_book_equity),
        macro=_macro(folder),
    )
    return Fetched(data, french.vintage, RefreshRecord(notes=notes))


def _file(folder: Path, name: str) -> Path | None:
    found = [path for path in tables_in(folder) if key(path.stem) == key(name)]
    if len(found) > 1:
        raise UnreadableFileError(
            f"{folder} has both {found[0].name} and {found[1].name}: keep one of them."
        )
    return found[0] if found else None


def _subfolder(folder: Path, name: str) -> Path | None:
    named = (path for path in sorted(folder.iterdir()) if path.name.lower() == name)
    return next((path for path in named if path.is_dir()), None)


def _grid(folder: Path, file: Path) -> Grid:
    grid = read_grid(file, file.relative_to(folder).as_posix(), limits=FOLDER)
    if grid.separator and file.suffix.lower() != ".zip":
        require_whole_ending(file, grid.separator)
    return grid


def _prices(folder: Path) -> tuple[pd.DataFrame, list[str]]:
    """One table, files under prices/, or both; and the files that do not say they are adjusted."""
    single, subfolder = _file(folder, "prices"), _subfolder(folder, "prices")
    files = ([single] if single else []) + (tables_in(subfolder) if subfolder else [])
    if not files:
        raise MissingDataError(
            f"{folder} has no prices file (CSV, Parquet or xlsx), and none under prices/."
        )
    with ThreadPoolExecutor(2) as pool:
        read = list(pool.map(lambda file: _price_series(_grid(folder, file)), files))
    tables = [series.table for series in read]
    unstated = [f.name for f, series in zip(files, read, strict=True) if series.field != ADJUSTED]
    owners: dict[str, Path] = {}
    for file, table in zip(files, tables, strict=True):
        for ticker in table.columns:
            if ticker in owners:
                places = " and ".join(sorted({owners[ticker].name, file.name}))
                raise UnreadableFileError(f"{ticker} has two sets of prices, in {places}.")
            owners[ticker] = file
    prices = tables[0] if len(tables) == 1 else _side_by_side(tables)
    return (
        _on_trading_days(prices) if sampling_of(prices.index) == "monthly" else prices
    ), unstated


def _price_series(grid: Grid) -> DatedSeries:
    series = read_series(grid)
    values = series.table.to_numpy()
    is_returns = series.field == RETURN or series.has_percent_signs
    if is_returns or (values < 0).sum() > max(1, _MOST_NEGATIVE * np.isfinite(values).sum()):
        raise UnreadableFileError(f"{grid.name} holds returns, and a folder needs prices.")
    tickers = []
    for name in series.table.columns:
        # Stooq names its files aapl.us.txt or aapl_us_d.csv.
        ticker = index_tables.ticker_in(re.sub(r"(?i)[._]us(_d)?$", "", name).replace("_", "-"))
        if ticker in ("", "PRICES"):
            raise UnreadableFileError(
                f"{grid.name}: {grid.quote(name)} is not a ticker; each series needs one, as its "
                "column's name, in a Ticker column, or as the name of its file under prices/."
            )
        tickers.append(ticker)
    return replace(series, table=series.table.set_axis(tickers, axis=1))


def _side_by_side(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    columns = [column for table in tables for _, column in table.items()]
    return wide_table(
        np.concatenate([column.index.to_numpy("datetime64[D]") for column in columns]),
        np.repeat(np.arange(len(columns)), [len(column) for column in columns]),
        np.concatenate([column.to_numpy() for column in columns]),
        [column.name for column in columns],
    )


def _on_trading_days(prices: pd.DataFrame) -> pd.DataFrame:
    """A month's close that is dated on a weekend or a holiday belongs to the session before."""
    days = sessions(prices.index[0] - pd.Timedelta(days=7), prices.index[-1])
    before = days.searchsorted(prices.index, side="right") - 1
    is_covered = before >= 0
    moved = prices.index.to_numpy(copy=True)
    moved[is_covered] = days[before[is_covered]]
    return prices.set_axis(pd.DatetimeIndex(moved, name="date"))


def _securities(
    members: pd.DataFrame,
    priced: pd.Index,
    membership: pd.DataFrame | None,
    funds: pd.DataFrame | None,
) -> pd.DataFrame:
    tickers = priced.difference(members.index, sort=False).rename("ticker")
    others = pd.DataFrame(
        {"name": tickers, "sector": "Fund", "industry": "Fund", "role": FUND, "company": tickers},
        index=tickers,
    )
    others.update(catalogue()[["name"]])
    if funds is not None:
        others.update(funds[["name"]])
    if membership is not None:
        latest = membership.sort_values("end").drop_duplicates("ticker", keep="last")
        former = latest.set_index("ticker")[["name", "sector", "industry"]]
        others.update(former.assign(role=FORMER))
    return pd.concat([members.assign(role=MEMBER)[others.columns], others])


def _macro(folder: Path) -> pd.DataFrame | None:
    subfolder = _subfolder(folder, "fred")
    files = tables_in(subfolder) if subfolder else []
    series: dict[str, pd.Series] = {}
    for file in files:
        series |= index_tables.read_fred(_grid(folder, file))
    return pd.DataFrame(series).sort_index() if series else None
