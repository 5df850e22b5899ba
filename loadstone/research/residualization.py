"""What is left of a series once others are taken out, and how much a set of series overlap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.readers.history import History
from loadstone.research.answer import Answer, page_only, provenance
from loadstone.research.dataset import Dataset
from loadstone.research.estimates import intervals, performance
from loadstone.research.measures import show
from loadstone.research.measures.loadings import FACTOR_LABELS
from loadstone.research.measures.measure import SIGNED_PERCENT, Measure
from loadstone.research.models import MODELS
from loadstone.research.settings import Settings
from loadstone.research.subjects import from_start, subject_of
from loadstone.stats import orthogonal
from loadstone.stats.linking import growth
from loadstone.stats.regression import Regression, regress

Named = str | History
"""A factor (``market``, ``smb``, ``hml``, ``wml``, ``rmw``, ``cma``), a ticker, or a file."""

MAX_SERIES = 20
_ALIASES = {"market": "beta", "mkt": "beta", "mkt-rf": "beta", "mom": "wml", "umd": "wml"}
_TRANSFORMS = {
    "sequential": orthogonal.sequential_transform,
    "symmetric": orthogonal.symmetric_transform,
    "each_on_others": orthogonal.each_on_others_transform,
}
_HIGH_INFLATION = 5
_PLAIN_RETURN = Measure("Return a year", SIGNED_PERCENT)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Residualized(Answer):
    name: str
    n_obs: int
    r2: float
    terms: pd.DataFrame
    versions: pd.DataFrame
    """The mean, volatility and Sharpe ratio of the original and of what is left."""
    residual_returns: pd.DataFrame
    """By period: `original` and `residual`. The residual keeps the intercept."""
    growth: pd.DataFrame = page_only()

    main_table: ClassVar[str] = "residual_returns"

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {"terms": self.terms, "versions": self.versions}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Overlap(Answer):
    n_obs: int
    r2: float
    """Of the explained series, under every version alike; NaN if none was asked for."""
    series_overlap: pd.DataFrame
    """In the order of sequential residualization."""
    correlations: pd.DataFrame
    loadings_by_version: pd.DataFrame
    """The explained series' loadings on each version, and its shares of R²; else empty."""
    transformed: dict[str, pd.DataFrame] = page_only()
    """The returns themselves: `original`, `sequential`, `symmetric` and `each_on_others`."""

    main_table: ClassVar[str] = "series_overlap"


def residualize(
    dataset: Dataset | None,
    series: Named,
    on: str | Sequence[Named],
    settings: Settings,
    *,
    start: str | None = None,
) -> Residualized:
    """``series`` less its fit on others. The intercept stays, so its mean is its own premium."""
    table, about = _returns(dataset, [series, *_listed(on)], settings, start)
    name, others = table.columns[0], table.iloc[:, 1:]
    fit = _fit(table[name], others, settings)
    explained = others.to_numpy() @ fit.coefficients.iloc[0, 1:].to_numpy()
    both = pd.DataFrame({"original": table[name], "residual": table[name] - explained})
    per_year = settings.periods_per_year
    terms = intervals(fit, name, per_year)
    versions = performance(both, per_year).rename(str.capitalize).rename_axis("version")
    before, after = (show("return_annual", each) for each in versions["return_annual"])
    verdict = "more than" if terms.loc["alpha_annual", "p"] < 0.05 else "within what"
    is_over_cash = dataset is not None and name not in list(FACTOR_LABELS.values())[1:]
    earned = "return over cash" if is_over_cash else "return"
    return Residualized(
        own_measures={} if is_over_cash else {"return_annual": _PLAIN_RETURN},
        headline=(
            f"Taking out {', '.join(others.columns)} removes {show('r2', fit.r2.iloc[0])} of the "
            f"variance of {name}, and takes its {earned} from {before} a year to {after}, which "
            f"is {verdict} luck would explain."
        ),
        about=about,
        name=name,
        n_obs=len(table),
        r2=fit.r2.iloc[0],
        terms=terms,
        versions=versions,
        residual_returns=both,
        growth=growth(both),
    )


