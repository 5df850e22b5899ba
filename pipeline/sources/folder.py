"""A user's own files as market data. Prices stay as written, for the quality checks to judge."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from loadstone.data.catalogue import catalogue
from loadstone.data.split_evidence import Evidence
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers import index_tables
from loadstone.readers.dated import by_date
from loadstone.readers.french import read_french
from loadstone.readers.grid import Grid, read_grid, tables_in
from loadstone.readers.headers import key
from loadstone.readers.index_tables import read_index_holdings
from loadstone.readers.options import FOLDER, AmbiguousFileError
from loadstone.readers.series import read_series
from loadstone.store.manifest import RefreshRecord
from loadstone.store.market_data import FORMER, FUND, MEMBER, MarketData
from pipeline.checks.losses import require_whole_ending
from pipeline.sources.contract import Fetched
from pipeline.sources.folder_prices import read_prices, with_remedy


def read_market_folder(path: Path | str) -> Fetched:
    try:
        return _read(Path(path))
    except AmbiguousFileError as error:
        raise UnreadableFileError(with_remedy(error)) from None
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
    prices, evidence = _prices(folder, notes)
    membership = table("membership", index_tables.read_membership)
    funds = table("funds", index_tables.read_funds)
    data = MarketData(
        securities=_securities(members, prices.columns, membership, funds),
        funds=funds,
        prices=prices,
        factors_monthly=french["monthly"].table,
        factors_daily=french["daily"].table if "daily" in french else None,
        membership=membership,
        market_caps=table(
            "market_caps", partial(index_tables.read_figures, meanings=index_tables.CAPS)
        ),
        book_equity=table(
            "book_equity", partial(index_tables.read_figures, meanings=index_tables.BOOK)
        ),
        macro=_macro(folder),
        index_holdings=table("index_holdings", read_index_holdings),
    )
    return Fetched(data, french["monthly"].vintage, RefreshRecord(notes=notes), evidence=evidence)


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


def _prices(folder: Path, notes: list[str]) -> tuple[pd.DataFrame, dict[str, Evidence]]:
    """One table, files under prices/, or both."""
    single, subfolder = _file(folder, "prices"), _subfolder(folder, "prices")
    files = ([single] if single else []) + (tables_in(subfolder) if subfolder else [])
    if not files:
        raise MissingDataError(
            f"{folder} has no prices file (CSV, Parquet or xlsx), and none under prices/."
        )
    return read_prices(files, partial(_grid, folder), notes)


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
        # An older download gives FRED's id only in the file's name, which may be in lower case.
        table = by_date(*read_series(_grid(folder, file)).figures).rename(columns=str.upper)
        series |= dict(table.groupby(level=0).last().items())
    return pd.DataFrame(series).sort_index() if series else None
