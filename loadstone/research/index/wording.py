"""The answers about the index, in words."""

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
from loadstone.readers.wording import first_few
from loadstone.research.wording import SIGNIFICANCE, unplaced_sentence
from loadstone.store.market_data import MEMBER, UNCLASSIFIED

if TYPE_CHECKING:
    from loadstone.research.index.alpha import AlphaScreen
    from loadstone.research.index.groups import Industries
    from loadstone.research.index.loadings import Loadings
    from loadstone.research.index.securities import Securities
    from loadstone.research.index.self_check import SelfCheck
    from loadstone.research.index.status import Status
    from loadstone.research.index.summary import Summary
    from loadstone.research.index.survivorship import Survivorship
    from loadstone.research.index.trends import Trends

CORRECTIONS = {"bh": "Benjamini-Hochberg", "romano-wolf": "Romano-Wolf"}
NOT_THE_NEWEST = "The newest snapshot is not the one shown: it is damaged, or has just arrived."
TOP = 20
_GOOD_COVERAGE, _FULL_COVERAGE = 0.9, 0.995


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
        f"{model} lifts mean R² from {whole.mean_r2_capm:.0%} to {whole.mean_r2:.0%}: "
        f"{100 * whole.r2_lift:.1f} points, or {100 * whole.adj_r2_lift:z.1f} adjusted for its "
        "extra factors."
    )
    if about["model"] == "capm":
        fit = f"The market explains {whole.mean_r2:.0%} of the average stock's variance."
    return Wording(
        f"In the {about['months']} months to {about['end']}, the median {model} beta of "
        f"{whole.n_stocks:,} stocks was {show('beta', whole.medians['beta'])}, the model "
        f"explained {whole.mean_r2:.0%} of the average one's variance, and {finds} stood out "
        "from luck.",
        {
            "hindsight": _hindsight(whole) + unplaced_sentence(whole.stocks, "sector", about),
            "monthly_only": _monthly_only(whole.excluded, about),
        },
        {
            **{name: _spread(whole, name) for name in whole.medians.index},
            "fit": fit,
            "coverage": f"{_share(whole.coverage)} covered"
            + ", which flatters it" * bool(whole.coverage < _GOOD_COVERAGE),
        },
    )


def _spread(whole: Summary, name: str) -> str:
    spread, estimate = whole.spread.loc[name], whole.measures[name]
    low, high = (estimate.format(spread[each]) for each in ("low_tenth", "high_tenth"))
    above = {"beta": "move more than the market", "alpha_annual": "beat the model"}.get(
        name, "move with {}, the rest with {}".format(*estimate.sides)
    )
    return f"{spread['share_above']:.0%} {above}. Four in five lie from {low} to {high}."


def _share(coverage: float) -> str:
    """So that nearly all is not rounded to all."""
    return f"{coverage:.1%}" if 0.99 < coverage < 1 else f"{coverage:.0%}"


def _hindsight(found: Survivorship) -> str:
    def said(name: str) -> str:
        return show(name, getattr(found, name))

    today = (
        "An equal-weighted portfolio of today's members has an alpha of "
        f"{said('alpha_annual_current_members')} a year"
    )
    if np.isnan(found.alpha_annual_point_in_time):
        return (
            f"{today}. They were picked with hindsight, and this data has no history of "
            "membership to measure how much that flatters them."
        )
    caveat = ", and the missing ones flatter it" if found.coverage < _GOOD_COVERAGE else ""
    fund = f", and {found.equal_weight_fund}, the fund that held them all, gave "
    fund = (fund + said("alpha_annual_equal_weight_fund")) * pd.notna(
        found.alpha_annual_equal_weight_fund
    )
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


def alpha(screen: AlphaScreen) -> Wording:
    n_found, is_joint = screen.n_discoveries, screen.joint_p < SIGNIFICANCE
    finds = {0: "No single stock's alpha", 1: "One stock's alpha"}
    verdict = finds.get(n_found, f"{n_found} stocks' alphas") + " can be told from luck"
    joint = "Taken together, they " + ("are larger than luck" if is_joint else "could be luck")
    if is_joint and not n_found:
        verdict += ", though taken together the alphas are larger than luck would make them"
    if n_found and not is_joint:
        joint = "This test of the whole can miss a few large alphas"
    left_out = f" Another {screen.n_excluded:,} could not be modelled." * bool(screen.n_excluded)
    moved = (screen.stocks["alpha_capm"] - screen.stocks["alpha_annual"]).abs().median()
    return Wording(
        f"{verdict}. {screen.n_significant} of {screen.n_stocks:,} stocks look significant on "
        f"their own, and luck alone gives {screen.n_luck_low} to {screen.n_luck_high}.{left_out}",
        {
            "testing": _testing(screen),
            "power": "The screen is blunt: the typical stock would need an alpha of "
            f"{screen.alpha_detectable:.0%} a year (a t of {screen.t_needed:.1f}) to be found. "
            "Finding none does not prove there is none.",
            "hindsight": _hindsight(screen.hindsight) + _joiners(screen.stocks),
        },
        {
            "joint": joint,
            "correction": f"{CORRECTIONS[screen.correction]} at {screen.discovery_rate:.0%}",
            "capm": "Below the diagonal, part of the CAPM alpha was another factor. The typical "
            f"stock's alpha moves by {100 * moved:.1f} points.",
        },
    )


