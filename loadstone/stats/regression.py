"""One regression per column of returns, all at once, each with its own gaps."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats.alignment import align
from loadstone.stats.least_squares import (
    ALPHA,
    CONSTANT,
    Cholesky,
    Design,
    Floats,
    Mask,
    critical_t,
    make_design,
    numbers,
    series_blocks,
    two_sided_p,
    why_unfitted,
)
from loadstone.stats.standard_errors import ERRORS, newey_west_lags, newey_west_variance


@dataclass(frozen=True)
class BatchFit:
    """The arrays behind a `Regression`. Series run along the last axis."""

    design: Design
    valid: Mask
    """Periods by series: the observations that each fit used."""
    inverse_gram: Floats
    coefficients: Floats
    residuals: Floats
    """Periods by series, zero where there is no observation."""
    n_obs: Floats
    r2: Floats
    constant: Mask

    @property
    def degrees_of_freedom(self) -> Floats:
        spare = self.n_obs - self.design.n_terms
        return np.where(spare > 0, spare, np.nan)

    def influence(self, term: int) -> Floats:
        """How far one unit of each period's return moves a coefficient: periods by series."""
        row = self.design.to_terms[term]
        return self.design.basis @ np.einsum("j,jkn->kn", row, self.inverse_gram)

    def leverage(self) -> Floats:
        basis = self.design.basis
        products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
        return products @ self.inverse_gram.reshape(products.shape[1], -1) * self.valid


@dataclass(frozen=True, repr=False, eq=False)
class Regression:
    """Estimates with one row per series, and the columns ``alpha`` and each factor's name.

    Alpha is per period. A series that could not be fitted is NaN, and is in `reasons`.
    """

    periods: pd.Index
    series: pd.Index
    terms: pd.Index
    errors: str
    min_obs: int
    batch: BatchFit = field(repr=False)
    variances: Floats = field(repr=False)

    def _by_term(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values.T, index=self.series, columns=self.terms)

    @cached_property
    def _t_stats(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.batch.coefficients / np.sqrt(self.variances)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._by_term(self.batch.coefficients)

    @property
    def std_errors(self) -> pd.DataFrame:
        return self._by_term(np.sqrt(self.variances))

    @property
    def t_stats(self) -> pd.DataFrame:
        return self._by_term(self._t_stats)

    @property
    def p_values(self) -> pd.DataFrame:
        """Two-sided, from Student's t."""
        return self._by_term(two_sided_p(self._t_stats, self.batch.degrees_of_freedom))

    def margins(self, level: float = 0.95) -> pd.DataFrame:
        """Half the width of each confidence interval."""
        reach = critical_t(self.batch.degrees_of_freedom, level)
        return self._by_term(reach * np.sqrt(self.variances))

    @property
    def n_obs(self) -> pd.Series:
        return pd.Series(self.batch.n_obs.astype(int), index=self.series, name="n_obs")

    @property
    def r2(self) -> pd.Series:
        return pd.Series(self.batch.r2, index=self.series, name="r2")

    @property
    def adj_r2(self) -> pd.Series:
        penalty = (self.batch.n_obs - 1) / self.batch.degrees_of_freedom
        return pd.Series(1 - (1 - self.batch.r2) * penalty, index=self.series, name="adj_r2")

    @property
    def residuals(self) -> pd.DataFrame:
        values = np.where(self.batch.valid, self.batch.residuals, np.nan)
        return pd.DataFrame(values, index=self.periods, columns=self.series, copy=False)

    @property
    def residual_std(self) -> pd.Series:
        """The standard deviation of the residuals, per period."""
        residuals = self.batch.residuals
        variance = np.einsum("tn,tn->n", residuals, residuals) / self.batch.degrees_of_freedom
        return pd.Series(np.sqrt(variance), index=self.series, name="residual_std")

    @property
    def reasons(self) -> pd.Series:
        """Why each unfitted series has no estimate."""
        failed = np.flatnonzero(np.isnan(self.batch.r2)).tolist()
        return pd.Series([self._reason(i) for i in failed], index=self.series[failed], dtype="str")

    def _reason(self, position: int) -> str:
        n_obs = int(self.batch.n_obs[position])
        return why_unfitted(n_obs, self.min_obs, self.batch.constant[position])

    def classical(self) -> "Regression":
        """The same unweighted fit, with classical errors."""
        return replace(self, errors="ols", variances=_variances(self.batch, "ols", None, None))

    def to_frame(self) -> pd.DataFrame:
        """Every estimate with its ``_se``, ``_t`` and ``_p``, then the fit."""
        tables = {
            "": self.coefficients,
            "_se": self.std_errors,
            "_t": self.t_stats,
            "_p": self.p_values,
        }
        columns = {f"{term}{end}": tables[end][term] for term in self.terms for end in tables}
        return pd.DataFrame({"n_obs": self.n_obs, **columns, "r2": self.r2, "adj_r2": self.adj_r2})

    def __repr__(self) -> str:
        return f"Regression with {ERRORS[self.errors]} errors\n{self.to_frame()!r}"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=20, float_format="{:.4f}".format)


