"""Put returns and factors on the same rows, however each spells its dates."""

import pandas as pd

from loadstone.errors import InvalidInputError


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
