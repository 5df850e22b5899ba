"""A folder with a Yahoo download for each of thousands of tickers, made from a market's returns."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import loadstone
from loadstone.store.calendar import sessions

_FIRST_DAY, _CALENDAR_START = "1962-01-02", "1970-01-01"
_SHORTEST, _USUAL_DAYS = 250, 3500


def write_price_files(data: Path, french: Path, folder: Path, n_files: int, seed: int) -> None:
    """Each takes a stock's daily returns, repeated backwards where its history is to be longer.

    Histories last about 15 years on average, and one in a hundred starts in 1962.
    """
    returns = loadstone.open(data).returns("daily")
    early = pd.bdate_range(_FIRST_DAY, _CALENDAR_START, inclusive="left", unit="us")
    # The exchange's calendar does not know the early holidays, which files lack all the same.
    early = early[early.day_of_year > 1]
    days = early.union(sessions(pd.Timestamp(_CALENDAR_START), returns.index[-1]))
    stocks = returns.loc[:, returns.iloc[-1].notna()]
    chance = np.random.default_rng(seed)
    (folder / "prices").mkdir(parents=True)
    tickers = [f"T{number:04}" for number in range(n_files)]
    for number, ticker in enumerate(tickers):
        own = stocks.iloc[:, number % stocks.shape[1]].dropna().to_numpy()
        length = min(_SHORTEST + int(chance.exponential(_USUAL_DAYS)), len(days))
        growth = np.cumprod(1 + np.resize(own[::-1], length)[::-1])
        adjusted = growth * max(50 / growth[-1], 0.05 / growth.min())
        close = adjusted * np.linspace(1.3, 1, length)
        prices = {"Open": close, "High": close * 1.01, "Low": close * 0.99, "Close": close}
        columns = {name: each.round(6) for name, each in (prices | {"Adj Close": adjusted}).items()}
        volume = chance.integers(10**4, 10**7, length)
        table = pa.table({"Date": days[-length:].to_numpy("M8[D]"), **columns, "Volume": volume})
        unquoted = csv.WriteOptions(quoting_header="none")
        csv.write_csv(table, folder / "prices" / f"{ticker}.csv", unquoted)
    pd.DataFrame({"Symbol": tickers}).to_csv(folder / "constituents.csv", index=False)
    shutil.copytree(french, folder / "french")
