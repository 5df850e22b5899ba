"""Forecasts of next year's beta."""

import numpy as np
import pandas as pd

# Welch (2022), "Simply Better Market Betas".
WELCH_LIMITS = (-2.0, 4.0)
WELCH_DECAY = 2 / 252
WELCH_MIN_DAYS = 63
# Older days would weigh under 0.00001 of the newest.
WELCH_DAYS = 6 * 252


def welch_beta(returns: pd.DataFrame, market: pd.Series) -> pd.Series:
    """Each column's beta on ``market``, from daily returns on the same rows, oldest first.

    Returns are clipped to between -2 and +4 times the market's, and recent days weigh more.
    A column with under 63 returns in the last year has no forecast.
    """
    days = np.flatnonzero(np.isfinite(market.to_numpy()))
    days = days[days >= len(market) - WELCH_DAYS]
    moves, age = market.to_numpy()[days], len(market) - 1 - days
    limits = np.sort(np.outer(WELCH_LIMITS, moves), axis=0)
    clipped = np.clip(returns.to_numpy().T[:, days], *limits)
    valid = np.isfinite(clipped)
    clipped[~valid] = 0
    # With one factor, five weighted sums are the whole fit, at a third of the cost of `regress`.
    powers = np.exp(-WELCH_DECAY * age)[:, None] * moves[:, None] ** [0, 1, 2]
    (total, x, xx), (y, xy) = (valid @ powers).T, (clipped @ powers[:, :2]).T
    is_trading = valid[:, age < 252].sum(axis=1) >= WELCH_MIN_DAYS
    spread = np.where(is_trading & (total * xx > x**2), total * xx - x**2, np.nan)
    return pd.Series((total * xy - x * y) / spread, returns.columns, name="beta_forecast")


def blume_beta(beta: pd.Series | float) -> pd.Series | float:
    return 2 / 3 * beta + 1 / 3


def vasicek(estimates: pd.Series, std_errors: pd.Series) -> pd.Series:
    """Estimates pulled toward their cross-sectional mean, the imprecise ones most."""
    values, spread = estimates.to_numpy(), estimates.var(ddof=0)
    trust = spread / (spread + std_errors.to_numpy() ** 2)
    return pd.Series(trust * values + (1 - trust) * estimates.mean(), estimates.index)
