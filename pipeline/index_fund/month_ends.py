"""Which of the fund's dates can be believed."""

import numpy as np
import pandas as pd

from loadstone.phrases import first_few
from loadstone.store.calendar import last_finished_month
from pipeline.index_fund.positions import is_stock
from pipeline.index_fund.spellings import as_tickers

_FEWEST_COMPARED = 8
# Dividends put half of all stocks within 0.1 point of the usual gap; a day's moves do not.
_ANOTHER_DAY = 0.004
_LEAST_OF_THE_INDEX = 0.8


def believed(
    holdings: pd.DataFrame, returns: pd.DataFrame, n_members: int
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of whole month-ends that the prices bear out, and a sentence on any others."""
    days = pd.DatetimeIndex(holdings["date"].unique()).sort_values()
    is_month_end = np.array([last_finished_month(day) == day.to_period("M") for day in days])
    ends = days[is_month_end & ~days.to_period("M").duplicated(keep="last")]
    unended = days.to_period("M").difference(ends.to_period("M"))
    ends = ends[ends.to_period("M").isin(returns.index)]

    sizes = holdings["date"][is_stock(holdings)].value_counts().reindex(ends, fill_value=0)
    is_partial = sizes.to_numpy() < _LEAST_OF_THE_INDEX * n_members
    partial, ends = ends[is_partial], ends[~is_partial]
    misdated = _misdated(holdings[holdings["date"].isin(ends)], returns)
    reasons = {
        "they are not dated on the month's last trading day": unended,
        "they have too few stocks to be the whole index": partial.to_period("M"),
        "their prices are another day's": misdated,
    }
    notes = [
        f"The index fund's holdings of {first_few(months.astype(str))} are not used: {why}."
        for why, months in reasons.items()
        if len(months)
    ]
    return holdings[holdings["date"].isin(ends[~ends.to_period("M").isin(misdated)])], notes


def _misdated(holdings: pd.DataFrame, returns: pd.DataFrame) -> pd.PeriodIndex:
    """A month-end with another day's prices spoils the month that it ends, and the next."""
    rows = holdings.assign(
        month=holdings["date"].dt.to_period("M"),
        ticker=as_tickers(holdings["ticker"], returns.columns),
    )
    rows = rows[rows["ticker"].notna() & (rows["price"] > 0)].drop_duplicates(["month", "ticker"])
    prices = rows.pivot(index="month", columns="ticker", values="price")
    held = pd.PeriodIndex(prices.index, freq="M")
    prices = prices.reindex(returns.index)
    gaps = returns[prices.columns] - (prices / prices.shift() - 1)
    scatter = gaps.sub(gaps.median(axis=1), axis=0).abs().median(axis=1)
    scatter = scatter.where(gaps.count(axis=1) >= _FEWEST_COMPARED)
    is_wrong, is_right = scatter > _ANOTHER_DAY, scatter <= _ANOTHER_DAY
    # One that opens a run of month-ends is to blame only if the month-end after it is cleared.
    is_first_to_blame = scatter.isna() & is_right.shift(-2, fill_value=False)
    is_misdated = (is_wrong & ~is_right.shift(-1, fill_value=False)) | (
        is_first_to_blame & is_wrong.shift(-1, fill_value=False)
    )
    return held[held.isin(is_misdated.index[is_misdated])]
