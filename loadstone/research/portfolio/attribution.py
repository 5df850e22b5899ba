"""What today's weights would have returned, and where that came from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.readers.wording import first_few
from loadstone.research.dataset import Dataset
from loadstone.research.portfolio.positions import Positions
from loadstone.research.settings import month_text
from loadstone.research.window import Window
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
    notes: tuple[str, ...]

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
    table = dataset.data.factors_monthly
    returns = returns.loc[_months(returns, window, start, through)]
    on_cash = positions.cash_weight * table["rf"].reindex(returns.index).fillna(0)
    total = on_cash + returns.fillna(0) @ weights
    wiped_out = total.index[total <= -1][0] if (total <= -1).any() else None
    returns, on_cash, total = (each.loc[:wiped_out] for each in (returns, on_cash, total))
    is_known = returns.notna().to_numpy()
    held = is_known * weights.to_numpy()
    earned = np.nan_to_num(returns.to_numpy()) * held

    factors = window.settings.factor_model.factors(table).reindex(returns.index)
    risk_free = table["rf"].reindex(returns.index)
    parts = factors * (held @ loadings.loc[weights.index].to_numpy())
    parts["risk_free"] = risk_free * (held.sum(axis=1) + positions.cash_weight)
    parts["rest"] = total - parts.sum(axis=1, skipna=False)
    is_late = parts["rest"].isna()
    parts = parts.mask(is_late, axis=0)
    notes = []
    if is_late.any():
        parts[UNPUBLISHED] = total.where(is_late)
        late = returns.index[is_late]
        span = str(late[0]) if len(late) == 1 else f"{late[0]} to {late[-1]}"
        notes.append(
            f"French has not published {span}, so that return is shown unsplit"
            f"{', and without interest on cash' * bool(positions.cash_weight)}."
        )
    if not is_known.all():
        notes.append(_gaps_note(weights, is_known))
    linked = link(pd.DataFrame(np.column_stack([earned, on_cash]))).to_numpy()
    by_holding = pd.Series(linked[:-1], weights.index)
    return Attribution(parts, by_holding, linked[-1], wiped_out, tuple(notes))


def _months(
    returns: pd.DataFrame, window: Window, start: str | None, through: str | None
) -> pd.PeriodIndex:
    """By default from the window's start to the last finished month, or to a chosen end."""
    known = returns.index[returns.notna().any(axis=1)]
    last = through or window.settings.end or str(known[-1])
    last_month = pd.Period(month_text("through", last), "M")
    first_month = pd.Period(month_text("start", start), "M") if start else window.start
    months = known[(known >= first_month) & (known <= last_month)]
    if months.empty:
        raise InvalidInputError(
            f"There are no returns from {first_month} to {last_month}: "
            f"these holdings have them from {known[0]} to {known[-1]}."
        )
    return pd.period_range(months[0], months[-1], name="month")


def _gaps_note(weights: pd.Series, is_known: np.ndarray) -> str:
    missing = pd.Series((~is_known).sum(axis=0), weights.index)
    missing = missing[missing > 0]
    listed = first_few(f"{ticker} {count}" for ticker, count in missing.items())
    share = (~is_known).mean(axis=0) @ weights.abs() / weights.abs().sum()
    return (
        f"Some holdings have no return in some of the {len(is_known)} months ({listed}), "
        f"and add nothing in those: {share:.1%} of the holdings in an average month."
    )
