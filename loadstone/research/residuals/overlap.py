"""How much a set of series overlap, and versions of them that do not."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.display.answer import Answer, on_request
from loadstone.display.measures import named
from loadstone.options import several
from loadstone.research.residuals import wording
from loadstone.research.residuals.series import SeriesOptions, fit_on, listed, shared_returns
from loadstone.research.subjects import NAME_OR_FILE, Returns
from loadstone.stats import orthogonal

_TRANSFORMS = {
    "sequential": orthogonal.sequential_transform,
    "symmetric": orthogonal.symmetric_transform,
    "each_on_others": orthogonal.each_on_others_transform,
}


class OverlapOptions(SeriesOptions):
    series: Annotated[Sequence[Returns], several("FILE|NAME", takes_files=True)] = Field(
        default=(), kw_only=False, description="In order; by default the model's factors."
    )
    explain: Annotated[Returns | None, NAME_OR_FILE] = Field(
        default=None, description="A stock or fund to fit on each version."
    )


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


def overlap(dataset: Dataset | None, options: OverlapOptions) -> Overlap:
    """Correlations, variance inflation, and uncorrelated versions of factors or other series."""
    explain = options.explain
    chosen = listed(options.series or options.settings.factor_model.loadings)
    names = [*chosen, *([] if explain is None else [explain])]
    table, settings, about, remarks = shared_returns(dataset, names, options)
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
        fits = {name: fit_on(target, each, settings) for name, each in versions.items()}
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
