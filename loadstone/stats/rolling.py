"""Regressions through time: over a sliding, an expanding or a fading window."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats.alignment import align
from loadstone.stats.least_squares import (
    ALPHA,
    Floats,
    critical_t,
    make_design,
    numbers,
    two_sided_p,
    why_unfitted,
)
from loadstone.stats.windows import Windows


@dataclass(frozen=True, repr=False, eq=False)
class RollingRegression:
    """One fit per period and series, on the window that ends with that period.

    Tables of estimates have the columns (term, series), so ``coefficients["alpha"]`` is periods by
    series. Errors are classical. A window with too few returns is NaN.
    """

    coefficients: pd.DataFrame
    windows: Windows = field(repr=False)
    series: pd.Index
    restatements: Floats | None = field(default=None, repr=False)

    def restated(self, matrices: Floats) -> "RollingRegression":
        """With each period's coefficients, alpha first, multiplied by that period's matrix."""
        table = self.coefficients
        values = matrices @ table.to_numpy().reshape(len(table), -1, len(self.series))
        table = pd.DataFrame(values.reshape(table.shape), table.index, table.columns, copy=False)
        return RollingRegression(table, self.windows, self.series, matrices)

    @cached_property
    def _inference(self) -> Floats:
        """Periods by (each term's error, noise, R², count) by series. A second pass, if needed."""
        design = self.windows.design
        found = np.full((len(self.coefficients), design.n_terms + 3, len(self.series)), np.nan)
        for block in self.windows.blocks():
            own = found[block.steps, :, block.series]
            unexplained = np.maximum(block.squares - block.gram.square(block.cross), 0)
            noise = unexplained / np.maximum(block.n_obs - design.n_terms, 1)
            to_terms = design.to_terms[None]
            if self.restatements is not None:
                to_terms = self.restatements[block.steps] @ to_terms
            for term, rows in enumerate(to_terms.transpose(1, 2, 0)):
                own[:, term] = np.sqrt(block.gram.square(rows[:, :, None]) * noise)
            own[:, -3] = np.sqrt(noise)
            own[:, -2], own[:, -1] = 1 - unexplained / block.total, block.n_obs
        return found

    @property
    def residual_std(self) -> pd.DataFrame:
        return pd.DataFrame(self._inference[:, -3], self.coefficients.index, self.series)

    @property
    def r2(self) -> pd.DataFrame:
        return pd.DataFrame(self._inference[:, -2], self.coefficients.index, self.series)

    @property
    def n_obs(self) -> pd.DataFrame:
        return pd.DataFrame(self._inference[:, -1], self.coefficients.index, self.series)

    @property
    def reasons(self) -> pd.Series:
        """Why each series that has no estimate in any window has none."""
        windows = self.windows
        failed = self.coefficients.iloc[:, : len(self.series)].isna().all().to_numpy()
        returns = pd.DataFrame(windows.returns[:, failed])
        returns = returns.where(np.isfinite(returns) & windows.design.usable[:, None])
        fullest = returns.notna().rolling(windows.length or len(returns)).sum().max().fillna(0)
        found = [
            why_unfitted(int(n_obs), windows.min_obs, is_constant)
            for n_obs, is_constant in zip(fullest, returns.nunique() == 1, strict=True)
        ]
        return pd.Series(found, index=self.series[failed], dtype="str")

    @property
    def std_errors(self) -> pd.DataFrame:
        return self._like_coefficients(self._inference[:, :-3].reshape(self.coefficients.shape))

    @property
    def t_stats(self) -> pd.DataFrame:
        return self.coefficients / self.std_errors

    @property
    def p_values(self) -> pd.DataFrame:
        return self._like_coefficients(two_sided_p(self.t_stats.to_numpy(), self._freedom))

    def margins(self, level: float = 0.95) -> pd.DataFrame:
        """Half the width of each confidence interval."""
        return self.std_errors * critical_t(self._freedom, level)

    @property
    def _freedom(self) -> Floats:
        n_terms = self.windows.design.n_terms
        return np.tile(self.n_obs.to_numpy() - n_terms, n_terms)

    def _like_coefficients(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, *self.coefficients.axes)

    def __repr__(self) -> str:
        return f"Rolling regression\n{self.coefficients!r}"

    def _repr_html_(self) -> str:
        return self.coefficients.to_html(max_rows=20, max_cols=20, float_format="{:.4f}".format)


def rolling_regress(
    excess_returns: pd.DataFrame | pd.Series,
    factors: pd.DataFrame | pd.Series,
    window: int | None = 36,
    *,
    min_obs: int | None = None,
    half_life: float | None = None,
) -> RollingRegression:
    """The engine of `loadstone.rolling_regress`, for tables that are known to belong together."""
    returns, factors = align(excess_returns, factors)
    design = make_design(numbers(factors, "factors"))
    if window is not None and window <= design.n_terms:
        raise InvalidInputError(f"The window must be longer than {design.n_terms} periods.")
    if half_life is not None and not half_life > 0:
        raise InvalidInputError("The half-life must be above zero.")
    if min_obs is None:
        min_obs = 24 if window is None else ceil(2 * window / 3)
    decay = 1.0 if half_life is None else 0.5 ** (1 / half_life)
    least, edges = max(min_obs, design.n_terms + 1), np.arange(len(returns) + 1)
    first_fit = (window or 1) - 1
    windows = Windows(numbers(returns, "returns"), design, least, edges, window, first_fit, decay)
    return _solved(windows, returns.index, factors.columns, returns.columns)


def stepped_regress(
    excess_returns: pd.DataFrame, factors: pd.DataFrame, steps: pd.Index, length: int, min_obs: int
) -> RollingRegression:
    """One fit at the end of each step, on the last ``length`` steps or as many as there are.

    The tables have the same rows, and ``steps`` names each row's, such as the month of each day.
    """
    design, is_first = make_design(numbers(factors, "factors")), ~steps.duplicated()
    edges, least = np.flatnonzero(np.r_[is_first, True]), max(min_obs, design.n_terms + 1)
    windows = Windows(numbers(excess_returns, "returns"), design, least, edges, length)
    return _solved(windows, steps[is_first], factors.columns, excess_returns.columns)


def _solved(
    windows: Windows, periods: pd.Index, factors: pd.Index, series: pd.Index
) -> RollingRegression:
    design, n_periods, n_series = windows.design, len(periods), len(series)
    coefficients = np.full((n_periods, design.n_terms, n_series), np.nan)
    for block in windows.blocks():
        own = coefficients[block.steps, :, block.series]
        np.matmul(design.to_terms, block.gram.solve(block.cross).swapaxes(0, 1), out=own)
    columns = pd.MultiIndex.from_product([[ALPHA, *factors], series])
    flat = coefficients.reshape(n_periods, len(columns))
    table = pd.DataFrame(flat, periods, columns, copy=False)
    return RollingRegression(table, windows, series)
