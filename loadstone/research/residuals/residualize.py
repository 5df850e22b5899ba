"""What is left of a series once others are taken out."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MARKET
from loadstone.data.settings import Fit
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import Measure, named
from loadstone.display.measures.measure import SIGNED_PERCENT
from loadstone.options import several
from loadstone.palette import GREY, VERMILION
from loadstone.research.estimates import intervals, performance
from loadstone.research.residuals import wording
from loadstone.research.residuals.series import (
    SeriesOptions,
    fit_on,
    listed,
    nameable_factors,
    shared_returns,
)
from loadstone.research.subjects import NAME_OR_FILE, Returns
from loadstone.stats.linking import growth


class ResidualOptions(SeriesOptions, Fit):
    series: Annotated[Returns, NAME_OR_FILE] = Field(
        kw_only=False, description="A factor, a ticker, or a file of prices or returns."
    )
    on: Annotated[Returns | Sequence[Returns], several("FILE|NAME", takes_files=True)] = Field(
        default=("market",), kw_only=False, description="What to take out of it."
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


def residualize(dataset: Dataset | None, options: ResidualOptions) -> Residualized:
    """What is left of a stock, fund or factor once others are taken out, with its own premium."""
    names = [options.series, *listed(options.on)]
    table, settings, about, remarks = shared_returns(dataset, names, options)
    per_year = settings.sampling.per_year
    name, others = table.columns[0], table.iloc[:, 1:]
    fit = fit_on(table[name], others, settings)
    explained = others.to_numpy() @ fit.coefficients.iloc[0, 1:].to_numpy()
    both = pd.DataFrame({"original": table[name], "residual": table[name] - explained})
    long_short = [f.label for f in nameable_factors(settings) if not (f.fund or f == MARKET)]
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
