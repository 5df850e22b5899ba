"""The loadings of sectors and sub-industries through time."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import last_days_of
from loadstone.data.membership import changing_universe, held_on, labels, monthly_sectors, universe
from loadstone.data.settings import Settings
from loadstone.data.window import window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import SERIES_COLOURS, Chart, axis, reference_rules
from loadstone.display.figures.series import lines, over_time
from loadstone.research.index.panel import rolling_panel
from loadstone.research.industries import wording
from loadstone.research.industries.comparison import LEVELS, IndustryOptions, industries
from loadstone.research.industries.unplaced import named_groups
from loadstone.research.weights import stock_weights
from loadstone.stats.cross_section import group_means
from loadstone.stats.least_squares import Floats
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
        table, half = self.trends, len(SERIES_COLOURS) // 2
        factor = self.measures[self.about["factor"]]
        if table.shape[1] > len(SERIES_COLOURS):
            table = table[[*table.columns[:half], *table.columns[-half:]]]
        rules = reference_rules("y", factor)
        return over_time("Each group through time", lines(table), axis(factor), rules, height=340)


def trends(dataset: Dataset, options: IndustryOptions) -> Trends:
    """The mean loading of sectors or sub-industries at each month's end, among its members then."""
    settings, now = options.settings, industries(dataset, options)
    factor, levels = now.about["factor"], now.groups["level"]
    # Stocks that are shown apart for want of a label are no group with a past.
    levels = named_groups(levels).map({label: n for n, label in LEVELS.items()})
    inside = {name: group_members(dataset, settings, level, name) for name, level in levels.items()}
    tickers = pd.Index(
        sorted({ticker for each in inside.values() for ticker in each.columns.tolist()})
    )
    values = rolling_panel(dataset, settings, tickers)[factor]
    weights = stock_weights(dataset, options.weights)
    table = pd.DataFrame({name: group_mean(values, each, weights) for name, each in inside.items()})
    # Up to today, the last window starts in the middle of a month, which the panel's never do.
    table.loc[window_of(dataset, settings).end] = now.groups.loc[levels.index, factor]
    kind = changing_universe(dataset, settings)
    table = table[table.notna().any(axis=1).cummax()]
    return Trends(
        about=now.about | {"months": settings.months, "universe": kind},
        own_measures={**now.own_measures}
        | {name: replace(now.measures[factor], label=name) for name in table},
        trends=table,
        coverage=_coverage(values, inside.values()).reindex(table.index).dropna(),
        lacks_leavers=kind == "then" and "industry" in set(levels) and _has_unplaced(dataset),
    )


def group_members(dataset: Dataset, settings: Settings, level: str, name: str) -> pd.DataFrame:
    """Months by whoever was ever in a sector or sub-industry. The last has the table's stocks."""
    whose = Settings(end=settings.end, universe=settings.universe)
    codes, names = _groups_held(dataset, whose, level, window_of(dataset, settings).end)
    inside = codes.to_numpy() == (names.index(name) if name in names else len(names))
    was_inside = inside.any(axis=0)
    return pd.DataFrame(inside[:, was_inside], codes.index, codes.columns[was_inside])


@remembered
def _groups_held(
    dataset: Dataset, settings: Settings, level: str, end: pd.Period
) -> tuple[pd.DataFrame, list[str]]:
    """Months by tickers: the place of each one's group in the list, or -1 outside the index."""
    months, now = dataset.months[dataset.months <= end], universe(dataset, settings)
    held = held_on(dataset, settings, last_days_of(months))
    tickers = held.columns.union(now.index)
    if level == "sector":
        named = monthly_sectors(dataset).reindex(months, columns=tickers).to_numpy()
    else:
        named = labels(dataset, None)[level].reindex(tickers).to_numpy()
    groups = np.where(held.reindex(columns=tickers, fill_value=False).to_numpy(), named, np.nan)
    groups[-1] = now[level].reindex(tickers)
    codes, names = pd.factorize(groups.ravel())
    return pd.DataFrame(codes.reshape(groups.shape), months, tickers), list(names)


def group_mean(values: pd.DataFrame, inside: pd.DataFrame, weights: pd.DataFrame) -> pd.Series:
    """By month. All three tables are months by tickers."""
    own = _inside(values, inside)
    shares = weights.reindex(values.index, columns=inside.columns).to_numpy()
    has_value = np.isfinite(own)
    counts = has_value & np.isfinite(shares)
    mean = group_means(own, np.where(counts, 0, -1), 1, shares)[:, 0]
    is_enough = counts.sum(axis=1) >= _LEAST_WEIGHTED * has_value.sum(axis=1)
    return pd.Series(np.where(is_enough, mean, np.nan), values.index)


def _inside(values: pd.DataFrame, inside: pd.DataFrame) -> Floats:
    is_inside = inside.reindex(values.index, fill_value=False).to_numpy()
    return np.where(is_inside, values.reindex(columns=inside.columns).to_numpy(), np.nan)


def _coverage(values: pd.DataFrame, groups: Collection[pd.DataFrame]) -> pd.Series:
    n_fitted = sum(np.isfinite(_inside(values, each)).sum(axis=1) for each in groups)
    return pd.Series(n_fitted, values.index) / sum(each.sum(axis=1) for each in groups)


def _has_unplaced(dataset: Dataset) -> bool:
    spells = dataset.data.membership
    leavers = [] if spells is None else spells["ticker"][spells["end"].notna()]
    known = labels(dataset, None)["industry"].reindex(leavers).fillna(UNCLASSIFIED)
    return bool((known == UNCLASSIFIED).any())
