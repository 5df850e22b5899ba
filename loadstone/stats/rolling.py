"""Regressions through time: over a sliding, an expanding or a fading window."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, starmap
from math import ceil

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.stats.alignment import align
from loadstone.stats.least_squares import (
    ALPHA,
    Cholesky,
    Design,
    Floats,
    make_design,
    numbers,
    two_sided_p,
    why_unfitted,
)

# Fits are solved this many at a time, so that their working arrays stay in the processor's cache.
_BLOCK_PERIODS = 16
_BLOCK_SERIES = 512
_FEW_SERIES = 32
# Running sums carry rounding error, so a flat stretch never has exactly zero variation.
_FLAT = 1e-11


@dataclass(frozen=True)
class _Block:
    periods: slice
    series: slice
    cholesky: Cholesky
    projection: Floats
    n_obs: Floats
    total: Floats
    squares: Floats


@dataclass(frozen=True)
class _Windows:
    """Running sums of squares and products, advanced a block of periods at a time."""

    returns: Floats
    design: Design
    length: int | None
    decay: float
    min_obs: int

    @property
    def first_fit(self) -> int:
        return (self.length or 1) - 1

    def blocks(self) -> Iterator[_Block]:
        if self.design.collinear:
            return
        for first in range(0, self.returns.shape[1], _BLOCK_SERIES):
            yield from self._blocks_of(slice(first, first + _BLOCK_SERIES))

    def _blocks_of(self, series: slice) -> Iterator[_Block]:
        valid = np.isfinite(self.returns[:, series]) & self.design.usable[:, None]
        present = np.ascontiguousarray(valid, dtype=np.float64)
        returns = np.ascontiguousarray(np.where(valid, self.returns[:, series], 0.0))
        ones = np.ones((1, len(returns)))
        scale = np.zeros(returns.shape[1])
        for (periods, gram), (_, cross), (_, squares), (_, count) in zip(
            self._running(self.design.outer, present, self.decay),
            self._running(self.design.basis.T, returns, self.decay),
            self._running(ones, returns**2, self.decay),
            self._running(ones, present, 1.0),
            strict=True,
        ):
            too_early = np.arange(periods.start, periods.stop) < self.first_fit
            if too_early.all():
                continue
            scale = np.maximum(scale, squares[0].max(axis=0))
            with np.errstate(divide="ignore", invalid="ignore"):
                total = squares[0] - cross[0] ** 2 / gram[0]
            gram[0][(count[0] < self.min_obs) | too_early[:, None] | (total <= _FLAT * scale)] = 0
            cholesky = Cholesky(gram, self.design.n_terms)
            projection = cholesky.forward(cross)
            yield _Block(periods, series, cholesky, projection, count[0], total, squares[0])

    def _running(self, by_period: Floats, values: Floats, decay: float) -> Iterator[tuple]:
        """Window sums of ``by_period[k, t] * values[t, n]``, shaped k by block by n."""
        carried = np.zeros((len(by_period), values.shape[1]))
        size = _BLOCK_PERIODS * (4 if values.shape[1] < _FEW_SERIES else 1)
        steps = np.arange(size)
        all_weights = np.tril(decay ** np.abs(steps[:, None] - steps))
        all_fading = decay ** (steps[:, None] + 1)
        for start in range(0, len(values), size):
            stop = min(start + size, len(values))
            # Before the first fit, only the sums that are carried forward matter.
            wanted = slice(stop - start - 1 if stop <= self.first_fit else 0, stop - start)
            rows, weights = np.arange(start, stop), all_weights[wanted, : stop - start]
            if self.length is not None and stop > self.length:
                leaving = rows - self.length
                faded = -(decay**self.length) * weights * (leaving >= 0)
                rows = np.concatenate([rows, np.maximum(leaving, 0)])
                weights = np.concatenate([weights, faded], axis=1)
            mixing = (by_period.take(rows, axis=1)[:, None] * weights).reshape(-1, len(rows))
            sums = (mixing @ values[rows]).reshape(len(by_period), len(weights), -1)
            sums += carried[:, None] if decay == 1 else carried[:, None] * all_fading[wanted]
            carried = sums[:, -1].copy()
            yield slice(start, stop), sums


@dataclass(frozen=True)
class _SteppedWindows(_Windows):
    """Windows of `length` steps, such as months of days. The first ones take what there is."""

    edges: np.ndarray
    """The first row of each step, and then the number of rows."""

    @property
    def first_fit(self) -> int:
        return 0

    def blocks(self) -> Iterator[_Block]:
        return iter(self._kept)

    @cached_property
    def _kept(self) -> list[_Block]:
        """Steps are few, so errors can do without a second pass."""
        return list(super().blocks())

    def _running(self, by_period: Floats, values: Floats, decay: float) -> Iterator[tuple]:
        n_steps = len(self.edges) - 1

        def added(first: int, last: int) -> Floats:
            if n_steps == len(values):
                return by_period[:, first:last, None] * values[first:last]
            spans = starmap(slice, pairwise(self.edges[first : last + 1]))
            return np.stack([by_period[:, rows] @ values[rows] for rows in spans], axis=1)

        carried, length = np.zeros((len(by_period), values.shape[1])), self.length or n_steps
        for start in range(0, n_steps, _BLOCK_PERIODS):
            stop = min(start + _BLOCK_PERIODS, n_steps)
            sums = added(start, stop)
            if stop > length:
                sums[:, max(length - start, 0) :] -= added(max(start - length, 0), stop - length)
            for step in range(stop - start):
                carried = np.add(sums[:, step], carried, out=sums[:, step])
            carried = carried.copy()
            yield slice(start, stop), sums


@dataclass(frozen=True, repr=False, eq=False)
class RollingRegression:
    """One fit per period and series, on the window that ends with that period.

    Tables of estimates have the columns (term, series), so ``coefficients["alpha"]`` is periods by
    series. Errors are classical. A window with too few returns is NaN.
    """

    coefficients: pd.DataFrame
    windows: _Windows = field(repr=False)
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
            own = found[block.periods, :, block.series]
            explained = np.einsum("ktn,ktn->tn", block.projection, block.projection)
            unexplained = np.maximum(block.squares - explained, 0)
            noise = unexplained / np.maximum(block.n_obs - design.n_terms, 1)
            to_terms = design.to_terms[None]
            if self.restatements is not None:
                to_terms = self.restatements[block.periods] @ to_terms
            for term, rows in enumerate(to_terms.transpose(1, 2, 0)):
                root = block.cholesky.forward(rows[:, :, None])
                own[:, term] = np.sqrt(np.einsum("ktn,ktn->tn", root, root) * noise)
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
        from scipy.special import stdtrit

        distinct, position = np.unique(self._freedom, return_inverse=True)
        return self.std_errors * stdtrit(distinct, (1 + level) / 2)[position]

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
    windows = _Windows(
        numbers(returns, "returns"), design, window, decay, max(min_obs, design.n_terms + 1)
    )
    return _solved(windows, returns.index, factors.columns, returns.columns)


def stepped_regress(
    excess_returns: pd.DataFrame, factors: pd.DataFrame, steps: pd.Index, length: int, min_obs: int
) -> RollingRegression:
    """One fit at the end of each step, on the last ``length`` steps or as many as there are.

    The tables have the same rows, and ``steps`` names each row's, such as the month of each day.
    """
    design, is_first = make_design(numbers(factors, "factors")), ~steps.duplicated()
    edges, least = np.flatnonzero(np.r_[is_first, True]), max(min_obs, design.n_terms + 1)
    windows = _SteppedWindows(numbers(excess_returns, "returns"), design, length, 1.0, least, edges)
    return _solved(windows, steps[is_first], factors.columns, excess_returns.columns)


def _solved(
    windows: _Windows, periods: pd.Index, factors: pd.Index, series: pd.Index
) -> RollingRegression:
    design, n_periods, n_series = windows.design, len(periods), len(series)
    coefficients = np.full((n_periods, design.n_terms, n_series), np.nan)
    for block in windows.blocks():
        on_basis = block.cholesky.backward(block.projection.copy())
        own = coefficients[block.periods, :, block.series]
        np.matmul(design.to_terms, on_basis.swapaxes(0, 1), out=own)
    columns = pd.MultiIndex.from_product([[ALPHA, *factors], series])
    flat = coefficients.reshape(n_periods, len(columns))
    table = pd.DataFrame(flat, periods, columns, copy=False)
    return RollingRegression(table, windows, series)
