"""Who was in the index, and when."""

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.readers.wording import first_few
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.settings import Settings
from loadstone.research.window import window_of
from loadstone.store.market_data import UNCLASSIFIED

_IDENTITY = ["name", "sector", "industry"]


def usual_universe(dataset: Dataset, settings: Settings) -> str:
    is_known = dataset.data.membership is not None
    return "then" if is_known and not window_of(dataset, settings).is_latest else "current"


def universe_kind(dataset: Dataset, settings: Settings) -> str:
    if settings.universe == "then" and dataset.data.membership is None:
        raise MissingDataError(
            "This data has no history of index membership: choose today's members, "
            "or refresh from a source with a membership table."
        )
    return settings.universe or usual_universe(dataset, settings)


def universe(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """Name, sector and industry by ticker, and the day each `joined` if after the window began."""
    window = window_of(dataset, settings)
    members = _members(dataset, window.end if universe_kind(dataset, settings) == "then" else None)
    return members.assign(
        joined=members["joined"].where(members["joined"] > window.start.start_time)
    )


def unplaced_reading(stocks: pd.DataFrame, level: str, universe: str) -> str:
    """With a space before it, or empty if no group can have lost a member to hindsight."""
    unplaced = stocks.index[stocks[level] == UNCLASSIFIED]
    if universe != "then" or len(unplaced) in (0, len(stocks)):
        return ""
    what = {"sector": "sector", "industry": "sub-industry"}[level]
    return (
        f" The data records no {what} for {len(unplaced):,} of the members of the time "
        f"({first_few(unplaced, 5)}), so they are shown apart, and the named groups favour the "
        "stocks that are still in the index."
    )


def todays_members(dataset: Dataset) -> pd.DataFrame:
    return _members(dataset, None)


@remembered
def _members(dataset: Dataset, month: pd.Period | None) -> pd.DataFrame:
    """Those at a month's end, or with no month today's, and the day that each joined."""
    stocks, spells = dataset.data.securities[_IDENTITY], dataset.data.membership
    if spells is None:
        return stocks.loc[dataset.members].assign(joined=pd.NaT)
    spells = spells.sort_values(["ticker", "end"], ignore_index=True)
    covers = spells["end"].isna()
    if month is not None:
        day = month.end_time.normalize()
        covers = ~(spells["start"] > day) & ~(spells["end"] <= day)
    held = spells[covers].drop_duplicates("ticker", keep="last")
    # A symbol that came back later may have meant another company at the time.
    is_earlier = spells["ticker"].duplicated(keep="last")[held.index].to_numpy()
    held = held.set_index("ticker")
    stocks = stocks.reindex(dataset.members if month is None else held.index)
    if month is not None:
        stocks["name"] = stocks["name"].mask(is_earlier)
        stocks = stocks.fillna(held[["name", "sector"]]).fillna(UNCLASSIFIED)
    # A history that opens with everyone in place does not say that they all joined that day.
    return stocks.assign(joined=held["start"].where(held["start"] > spells["start"].min()))


@remembered
def monthly_membership(dataset: Dataset) -> pd.DataFrame | None:
    """Months by every ticker that was ever a member: whether it was one as the month began."""
    spells = dataset.data.membership
    if spells is None:
        return None
    months = dataset.monthly_returns.index
    first_days = months.to_timestamp().to_numpy()
    inside = ~(spells["start"].to_numpy()[:, None] > first_days)
    inside &= ~(spells["end"].to_numpy()[:, None] <= first_days)
    position, tickers = pd.factorize(spells["ticker"])
    held = np.zeros((len(tickers), len(months)), dtype=bool)
    np.logical_or.at(held, position, inside)
    return pd.DataFrame(held.T, months, tickers)


@remembered
def sectors_ever(dataset: Dataset) -> pd.Series:
    """The sector of every present and former member."""
    sectors = dataset.data.securities["sector"]
    spells = dataset.data.membership
    if spells is None:
        return sectors
    former = (
        spells.sort_values("end")
        .drop_duplicates("ticker", keep="last")
        .set_index("ticker")["sector"]
    )
    return sectors.combine_first(former).fillna(UNCLASSIFIED)
