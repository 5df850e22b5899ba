"""The answers about the data, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.display.answer import Wording
from loadstone.phrases import first_few
from loadstone.store.market_data import MEMBER

if TYPE_CHECKING:
    from loadstone.research.status.health import Status
    from loadstone.research.status.securities import Securities
    from loadstone.research.status.self_check import SelfCheck

NOT_THE_NEWEST = "The newest snapshot is not the one shown: it is damaged, or has just arrived."


def securities(listed: Securities) -> Wording:
    roles = listed.securities["role"]
    return Wording(
        f"{len(roles):,} securities, {(roles == MEMBER).sum():,} of them in the index today."
    )


def status(state: Status) -> Wording:
    dates = f"prices through {state.prices_through}, factors through {state.factors_through}"
    troubled = ", ".join(state.sources.index[state.sources["outcome"] != "ok"])
    partly = f"; not everything came from {troubled}" * bool(troubled)
    headline = state.staleness or (
        f"This is {state.about['source']} data, with {dates}."
        if "notice" in state.about
        else f"The data is fresh: {dates}{partly}."
    )
    if state.still_to_come:
        headline += f" The download is unfinished. {state.still_to_come}"
    if state.check is not None and len(state.check.failures):
        headline += " The self-check failed."
    notes = {} if state.check is None else {"self_check": self_check(state.check)}
    captions = {} if state.check is None else {"holdings": holdings(state.check)}
    if state.last_attempt_state != "failed":
        return Wording(headline, notes, captions)
    when = f"{pd.Timestamp(state.last_attempt):%Y-%m-%d at %H:%M} UTC"
    failure = f"The last refresh failed on {when}. {state.last_attempt_message}"
    return Wording(f"{headline} The last refresh failed.", {"failure": failure, **notes}, captions)


def holdings(check: SelfCheck) -> str:
    held = check.held
    lacking = pd.period_range(held[0], held[-1]).difference(held).astype(str)
    return (
        f"The index fund's holdings run from {held[0]} to {held[-1]}. They give returns for "
        f"{check.n_unpriced:,} present and former members whose prices are missing."
        + f" The data has no holdings for {first_few(lacking)}."
        * bool(len(lacking))
    )


def self_check(check: SelfCheck) -> str:
    gaps, benchmark = check.latest, check.benchmark
    if len(gaps) < 2:
        return (
            f"The self-check needs three month-ends of holdings, and {benchmark}'s prices on those "
            "same days, which weekly prices lack."
        )
    if len(failures := check.failures):
        worst = failures.abs().idxmax()
        return (
            f"The self-check failed: in {worst}, the members' return, weighted by market value, "
            f"differed from {benchmark}'s by {100 * failures[worst]:+.1f} points, so a price or a "
            "holding may be wrong."
        )
    return (
        f"The self-check passed: over the {len(gaps)} months to {gaps.index[-1]}, the members' "
        f"return, weighted by market value, followed {benchmark}'s with a tracking error of "
        f"{check.tracking_error:.2%} a year, and differed by {check.gap_annual:+z.2%} a year."
    )