def _testing(screen: AlphaScreen) -> str:
    rate, is_bh = screen.discovery_rate, screen.correction == "bh"
    allowance = (
        f"letting {rate:.0%} of finds be false"
        if is_bh
        else f"allowing a {rate:.0%} chance of any false find"
    )
    bootstrap = " Under these settings plain p-values overstate, so the screen uses the bootstrap."
    return (
        f"A 5% test fires by chance for one stock in twenty, so among {screen.n_stocks:,} expect "
        f"about {screen.n_expected:.0f}. {CORRECTIONS[screen.correction]} corrects for that, "
        f"{allowance}. The best stock needs a rate of {screen.smallest_q:.1%} to pass."
        + bootstrap
        * (is_bh and screen.is_calibrated)
    )


def _joiners(stocks: pd.DataFrame) -> str:
    is_joiner, alphas = stocks["joined"].notna().to_numpy(), stocks["alpha_annual"].to_numpy()
    if is_joiner.all() or not is_joiner.any():
        return ""
    joiners, rest = (show("alpha_annual", alphas[each].mean()) for each in (is_joiner, ~is_joiner))
    top = is_joiner[np.argsort(-alphas)[:TOP]]
    return (
        f" The {is_joiner.sum()} stocks that joined after the window began average {joiners}, "
        f"the rest {rest}, and joiners hold {top.sum()} of the top {len(top)} places."
    )


def industries(compared: Industries) -> Wording:
    about, factor = compared.about, compared.about["factor"]
    means = compared.groups[factor]
    if not (is_apart := means.index.str.startswith(UNCLASSIFIED)).all():
        means = means[~is_apart]
    shown = compared.measures[factor].format
    what, means = _group_mean(compared), means.dropna()
    if means.empty:
        return Wording(f"These stocks have no market values for {about['end']}.")
    top, bottom = (f"{means.index[i]} ({shown(means.iloc[i])})" for i in (0, -1))
    headline = f"Of {len(means)} groups, the {what} is highest in {top} and lowest in {bottom}."
    if len(means) == 1:
        headline = f"The {what} of {means.index[0]} is {shown(means.iloc[0])}."
    finest = "sector" if (compared.groups["level"] == "Sector").all() else "industry"
    return Wording(
        headline + unplaced_sentence(compared.members, finest, about),
        {
            "unweighted": f"{first_few(compared.unweighted, 5)} had no market value, and so no "
            "weight." * bool(compared.unweighted),
            "hindsight": _hindsight(compared.hindsight) * (about["weights"] == "equal"),
        },
    )


def _group_mean(answer: Industries | Trends) -> str:
    about, factor = answer.about, answer.about["factor"]
    loading = f"loading on {answer.measures[factor].label}"
    what = {"beta": "beta", "alpha_annual": "alpha"}.get(factor, loading)
    mean = "mean" if about["weights"] == "equal" else "value-weighted"
    return f"{mean} {MODELS[about['model']].label} {what}"


def trends(moved: Trends) -> Wording:
    about = moved.about
    whose = (
        "those of its stocks that were in the index at the time"
        if about["universe"] == "then"
        else "the stocks that it has today"
    )
    return Wording(
        f"Each point is a group's {_group_mean(moved)} over the {about['months']} months before, "
        f"among {whose}.",
        {
            "survivors": "The data records no sub-industry for most companies that have left the "
            "index, so a sub-industry's past favours those that stayed." * moved.lacks_leavers,
            "coverage": _thin_months(moved.coverage, about),
        },
    )


def _thin_months(coverage: pd.Series, about: About) -> str:
    if (thin := coverage[coverage < _GOOD_COVERAGE]).empty:
        return ""
    return (
        f"In {len(thin):,} of the months, the last being {thin.index[-1]}, under "
        f"{_GOOD_COVERAGE:.0%} of these stocks have enough {about['frequency']} returns to count; "
        f"in {thin.idxmin()}, only {thin.min():.0%} do."
    )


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
        f"The index fund's holdings, from {held[0]} to {held[-1]}, give returns that the prices "
        f"lack for {check.n_unpriced:,} present and former members."
        + f" There are none for {first_few(lacking)}."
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
            f"The self-check failed: in {worst}, the members' cap-weighted return differed from "
            f"{benchmark}'s by {100 * failures[worst]:+.1f} points, so a price or a holding may "
            "be wrong."
        )
    return (
        f"The self-check passed: over the {len(gaps)} months to {gaps.index[-1]}, the members' "
        f"cap-weighted return followed {benchmark}'s with a tracking error of "
        f"{check.tracking_error:.2%} a year, and differed by {check.gap_annual:+z.2%} a year."
    )
