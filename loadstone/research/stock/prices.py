"""Prices on a common scale, and what the checks found in them."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import provenance
from loadstone.data.settings import End
from loadstone.data.window import last_day
from loadstone.display.answer import Answer
from loadstone.display.measures import named
from loadstone.errors import InvalidInputError
from loadstone.options import between, several
from loadstone.research.stock import wording
from loadstone.research.subjects import Ticker

_MOST_OTHERS = 5


class PriceOptions(End, Ticker):
    vs: Annotated[Sequence[str], several("TICKER")] = Field(
        default=(),
        description=f"Up to {_MOST_OTHERS} others to compare with, beside the benchmark.",
    )
    years: Annotated[int, between(1, 20)] = Field(default=3, description="How far back to go.")


class Prices(Answer, words=wording.prices, main_table="prices"):
    ticker: str
    prices: pd.DataFrame
    """By day and ticker: adjusted closes, at 100 on the first day that they all have one."""
    events: pd.DataFrame


def prices(dataset: Dataset, options: PriceOptions) -> Prices:
    """A stock's adjusted price beside the benchmark's and others', indexed to 100."""
    if len(options.vs) > _MOST_OTHERS:
        raise InvalidInputError(f"Compare with up to {_MOST_OTHERS} others at a time.")
    ticker, end = dataset.ticker(options.ticker), last_day(dataset, options.settings)
    tickers = dict.fromkeys([ticker, dataset.data.benchmark, *map(dataset.ticker, options.vs)])
    closes = dataset.data.prices.loc[end - pd.DateOffset(years=options.years) : end]
    closes = closes.reindex(columns=list(tickers)).dropna(axis=1, how="all")
    shared = closes.dropna()
    return Prices(
        about=provenance(dataset),
        own_measures=named(tickers),
        ticker=ticker,
        prices=shared if shared.empty else 100 * closes.loc[shared.index[0] :] / shared.iloc[0],
        events=stock_events(dataset, ticker, end),
    )


def stock_events(dataset: Dataset, ticker: str, day: pd.Timestamp) -> pd.DataFrame:
    """What the price checks found and did up to that day, newest first."""
    events = dataset.data.events
    own = events[(events["ticker"] == ticker) & ~(events["date"] > day)]
    return own.drop(columns="ticker").sort_values("date", ascending=False).reset_index(drop=True)
