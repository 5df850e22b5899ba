"""The position in one instrument that brings a portfolio's forecast beta to a target."""

from dataclasses import dataclass

import numpy as np

from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.readers.wording import first_few
from loadstone.research.dataset import Dataset
from loadstone.research.measures import show
from loadstone.research.portfolio.positions import Positions, last_prices
from loadstone.research.settings import Settings
from loadstone.research.window import last_day
from loadstone.stats.beta import WELCH_DAYS, welch_beta

_LARGEST_TARGET = 10


@dataclass(frozen=True)
class Hedge:
    """Negative sizes are sales. All are NaN where the data cannot support a forecast."""

    instrument: str
    target: float
    reading: str
    beta: float = np.nan
    weight: float = np.nan
    value: float = np.nan
    shares: float = np.nan


def size_hedge(
    dataset: Dataset,
    positions: Positions,
    settings: Settings,
    target_beta: float | str | None,
    hedge_with: str | None,
) -> Hedge:
    """The instrument's beta on itself is 1, so the hedge is (target - beta) times the value."""
    target = _target(target_beta)
    instrument = dataset.ticker(hedge_with) if hedge_with else dataset.data.benchmark
    if not dataset.has_daily_prices:
        return Hedge(
            instrument, target, "Sizing a hedge needs daily prices, which this data lacks."
        )
    weights = positions.weights
    recent = dataset.daily_returns.loc[: last_day(dataset, settings)].iloc[-WELCH_DAYS:]
    market = recent.reindex(columns=[instrument])[instrument]
    betas = welch_beta(recent[weights.index], market).dropna()
    if betas.empty:
        problem = (
            f"A hedge needs a recent quarter of daily prices for {instrument} and the holdings"
        )
        if hedge_with:
            raise MissingDataError(f"{problem}.")
        return Hedge(
            instrument, target, f"{problem}: `loadstone add {instrument}` fetches its own."
        )

    beta = float(betas @ weights[betas.index])
    weight = target - beta
    value = weight * positions.base
    shares = value / last_prices(dataset, market.to_frame().columns, recent.index[-1]).iloc[0]
    size = (
        show("hedge_value", abs(value))
        if np.isfinite(value)
        else f"{abs(weight):.1%} of its value in"
    )
    reading = (
        f"To move its forecast beta on {instrument} from {show('beta', beta)} to "
        f"{show('beta', target)}, {'sell short' if weight < 0 else 'buy'} "
        f"{size}{' of' * bool(np.isfinite(value))} {instrument}."
    )
    if len(unforecast := weights.index.difference(betas.index)):
        reading += f" That leaves out {first_few(unforecast)}, for lack of recent prices."
    return Hedge(instrument, target, reading, beta, weight, value, shares)


def _target(written: float | str | None) -> float:
    try:
        target = float(written or 0)
    except (TypeError, ValueError, OverflowError):
        target = np.nan
    if not abs(target) <= _LARGEST_TARGET:
        raise InvalidInputError(
            f"The target beta must be a number from -{_LARGEST_TARGET} to {_LARGEST_TARGET}, "
            f"not {str(written)[:40]!r}."
        )
    return target
