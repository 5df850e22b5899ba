"""Prices on a common scale, and what the checks found in them."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import provenance
from loadstone.data.settings import End
from loadstone.data.window import end_of_history, last_day
from loadstone.display.answer import Answer, on_request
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
    is_monthly: bool = on_request()
    """Whether they are built from monthly returns, because some ticker has only those."""


def prices(dataset: Dataset, options: PriceOptions) -> Prices:
    """A stock's adjusted price beside the benchmark's and others', indexed to 100."""
    if len(options.vs) > _MOST_OTHERS:
        raise InvalidInputError(f"Compare with up to {_MOST_OTHERS} others at a time.")
    ticker, settings = dataset.ticker(options.ticker), options.settings
    if ended := end_of_history(dataset, ticker, settings, with_failure=True):
        settings = settings.but(end=ended)
    end = last_day(dataset, settings)
    tickers = dict.fromkeys([ticker, dataset.data.benchmark, *map(dataset.ticker, options.vs)])
    is_monthly = dataset.monthly_only.isin(list(tickers)).any()
    closes = _month_ends(dataset, list(tickers), end) if is_monthly else dataset.data.prices
    closes = closes.loc[end - pd.DateOffset(years=options.years) : end]
    closes = closes.reindex(columns=list(tickers)).dropna(axis=1, how="all")
    shared = closes.dropna()
    return Prices(
        about=provenance(dataset),
        own_measures=named(tickers),
        ticker=ticker,
        prices=shared if shared.empty else 100 * closes.loc[shared.index[0] :] / shared.iloc[0],
        is_monthly=bool(is_monthly),
        events=stock_events(dataset, ticker, end),
    )


def _month_ends(dataset: Dataset, tickers: list[str], end: pd.Timestamp) -> pd.DataFrame:
    """What each ticker's latest unbroken run of monthly returns compounds to, by last close."""
    returns = dataset.monthly_returns.loc[: end.to_period("M")].reindex(columns=tickers)
    has_return = returns.notna()
    runs = (~has_return).cumsum()
    is_in_run = runs == runs.where(has_return).max()
    growth = (1 + returns.fillna(0)).where(is_in_run).cumprod()
    return growth.set_axis(dataset.last_closes(returns.index))


def stock_events(dataset: Dataset, ticker: str, day: pd.Timestamp) -> pd.DataFrame:
    """What the price checks found and did up to that day, newest first."""
    events = dataset.data.events
    own = events[(events["ticker"] == ticker) & ~(events["date"] > day)]
    return own.drop(columns="ticker").sort_values("date", ascending=False).reset_index(drop=True)
