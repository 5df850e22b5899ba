"""One month-end of IVV's holdings, from iShares."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from loadstone.store.calendar import sessions
from loadstone.store.market_data import tidy_holdings
from pipeline.index_fund.positions import is_stock
from pipeline.sources.live.web import CheckedSession, Failure, FetchError, parsing

_URL = "https://www.ishares.com/varnish-api/blk-one01-product-data/product-data/api/v2/get-product-data"
_QUERY = {
    "appSubType": "ISHARES",
    "appType": "PRODUCT_PAGE",
    "component": "holdings.all",
    "locale": "en_US",
    "portfolioId": "239726",
    "targetSite": "us-ishares",
    "userType": "individual",
    "excludeContent": "true",
    "includeConfig": "true",
}
_FIELDS = {
    "ticker": "ticker",
    "name": "issueName",
    "sector": "sectorName",
    "asset_class": "assetClass",
    "isin": "isin",
    "cusip": "cusip",
    "shares": "unitsHeld",
    "price": "unitPrice",
}
_LEAST_OF_THE_INDEX = 0.9


def month_end(session: CheckedSession, month: pd.Period, n_members: int) -> pd.DataFrame | None:
    """None if it lacks that day, for which it sends its latest holdings with no error."""
    day = sessions(month.start_time, month.end_time)[-1]
    query = _QUERY | {"asOfDate": f"{day:%Y%m%d}"}
    reply = session.get(_URL, params=query, headers={"Accept": "application/json"})
    with parsing():
        holdings = json.loads(reply.content)["componentsByNameMap"]["holdings"]
        points = holdings["containersByNameMap"]["all"]["dataPointsByNameMap"]
        if not points["ticker"]["value"]:
            return None
        if pd.to_datetime(str(points["asOfDate"]["value"]), format="%Y%m%d") != day:
            return None
        table = tidy_holdings(_table(points).assign(date=day))
    if (n_stocks := is_stock(table).sum()) < _LEAST_OF_THE_INDEX * n_members:
        raise FetchError(Failure.GARBLED, f"only {n_stocks} stocks")
    return table


def _table(points: Mapping[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame({name: points[key]["value"] for name, key in _FIELDS.items()})
    table = table.mask(table.isin(["-", ""]))
    return table.astype({"shares": float, "price": float}).dropna(subset=["shares", "price"])
