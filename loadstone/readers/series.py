"""The named series in a dated table, whether it is wide, long, or one security's download."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from loadstone.errors import UnreadableFileError
from loadstone.readers.dated import DatedTable, dated_table
from loadstone.readers.dates import Days, month_ends
from loadstone.readers.grid import UNNAMED, Grid, plain
from loadstone.readers.headers import TICKER, Meanings, key, match_columns
from loadstone.readers.numbers import is_number, matches, read_numbers
from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import sampling_of

ADJUSTED, CLOSE, RETURN = "adjusted", "close", "return"
_FIELDS = {
    ADJUSTED: (
        "adj(usted)?(close|closing|nav)(price)?|adj(usted)?price|(close|price)adj(usted)?",
        "totalreturn(index|level)",
    ),
    CLOSE: (
        "clos(e|ing)(last|price)?|zamkniecie|schluss(kurs)?|cloture|cierre|chiusura",
        "(last|share|unit)?price|pxlast|kurs|zuletzt|dernier|ultimo|netassetvalue",
    ),
    RETURN: ("(daily|monthly)?(total|net)?returns?(%|pct|percent)?",),
}
# These could be tickers or the names of indices, so they count only with nothing else to read.
_LOOSE_FIELDS = {CLOSE: ("nav|last|level|indexlevel|value",), RETURN: ("ret",)}
_OTHER_FIELDS = re.compile("open|high|low|vol(ume)?|dividends?|(stock)?splits|change%?|currency")


@dataclass(frozen=True, eq=False)
class DatedSeries:
    table: pd.DataFrame
    """By date, oldest first, as written: a date may repeat."""
    field: str | None
    """What the header calls the numbers: `ADJUSTED`, `CLOSE`, `RETURN`, or nothing."""
    has_percent_signs: bool
    has_percent_header: bool


def read_series(grid: Grid) -> DatedSeries:
    """A file of one series with no name of its own takes the file's."""
    dated = dated_table(grid)
    ticker_column = _ticker_column(dated)
    usable = [n for n in range(len(grid.columns)) if n not in (dated.date_column, ticker_column)]
    field, label, columns, names = _choose_columns(dated, usable)
    if ticker_column is not None and len(columns) > 1:
        raise UnreadableFileError(
            f"{grid.name} has a ticker column and several of numbers: name the one to read Close."
        )
    if ticker_column is None:
        table = dated.frame(columns, names)
    else:
        table = _widen(dated, ticker_column, columns[0])
    if label:
        grid.say(f"Read the column {grid.quote(label)}.")
    if sampling_of(table.index) == "monthly" and (table.index.day[:-1] == 1).all():
        grid.say("Each date on the 1st stands for the end of that month.")
        days = table.index.to_numpy("datetime64[D]")
        days = np.where(table.index.day == 1, month_ends(days), days)
        table = table.set_axis(_index(days)).sort_index(kind="stable")
    signs = any(matches(grid.text(n, dated.rows[-200:]), "%").any() for n in columns[:20])
    header = re.search(r"%|percent|pct\b", " ".join([label, *names]), re.IGNORECASE)
    return DatedSeries(table, field, signs, bool(header))


def _ticker_column(dated: DatedTable) -> int | None:
    """The column that makes a table long. SYM is also a ticker, but then its cells are numbers."""
    column = match_columns(dated.names, {"ticker": TICKER}).get("ticker")
    if column is None or column == dated.date_column:
        return None
    return None if any(map(is_number, dated.sample(column))) else column


