"""Put series on the same rows, however each spells its dates."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats.least_squares import Floats


def align(
    returns: pd.DataFrame | pd.Series, factors: pd.DataFrame | pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables on the periods they share, oldest first.

    Monthly tables meet on the month, so month-end returns join month-start factors.
    """
    left, right = as_frame(returns), as_frame(factors)
    if not left.index.equals(right.index):
        left, right = _on_shared_periods(left, right)
    if is_dated(left.index) and not left.index.is_monotonic_increasing:
        left, right = left.sort_index(), right.sort_index()
    return left, right


def as_frame(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    return table.to_frame() if isinstance(table, pd.Series) else table


def is_dated(index: pd.Index) -> bool:
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)


def _on_shared_periods(
    left: pd.DataFrame, right: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    left_keys, right_keys = left.index, right.index
    if left_keys.has_duplicates or right_keys.has_duplicates:
        raise InvalidInputError("The returns or the factors hold the same date twice.")
    if is_dated(left_keys) and is_dated(right_keys):
        left_keys, right_keys = _as_days(left_keys), _as_days(right_keys)
        for period in "MD":
            keys = left_keys.to_period(period), right_keys.to_period(period)
            if all(each.is_unique for each in keys):
                left_keys, right_keys = keys
                break
    positions = right_keys.get_indexer(left_keys)
    shared = positions >= 0
    if not shared.any():
        raise InvalidInputError("The returns and the factors have no date in common.")
    left = left[shared]
    return left, right.iloc[positions[shared]].set_axis(left.index)


def _as_days(index: pd.Index) -> pd.DatetimeIndex:
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index.tz_localize(None)


def blank_columns(n_columns: int, n_rows: int) -> Floats:
    """NaN, columns first. Most of the time goes in being given the memory, which threads share."""
    columns = np.empty((n_columns, n_rows))
    with ThreadPoolExecutor(2) as pool:
        for half in np.array_split(columns, 2):
            pool.submit(half.fill, np.nan)
    return columns


def wide_table(
    days: Sequence[np.ndarray], values: Sequence[Floats], names: Sequence[str]
) -> tuple[np.ndarray, Floats, Sequence[str]]:
    """Dates by names, from each name's `day_numbers`, oldest first, and values.

    Each date has a slot for its last values, and one before it for the first of a name's repeats.
    """
    start, end = min(n.min() for n in days if len(n)), max(n.max() for n in days if len(n))

    def slots(own: np.ndarray, numbers: Floats) -> np.ndarray:
        known = own[~np.isnan(numbers)] - start
        return 2 * known + (known != np.append(known[1:], -1))

    is_used = np.zeros(2 * (end - start + 1), dtype=bool)
    for own, numbers in zip(days, values, strict=True):
        is_used[2 * (own - start) + 1] = is_used[slots(own, numbers)] = True
    table, rows = blank_columns(len(names), is_used.sum()), is_used.cumsum() - 1
    for column, own, numbers in zip(table, days, values, strict=True):
        column[rows[slots(own, numbers)][::-1]] = numbers[~np.isnan(numbers)][::-1]
    return (np.flatnonzero(is_used) // 2 + start).astype("M8[D]"), table.T, names
