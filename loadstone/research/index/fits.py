"""The universe's regressions under some settings, and the luck behind their alphas."""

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


def excess_returns(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    tickers = universe(dataset, settings).index
    return window_of(dataset, settings).excess(dataset.returns(settings.sampling), tickers)


@lru_cache(maxsize=2)
def universe_luck(dataset: Dataset, settings: Settings) -> Luck:
    """The universe's fit. Its draws are large, so they are kept only for the page being drawn."""
    return Luck(window_of(dataset, settings).fit(excess_returns(dataset, settings)))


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
