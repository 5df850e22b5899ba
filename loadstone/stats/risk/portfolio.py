"""A portfolio's risk under a model, for the model's stocks and for anything else with returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.regression import regress
from loadstone.stats.risk.characteristics import BETA, family
from loadstone.stats.risk.combined import COMPANY
from loadstone.stats.risk.model import DAYS_PER_YEAR, MARKET, WINDOW_DAYS, RiskModel, decay_weights
from loadstone.stats.risk.panel import INDEX

MIN_FUND_DAYS = 63


@dataclass(frozen=True, eq=False)
class Funds:
    """Each fund is some of the index and of its sectors, style tilts, and a risk of its own.

    Looking through to stocks lets a fund add to or offset their specific risk.
    """

    baskets: pd.DataFrame
    """Funds by `INDEX` and sectors."""
    tilts: pd.DataFrame
    """Funds by styles."""
    own_covariance: Floats
    """Funds by funds: two bond funds share what no equity factor explains."""
    r2: pd.Series
    """NaN for a fund with too few returns, which is given a typical stock's risk."""


def fit_funds(
    returns: pd.DataFrame, basket_returns: pd.DataFrame, style_returns: pd.DataFrame, typical: float
) -> Funds:
    """Regress daily returns on the baskets and styles. The result also holds `INDEX` itself.

    The baskets must leave out a sector, since together they would be the index again.
    """
    regressors = style_returns.join(basket_returns).dropna().iloc[-WINDOW_DAYS:]
    days = regressors.index
    weights = decay_weights(len(days))
    fit = regress(
        returns.reindex(days).assign(**{INDEX: regressors[INDEX]}),
        regressors,
        weights=weights,
        min_obs=MIN_FUND_DAYS,
    )
    is_fitted = np.isfinite(fit.batch.r2)
    # A price that never moves, like a money-market fund's, is cash.
    is_still = fit.batch.constant & (fit.batch.n_obs >= MIN_FUND_DAYS)
    is_unknown = ~is_fitted & ~is_still
    residuals = np.nan_to_num(fit.batch.residuals) * np.sqrt(weights)[:, None] * is_fitted
    lost = np.nan_to_num(fit.batch.n_obs / fit.batch.degrees_of_freedom)
    residuals *= np.sqrt(lost * DAYS_PER_YEAR / (weights @ fit.batch.valid).clip(1e-12))
    coefficients = fit.coefficients.fillna(0)
    coefficients.loc[is_unknown, INDEX] = 1.0
    return Funds(
        baskets=coefficients[basket_returns.columns],
        tilts=coefficients[style_returns.columns],
        own_covariance=residuals.T @ residuals + np.diag(is_unknown * typical),
        r2=fit.r2.mask(is_still, 1.0),
    )


def basket_weights(
    baskets: pd.Index, exposures: Floats, factors: pd.Index, index_weights: Floats
) -> Floats:
    """Baskets by stocks: the index's weights, within a sector or as a whole."""
    columns = [factors.get_loc(MARKET if name == INDEX else name) for name in baskets]
    inside = exposures[:, columns].T * index_weights
    return inside / inside.sum(axis=1, keepdims=True).clip(1e-12)


def styles_of_sectors(exposures: Floats, factors: pd.Index, index_weights: Floats) -> Floats:
    """M, factors by factors: each sector's own exposure to each style, and zero elsewhere.

    Exposures x (I - M) and factor returns (I + M) f give the same returns as x and f. In those
    terms, a bet on oil companies is a bet on Energy, even in a year when they have low betas.
    """
    families = np.array([family(name) for name in factors])
    is_sector = families == "sector"
    weights = basket_weights(factors[is_sector], exposures, factors, index_weights)
    means = np.zeros((len(factors),) * 2)
    means[is_sector] = weights @ exposures * (families == "style")
    return means


@dataclass(frozen=True, eq=False)
class Position:
    """Weights, with funds looked through."""

    stocks: Floats
    funds: Floats
    exposures: Floats
    extra_beta: float = 0
    """How much more it moves with the market than the other three say."""


