"""What today's shares have gained since some day, and which factors that came from."""

import re
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import DAILY, last_days_of, months_of
from loadstone.data.returns import simple_returns
from loadstone.data.settings import MAX_MONTHS, Settings
from loadstone.data.window import Window, last_day
from loadstone.errors import InvalidInputError
from loadstone.options import Options, Rule
from loadstone.research.portfolio.outlook import RECENT_MONTHS, latest_window
from loadstone.stats.regression import regress
from loadstone.store.market_data import FALSE_MOVE

YESTERDAY = "yesterday"
_DATE = rf"(19|20|21)\d\d-\d\d(-\d\d)?|{YESTERDAY}"
_LEAST_FITTED_DAYS, _LEAST_DAYS = 252, 40
# A mutual fund's last price comes a day late, which is not worth a note on a year's return.
_NEARLY_ALL = 0.98


def _date(name: str, given: object) -> str:
    typed = re.sub(r"[ t]00:00:00$", "", str(given).strip().lower())
    is_written_so = re.fullmatch(_DATE, typed)
    if not is_written_so or (
        typed != YESTERDAY and pd.isna(pd.to_datetime(typed, errors="coerce", format="ISO8601"))
    ):
        raise InvalidInputError(
            f"The {name} date must be written YYYY-MM or YYYY-MM-DD, not {typed[:40]!r}."
        )
    return typed


_DAY_OR_MONTH = Rule("YYYY-MM[-DD]", _date, {"type": "string", "pattern": f"^({_DATE})$"})


class ReturnOptions(Options):
    since: Annotated[str | None, _DAY_OR_MONTH] = Field(
        default=None,
        title="From",
        description="The first day or month whose return counts, or yesterday for the last "
        "trading day alone. By default the return covers a year.",
    )
    through: Annotated[str | None, _DAY_OR_MONTH] = Field(
        default=None, title="Through", description="The last day or month whose return counts."
    )

    def between(self, closes: pd.DatetimeIndex) -> "ReturnOptions":
        """The same choice, moved to run from one of these closes to another."""
        first, last = _chosen(closes[1:], self)
        since = closes[first] + pd.Timedelta(days=1)
        return ReturnOptions(since=f"{since:%F}", through=f"{closes[last]:%F}")


