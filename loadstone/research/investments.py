"""Whatever might be owned: a ticker, a file of prices or returns, or holdings."""

from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from loadstone.data.settings import MIN_MONTHS
from loadstone.errors import UnreadableFileError
from loadstone.options import Rule
from loadstone.readers.history import History, read_history
from loadstone.readers.holdings import HoldingsLike, as_holdings
from loadstone.readers.holdings.model import Holdings
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from loadstone.research.subjects import Returns
from loadstone.store.market_data import is_ticker, yahoo_ticker

Investment: TypeAlias = Returns | HoldingsLike
TICKER_OR_FILE = Rule("FILE|TICKER", takes_files=True)


def is_one_ticker(given: Investment) -> bool:
    """A file's name is not one, though it is spelled like a foreign listing."""
    if not isinstance(given, str) or given.lower().endswith((".csv", ".txt", ".xlsx")):
        return False
    return is_ticker(yahoo_ticker(given))


def read_investment(given: Investment, reading: ReadOptions) -> str | History | Holdings:
    """Text that comes back is a ticker."""
    if isinstance(given, History):
        return given
    if is_one_ticker(given):
        return str(given)
    if not isinstance(given, Path | bytes | pd.Series | pd.DataFrame):
        return as_holdings(given, reading)
    # A list of lots has dates too, but it is never one long series.
    try:
        history = read_history(given, None, reading)
        history.check_single()
    except UnreadableFileError as error:
        if isinstance(given, Path) and not given.exists():
            raise
        return _holdings_instead(given, reading, error)
    if len(history.values) >= MIN_MONTHS:
        return history
    too_short = UnreadableFileError(f"{history.name} has too little history.")
    return _holdings_instead(given, reading, too_short)


def _holdings_instead(given: Any, reading: ReadOptions, as_history: Exception) -> Holdings:
    """If it is neither, the refusal is that of the reading that came nearer."""
    try:
        holdings = as_holdings(given, reading)
    except UnreadableFileError as error:
        if isinstance(as_history, AmbiguousFileError):
            raise as_history from None
        if isinstance(error, AmbiguousFileError):
            raise
        raise UnreadableFileError(f"As holdings: {error} As a history: {as_history}") from None
    if not any(is_ticker(each.ticker, surely=True) for each in holdings.positions):
        raise as_history
    return holdings
