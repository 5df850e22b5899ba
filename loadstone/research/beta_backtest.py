"""How well each way of estimating beta would have forecast the next year's."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.research.answer import Answer, provenance
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.forecast import benchmark_returns
from loadstone.research.settings import Settings
from loadstone.research.universe import universe, universe_kind
from loadstone.research.window import last_day
from loadstone.stats.beta import blume_beta, vasicek, welch_beta
from loadstone.stats.regression import regress

HISTORICAL, WELCH = "60-month OLS", "Welch (the forecast)"
_MONTHS, _DAYS = 60, 252
# A few days missing from a year should not cost a stock its place in the test.
_LEAST_DAYS = 200


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BetaBacktest(Answer):
    n_forecasts: int
    first_forecast: str
    last_forecast: str
    scores: pd.DataFrame
    by_year: pd.DataFrame
    """Each estimator's RMSE by the year of the forecast."""

    main_table: ClassVar[str] = "scores"


def beta_backtest(dataset: Dataset, settings: Settings) -> BetaBacktest:
    """Forecast at each quarter-end for the universe, and score on the next 252 days."""
    members = tuple(universe(dataset, settings).index)
    return _backtest(
        dataset, last_day(dataset, settings), members, universe_kind(dataset, settings)
    )


@remembered
def _backtest(
    dataset: Dataset, day: pd.Timestamp, members: tuple[str, ...], kind: str
) -> BetaBacktest:
    market = benchmark_returns(dataset).loc[:day]
    daily = dataset.daily_returns.loc[:day].reindex(columns=members)
    misses = {}
    for quarter_end in _quarter_ends(dataset):
        known = daily.index.searchsorted(quarter_end.end_time)
        later = slice(known, known + _DAYS)
        if later.stop <= len(daily):
            outcome = regress(daily.iloc[later], market.iloc[later], min_obs=_LEAST_DAYS)
            forecasts = _forecasts(dataset, quarter_end, daily.iloc[:known], market.iloc[:known])
            misses[quarter_end] = forecasts.sub(outcome.coefficients.iloc[:, 1], axis=0).dropna()
    if not sum(map(len, misses.values())):
        raise MissingDataError("Testing beta forecasts needs about seven years of daily prices.")
    every = pd.concat(misses)
    quarters = every.index.get_level_values(0)
    rmse = (every**2).mean() ** 0.5
    scores = {"rmse": rmse, "rmse_gain": 1 - rmse / rmse[HISTORICAL], "forecast_bias": every.mean()}
    years = pd.Index(quarters.year.astype(str), name="year")
    return BetaBacktest(
        headline=(
            f"Over {len(every):,} forecasts of the next year's daily beta, Welch's typically "
            f"missed by {rmse[WELCH]:.3f}, the usual 60-month beta by {rmse[HISTORICAL]:.3f}, "
            f"and guessing 1 by {rmse['Always 1']:.3f}."
        ),
        about=provenance(dataset) | {"universe": kind},
        notes=(
            f"The forecasts run from {quarters[0]} to {quarters[-1]}, for "
            + ("today's members. " if kind == "current" else f"the members of {day:%Y-%m}. ")
            + f"The target is the beta of the next {_DAYS} daily returns on "
            f"{dataset.data.benchmark}, which favours estimates made from daily returns.",
        ),
        n_forecasts=len(every),
        first_forecast=str(quarters[0]),
        last_forecast=str(quarters[-1]),
        scores=pd.DataFrame(scores).sort_values("rmse").rename_axis("estimator"),
        by_year=(every**2).groupby(years).mean() ** 0.5,
    )


def _quarter_ends(dataset: Dataset) -> pd.PeriodIndex:
    """From the first December with five whole years of returns behind it."""
    months = dataset.member_months[_MONTHS - 1 :]
    return months[(months.month % 3 == 0) & ((months.month == 12).cumsum() > 0)]


def _forecasts(
    dataset: Dataset, month: pd.Period, daily: pd.DataFrame, market: pd.Series
) -> pd.DataFrame:
    months = dataset.monthly_returns.loc[:month].tail(_MONTHS)
    monthly = regress(months.reindex(columns=daily.columns), months[market.name], min_obs=_MONTHS)
    yearly = regress(daily.tail(_DAYS), market.tail(_DAYS), min_obs=_LEAST_DAYS)
    historical, recent = monthly.coefficients.iloc[:, 1], yearly.coefficients.iloc[:, 1]
    return pd.DataFrame(
        {
            HISTORICAL: historical,
            "Always 1": 1.0,
            "Blume": blume_beta(historical),
            "Vasicek": vasicek(historical, monthly.std_errors.iloc[:, 1]),
            "252-day OLS": recent,
            "252-day Vasicek": vasicek(recent, yearly.std_errors.iloc[:, 1]),
            WELCH: welch_beta(daily, market),
        }
    )
