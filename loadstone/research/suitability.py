"""Which model suits a fund or a portfolio, and whether its alpha can speak of skill."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factor_tables import lacking_funds
from loadstone.data.factors import MODELS, MULTI_ASSET
from loadstone.data.funds import BONDS, CASH, COMMODITIES, FOREIGN_STOCKS, US_STOCKS, asset_mix
from loadstone.data.window import Window

# The larger model finds false alphas among US stock funds, so it must be much the better one.
_MOST_LEFT, _MOST_P = 0.6, 0.01
# An index fund leaves so little unexplained that a trifle can be most of it.
_LEAST_VOLATILITY, _LEAST_SHARE = 0.01, 0.1
_MOSTLY, _NEARLY_ALL = 0.5, 0.95
_ASSETS = "bonds, foreign stocks or commodities"


@dataclass(frozen=True)
class Suitability:
    model: str
    fits: bool = True
    """Otherwise the alpha holds what other classes of asset earned, and says nothing of skill."""
    sentence: str = ""


def suitable_model(
    dataset: Dataset | None,
    window: Window,
    returns: pd.Series,
    is_named: bool,
    weights: pd.Series | None = None,
) -> Suitability:
    """The ``window`` is of the named model, or else of the default. A named model is kept.

    ``weights`` are those of the tickers that made the ``returns``, where they are known.
    """
    settings, larger = window.settings, MODELS[MULTI_ASSET]
    if dataset is None or settings.model == MULTI_ASSET:
        return Suitability(settings.model)
    label, returns = settings.factor_model.label, returns.reindex(window.factors.index)
    priced = [each for each in larger.funds if each in dataset.priced]
    assets = window.excess(dataset.returns(settings.sampling), priced) if priced else None
    # A user's own factors may be those of the very assets that are held.
    is_other = None if settings.factors is not None else _holds_others(dataset, weights)
    if not (_explain_much_more(window, returns, assets) if is_other is None else is_other):
        chosen = f"{label} suits it, since it does not move much with {_ASSETS}."
        return Suitability(settings.model, sentence="" if is_named or assets is None else chosen)
    if lacking := lacking_funds(dataset, larger):
        remedy = f"The multi-asset model would suit it, and needs `loadstone add {lacking}`."
    elif is_named:
        remedy = "The multi-asset model suits it."
    elif assets is not None and assets[returns.notna()].notna().all(axis=None):
        return Suitability(
            MULTI_ASSET,
            sentence=f"The multi-asset model was chosen, since it moves with {_ASSETS}.",
        )
    else:
        remedy = "The multi-asset model suits it, but does not cover all of this window."
    misfit = f"{label} does not fit it, since it moves with {_ASSETS} that the model lacks."
    return Suitability(settings.model, False, f"{misfit} {remedy}")


def _holds_others(dataset: Dataset, weights: pd.Series | None) -> bool | None:
    """None where what is held leaves it in doubt. Where it does not, a test could only err."""
    if weights is None:
        return None
    held = (weights.abs() @ asset_mix(dataset, weights.index)).drop(CASH)
    if held[[FOREIGN_STOCKS, BONDS, COMMODITIES]].sum() > _MOSTLY * held.sum():
        return True
    return False if held[US_STOCKS] >= _NEARLY_ALL * held.sum() else None


def _explain_much_more(window: Window, returns: pd.Series, assets: pd.DataFrame | None) -> bool:
    """By the share of the residual variance that is left, and by an F test of the funds."""
    if assets is None:
        return False
    excess = (returns - window.risk_free).to_numpy(dtype=np.float64)
    design = np.column_stack([np.ones(len(excess)), window.factors, assets])
    is_whole = np.isfinite(design).all(axis=1) & np.isfinite(excess)
    excess, design, n_added = excess[is_whole], design[is_whole], len(assets.columns)
    freedom = len(excess) - design.shape[1]
    if len(excess) < window.settings.min_obs or freedom < 1:
        return False
    before, after = (
        np.square(excess - each @ np.linalg.lstsq(each, excess)[0]).sum()
        for each in (design[:, :-n_added], design)
    )
    gained = (before - after) / len(excess)
    matters = gained > min(_LEAST_VOLATILITY**2 / window.per_year, _LEAST_SHARE * excess.var())
    if not (matters and after < _MOST_LEFT * before):
        return False
    from scipy.special import betainc

    return bool(betainc(freedom / 2, n_added / 2, after / before) < _MOST_P)
