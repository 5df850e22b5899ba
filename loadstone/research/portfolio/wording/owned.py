"""What a portfolio holds, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.measures import show
from loadstone.research.portfolio.wording.phrases import (
    modelled,
    money,
    naming,
    size_of,
    uncapitalised,
)
from loadstone.research.wording import joined

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio
    from loadstone.research.portfolio.composition import Composition
    from loadstone.research.portfolio.positions import Positions

_WORTH_NAMING, _MOST_NAMED = 0.005, 3


def classes(own: Portfolio) -> str:
    classes = own.asset_classes["weight"]
    largest = classes[classes.abs().nlargest(_MOST_NAMED).index]
    parts = [
        f"{abs(weight):.0%} {'borrowed ' * (weight < 0)}{uncapitalised(name)}"
        for name, weight in largest[largest.abs() >= _WORTH_NAMING].items()
    ]
    subject = f"The portfolio of {money(own, own.capital)}" if own.capital > 0 else "The portfolio"
    weights = pd.concat([own.holdings["weight"], own.unmodelled["weight"]])
    long, short = weights.clip(lower=0).sum(), -weights.clip(upper=0).sum()
    if short >= _WORTH_NAMING:
        return f"{subject} is {long:.0%} long and {short:.0%} short."
    return f"{subject} is {joined(parts)}."


def base(own: Portfolio) -> str:
    if np.isnan(own.capital):
        return "Percentages are of the whole portfolio. Give its capital to see amounts too."
    return f"Percentages are of the capital, {money(own, own.capital)}."


def coverage(own: Portfolio | Positions) -> str:
    if (left_out := own.unmodelled).empty:
        return ""
    n_unvalued, count = int(left_out["weight"].isna().sum()), len(left_out)
    others = f"{count:,} holdings" if count > 1 else "holding"
    # Rounding must not make a part look like the whole.
    share = min(own.modelled_share, 0.999 if left_out["weight"].any() else 1)
    return (
        f"The figures cover {show('modelled_share', share)} of the {'known ' * bool(n_unvalued)}"
        f"value, and count no risk for the other {others}"
        f"{f' ({n_unvalued:,} of unknown value)' * bool(n_unvalued)}."
    )


def fee(own: Portfolio) -> str:
    if not own.expense_ratio > 0:
        return ""
    rate = show("expense_ratio", own.expense_ratio)
    amount = f", or {size_of(own, own.expense_ratio)}" * bool(own.capital > 0)
    return f"Its {modelled(own)}funds' fees come to {rate} a year{amount}."


def sectors(own: Portfolio) -> str:
    gaps = own.sector_weights.get("active_weight", pd.Series()).dropna()
    if gaps.empty:
        return ""
    name = gaps.abs().idxmax()
    if abs(gaps[name]) < 0.015:
        return f"Its {modelled(own)}US stocks are spread across sectors much as the index is."
    return (
        f"Its {modelled(own)}US stocks differ most from the index in {name}, where it has "
        f"{'more' if gaps[name] > 0 else 'less'} than the index would, by {abs(gaps[name]):.0%} of "
        "the capital."
    )


def inside_funds(own: Composition) -> dict[str, str]:
    """What had to be estimated or left out, by the note's name."""
    return {
        "fund_sectors": naming(
            "The sectors inside {} are estimated from returns, not from a list of holdings.",
            own.estimated_sectors,
        ),
        "fund_classes": naming(
            "The asset classes inside {} are estimated from returns.", own.estimated_classes
        ),
        "unknown_fees": naming("No fee is known for {}, so none is counted.", own.unknown_fees),
    }
