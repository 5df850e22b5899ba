"""Monthly macro surprises from FRED's series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import two_sided_p
from loadstone.stats.luck import Luck
from loadstone.stats.multiple_testing import calibrated_q_values
from loadstone.stats.regression import Regression, regress

GROWTH, INFLATION, RATES, CURVE, CREDIT, OIL = MACRO_FACTORS = (
    "Growth",
    "Inflation",
    "Rates",
    "Curve",
    "Credit",
    "Oil",
)
# Each daily series, and the monthly average that may stand in for it.
_AVERAGES = {
    "DGS10": "GS10",
    "DGS2": "GS2",
    "DAAA": "AAA",
    "DBAA": "BAA",
    "DCOILWTICO": "MCOILWTICO",
}
_FORECAST_MONTHS, _MIN_FORECAST_MONTHS = 120, 24


@dataclass(frozen=True, eq=False)
class Surprises:
    table: pd.DataFrame
    """Months by those of `MACRO_FACTORS` that the data has, as decimals: a point is 0.01."""
    is_averaged: bool
    """Whether changes run between monthly averages. Returns must then do the same: month-end
    returns would show only three quarters of the true sensitivity."""


def macro_surprises(series: pd.DataFrame) -> Surprises:
    """Forecast errors of production and prices, in the month that they were published;
    changes in the ten-year yield, its gap to the two-year and the credit spread; oil's return.
    """
    series = series.dropna(axis=1, how="all")
    is_averaged = any(day not in series and mean in series for day, mean in _AVERAGES.items())
    by_month = series.groupby(series.index.to_period("M"))
    levels = by_month.mean() if is_averaged else by_month.last()
    months = pd.period_range(levels.index[0], levels.index[-1] + 1, name="month")
    levels = levels.reindex(months)
    absent = pd.Series(np.nan, months)
    ten, two, top, medium, oil = (
        levels.get(day, levels.get(mean, absent)) for day, mean in _AVERAGES.items()
    )
    news = pd.DataFrame(
        {
            GROWTH: _forecast_errors(levels.get("INDPRO", absent)),
            INFLATION: _forecast_errors(levels.get("CPIAUCSL", absent)),
        }
    ).shift()
    # News of mid-month lifts half of this month's average, and the other half of the next's.
    table = (news.rolling(2).mean() if is_averaged else news).assign(
        **{
            RATES: ten.diff() / 100,
            CURVE: (ten - two).diff() / 100,
            CREDIT: (medium - top).diff() / 100,
            OIL: oil.where(oil > 0).pct_change(),
        }
    )
    return Surprises(table.dropna(axis=1, how="all"), is_averaged)


def _forecast_errors(level: pd.Series) -> pd.Series:
    """Growth less its AR(1) forecast, fitted on the ten years before each month."""
    growth = np.log(level.where(level > 0)).diff()
    before = growth.shift()
    pairs = pd.DataFrame({"now": growth, "before": before}).dropna().reindex(level.index)
    past = pairs.shift().rolling(_FORECAST_MONTHS, min_periods=_MIN_FORECAST_MONTHS)
    means = past.mean()
    slope = (past["now"].cov(pairs["before"].shift()) / past["before"].var()).clip(-1, 1)
    return growth - means["now"] - slope * (before - means["before"])


def monthly_changes(levels: pd.DataFrame, is_averaged: bool) -> pd.DataFrame:
    """Returns between month-ends of daily levels, or between their monthly averages."""
    by_month = levels.groupby(levels.index.to_period("M"))
    monthly = by_month.mean() if is_averaged else by_month.last()
    return monthly.reindex(pd.period_range(monthly.index[0], monthly.index[-1])).pct_change()


def fit_sensitivities(returns: pd.DataFrame, surprises: pd.DataFrame, min_obs: int) -> Regression:
    """With HC3 errors. Surprises are largest when stocks are wildest, so classical intervals
    would be far too narrow in any window with a storm in it.
    """
    return regress(returns, surprises, errors="hc3", min_obs=min_obs)


def _error_scale(is_averaged: bool) -> float:
    """Changes in averages have an autocorrelation of a quarter, on both sides of the regression,
    which adds an eighth to an estimate's variance.
    """
    return (9 / 8 if is_averaged else 1) ** 0.5


def margins(fit: Regression, is_averaged: bool) -> pd.DataFrame:
    """Half of each 95% interval."""
    return fit.margins() * _error_scale(is_averaged)


def screened(
    fit: Regression, name: str, is_averaged: bool, level: float
) -> tuple[pd.DataFrame, tuple[int, int]]:
    """Each fitted series' `t`, `p` and `q` on one surprise, and luck's range for how many pass.

    Stocks move together, and a few wild months can decide a fit, which Student's t ignores. So
    the q-values and the range come from the bootstrap.
    """
    from scipy.special import stdtrit

    scale, is_fitted = _error_scale(is_averaged), np.isfinite(fit.batch.r2)
    luck, freedom = Luck(fit, name), fit.batch.degrees_of_freedom[is_fitted]
    counts = (np.abs(luck.null_t) > stdtrit(freedom, 1 - level / 2)).sum(axis=1)
    low, high = np.quantile(counts, [0.025, 0.975], method="nearest")
    t_stats = luck.t_stats / scale
    p_values = two_sided_p(t_stats, freedom)
    # The bootstrap allows for storms by itself, and finds more with the steadier classical errors.
    classical = Luck(fit.classical(), name)
    q_values = calibrated_q_values(classical.t_stats / scale, classical.null_t)
    table = {"t": t_stats, "p": p_values, "q": np.maximum(q_values, p_values)}
    return pd.DataFrame(table, fit.series[is_fitted]), (int(low), int(high))
