"""What each factor added to a portfolio's return, up to the forecast's close."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.returns import daily_returns
from loadstone.data.risk_models import CROSS_SECTIONAL
from loadstone.errors import InvalidInputError
from loadstone.readers.wording import first_few
from loadstone.research.portfolio.held import OWN_RISK, HeldAtClose
from loadstone.stats.least_squares import Floats
from loadstone.stats.linking import link
from loadstone.stats.risk.characteristics import STYLES, family
from loadstone.stats.risk.panel import INDEX
from loadstone.stats.risk.portfolio import (
    basket_weights,
    daily_contributions,
    drifting_weights,
    styles_of_sectors,
)
from loadstone.store.calendar import last_finished_month
from loadstone.store.market_data import FALSE_MOVE

ATTRIBUTION_COLUMNS = ["return_contribution", "active_return_contribution"]
_DEFAULT_MONTHS = 3


@dataclass(frozen=True, eq=False)
class Attribution:
    table: pd.DataFrame
    """By factor. The columns sum to the return, and to its lead over the benchmark's."""
    start: str | None
    remark: str


def attribution(held: HeldAtClose, start: str | None) -> Attribution:
    """For today's shares, held without trading since the ``start`` month began."""
    first = _first_month(held, start)
    all_days = held.dataset.data.prices.index
    days = all_days[(all_days >= first.start_time) & (all_days <= held.day)]
    if days.empty:
        return _none("Attribution needs a forecast from an earlier month than this one.")
    linked, notes = (
        {},
        [f"Attribution takes today's shares as held, untraded, since {first} began."],
    )
    for side, weights in held.sides.items():
        returns = _valuation_returns(held, weights.index, days)
        if len(late := returns.columns[returns.isna().any()]):
            notes.append(f"It counts {first_few(late)} as cash on days with no true return.")
        values = np.nan_to_num(returns.to_numpy(dtype=np.float64))
        opening = drifting_weights(weights.to_numpy(), values)
        if opening is None:
            return _none(f"There is no attribution: these positions were worthless after {first}.")
        exposures, moves = _by_day(held, weights.index, opening * returns.notna().to_numpy(), days)
        parts = daily_contributions(exposures, moves, (opening * values).sum(axis=1), OWN_RISK)
        active = moves.dropna(axis=1, how="all").columns
        linked[side] = link(parts)[[*sorted(active, key=_place), OWN_RISK]]
    columns = (linked["portfolio"], linked["portfolio"] - linked["benchmark"])
    table = pd.DataFrame(dict(zip(ATTRIBUTION_COLUMNS, columns, strict=True)))
    return Attribution(table.rename_axis("factor"), str(first), " ".join(dict.fromkeys(notes)))


def _place(factor: str) -> tuple[str, int]:
    return family(factor), STYLES.index(factor) if factor in STYLES else 0


def _none(why: str) -> Attribution:
    empty = pd.DataFrame(columns=ATTRIBUTION_COLUMNS, dtype=float).rename_axis("factor")
    return Attribution(empty, None, why)


def _first_month(held: HeldAtClose, start: str | None) -> pd.Period:
    earliest, latest = held.stored.days[0].to_period("M") + 1, held.day.to_period("M")
    if not start:
        return max(earliest, last_finished_month(held.day) - (_DEFAULT_MONTHS - 1))
    month = pd.Period(start, "M")
    if earliest <= latest and not earliest <= month <= latest:
        raise InvalidInputError(f"Attribution can start from {earliest} to {latest}, not {month}.")
    return max(earliest, month)


def _valuation_returns(
    held: HeldAtClose, tickers: pd.Index, days: pd.DatetimeIndex
) -> pd.DataFrame:
    """A holding keeps its last price through a gap, so the move across the gap still counts."""
    if INDEX in tickers:
        return held.stored.index_returns[[INDEX]].reindex(days, fill_value=0)
    data = held.dataset.data
    prices = data.prices.loc[days[0] - pd.DateOffset(years=1) : days[-1]].reindex(columns=tickers)
    false_moves = data.events[data.events["kind"] == FALSE_MOVE]
    return daily_returns(prices.ffill(), false_moves).loc[days]


def _by_day(
    held: HeldAtClose, tickers: pd.Index, weights: Floats, days: pd.DatetimeIndex
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Exposures, as known when each month began, and factor returns. Funds keep today's fit."""
    stored, funds = held.stored, held.coverage.funds
    returns = stored.factor_returns(CROSS_SECTIONAL)
    factors, moves = returns.columns, returns.reindex(days).to_numpy(copy=True)
    is_stock = funds.tilts.index.get_indexer(tickers) < 0
    rows, in_funds = stored.tickers.get_indexer(tickers[is_stock]), weights[:, ~is_stock]
    tilts = funds.tilts.reindex(tickers[~is_stock], columns=factors, fill_value=0)
    exposed = in_funds @ tilts.to_numpy()
    in_baskets = in_funds @ funds.baskets.loc[tickers[~is_stock]].to_numpy()
    stocks, index_weights = stored.exposure_history
    forecast_before = stored.days.searchsorted(days) - 1
    for position in np.unique(forecast_before):
        month, known, index = forecast_before == position, stocks[position], index_weights[position]
        baskets = basket_weights(funds.baskets.columns, known, factors, index)
        exposed[month] += weights[month][:, is_stock] @ known[rows]
        exposed[month] += in_baskets[month] @ baskets @ known
        implied = styles_of_sectors(known, factors, index)
        exposed[month] -= exposed[month] @ implied
        moves[month] += np.nan_to_num(moves[month]) @ implied.T
    return pd.DataFrame(exposed, days, factors), pd.DataFrame(moves, days, factors)
