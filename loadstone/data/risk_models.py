"""The risk models on offer, and how the combined ones are put together from the fitted ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from loadstone.stats.risk.characteristics import STYLES
from loadstone.stats.risk.combined import (
    blend,
    hybrid,
    with_index_variance,
    with_share_classes_linked,
)
from loadstone.stats.risk.model import RiskModel

BLEND, CROSS_SECTIONAL, STATISTICAL = "blend", "cross-sectional", "statistical"
HYBRID, CARHART, MACRO = "hybrid", "carhart", "macro"
RISK_MODELS = {
    BLEND: "Blend (default)",
    CROSS_SECTIONAL: "Cross-sectional (plain skfolio)",
    STATISTICAL: "Statistical (PCA)",
    HYBRID: "Hybrid",
    CARHART: "Carhart",
    MACRO: "Macro",
}
CHOSEN_ON = (pd.Period("2021-06"), pd.Period("2026-06"))
"""The first and last of the forecasts on which the blend's recipe was chosen."""
LEDOIT_WOLF = "ledoit-wolf"
SCORED_MODELS = {**RISK_MODELS, LEDOIT_WOLF: "Ledoit-Wolf"}
STYLE_WORDS = dict(
    zip(
        STYLES,
        [
            ("larger companies", "smaller companies"),
            ("value stocks", "growth stocks"),
            ("recent winners", "recent losers"),
            ("high-beta stocks", "low-beta stocks"),
            ("volatile stocks", "calm stocks"),
        ],
        strict=True,
    )
)
"""What a positive and a negative exposure lean toward."""
MISSED = "missed"
"""The components of the cross-sectional model's residuals: a part of the hybrid."""


@dataclass(frozen=True, eq=False)
class Conditions:
    """What the blend needs to know about a close, besides the fitted models."""

    index_weights: pd.Series
    returns: pd.DataFrame
    """The stocks' recent daily returns."""
    companies: pd.Series
    index_variance: float
    specific_regime: float


def assemble(name: str, fitted: Callable[[str], RiskModel], now: Conditions) -> RiskModel:
    if name == HYBRID:
        return hybrid(fitted(CROSS_SECTIONAL), fitted(MISSED))
    if name != BLEND:
        return fitted(name)
    core = fitted(CROSS_SECTIONAL)
    # skfolio's multiplier assumes normal residuals. On real ones it cuts variance by a quarter.
    core = replace(core, specific_variance=core.specific_variance / now.specific_regime)
    average = blend(core, fitted(STATISTICAL), now.index_weights)
    linked = with_share_classes_linked(average, now.returns, now.companies)
    return with_index_variance(linked, now.index_weights, now.index_variance)
