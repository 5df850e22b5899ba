"""What a refresh learnt from an index fund's holdings, stored beside the source's own tables."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from loadstone.store.market_data import MarketData

_PREFIX = "index_fund_"


@dataclass(frozen=True, eq=False)
class IndexFund:
    months: pd.DataFrame
    """One row for each `month` and `ticker`, oldest first.

    - `date`, `sector` and `cap`: at that month's end, if it was a member. Caps are float-adjusted,
      in a unit that is the same for every stock and month, but is not dollars.
    - `name`: what it was called then, if that was another name.
    - `return`: the month's, only where the prices give none.
    """
    securities: pd.DataFrame
    """Rows to add to `MarketData.securities`, or to put in place of its own."""
    membership: pd.DataFrame
    """All spells: the fund's where it has month-ends, and the source's before and after."""
    events: pd.DataFrame
    """Where the fund and the prices disagree, and what was done about a month of the fund's."""
    check: pd.DataFrame
    """By `month`: the `members_return`, weighted by their caps, and the `benchmark_return`."""

    @classmethod
    def table_names(cls) -> list[str]:
        return [_PREFIX + each.name for each in fields(cls)]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name.removeprefix(_PREFIX)) for name in self.table_names()}

    @classmethod
    def among(cls, tables: Mapping[str, pd.DataFrame]) -> "IndexFund | None":
        names = cls.table_names()
        return cls(*(tables[name] for name in names)) if names[0] in tables else None

    @cached_property
    def month_ends(self) -> pd.PeriodIndex:
        """The months at whose end the fund's holdings are known."""
        return pd.PeriodIndex(self.months["month"][self.months["cap"].notna()].unique())

    def without_returns(self, months: pd.PeriodIndex) -> pd.PeriodIndex:
        """Those of ``months`` at whose start or end the fund's holdings are not known."""
        return months[~(months.isin(self.month_ends) & months.isin(self.month_ends + 1))]

    @cached_property
    def returns(self) -> pd.DataFrame:
        """Months by tickers: the returns that come from the fund, and NaN for all others."""
        return by_month(self.months, "return")

    def filling(self, priced: pd.DataFrame) -> pd.DataFrame:
        """The monthly returns of the prices, with the fund's wherever they have none."""
        tickers = priced.columns.append(self.returns.columns.difference(priced.columns))
        first, second = (
            each.reindex(priced.index, columns=tickers) for each in (priced, self.returns)
        )
        return pd.DataFrame(np.where(first.isna(), second, first), priced.index, tickers)

    def completing(self, data: MarketData) -> MarketData:
        """``data`` with every member that the fund has held."""
        kept = data.securities.drop(self.securities.index, errors="ignore")
        events = pd.concat([data.events, self.events])
        return replace(
            data,
            securities=pd.concat([kept, self.securities]),
            membership=self.membership,
            events=events.sort_values(["ticker", "date"], kind="stable", ignore_index=True),
        )


def by_month(months: pd.DataFrame, column: str) -> pd.DataFrame:
    """Months by tickers, for those that have any value in a column of `IndexFund.months`."""
    known = months.dropna(subset=column)
    return known.pivot(index="month", columns="ticker", values=column).rename_axis(columns=None)
