"""Taking debt and cash out of a beta, and pooling the betas of peers."""

import numpy as np

from loadstone.stats.least_squares import Floats

NORMAL_95 = 1.96


def levering(debt_ratio: Floats | float, tax: float) -> Floats | float:
    """What debt multiplies a beta by (Hamada), where the ratio is debt over market value."""
    return 1 + (1 - tax) * debt_ratio


def unlevering(debt: Floats, cash: Floats, equity: Floats, tax: float) -> Floats:
    """What to divide a beta by for that of the business alone. NaN if cash is all there is."""
    operating_share = 1 - cash / (debt + equity)
    return np.where(operating_share > 0, levering(debt / equity, tax) * operating_share, np.nan)


def median_error(betas: Floats, errors: Floats, correlation: float) -> float:
    """The standard error of the median of betas whose own errors have this ``correlation``.

    The shared part of their error never averages out. The rest is their spread, or at least their
    own noise, and a median has π/2 times the variance of a mean.
    """
    noise, spread = np.mean(errors) ** 2, np.var(betas, ddof=1) if len(betas) > 1 else 0
    apart = max(spread, (1 - correlation) * noise)
    return float(np.sqrt(correlation * noise + np.pi / 2 * apart / len(betas)))
