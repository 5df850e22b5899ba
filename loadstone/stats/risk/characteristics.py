"""Daily exposures from characteristics: the market, sectors and standardised styles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.panel import Panel

SIZE, VALUE, BETA = "Size", "Value", "Beta"
STYLES = (SIZE, VALUE, "Momentum", BETA, "Residual volatility")
MIN_STOCKS_FOR_STYLES = 15
MIN_STOCKS_FOR_SECTORS = 40
# In a sector of one, the factor would take all of the stock's own risk.
MIN_STOCKS_IN_SECTOR = 3
_DAYS_AT_ONCE = 252


def family(factor: str) -> str:
    return "market" if factor == MARKET else "style" if factor in STYLES else "sector"


@dataclass(frozen=True, eq=False)
class Characteristics:
    exposures: dict[str, Floats]
    """By factor: days by stocks, with no gaps."""
    usable: pd.DataFrame
    """Days by factors: whether the members' data can tell that factor from the others."""

    def stacked(self, factors: list[str], rows: slice) -> Floats:
        """Days by stocks by factors."""
        return np.stack([self.exposures[name][rows] for name in factors], axis=-1, dtype=float)

    def with_sectors(self, panel: Panel, row: int) -> "Characteristics":
        """Every day under the sectors of the close at ``row``, so that a new one has a history."""
        sectors = panel.sectors_at(row)
        is_large = panel.members.sum(axis=1) >= MIN_STOCKS_FOR_SECTORS
        exposures, usable = {MARKET: self.exposures[MARKET]}, {MARKET: self.usable[MARKET]}
        for sector in sorted(set(sectors.dropna()) - {MARKET, *STYLES}):
            inside = (sectors == sector).to_numpy(dtype=bool)
            exposures[sector] = np.broadcast_to(inside.astype(float), panel.members.shape)
            is_filled = panel.members[:, inside].sum(axis=1) >= MIN_STOCKS_IN_SECTOR
            usable[sector] = is_large & is_filled
        return Characteristics(
            exposures | self.exposures, pd.DataFrame(usable | dict(self.usable.items()))
        )


def characteristics(panel: Panel) -> Characteristics:
    """The market and styles. A style that a stock lacks, as a new listing does, is zero."""
    from skfolio.preprocessing import CSStandardScaler, CSWinsorizer

    shape, n_members = panel.members.shape, panel.members.sum(axis=1)
    exposures = {MARKET: np.broadcast_to(1.0, shape)}
    usable = {MARKET: n_members > 0}

    weights = panel.caps * panel.members
    for style, raw in zip(STYLES, _descriptors(panel), strict=True):
        n_known = (np.isfinite(raw) & panel.members).sum(axis=1)
        days = np.flatnonzero((n_known >= MIN_STOCKS_FOR_STYLES) & (2 * n_known >= n_members))
        scores = np.zeros(shape, dtype=np.float32)
        # Each day is scored alone, and twenty years at once would take half a gigabyte.
        for rows in (days[at : at + _DAYS_AT_ONCE] for at in range(0, len(days), _DAYS_AT_ONCE)):
            trimmed = CSWinsorizer().fit_transform(raw[rows], cs_weights=weights[rows])
            scaled = CSStandardScaler().fit_transform(trimmed, cs_weights=weights[rows])
            scores[rows] = np.nan_to_num(scaled)
        exposures[style] = scores
        usable[style] = (np.abs(scores) * panel.members).max(axis=1) > 0.5
    return Characteristics(exposures, pd.DataFrame(usable, panel.days))


def _descriptors(panel: Panel) -> Iterator[Floats]:
    """Each of `STYLES` before standardising, one at a time to save memory."""
    from skfolio.containers import AssetPanel
    from skfolio.descriptor import EWMarketBeta, EWMomentum, EWResidualVolatility

    returns = panel.returns.to_numpy()
    assets = AssetPanel(
        # A day's return is weighted by the cap before it, or winners would count for too much.
        fields={"returns": returns, "market_cap": np.vstack([panel.caps[:1], panel.caps[:-1]])},
        observations=panel.days.to_numpy(),
        asset_names=panel.tickers.to_numpy(dtype=str),
        estimation_mask=panel.members.copy(),
    )
    yield np.log(panel.caps)
    yield panel.book_to_price
    yield EWMomentum().fit_transform(assets)
    # skfolio starts a new listing's covariance at zero, which would halve its first betas.
    beta = EWMarketBeta()
    n_returns = np.isfinite(returns).cumsum(axis=0).clip(1)
    yield beta.fit_transform(assets) / (1 - 0.5 ** (n_returns / beta.half_life))
    yield EWResidualVolatility().fit_transform(assets)
