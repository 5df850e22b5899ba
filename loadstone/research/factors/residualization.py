"""What is left of a series once others are taken out, and how much a set of series overlap."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.estimated import estimated_from, factors_for
from loadstone.data.factors import FACTORS, MARKET, Factor
from loadstone.data.frequency import months_of
from loadstone.data.provenance import About, estimates_used, own_factors_used, provenance
from loadstone.data.settings import Fit, Period, Settings
from loadstone.data.window import in_window
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import Measure, named
from loadstone.display.measures.measure import SIGNED_PERCENT
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import several
from loadstone.palette import GREY, VERMILION
from loadstone.readers.options import SeriesReading
from loadstone.research.estimates import intervals, performance
from loadstone.research.factors import wording
from loadstone.research.subjects import (
    NAME_OR_FILE,
    Returns,
    Start,
    Subject,
    from_start,
    subject_of,
    suited,
)
from loadstone.stats import orthogonal
from loadstone.stats.linking import growth
from loadstone.stats.regression import Regression, regress

MAX_SERIES = 20
_TRANSFORMS = {
    "sequential": orthogonal.sequential_transform,
    "symmetric": orthogonal.symmetric_transform,
    "each_on_others": orthogonal.each_on_others_transform,
}


class ResidualOptions(SeriesReading, Start, Fit):
    series: Annotated[Returns, NAME_OR_FILE] = Field(
        kw_only=False, description="A factor, a ticker, or a file of prices or returns."
    )
    on: Annotated[Returns | Sequence[Returns], several("FILE|NAME", takes_files=True)] = Field(
        default=("market",), kw_only=False, description="What to take out of it."
    )


class OverlapOptions(SeriesReading, Start, Period):
    series: Annotated[Sequence[Returns], several("FILE|NAME", takes_files=True)] = Field(
        default=(), kw_only=False, description="In order; by default the model's factors."
    )
    explain: Annotated[Returns | None, NAME_OR_FILE] = Field(
        default=None, description="A stock or fund to fit on each version."
    )


class Residualized(Answer, words=wording.residualized, main_table="residual_returns"):
    name: str
    n_obs: int
    r2: float
    terms: pd.DataFrame
    versions: pd.DataFrame
    """The mean, volatility and Sharpe ratio of the original and of what is left."""
    residual_returns: pd.DataFrame
    """By period: `original` and `residual`. The residual keeps the intercept."""
    growth: pd.DataFrame = on_request()
    is_over_cash: bool = on_request()

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {"terms": self.terms, "versions": self.versions}

    def chart(self) -> Chart:
        labels = {"original": self.name, "residual": "What is left"}
        y = growth_axis(self.growth, "Growth of $1" + ", over cash" * self.is_over_cash)
        drawn = lines(self.growth, labels, [GREY, VERMILION])
        return over_time("The series, and what is left of it", drawn, y, height=250)


class Overlap(Answer, words=wording.overlap, main_table="series_overlap"):
    n_obs: int
    r2: float
    """Of the explained series, under every version alike; NaN if none was asked for."""
    series_overlap: pd.DataFrame
    """In the order of sequential residualization."""
    correlations: pd.DataFrame
    loadings_by_version: pd.DataFrame
    """The explained series' loadings on each version, and its shares of R²; else empty."""
    explained: str | None = on_request()


