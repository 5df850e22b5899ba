"""Signs that a caller's returns and factors do not belong in one regression."""

import re

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats.alignment import is_dated
from loadstone.stats.least_squares import Floats, numbers
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of

_UNLESS_MEANT = "If this is what you mean, pass check=False."
_RETURN_NAME = re.compile(r"(?i)(mkt|rm|market)(.?rf)?|beta|smb5?|hml|wml|mom|umd|rmw|cma|spy")
_FEWEST_DATES = 8
_MID_MONTH = range(8, 23)


def check_periods(returns: pd.DataFrame, factors: pd.DataFrame) -> None:
    """Judged on the rows that hold numbers: subtracting a daily rate pads weekly returns."""
    if not (is_dated(returns.index) and is_dated(factors.index)):
        return
    has_return = np.isfinite(numbers(returns, "returns"))
    any_return = has_return.any(axis=1)
    all_factors = np.isfinite(numbers(factors, "factors")).all(axis=1)
    subjects = {}
    if not (returns.index.equals(factors.index) and (any_return == all_factors).all()):
        subjects["The returns"] = any_return
    # In a table of many series, only one with no two returns in a row can be coarser than the rest.
    for column in np.flatnonzero(~(has_return[1:] & has_return[:-1]).any(axis=0)):
        if has_return[:, column].sum() >= _FEWEST_DATES:
            subjects[f"The returns of {returns.columns[column]}"] = has_return[:, column]
    for subject, rows in subjects.items():
        own, theirs = returns.index[rows], factors.index[all_factors]
        if min(len(own), len(theirs)) < 3:
            continue
        if (sampling := sampling_of(own)) != (other := sampling_of(theirs)):
            raise InvalidInputError(
                f"{subject} are {sampling} and the factors are {other}: compound the finer ones "
                f"to the same periods first. {_UNLESS_MEANT}"
            )
        if sampling == "monthly" and _is_mid_month(own) != _is_mid_month(theirs):
            raise InvalidInputError(
                "Only one of the returns and the factors is dated mid-month, so their months "
                f"differ: use month-end prices for both. {_UNLESS_MEANT}"
            )


def _is_mid_month(dates: pd.Index) -> bool:
    return isinstance(dates, pd.DatetimeIndex) and int(np.median(dates.day)) in _MID_MONTH


def check_units(returns: pd.DataFrame, factors: pd.DataFrame) -> None:
    """Of aligned tables. Size alone proves nothing: bills in percent look like stocks in decimals.

    One side must lose over 100% repeatedly, as no decimal return can, and must then be shown to
    be a return all the same: by a factor's name, or by a beta that is ordinary once rescaled.
    """
    left, right = numbers(returns, "returns"), numbers(factors, "factors")
    left_percent, right_percent = _could_be_percent(left), _could_be_percent(right)
    if not (left_percent.any() or right_percent.any()):
        return
    sampling = sampling_of(returns.index) if is_dated(returns.index) else "monthly"
    per_year = PERIODS_PER_YEAR.get(sampling, 12)
    for name, factor, is_percent in zip(factors.columns, right.T, right_percent, strict=True):
        is_named = bool(_RETURN_NAME.fullmatch(str(name).strip()))
        if is_percent and not left_percent.any():
            typical = pd.DataFrame(left).mean(axis=1).to_numpy()
            if _could_be_decimal(typical, per_year) and _follows(typical, factor, 100, is_named):
                raise InvalidInputError(
                    f"The factor {name} looks like percent and the returns like decimals, so its "
                    f"loadings would be 100 times too small: use one unit. {_UNLESS_MEANT}"
                )
        elif left_percent.any() and _could_be_decimal(factor, per_year):
            first = int(left_percent.argmax())
            is_certain = is_named and not right_percent.any()
            if is_certain or _follows(left[:, first], factor, 0.01, is_named):
                raise InvalidInputError(
                    f"The returns of {returns.columns[first]} look like percent and the factor "
                    f"{name} like decimals, so its loading would be 100 times too large: use one "
                    f"unit. {_UNLESS_MEANT}"
                )


def _could_be_percent(values: Floats) -> np.ndarray:
    """For each column: repeated losses beyond -1, none beyond -100, and no level of its own."""
    is_beyond = values < -1
    if not is_beyond.any():
        return np.zeros(values.shape[1], dtype=bool)
    has_gains = (values > 0).sum(axis=0) > is_beyond.sum(axis=0) / 3
    return (is_beyond.sum(axis=0) >= 2) & has_gains & ~(values < -100).any(axis=0)


def _could_be_decimal(values: Floats, per_year: int) -> bool:
    """With a volatility and a mean of under 120% a year."""
    known = values[np.isfinite(values)]
    return len(known) > 2 and max(known.std() * per_year**0.5, known.mean() * per_year) < 1.2


def _follows(series: Floats, factor: Floats, rescale: float, is_named: bool) -> bool:
    """Whether the series clearly moves with the factor, by an ordinary beta once rescaled."""
    both = np.isfinite(series) & np.isfinite(factor)
    series, factor, n = series[both], factor[both], both.sum()
    if n < _FEWEST_DATES or not np.ptp(series) or not np.ptp(factor):
        return False
    correlation = np.corrcoef(series, factor)[0, 1]
    beta = rescale * correlation * series.std() / factor.std()
    if is_named:
        return abs(correlation) * n**0.5 > 2 and 0.25 < abs(beta) < 5
    # Not z-scores, not levels that persist, and not changes in the VIX, which move against stocks.
    is_score = abs(factor.std() - 1) < 2 / n**0.5
    persists = np.corrcoef(factor[1:], factor[:-1])[0, 1] > 0.4
    return not (is_score or persists) and correlation > max(0.4, 3 / n**0.5) and 0.3 < beta < 4
