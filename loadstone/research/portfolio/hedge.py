"""The position in one instrument that brings a portfolio's forecast beta to a target."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.settings import End
from loadstone.data.window import last_day
from loadstone.display.answer import on_request
from loadstone.errors import MissingDataError
from loadstone.options import between, text
from loadstone.research.portfolio.positions import Positions, last_prices
from loadstone.research.portfolio.wording import NEEDS_PRICES
from loadstone.stats.beta import FORECAST_DAYS, forecast_beta


class HedgeOptions(End):
    target_beta: Annotated[float, between(-10.0, 10.0)] = Field(
        default=0.0, title="Target beta", description="The beta that the hedge leaves."
    )
    hedge_with: Annotated[str | None, text("TICKER")] = Field(
        default=None, description="What to hedge with; by default SPY."
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Hedge:
    """Negative sizes are sales. All are NaN where the data cannot support a forecast."""

    hedge_with: str
    target_beta: float
    hedge_beta: float = np.nan
    hedge_weight: float = np.nan
    hedge_value: float = np.nan
    hedge_shares: float = np.nan
    unhedged: tuple[str, ...] = on_request(default=())
    """The holdings with too few recent prices for a forecast."""


def size_hedge(dataset: Dataset, positions: Positions, options: HedgeOptions) -> Hedge:
    """The instrument's beta on itself is 1, so the hedge is (target - beta) times the value."""
    instrument = (
        dataset.ticker(options.hedge_with) if options.hedge_with else dataset.data.benchmark
    )
    none, weights = Hedge(hedge_with=instrument, target_beta=options.target_beta), positions.weights
    if not dataset.has_daily_prices:
        return none
    recent = dataset.daily_returns.loc[: last_day(dataset, options.settings)].iloc[-FORECAST_DAYS:]
    market = recent.reindex(columns=[instrument])
    betas = forecast_beta(recent.reindex(columns=weights.index), market[instrument])
    betas = betas["beta_forecast"].dropna()
    if betas.empty:
        if options.hedge_with:
            raise MissingDataError(f"{NEEDS_PRICES.format(instrument)}.")
        return none
    beta = float(betas @ weights[betas.index])
    value = (options.target_beta - beta) * positions.base
    price = last_prices(dataset, market.columns, recent.index[-1]).iloc[0]
    return replace(
        none,
        hedge_beta=beta,
        hedge_weight=options.target_beta - beta,
        hedge_value=value,
        hedge_shares=value / price if positions.currency == "USD" else np.nan,
        unhedged=tuple(weights.index.difference(betas.index)),
    )