@dataclass(frozen=True, eq=False)
class Earned:
    """Gains as shares of today's capital."""

    by_part: pd.Series
    """Each factor, `risk_free` and `rest`."""
    by_holding: pd.Series
    on_cash: float
    opening: float
    """What it was all worth as the period began. NaN if it was at some time worth nothing."""

    @property
    def total_return(self) -> float:
        return self.by_part.sum() / self.opening


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some tickers over the chosen days or, where the data has no daily factors, months."""

    factors: pd.DataFrame
    risk_free: pd.Series
    levels: pd.DataFrame
    """Each ticker's value over today's: as the stretch begins, and as each period ends."""
    is_listed: pd.DataFrame
    """In other periods a holding is counted as idle money."""
    loadings: pd.DataFrame
    estimated_from: pd.Period | None
    is_cut_short: bool
    """Whether it ends early, for lack of factors."""

    @property
    def dates(self) -> tuple[str, str]:
        return str(self.factors.index[0])[:10], str(self.factors.index[-1])[:10]

    def unlisted(self, tickers: pd.Index) -> tuple[str, ...]:
        """Those that have no prices for some of it."""
        return tuple(tickers[self.is_listed[tickers].mean() < _NEARLY_ALL])

    def earned(self, weights: pd.Series, cash: float) -> Earned:
        """Shares are never traded, so gains add up with no linking."""
        values = self.levels[weights.index].to_numpy() * weights.to_numpy()
        at_risk = values[:-1] * self.is_listed[weights.index].to_numpy()
        grown = np.r_[1, np.cumprod(1 + self.risk_free.to_numpy())]
        balances = cash * grown / grown[-1]
        by_holding, on_cash = values[-1] - values[0], balances[-1] - balances[0]
        parts = (self.factors * (at_risk @ self.loadings.loc[weights.index].to_numpy())).sum()
        parts["risk_free"] = at_risk.sum(axis=1) @ self.risk_free.to_numpy() + on_cash
        parts["rest"] = by_holding.sum() + on_cash - parts.sum()
        worth = values.sum(axis=1) + balances + (1 - weights.sum() - cash)
        opening = worth[0] if (worth > 0).all() else np.nan
        return Earned(parts, pd.Series(by_holding, weights.index), on_cash, opening)


def stretch(
    dataset: Dataset, tickers: pd.Index, settings: Settings, options: ReturnOptions
) -> Stretch:
    """Loadings are fitted on the stretch itself, lengthened where it is short."""
    is_recent = options.since in (None, YESTERDAY) and not options.through
    window = latest_window(dataset, settings, RECENT_MONTHS if is_recent else MAX_MONTHS)
    sampling, today = window.settings.sampling, last_day(dataset, settings)
    if sampling is not DAILY:
        window = latest_window(dataset, settings, MAX_MONTHS)
    returns = dataset.returns(sampling)
    periods = window.factors.index[window.factors.index.isin(returns.index[1:])]
    first, last = _chosen(last_days_of(periods), options)
    chosen = periods[first:last]
    before = returns.index[returns.index.get_loc(chosen[0]) - 1 :][:1]
    levels, is_listed = _levels(dataset, tickers, last_days_of(before.append(chosen)), today)
    least = _LEAST_FITTED_DAYS if sampling is DAILY else settings.months
    fitted = periods[max(min(first, last - least), 0) : max(last, least)]
    is_estimated = window.estimated_from and months_of(fitted)[-1] >= window.estimated_from
    latest = last_days_of(returns.index)
    return Stretch(
        window.factors.loc[chosen],
        window.risk_free[chosen],
        levels,
        is_listed,
        _loadings(window, returns.loc[fitted].reindex(columns=tickers)),
        window.estimated_from if is_estimated else None,
        last == len(periods) and last_days_of(periods)[-1] < latest[latest <= today][-1],
    )


def _chosen(days: pd.DatetimeIndex, options: ReturnOptions) -> tuple[int, int]:
    """The positions of the first period that counts, and of the one after the last."""
    through = None if options.through == YESTERDAY else options.through
    last = days.searchsorted(pd.Period(through).end_time) if through else len(days)
    if options.since == YESTERDAY:
        first = len(days) - 1
    elif options.since:
        first = days.searchsorted(pd.Period(options.since).start_time)
    else:
        first = days.searchsorted(days[max(last - 1, 0)] - pd.DateOffset(years=1), side="right")
    if first >= last:
        asked = {"from": options.since, "through": options.through}
        raise InvalidInputError(
            f"There are no returns {' '.join(f'{n} {day}' for n, day in asked.items() if day)}: "
            f"this data can split them from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}."
        )
    return int(first), int(last)


def _levels(
    dataset: Dataset, tickers: pd.Index, days: pd.DatetimeIndex, today: pd.Timestamp
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A holding keeps its last price through a gap, so the move across the gap still counts."""
    data = dataset.data
    prices = data.prices.loc[days[0] - pd.DateOffset(years=1) : today].reindex(columns=tickers)
    unpriced = tickers.intersection(dataset.monthly_only)
    if len(unpriced):
        # An index fund's holdings give month-end values, and nothing in between.
        closes = prices.index.to_series().groupby(prices.index.to_period("M")).max()
        by_month = dataset.monthly_returns[unpriced].reindex(closes.index).set_axis(closes)
        prices[unpriced] = (1 + by_month).cumprod()
    returns = simple_returns(prices.ffill()).fillna(0)
    events = data.events[(data.events["kind"] == FALSE_MOVE) & data.events["ticker"].isin(tickers)]
    for event in events.itertuples():
        returns.loc[returns.index == event.date, event.ticker] = 0
    grown, is_priced = np.cumprod(1 + returns.to_numpy(), axis=0), prices.notna().to_numpy()
    rows = (prices.index.searchsorted(days, side="right") - 1).clip(0)
    has_begun = np.maximum.accumulate(is_priced)[rows[:-1]]
    goes_on = np.maximum.accumulate(is_priced[::-1])[::-1][np.minimum(rows[:-1] + 1, rows[1:])]
    return (
        pd.DataFrame(grown[rows] / grown[-1], days, tickers),
        pd.DataFrame(has_begun & goes_on, days[1:], tickers),
    )


def _loadings(window: Window, returns: pd.DataFrame) -> pd.DataFrame:
    """A holding with too few returns has none, so its gain is all in the rest."""
    least = _LEAST_DAYS if window.settings.sampling is DAILY else window.settings.min_obs
    excess = returns.sub(window.risk_free[returns.index], axis=0)
    fit = regress(excess, window.factors.loc[returns.index], min_obs=least)
    return fit.coefficients[window.factors.columns].fillna(0)
