"""The named series in a dated table, whether it is wide, long, or one security's download."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from loadstone.errors import UnreadableFileError
from loadstone.readers.calendars import with_whole_dates
from loadstone.readers.dated import DatedTable, dated_table
from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import TICKER, Meanings, key, match_columns
from loadstone.readers.numbers import is_number, matches, read_numbers, sizes
from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import sampling_of

ADJUSTED, CLOSE, RETURN = "adjusted", "close", "return"
_FIELDS: Meanings = {
    ADJUSTED: (
        "adj(usted)?(close|closing|nav)(price)?|adj(usted)?price|(close|price)adj(usted)?",
        "tot(al)?ret(urn)?(index|level|idx).*|trindex|growthof[0-9]+k?",
    ),
    CLOSE: (
        "clos(e|ing)(last|price)?|zamkniecie|schluss(kurs)?|cloture|cierre|chiusura",
        "(last|share|unit)?price|pxlast|kurs|zuletzt|dernier|ultimo|netassetvalue",
    ),
    RETURN: ("(daily|weekly|monthly)?(total|net)?returns?(%|pct|percent)?",),
}
# Vendors' own total returns, which are better than the bare prices beside them.
_TOTAL_RETURN = {RETURN: ("(mth|dly)?ret|trt1m|daytodaytotreturn.*|totalreturn%?",)}
# These could be tickers or the names of indices, so they count only with nothing else to read.
_LOOSE_FIELDS = {CLOSE: ("nav|last|level|indexlevel|value|(mth|dly)?prc",)}
_OTHER_FIELDS = re.compile("open|high|low|vol(ume)?|dividends?|(stock)?splits|change%?|currency")
_BESIDE = {
    "volume": ("vol(ume)?",),
    "splits": ("(stock)?splits?(factor|ratio|coefficient)?",),
    CLOSE: ("close",),
}
_CRSP_GAPS = (-44, -55, -66, -77, -88, -99)


@dataclass(frozen=True, eq=False)
class DatedSeries:
    table: pd.DataFrame
    """By date, oldest first, as written: a date may repeat."""
    field: str | None
    """What the header calls the numbers: `ADJUSTED`, `CLOSE`, `RETURN`, or nothing."""
    has_percent_signs: bool
    label: str
    """The header of the field that was read, if the columns are not named after their series."""
    title: str
    beside: Callable[[], dict[str, pd.DataFrame]]
    """Reads those of `_BESIDE` that the file has, each with a column for every series."""


def read_series(grid: Grid) -> DatedSeries:
    """A file of one series with no name of its own takes the file's."""
    dated = dated_table(grid := with_whole_dates(grid))
    ticker_column = _ticker_column(dated)
    usable = [n for n in range(len(grid.columns)) if n not in (dated.date_column, ticker_column)]
    field, label, columns, names = _choose_columns(dated, usable)
    if ticker_column is not None and len(columns) > 1:
        raise UnreadableFileError(
            f"{grid.name} has a ticker column and several of numbers: name the one to read Close."
        )

    def read(columns: list[int]) -> pd.DataFrame:
        if ticker_column is None:
            return dated.frame(columns, names)
        return _widen(dated, ticker_column, columns[0])

    def beside() -> dict[str, pd.DataFrame]:
        found = {}
        for meaning, column in match_columns(dated.names, _BESIDE).items():
            with suppress(UnreadableFileError):
                if len(columns) == 1 and column != columns[0]:
                    found[meaning] = read([column])
        return found

    table = read(columns)
    if label:
        grid.say(f"Read the column {grid.quote(label)}.")
    if key(label).endswith("ret"):
        table = table.mask(table.isin(_CRSP_GAPS))
    # Only among days is an empty row a gap: elsewhere it marks a dividend or a split.
    is_empty = np.isnan(table.to_numpy()).all(axis=1)
    if is_empty.any() and sampling_of(table.index[~is_empty]) != "daily":
        table = table[~is_empty]
    signs = any(matches(grid.text(n, dated.rows[-200:]), "%").any() for n in columns[:20])
    above = [row for row in grid.top[: dated.rows.min()] if row not in dated.headers[:1]]
    below = grid.text(0, np.arange(dated.rows.max() + 1, grid.height)[:3]).to_pylist()
    # A line with a figure on it is a statistic, and says nothing about the table.
    lines = (" ".join(row)[:500] for row in [*above, below] if not any(map(is_number, row)))
    title = " ".join(line for line in lines if not re.search(r"\d ?%", line))
    return DatedSeries(table, field, signs, label or names[0] * (len(names) == 1), title, beside)


def _ticker_column(dated: DatedTable) -> int | None:
    """The column that makes a table long. SYM is also a ticker, but then its cells are numbers."""
    found = match_columns(dated.names, {"id": ("permno",), "ticker": TICKER})
    column = found.get("ticker", dated.date_column)
    if column == dated.date_column or any(map(is_number, dated.sample(column))):
        return found.get("id")
    # CRSP's number stays while a company's ticker changes or is blank.
    counts = {len(dated.grid.text(n, dated.rows).unique()) for n in found.values() if "id" in found}
    return found["id"] if len(counts) > 1 else column


