"""Every stock's estimates at every month's end, each from what was known then."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import last_days_of
from loadstone.data.membership import changing_universe, held_on
from loadstone.data.provenance import provenance
from loadstone.data.settings import MAX_MONTHS, TODAY, Period, Settings, Universe
from loadstone.data.window import Window, window_of
from loadstone.stats.least_squares import ALPHA, Floats, Mask
from loadstone.stats.rolling import RollingRegression, stepped_regress

_OF_THE_FIT = ("residual_volatility", "r2", "adj_r2")


class PanelOptions(Universe, Period):
    """Without a choice of stocks, each month takes its own members."""


@dataclass(frozen=True, eq=False)
class Panel:
    """``panel["beta"]`` is months by tickers.

    Names are those of the table, `volatility`, and a loading's `_margin`: half its 95% interval.
    """

    window: Window
    """Every month that some fit used."""
    fits: RollingRegression
    is_wanted: Mask

    def __getitem__(self, name: str) -> pd.DataFrame:
        values = np.where(self.is_shown, self._values(name), np.nan)
        return pd.DataFrame(values, self.fits.coefficients.index, self.fits.series, copy=False)

    @cached_property
    def is_shown(self) -> Mask:
        return self.is_wanted & np.isfinite(self._values("alpha_annual"))

    def rows(self) -> pd.DataFrame:
        """By (month, ticker). Errors are classical, so only a frequency that suits them has any."""
        endings = ["", "_se", "_t"] if self.window.settings.error_kind == "ols" else [""]
        names = [f"{term}{end}" for term in [ALPHA, *self.window.factors] for end in endings]
        columns = {"n_obs": self._values("n_obs")[self.is_shown].astype(int)}
        for name in ["alpha_annual", *names[1:], *_OF_THE_FIT]:
            columns[name] = self._values(name)[self.is_shown]
        levels = [self.fits.coefficients.index, self.fits.series]
        index = pd.MultiIndex(levels, np.nonzero(self.is_shown), names=["month", "ticker"])
        return pd.DataFrame(columns, index.remove_unused_levels(), copy=False)

    @cached_property
    def _positions(self) -> dict[str, slice]:
        width, terms = len(self.fits.series), [ALPHA, *self.window.factors]
        return {term: slice(n * width, (n + 1) * width) for n, term in enumerate(terms)}

    @cached_property
    def _errors(self) -> Floats:
        return self.fits.std_errors.to_numpy()

    @cached_property
    def _margins(self) -> Floats:
        return self.fits.margins().to_numpy()

    @cached_property
    def _of_the_fit(self) -> dict[str, Floats]:
        n_obs, r2 = self.fits.n_obs.to_numpy(), self.fits.r2.to_numpy()
        noise = self.fits.residual_std.to_numpy() * self.window.per_year**0.5
        unexplained = (1 - r2) * (n_obs - 1) / np.maximum(n_obs - len(self._positions), 1)
        return {
            "n_obs": n_obs,
            "r2": r2,
            "adj_r2": 1 - unexplained,
            "residual_volatility": noise,
            "volatility": noise / np.sqrt(unexplained),
        }

    @np.errstate(divide="ignore", invalid="ignore")
    def _values(self, name: str) -> Floats:
        at, estimates = self._positions, self.fits.coefficients.to_numpy()
        if name in at:
            return estimates[:, at[name]]
        term, _, ending = name.rpartition("_")
        if term not in at:
            return self._of_the_fit[name]
        if ending == "t":
            return estimates[:, at[term]] / self._errors[:, at[term]]
        if ending == "margin":
            return self._margins[:, at[term]]
        values = self._errors if ending == "se" else estimates
        return values[:, at[term]] * (self.window.per_year if term == ALPHA else 1)


def rolling_panel(
    dataset: Dataset,
    settings: Settings,
    tickers: pd.Index | None = None,
    n_months: int = MAX_MONTHS,
    is_capm: bool = False,
) -> Panel:
    """The table of each of the last ``n_months`` finished by ``settings.end``, fitted in one pass.

    A month has the members at its end, unless the settings choose today's or the data has no
    others. ``tickers`` are fitted whether they were members or not. ``is_capm`` keeps
    only the market among the factors, as `Window.fit_capm` does.
    """
    if settings.end == TODAY:
        settings = settings.but(end=str(dataset.monthly_returns.index[-1]))
    span = min(settings.months + n_months - 1, MAX_MONTHS)
    window = window_of(dataset, settings.but(months=span))
    returns = dataset.returns(settings.sampling)
    if is_capm:
        window = replace(window, factors=window.factors[["beta"]], netting=None)
    steps = window.period_months.rename("month")
    months = steps.unique()
    if tickers is None:
        held = held_on(dataset, settings, last_days_of(months))
        held = held[held.columns.intersection(returns.columns).sort_values()]
    else:
        held = pd.DataFrame(True, months, tickers)
    own = returns.reindex(window.factors.index).reindex(columns=held.columns)
    fits = stepped_regress(
        window.excess(own), window.factors, steps, settings.months, settings.min_obs
    )
    if window.netting is not None:
        fits = fits.restated(_to_each_window(window, settings))
    is_wanted = held.to_numpy() & _has_moved(own, steps, settings.months)
    is_wanted[:-n_months] = False
    return Panel(window, fits, is_wanted)


def _to_each_window(span: Window, settings: Settings) -> Floats:
    """By month: from factors netted over the whole span to those netted over its own window."""
    steps, n_terms = span.period_months, 1 + len(span.factors.columns)
    matrices = np.tile(np.eye(n_terms), (steps.nunique(), 1, 1))
    for matrix, month in zip(matrices, steps.unique(), strict=True):
        known = span.factors[(steps <= month) & (steps > month - settings.months)]
        if len(known) >= max(settings.min_obs, n_terms + 1):
            matrix[1:, 1:] = np.linalg.inv(np.asarray(settings.factor_model.netting(known)))
    return matrices


def _has_moved(returns: pd.DataFrame, steps: pd.Index, length: int) -> Mask:
    """As in `Window.fit`, a price that never moves in a window has no estimate."""
    moves = (np.abs(returns.to_numpy()) > 0).cumsum(axis=0)[~steps.duplicated(keep="last")]
    return moves > np.vstack([np.zeros_like(moves[:length]), moves[:-length]])


def loadings_history(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    panel = rolling_panel(dataset, settings)
    rows = panel.rows()
    rows.attrs = dict(provenance(dataset, panel.window)) | {
        "months": settings.months,
        "universe": changing_universe(dataset, settings),
    }
    return rows
