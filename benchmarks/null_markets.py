"""How often the alpha screen is fooled by noise, and how often it finds what is there."""

import numpy as np
import pandas as pd

from loadstone.data.settings import Settings
from loadstone.research.index.fits import q_values
from loadstone.stats.luck import Luck
from loadstone.stats.regression import regress

_RATE = 0.05
_PLANTED, _PLANTED_ERRORS = 5, 5


def noisy_market(
    random: np.random.Generator, n_periods: int = 60, n_stocks: int = 500, n_factors: int = 4
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Zero-alpha returns with sector correlation 0.2, gaps, skew and fat tails; and the factors."""
    factors = random.standard_t(8, (n_periods, n_factors)) * 0.035 + 0.004
    shape = (n_periods, n_stocks)
    skewed = (random.gamma(4, size=shape) - 4) / 2
    own = np.sqrt(0.45) * skewed + np.sqrt(0.55 * 3 / 5) * random.standard_t(5, shape)
    sectors = random.standard_normal((n_periods, 11))[:, np.arange(n_stocks) % 11]
    noise = (np.sqrt(0.8) * own + np.sqrt(0.2) * sectors) * random.uniform(0.04, 0.12, n_stocks)
    returns = factors @ random.normal(0.5, 0.5, (n_factors, n_stocks)) + noise
    listed = random.integers(0, n_periods // 2, n_stocks) * (random.random(n_stocks) < 0.1)
    returns[(np.arange(n_periods)[:, None] < listed) | (random.random(shape) < 0.005)] = np.nan
    return pd.DataFrame(returns), pd.DataFrame(factors)


def discovery_rates(
    errors: str, runs: int, n_stocks: int = 500, months: int = 60, seed: int = 0
) -> tuple[float, float]:
    """The share of no-alpha runs with any discovery, and of planted alphas that are found."""
    random, settings = np.random.default_rng(seed), Settings(months=months, errors=errors)

    def discoveries(returns: pd.DataFrame, factors: pd.DataFrame) -> pd.Series:
        fit = regress(returns, factors, errors=errors, min_obs=settings.min_obs)
        return pd.Series(q_values(Luck(fit), settings) <= _RATE, fit.r2.dropna().index)

    fooled, found = [], []
    for run in range(runs):
        returns, factors = noisy_market(random, months, n_stocks)
        fooled.append(discoveries(returns, factors).any())
        if run % 4 == 0:
            sizes = regress(returns, factors, min_obs=settings.min_obs).std_errors["alpha"]
            planted = sizes.dropna().head(_PLANTED) * random.choice([-1, 1], _PLANTED)
            returns[planted.index] += _PLANTED_ERRORS * planted
            found.append(discoveries(returns, factors)[planted.index].mean())
    return float(np.mean(fooled)), float(np.mean(found))
