"""Quantiles of many short rows, over which `np.nanquantile` takes many times as long."""

import numpy as np

from loadstone.stats.least_squares import Floats


def row_quantiles(rows: Floats, share: float = 0.5) -> Floats:
    """Of each row, as a column. Gaps do not count."""
    place = share * (rows.shape[1] - 1 - np.isnan(rows).sum(axis=1, keepdims=True))
    ordered, each = np.sort(rows), np.arange(len(rows))[:, None]
    below, above = ordered[each, place.astype(int)], ordered[each, np.ceil(place).astype(int)]
    return below + place % 1 * (above - below)
