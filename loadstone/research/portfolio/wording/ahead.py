"""What a portfolio could do, and what would hedge it, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.measures import measure, show
from loadstone.research.portfolio.hedge import CASH_TRADE
from loadstone.research.portfolio.replays import POORLY_EXPLAINED
from loadstone.research.portfolio.wording.phrases import (
    NEGLIGIBLE_EFFECT,
    are_far,
    is_partial,
    naming,
    rounded,
    size_of,
    supposed,
    uncapitalised,
)
from loadstone.research.wording import beta_phrase, joined
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio

_RISKIER = 1.1


def beta_and_shock(own: Portfolio) -> str:
    subject = "the modelled part" if is_partial(own) else "it"
    if np.isnan(own.beta_forecast):
        return f"Over the window {subject} had {beta_phrase(own.terms, own.beta_capm, own.about)}."
    opening = "From the modelled part alone, its" if is_partial(own) else "Its"
    beta = f"{opening} forecast beta is {show('beta', own.beta_forecast)}"
    if own.shocks.empty:
        return f"{beta}."
    effect, past = own.shock_effect, own.shock_effect_past
    outcome = f"{_verb(effect)} {'that part' if is_partial(own) else 'it'} {_about(own, effect)}"
    if _has_another_past(own):
        verb = f"{_verb(past)} it " * (_verb(past) != _verb(effect))
        outcome += (
            f", or {verb}{_about(own, past)} at its past beta of {show('beta', own.beta_capm)}"
        )
    return f"{beta}, and {supposed(own.shocks)} would {outcome}."


def _has_another_past(own: Portfolio) -> bool:
    return np.isfinite(own.shock_effect_past) and are_far(own.beta_forecast, own.beta_capm)


def _verb(effect: float) -> str:
    return "cost" if effect < NEGLIGIBLE_EFFECT else "earn"


def _about(own: Portfolio, effect: float) -> str:
    is_seen = abs(effect) >= NEGLIGIBLE_EFFECT
    return f"about {size_of(own, abs(rounded(own, effect)))}" if is_seen else "next to nothing"


def risks(own: Portfolio) -> str:
    return (
        f"{'From that part, the' if is_partial(own) else 'The'} forecast volatility is "
        f"{show('volatility_annual', own.volatility_annual)} a year, and the tracking error "
        f"{show('volatility_annual', own.tracking_error_annual)} against {own.risk_benchmark}."
    ) * bool(own.risk_benchmark)


def shock(own: Portfolio) -> str:
    if own.shocks.empty:
        return ""
    low, high = (
        f"a {'loss' if each < 0 else 'gain'} of {size_of(own, abs(rounded(own, each)))}"
        for each in (own.shock_low, own.shock_high)
    )
    usual = show("shock_effect", own.shocks["benchmark_effect"].sum())
    part = " from the modelled part alone" * is_partial(own)
    past = f" ({show('shock_effect', own.shock_effect_past)} at its past beta)"
    return (
        f"With {supposed(own.shocks)}, expect {show('shock_effect', own.shock_effect)}{part}"
        f"{past if _has_another_past(own) else ''}, against {usual} for {own.risk_benchmark}."
        + f" Four times in five, such a month should end between {low} and {high}."
        * (low != high)
    )


def largest_risk(own: Portfolio) -> str:
    if not (words := own.largest_active_risk):
        return ""
    holding, leader = own.largest_active_holding, ""
    if holding and f"{holding}'s" not in words:
        is_short = own.holdings.at[holding, "weight"] < 0
        leader = f", led by {'the short sale of ' if is_short else ''}{holding}"
    return (
        f"The largest part of the tracking error ({own.largest_active_share:.0%} of it) is "
        f"{words}{leader}."
    )


def exposures(own: Portfolio) -> str:
    beta = show("beta", own.beta_forecast)
    return (
        f"These are not the forecast loadings, such as the beta of {beta}, so a hedge need not "
        "bring them to zero. The exposure to Market is the share of the capital that is in stocks, "
        "whatever their betas, and a fund counts as the stocks that it resembles. An exposure to a "
        "style such as Momentum scores the stocks' own traits, and not how they move."
    ) * bool(own.risk_benchmark)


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
    is_reducing = (aims["loading_target"].abs() <= aims["loading_now"].abs() + 1e-9).all()
    if is_reducing and own.hedged_volatility > _RISKIER * own.volatility_annual:
        after += " That is more risk, and not less, so these trades make a poor hedge."
    whose = "modelled part's " * is_partial(own)
    return f"To take the {whose}forecast {joined(moves)}{keeping}, {joined(orders)}.{after}"


def _order(trade: float, held: float) -> str:
    return "buy" if trade > 0 else "sell" if held + trade > -1e-9 else "sell short"
