"""French's factors, carried on by estimate from his last day to the last close."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.factors import FACTORS, MARKET
from loadstone.data.trackers import Trackers
from loadstone.stats.beta import market_volatility
from loadstone.stats.least_squares import Floats
from loadstone.stats.tracking import KNOWN_DAYS, track
from loadstone.store.calendar import finished_months

_MOST_MONTHS, _DAYS_A_MONTH, _LEAST_DAYS = 12, 21, 252
_LEAST_MARKET_R2, _LEAST_R2 = 0.9, 0.25


@dataclass(frozen=True, eq=False)
class Estimates:
    """Tables like French's own, which they begin with."""

    monthly: pd.DataFrame
    daily: pd.DataFrame
    unsupported: dict[str, str]
    """Why a factor's estimate is missing or not to be used, by its column."""


@dataclass(frozen=True, eq=False)
class LaterDays:
    """The days after French's last. His two files form momentum differently, so there are two."""

    as_daily_file: pd.DataFrame
    as_monthly_file: pd.DataFrame
    unsupported: dict[str, str]


def extend(monthly: pd.DataFrame, daily: pd.DataFrame, assets: Trackers) -> Estimates:
    """French's tables, each factor carried on from its own last day to the last of ``assets``."""
    days, month = assets.days, assets.days[-1].to_period("M")
    rate = carried_rate(monthly["rf"], month)
    by_day = by_month = daily.reindex(days)
    unsupported: dict[str, str] = {}
    for last, columns in columns_by_end(daily).items():
        if last < days[-1]:
            later = later_days(daily, columns, rate, assets)
            by_day = by_day.fillna(later.as_daily_file)
            by_month = by_month.fillna(later.as_monthly_file)
            unsupported |= later.unsupported
    finished = compounded(by_month, rate).reindex(finished_months(days))
    if month not in finished.index and month > monthly["rf"].last_valid_index():
        # Daily rates share out their month's, so that of a running month is for its days so far.
        rate[month] *= (days.to_period("M") == month).sum() / _DAYS_A_MONTH
    return Estimates(
        _continued(monthly.reindex(rate.index).assign(rf=rate), finished),
        _continued(daily.reindex(daily.index.union(days[days > daily.index[-1]])), by_day),
        unsupported,
    )


def carried_rate(risk_free: pd.Series, month: pd.Period) -> pd.Series:
    """The monthly risk-free rate, its last value standing for any later months up to this one."""
    rate = risk_free.dropna()
    months = pd.period_range(rate.index[0], max(rate.index[-1], month), name="month")
    return rate.reindex(months, method="ffill")


def columns_by_end(daily: pd.DataFrame) -> dict[pd.Timestamp, list[str]]:
    """French's files do not all appear on the same day."""
    ends: dict[pd.Timestamp, list[str]] = {}
    for column in daily.columns.intersection([each.column for each in FACTORS]):
        if (last := daily[column].last_valid_index()) is not None:
            ends.setdefault(last, []).append(column)
    return ends


def later_days(
    daily: pd.DataFrame, columns: list[str], rate: pd.Series, assets: Trackers
) -> LaterDays:
    """Estimates of those of French's ``daily`` factors that end together."""
    known = daily[columns].dropna()
    later = np.flatnonzero(assets.days > known.index[-1])
    rows = np.flatnonzero(assets.days.isin(known.index) & np.isfinite(assets.stocks).any(axis=1))
    rows = rows[-KNOWN_DAYS:]
    if why := _why_impossible(len(rows), len(later)):
        none = pd.DataFrame(np.nan, assets.days[later], columns)
        return LaterDays(none, none, dict.fromkeys(columns, why))
    every = np.r_[rows, later, later]
    funds = (assets.funds - _daily_rates(rate, assets.days)[:, None])[every]
    momentum = np.vstack(
        [assets.daily_momentum[np.r_[rows, later]], assets.monthly_momentum[later]]
    )
    # Funds take large and opposite weights, so one with a gap would throw a whole day off.
    portfolios = np.column_stack([funds[:, np.isfinite(funds).all(axis=0)], momentum])
    stocks = assets.stocks[every][:, np.isfinite(assets.stocks[rows]).mean(axis=0) > 0.95]
    market, days = daily[MARKET.column].dropna(), assets.days[rows]
    volatility = market_volatility(market)[market.index.get_indexer(days, method="ffill")]
    fit = track(known.reindex(days).to_numpy(), portfolios, stocks, volatility)
    unsupported = {
        column: f"this data's funds and stocks explain only {max(r2, 0):.0%} of its daily moves"
        for column, r2 in zip(columns, fit.r2, strict=True)
        if not r2 >= (_LEAST_MARKET_R2 if column == MARKET.column else _LEAST_R2)
    }
    by_day, by_month = (
        pd.DataFrame(each, assets.days[later], known.columns) for each in np.split(fit.later, 2)
    )
    return LaterDays(by_day, by_month, unsupported)


def _why_impossible(n_known: int, n_later: int) -> str:
    if n_later > _MOST_MONTHS * _DAYS_A_MONTH:
        return f"estimates reach {_MOST_MONTHS} months at most"
    return "that needs a year of daily prices and factors" if n_known < _LEAST_DAYS else ""


def _daily_rates(rate: pd.Series, days: pd.DatetimeIndex) -> Floats:
    return rate.reindex(days.to_period("M")).to_numpy() / _DAYS_A_MONTH


def compounded(daily: pd.DataFrame, rate: pd.Series) -> pd.DataFrame:
    """By month. A long-short factor is the gap between two portfolios that each hold the market."""
    months = daily.index.to_period("M")
    firsts = np.flatnonzero(~months.duplicated())

    def grown(returns: Floats) -> Floats:
        return np.multiply.reduceat(1 + returns, firsts)

    factors, bills = daily.to_numpy(), _daily_rates(rate, daily.index)
    at = daily.columns.get_loc(MARKET.column)
    market = factors[:, at] + bills
    monthly = grown(market[:, None] + factors / 2) - grown(market[:, None] - factors / 2)
    monthly[:, at] = grown(market) - grown(bills)
    return pd.DataFrame(monthly, months[firsts], daily.columns)


def _continued(published: pd.DataFrame, estimated: pd.DataFrame) -> pd.DataFrame:
    """An estimate only follows a factor's last published value: it fills no gap before that."""
    is_later = published.bfill().isna()
    return published.mask(is_later, estimated.reindex_like(published))
