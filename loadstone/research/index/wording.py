"""The answers about the whole index, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.data.factors import MODELS
from loadstone.data.provenance import About
from loadstone.data.window import MONTHLY_ONLY
from loadstone.display.answer import Wording
from loadstone.display.conditions import describe
from loadstone.display.measures import show
from loadstone.phrases import first_few
from loadstone.research.wording import unplaced_sentence

if TYPE_CHECKING:
    from loadstone.research.index.loadings import Loadings
    from loadstone.research.index.summary import Summary
    from loadstone.research.index.survivorship import Survivorship

GOOD_COVERAGE, _FULL_COVERAGE = 0.9, 0.995


def loadings(table: Loadings) -> Wording:
    about, n_excluded = table.about, len(table.excluded)
    if "where" in about:
        matches = f"{len(table.stocks):,} of {table.n_stocks:,} stocks match"
        return Wording(f"{matches}: {describe(about['where'], table.measures)}.")
    return Wording(
        f"{MODELS[about['model']].label} loadings of {table.n_stocks:,} stocks, from "
        f"{about['frequency']} returns, {about['start']} to {about['end']}"
        + (f"; {n_excluded:,} more could not be modelled." if n_excluded else "."),
        {"monthly_only": _monthly_only(table.excluded, about)},
    )


def _monthly_only(excluded: pd.DataFrame, about: About) -> str:
    lacking = excluded.index[excluded["reason"].array == MONTHLY_ONLY]
    return (
        f"Fits on {about['frequency']} returns lack {len(lacking):,} of the members "
        f"({first_few(lacking, 5)}), whose returns come from an index fund's month-end holdings. "
        "Choose monthly returns to include them."
    ) * bool(len(lacking))


def summary(whole: Summary) -> Wording:
    about, model = whole.about, MODELS[whole.about["model"]].label
    finds = {0: "no single alpha", 1: "one alpha"}.get(
        whole.n_discoveries, f"{whole.n_discoveries} alphas"
    )
    fit = (
        f"The market alone explains {whole.mean_r2_capm:.0%} of the average stock's variance, and "
        f"{model} explains {whole.mean_r2:.0%}. Of that gain, {100 * whole.adj_r2_lift:z.1f} "
        "points are more than any extra factors would add by chance."
    )
    if about["model"] == "capm":
        fit = f"The market explains {whole.mean_r2:.0%} of the average stock's variance."
    return Wording(
        f"In the {about['months']} months to {about['end']}, the median {model} beta of "
        f"{whole.n_stocks:,} stocks was {show('beta', whole.medians['beta'])}, the model "
        f"explained {whole.mean_r2:.0%} of the average one's variance, and {finds} stood out "
        "from luck.",
        {
            "hindsight": hindsight_sentences(whole)
            + unplaced_sentence(whole.stocks, "sector", about),
            "monthly_only": _monthly_only(whole.excluded, about),
        },
        {
            **{name: _spread(whole, name) for name in whole.medians.index},
            "fit": fit,
            "coverage": f"{_share(whole.coverage)} of members have returns"
            + ", which flatters it" * bool(whole.coverage < GOOD_COVERAGE),
        },
    )


def _spread(whole: Summary, name: str) -> str:
    spread, estimate = whole.spread.loc[name], whole.measures[name]
    low, high = (estimate.format(spread[each]) for each in ("low_tenth", "high_tenth"))
    above = {"beta": "move more than the market", "alpha_annual": "beat the model"}.get(
        name, "move with {}, and the rest with {}".format(*estimate.sides)
    )
    share = spread["share_above"]
    return f"{share:.0%} of stocks {above}. Four in five are between {low} and {high}."


def _share(coverage: float) -> str:
    """So that nearly all is not rounded to all."""
    return f"{coverage:.1%}" if 0.99 < coverage < 1 else f"{coverage:.0%}"


def hindsight_sentences(found: Survivorship) -> str:
    def said(name: str) -> str:
        return show(name, getattr(found, name))

    today = (
        "A portfolio with equal amounts of today's members has an alpha of "
        f"{said('alpha_annual_current_members')} a year"
    )
    if np.isnan(found.alpha_annual_point_in_time):
        return (
            f"{today}. They were picked with hindsight, and this data has no history of "
            "membership to measure how much that flatters them."
        )
    caveat = ", and the missing ones flatter it" if found.coverage < GOOD_COVERAGE else ""
    fund = f", and {found.equal_weight_fund}, the fund that held them all, gave "
    has_fund = pd.notna(found.alpha_annual_equal_weight_fund)
    fund = fund + said("alpha_annual_equal_weight_fund") if has_fund else ""
    sectors = " No sector has such a figure, since the data lacks the sectors of those that left."
    return (
        f"{today}, but they were picked with hindsight. Holding whichever companies were in the "
        f"index each month gave {said('alpha_annual_point_in_time')} "
        f"({_share(found.coverage)} of them have returns{caveat}){fund}."
        + _gap_in_holdings(found)
        + sectors * found.by_sector.empty
    )


def _gap_in_holdings(found: Survivorship) -> str:
    months = found.months_without_holdings
    if months.empty or found.coverage >= _FULL_COVERAGE:
        return ""
    which = (
        f"{len(months)} of these months, from {months[0]} to {months[-1]}"
        if len(months) > 1
        else str(months[0])
    )
    return (
        f" Members without prices have no return for {which}, because the index fund's holdings "
        "of that time are missing."
    )
