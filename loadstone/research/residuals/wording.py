"""The answers about residuals and overlap, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.wording import SIGNIFICANCE

if TYPE_CHECKING:
    from loadstone.research.residuals.overlap import Overlap
    from loadstone.research.residuals.residualize import Residualized

_HIGH_INFLATION = 5


def residualized(left: Residualized) -> Wording:
    before, after = (show("return_annual", each) for each in left.versions["return_annual"])
    verdict = "more than" if left.terms.at["alpha_annual", "p"] < SIGNIFICANCE else "no more than"
    return Wording(
        f"Taking out {', '.join(left.terms.index[1:])} removes {show('r2', left.r2)} of the "
        f"variance of {left.name}, and takes its return{' over cash' * left.is_over_cash} from "
        f"{before} a year to {after}. What is left earns {verdict} luck would explain."
    )


def overlap(found: Overlap) -> Wording:
    names, worst = found.correlations.index, found.series_overlap["vif"].max()
    headline = f"{names[0]} has nothing to overlap with: choose two or more series."
    if len(names) > 1:
        above = np.triu(np.ones(found.correlations.shape, dtype=bool), 1)
        pairs = found.correlations.where(above).stack().dropna()
        first, second = pairs.abs().idxmax()
        verdict = "blurs their loadings" if worst > _HIGH_INFLATION else "is harmless"
        headline = (
            f"{first} and {second} overlap most, with a correlation of "
            f"{pairs[first, second]:z.2f}. "
            f"The largest variance inflation is {worst:.2f}, which {verdict}."
        )
    explained = (
        f"Every version explains the same {show('r2', found.r2)} of {found.explained}. "
        "Residualizing each on all the others leaves them correlated, and can inflate the loadings."
    )
    return Wording(
        headline,
        {
            "order": f"The sequential order is {', then '.join(names)}. From each, whatever comes "
            "before it is taken out.",
            "explained": explained * bool(found.explained),
        },
    )
