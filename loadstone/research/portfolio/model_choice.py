"""The factor model for one portfolio, or for several that are compared."""

from collections.abc import Iterable

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MULTI_ASSET
from loadstone.data.settings import Settings
from loadstone.data.window import window_of
from loadstone.research.suitability import Suitability, suitable_model


def model_for(
    dataset: Dataset, books: Iterable[pd.Series], settings: Settings, is_named: bool
) -> Suitability:
    """By each one's weights. They share one model, so the larger is used if any needs it."""
    window, found = window_of(dataset, settings), []
    for weights in books:
        excess = window.excess(dataset.returns(settings.sampling), weights.index)
        returns = excess.dot(weights) + window.risk_free
        found.append(suitable_model(dataset, window, returns, is_named, weights))
    return min(found, key=lambda each: (each.model != MULTI_ASSET, each.fits))
