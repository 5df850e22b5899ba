"""The assets and portfolios that stand in for French's factors where he has published none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.caps import monthly_caps
from loadstone.data.dataset import Dataset
from loadstone.stats.least_squares import Floats
from loadstone.stats.tracking import winners_less_losers
from loadstone.store.market_data import FORMER, MEMBER

# A fixed list: with every fund that a user follows, there would be more weights than days support.
_FUNDS = """SPY RSP VOO IVV VTI VTSAX QQQ IWB IWD IWF IWM IWN IWO MTUM QUAL SIZE USMV VLUE XLB XLC
XLE XLF XLI XLK XLP XLRE XLU XLV XLY ACWI URTH VXUS EFA EEM EWJ IEV AGG BND BIL IEF TLT LQD HYG"""
_SPREADS = (("IWM", "SPY"), ("IWN", "IWO"))
_YEAR, _MONTH = 251, 21
_DECISIVE_LEAD = 0.15


@dataclass(frozen=True, eq=False)
class Trackers:
    """Each has a row for every one of ``days``."""

    days: pd.DatetimeIndex
    funds: Floats
    stocks: Floats
    daily_momentum: Floats
    """Portfolios formed anew each day, as French forms his daily momentum factor."""
    monthly_momentum: Floats
    """The same portfolios formed once a month, as he forms his monthly one."""

    def between(self, first: pd.Timestamp, last: pd.Timestamp) -> "Trackers":
        rows = self.days.slice_indexer(first, last)
        return Trackers(*(each[rows] for each in vars(self).values()))


def trackers(dataset: Dataset, start: pd.Timestamp) -> Trackers:
    """From a day to the last close. No portfolio is formed on anything later than its day."""
    every = dataset.daily_returns
    first = every.index.searchsorted(start)
    roles = dataset.data.securities["role"]
    stocks = roles.index[roles.isin([MEMBER, FORMER])].intersection(every.columns)
    funds = every.columns.intersection([*_FUNDS.split(), dataset.data.benchmark])
    returns = every.iloc[max(first - _YEAR, 0) :][stocks.union(funds)]
    logs = np.log1p(returns.to_numpy())
    has_begun = np.logical_or.accumulate(~np.isnan(logs))
    grown = pd.DataFrame(np.where(has_begun, np.nancumsum(logs, axis=0), np.nan), *returns.axes)
    returns = returns.loc[start:]
    months = returns.index.to_period("M")
    by_month = np.log1p(dataset.monthly_returns[returns.columns]).rolling(11).sum().shift()
    scores = (
        (grown.shift(_MONTH) - grown.shift(_YEAR)).loc[start:],
        by_month.reindex(months - 1).set_axis(returns.index),
    )
    sizes = _caps(dataset, stocks).reindex(months - 1).fillna(1).to_numpy() ** 0.5
    daily, monthly = (_momentum(returns, each, stocks, sizes) for each in scores)
    return Trackers(
        returns.index, returns[funds].to_numpy(), returns[stocks].to_numpy(), daily, monthly
    )


def _caps(dataset: Dataset, stocks: pd.Index) -> pd.DataFrame:
    """By month. A stock with none yet counts as one of the median size."""
    caps = monthly_caps(dataset).reindex(columns=stocks)
    return caps.where(caps.notna(), caps.median(axis=1), axis=0)


def _momentum(
    returns: pd.DataFrame, scores: pd.DataFrame, stocks: pd.Index, sizes: Floats
) -> Floats:
    """Three portfolios of our stocks, and bets on the fund that has led, for the small stocks."""
    own, ranked = returns[stocks].to_numpy(), scores[stocks].to_numpy()
    portfolios = winners_less_losers(own, ranked, [(0.3, 1.0), (0.12, 1.0), (0.3, sizes)])
    bets = [
        np.tanh((scores[one] - scores[other]) / _DECISIVE_LEAD) * (returns[one] - returns[other])
        for one, other in _SPREADS
        if one in returns and other in returns
    ]
    return np.nan_to_num(np.column_stack([*portfolios, *bets]))
