"""How a fund spells tickers and companies, beside how everyone else does."""

import re
from collections.abc import Iterable

import pandas as pd

from loadstone.store.market_data import yahoo_ticker

_FILLER = {"the", "inc", "corp", "corporation", "co", "company", "plc", "ltd", "and", "of"}
_CAPITALS = re.compile(
    r"\b(?:Reit|Plc|Nv|Usa?|Ii|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3})\b(?<!Ltd)"
)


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


def name_words(name: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", re.sub(r"[.'’]", "", name.lower()))
    return [word for word in words if word not in _FILLER]


def are_named_alike(one: list[str], other: list[str]) -> bool:
    """Whether the `name_words` of one begin the other's, as far as their second word."""
    shared = min(len(one), len(other), 2)
    return shared > 0 and one[:shared] == other[:shared]


def readable(name: str) -> str:
    """``SVB FINANCIAL GROUP`` as ``SVB Financial Group``: a word with no vowel is initials."""
    if not name.isupper():
        return name
    return _CAPITALS.sub(
        lambda word: word[0].upper(), name.title().replace("'S", "'s")
    ).removesuffix(" Class")
