"""What the parts of a portfolio's wording share."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.answer import Answer
from loadstone.display.measures import show
from loadstone.phrases import first_few
from loadstone.research.wording import joined
from loadstone.stats.risk.model import MARKET

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio
    from loadstone.research.portfolio.positions import Positions

_NEARLY_ALL = 0.98
_FAR, _FAR_SHARE = 0.2, 0.25
NEGLIGIBLE_EFFECT = 0.0005


def is_partial(own: Portfolio | Positions) -> bool:
    """Whether so much is not modelled that no figure may pass for the whole portfolio's."""
    return bool(own.modelled_share < _NEARLY_ALL or own.unmodelled["weight"].isna().any())


def modelled(own: Portfolio) -> str:
    """A word, with its space, to go before holdings of which the figures cover only some."""
    return "modelled " * is_partial(own)


def are_far(beta: float, other: float) -> bool:
    return abs(beta - other) >= max(_FAR, _FAR_SHARE * abs(beta), _FAR_SHARE * abs(other))


def supposed(shocks: pd.DataFrame) -> str:
    if list(shocks.index) == [MARKET]:
        size = shocks["shock"].iloc[0]
        return f"a {size[1:]} {'fall' if size[0] == '-' else 'rise'} in the market"
    return joined([f"{name.lower()} {size}" for name, size in shocks["shock"].items()])


def money(answer: Answer, amount: float) -> str:
    return answer.measures["value"].format(amount)


def size_of(own: Portfolio, weight: float) -> str:
    """An amount where there are amounts, and otherwise a share of the capital."""
    return money(own, weight * own.capital) if np.isfinite(own.capital) else show("weight", weight)


def roughly(amount: float) -> float:
    """An amount to the dollar would claim too much for a forecast."""
    return float(f"{amount:.3g}")


def rounded(own: Portfolio, weight: float) -> float:
    return roughly(weight * own.capital) / own.capital if own.capital > 0 else weight


def uncapitalised(label: str) -> str:
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def naming(sentence: str, tickers: Collection[str]) -> str:
    """With the first few of them in place of its ``{}``, or empty if there are none."""
    return sentence.format(first_few(tickers)) if len(tickers) else ""
