"""The groups of stocks that are shown apart, because the data has no label for them."""

import pandas as pd

from loadstone.stats.least_squares import Mask
from loadstone.store.market_data import UNCLASSIFIED


def apart_within(sectors: pd.Series) -> pd.Series:
    """The group of each stock that has a sector but no sub-industry."""
    return f"{UNCLASSIFIED} in " + sectors


def is_apart(groups: pd.Index) -> Mask:
    return groups.str.startswith(UNCLASSIFIED)


def named_groups(by_group: pd.Series) -> pd.Series:
    """Without those that are shown apart, unless there are no others."""
    apart = is_apart(by_group.index)
    return by_group if apart.all() else by_group[~apart]