def _choose_columns(
    dated: DatedTable, usable: list[int]
) -> tuple[str | None, str, list[int], list[str]]:
    """The field read and its label, then the columns and the name of each."""
    grid = dated.grid
    own_name, wanted = grid.stem, (grid.options.column or "").lower()
    # Prices come before returns, unless the user has said that the file holds returns.
    fields = _FIELDS if grid.options.kind in (None, "prices") else {RETURN: (), **_FIELDS}
    if len(dated.headers) < 2 or not _is_level_of_fields(*dated.headers[:2]):
        usable = [n for n in usable if dated.names[n].lower() == wanted != ""] or usable
    for level, header in enumerate(dated.headers):
        row = [name if column in usable else "" for column, name in enumerate(header)]
        found = match_columns(row, fields)
        found = found if ADJUSTED in found else match_columns(row, _TOTAL_RETURN) or found
        if not found and sum(not _OTHER_FIELDS.fullmatch(key(n)) for n in row if n) == 1:
            found = match_columns(row, _LOOSE_FIELDS)
        if not found or (level and not _is_level_of_fields(row, dated.headers[0])):
            continue
        field, label = next((field, row[column]) for field, column in found.items())
        other = dated.headers[1 - level] if len(dated.headers) > 1 else None
        if other is not None and _is_level_of_fields(row, other):
            # yfinance, which writes such headers, has no Adj Close when Close is adjusted.
            return (ADJUSTED if field == CLOSE else field, *_by_ticker(dated, row, other, found))
        column, rivals = found[field], set(usable) - set(found.values())
        rivals = {n for n in rivals if row[n] and not _OTHER_FIELDS.fullmatch(key(row[n]))}
        # Total Return is as likely to be a benchmark's name as the fund's field.
        is_open = re.search("(?i)returns?\\b", label) and CLOSE not in found
        if row.count(label) > 1 or (is_open and any(map(dated.may_be_numbers, rivals))):
            break
        if field == CLOSE and "stocksplits" in map(key, row):
            field = ADJUSTED
        elif field == ADJUSTED and CLOSE in found and "adj" in key(label):
            own, bare = (sizes(dated.sample(n)) for n in (column, found[CLOSE]))
            is_year = dated.days[-1] - dated.days[0] > np.timedelta64(365, "D")
            field = CLOSE if is_year and np.allclose(own, bare, equal_nan=True) else field
        return field, label, [column], [own_name]

    named = [column for column in usable if dated.names[column]]
    columns = [n for n in named or usable if dated.may_be_numbers(n)]
    if not named:
        columns = [n for n in columns if any(grid.text(n, dated.rows).to_pylist())]
    if not columns:
        raise UnreadableFileError(f"{grid.name} has no column of numbers beside its dates.")
    if not named and len(columns) > 1:
        raise UnreadableFileError(f"{grid.name} needs a header row that names its columns.")
    names = [plain(dated.names[column][:100]) or own_name for column in columns]
    if len(columns) > 1 and all(_OTHER_FIELDS.fullmatch(key(name)) for name in names):
        raise UnreadableFileError(f"{grid.name} has no column named Close or Adj Close.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UnreadableFileError(f"{grid.name} has {count} columns named {grid.quote(name)}.")
    return None, "", columns, names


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
            if fields[column] == label and (
                ticker not in chosen or dated.frame([chosen[ticker]], [ticker])[ticker].isna().all()
            ):
                chosen[ticker] = column
    label = Counter(fields[column] for column in chosen.values()).most_common(1)[0][0]
    return label, list(chosen.values()), [name[:100] for name in chosen]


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
    owners = codes[encoded.indices.to_numpy()]
    rows = np.split(np.argsort(owners, kind="stable"), np.bincount(owners).cumsum()[:-1])
    days = dated.days.view(np.int64)
    return wide_table([days[own] for own in rows], [values[own] for own in rows], list(names))


def wide_table(
    days: Sequence[np.ndarray], values: Sequence[Floats], names: Sequence[Hashable]
) -> pd.DataFrame:
    """Dates by names, from each name's `day_numbers` and values.

    A date that some name repeats gets two rows: its first values and its last.
    """
    start = min(own.min() for own in days if len(own))
    span = max(own.max() for own in days if len(own)) - start + 1
    is_dated, is_repeated = np.zeros((2, span), dtype=bool)
    repeating = set()
    for column, (own, numbers) in enumerate(zip(days, values, strict=True)):
        is_dated[own - start] = True
        if (np.diff(own) <= 0).any():
            is_repeated |= np.bincount(own[~np.isnan(numbers)] - start, minlength=span) > 1
            repeating.add(column)
    n_rows = is_dated.astype(int) + is_repeated
    last_rows = n_rows.cumsum() - 1
    table = np.full((len(names), n_rows.sum()), np.nan)
    for column, (own, numbers) in enumerate(zip(days, values, strict=True)):
        is_known = ~np.isnan(numbers)
        rows, known = last_rows[own[is_known] - start], numbers[is_known]
        table[column, rows] = known
        if column in repeating:
            distinct, first, count = np.unique(rows, return_index=True, return_counts=True)
            table[column, distinct[count > 1] - 1] = known[first[count > 1]]
    dates = np.repeat(np.arange(span) + start, n_rows).astype("M8[D]").astype("M8[us]")
    return pd.DataFrame(table.T, pd.DatetimeIndex(dates, name="date"), list(names), copy=False)
