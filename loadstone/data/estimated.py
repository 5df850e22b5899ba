"""French's factors, carried on by estimate from his last day to the last close."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.factor_tables import completed, published
from loadstone.data.factors import FACTORS, MARKET, FactorSet
from loadstone.data.frequency import Frequency, months_of
from loadstone.data.settings import Settings
from loadstone.data.trackers import Trackers, trackers
from loadstone.errors import MissingDataError
from loadstone.stats.beta import market_volatility
from loadstone.stats.least_squares import Floats
from loadstone.stats.tracking import KNOWN_DAYS, track
from loadstone.store.calendar import finished_months

ESTIMATED = "is_estimated"
"""The column of a table of factors that marks its estimated rows."""
MOST_MONTHS = 12
_DAYS_A_MONTH, _LEAST_DAYS = 21, 252
_LEAST_R2, _LEAST_R2_OTHERS = {MARKET.column: 0.9}, 0.25


@dataclass(frozen=True, eq=False)
class Estimates:
    """Tables like French's own, which they begin with."""

    monthly: pd.DataFrame
    daily: pd.DataFrame
    unsupported: dict[str, str]
    """Why a factor's estimate is missing or not to be used, by its column."""


def can_estimate(dataset: Dataset, model: FactorSet) -> bool:
    daily = dataset.data.factors_daily
    return dataset.has_daily_prices and daily is not None and not model.french.missing_from(daily)


def factors_for(dataset: Dataset | None, settings: Settings) -> pd.DataFrame:
    """The model's factors as published, unless the settings ask for a later end than French's."""
    model = settings.factor_model
    table = published(dataset, settings.sampling, model)
    if settings.end is None or dataset is None or not model.french.factors:
        return table
    last = months_of(_last_published(table, model.french))[0]
    is_published = settings.end_month is not None and settings.end_month <= last
    return table if is_published else with_estimates(dataset, settings.sampling, model)


def estimated_from(table: pd.DataFrame) -> pd.Period | None:
    """The month of the first estimate among these rows of a table of factors."""
    if ESTIMATED not in table or not table[ESTIMATED].any():
        return None
    return months_of(table.index[table[ESTIMATED]])[0]


def _last_published(table: pd.DataFrame, model: FactorSet) -> pd.Index:
    return model.returns(table[table["rf"].notna()]).index[-1:]


def with_estimates(dataset: Dataset, frequency: Frequency, model: FactorSet) -> pd.DataFrame:
    """Up to the last close, with the `ESTIMATED` column. A user's are never estimated."""
    if not model.french.factors:
        return published(dataset, frequency, model).assign(**{ESTIMATED: False})
    return completed(_extended(dataset, frequency, model.french), dataset, frequency, model)


@remembered
def _extended(dataset: Dataset, frequency: Frequency, model: FactorSet) -> pd.DataFrame:
    known = dataset.factors(frequency)
    last = _last_published(known, model)[0]
    if last >= (last_priced := dataset.returns(frequency).index[-1]):
        return known.loc[:last_priced].assign(**{ESTIMATED: False})
    ending = f"French's factors end in {str(last)[:7]}, and"
    if not can_estimate(dataset, model):
        raise MissingDataError(
            f"{ending} estimating later ones needs daily prices and his daily factors."
        )
    estimates = _latest(dataset)
    for factor in model.factors:
        if why := estimates.unsupported.get(factor.column):
            raise MissingDataError(f"{ending} {factor.label} cannot be estimated later: {why}.")
    table = frequency.factors(estimates.monthly, estimates.daily)
    unestimated = {column: known[column] for column in estimates.unsupported}
    return table.assign(**unestimated, **{ESTIMATED: table.index > last})


@remembered
def _latest(dataset: Dataset) -> Estimates:
    monthly, daily = dataset.data.factors_monthly, dataset.data.factors_daily
    assert daily is not None
    days = dataset.daily_returns.index
    n_known = days.searchsorted(min(_columns_by_end(daily)), side="right")
    return extend(monthly, daily, trackers(dataset, days[max(n_known - 2 * KNOWN_DAYS, 0)]))


