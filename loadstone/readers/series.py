"""The named series in a dated table, whether it is wide, long, or one security's download."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np
import pandas as pd

from loadstone.readers.dated import DatedTable, Figures, with_whole_dates
from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import TICKER, Meanings, key, match_columns
from loadstone.readers.numbers import currency_in, is_number, matches, read_numbers, sizes
from loadstone.stats.alignment import wide_table
from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import sampling_of_days

ADJUSTED, CLOSE, RETURN = "adjusted", "close", "return"
_FIELDS: Meanings = {
    ADJUSTED: (
        "adj(usted)?(close|closing|nav)(price)?|adj(usted)?price|(close|price)adj(usted)?",
        "tot(al)?ret(urn)?(index|level|idx).*|trindex|growthof.+|(?=.*reinvested).*(price|nav).*",
    ),
    CLOSE: (
        "clos(e|ing)(last|price)?|zamkniecie|schluss(kurs)?|cloture|cierre|chiusura",
        "(last|share|unit)?price|pxlast|kurs|zuletzt|dernier|ultimo|netassetvalue|navpershare",
    ),
    RETURN: ("(daily|weekly|monthly)?(total|net)?returns?(%|pct|percent)?",),
}
# Vendors' own total returns, which are better than the bare prices beside them.
_TOTAL_RETURN = {RETURN: ("(mth|dly|m|d)?ret|trt1m|daytodaytotreturn.*|totalreturn%?",)}
# These could be tickers or the names of indices, so they count only with nothing else to read.
_LOOSE_FIELDS = {CLOSE: ("nav|la(te)?st|(index)?(level|value)|(mth|dly)?prc",)}
_OTHER_FIELDS = (
    "(open(int)?|high|low|vol(ume)?|dividends?|(stock)?splits|(net|%)?ch(an)?ge?%?|currency"
    "|sharesoutstanding|(total)?netassets)$"
)
# What moves with a security's close and is no rival to it, in the languages of `_FIELDS`.
_COMPANIONS = re.compile(
    "(adj|px|prev(ious)?|prior)?(open|high|low|bid|ask|mid|last|settle|close)(price)?$|prior|ouv|naj"
    "|otw|er(off|ster)|hoch|tief|plus[hb]|apert|m(ax|in|assim)(im[oa]|o)?$|[se]?ma[0-9]|shares|assets"
    "|.*(vwap|avg|average|m(arke|k)tcap|turnover|olum|openint|factor|change|yield$)"
)
_BESIDE = {
    "volume": ("vol(ume)?",),
    "splits": ("(stock)?splits?(factor|ratio|coefficient)?",),
    "flows": ("(net|external|cash)?(flows?|deposits?|withdrawals?|contributions?|invested)",),
    **{name: (name,) for name in (CLOSE, "high", "low")},
}
_LOG_PRICE = re.compile(
    r"(?i)(?!.*(ret(?!urn index)|chang|diff))(?=.*(price|close|nav|level|index|value|p$))"
    r".*(?<![a-z])(log|ln)(?P<ten>10)?(?![a-oq-z])"
)
_CURRENCY = re.compile(r"(?i)(.*(currency|ccy|w.hrung)(.?code|primary)?|curcd[dm])$")
_CRSP_GAPS = (-44, -55, -66, -77, -88, -99)
_Choice = tuple[str | None, str, list[int], list[str]]
"""The field read and its label, then the columns and the name of each."""


@dataclass(frozen=True, eq=False)
class DatedSeries:
    figures: Figures
    """Oldest first, as written: a date may repeat."""
    field: str | None
    """What the header calls the numbers: `ADJUSTED`, `CLOSE`, `RETURN`, or nothing."""
    has_percent_signs: bool
    label: str
    """The header of the field that was read, if the columns are not named after their series."""
    title: str
    beside: Callable[[str], Floats | None]
    """Reads one of `_BESIDE`, with a column for each series."""


def read_series(grid: Grid) -> DatedSeries:
    """A file of one series with no name of its own takes the file's."""
    dated = DatedTable(grid := with_whole_dates(grid))
    ticker_column = _ticker_column(dated)
    usable = [n for n in range(len(grid.columns)) if n not in (dated.date_column, ticker_column)]
    field, label, columns, names = _choose_columns(dated, usable, ticker_column is not None)
    if ticker_column is not None and len(columns) > 1:
        raise grid.which_column("has several columns of numbers", names)

    def read(columns: list[int]) -> Figures:
        if ticker_column is None:
            return dated.days, read_numbers(grid, columns, dated.rows), names
        return _widen(dated, ticker_column, columns[0])

    def beside(meaning: str) -> Floats | None:
        column = match_columns(dated.names, _BESIDE).get(meaning)
        return read([column])[1] if column is not None and len(columns) == 1 else None

    days, values, own_names = read(columns)
    if label:
        grid.say(f"Read the column {grid.quote(label)}.")
    if key(label).endswith("ret"):
        values[np.isin(values, _CRSP_GAPS)] = np.nan
    # Only among days is an empty row a gap: elsewhere it marks a dividend or a split.
    is_filled = ~np.isnan(values).all(axis=1)
    if not is_filled.all() and sampling_of_days(days[is_filled].view(np.int64)) != "daily":
        days, values = days[is_filled], values[is_filled]
    signs = any(matches(grid.text(n, dated.rows[-200:]), "%").any() for n in columns[:20])
    above = [n for n in grid.top[: dated.rows.min()] if sum(map(bool, n)) < 6 or n in dated.headers]
    below = grid.text(0, np.arange(dated.rows.max() + 1, grid.height)[:3]).to_pylist()
    # A line with a figure on it is a statistic, and a wide one is another table's header.
    words = (row for row in [*above, below] if row != dated.names and not any(map(is_number, row)))
    title = " ".join(n for row in words if not re.search(r"\d ?%", n := " ".join(row)[:500]))
    for name, own in zip(own_names, values.T, strict=True):
        said = _LOG_PRICE.match(label or name) or _LOG_PRICE.match(title)
        if grid.options.kind == "log-prices" or (said and not grid.options.kind):
            grid.say("The numbers are logarithms of prices.")
            own[:] = (10 if said and said["ten"] else np.e) ** own.clip(max=100)
    label = label or names[0] * (len(names) == 1)
    _check_dollars(dated, [label] if label else [n for n in names if " " in n], columns, title)
    return DatedSeries((days, values, own_names), field, signs, label, title, beside)


