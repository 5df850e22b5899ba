"""The months that a fit covers, with their factors and excess returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.estimated import estimated_from, factors_for
from loadstone.data.frequency import MONTHLY, months_of
from loadstone.data.settings import TODAY, Settings
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.stats.least_squares import Mask
from loadstone.stats.regression import Regression, regress
from loadstone.store.market_data import FORMER

NO_PRICES = "no prices"
MONTHLY_ONLY = "it has only monthly returns, from an index fund's holdings"


@dataclass(frozen=True, eq=False)
class Window:
    settings: Settings
    months: pd.PeriodIndex
    factors: pd.DataFrame
    """By month or day, named after the model's loadings."""
    risk_free: pd.Series
    estimated_from: pd.Period | None = None
    """The first month whose factors are estimates, if any are."""
    netting: pd.DataFrame | None = None
    """What turned the model's returns into `factors`, where it has funds among them."""

    @property
    def start(self) -> pd.Period:
        return self.months[0]

    @property
    def end(self) -> pd.Period:
        return self.months[-1]

    @property
    def through(self) -> str:
        """The last month or, where days and weeks run up to today, the last of those."""
        return str(self.factors.index[-1] if self.settings.end == TODAY else self.end)[:10]

    @property
    def per_year(self) -> int:
        return self.settings.sampling.per_year

    @property
    def period_months(self) -> pd.PeriodIndex:
        """The month of each row of `factors`."""
        return months_of(self.factors.index)

    def factors_in(self, table: pd.DataFrame) -> pd.DataFrame:
        """The factors of any periods, in the terms that loadings on this window's are in."""
        returns = self.settings.factor_model.returns(table)
        return returns if self.netting is None else returns @ self.netting

    def gross(self, loadings: pd.Series) -> pd.Series:
        """The same position in the factors as they can be bought, before any netting."""
        return loadings if self.netting is None else self.netting @ loadings

    def excess(self, returns: pd.DataFrame, tickers: Sequence[str] | None = None) -> pd.DataFrame:
        """Returns less the risk-free rate on this window's periods; unknown tickers are NaN."""
        own = returns.reindex(columns=tickers).reindex(self.factors.index)
        values = own.to_numpy(dtype=np.float64) - self.risk_free.to_numpy()[:, None]
        return pd.DataFrame(values, own.index, own.columns, copy=False)

    def fit(self, excess_returns: pd.DataFrame) -> Regression:
        # A price that never moves would pass for a riskless loser: minus the risk-free rate.
        values, rates = excess_returns.to_numpy(), self.risk_free.reindex(excess_returns.index)
        flat = -rates.to_numpy()[:, None]
        is_flat = ~((values < flat) | (values > flat)).any(axis=0) & (values == flat).any(axis=0)
        if is_flat.any():
            excess_returns = excess_returns * ~is_flat
        errors, min_obs = self.settings.error_kind, self.settings.min_obs
        return regress(excess_returns, self.factors, errors=errors, min_obs=min_obs)

    def fit_capm(self, excess_returns: pd.DataFrame) -> Regression:
        """CAPM on exactly the periods of the chosen model, so that the two compare."""
        return replace(self, factors=self.factors[["beta"]]).fit(excess_returns)


def shared_window(
    return_months: pd.PeriodIndex, factor_table: pd.DataFrame, settings: Settings
) -> Window:
    """The last ``settings.months`` months up to ``settings.end`` that both sides have."""
    factor_table = factor_table[factor_table["rf"].notna().to_numpy()]
    factors = settings.factor_model.returns(factor_table)
    factor_months = months_of(factors.index)
    shared = return_months[return_months.isin(factor_months)]
    if shared.empty:
        raise MissingDataError("The prices and the factors have no finished month in common.")
    end = settings.end_month or shared[-1]
    if not shared[0] <= end <= shared[-1]:
        raise InvalidInputError(
            f"The end month must be from {shared[0]} to {shared[-1]}, "
            f"the months that prices and factors share, not {end}."
        )
    months = shared[shared <= end][-settings.months :]
    is_kept = factor_months.isin(months)
    if settings.end == TODAY and end + 1 >= factor_months[-1] and settings.sampling is not MONTHLY:
        is_kept = in_window(factors.index, end, settings) & (factor_months >= shared[0])
        months = factor_months[is_kept].unique()
    factors, rows = factors[is_kept], factor_table.loc[factors.index[is_kept]]
    if (netting := settings.factor_model.netting(factors)) is not None:
        factors = factors @ netting
    return Window(settings, months, factors, rows["rf"], estimated_from(rows), netting)


def in_window(periods: pd.Index, end: pd.Period, settings: Settings) -> Mask:
    """Whether each is late enough. Up to today, days and weeks count back from the last one."""
    if settings.end == TODAY and settings.sampling is not MONTHLY:
        return periods > periods[-1] - pd.DateOffset(months=settings.months)
    return months_of(periods) > end - settings.months


@remembered
def window_of(dataset: Dataset, settings: Settings) -> Window:
    # The first month has a closing price and no return.
    months = dataset.monthly_returns.index[1:]
    return shared_window(months, factors_for(dataset, settings), settings)


def why_unfitted(dataset: Dataset, window: Window, fit: Regression) -> pd.Series:
    """The fit's reasons, unless a ticker has no prices and so nothing to fit at this frequency."""
    reasons, returns = fit.reasons, dataset.fund_returns(MONTHLY).reindex(window.months)
    from_fund = reasons.index.isin(returns.columns[returns.notna().any()])
    is_unpriced = dataset.priced.get_indexer(reasons.index) < 0
    if window.settings.sampling is not MONTHLY:
        reasons = reasons.mask(is_unpriced & from_fund, MONTHLY_ONLY)
    return reasons.mask(is_unpriced & ~from_fund, NO_PRICES)


def end_of_history(
    dataset: Dataset, ticker: str, settings: Settings, with_failure: bool = False
) -> str | None:
    """A former member's last month, if no month was chosen and its returns stop before the end.

    The month in which it failed is left out unless asked for, since it would decide every loading.
    """
    if settings.end_month or dataset.data.securities.at[ticker, "role"] != FORMER:
        return None
    returns = dataset.monthly_returns.reindex(columns=[ticker])[ticker].dropna()
    last = dataset.monthly_returns.index[-1] if settings.end == TODAY else dataset.latest_month
    months = returns.index if with_failure else returns.index[returns > -1]
    return str(months[-1]) if len(months) and months[-1] < last else None


def last_day(dataset: Dataset, settings: Settings) -> pd.Timestamp:
    """The last close that a view may use: a view of a past month sees no later prices."""
    days = dataset.data.prices.index
    if (end := settings.end_month) is None:
        return days[-1]
    if end.end_time < days[0] or end.start_time > days[-1]:
        raise InvalidInputError(
            f"The end month must be from {days[0]:%Y-%m} to {days[-1]:%Y-%m}, not {settings.end}."
        )
    return days[days <= end.end_time][-1]
