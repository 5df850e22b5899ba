"""The whole index for the replay: the real members, past and present, with invented prices."""

import zlib

import index_constitution
import pandas as pd

from loadstone.store.market_data import yahoo_ticker
from pipeline.sources.live.funds import FUNDS
from tests.pipeline.replay import Listing, member_rows, small_internet, walk

_SECTORS = ["Energy", "Financials", "Health Care", "Industrials", "Utilities"]


def _number(text):
    return zlib.crc32(text.encode())


def stock(symbol, name):
    count = 10**6 * (1 + _number(symbol) % 900)
    shares = [(day, count) for day in pd.date_range("2022-11-01", "2025-06-01", freq="QS")]
    sheets = {f"{year}-12-31": (30 * count, count) for year in (2022, 2023, 2024)}
    return Listing(walk(_number(symbol)).round(4), name, shares=shares, balance_sheets=sheets)


def list_members(internet):
    """The list of the stand-in's day."""
    spells, today = index_constitution.history("sp500"), internet.now.tz_localize(None)
    now = spells[(spells["opt-in"] <= today) & ~(spells["opt-out"] <= today)]
    symbols = now["symbol"].tolist()
    internet.members = member_rows(symbols, now["opt-in"].dt.strftime("%Y-%m-%d").tolist()).assign(
        Security=now["name"].tolist(),
        CIK=[_number(each) % 10**8 for each in symbols],
        **{"GICS Sector": [_SECTORS[_number(each) % len(_SECTORS)] for each in symbols]},
    )


def whole_index():
    """As on Yahoo, most former members are unknown, and some symbols are now another's."""
    internet = small_internet()
    internet.listings = {t: Listing(walk(_number(t)), name, "ETF") for t, name in FUNDS.items()}
    spells = index_constitution.history("sp500").sort_values("opt-in")
    for symbol, name, _, left in spells.drop_duplicates("symbol", keep="last").to_numpy():
        luck, ticker = _number(symbol) % 20, yahoo_ticker(symbol)
        if not left <= internet.now.tz_localize(None):
            internet.listings[ticker] = stock(symbol, name)
        elif luck < 8:
            internet.listings[ticker] = stock(symbol, name if luck else "A Newcomer, Inc.")
            # Listed since before it joined, which shows that it is the same company.
            early = pd.Series(100.0, pd.to_datetime(["2004-12-01"]))
            own = internet.listings[ticker]
            own.adjusted = pd.concat([early, own.adjusted])
    list_members(internet)
    return internet
