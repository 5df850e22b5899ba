"""How well each way of estimating beta would have forecast the next year's."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import universe, universe_kind
from loadstone.data.provenance import provenance
from loadstone.data.settings import End, Universe
from loadstone.data.window import last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.display.measures import Measure, named
from loadstone.display.measures.measure import PRECISE
from loadstone.errors import MissingDataError
from loadstone.palette import BLUE, GREY
from loadstone.research.factors import wording
from loadstone.research.factors.wording import FORECAST, HISTORICAL, WELCH
from loadstone.research.index.forecast import benchmark_returns
from loadstone.stats.beta import blume_beta, forecast_beta, vasicek, welch_beta
from loadstone.stats.regression import regress

_MONTHS, _DAYS = 60, 252
# A few days missing from a year should not cost a stock its place in the test.
_LEAST_DAYS = 200
_MARGIN = Measure("Mean ±", explanation="Half the width of the 80% interval.")


class BacktestOptions(Universe, End):
    """Whose betas to forecast, and the last month whose returns count."""


class BetaBacktest(Answer, words=wording.beta_backtest, main_table="scores"):
    n_forecasts: int
    first_forecast: str
    last_forecast: str
    scores: pd.DataFrame
    by_year: pd.DataFrame
    """Each estimator's RMSE by the year of the forecast."""
    intervals: pd.DataFrame
    """How often the 80% interval held the outcome, by how volatile the stock had been."""
    benchmark: str = on_request()
    contenders: list[str] = on_request()
    """The estimator that Loadstone uses, then those that it has to beat."""

    def chart(self) -> Chart:
        rmse = self.scores["rmse"]
        colours = [BLUE if name == self.contenders[0] else GREY for name in rmse.index]
        return bars("Each estimator's RMSE", rmse, "rmse", colours)


@remembered
def beta_backtest(dataset: Dataset, options: BacktestOptions) -> BetaBacktest:
    """How well each estimator, at each quarter-end, would have forecast the next year's beta."""
    settings = options.settings
    day, members = last_day(dataset, settings), universe(dataset, settings).index
    market = benchmark_returns(dataset).loc[:day]
    daily = dataset.daily_returns.loc[:day].reindex(columns=members)
    starts = {each: daily.index.searchsorted(each.end_time) for each in _quarter_ends(dataset)}
    tests = {
        quarter: _test(dataset, quarter, daily.iloc[: n + _DAYS], market.iloc[: n + _DAYS])
        for quarter, n in starts.items()
        if n + _DAYS <= len(daily)
    }
    if not sum(map(len, tests.values())):
        raise MissingDataError("Testing beta forecasts needs about seven years of daily prices.")
    outcomes = pd.concat(tests)
    quarters = outcomes.index.get_level_values(0)
    misses = outcomes.drop(columns=["share_held", "beta_margin", "volatility"])
    rmse = (misses**2).mean() ** 0.5
    scores = {
        "rmse": rmse,
        "rmse_gain": 1 - rmse / rmse[HISTORICAL],
        "forecast_bias": misses.mean(),
    }
    years = pd.Index(quarters.year.astype(str), name="year")
    return BetaBacktest(
        about=provenance(dataset)
        | {"universe": universe_kind(dataset, settings), "end": f"{day:%Y-%m}"},
        own_measures=named(misses.columns, PRECISE) | {"beta_margin": _MARGIN},
        benchmark=dataset.data.benchmark,
        contenders=[FORECAST, HISTORICAL, "Always 1"],
        n_forecasts=len(misses),
        first_forecast=str(quarters[0]),
        last_forecast=str(quarters[-1]),
        scores=pd.DataFrame(scores).sort_values("rmse").rename_axis("estimator"),
        by_year=(misses**2).groupby(years).mean() ** 0.5,
        intervals=_by_volatility(outcomes),
    )


def _test(
    dataset: Dataset, quarter: pd.Period, daily: pd.DataFrame, market: pd.Series
) -> pd.DataFrame:
    """By stock: how far each estimator missed the beta of the last year of ``daily``.

    Beside those are whether our interval held it, that interval's margin, and the stock's
    volatility until then.
    """
    outcome = _betas(daily.tail(_DAYS), market.tail(_DAYS), _LEAST_DAYS)[0].to_numpy()
    past, known = daily.iloc[:-_DAYS], market.iloc[:-_DAYS]
    ours, low, high = forecast_beta(past, known).to_numpy().T
    forecasts = _rivals(dataset, quarter, past, known) | {FORECAST: ours}
    columns = {name: np.asarray(each) - outcome for name, each in forecasts.items()}
    is_tested = np.isfinite(list(columns.values())).all(axis=0)
    columns |= {"share_held": (low <= outcome) & (outcome <= high), "beta_margin": (high - low) / 2}
    tested = {name: each[is_tested] for name, each in columns.items()}
    volatility = np.nanstd(past.tail(_DAYS).to_numpy()[:, is_tested], axis=0, ddof=1)
    return pd.DataFrame(tested | {"volatility": volatility})


def _by_volatility(outcomes: pd.DataFrame) -> pd.DataFrame:
    ranks = outcomes["volatility"].groupby(level=0).rank(pct=True)
    groups = {
        "Calmest third": ranks <= 1 / 3,
        "Middle third": ranks.between(1 / 3, 2 / 3, "right"),
        "Most volatile third": ranks > 2 / 3,
        "All": ranks.notna(),
    }
    means = {
        name: outcomes[["share_held", "beta_margin"]][held].mean() for name, held in groups.items()
    }
    return pd.DataFrame(means).T.rename_axis("group")


def _quarter_ends(dataset: Dataset) -> pd.PeriodIndex:
    """From the first December with five whole years of returns behind it."""
    months = dataset.member_months[_MONTHS - 1 :]
    return months[(months.month % 3 == 0) & ((months.month == 12).cumsum() > 0)]


def _rivals(
    dataset: Dataset, month: pd.Period, daily: pd.DataFrame, market: pd.Series
) -> dict[str, pd.Series | float]:
    months = dataset.monthly_returns.loc[:month].tail(_MONTHS)
    monthly = _betas(months.reindex(columns=daily.columns), months[market.name], _MONTHS)
    yearly = _betas(daily.tail(_DAYS), market.tail(_DAYS), _LEAST_DAYS)
    return {
        HISTORICAL: monthly[0],
        "Always 1": 1.0,
        "Blume": blume_beta(monthly[0]),
        "Vasicek": vasicek(*monthly),
        "252-day OLS": yearly[0],
        "252-day Vasicek": vasicek(*yearly),
        WELCH: welch_beta(daily, market),
    }


def _betas(returns: pd.DataFrame, market: pd.Series, least: int) -> tuple[pd.Series, pd.Series]:
    """With their standard errors."""
    fit = regress(returns, market, min_obs=least)
    return fit.coefficients.iloc[:, 1], fit.std_errors.iloc[:, 1]
