"""What today's weights would have returned, and where that came from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factor_tables import published
from loadstone.data.frequency import MONTHLY
from loadstone.data.window import Window
from loadstone.errors import InvalidInputError
from loadstone.research.portfolio.positions import Positions
from loadstone.stats.linking import link, linked_paths

UNPUBLISHED = "unpublished"


@dataclass(frozen=True, eq=False)
class Attribution:
    by_month: pd.DataFrame
    """Months by parts; each row sums to the month's return."""
    by_holding: pd.Series
    """Linked. With what cash earned, these sum to the same return as the parts."""
    cash: float
    wiped_out: pd.Period | None
    """The month that lost everything, if one did. It is then the last."""
    missing: pd.Series
    """By holding: how many of the months it has no return for."""

    @property
    def paths(self) -> pd.DataFrame:
        return linked_paths(self.by_month)


def attribute(
    dataset: Dataset,
    positions: Positions,
    loadings: pd.DataFrame,
    window: Window,
    start: str | None,
    through: str | None,
) -> Attribution:
    """Rebalanced monthly. In a month for which a holding has no return, it adds to no part."""
    weights = positions.weights
    returns = dataset.monthly_returns[weights.index]
    table = published(dataset, MONTHLY, window.settings.factor_model)
    returns = returns.loc[_months(returns, window, start, through)]
    on_cash = positions.cash_weight * table["rf"].reindex(returns.index).fillna(0)
    total = on_cash + returns.fillna(0) @ weights
    wiped_out = total.index[total <= -1][0] if (total <= -1).any() else None
    returns, on_cash, total = (each.loc[:wiped_out] for each in (returns, on_cash, total))
    is_known = returns.notna().to_numpy()
    held = is_known * weights.to_numpy()
    earned = np.nan_to_num(returns.to_numpy()) * held

    factors = window.factors_in(table).reindex(returns.index)
    risk_free = table["rf"].reindex(returns.index)
    parts = factors * (held @ loadings.loc[weights.index].to_numpy())
    parts["risk_free"] = risk_free * (held.sum(axis=1) + positions.cash_weight)
    parts["rest"] = total - parts.sum(axis=1, skipna=False)
    is_late = parts["rest"].isna()
    parts = parts.mask(is_late, axis=0)
    if is_late.any():
        parts[UNPUBLISHED] = total.where(is_late)
    linked = link(pd.DataFrame(np.column_stack([earned, on_cash]))).to_numpy()
    by_holding = pd.Series(linked[:-1], weights.index)
    return Attribution(parts, by_holding, linked[-1], wiped_out, returns.isna().sum())


def _months(
    returns: pd.DataFrame, window: Window, start: str | None, through: str | None
) -> pd.PeriodIndex:
    """By default from the window's start to the last finished month, or to a chosen end."""
    known = returns.index[returns.notna().any(axis=1)]
    last_month = pd.Period(through or window.settings.end_month or known[-1], "M")
    first_month = pd.Period(start or window.start, "M")
    months = known[(known >= first_month) & (known <= last_month)]
    if months.empty:
        raise InvalidInputError(
            f"There are no returns from {first_month} to {last_month}: "
            f"these holdings have them from {known[0]} to {known[-1]}."
        )
    return pd.period_range(months[0], months[-1], name="month")
