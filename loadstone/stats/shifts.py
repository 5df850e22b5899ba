"""Whether an estimate has moved by more than its noise, between two fits that share most days."""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.regression import regress


def shift_errors(
    returns: pd.DataFrame, factors: pd.DataFrame, before: Floats, after: Floats, min_obs: int
) -> tuple[Floats, Floats, Floats]:
    """Loadings before and after, and the standard error of their gap: each is factors by series.

    ``before`` and ``after`` hold rows of weights on the days, and an estimate is the mean of its
    rows' fits. Every estimate is a weighted sum of the same returns, so their gap is one too. Its
    variance takes each day's own squared residual, as if nothing had changed: one wild day then
    never passes for a shift.
    """
    terms, sides = range(1, factors.shape[1] + 1), []
    for rows in (before, after):
        fits = [regress(returns, factors, weights=row, min_obs=min_obs).batch for row in rows]
        shares = [
            (row / row.mean())[:, None] * fit.valid for row, fit in zip(rows, fits, strict=True)
        ]
        pull = sum(
            np.array([fit.influence(term) * share for term in terms])
            for fit, share in zip(fits, shares, strict=True)
        )
        sides.append((np.mean([fit.coefficients[1:] for fit in fits], axis=0), pull / len(rows)))
    (old, old_pull), (new, new_pull) = sides
    unchanged = regress(returns, factors, weights=(before + after).sum(axis=0)).batch.residuals
    return old, new, np.sqrt((((new_pull - old_pull) * unchanged) ** 2).sum(axis=1))
