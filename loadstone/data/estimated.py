"""A model's factors up to the end that was asked for: as published, and then estimated."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.extension import Estimates, columns_by_end, extend
from loadstone.data.factor_tables import completed, published
from loadstone.data.factors import FactorSet
from loadstone.data.frequency import Frequency, months_of
from loadstone.data.settings import Settings
from loadstone.data.trackers import trackers
from loadstone.errors import MissingDataError
from loadstone.stats.tracking import KNOWN_DAYS

ESTIMATED = "is_estimated"
"""The column of a table of factors that marks its estimated rows."""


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
    n_known = days.searchsorted(min(columns_by_end(daily)), side="right")
    return extend(monthly, daily, trackers(dataset, days[max(n_known - 2 * KNOWN_DAYS, 0)]))
