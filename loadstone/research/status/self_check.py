"""How closely the members' cap-weighted return has followed the benchmark's."""

from dataclasses import dataclass

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.settings import DEFAULT_MONTHS

# On the S&P 500 since 2010, no month has been this far off.
WIDEST_GAP = 0.005
RECENT_MONTHS = 12


@dataclass(frozen=True, eq=False)
class SelfCheck:
    benchmark: str
    months: pd.DataFrame
    """By month: `members_return`, `benchmark_return` and their `return_gap`."""
    held: pd.PeriodIndex
    """The month-ends that the fund's holdings have."""
    n_unpriced: int
    """The members, past and present, whose returns come from the fund at least in part."""

    @property
    def latest(self) -> pd.Series:
        return self.months["return_gap"].tail(DEFAULT_MONTHS)

    @property
    def tracking_error(self) -> float:
        return float(self.latest.std() * 12**0.5)

    @property
    def gap_annual(self) -> float:
        return float(self.latest.mean() * 12)

    @property
    def failures(self) -> pd.Series:
        gaps = self.latest.tail(RECENT_MONTHS)
        return gaps[gaps.abs() > WIDEST_GAP]


def self_check(dataset: Dataset) -> SelfCheck | None:
    """None without an index fund's holdings, which give the weights."""
    if (fund := dataset.index_fund) is None:
        return None
    months = fund.check
    return SelfCheck(
        dataset.manifest.benchmark,
        months.assign(return_gap=months["members_return"] - months["benchmark_return"]),
        fund.month_ends,
        fund.months["ticker"][fund.months["return"].notna()].nunique(),
    )
