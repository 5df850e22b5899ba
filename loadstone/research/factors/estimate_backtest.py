"""How close past estimates of the factors came to what French later published."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.estimated import can_estimate, extend
from loadstone.data.factors import FactorSet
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
    estimated = {cut: _estimated(dataset, model, assets, cut) for cut in cuts}
    estimated = {cut: each for cut, each in estimated.items() if len(each) == _AHEAD}
    if not estimated:
        raise MissingDataError(f"This data cannot support estimates of the {model.label} factors.")
    returns = dataset.monthly_returns.reindex(columns=dataset.members)
    fitted = cache(lambda end: _loadings(returns, published.loc[:end]))
    misses = {
        "Estimating": [
            _loadings(returns, pd.concat([published.loc[:cut], each])) - fitted(cut + _AHEAD)
            for cut, each in estimated.items()
        ],
        "Waiting": [fitted(cut) - fitted(cut + _AHEAD) for cut in estimated],
    }
    rmse = {name: np.nanmean(np.square(each), axis=(0, 1)) ** 0.5 for name, each in misses.items()}
    every = pd.concat(estimated.values())[model.loadings]
    actual = published.loc[every.index, model.loadings]
    squares = ((every - actual) ** 2).mean()
    by_factor = {"r2": 1 - squares / actual.var(ddof=0), "monthly_miss": squares**0.5}
    return EstimateBacktest(
        about=provenance(dataset)
        | {"model": options.model, "start": str(every.index[0]), "end": str(every.index[-1])},
        own_measures={name: replace(measure(name), unit=PRECISE) for name in model.loadings}
        | {"alpha_annual": replace(measure("alpha_annual"), unit=FINE_PERCENT)},
        n_forecasts=len(estimated),
        months_ahead=_AHEAD,
        loading_misses=pd.DataFrame(rmse, ["alpha_annual", *model.loadings]).T.rename_axis("case"),
        factor_misses=pd.DataFrame(by_factor).rename(model.labels).rename_axis("factor"),
    )


def _estimated(
    dataset: Dataset, model: FactorSet, assets: Trackers, cut: pd.Period
) -> pd.DataFrame:
    """The months after a cut, from French's files as they stood at it."""
    first, columns = cut - _KNOWN_MONTHS, [each.column for each in model.factors]
    table = extend(
        dataset.data.factors_monthly.loc[first:cut, [*columns, "rf"]],
        dataset.factors(DAILY).loc[first.start_time : cut.end_time, columns],
        assets.between(first.start_time, (cut + _AHEAD).end_time),
    ).monthly.loc[cut + 1 :]
    return model.returns(table).join(table["rf"])


def _loadings(returns: pd.DataFrame, factors: pd.DataFrame) -> np.ndarray:
    """Stocks by annual alpha and the loadings, over the last 60 months of ``factors``."""
    factors = factors.tail(DEFAULT_MONTHS)
    excess = returns.reindex(factors.index).to_numpy() - factors[["rf"]].to_numpy()
    fit = regress(
        pd.DataFrame(excess, factors.index), factors.drop(columns="rf"), min_obs=MIN_MONTHS
    )
    return fit.coefficients.to_numpy() * np.r_[12, np.ones(factors.shape[1] - 1)]
