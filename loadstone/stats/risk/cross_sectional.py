"""skfolio's cross-sectional model, walked forward through the closes that need a forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.risk.characteristics import Characteristics, family
from loadstone.stats.risk.model import (
    DAYS_PER_YEAR,
    MIN_DAYS,
    WINDOW_DAYS,
    RiskModel,
    labelled,
    with_peers_standing_in,
)
from loadstone.stats.risk.panel import Panel

_DAYS_PER_STEP = 63
_CLEARLY_LARGER = 1.25


@dataclass(frozen=True, eq=False)
class CrossSection:
    model: RiskModel
    residuals: pd.DataFrame
    """Up to 504 days by stocks."""
    specific_regime: float
    """What skfolio multiplied every specific variance by."""


def walk_cross_sectional(
    panel: Panel, styles: Characteristics, rows: Sequence[int]
) -> Iterator[CrossSection]:
    """The forecast at each of the panel's ``rows``.

    A factor takes part once it has been usable for 126 days. When the factors change, as they
    do where book values or a sector begin, the model starts again on the days that have them all.
    """
    from loadstone.stats.risk._skfolio import asset_panel, new_estimator

    returns = panel.returns.to_numpy()
    residuals = np.full(returns.shape, np.nan)
    factors: list[str] = []
    base_sector = None
    for row in rows:
        known = styles.with_sectors(panel, row)
        wanted = _usable_factors(known, row)
        largest = _base_sector(panel, row, wanted, base_sector)
        if (wanted, largest) != (factors, base_sector):
            factors, base_sector, estimator = wanted, largest, new_estimator(wanted, largest)
            first = done = _first_row(known, factors, row)
            # skfolio builds a full covariance of the stocks in X, so X holds just one.
            best_known = np.isfinite(returns[first : first + _DAYS_PER_STEP]).sum(axis=0).argmax()
        while done <= row:
            step = slice(done, min(done + _DAYS_PER_STEP, row + 1))
            estimator.partial_fit(
                panel.returns.iloc[step, [best_known]],
                characteristics=asset_panel(panel, known, factors, step),
            )
            start, done = max(step.start, first + 1), step.stop
            latest = estimator.factor_model_.factor_returns[start - done :]
            before = known.stacked(factors, slice(start - 1, done - 1))
            residuals[start:done] = returns[start:done] - np.einsum("tnk,tk->tn", before, latest)

        fitted, names = estimator.factor_model_, pd.Index(factors)
        today = known.stacked(factors, slice(row, row + 1))[0]
        specific = estimator.idio_variance_estimator_
        model = RiskModel(
            pd.DataFrame(today, panel.tickers, names),
            pd.DataFrame(fitted.factor_returns, panel.days[first + 1 : done], names),
            labelled(fitted.factor_covariance * DAYS_PER_YEAR, names),
            pd.Series(specific.variance_ * DAYS_PER_YEAR, panel.tickers),
        )
        recent = slice(max(first + 1, done - WINDOW_DAYS), done)
        yield CrossSection(
            with_peers_standing_in(model, panel.sectors_at(row), panel.tickers[panel.members[row]]),
            pd.DataFrame(residuals[recent], panel.days[recent], panel.tickers),
            float(specific.regime_multiplier_**2),
        )


def _usable_factors(known: Characteristics, row: int) -> list[str]:
    usable = known.usable.iloc[row - MIN_DAYS : row + 1].all()
    factors = list(usable.index[usable])
    sectors = [name for name in factors if family(name) == "sector"]
    # A lone sector is the market over again.
    return factors if len(sectors) > 1 else [name for name in factors if name not in sectors]


def _base_sector(panel: Panel, row: int, factors: list[str], current: str | None) -> str | None:
    """The sector that skfolio derives from the others: the largest, as it would choose today.

    Left alone it keeps its first choice for ever, and its volatility regime depends on it.
    """
    weights = panel.index_weights(row).groupby(panel.sectors_at(row)).sum()
    weights = weights[[name for name in factors if family(name) == "sector"]]
    if weights.empty:
        return None
    is_overtaken = weights.max() > _CLEARLY_LARGER * weights.get(current, 0)
    return weights.idxmax() if is_overtaken else current


def _first_row(known: Characteristics, factors: list[str], row: int) -> int:
    lacking = np.flatnonzero(~known.usable[factors].iloc[:row].all(axis=1))
    return max(row - WINDOW_DAYS, int(lacking[-1]) + 1 if len(lacking) else 0)