def regress(
    excess_returns: pd.DataFrame | pd.Series,
    factors: pd.DataFrame | pd.Series,
    *,
    errors: str = "ols",
    weights: pd.Series | Floats | None = None,
    lags: int | None = None,
    min_obs: int = 0,
) -> Regression:
    """The engine of `loadstone.regress`, for tables that are known to belong together."""
    if errors not in ERRORS:
        raise InvalidInputError(f"Unknown errors {errors!r}: choose from {', '.join(ERRORS)}.")
    if lags is not None and lags < 0:
        raise InvalidInputError("The number of lags cannot be negative.")
    returns, factors = align(excess_returns, factors)
    if not len(returns):
        raise InvalidInputError("There are no returns to regress.")
    design = make_design(numbers(factors, "factors"))
    min_obs = max(min_obs, design.n_terms + 1)
    weight = None if weights is None else _period_weights(weights, excess_returns, returns)
    values = numbers(returns, "returns")
    blocks = series_blocks(*values.shape)
    parts = [_fit(values[:, block], design, weight, min_obs) for block in blocks]
    return Regression(
        periods=returns.index,
        series=returns.columns,
        terms=pd.Index([ALPHA, *factors.columns]),
        errors=errors,
        min_obs=min_obs,
        batch=_side_by_side(parts),
        variances=np.hstack([_variances(part, errors, weight, lags) for part in parts]),
    )


def _period_weights(
    weights: pd.Series | Floats, given: pd.DataFrame | pd.Series, aligned: pd.DataFrame
) -> Floats:
    if not isinstance(weights, pd.Series):
        if len(weights) != len(given):
            raise InvalidInputError("Give one weight for each row of the returns.")
        weights = pd.Series(weights, index=given.index)
    weight = weights.reindex(aligned.index).to_numpy(dtype=np.float64)
    if not (np.isfinite(weight) & (weight >= 0)).all() or not weight.any():
        raise InvalidInputError("Every period needs a weight of zero or more, and not all zero.")
    return (weight / weight.mean())[:, None]


def _fit(returns: Floats, design: Design, weight: Floats | None, min_obs: int) -> BatchFit:
    # Matrix products come out row by row, and mixing the two layouts is slow.
    returns = np.ascontiguousarray(returns)
    valid = np.isfinite(returns) & design.usable[:, None]
    if weight is not None:
        valid &= weight > 0
    present = valid.astype(np.float64)
    n_obs = present.sum(axis=0)
    share = present if weight is None else present * weight
    centred = np.where(valid, returns, 0.0)
    total_weight = np.maximum(share.sum(axis=0), np.finfo(float).tiny)
    mean = np.einsum("tn,tn->n", share, centred) / total_weight
    centred -= mean
    centred *= present
    weighted = centred if weight is None else centred * weight
    total = np.einsum("tn,tn->n", weighted, centred)
    constant = total <= CONSTANT * total_weight * mean**2

    gram = design.outer @ share
    gram[:, (n_obs < min_obs) | constant] = 0
    inverse_gram = Cholesky(gram, design.n_terms).inverse()
    on_basis = np.einsum("jkn,kn->jn", inverse_gram, design.basis.T @ weighted)
    residuals = np.subtract(centred, design.basis @ on_basis, out=centred)
    residuals *= present
    weighted = residuals if weight is None else residuals * weight
    unexplained = np.einsum("tn,tn->n", weighted, residuals)
    coefficients = design.to_terms @ on_basis
    coefficients[0] += mean
    r2 = 1 - unexplained / np.where(constant, np.nan, total)
    return BatchFit(design, valid, inverse_gram, coefficients, residuals, n_obs, r2, constant)


def _side_by_side(parts: list[BatchFit]) -> BatchFit:
    if len(parts) == 1:
        return parts[0]
    arrays = ([getattr(part, each.name) for part in parts] for each in fields(BatchFit)[1:])
    return BatchFit(parts[0].design, *(np.concatenate(each, axis=-1) for each in arrays))


def _variances(batch: BatchFit, errors: str, weight: Floats | None, lags: int | None) -> Floats:
    weighted = batch.residuals if weight is None else batch.residuals * weight
    terms = range(batch.design.n_terms)
    if errors == "ols":
        to_terms = batch.design.to_terms
        products = (to_terms[:, :, None] * to_terms[:, None, :]).reshape(len(terms), -1)
        noise = np.einsum("tn,tn->n", weighted, batch.residuals) / batch.degrees_of_freedom
        return products @ batch.inverse_gram.reshape(products.shape[1], -1) * noise
    if errors == "hc3":
        leverage = batch.leverage() if weight is None else batch.leverage() * weight
        with np.errstate(divide="ignore", invalid="ignore"):
            squared = (weighted / (1 - leverage)) ** 2
        return np.array([np.einsum("tn,tn->n", batch.influence(k) ** 2, squared) for k in terms])
    n_lags = newey_west_lags(batch.n_obs) if lags is None else np.full_like(batch.n_obs, lags)
    found = [newey_west_variance(batch.influence(k) * weighted, batch.valid, n_lags) for k in terms]
    return np.where(batch.n_obs > 0, found, np.nan)
