"""A stock beside the others."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import labels, members
from loadstone.stats.hedging import single_hedges
from loadstone.store.market_data import FUND

# Of funds and of stocks each, since a dozen funds that hold the stock would fill any list.
_LISTED = 4
# How many returns, their half-life, and the fewest worth using.
_DAYS, _MONTHS = (504, 126, 126), (60, 24, 24)


def place_among(peers: pd.DataFrame, own: pd.Series, names: list[str]) -> pd.DataFrame:
    """For each estimate: the stock's, the peers' median, and the share of peers below it."""
    mine, theirs = np.array([own[name] for name in names]), peers[names].to_numpy()
    table = {"estimate": mine, "sector_median": np.nan, "percentile": np.nan}
    if len(theirs):
        table |= {"sector_median": np.median(theirs, 0), "percentile": (theirs < mine).mean(0)}
    return pd.DataFrame(table, pd.Index(names, name="term"))


@remembered
def best_hedges(
    dataset: Dataset, ticker: str, day: pd.Timestamp, month: pd.Period | None
) -> pd.DataFrame:
    """The funds and the ``month``'s members that would each take most of its volatility away."""
    is_daily = dataset.has_daily_prices and ticker in dataset.priced
    length, half_life, least = _DAYS if is_daily else _MONTHS
    returns = dataset.daily_returns if is_daily else dataset.monthly_returns
    returns = returns.loc[: str(day.to_period("M"))].iloc[-length:]
    names = labels(dataset, month)["name"]
    funds = dataset.data.securities.index[dataset.data.securities["role"] == FUND]
    # Mutual funds, whose five letters end in X, cannot be sold short.
    traded = members(dataset, month).index.union(funds[~funds.str.fullmatch("[A-Z]{4}X")])
    is_trading = returns.iloc[-5:].notna().any()
    candidates = returns.columns[is_trading].intersection(traded).drop(ticker, errors="ignore")
    found = single_hedges(returns[ticker], returns[candidates], half_life, least)
    found = found.sort_values("risk_removed", ascending=False, kind="stable")
    found = found.groupby(found.index.isin(funds)).head(_LISTED)
    found.insert(0, "name", names.reindex(found.index))
    return found.rename_axis("ticker")
