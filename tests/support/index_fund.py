"""An invented index fund, with the real one's habits: flows, odd rows, and prices as quoted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.store.market_data import FORMER, UNCLASSIFIED, tidy_holdings
from loadstone.store.snapshot import Snapshot
from pipeline.index_fund import reconcile

DIVIDEND = 0.003
"""What every stock pays each month, which the fund's prices leave out."""


def holdings_of(prices, securities, spells=None, seed=0):
    """A row for each priced member at each month-end, and one for cash."""
    random = np.random.default_rng(seed)
    ends = prices.groupby(prices.index.to_period("M")).tail(1)[securities.index]
    quoted = ends.div((1 + DIVIDEND) ** np.arange(len(ends)), axis=0)
    quoted = (quoted / quoted.min() * 40).round(2)
    flows = random.lognormal(0.01, 0.03, len(ends)).cumprod()
    is_quarter = (ends.index.month % 3 == 0)[:, None]
    buybacks = np.exp((random.normal(-0.003, 0.005, ends.shape) * is_quarter).cumsum(axis=0))
    shares = (random.lognormal(13, 0.5, ends.shape[1]) * buybacks * flows[:, None]).round()
    rows = pd.DataFrame(
        {"price": quoted.stack(), "shares": pd.DataFrame(shares, *quoted.axes).stack()}
    ).dropna()
    rows = rows.rename_axis(["date", "ticker"]).reset_index()
    if spells is not None:
        rows = rows.merge(spells[["ticker", "start", "end"]])
        rows = rows[(rows["start"] <= rows["date"]) & ~(rows["end"] <= rows["date"])]
    rows = rows.join(securities[["name", "sector"]], on="ticker")
    rows = rows.assign(
        name=rows["name"].str.upper(),
        isin="US" + rows["ticker"].str.ljust(10, "0"),
        ticker=rows["ticker"].str.replace("-", ""),
        cusip=None,
        asset_class="Equity",
    )
    cash = pd.DataFrame({"date": ends.index, "name": "USD CASH", "asset_class": "Cash"})
    cash = cash.assign(shares=1e6, price=1.0, sector="Cash and/or Derivatives")
    return tidy_holdings(pd.concat([rows, cash]).sort_values("date", kind="stable"))


def with_holdings(data):
    stocks = data.securities[data.securities.index.isin(data.membership["ticker"])]
    return replace(data, index_holdings=holdings_of(data.prices, stocks, data.membership))


def as_yahoo_has_it(data, n_kept=0):
    """No prices for most leavers, and no sector for any."""
    left = data.securities.index[data.securities["role"] == FORMER]
    gone, securities, spells = left[n_kept:], data.securities.copy(), data.membership.copy()
    securities.loc[left, ["sector", "industry"]] = UNCLASSIFIED
    spells.loc[spells["ticker"].isin(left), "sector"] = UNCLASSIFIED
    return replace(
        data,
        securities=securities.drop(gone),
        prices=data.prices.drop(columns=gone),
        membership=spells,
    )


def unpriced(data, *tickers):
    return replace(data, prices=data.prices.drop(columns=list(tickers)))


def rows_of(holdings, ticker, since="1900-01", until="2100-01"):
    months = holdings["date"].dt.to_period("M")
    return (holdings["ticker"] == ticker) & months.between(pd.Period(since), pd.Period(until))


def edited(data, stock, since="1900-01", until="2100-01", **changes):
    """The fund's rows of a stock with numbers multiplied, and text replaced."""
    holdings = data.index_holdings.copy()
    rows = rows_of(holdings, stock, since, until)
    for column, change in changes.items():
        is_factor = isinstance(change, int | float)
        holdings.loc[rows, column] = holdings.loc[rows, column] * change if is_factor else change
    return replace(data, index_holdings=holdings)


def spun_off(data, stock, month, share, ratio, **child):
    """``share`` of the stock's value goes to a newcomer, ``ratio`` shares for each of its own."""
    row = data.index_holdings[rows_of(data.index_holdings, stock, month, month)]
    row = row.assign(shares=row["shares"] * ratio, price=row["price"] * share / ratio)
    row = row.assign(**{"ticker": "KID", "name": "OFFSPRING INC", "isin": "USKID0000000"} | child)
    data = edited(data, stock, month, price=1 - share)
    return replace(data, index_holdings=pd.concat([data.index_holdings, row], ignore_index=True))


def reconciled(data, corrections=()):
    fund, notes = reconcile(data, corrections)
    assert not notes
    return Dataset(Snapshot.of(data, "folder", fund))


def market_with_fund(data, corrections=()):
    return Market(reconciled(data, corrections))


def events_of(dataset, ticker):
    events = dataset.data.events
    return events[events["ticker"] == ticker]