def residualize(dataset: Dataset | None, options: ResidualOptions) -> Residualized:
    """What is left of a stock, fund or factor once others are taken out, with its own premium."""
    names = [options.series, *_listed(options.on)]
    table, settings, about, remarks = _returns(dataset, names, options)
    per_year = settings.sampling.per_year
    name, others = table.columns[0], table.iloc[:, 1:]
    fit = _fit(table[name], others, settings)
    explained = others.to_numpy() @ fit.coefficients.iloc[0, 1:].to_numpy()
    both = pd.DataFrame({"original": table[name], "residual": table[name] - explained})
    long_short = [f.label for f in _factors(settings) if not (f.fund or f == MARKET)]
    is_over_cash = dataset is not None and name not in long_short
    plain = {} if is_over_cash else {"return_annual": Measure("Return a year", SIGNED_PERCENT)}
    return Residualized(
        about=about | {"errors": settings.error_kind},
        remarks=remarks,
        own_measures=named(others.columns) | plain,
        name=name,
        n_obs=len(table),
        r2=fit.r2.iloc[0],
        terms=intervals(fit, name, per_year),
        versions=performance(both, per_year).rename(str.capitalize).rename_axis("version"),
        residual_returns=both,
        growth=growth(both),
        is_over_cash=is_over_cash,
    )


def overlap(dataset: Dataset | None, options: OverlapOptions) -> Overlap:
    """Correlations, variance inflation, and uncorrelated versions of factors or other series."""
    explain = options.explain
    chosen = _listed(options.series or options.settings.factor_model.loadings)
    names = [*chosen, *([] if explain is None else [explain])]
    table, settings, about, remarks = _returns(dataset, names, options)
    own = table.iloc[:, : len(chosen)]
    versions = {"original": own} | {name: own @ each(own) for name, each in _TRANSFORMS.items()}
    per_year = settings.sampling.per_year
    summary = pd.DataFrame(
        {
            "order": np.arange(len(chosen)) + 1,
            "vif": orthogonal.variance_inflation(own),
            "return_annual": own.mean() * per_year,
            "sequential_return_annual": versions["sequential"].mean() * per_year,
            "symmetric_return_annual": versions["symmetric"].mean() * per_year,
            "sequential_correlation": own.corrwith(versions["sequential"]),
            "symmetric_correlation": own.corrwith(versions["symmetric"]),
        }
    )
    loadings, r2 = pd.DataFrame(), np.nan
    if explain is not None:
        target = table.iloc[:, -1]
        fits = {name: _fit(target, each, settings) for name, each in versions.items()}
        loadings = pd.DataFrame(
            {f"{n}_loading": f.coefficients.iloc[0, 1:] for n, f in fits.items()}
        )
        loadings["r2_share"], r2 = orthogonal.r2_shares(target, own), fits["original"].r2.iloc[0]
    return Overlap(
        remarks=remarks,
        about=about,
        own_measures=named(own.columns),
        explained=None if explain is None else table.columns[-1],
        n_obs=len(table),
        r2=r2,
        series_overlap=summary.rename_axis("series"),
        correlations=own.corr().rename_axis("series"),
        loadings_by_version=loadings.rename_axis("series"),
    )


def _fit(target: pd.Series, others: pd.DataFrame, settings: Settings) -> Regression:
    fit = regress(target, others, errors=settings.error_kind)
    if len(fit.reasons):
        raise InvalidInputError(f"{target.name} cannot be fitted on those: {fit.reasons.iloc[0]}.")
    return fit


def _listed(given: Any) -> list[Returns]:
    """Text may name several."""
    listed = [
        name
        for each in given
        for name in (re.findall(r"[^\s,;]+", each) if isinstance(each, str) else [each])
    ]
    if not 1 <= len(listed) <= MAX_SERIES:
        raise InvalidInputError(f"Name from 1 to {MAX_SERIES} factors, stocks or funds.")
    return listed


def _returns(
    dataset: Dataset | None, names: list[Returns], options: ResidualOptions | OverlapOptions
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


def _factors(settings: Settings) -> tuple[Factor, ...]:
    """Those that can be named: the model's own, and then any other of French's."""
    return (*settings.factor_model.factors, *FACTORS)


def _factor(dataset: Dataset | None, name: Returns, settings: Settings) -> Factor | None:
    # CMA is also a bank: in capitals, a ticker that the data holds comes first.
    if dataset is None or not isinstance(name, str) or name in dataset.data.securities.index:
        return None
    spelled = name.strip().lower()
    return next((f for f in _factors(settings) if spelled in (f.loading, *f.aliases)), None)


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
