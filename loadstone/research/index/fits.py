"""The universe's regressions under some settings, and the luck behind their alphas."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.membership import universe
from loadstone.data.settings import DEFAULT_MONTHS, Settings
from loadstone.data.window import window_of
from loadstone.stats import multiple_testing
from loadstone.stats.least_squares import Floats, two_sided_p
from loadstone.stats.luck import Luck
from loadstone.stats.regression import Regression


@dataclass(frozen=True, eq=False)
class Fits:
    """Some tickers' regressions on a window's factors, and on its market alone."""

    excess_returns: pd.DataFrame
    model: Regression
    capm: Regression
    luck: Luck


@lru_cache(maxsize=2)
def universe_fits(dataset: Dataset, settings: Settings) -> Fits:
    """Luck's draws are large, so this is kept only for the page being drawn."""
    return fit_tickers(dataset, settings, universe(dataset, settings).index)


def fit_tickers(dataset: Dataset, settings: Settings, tickers: pd.Index) -> Fits:
    window = window_of(dataset, settings)
    excess = window.excess(dataset.returns(settings.sampling), tickers)
    fit = window.fit(excess)
    return Fits(excess, fit, window.fit_capm(excess), Luck(fit))


def is_calibrated(settings: Settings, n_periods: int) -> bool:
    """Whether q-values come from the bootstrap, because Student's t would find false alphas.

    The far tail of t holds up only for classical or HC3 errors on enough monthly returns.
    """
    is_short = n_periods < DEFAULT_MONTHS
    return settings.error_kind == "newey-west" or not settings.sampling.is_near_normal or is_short


def q_values(luck: Luck, settings: Settings) -> Floats:
    """Benjamini-Hochberg's, over all the fitted stocks."""
    if is_calibrated(settings, len(luck.fit.periods)):
        return multiple_testing.calibrated_q_values(*luck.screened)
    batch = luck.fit.batch
    freedom = batch.degrees_of_freedom[np.isfinite(batch.r2)]
    return multiple_testing.benjamini_hochberg(two_sided_p(luck.t_stats, freedom))
