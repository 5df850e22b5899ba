"""The public regressions, which first check that a caller's two tables belong together."""

from typing import TypeAlias

import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats import regression, rolling
from loadstone.stats.alignment import align, as_frame
from loadstone.stats.least_squares import Floats
from loadstone.stats.mismatch import check_periods, check_units

Table: TypeAlias = pd.DataFrame | pd.Series


def regress(
    excess_returns: Table,
    factors: Table,
    *,
    errors: str = "ols",
    weights: pd.Series | Floats | None = None,
    lags: int | None = None,
    min_obs: int = 0,
    check: bool = True,
) -> regression.Regression:
    """Regress each column of ``excess_returns`` on ``factors`` and an intercept.

    Parameters
    ----------
    excess_returns, factors
        Periods by series, and periods by factors, in the same unit. They are joined on their
        index. A missing return leaves that period out for that series alone.
    errors
        ``"ols"``, ``"hc3"`` or ``"newey-west"``.
    weights
        One weight per period, for weighted least squares. Periods of weight zero are left out.
    lags
        Newey-West lags; by default floor(4 (n / 100) ** (2 / 9)) for a series of n returns.
    min_obs
        Series with fewer returns get a reason in place of an estimate.
    check
        Whether to refuse tables of different frequencies, or percent beside decimals.

    Returns
    -------
    Regression
        Tables of series by ``alpha`` and the factors' names. Alpha is per period, in the returns'
        unit. A series that cannot be fitted is NaN throughout, and `reasons` says why.
    """
    if check:
        _check(excess_returns, factors)
    return regression.regress(
        excess_returns, factors, errors=errors, weights=weights, lags=lags, min_obs=min_obs
    )


def rolling_regress(
    excess_returns: Table,
    factors: Table,
    window: int | None = 36,
    *,
    min_obs: int | None = None,
    half_life: float | None = None,
    check: bool = True,
) -> rolling.RollingRegression:
    """Regress each column on ``factors`` and an intercept, once for every period.

    Parameters
    ----------
    excess_returns, factors
        As for `regress`. A missing return leaves that period out for that series alone.
    window
        The number of periods in each fit; None takes everything so far. Estimates are NaN until
        a whole window has passed.
    min_obs
        The fewest returns that a window needs: by default two thirds of it, or 24 with no window.
    half_life
        If given, a period's weight halves every so many periods.
    check
        Whether to refuse tables of different frequencies, or percent beside decimals.

    Returns
    -------
    RollingRegression
        Tables of periods by (term, series), each row from that period and those before it. Alpha
        is per period, in the returns' unit. NaN marks a window that cannot be fitted.
    """
    if check:
        _check(excess_returns, factors)
    fits = rolling.rolling_regress(
        excess_returns, factors, window, min_obs=min_obs, half_life=half_life
    )
    n_periods, needed = len(fits.coefficients), fits.windows.min_obs
    if window is not None and needed > window:
        raise InvalidInputError(
            f"A window of {window} periods cannot hold the {needed} returns that min_obs asks for."
        )
    if n_periods < (window or needed):
        remedy = (
            f"window of {window}: shorten it, or pass window=None to use everything so far"
            if window
            else f"{needed} that a fit needs: lower min_obs"
        )
        raise InvalidInputError(
            f"The returns and the factors share {n_periods} periods, fewer than the {remedy}."
        )
    return fits


def _check(returns: Table, factors: Table) -> None:
    check_periods(as_frame(returns), as_frame(factors))
    check_units(*align(returns, factors))