def extend(monthly: pd.DataFrame, daily: pd.DataFrame, assets: Trackers) -> Estimates:
    """French's tables, each factor carried on from its own last day to the last of ``assets``."""
    days = assets.days
    rate = monthly["rf"].dropna()
    months = pd.period_range(rate.index[0], max(rate.index[-1], days[-1].to_period("M")))
    rate = rate.reindex(months.rename("month"), method="ffill")
    daily_rate = rate.reindex(days.to_period("M")).to_numpy() / _DAYS_A_MONTH
    by_day, by_month = (daily.reindex(days) for _ in range(2))
    market = daily[MARKET.column].dropna()
    volatility = pd.Series(market_volatility(market), market.index).reindex(daily.index).ffill()
    unsupported: dict[str, str] = {}
    for last, columns in _columns_by_end(daily).items():
        if last < days[-1]:
            *later, why = _estimate(daily[columns].dropna(), assets, daily_rate, volatility)
            by_day, by_month = by_day.fillna(later[0]), by_month.fillna(later[1])
            unsupported |= why
    compounded = _compounded(by_month, daily_rate).reindex(finished_months(days))
    month = days[-1].to_period("M")
    if month not in compounded.index and month > monthly["rf"].last_valid_index():
        # Daily rates share out their month's, so that of a running month is for its days so far.
        rate[month] *= (days.to_period("M") == month).sum() / _DAYS_A_MONTH
    return Estimates(
        _continued(monthly.reindex(rate.index).assign(rf=rate), compounded),
        _continued(daily.reindex(daily.index.union(days[days > daily.index[-1]])), by_day),
        unsupported,
    )


def _columns_by_end(daily: pd.DataFrame) -> dict[pd.Timestamp, list[str]]:
    """French's files do not all appear on the same day."""
    ends: dict[pd.Timestamp, list[str]] = {}
    for column in daily.columns.intersection([each.column for each in FACTORS]):
        if (last := daily[column].last_valid_index()) is not None:
            ends.setdefault(last, []).append(column)
    return ends


def _estimate(
    known: pd.DataFrame, assets: Trackers, daily_rate: Floats, volatility: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, str]]:
    """The later days of factors that end together, as his daily and monthly files form them."""
    later = np.flatnonzero(assets.days > known.index[-1])
    rows = np.flatnonzero(assets.days.isin(known.index) & np.isfinite(assets.stocks).any(axis=1))
    rows, n_later = rows[-KNOWN_DAYS:], len(later)
    none = pd.DataFrame(np.nan, assets.days[later], known.columns)
    if n_later > MOST_MONTHS * _DAYS_A_MONTH:
        return none, none, dict.fromkeys(known, f"estimates reach {MOST_MONTHS} months at most")
    if len(rows) < _LEAST_DAYS:
        return none, none, dict.fromkeys(known, "that needs a year of daily prices and factors")
    every = np.r_[rows, later, later]
    funds = (assets.funds - daily_rate[:, None])[every]
    momentum = np.vstack([assets.daily_momentum[every[:-n_later]], assets.monthly_momentum[later]])
    # Funds take large and opposite weights, so one with a gap would throw a whole day off.
    portfolios = np.column_stack([funds[:, np.isfinite(funds).all(axis=0)], momentum])
    stocks = assets.stocks[every][:, np.isfinite(assets.stocks[rows]).mean(axis=0) > 0.95]
    days = assets.days[rows]
    fit = track(known.loc[days].to_numpy(), portfolios, stocks, volatility.loc[days].to_numpy())
    is_poor = ~(fit.r2 >= [_LEAST_R2.get(column, _LEAST_R2_OTHERS) for column in known])
    by_day, by_month = np.split(fit.later, 2)
    why = {
        column: f"this data's funds and stocks explain only {max(r2, 0):.0%} of its daily moves"
        for column, r2 in zip(known.columns[is_poor], fit.r2[is_poor], strict=True)
    }
    return none.fillna(0) + by_day, none.fillna(0) + by_month, why


def _compounded(daily: pd.DataFrame, daily_rate: Floats) -> pd.DataFrame:
    """By month. A long-short factor is the gap between two portfolios that each hold the market."""

    def grown(returns: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
        return returns.add(1).groupby(daily.index.to_period("M")).prod(skipna=False)

    market = daily[MARKET.column] + daily_rate
    long, short = (grown((side * daily).add(market, axis=0)) for side in (0.5, -0.5))
    over_bills = grown(market) - grown(pd.Series(daily_rate, daily.index))
    return (long - short).assign(**{MARKET.column: over_bills})


def _continued(published: pd.DataFrame, estimated: pd.DataFrame) -> pd.DataFrame:
    """An estimate only follows a factor's last published value: it fills no gap before that."""
    is_later = published.bfill().isna()
    return published.mask(is_later, estimated.reindex_like(published))
