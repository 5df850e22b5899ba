"""The tickers that the user has added: one a line, in a file that they may also edit."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.store.calendar import price_frequency
from loadstone.store.folders import write_atomically
from loadstone.store.market_data import FOLLOWED, MarketData, is_ticker, yahoo_ticker
from loadstone.store.store import Store
from pipeline.checks.events import carried_over, event_table, events_in, lasting_events
from pipeline.sources.live.membership import without_claims_on

FILE = "followed.txt"
MOST_FOLLOWED = 500


def parse_tickers(texts: Iterable[str]) -> list[str]:
    pieces = (piece for text in texts for piece in re.split(r"[,;\n]", text) if piece.strip())
    tickers = list(dict.fromkeys(map(yahoo_ticker, pieces)))
    for ticker in tickers:
        if not is_ticker(ticker):
            raise InvalidInputError(f"{ticker[:30]!r} is not a ticker.")
    if len(tickers) > MOST_FOLLOWED:
        raise InvalidInputError(f"Loadstone follows at most {MOST_FOLLOWED} added tickers.")
    return tickers


def read_watchlist(folder: Path) -> list[str]:
    path = folder / FILE
    try:
        return parse_tickers([path.read_text("utf-8-sig", "replace")] if path.exists() else [])
    except InvalidInputError as error:
        raise InvalidInputError(f"In {path}: {error}") from None


def add_to_watchlist(folder: Path, tickers: Iterable[str]) -> None:
    """Add those that the file lacks, below the user's own lines."""
    path, listed = folder / FILE, read_watchlist(folder)
    try:
        lines = path.read_bytes().splitlines() if path.exists() else []
        lines += [each.encode() for each in tickers if each not in listed]
        write_atomically(path, b"\n".join([*lines, b""]))
    except OSError as error:
        raise Store(folder).unwritable(error) from error


def joined(data: MarketData, added: MarketData) -> MarketData:
    """``data`` with the tickers of ``added``, on its own dates and, if daily, any earlier ones."""
    days = data.prices.index
    if price_frequency(data.prices) == "daily":
        days = added.prices.index[added.prices.index < days[0]].append(days)
    tickers = added.prices.columns
    prices = data.prices.drop(columns=tickers, errors="ignore").reindex(days)
    new = added.securities[~added.securities.index.isin(data.securities.index)]
    strangers = new.index[new["role"] == FOLLOWED]
    return replace(
        data,
        securities=pd.concat([data.securities, new]),
        prices=pd.concat([prices, added.prices.reindex(days)], axis=1),
        membership=None
        if data.membership is None
        else without_claims_on(data.membership, strangers),
        events=event_table(events_in(data.events) + events_in(added.events)),
    )


def with_followed(data: MarketData, earlier: MarketData, followed: list[str]) -> MarketData:
    """Added tickers that a user's folder lacks keep their last prices."""
    tickers = [each for each in followed if each in earlier.prices and each not in data.prices]
    prices = earlier.prices[tickers].dropna(axis=1, how="all")
    if prices.columns.empty:
        return data
    prices = prices.loc[prices.first_valid_index() :]
    events = lasting_events(earlier.events, prices.columns)
    for ticker, own in prices.items():
        if own.last_valid_index() < data.prices.index[-1]:
            events.append(carried_over(own, f"the folder lacks it: `loadstone add {ticker}`"))
    securities = earlier.securities.loc[prices.columns].assign(role=FOLLOWED)
    return joined(
        data, replace(earlier, securities=securities, prices=prices, events=event_table(events))
    )
