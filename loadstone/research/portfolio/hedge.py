"""The smallest trades that bring a portfolio's forecast loadings to their targets."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.settings import End
from loadstone.data.window import last_day
from loadstone.display.answer import on_request
from loadstone.errors import InvalidInputError
from loadstone.research.portfolio.hedge_request import HedgeRequest
from loadstone.research.portfolio.outlook import Outlook
from loadstone.research.portfolio.positions import Positions, last_prices
from loadstone.stats.hedging import smallest_trades

CASH_TRADE = "cash"
_LARGEST_TRADES, _SMALLEST_TRADE = 20, 1e-5
"""As multiples of the gross value, and of the capital."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Hedge:
    """Negative sizes are sales. There are no trades where the data cannot support a forecast."""

    hedge_weight: float = np.nan
    hedge_value: float = np.nan
    """The trades in all, apart from the cash that settles them."""
    hedged_volatility: float = np.nan
    trades: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["value", "weight", "shares"], dtype=float)
    )
    """By ticker, with `cash` last, so that they sum to nothing."""
    targets: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each forecast loading now, its target if it has one, and what the trades leave."""
    is_hedge_asked: bool = on_request(default=False)


def size_hedge(
    dataset: Dataset, positions: Positions, ahead: Outlook, request: HedgeRequest, options: End
) -> Hedge:
    """The trades are paid from cash, and a short sale's proceeds are kept: the capital stays."""
    now = ahead.of(positions.weights)
    if np.isnan(now["beta"]) or not (request.instruments or request.is_asked):
        return Hedge(is_hedge_asked=request.is_asked)
    wanted = pd.Series(request.targets).fillna(now)
    usable = ahead.loadings.loc[request.instruments].dropna(subset=wanted.index)
    change = (wanted - now[wanted.index]).to_numpy()
    sizes = smallest_trades(usable[wanted.index].to_numpy(), change) if len(usable) else None
    most = _LARGEST_TRADES * max(positions.weights.abs().sum(), 1)
    if sizes is None or np.abs(sizes).sum() > most:
        raise InvalidInputError(
            f"No sensible trades in {', '.join(request.instruments) or 'this data'} reach these "
            "targets: name at least one instrument for each target, and ones that differ in it."
        )
    weights = pd.Series(sizes, usable.index)
    # A trade that would be written as $0, or as 0.0% where there are no amounts, is no trade.
    unseen = 0.5 / positions.capital if positions.capital > 0 else 0.0005
    weights = weights[weights.abs() > max(_SMALLEST_TRADE, unseen)]
    trades = pd.concat([weights, pd.Series({CASH_TRADE: 0 - weights.sum()})]).to_frame("weight")
    trades.insert(0, "value", trades["weight"] * positions.capital)
    prices = last_prices(dataset, weights.index, last_day(dataset, options.settings))
    trades["shares"] = trades["value"] / prices if positions.currency == "USD" else np.nan
    after = positions.weights.add(weights, fill_value=0)
    table = {"loading_now": now, "loading_target": wanted, "loading_after": ahead.of(after)}
    return Hedge(
        hedge_weight=weights.sum(),
        hedge_value=weights.sum() * positions.capital,
        hedged_volatility=ahead.held.volatility(after) if ahead.held else np.nan,
        trades=trades.rename_axis("ticker"),
        targets=pd.DataFrame(table, now.index).rename_axis("term"),
        is_hedge_asked=request.is_asked,
    )
