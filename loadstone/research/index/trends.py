"""The loadings of sectors and sub-industries through time."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import last_days_of
from loadstone.data.membership import changing_universe, held_on, labels, monthly_sectors, universe
from loadstone.data.settings import (
    Settings,
)
from loadstone.data.window import window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import SERIES_COLOURS, Chart, axis, reference_rules
from loadstone.display.figures.series import lines, over_time
from loadstone.display.measures import measure
from loadstone.research.index import wording
from loadstone.research.index.groups import LEVELS, IndustryOptions, industries, stock_weights
from loadstone.research.index.panel import rolling_panel
from loadstone.store.market_data import UNCLASSIFIED

# A mean of the few stocks that happen to have a market value would not be the group's.
_LEAST_WEIGHTED = 0.8


class Trends(Answer, words=wording.trends, main_table="trends", is_table=True):
    trends: pd.DataFrame
    """Months by groups, the highest now first. The last row is what `industries` gives."""
    lacks_leavers: bool = on_request()
    coverage: pd.Series = on_request()
    """By month: the share of the groups' members that have an estimate."""

    def chart(self) -> Chart:
        """With more groups than colours, only the highest and the lowest are drawn."""
        table, factor, half = self.trends, self.about["factor"], len(SERIES_COLOURS) // 2
        if table.shape[1] > len(SERIES_COLOURS):
            table = table[[*table.columns[:half], *table.columns[-half:]]]
        rules = reference_rules("y", factor)
        return over_time("Each group through time", lines(table), axis(factor), rules, height=340)


def trends(dataset: Dataset, options: IndustryOptions) -> Trends:
    """The mean loading of sectors or sub-industries at each month's end, among its members then."""
    settings, now = options.settings, industries(dataset, options)
    factor, levels = now.about["factor"], now.groups["level"]
    # Stocks that are shown apart for want of a label are no group with a past.
    is_named = ~levels.index.str.startswith(UNCLASSIFIED)
    levels = levels[is_named | ~is_named.any()].map({label: n for n, label in LEVELS.items()})
    inside = {name: group_members(dataset, settings, level, name) for name, level in levels.items()}
    tickers = pd.Index(sorted({ticker for each in inside.values() for ticker in each}))
    values = rolling_panel(dataset, settings, tickers)[factor]
    weights = stock_weights(dataset, options.weights)
    table = pd.DataFrame({name: group_mean(values, each, weights) for name, each in inside.items()})
    # Up to today, the last window starts in the middle of a month, which the panel's never do.
    table.loc[window_of(dataset, settings).end] = now.groups.loc[levels.index, factor]
    kind = changing_universe(dataset, settings)
    table = table[table.notna().any(axis=1).cummax()]
    return Trends(
        about=now.about | {"months": settings.months, "universe": kind},
        own_measures={name: replace(measure(factor), label=name) for name in table},
        trends=table,
        coverage=_coverage(values, inside.values()).reindex(table.index).dropna(),
        lacks_leavers=kind == "then" and "industry" in set(levels) and _has_unplaced(dataset),
    )


def group_members(dataset: Dataset, settings: Settings, level: str, name: str) -> pd.DataFrame:
    """Months by whoever was ever in a sector or sub-industry. The last has the table's stocks."""
    months = dataset.months[dataset.months <= window_of(dataset, settings).end]
    held = held_on(dataset, settings, last_days_of(months)).set_axis(months)
    if level == "sector":
        is_named = pd.DataFrame(_sector_names(dataset) == name, *monthly_sectors(dataset).axes)
        is_named = is_named.reindex(months, columns=held.columns, fill_value=False)
    else:
        is_named = labels(dataset, None)[level].reindex(held.columns) == name
    now = universe(dataset, settings)
    tickers = held.columns.union(now.index)
    inside = np.zeros((len(months), len(tickers)), dtype=bool)
    inside[:, tickers.get_indexer(held.columns)] = held.to_numpy() & is_named.to_numpy()
    inside[-1] = tickers.isin(now.index[now[level] == name])
    return pd.DataFrame(inside, months, tickers).loc[:, inside.any(axis=0)]


@remembered
def _sector_names(dataset: Dataset) -> np.ndarray:
    """`monthly_sectors` as one array, since pandas compares text a column at a time."""
    return monthly_sectors(dataset).to_numpy()


def group_mean(values: pd.DataFrame, inside: pd.DataFrame, weights: pd.DataFrame) -> pd.Series:
    """By month. All three tables are months by tickers."""
    values = values[inside.columns].where(inside.reindex(values.index))
    weights = weights.reindex_like(values).where(values.notna())
    mean = (values * weights).sum(axis=1, min_count=1) / weights.sum(axis=1)
    return mean.where(weights.count(axis=1) >= _LEAST_WEIGHTED * values.count(axis=1))


def _coverage(values: pd.DataFrame, groups: Collection[pd.DataFrame]) -> pd.Series:
    n_fitted = sum((each & values[each.columns].notna()).sum(axis=1) for each in groups)
    return n_fitted / sum(each.sum(axis=1) for each in groups)


def _has_unplaced(dataset: Dataset) -> bool:
    spells = dataset.data.membership
    leavers = [] if spells is None else spells["ticker"][spells["end"].notna()]
    known = labels(dataset, None)["industry"].reindex(leavers).fillna(UNCLASSIFIED)
    return bool((known == UNCLASSIFIED).any())
