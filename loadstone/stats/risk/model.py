"""The one result type of every risk model, and the weighting that they share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats

DAYS_PER_YEAR = 252
WINDOW_DAYS = 504
HALF_LIFE_DAYS = 126
MIN_DAYS = 126
MARKET = "Market"
# No stock is riskless, however still its price: this keeps every covariance positive definite.
LEAST_SPECIFIC_VARIANCE = 0.01**2


@dataclass(frozen=True, eq=False)
class RiskModel:
    """A forecast in factor form. Variances are annual."""

    exposures: pd.DataFrame
    """X: stocks by factors."""
    factor_returns: pd.DataFrame
    """f: periods by factors, up to the forecast."""
    factor_covariance: pd.DataFrame
    """F: factors by factors."""
    specific_variance: pd.Series
    """The diagonal of D, by stock."""

    def __post_init__(self) -> None:
        floored = np.maximum(self.specific_variance, LEAST_SPECIFIC_VARIANCE)
        object.__setattr__(self, "specific_variance", floored)

    @property
    def tickers(self) -> pd.Index:
        return self.exposures.index

    @property
    def factors(self) -> pd.Index:
        return self.exposures.columns

    def of(self, tickers: pd.Index) -> "RiskModel":
        """The same forecast for these stocks; NaN for any that it does not cover."""
        return replace(
            self,
            exposures=self.exposures.reindex(tickers),
            specific_variance=self.specific_variance.reindex(tickers),
        )

    def covariance(self) -> pd.DataFrame:
        loadings = self._unit_loadings()
        matrix = loadings @ loadings.T
        matrix[np.diag_indices_from(matrix)] += self.specific_variance.to_numpy()
        return pd.DataFrame(matrix, self.tickers, self.tickers, copy=False)

    def variances(self, portfolios: Floats) -> Floats:
        """The variance of each row of weights."""
        exposed = portfolios @ self.exposures.to_numpy()
        common = ((exposed @ self.factor_covariance.to_numpy()) * exposed).sum(axis=-1)
        return common + portfolios**2 @ self.specific_variance.to_numpy()

    def minimum_variance_weights(self) -> Floats:
        """Unconstrained and summing to one. Woodbury's identity avoids the full matrix."""
        exposures, precision = self.exposures.to_numpy(), 1 / self.specific_variance.to_numpy()
        covariance = self.factor_covariance.to_numpy()
        scaled = exposures * precision[:, None]
        core = np.eye(len(covariance)) + covariance @ (exposures.T @ scaled)
        weights = precision - scaled @ np.linalg.solve(core, covariance @ scaled.sum(axis=0))
        return weights / weights.sum()

    def _unit_loadings(self) -> Floats:
        """Exposures to uncorrelated factors of variance one. F itself may be singular."""
        variances, directions = np.linalg.eigh(self.factor_covariance.to_numpy())
        return self.exposures.to_numpy() @ (directions * np.sqrt(variances.clip(0)))


def decay_weights(n_periods: int, half_life: float = HALF_LIFE_DAYS) -> Floats:
    """Weights that sum to one and halve every ``half_life`` periods back from the last."""
    weights = 0.5 ** (np.arange(n_periods)[::-1] / half_life)
    return weights / weights.sum()


def labelled(matrix: Floats, names: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(matrix, names, names, copy=False)


def with_peers_standing_in(model: RiskModel, sectors: pd.Series, peers: pd.Index) -> RiskModel:
    """Cover every stock in ``sectors``, giving those too new to fit their sector's typical risk.

    Only ``peers`` are consulted. New listings are volatile, so they get the upper quartile of
    specific risk.
    """
    model = model.of(sectors.index)
    exposures = model.exposures.to_numpy(copy=True)
    specific = model.specific_variance.to_numpy(copy=True)
    is_peer, is_new = np.zeros(len(sectors), dtype=bool), np.isnan(exposures).any(axis=1)
    is_peer[sectors.index.get_indexer(peers)] = True
    codes, known = pd.factorize(sectors)[0], is_peer & ~is_new
    for code in np.unique(codes[is_new]):
        alike = known & (codes == code)
        typical = exposures[alike if alike.any() else known].mean(axis=0)
        exposures[is_new & (codes == code)] = typical
    specific[np.isnan(specific)] = np.nanquantile(specific[is_peer], 0.75)
    return replace(
        model,
        exposures=pd.DataFrame(exposures, model.tickers, model.factors, copy=False),
        specific_variance=pd.Series(specific, model.tickers),
    )
