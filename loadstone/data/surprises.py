"""Macro surprises, and the returns that are timed to match them."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS
from loadstone.errors import MissingDataError
from loadstone.stats.risk import macro
from loadstone.stats.risk.macro import Surprises

_LEAST_COVERAGE = 0.75


@remembered
def surprises(dataset: Dataset) -> Surprises:
    series = dataset.data.macro
    found = None if series is None or not series.count().any() else macro.macro_surprises(series)
    if found is None or found.table.empty:
        raise MissingDataError(
            "This needs FRED's macro series, which this data lacks: "
            "refresh from a source that has them."
        )
    return found


@remembered
def macro_returns(dataset: Dataset) -> pd.DataFrame:
    """Everything's monthly returns, timed as the surprises are."""
    returns = dataset.monthly_returns
    if not (surprises(dataset).is_averaged and dataset.has_daily_prices):
        return returns
    averaged = macro.monthly_changes(dataset.data.prices, is_averaged=True).reindex(returns.index)
    # Those without daily prices have no averages, and so no returns here.
    averaged = averaged.reindex(columns=returns.columns)
    return averaged.where(returns.notna() & returns.shift().notna())


def surprise_window(dataset: Dataset, end: pd.Period, n_months: int) -> pd.DataFrame:
    """The last ``n_months`` up to ``end`` that have every series, apart from any patchy one."""
    finished = dataset.monthly_returns.index[1:]
    table = surprises(dataset).table.reindex(finished[finished <= end])
    recent = table.dropna(how="all").iloc[-max(n_months, DEFAULT_MONTHS) :]
    is_usable = (recent.notna().mean() >= _LEAST_COVERAGE) & (recent.std() > 0)
    table = table.loc[:, is_usable].dropna().iloc[-n_months:]
    if len(table) < MIN_MONTHS or table.empty:
        raise MissingDataError(
            f"Macro sensitivities need {MIN_MONTHS} months of both prices and FRED's series, "
            f"and this data has fewer up to {end}."
        )
    return table
