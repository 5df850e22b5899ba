"""The market caps that weight the index."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered


@remembered
def index_caps(dataset: Dataset) -> pd.DataFrame | None:
    """`date`, `ticker` and `market_cap`, in any one unit: use them only as shares of their sum.

    They are an index fund's float-adjusted caps where it has them, and otherwise the source's own.
    """
    given, fund = dataset.data.market_caps, dataset.index_fund
    if fund is None:
        return given
    held = fund.months.dropna(subset="cap").rename(columns={"cap": "market_cap"})
    if given is None:
        return held
    given = given.assign(month=given["date"].dt.to_period("M")).sort_values("date")
    both = given.merge(
        held[["month", "ticker", "market_cap"]],
        "left",
        on=["month", "ticker"],
        suffixes=("", "_held"),
    )
    units = (both["market_cap_held"] / both["market_cap"]).groupby(both["month"]).median()
    # Before the fund's first month, any unit will do that leaves no jump at that month.
    unit = both["month"].map(units.ffill().bfill())
    rest = both.assign(market_cap=both["market_cap"] * unit)[both["market_cap_held"].isna()]
    return pd.concat([each[["date", "ticker", "market_cap"]] for each in (rest, held)])


@remembered
def monthly_caps(dataset: Dataset) -> pd.DataFrame:
    """Months by tickers: the last of the `index_caps` that was known at each month's end."""
    if (caps := index_caps(dataset)) is None:
        return pd.DataFrame(index=dataset.months, dtype=float)
    caps = caps[caps["market_cap"] > 0].sort_values("date")
    last = caps.groupby([caps["date"].dt.to_period("M").array, "ticker"])["market_cap"].last()
    return last.unstack().reindex(dataset.months).ffill(limit=12)