def _check_dollars(dated: DatedTable, names: list[str], columns: list[int], title: str) -> None:
    """The header's word on the currency counts first, then the cells', and then the title's."""
    grid, named = dated.grid, (n for n, name in enumerate(dated.names) if _CURRENCY.match(name))
    cells = [row[n] for row in grid.top[dated.rows.min() :][:1] for n in columns]
    cells += [cell for n in named for cell in grid.text(n, dated.rows).unique().to_pylist()]
    said = (set(map(currency_in, each)) - {""} for each in (names, cells, title.split("USD")))
    for code in sorted(next(filter(None, said), set()) - {"USD"}):
        remedy = "convert it, or name its column Price (USD) or Return (USD) if it is in dollars"
        raise grid.error(f"is in {code}, and the factors are in US dollars: {remedy}")


def _ticker_column(dated: DatedTable) -> int | None:
    """The column that makes a table long. SYM is also a ticker, but then its cells are numbers."""
    found = match_columns(dated.names, {"id": ("permno",), "ticker": TICKER})
    column = found.get("ticker", dated.date_column)
    if column == dated.date_column or any(map(is_number, dated.sample(column))):
        return found.get("id")
    # CRSP's number stays while a company's ticker changes or is blank.
    counts = {len(dated.grid.text(n, dated.rows).unique()) for n in found.values() if "id" in found}
    return found["id"] if len(counts) > 1 else column