class Coverage:
    """One covariance over stocks and funds, applied without ever being built.

    The model's covariance V gives each a beta b on the market, whose variance is s². This one is
    V + s² (β β' - b b') for the betas β that it is given: all risk but the market's stays.
    """

    def __init__(
        self,
        model: RiskModel,
        named: pd.Index,
        index_weights: pd.Series,
        funds: Funds,
        market: str,
        betas: pd.Series,
    ) -> None:
        """``named`` are the model's first factors: the market, sectors and styles.

        ``betas`` are on the ticker ``market``. Whatever has none keeps the model's.
        """
        self.model, self.funds = model, funds
        self.tickers = model.tickers.append(funds.tilts.index)
        self._is_company = model.factors.str.startswith(COMPANY)
        stocks, n_named = model.exposures.to_numpy(), len(named)
        index = index_weights.reindex(model.tickers, fill_value=0).to_numpy()
        baskets = basket_weights(funds.baskets.columns, stocks, model.factors, index)
        self._look_through = funds.baskets.to_numpy() @ baskets
        tilts = funds.tilts.reindex(columns=model.factors, fill_value=0).to_numpy()
        of_funds = self._look_through @ stocks + tilts
        self.exposures = pd.DataFrame(np.vstack([stocks, of_funds]), self.tickers, model.factors)
        self._implied = np.zeros((len(model.factors),) * 2)
        self._implied[:n_named, :n_named] = styles_of_sectors(stocks[:, :n_named], named, index)

        self._market_row = self.tickers.get_loc(market)
        self._extra_betas = np.zeros(len(self.tickers))
        self._market = self.position(pd.Series({market: 1.0}))
        with_market = self.covariances(self._market)
        extra = betas.reindex(self.tickers) - with_market / with_market[market]
        self._extra_betas = extra.fillna(0).to_numpy()

    def beyond_sectors(self, exposures: Floats) -> Floats:
        """Exposures with each style measured beyond what the sectors held would bring."""
        return exposures - exposures @ self._implied

    def position(self, weights: pd.Series) -> Position:
        held = weights.reindex(self.tickers, fill_value=0).to_numpy(dtype=np.float64)
        stocks, funds = np.split(held, [len(self.model.tickers)])
        stocks = stocks + funds @ self._look_through
        return Position(stocks, funds, held @ self.exposures.to_numpy(), held @ self._extra_betas)

    def factor_position(self, factor: str, size: float = 1) -> Position:
        """So much of one factor, and nothing else."""
        unit = (self.model.factors == factor) * float(size)
        return Position(np.zeros(len(self.model.tickers)), np.zeros(len(self._look_through)), unit)

    def covariances(self, position: Position) -> pd.Series:
        """Of each stock and fund with the position."""
        whole = self._whole(position)
        common = self.exposures.to_numpy() @ self._with_factors(whole)
        specific = self.model.specific_variance.to_numpy() * whole.stocks
        of_funds = self._look_through @ specific + self.funds.own_covariance @ whole.funds
        found = common + np.r_[specific, of_funds]
        return pd.Series(found + self._extra_betas * found[self._market_row], self.tickers)

    def covariance(self, one: Position, other: Position) -> float:
        one, other = self._whole(one), self._whole(other)
        return float(one.exposures @ self._with_factors(other) + self._own(one, other).sum())

    def by_factor(self, position: Position) -> pd.Series:
        """Each factor's part of the variance. With `by_own_risk` they sum to all of it.

        The extra beta counts with the style of that name.
        """
        moves = self._with_factors(self._whole(position))
        parts = self.beyond_sectors(position.exposures) * (moves + self._implied @ moves)
        by_name = pd.Series(parts, self.model.factors)[~self._is_company]
        extra = position.extra_beta * self.covariance(self._market, position)
        by_name[BETA] = by_name.get(BETA, 0) + extra
        return by_name

    def by_own_risk(self, position: Position) -> pd.Series:
        """By stock and fund. What share classes have in common is their own risk too."""
        whole = self._whole(position)
        parts = self._own(position, whole)
        linked = self.model.exposures.to_numpy() @ (self._with_factors(whole) * self._is_company)
        parts[: len(linked)] += position.stocks * linked
        return pd.Series(parts, self.tickers)

    def _whole(self, position: Position) -> Position:
        """The same risk, with the extra beta held as so much of the market."""
        market, extra = self._market, position.extra_beta
        return Position(
            position.stocks + extra * market.stocks,
            position.funds + extra * market.funds,
            position.exposures + extra * market.exposures,
        )

    def _with_factors(self, position: Position) -> Floats:
        return self.model.factor_covariance.to_numpy() @ position.exposures

    def _own(self, one: Position, other: Position) -> Floats:
        specific = one.stocks * self.model.specific_variance.to_numpy() * other.stocks
        return np.r_[specific, one.funds * (self.funds.own_covariance @ other.funds)]
