"""How close past estimates of the factors came to what French later published."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.estimated import can_estimate
from loadstone.data.extension import carried_rate, compounded, later_days
from loadstone.data.frequency import DAILY
from loadstone.data.provenance import provenance
from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS, Model
from loadstone.data.trackers import Trackers, trackers
from loadstone.display.answer import Answer, on_request
from loadstone.display.measures import measure
from loadstone.display.measures.measure import FINE_PERCENT, PRECISE
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import month
from loadstone.research.factors import wording
from loadstone.stats.least_squares import Floats
from loadstone.stats.regression import regress

_AHEAD, _KNOWN_MONTHS = 3, 20


class EstimateOptions(Model):
    since: Annotated[str, month()] = Field(
        default="2016-01", description="The first month to estimate."
    )


class EstimateBacktest(Answer, words=wording.estimate_backtest, main_table="loading_misses"):
    n_forecasts: int
    loading_misses: pd.DataFrame
    """RMSE over today's members and every date, against the fit made after French published."""
    factor_misses: pd.DataFrame
    months_ahead: int = on_request()


@remembered
def estimate_backtest(dataset: Dataset, options: EstimateOptions) -> EstimateBacktest:
    """How close estimates of three unpublished months came, with French's files cut short."""
    model, monthly = options.settings.factor_model.french, dataset.data.factors_monthly
    if options.factors is not None:
        raise InvalidInputError("Only French's factors are estimated, so this takes none of yours.")
    if not can_estimate(dataset, model):
        raise MissingDataError("Estimating factors needs daily prices and French's daily factors.")
    published = model.returns(monthly).join(monthly["rf"]).loc[: dataset.latest_month]
    cuts = dataset.member_months[MIN_MONTHS:].intersection(published.index - _AHEAD)
    cuts = cuts[cuts >= pd.Period(options.since) - 1]
    if cuts.empty:
        raise MissingDataError(
            f"There is nothing to test from {options.since}: French's factors end in "
            f"{published.index[-1]}, and an estimate needs two years of prices before it."
        )
    assets = trackers(dataset, (cuts[0] - _KNOWN_MONTHS).start_time)
    daily = dataset.factors(DAILY)[[each.column for each in model.factors]]
    estimated = {cut: _estimated(daily, published["rf"], assets, cut) for cut in cuts}
    estimated = {cut: each for cut, each in estimated.items() if np.isfinite(each).all()}
    if not estimated:
        raise MissingDataError(f"This data cannot support estimates of the {model.label} factors.")
    returns = dataset.monthly_returns.reindex(published.index, columns=dataset.members).to_numpy()

    def known(end: pd.Period) -> Floats:
        return published.loc[:end].to_numpy()

    fitted = cache(lambda end: _loadings(returns, known(end)))
    misses = {
        "Estimating": [
            _loadings(returns, np.vstack([known(cut), each])) - fitted(cut + _AHEAD)
            for cut, each in estimated.items()
        ],
        "Waiting": [fitted(cut) - fitted(cut + _AHEAD) for cut in estimated],
    }
    rmse = {name: np.nanmean(np.square(each), axis=(0, 1)) ** 0.5 for name, each in misses.items()}
    months = [cut + 1 + ahead for cut in estimated for ahead in range(_AHEAD)]
    actual = published.loc[months, model.loadings]
    squares = ((np.vstack(list(estimated.values()))[:, :-1] - actual) ** 2).mean()
    by_factor = {"r2": 1 - squares / actual.var(ddof=0), "monthly_miss": squares**0.5}
    return EstimateBacktest(
        about=provenance(dataset)
        | {"model": options.model, "start": str(months[0]), "end": str(months[-1])},
        own_measures={name: replace(measure(name), unit=PRECISE) for name in model.loadings}
        | {"alpha_annual": replace(measure("alpha_annual"), unit=FINE_PERCENT)},
        n_forecasts=len(estimated),
        months_ahead=_AHEAD,
        loading_misses=pd.DataFrame(rmse, ["alpha_annual", *model.loadings]).T.rename_axis("case"),
        factor_misses=pd.DataFrame(by_factor).rename(model.labels).rename_axis("factor"),
    )


def _estimated(
    daily: pd.DataFrame, risk_free: pd.Series, assets: Trackers, cut: pd.Period
) -> Floats:
    """The factors and risk-free rate of the months after a cut, from French's files at the cut."""
    first, last = cut - _KNOWN_MONTHS, cut + _AHEAD
    daily = daily.loc[first.start_time : cut.end_time]
    rate = carried_rate(risk_free.loc[first:cut], last)
    later = later_days(daily, list(daily), rate, assets.between(first.start_time, last.end_time))
    return np.c_[compounded(later.as_monthly_file, rate).to_numpy()[-_AHEAD:], rate[-_AHEAD:]]


def _loadings(returns: Floats, factors: Floats) -> Floats:
    """Stocks by annual alpha and the loadings, over the last 60 months of ``factors``.

    Both start in the same month, and the last column of ``factors`` is the risk-free rate.
    """
    months = slice(max(len(factors) - DEFAULT_MONTHS, 0), len(factors))
    excess = pd.DataFrame(returns[months] - factors[months, -1:])
    estimates = regress(excess, pd.DataFrame(factors[months, :-1]), min_obs=MIN_MONTHS)
    return estimates.batch.coefficients.T * np.r_[12, np.ones(factors.shape[1] - 1)]
