"""What a portfolio could do, and what would hedge it, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.measures import measure, show
from loadstone.research.portfolio.hedge import CASH_TRADE
from loadstone.research.portfolio.replays import POORLY_EXPLAINED
from loadstone.research.portfolio.wording.phrases import (
    naming,
    rounded,
    size_of,
    uncapitalised,
)
from loadstone.research.wording import beta_phrase, joined
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio


def beta_and_shock(own: Portfolio) -> str:
    if np.isnan(own.beta_forecast):
        return f"Over the window it had {beta_phrase(own.terms, own.beta_capm, own.about)}."
    beta = f"Its forecast beta is {show('beta', own.beta_forecast)}"
    if own.shocks.empty:
        return f"{beta}."
    return f"{beta}, and {_supposed(own.shocks)} would {_outcome(own, own.shock_effect)}."


def risks(own: Portfolio) -> str:
    return (
        f"The forecast volatility is {show('volatility_annual', own.volatility_annual)} a year, "
        f"and the tracking error {show('volatility_annual', own.tracking_error_annual)} against "
        f"{own.risk_benchmark}."
    ) * bool(own.risk_benchmark)


def shock(own: Portfolio) -> str:
    if own.shocks.empty:
        return ""
    low, high = (
        f"a {'loss' if each < 0 else 'gain'} of {size_of(own, abs(rounded(own, each)))}"
        for each in (own.shock_low, own.shock_high)
    )
    usual = show("shock_effect", own.shocks["benchmark_effect"].sum())
    return (
        f"With {_supposed(own.shocks)}, expect {show('shock_effect', own.shock_effect)}, against "
        f"{usual} for {own.risk_benchmark}."
        + f" Four times in five, such a month should end between {low} and {high}."
        * (low != high)
    )


def _supposed(shocks: pd.DataFrame) -> str:
    if list(shocks.index) == [MARKET]:
        size = shocks["shock"].iloc[0]
        return f"a {size[1:]} {'fall' if size[0] == '-' else 'rise'} in the market"
    return joined([f"{name.lower()} {size}" for name, size in shocks["shock"].items()])


def _outcome(own: Portfolio, effect: float) -> str:
    if abs(effect) < 0.0005:
        return "cost it about nothing"
    return f"{'cost' if effect < 0 else 'earn'} it about {size_of(own, abs(rounded(own, effect)))}"


def largest_risk(own: Portfolio) -> str:
    if not (words := own.largest_active_risk):
        return ""
    holding = own.largest_active_holding
    leader = f", led by {holding}" if holding and f"{holding}'s" not in words else ""
    return (
        f"The largest part of the tracking error ({own.largest_active_share:.0%} of it) is "
        f"{words}{leader}."
    )


def funds(r2: pd.Series) -> str:
    sentences = {
        "The risk of {} is estimated from past moves with the index, its sectors and styles "
        "such as value.": r2.notna(),
        "US stocks explain under half of the moves of {}, so a replayed crisis uses the actual "
        "returns of the time, where there were any.": r2 < POORLY_EXPLAINED,
        f"With under {MIN_FUND_DAYS} recent returns, a typical stock's risk stands in for "
        "{}.": r2.isna(),
    }
    return " ".join(filter(None, (naming(w, r2.index[is_so]) for w, is_so in sentences.items())))


def hedge(own: Portfolio) -> str:
    if own.trades.empty:
        return "A hedge needs recent daily prices for the market and the holdings."
    trades, aims = own.trades["weight"].drop(CASH_TRADE), own.targets.dropna()
    if trades.empty:
        return "The forecast loadings are at their targets, so there is nothing to trade."
    shown = aims.map(measure("beta").format).rename(lambda n: uncapitalised(own.measures[n].label))
    is_still = shown["loading_now"] == shown["loading_target"]
    is_still &= not is_still.all()
    moves = [f"{name} from {now} to {to}" for name, (now, to, _) in shown[~is_still].iterrows()]
    kept = [f"{name} at {now}" for name, now in shown.loc[is_still, "loading_now"].items()]
    keeping = f" while keeping {joined(kept)}" if kept else ""
    orders = [
        f"{_order(weight, own.holdings['weight'].get(ticker, 0))} {size_of(own, abs(weight))} "
        f"{'of' if own.capital > 0 else 'of the capital in'} {ticker}"
        for ticker, weight in trades.items()
    ]
    before, hedged = (
        show("volatility_annual", each) for each in (own.volatility_annual, own.hedged_volatility)
    )
    change = f"stay at {before}" if before == hedged else f"go from {before} to {hedged}"
    after = f" The forecast volatility would {change}." * bool(own.risk_benchmark)
    return f"To take the forecast {joined(moves)}{keeping}, {joined(orders)}.{after}"


def _order(trade: float, held: float) -> str:
    return "buy" if trade > 0 else "sell" if held + trade > -1e-9 else "sell short"
