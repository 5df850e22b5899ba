"""What the data could not support at the last close, in sentences."""

from collections.abc import Collection

import numpy as np

from loadstone.data.caps import index_caps
from loadstone.data.dataset import Dataset
from loadstone.data.risk_models import CARHART, MACRO
from loadstone.phrases import first_few
from loadstone.stats.risk.characteristics import (
    MIN_STOCKS_FOR_SECTORS,
    MIN_STOCKS_FOR_STYLES,
    MIN_STOCKS_IN_SECTOR,
    SIZE,
    STYLES,
    VALUE,
)
from loadstone.stats.risk.panel import Panel

_STYLE_NEEDS = {SIZE: "market caps", VALUE: "book equity and market caps"}
_MODEL_NEEDS = {
    CARHART: "The Carhart risk model is left out: it needs French's factors, with momentum, "
    "to within a year of the prices.",
    MACRO: "The macro model is left out: it needs two years of FRED's series.",
}


def left_out(
    dataset: Dataset, panel: Panel, factors: Collection[str], models: Collection[str]
) -> list[str]:
    members = panel.members[-1]
    sentences = []
    if np.ptp(panel.caps[-1]) == 0:
        sentences.append("Most market caps are unknown, so the index weights its members equally.")
    elif (caps := index_caps(dataset)) is not None:
        capless = panel.tickers[members].difference(caps["ticker"][caps["market_cap"] > 0].unique())
        if len(capless):
            sentences.append(f"With no market cap, the median stands in for {first_few(capless)}.")
    if dataset.data.membership is None:
        sentences.append("With no history of membership, today's members stand for every date.")

    sectors = sorted(set(panel.sectors_at(-1)[members].dropna()))
    absent = [name for name in sectors if name not in factors]
    if absent or not sectors:
        which = f" for {', '.join(absent)}" if absent != sectors else ""
        sentences.append(
            f"Sectors are left out{which}: they need {MIN_STOCKS_FOR_SECTORS} members, "
            f"and {MIN_STOCKS_IN_SECTOR} in each named sector."
        )
    if members.sum() < MIN_STOCKS_FOR_STYLES:
        sentences.append(f"Styles are left out: they need {MIN_STOCKS_FOR_STYLES} members.")
    else:
        sentences += [
            f"{style} is left out: it needs half a year of {_STYLE_NEEDS[style]} for most members."
            if style in _STYLE_NEEDS
            else f"{style} is left out: it needs a year of prices for most members."
            for style in STYLES
            if style not in factors
        ]
    return sentences + [why for name, why in _MODEL_NEEDS.items() if name not in models]
