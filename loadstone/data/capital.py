"""A company's debt, cash and market value, as they were known on a day."""

import pandas as pd

from loadstone.data.dataset import Dataset

PUBLICATION_DELAY = pd.Timedelta(days=90)
"""From the end of a balance sheet's period until it counts as known."""
_SHEET_LIFE, _CAP_LIFE = pd.Timedelta(days=730), pd.Timedelta(days=370)
_STILL_TRADING = pd.Timedelta(days=45)


def companies_of(dataset: Dataset) -> pd.Series:
    """By ticker, what its share classes have in common."""
    securities = dataset.data.securities
    return securities["company"].fillna(securities.index.to_series())


def capital_on(dataset: Dataset, tickers: pd.Index, day: pd.Timestamp) -> pd.DataFrame:
    """By ticker, the whole company's `debt`, `cash` and `equity` in dollars, and `period_end`."""
    companies = companies_of(dataset)
    classes = companies[companies.isin(companies[tickers])]
    whole = _last_sheets(dataset, classes, day).reindex(classes.unique())
    whole["equity"] = _market_values(dataset, classes, day)
    return whole.reindex(companies[tickers]).set_axis(tickers)


def _last_sheets(dataset: Dataset, classes: pd.Series, day: pd.Timestamp) -> pd.DataFrame:
    kinds = {"period_end": "datetime64[us]", "debt": float, "cash": float}
    table = dataset.data.book_equity
    sheets = (pd.DataFrame() if table is None else table).reindex(columns=["ticker", *kinds])
    sheets = sheets.astype(kinds).assign(company=sheets["ticker"].map(classes))
    is_known = sheets["period_end"].between(day - _SHEET_LIFE, day - PUBLICATION_DELAY)
    sheets = sheets[is_known].dropna(subset=["debt", "cash"], how="all").sort_values("period_end")
    return sheets.drop_duplicates("company", keep="last").set_index("company")[list(kinds)]


def _market_values(dataset: Dataset, classes: pd.Series, day: pd.Timestamp) -> pd.Series:
    """Each class's last cap, moved by its price since. One unknown class leaves the sum unknown."""
    if (caps := dataset.data.market_caps) is None:
        return pd.Series(dtype=float)
    caps = caps[caps["date"].between(day - _CAP_LIFE, day) & caps["ticker"].isin(classes.index)]
    last = caps.sort_values("date").drop_duplicates("ticker", keep="last").set_index("ticker")
    values = {}
    for ticker, prices in dataset.data.prices.filter(classes.index).loc[:day].items():
        if prices.loc[day - _STILL_TRADING :].count():
            cap, date = last.reindex([ticker]).iloc[0][["market_cap", "date"]]
            values[ticker] = cap * prices.asof(day) / prices.asof(date) if cap > 0 else None
    return pd.Series(values, dtype=float).groupby(classes).sum(min_count=1, skipna=False)
