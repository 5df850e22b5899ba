"""A folder's price files as one table. An odd file or series is set aside by name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone.data.split_evidence import Evidence, in_file
from loadstone.errors import UnreadableFileError
from loadstone.phrases import first_few
from loadstone.readers.dated import by_date
from loadstone.readers.french import HIGHEST_RATE
from loadstone.readers.grid import Grid
from loadstone.readers.headers import key
from loadstone.readers.history import RATE_CODE
from loadstone.readers.index_tables import ticker_in
from loadstone.readers.options import AmbiguousFileError
from loadstone.readers.series import CLOSE, RETURN, read_series
from loadstone.stats.alignment import wide_table
from loadstone.stats.least_squares import Floats
from loadstone.stats.sampling import day_numbers, sampling_of_days
from loadstone.store.calendar import sessions
from pipeline.workers import shared_out

# A folder has no options, so a doubt is settled in the file.
_REMEDIES = {
    "date_order": "write dates as YYYY-MM-DD",
    "decimal_mark": "save it with commas between cells and a decimal point",
    "column": "keep one column of prices, or name the one to use Adj Close",
    "sheet": "keep one table in each workbook",
}
_UNSTATED = (
    "The prices in {} are not labelled Adj Close, and are taken to include splits and dividends: "
    "if they lack dividends, each alpha is too low by the stock's yield."
)
_MOST_SIGN_CHANGES, _MOST_NAMED = 0.1, 20
# A month's label falls on one of its first days, or its closing price on one of its last.
_LAST_LABEL_DAY, _FIRST_CLOSING_DAY = 4, 25


class _Prices(NamedTuple):
    days: np.ndarray
    """As `day_numbers`."""
    values: Floats
    name: str


@dataclass
class _PriceFile:
    name: str
    series: list[_Prices] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    is_labelled: bool = True
    evidence: dict[str, Evidence] = field(default_factory=dict)


def with_remedy(error: UnreadableFileError) -> str:
    if isinstance(error, AmbiguousFileError):
        return f"{error.doubt}: {_REMEDIES[error.option]}."
    return str(error)


def read_prices(
    paths: Sequence[Path], read: Callable[[Path], Grid], notes: list[str]
) -> tuple[pd.DataFrame, dict[str, Evidence]]:
    """Dates by tickers. What was set aside, and why, is added to ``notes``."""
    files = shared_out(partial(_price_file, read=read), paths)
    problems = [problem for file in files for problem in file.problems]
    counts = Counter(own.name for file in files for own in file.series)
    for ticker in (ticker for ticker, count in counts.items() if count > 1):
        places = {file.name for file in files if any(own.name == ticker for own in file.series)}
        problems.append(f"{ticker} has two sets of prices, in {' and '.join(sorted(places))}.")
    series = [own for file in files for own in file.series if counts[own.name] == 1]
    # The main table is never an odd file, and most of a folder cannot be odd.
    lost = files[0].problems if key(paths[0].stem) == "prices" and not files[0].series else []
    if lost or len(problems) > len(series):
        raise UnreadableFileError((lost or problems)[0])
    notes += [f"Set aside: {problem}" for problem in problems[:_MOST_NAMED]]
    if len(problems) > _MOST_NAMED:
        rest = [problem.split()[0].rstrip(":,") for problem in problems[_MOST_NAMED:]]
        notes.append(f"Also set aside: {first_few(dict.fromkeys(rest), most=200)}.")
    if unstated := [file.name for file in files if not file.is_labelled]:
        notes.append(_UNSTATED.format(first_few(unstated, most=3)))
    evidence = {ticker: own for file in files for ticker, own in file.evidence.items()}
    return by_date(*wide_table(*zip(*series, strict=True))), evidence


def _ticker(name: str) -> str:
    # Stooq names its files aapl.us.txt or aapl_us_d.csv.
    return ticker_in(re.sub(r"(?i)[._]us(_d)?$", "", name).replace("_", "-"))


def _price_file(path: Path, read: Callable[[Path], Grid]) -> _PriceFile:
    file = _PriceFile(path.name)
    try:
        found = read_series(grid := read(path))
    except UnreadableFileError as error:
        file.problems.append(with_remedy(error))
        return file
    days, table, names = found.figures
    if not table.size:
        file.problems.append(f"{grid.name} has no prices.")
        return file
    # An adjusted close equals the close for any stock that pays no dividend.
    file.is_labelled = found.field not in (None, CLOSE) or "adj" in found.label.lower()
    tickers = list(map(_ticker, names))
    if found.field is not None:
        file.evidence = in_file(days, table, tickers, found.beside)
    for name, ticker, values in zip(names, tickers, table.T, strict=True):
        try:
            if found.field == RETURN or found.has_percent_signs or _are_returns(values):
                raise UnreadableFileError("holds returns, and a folder needs prices")
            if re.match(RATE_CODE, ticker.lower()) and not (values > HIGHEST_RATE).any():
                raise UnreadableFileError("is a yield or a rate, and a folder needs prices")
            if ticker in ("", "PRICES"):
                raise UnreadableFileError(
                    "is not a ticker; each series needs one, as its column's name, in a Ticker "
                    "column, or as the name of its file under prices/"
                )
            file.series.append(_Prices(*_on_closing_days(days.view(np.int64), values), ticker))
        except UnreadableFileError as error:
            file.problems.append(f"{grid.name}: {grid.quote(name)} {error}.")
    return file


def _are_returns(values: Floats) -> bool:
    """Returns change sign often; an adjusted close that is negative far back does so once."""
    if not (values < 0).any():
        return False
    known = values[~np.isnan(values)]
    changes = np.diff(known < 0).sum()
    return bool(np.abs(known).max() < 1 or changes > max(2, _MOST_SIGN_CHANGES * len(known)))


def _on_closing_days(numbers: np.ndarray, values: Floats) -> tuple[np.ndarray, Floats]:
    """A week's or a month's price, dated by the session that closed it, so that files can mix."""
    is_priced = ~np.isnan(values)
    if (frequency := sampling_of_days(numbers[is_priced][-60:])) == "daily":
        return numbers, values
    days, own = pd.to_datetime(numbers[is_priced], unit="D"), values[is_priced]
    if frequency == "weekly" and days.day_of_week.isin([6, 0]).mean() > 0.5:
        days = days + pd.offsets.Week(0, weekday=4)
    elif frequency == "monthly" and np.median(days.day) <= _LAST_LABEL_DAY:
        # A last row from mid-month shows that the month was still running.
        is_label = days.day <= _LAST_LABEL_DAY
        is_kept = ~(is_label & days.to_period("M").duplicated(keep="last"))
        own, days = own[is_kept], days.where(~is_label, days + pd.offsets.MonthEnd(0))[is_kept]
    elif frequency == "monthly" and np.median(days.day) < _FIRST_CLOSING_DAY:
        raise UnreadableFileError(
            "is dated mid-month, but French's factors run from one month-end to the next: use "
            "month-end or daily prices"
        )
    open_days = sessions(days[0] - pd.Timedelta(days=7), days[-1])
    before = open_days.searchsorted(days, side="right") - 1
    moved = days.to_numpy(copy=True)
    moved[before >= 0] = open_days[before[before >= 0]]
    return day_numbers(pd.DatetimeIndex(moved)), own
