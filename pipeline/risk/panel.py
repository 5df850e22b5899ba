"""From a snapshot's tables to what was known about each stock at each close."""

import numpy as np
import pandas as pd

from loadstone.data.capital import PUBLICATION_DELAY
from loadstone.data.caps import index_caps
from loadstone.data.dataset import Dataset
from loadstone.data.membership import membership_on, monthly_sectors
from loadstone.errors import MissingDataError
from loadstone.stats.least_squares import Floats, Mask
from loadstone.stats.risk.model import MIN_DAYS
from loadstone.stats.risk.panel import Panel
from loadstone.store.market_data import FORMER, MEMBER, UNCLASSIFIED

# A fixed day, since a start that moved with the last close would rewrite old forecasts.
FIRST_FORECAST = pd.Timestamp("2016-01-01")
_WARM_UP = pd.DateOffset(years=3)
_CAPS_KNOWN_FOR = pd.Timedelta(days=200)
_OLD_DATA_SPAN = pd.DateOffset(years=8)
_BOOK_LIFE_DAYS = 504
_HALTED_DAYS = 21


def first_forecast_day(dataset: Dataset) -> pd.Timestamp:
    """An index fund's holdings take the models back to when it has given half a year of caps."""
    last_close, fund = dataset.data.prices.index[-1], dataset.index_fund
    if fund is not None and (first := fund.months["date"].min() + _CAPS_KNOWN_FOR) < FIRST_FORECAST:
        return first
    return FIRST_FORECAST if last_close >= FIRST_FORECAST else last_close - _OLD_DATA_SPAN


def build_panel(dataset: Dataset) -> Panel:
    data = dataset.data
    if not dataset.has_daily_prices:
        raise MissingDataError("They need daily prices, and this data has none.")
    stocks = data.securities[data.securities["role"].isin([MEMBER, FORMER])]
    stocks = stocks[stocks.index.isin(data.prices.columns)].sort_index()
    start = first_forecast_day(dataset) - _WARM_UP
    returns = dataset.daily_returns.loc[start:, stocks.index]
    is_trading = data.prices.loc[start:, stocks.index].ffill(limit=_HALTED_DAYS).notna()
    members = in_index(dataset, returns.index, stocks.index) & is_trading.to_numpy()
    caps = _caps(index_caps(dataset), returns)
    # Book equity is the whole company's, so its price should be too, and not just the float's.
    has_both = dataset.index_fund is not None and data.market_caps is not None
    whole = _caps(data.market_caps, returns) if has_both else caps
    book_to_price = _book_to_price(data.book_equity, whole, stocks["company"])

    # A day on which most members have no return says little about any factor.
    n_returns = (members & np.isfinite(returns.to_numpy())).sum(axis=1)
    kept = (n_returns > 0) & (2 * n_returns >= members.sum(axis=1))
    if kept.sum() <= MIN_DAYS:
        raise MissingDataError(
            f"They need over {MIN_DAYS} days of returns for most members, not {kept.sum()}."
        )
    return Panel(
        returns=returns[kept],
        members=members[kept],
        caps=_filled(caps.to_numpy()[kept], members[kept]),
        book_to_price=book_to_price[kept],
        sectors=_sectors(dataset, stocks.index),
        companies=stocks["company"].astype("str"),
    )


def _sectors(dataset: Dataset, tickers: pd.Index) -> pd.DataFrame:
    """Each month's labels, dated by its last close."""
    sectors = monthly_sectors(dataset)[tickers]
    return sectors.where(sectors != UNCLASSIFIED).set_axis(dataset.last_closes(sectors.index))


def in_index(dataset: Dataset, days: pd.DatetimeIndex, tickers: pd.Index) -> Mask:
    """Days by tickers. A member with no recorded spell counts as one throughout."""
    inside = np.tile(tickers.isin(dataset.members), (len(days), 1))
    if (spells := dataset.data.membership) is not None:
        # Before the history opens, its first members stand in.
        opening = spells["start"].min()
        held = membership_on(spells, days.where(~(days < opening), opening))
        inside[:, tickers.isin(held.columns)] = held[tickers[tickers.isin(held.columns)]]
    return inside


def _as_known(
    table: pd.DataFrame | None, known_on: str, column: str, like: pd.DataFrame
) -> pd.DataFrame:
    """Each value on the first close at or after the day it became known, and NaN elsewhere."""
    values = np.full(like.shape, np.nan)
    if table is not None:
        table = table.dropna(subset=[known_on, column]).sort_values(known_on)
        rows = like.index.searchsorted(table[known_on])
        columns = like.columns.get_indexer(table["ticker"])
        is_recent = (table[known_on] > like.index[0] - pd.DateOffset(years=1)).to_numpy()
        placed = (rows < len(like)) & (columns >= 0) & is_recent
        values[rows[placed], columns[placed]] = table[column].to_numpy()[placed]
    return pd.DataFrame(values, like.index, like.columns, copy=False)


def _caps(table: pd.DataFrame | None, returns: pd.DataFrame) -> pd.DataFrame:
    """The last known cap, moved by the stock's returns since."""
    known = _as_known(table, "date", "market_cap", returns)
    growth = (1 + returns.fillna(0)).cumprod()
    return (known.where(known > 0) / growth).ffill() * growth


def _book_to_price(table: pd.DataFrame | None, caps: pd.DataFrame, company: pd.Series) -> Floats:
    """A company's one book value over the cap of all its share classes."""
    if table is not None:
        table = table.assign(published=table["period_end"] + PUBLICATION_DELAY)
    book = _as_known(table, "published", "book_equity", caps).ffill(limit=_BOOK_LIFE_DAYS)
    ratios = book.to_numpy() / caps.to_numpy()
    shared = company[company.duplicated(keep=False)].dropna()
    for classes in shared.groupby(shared).groups.values():
        ratio = book[classes].mean(axis=1) / caps[classes].sum(axis=1, min_count=1)
        ratios[:, caps.columns.get_indexer(classes)] = ratio.to_numpy()[:, None]
    return ratios


def _filled(caps: Floats, members: Mask) -> Floats:
    """An unknown cap is the members' median; all are equal while most are unknown."""
    known = members & np.isfinite(caps)
    rows = 2 * known.sum(axis=1) >= members.sum(axis=1)
    filled = np.ones(caps.shape)
    if rows.any():
        median = np.nanmedian(np.where(known, caps, np.nan)[rows], axis=1, keepdims=True)
        filled[rows] = np.where(np.isnan(caps[rows]), median, caps[rows])
    return filled
