"""Factors, tickers and users' files as one table of returns, on the periods that they share."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.estimated import estimated_from, factors_for
from loadstone.data.factors import FACTORS, Factor
from loadstone.data.frequency import months_of
from loadstone.data.provenance import About, estimates_used, own_factors_used, provenance
from loadstone.data.settings import Period, Settings
from loadstone.data.window import in_window
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.readers.options import SeriesReading
from loadstone.research.subjects import Returns, Start, Subject, from_start, subject_of, suited
from loadstone.stats.regression import Regression, regress

_MOST_SERIES = 20


class SeriesOptions(SeriesReading, Start, Period):
    """How to read the series, and which of their periods to use."""


def fit_on(target: pd.Series, others: pd.DataFrame, settings: Settings) -> Regression:
    fit = regress(target, others, errors=settings.error_kind)
    if len(fit.reasons):
        raise InvalidInputError(f"{target.name} cannot be fitted on those: {fit.reasons.iloc[0]}.")
    return fit


def listed(given: Any) -> list[Returns]:
    """Text may name several."""
    names = [
        name
        for each in given
        for name in (re.findall(r"[^\s,;]+", each) if isinstance(each, str) else [each])
    ]
    if not 1 <= len(names) <= _MOST_SERIES:
        raise InvalidInputError(f"Name from 1 to {_MOST_SERIES} factors, stocks or funds.")
    return names


def shared_returns(
    dataset: Dataset | None, names: list[Returns], options: SeriesOptions
) -> tuple[pd.DataFrame, Settings, About, dict[str, str]]:
    """A column for each, on the window's periods that they all have, and how they were taken."""
    series = [
        _factor(dataset, each, options.settings) or subject_of(dataset, each, options)
        for each in names
    ]
    subjects = [each for each in series if isinstance(each, Subject)]
    settings = suited(options.settings, subjects)
    table = pd.concat([_series(dataset, each, settings) for each in series], axis=1, sort=True)
    if table.columns.has_duplicates:
        raise InvalidInputError(f"{table.columns[table.columns.duplicated()][0]} is named twice.")
    shortest, table = table.count().idxmin(), table.dropna()
    months = months_of(table.index)
    if len(table):
        kept, stretched = from_start(months.unique(), settings, options.start)
        last = min(kept[-1], settings.end_month or kept[-1])
        table = table[months.isin(kept[kept <= last])]
        table = table[in_window(table.index, last, stretched)]
    if len(table) < (needed := max(settings.min_obs, len(names) + 2)):
        raise MissingDataError(
            f"These share {len(table)} of the {needed} returns needed in the window; "
            f"{shortest} has the shortest history."
        )
    about = provenance(dataset) | {
        "start": str(months_of(table.index)[0]),
        "end": str(months_of(table.index)[-1]),
        "frequency": settings.frequency,
        "returns": "as given" if dataset is None else "over the risk-free rate",
    }
    if dataset is not None:
        about |= own_factors_used(settings)
        about |= estimates_used(estimated_from(factors_for(dataset, settings).loc[table.index]))
    found = (
        each.findings(pd.period_range(about["start"], about["end"], freq="M")) for each in subjects
    )
    remarks = {"checks": " ".join(filter(None, found))}
    return table.rename_axis(table.index.name or "date"), settings, about, remarks


def nameable_factors(settings: Settings) -> tuple[Factor, ...]:
    """Those that can be named: the model's own, and then any other of French's."""
    return (*settings.factor_model.factors, *FACTORS)


def _factor(dataset: Dataset | None, name: Returns, settings: Settings) -> Factor | None:
    # CMA is also a bank: in capitals, a ticker that the data holds comes first.
    if dataset is None or not isinstance(name, str) or name in dataset.data.securities.index:
        return None
    spelled = name.strip().lower()
    return next((f for f in nameable_factors(settings) if spelled in (f.loading, *f.aliases)), None)


def _series(dataset: Dataset | None, given: Subject | Factor, settings: Settings) -> pd.Series:
    if isinstance(given, Subject) and given.own and dataset is None:
        return given.own.returns(settings.sampling).rename(given.name)
    assert dataset is not None
    table = factors_for(dataset, settings)
    if isinstance(given, Factor):
        alone = replace(settings.factor_model, label="This", factors=(given,))
        return alone.returns(table)[given.loading].rename(given.label)
    risk_free = table["rf"].dropna()
    return (given.returns(settings.sampling, risk_free.index) - risk_free).rename(given.name)