def _choose_columns(
    dated: DatedTable, usable: list[int]
) -> tuple[str | None, str, list[int], list[str]]:
    """The field read and its label, then the columns and the name of each."""
    grid = dated.grid
    own_name = "Fund" if grid.name == UNNAMED else PurePath(grid.name).stem
    for level, header in enumerate(dated.headers):
        row = [name if column in usable else "" for column, name in enumerate(header)]
        found = match_columns(row, _wanted(grid, _FIELDS))
        if not found and sum(not _OTHER_FIELDS.fullmatch(key(n)) for n in row if n) == 1:
            found = match_columns(row, _wanted(grid, _LOOSE_FIELDS))
        if not found or (level and not _is_level_of_fields(row, dated.headers[0])):
            continue
        field, label = next((field, row[column]) for field, column in found.items())
        other = dated.headers[1 - level] if len(dated.headers) > 1 else None
        if other is not None and _is_level_of_fields(row, other):
            # yfinance, which writes such headers, has no Adj Close when Close is adjusted.
            return (ADJUSTED if field == CLOSE else field, *_by_ticker(dated, row, other, found))
        is_yfinance = field == CLOSE and "stocksplits" in map(key, row)
        return ADJUSTED if is_yfinance else field, label, [found[field]], [own_name]

    named = [column for column in usable if dated.names[column]]
    columns = [n for n in named or usable if dated.may_be_numbers(n)]
    if not named:
        columns = [n for n in columns if any(grid.text(n, dated.rows).to_pylist())]
    if not columns:
        raise UnreadableFileError(f"{grid.name} has no column of numbers beside its dates.")
    if not named and len(columns) > 1:
        raise UnreadableFileError(f"{grid.name} needs a header row that names its columns.")
    names = [plain(dated.names[column]) or own_name for column in columns]
    if len(columns) > 1 and all(_OTHER_FIELDS.fullmatch(key(name)) for name in names):
        raise UnreadableFileError(f"{grid.name} has no column named Close or Adj Close.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UnreadableFileError(f"{grid.name} has {count} columns named {grid.quote(name)}.")
    return None, "", columns, names


def _wanted(grid: Grid, fields: Meanings) -> Meanings:
    """Prices come before returns, unless the user has said that the file holds returns."""
    return {RETURN: fields[RETURN], **fields} if grid.options.kind == "returns" else fields


def _is_level_of_fields(fields: Sequence[str], tickers: Sequence[str]) -> bool:
    """Whether two header rows give each column a field and a ticker, as yfinance writes them."""
    pairs = [(field, ticker) for field, ticker in zip(fields, tickers, strict=True) if field]
    is_name = (ticker and not ticker[0].isdigit() for _, ticker in pairs)
    return all(is_name) and len(set(pairs)) == len(pairs)


def _by_ticker(
    dated: DatedTable, fields: Sequence[str], tickers: Sequence[str], found: dict[str, int]
) -> tuple[str, list[int], list[str]]:
    """Each ticker's best field that has numbers: a failed download adds an empty Adj Close."""
    chosen: dict[str, int] = {}
    for label in (
        fields[column] for field, column in found.items() if field != RETURN or not chosen
    ):
        for column, ticker in enumerate(tickers):
            is_open = ticker not in chosen or _is_empty(dated, chosen[ticker])
            if fields[column] == label and is_open:
                chosen[ticker] = column
    label = Counter(fields[column] for column in chosen.values()).most_common(1)[0][0]
    return label, list(chosen.values()), list(chosen)


def _is_empty(dated: DatedTable, column: int) -> bool:
    return bool(np.isnan(read_numbers(dated.grid, [column], dated.rows)).all())


def _widen(dated: DatedTable, ticker_column: int, value_column: int) -> pd.DataFrame:
    grid = dated.grid
    values = read_numbers(grid, [value_column], dated.rows)[:, 0]
    tickers = grid.text(ticker_column, dated.rows)
    if (blank := pc.index(tickers, "").as_py()) >= 0:
        raise UnreadableFileError(f"{grid.name}, line {dated.rows[blank] + 1}: no ticker.")
    encoded = tickers.dictionary_encode()
    spellings = pd.Series(
        [plain(each).upper().rstrip(".") for each in encoded.dictionary.to_pylist()]
    )
    codes, names = pd.factorize(spellings)
    n_days = int(np.count_nonzero(np.diff(dated.days))) + 1
    grid.limits.check_shape(f"{grid.name}, with a column for each ticker,", n_days, len(names))
    return wide_table(dated.days, codes[encoded.indices.to_numpy()], values, list(names))


def wide_table(days: Days, codes: np.ndarray, values: Floats, names: Sequence[str]) -> pd.DataFrame:
    """Dates by names. A date that some name repeats gets two rows: its first values and last."""
    rows, dates = pd.factorize(days.astype(np.int64), sort=True)
    cells = rows * len(names) + codes
    first, last = np.full((2, len(dates) * len(names)), np.nan)
    is_known = ~np.isnan(values)
    cells, values = cells[is_known], values[is_known]
    last[cells] = values
    first[cells[::-1]] = values[::-1]
    repeats = (np.bincount(cells, minlength=len(last)) > 1).reshape(len(dates), -1).any(axis=1)
    index = _index(dates.astype("datetime64[D]"))
    early, late = (
        pd.DataFrame(v.reshape(len(dates), -1), index, list(names)) for v in (first, last)
    )
    return pd.concat([early[repeats], late]).sort_index(kind="stable") if repeats.any() else late


def _index(days: Days) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(days.astype("datetime64[us]"), name="date")
