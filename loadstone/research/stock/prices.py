"""Prices on a common scale, and what the checks found in them."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.provenance import provenance
from loadstone.data.settings import End
from loadstone.data.window import end_of_history, last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import named
from loadstone.options import between
from loadstone.research.stock import wording
from loadstone.research.subjects import MOST_OTHERS, OTHERS, Ticker

ALL_YEARS = 100


class PriceOptions(End, Ticker):
    vs: Annotated[Sequence[str], OTHERS] = Field(
        default=(),
        description=f"Up to {MOST_OTHERS} others to compare with, beside the benchmark.",
    )
    years: Annotated[int, between(1, ALL_YEARS)] = Field(
        default=3, description=f"How far back to go; {ALL_YEARS} gives all that there is."
    )


class Prices(Answer, words=wording.prices, main_table="prices"):
    ticker: str
    prices: pd.DataFrame
    """By day and ticker: adjusted closes, at 100 on the first day that they all have one."""
    events: pd.DataFrame
    is_monthly: bool = on_request()
    """Whether they are built from monthly returns, because some ticker has only those."""
    unpriced: list[str] = on_request()
    """Those that were asked for, but have no price on any day that the others share."""
    shortened_by: str | None = on_request()
    """The ticker whose later start cuts off the stock's own first prices."""
    broken: list[str] = on_request()
    """Those whose monthly returns have a gap just before the first day, and go on before that."""

    def chart(self) -> Chart | None:
        if self.prices.empty:
            return None
        y = growth_axis(self.prices, f"{self.prices.index[0]:%Y-%m-%d} = 100")
        return over_time("Prices indexed to 100", lines(self.prices), y, height=320)


def prices(dataset: Dataset, options: PriceOptions) -> Prices:
    """A stock's adjusted price beside the benchmark's and others', indexed to 100."""
    ticker, settings = dataset.ticker(options.ticker), options.settings
    if ended := end_of_history(dataset, ticker, settings, with_failure=True):
        settings = settings.but(end=ended)
    end = last_day(dataset, settings)
    tickers = dict.fromkeys([ticker, dataset.data.benchmark, *map(dataset.ticker, options.vs)])
    is_monthly = dataset.monthly_only.isin(list(tickers)).any()
    closes = _month_ends(dataset, list(tickers), end) if is_monthly else dataset.data.prices
    start = end - pd.DateOffset(years=options.years)
    closes = closes.loc[start:end].reindex(columns=list(tickers))
    shown, shortened_by = _overlapping(closes)
    closes, shared = closes[shown], closes[shown].dropna()
    return Prices(
        about=provenance(dataset),
        own_measures=named(tickers),
        ticker=ticker,
        prices=shared if not shown else 100 * closes.loc[shared.index[0] :] / shared.iloc[0],
        is_monthly=bool(is_monthly),
        unpriced=[each for each in tickers if each not in shown],
        shortened_by=shortened_by,
        broken=_broken(dataset, shown, start, shared.index[0]) if is_monthly and shown else [],
        events=stock_events(dataset, ticker, end),
    )


def _overlapping(closes: pd.DataFrame) -> tuple[list[str], str | None]:
    """The first column and those that share a day with it, and which of them starts last."""
    shown, is_shared = [], closes.iloc[:, 0].notna()
    for ticker, has_price in closes.notna().items():
        if (is_shared & has_price).any():
            shown.append(ticker)
            is_shared &= has_price
    last = closes[shown].notna().idxmax().idxmax() if shown else None
    return shown, None if last == closes.columns[0] else last


def _month_ends(dataset: Dataset, tickers: list[str], end: pd.Timestamp) -> pd.DataFrame:
    """What each ticker's latest unbroken run of monthly returns compounds to, by last close."""
    returns = dataset.monthly_returns.loc[: end.to_period("M")].reindex(columns=tickers)
    has_return = returns.notna()
    runs = (~has_return).cumsum()
    is_in_run = runs == runs.where(has_return).max()
    growth = (1 + returns.fillna(0)).where(is_in_run).cumprod()
    return growth.set_axis(dataset.last_closes(returns.index))


def _broken(
    dataset: Dataset, tickers: list[str], start: pd.Timestamp, first: pd.Timestamp
) -> list[str]:
    """Those with returns after ``start`` that cannot be chained on to the ``first`` day shown."""
    returns = dataset.monthly_returns.loc[start.to_period("M") + 1 : first.to_period("M"), tickers]
    return list(returns.columns[returns.notna().any() & returns.tail(1).isna().all()])


@remembered
def stock_events(dataset: Dataset, ticker: str, day: pd.Timestamp) -> pd.DataFrame:
    """What the price checks found and did up to that day, newest first."""
    events = dataset.data.events
    own = events[(events["ticker"] == ticker) & ~(events["date"] > day)]
    return own.drop(columns="ticker").sort_values("date", ascending=False).reset_index(drop=True)
