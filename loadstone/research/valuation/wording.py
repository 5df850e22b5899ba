"""A cost of equity, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.phrases import first_few
from loadstone.research.stock.conventions import CONVENTIONS
from loadstone.research.valuation.companies import AMOUNTS
from loadstone.research.valuation.options import USUAL_PREMIUM
from loadstone.research.wording import joined

if TYPE_CHECKING:
    from loadstone.research.valuation.cost import CostOfEquity

FEWEST_PEERS = 3
"""A sub-industry's median leads the answer only with this many; typed peers always do."""
_WEAK_FIT = 0.1
_BASES = {
    "raw": "its own raw beta",
    "adjusted": "its own adjusted beta",
    "peers": "its peers' median raw beta",
    "relevered": "its peers' relevered beta",
}


def cost_of_equity(cost: CostOfEquity) -> Wording:
    beta = f"{_BASES[cost.basis]} of {show('beta', cost.beta_used)}"
    middle, low, high = (
        show("cost_of_equity", each)
        for each in (cost.cost_of_equity, cost.cost_of_equity_low, cost.cost_of_equity_high)
    )
    headline = (
        f"On {cost.valuation_date}, {cost.ticker}'s cost of equity is {middle} ({low} to {high}): "
        f"a risk-free rate of {show('premium', cost.risk_free)}, plus {beta} times a premium of "
        f"{show('premium', cost.premium)}."
    )
    if pd.isna(cost.risk_free):
        headline = (
            f"On {cost.valuation_date}, {cost.ticker}'s cost of equity rests on {beta}. This data "
            "has no ten-year yield near that date, so give a risk-free rate to finish it."
        )
    weak = (
        f"The market explains only {show('r2', cost.r2)} of {cost.ticker}'s variance, so its own "
        "beta says little about its risk: compare the other convention, and the peers."
    )
    return Wording(
        f"{headline} {_other_basis(cost)}".strip(),
        {
            "beta": f"Betas are from {CONVENTIONS[cost.convention].label.lower()} to "
            f"{cost.about['end']}, on {cost.period_returns.columns[0]}. The adjusted beta is two "
            "thirds of the raw one, plus a third. Peers' betas are left raw.",
            "weak": weak * bool(cost.r2 < _WEAK_FIT),
            "peers": _peers(cost),
            "levering": _levering(cost),
            "rates": _rates(cost),
            "range": "Each range is the beta's 95% interval. It leaves out doubt about the "
            "premium, and about CAPM itself.",
        },
    )


def _peers(cost: CostOfEquity) -> str:
    if cost.peers.empty:
        return ""
    whose = (
        "were chosen by name"
        if cost.given.peers
        else f"are that day's other index members that are now classed as {cost.industry}"
    )
    unused = cost.peers["not_unlevered"].dropna()
    reasons = "; ".join(
        f"{first_few(group.index, 4)} ({why})" for why, group in unused.groupby(unused)
    )
    is_told = len(unused) and pd.notna(cost.beta_relevered)
    return f"The peers {whose}." + (f" Not unlevered: {reasons}." if is_told else "")


def why_levered(own: pd.Series, peers: pd.DataFrame, debt_ratio: float) -> str:
    """Why there is no relevered beta, and what would give one."""
    if own["is_lender"]:
        return (
            "Its peers' beta is not relevered: banks and insurers are not unlevered, because "
            "borrowing is their business."
        )
    if not peers["beta_raw"].count():
        return "To use peers' betas, name some peers: it has none with a beta here."
    needs = []
    if not peers["beta_unlevered"].count():
        usable = peers[peers["beta_raw"].notna() & ~peers["is_lender"]]
        if not (lacking := _lacking(usable, *AMOUNTS)):
            return f"No peer can be unlevered ({'; '.join(peers['not_unlevered'].unique())})."
        needs.append(f"the peers' {lacking}")
    if pd.isna(debt_ratio):
        lacking = _lacking(own.to_frame().T, "debt", "equity")
        needs.append(f"{own.name}'s {lacking} (or its debt to equity)")
    return f"To use its peers' relevered beta, give {', and '.join(needs)}." * bool(needs)


def _lacking(companies: pd.DataFrame, *amounts: str) -> str:
    names = [AMOUNTS[name] for name in amounts if companies[name].isna().any()]
    return joined(names) if names else ""


def _other_basis(cost: CostOfEquity) -> str:
    """What its own beta gives where the peers' leads, or else why the peers' does not."""
    if cost.basis == "relevered":
        beta, figure = cost.costs.loc["adjusted", ["beta", "cost_of_equity"]]
        gives = f", which would give {show('cost_of_equity', figure)}" if pd.notna(figure) else ""
        return f"Its own adjusted beta is {show('beta', beta)}{gives}."
    if cost.given.basis:
        return ""
    return why_levered(cost.company.iloc[0], cost.peers, cost.debt_ratio) or (
        f"Fewer than {FEWEST_PEERS} of its sub-industry could be unlevered: name the peers to "
        "use their relevered beta."
    )


def _levering(cost: CostOfEquity) -> str:
    if pd.isna(cost.beta_relevered):
        why = why_levered(cost.company.iloc[0], cost.peers, cost.debt_ratio)
        # Otherwise the headline has said it.
        return why * bool(cost.given.basis)
    count = int(cost.peers["beta_unlevered"].count())
    whose = f"{cost.ticker}'s own" if cost.given.debt_ratio is None else "the given"
    return (
        f"Unlevered, the median raw beta of {count} peer{'s' * (count > 1)} is "
        f"{show('beta', cost.beta_unlevered_peers)}. At {whose} debt to equity of "
        f"{show('debt_ratio', cost.debt_ratio)}, that is {show('beta', cost.beta_relevered)}."
    )


def _rates(cost: CostOfEquity) -> str:
    when = "on" if len(cost.yield_date) > len("YYYY-MM") else "averaged over"
    sentences = [
        f"The risk-free rate is the ten-year Treasury yield {when} {cost.yield_date}, from FRED."
        * bool(cost.yield_date),
        f"The premium of {USUAL_PREMIUM:.0%} is a common round figure, and not an estimate."
        * (cost.premium == USUAL_PREMIUM),
        f"The tax rate of {cost.tax:.0%} is the US federal one." * (cost.given.tax is None),
    ]
    return " ".join(filter(None, sentences))