def overlap(
    dataset: Dataset | None,
    settings: Settings,
    series: str | Sequence[Named] | None = None,
    *,
    explain: Named | None = None,
    start: str | None = None,
) -> Overlap:
    """Correlations, variance inflation and residualized versions; by default of the factors.

    The order of ``series`` is the order of sequential residualization. With ``explain``, that
    series is regressed on each version.
    """
    chosen = _listed(series or settings.factor_model.loadings)
    table, about = _returns(dataset, [*chosen, *([explain] if explain else [])], settings, start)
    own = table.iloc[:, : len(chosen)]
    versions = {"original": own} | {name: own @ each(own) for name, each in _TRANSFORMS.items()}
    per_year, inflation = settings.periods_per_year, orthogonal.variance_inflation(own)
    summary = pd.DataFrame(
        {
            "order": np.arange(len(chosen)) + 1,
            "vif": inflation,
            "return_annual": own.mean() * per_year,
            "sequential_return_annual": versions["sequential"].mean() * per_year,
            "symmetric_return_annual": versions["symmetric"].mean() * per_year,
            "sequential_correlation": own.corrwith(versions["sequential"]),
            "symmetric_correlation": own.corrwith(versions["symmetric"]),
        }
    )
    loadings, r2 = pd.DataFrame(), np.nan
    notes = [f"Sequential order: {', then '.join(own.columns)}. Each loses what comes before it."]
    if explain:
        target = table.iloc[:, -1]
        fits = {name: _fit(target, each, settings) for name, each in versions.items()}
        loadings = pd.DataFrame(
            {f"{n}_loading": f.coefficients.iloc[0, 1:] for n, f in fits.items()}
        )
        loadings["r2_share"], r2 = orthogonal.r2_shares(target, own), fits["original"].r2.iloc[0]
        notes.append(
            f"Every version explains the same {show('r2', r2)} of {target.name}. Residualizing "
            "each series on all the others leaves them correlated, and can inflate the loadings."
        )
    return Overlap(
        headline=_overlap_headline(own.corr(), inflation),
        about=about,
        notes=tuple(notes),
        n_obs=len(table),
        r2=r2,
        series_overlap=summary.rename_axis("series"),
        correlations=own.corr().rename_axis("series"),
        loadings_by_version=loadings.rename_axis("series"),
        transformed=versions,
    )


def _overlap_headline(correlations: pd.DataFrame, inflation: pd.Series) -> str:
    if len(correlations) == 1:
        return f"{inflation.index[0]} has nothing to overlap with: choose two or more series."
    pairs = correlations.where(np.triu(np.ones(correlations.shape, dtype=bool), 1)).stack().dropna()
    first, second = pairs.abs().idxmax()
    verdict = "blurs their loadings" if inflation.max() > _HIGH_INFLATION else "is harmless"
    return (
        f"{first} and {second} overlap most, with a correlation of {pairs[first, second]:.2f}. "
        f"The largest variance inflation is {inflation.max():.2f}, which {verdict}."
    )


def _fit(target: pd.Series, others: pd.DataFrame, settings: Settings) -> Regression:
    fit = regress(target, others, errors=settings.error_kind)
    if len(fit.reasons):
        raise InvalidInputError(f"{target.name} cannot be fitted on those: {fit.reasons.iloc[0]}.")
    return fit


def _listed(names: Named | Sequence[Named]) -> list[Named]:
    if isinstance(names, History):
        return [names]
    listed = re.findall(r"[^\s,;]+", names) if isinstance(names, str) else list(names)
    if not 1 <= len(listed) <= MAX_SERIES:
        raise InvalidInputError(f"Name from 1 to {MAX_SERIES} factors, stocks or funds.")
    return listed


def _returns(
    dataset: Dataset | None, names: list[Named], settings: Settings, start: str | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A column for each, on the window's periods that they all have, and the answer's `about`."""
    table = pd.concat([_series(dataset, each, settings) for each in names], axis=1, sort=True)
    if table.columns.has_duplicates:
        raise InvalidInputError(f"{table.columns[table.columns.duplicated()][0]} is named twice.")
    shortest, table = table.count().idxmin(), table.dropna()
    months = table.index.to_period("M") if settings.is_daily else table.index
    if len(table):
        kept, stretched = from_start(months.unique(), settings, start)
        last = min(kept[-1], pd.Period(settings.end or kept[-1], "M"))
        table = table[months.isin(kept[(kept <= last) & (kept > last - stretched.months)])]
    if len(table) < (needed := max(settings.min_obs, len(names) + 2)):
        raise MissingDataError(
            f"These share {len(table)} of the {needed} returns needed in the window; "
            f"{shortest} has the shortest history."
        )
    return table.rename_axis("date" if settings.is_daily else "month"), provenance(dataset) | {
        "start": str(table.index[0])[:7],
        "end": str(table.index[-1])[:7],
        "frequency": settings.frequency,
        "errors": settings.error_kind,
        "returns": "as given" if dataset is None else "over the risk-free rate",
    }


def _series(dataset: Dataset | None, name: Named, settings: Settings) -> pd.Series:
    if dataset is None:
        if settings.is_daily:
            raise MissingDataError("Daily returns need market data: choose monthly returns.")
        subject = subject_of(None, name)
        return subject.monthly.rename(subject.name)
    table = dataset.factors(settings.frequency)
    if isinstance(name, str):
        factor = _ALIASES.get(name.strip().lower(), name.strip().lower())
        # CMA is also a bank: in capitals, a ticker that the data holds comes first.
        if factor in FACTOR_LABELS and name not in dataset.data.securities.index:
            models = (settings.factor_model, *MODELS.values())
            model = next(each for each in models if factor in each.loadings)
            return model.factors(table)[factor].rename(FACTOR_LABELS[factor])
    subject, risk_free = subject_of(dataset, name), table["rf"].dropna()
    own = subject.daily(risk_free.index) if settings.is_daily else subject.monthly
    return (own - risk_free).rename(subject.name)
