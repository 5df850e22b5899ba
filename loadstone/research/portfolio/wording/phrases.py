"""What the parts of a portfolio's wording share."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from loadstone.display.answer import Answer
from loadstone.display.measures import show
from loadstone.readers.wording import first_few

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio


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