def _choose_columns(dated: DatedTable, usable: list[int], is_long: bool) -> _Choice:
    grid, wanted = dated.grid, (dated.grid.options.column or "").lower()
    # Prices come before returns, unless the user has said that the file holds returns.
    fields = _FIELDS if grid.options.kind in (None, "prices") else {RETURN: (), **_FIELDS}
    if len(dated.headers) < 2 or not _is_level_of_fields(*dated.headers[:2]):
        usable = [n for n in usable if dated.names[n].lower() == wanted != ""] or usable
    for level, header in enumerate(dated.headers):
        row = [name if column in usable else "" for column, name in enumerate(header)]
        found = match_columns(row, fields)
        found = found if ADJUSTED in found else match_columns(row, _TOTAL_RETURN) or found
        others = [n for n, own in enumerate(row) if own and not re.match(_OTHER_FIELDS, key(own))]
        if not found and (is_long or len(others) == 1):
            found = match_columns(row, _LOOSE_FIELDS)
        if not found or (level and not _is_level_of_fields(row, dated.headers[0])):
            continue
        field, label = next((field, row[column]) for field, column in found.items())
        if len(dated.headers) > 1 and _is_level_of_fields(row, other := dated.headers[1 - level]):
            # yfinance, which writes such headers, has no Adj Close when Close is adjusted.
            return (ADJUSTED if field == CLOSE else field, *_by_ticker(dated, row, other, found))
        column, rivals = found[field], [n for n in others if n not in found.values()]
        # Total Return is as likely to be a benchmark's name as the fund's field.
        is_open = re.search("(?i)returns?\\b", label) and CLOSE not in found
        if row.count(label) > 1 or (is_open and any(map(dated.may_be_numbers, rivals))):
            break
        if field == CLOSE and (rest := [row[n] for n in rivals if _is_rival(dated, n, row[n])]):
            raise grid.which_column(f"has other series beside {grid.quote(label)}", [label, *rest])
        if field == CLOSE and "stocksplits" in map(key, row):
            field = ADJUSTED
        elif field == ADJUSTED and CLOSE in found and "adj" in key(label):
            is_year = dated.days[-1] - dated.days[0] > np.timedelta64(365, "D")
            own, bare = (sizes(dated.sample(n)[::7]) for n in (column, found[CLOSE]))
            field = CLOSE if is_year and not (abs(own - bare) > 1e-5 * bare).any() else field
        return field, label, [column], [grid.stem]

    named = [column for column in usable if dated.names[column]]
    filled = named or [column for column in usable if any(dated.sample(column))]
    columns = list(filter(dated.may_be_numbers, filled))
    names = [plain(dated.names[column][:100]) or grid.stem for column in columns]
    if not columns:
        raise grid.error("has no column of numbers beside its dates")
    if len(columns) > 1 and not named:
        raise grid.error("needs a header row that names its columns")
    if len(columns) > 1 and all(re.match(_OTHER_FIELDS, key(name)) for name in names):
        raise grid.error("has no column named Close or Adj Close")
    if (count := names.count(mode(names))) > 1:
        unique = [name for name in names if names.count(name) == 1]
        raise grid.which_column(f"has {count} columns named {grid.quote(mode(names))}", unique)
    return None, "", columns, names


def _is_rival(dated: DatedTable, column: int, name: str) -> bool:
    """Whether it moves as a price does, and so may be a total return or another fund."""
    levels = sizes(dated.grid.text(column, dated.rows[-60:]).to_pylist())
    steps = np.abs(np.diff(np.log(levels[levels > 0])))
    is_price = not _COMPANIONS.match(key(name)) and len(steps) > 0 and 0 < np.median(steps) < 0.15
    return bool(is_price or re.search("ret.*div|tot.*ret", key(name)))


def _is_level_of_fields(fields: Sequence[str], tickers: Sequence[str]) -> bool:
    """Whether two header rows give each column a field and a ticker, as yfinance writes them."""
    pairs = [(field, ticker) for field, ticker in zip(fields, tickers, strict=True) if field]
    is_name = (ticker and not ticker[0].isdigit() for _, ticker in pairs)
    # Most tickers have most fields, unlike the words of names that are stacked over several rows.
    n_possible = np.prod([len(set(level)) for level in zip(*pairs, strict=True)])
    return bool(all(is_name) and len(set(pairs)) == len(pairs) >= n_possible / 3)


def _by_ticker(
    dated: DatedTable, fields: Sequence[str], tickers: Sequence[str], found: dict[str, int]
) -> tuple[str, list[int], list[str]]:
    """Each ticker's best field that has numbers: a failed download adds an empty Adj Close."""
    labels = [fields[n] for field, n in found.items() if field != RETURN or len(found) == 1]
    columns = [n for label in labels for n, name in enumerate(fields) if name == label]
    columns.sort(key=lambda n: not matches(dated.grid.text(n, dated.rows), r"\d").any())
    chosen = sorted({tickers[n]: n for n in reversed(columns)}.values())
    return mode(fields[n] for n in chosen), chosen, [tickers[n][:100] for n in chosen]


def _widen(dated: DatedTable, ticker_column: int, value_column: int) -> Figures:
    grid, written = dated.grid, dated.grid.text(ticker_column, dated.rows).dictionary_encode()
    spellings = [plain(each).upper().rstrip(".") for each in written.dictionary.to_pylist()]
    codes, names = pd.factorize(pd.Series(spellings))
    owners, days = codes[written.indices.to_numpy()], dated.days.view(np.int64)
    if "" in names:
        raise grid.error("has no ticker", dated.rows[names[owners] == ""].min() + 1)
    n_days = int(np.count_nonzero(np.diff(days))) + 1
    grid.limits.check_shape(f"{grid.name}, with a column for each ticker,", n_days, len(names))
    values = read_numbers(grid, [value_column], dated.rows)[:, 0]
    rows = np.split(np.argsort(owners, kind="stable"), np.bincount(owners).cumsum()[:-1])
    return wide_table([days[own] for own in rows], [values[own] for own in rows], list(names))
