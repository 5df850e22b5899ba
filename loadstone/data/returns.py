"""From prices to returns. Gaps stay gaps, and an unfinished month has no return."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from loadstone.data import weeks
from loadstone.errors import MissingDataError
from loadstone.store.calendar import month_end_prices, price_frequency
from loadstone.store.market_data import FALSE_MOVE, STALE_TRADING


def simple_returns(prices: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(_changes(prices.to_numpy()), prices.index, prices.columns, copy=False)


def _changes(values: np.ndarray) -> np.ndarray:
    returns = np.full_like(values, np.nan)
    np.divide(values[1:], values[:-1], out=returns[1:])
    returns -= 1
    return returns


def monthly_returns(prices: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    return _without_false_moves(
        simple_returns(month_end_prices(prices)), events, lambda days: days.to_period("M")
    )


def weekly_returns(prices: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    if price_frequency(prices) == "monthly":
        raise MissingDataError("This needs daily or weekly prices, and this data's are monthly.")
    return _without_false_moves(simple_returns(weeks.closes(prices)), events, weeks.fridays_of)


def _without_false_moves(
    returns: pd.DataFrame, events: pd.DataFrame, periods_of: Callable[[pd.DatetimeIndex], pd.Index]
) -> pd.DataFrame:
    false = events[(events["kind"] == FALSE_MOVE) & events["ticker"].isin(returns)]
    periods = periods_of(pd.DatetimeIndex(false["date"]))
    for ticker, period in zip(false["ticker"], periods, strict=True):
        returns.loc[returns.index == period, ticker] = np.nan
    return returns


def daily_returns(prices: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Daily returns without false moves and stale days."""
    if price_frequency(prices) != "daily":
        raise MissingDataError("This needs daily prices: refresh from a source that has them.")
    returns = _changes(prices.to_numpy())
    days = prices.index
    acted_on = events["kind"].isin([FALSE_MOVE, STALE_TRADING]) & events["ticker"].isin(prices)
    for event in events[acted_on].itertuples():
        own = returns[:, prices.columns.get_loc(event.ticker)]
        if event.kind == FALSE_MOVE:
            own[days == event.date] = np.nan
        else:
            unchanged = (own == 0) & (days >= event.date) & (days <= event.end)
            # The next move holds the unchanged days' returns as well as its own.
            own[unchanged | np.r_[False, unchanged[:-1]]] = np.nan
    return pd.DataFrame(returns, days, prices.columns, copy=False)


def daily_factors(monthly: pd.DataFrame, daily: pd.DataFrame | None) -> pd.DataFrame:
    """Daily factors whose ``rf`` compounds to the monthly rate; French rounds the daily one."""
    if daily is None:
        raise MissingDataError(
            "Daily and weekly fits need French's daily factors, which this data lacks: "
            "choose monthly returns, or use a source that has them."
        )
    days = daily.index[daily["mkt"].notna()]
    months = days.to_period("M")
    n_days = months.value_counts().reindex(months).to_numpy()
    rate = (1 + monthly["rf"].reindex(months).to_numpy()) ** (1 / n_days) - 1
    return daily.loc[days].assign(rf=rate).dropna(subset="rf")


def weekly_factors(monthly: pd.DataFrame, daily: pd.DataFrame | None) -> pd.DataFrame:
    return by_week(daily_factors(monthly, daily))


def by_week(days: pd.DataFrame) -> pd.DataFrame:
    """Daily factors compounded; the market and bills each compound before they are netted."""
    if "mkt" not in days:
        return weeks.compounded(days)
    table = weeks.compounded(days.assign(mkt=days["mkt"] + days["rf"]))
    return table.assign(mkt=table["mkt"] - table["rf"]).dropna(subset="mkt")
