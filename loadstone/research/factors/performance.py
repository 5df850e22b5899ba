"""What the factors earned."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.estimated import factors_for
from loadstone.data.frequency import MONTHLY, months_of
from loadstone.data.provenance import provenance
from loadstone.data.settings import Period
from loadstone.data.window import Window, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import named
from loadstone.errors import MissingDataError
from loadstone.options import one_of
from loadstone.research.estimates import performance
from loadstone.research.factors import wording
from loadstone.stats.linking import growth


class FactorOptions(Period):
    span: Annotated[str, one_of({"window": "This window", "all": "All history"})] = Field(
        default="window", description="The window, or all of the factors' history up to its end."
    )


class FactorReturns(Answer, words=wording.factors, main_table="performance"):
    performance: pd.DataFrame
    correlations: pd.DataFrame
    growth: pd.DataFrame = on_request()
    drawdowns: pd.DataFrame = on_request()
    colours: list[str] = on_request()

    def chart(self) -> Chart:
        drawn = lines(self.growth, colours=self.colours)
        y = growth_axis(self.growth, "Growth of $1")
        return over_time("Growth of a dollar in each factor", drawn, y)


def factor_returns(dataset: Dataset, options: FactorOptions) -> FactorReturns:
    """What the factors earned, how far they fell, and how they moved together."""
    settings = options.settings
    window = window_of(dataset, settings)
    returns, labels = window.factors, settings.factor_model.labels
    if options.span == "all":
        returns = window.factors_in(factors_for(dataset, settings)).loc[: returns.index[-1]]
    grown, start = growth(returns), months_of(returns.index)[0]
    drawdowns = grown / grown.cummax().clip(lower=1) - 1
    record = performance(returns, window.per_year).assign(
        t=returns.mean() / returns.sem(), max_drawdown=drawdowns.min()
    )
    if settings.sampling is not MONTHLY:
        record.insert(1, "monthly_return_annual", 12 * _monthly_means(dataset, window, start))
    return FactorReturns(
        about=provenance(dataset, window) | {"start": str(start)},
        own_measures=named(labels.values()),
        performance=record.rename(labels).rename_axis("factor"),
        correlations=returns.rename(columns=labels).corr().rename_axis("factor"),
        growth=grown.rename(columns=labels),
        colours=[each.colour for each in settings.factor_model.factors],
        drawdowns=drawdowns.rename(columns=labels),
    )


def _monthly_means(dataset: Dataset, window: Window, start: pd.Period) -> pd.Series | float:
    try:
        table = factors_for(dataset, window.settings.but(frequency=None, months=None))
        return window.factors_in(table).loc[start : window.end].mean()
    except MissingDataError:
        return np.nan
