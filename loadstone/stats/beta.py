"""Forecasts of next year's beta."""

from typing import TypeVar

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats

Betas = TypeVar("Betas", float, Floats, pd.Series)

# Welch (2022), "Simply Better Market Betas".
WELCH_LIMITS = (-2.0, 4.0)
WELCH_DECAY = 2 / 252
FORECAST_DAYS, LEAST_DAYS = 6 * 252, 63
FORECAST_COLUMNS = ["beta_forecast", "beta_forecast_low", "beta_forecast_high"]
HALF_LIVES = (63, 378)
_MOST_GEARING = 2
_VOLATILITY_HALF_LIFE, _LEAST_VOLATILITY, _CALM_POWER = 10, 0.002, 1.5
# Fitted to the 80th percentile of past misses.
_MARGIN, _NOISE_POWER, _VOLATILITY_POWER = 0.335, 0.55, 0.2


def market_volatility(market: pd.Series) -> Floats:
    """Each day's, from the squared returns up to it."""
    variance = (market**2).ewm(halflife=_VOLATILITY_HALF_LIFE).mean().to_numpy()
    return np.fmax(np.sqrt(variance), _LEAST_VOLATILITY)


def clipped(returns: Floats, market: Floats) -> Floats:
    """Days by stocks, held between -2 and +4 times the market's return of the day.

    Those limits would cut into the very beta of a leveraged or inverse fund. So a series whose
    plain slope is under -1 or over 3 has them centred on that slope, in place of on 1.
    """
    moves, is_known = np.nan_to_num(market), np.isfinite(returns)
    gearing = moves @ np.where(is_known, returns, 0) / (moves**2 @ is_known).clip(1e-12) - 1
    limited, is_geared = _welch_clipped(returns, market), np.abs(gearing) > _MOST_GEARING
    extra = np.outer(market, gearing[is_geared])
    limited[:, is_geared] = extra + _welch_clipped(returns[:, is_geared] - extra, market)
    return limited


def _welch_clipped(returns: Floats, market: Floats) -> Floats:
    low, high = np.sort(np.outer(WELCH_LIMITS, market), axis=0)
    return np.clip(returns, low[:, None], high[:, None])


def forecast_weights(market: pd.Series) -> Floats:
    """Half-lives by days. Calm days weigh more, so that a crisis does not decide the next year."""
    age = np.arange(len(market))[::-1]
    return 0.5 ** (age / np.array(HALF_LIVES)[:, None]) / market_volatility(market) ** _CALM_POWER


def forecast_beta(returns: pd.DataFrame, market: pd.Series) -> pd.DataFrame:
    """Each column's `beta_forecast` on ``market``, and the `_low` and `_high` of its 80% interval.

    Both hold daily returns on the same rows, oldest first. The forecast is the mean of two
    weighted slopes of clipped returns, one quick to change and one slow. A column with under 63
    returns in the last year has none.
    """
    returns, market = returns.iloc[-FORECAST_DAYS:], market.iloc[-FORECAST_DAYS:]
    limited = clipped(returns.to_numpy(), market.to_numpy())
    beta = _slopes(limited, market, forecast_weights(market)).mean(axis=0)
    moves = market.to_numpy()[-252:]
    recent = returns.iloc[-252:]
    own = np.abs(recent.to_numpy() - np.outer(moves, beta))
    with np.errstate(invalid="ignore"):
        noise = np.nansum(own, axis=0) / (np.nan_to_num(np.abs(moves)) @ np.isfinite(own))
    volatility = recent.std().to_numpy() * 252**0.5
    margin = _MARGIN * noise**_NOISE_POWER * volatility**_VOLATILITY_POWER
    ends = np.column_stack([beta, beta - margin, beta + margin])
    return pd.DataFrame(ends, returns.columns, FORECAST_COLUMNS)


def welch_beta(returns: pd.DataFrame, market: pd.Series) -> pd.Series:
    """Welch's own estimator, which weighs days by their age alone."""
    returns, market = returns.iloc[-FORECAST_DAYS:], market.iloc[-FORECAST_DAYS:]
    weights = np.exp(-WELCH_DECAY * np.arange(len(market))[None, ::-1])
    limited = _welch_clipped(returns.to_numpy(), market.to_numpy())
    return pd.Series(_slopes(limited, market, weights)[0], returns.columns)


def _slopes(values: Floats, market: pd.Series, weights: Floats) -> Floats:
    """A row of slopes for each row of weights. It fills the gaps in ``values``."""
    valid, moves = np.isfinite(values), np.nan_to_num(market.to_numpy())
    values[~valid] = 0
    # With one factor, five weighted sums are the whole fit, at a third of the cost of `regress`.
    powers = np.vstack([weights, weights * moves, weights * moves**2])
    total, x, xx = np.split(powers @ valid, 3)
    y, xy = np.split(powers[: 2 * len(weights)] @ values, 2)
    is_trading = valid[-252:].sum(axis=0) >= LEAST_DAYS
    spread = np.where(is_trading & (total * xx > x**2), total * xx - x**2, np.nan)
    return (total * xy - x * y) / spread


def blume_beta(beta: Betas) -> Betas:
    return 2 / 3 * beta + 1 / 3


def vasicek(estimates: pd.Series, std_errors: pd.Series) -> pd.Series:
    """Estimates pulled toward their cross-sectional mean, the imprecise ones most."""
    values, spread = estimates.to_numpy(), estimates.var(ddof=0)
    trust = spread / (spread + std_errors.to_numpy() ** 2)
    return pd.Series(trust * values + (1 - trust) * estimates.mean(), estimates.index)
