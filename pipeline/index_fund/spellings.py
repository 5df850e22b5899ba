"""How a fund spells tickers, beside how everyone else does."""

import re
from collections.abc import Iterable

import pandas as pd

from loadstone.store.market_data import yahoo_ticker


def bare_symbol(ticker: str) -> str:
    """Without the marks in ``BRK.B``, ``BRK-B``, ``AIG*``, ``BSC.1`` and ``Q-2011``."""
    return re.sub(r"[.-]\d+$|[^A-Z0-9]", "", ticker.upper())


def as_tickers(spellings: pd.Series, tickers: Iterable[str]) -> pd.Series:
    """Which of ``tickers`` each of the fund's spellings is. Missing if none."""
    known = {bare_symbol(ticker): ticker for ticker in tickers}
    found = {each: known.get(bare_symbol(each)) for each in spellings.dropna().unique()}
    return spellings.map(found)


def with_stems(symbol: str) -> list[str]:
    """A bankrupt company's symbol is often its old one, padded to four letters, and a Q."""
    return [symbol, symbol[:4], symbol[:3]] if len(symbol) == 5 and symbol[4] == "Q" else [symbol]


def us_symbol(spellings: list[str]) -> str:
    """The first spelling that could be a US ticker: the fund has some foreign exchanges' codes."""
    symbols = [yahoo_ticker(re.sub(r"[*.]\d*$| \w\w$", "", each)) for each in spellings]
    return next((each for each in symbols if each.replace("-", "").isalpha()), symbols[0])
