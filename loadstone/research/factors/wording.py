"""The answers about the factors, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from loadstone.data.factors import MODELS
from loadstone.data.provenance import About
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.wording import SIGNIFICANCE, joined

if TYPE_CHECKING:
    from loadstone.research.factors.beta_backtest import BetaBacktest
    from loadstone.research.factors.estimate_backtest import EstimateBacktest
    from loadstone.research.factors.performance import FactorReturns
    from loadstone.research.factors.premia import Premia
    from loadstone.research.factors.sorts import Sorts

HISTORICAL, FORECAST, WELCH = "60-month OLS", "The forecast", "Welch"
PRIOR = "The group's mean of the estimate that it was sorted on."


def factors(history: FactorReturns) -> Wording:
    about, record = history.about, history.performance
    earned = [
        f"{show('return_annual', value)} for {_in_a_sentence(label)}"
        for label, value in record["return_annual"].items()
    ]
    versions = (
        "These come from French's daily factors. His daily momentum factor picks its stocks afresh "
        "every day, so it can earn far more or less than the monthly one beside it."
    )
    return Wording(
        f"From {about['start']} to {about['end']}, the {about['frequency']} factors' average "
        f"return in a year was {joined(earned)}.",
        {"versions": versions * ("monthly_return_annual" in record)},
    )


def _in_a_sentence(label: str) -> str:
    name = label.partition(" (")[0].lower()
    return "the market" if name == "market" else name


def premia(paid: Premia) -> Wording:
    ends, about = paid.beta_portfolios.iloc[[-1, 0]], paid.about
    high, low = (show("return_annual", each) for each in ends["return_annual"])
    said = " and ".join(show("return_annual", b * paid.market_premium) for b in ends["later_beta"])
    return Wording(
        f"The highest-beta stocks earned {high} a year over cash and the lowest {low}. "
        f"From their betas, CAPM would expect {said}.",
        {
            "sample": f"{_sample(about)} Loadings are only estimates, which makes their premia "
            "look smaller than they are."
        },
    )


def _sample(about: About) -> str:
    is_today = about["universe"] == "current"
    whose = "today's members" if is_today else "the companies that were in the index each month"
    return f"This follows {whose}, from {about['start']} to {about['end']}."


def estimate_backtest(test: EstimateBacktest) -> Wording:
    about, misses = test.about, test.loading_misses
    estimating, waiting = (misses.loc[name] for name in ("Estimating", "Waiting"))
    return Wording(
        f"With French's last {test.months_ahead} months estimated, a stock's "
        f"{MODELS[about['model']].label} beta typically missed the final figure by "
        f"{estimating['beta']:.3f} and its alpha by {100 * estimating['alpha_annual']:.1f} points. "
        f"Using his older figures until he published missed by {waiting['beta']:.3f} and "
        f"{100 * waiting['alpha_annual']:.1f} points.",
        {
            "sample": f"The test hid the end of his files {test.n_forecasts} times, and estimated "
            f"the hidden months, which run from {about['start']} to {about['end']}. The fits are "
            "60 months long, for today's members."
        },
    )


def sorts(found: Sorts) -> Wording:
    from scipy.special import stdtrit

    about, n_groups = found.about, len(found.groups)
    key = found.measures["prior"].label.removesuffix(" before")
    is_clear = abs(found.spread_t) > stdtrit(about["months"] - 1, 1 - SIGNIFICANCE / 2)
    weights = "equally" if found.weighting == "equal" else "by market value"
    if np.isnan(found.grs_p):
        joint = "The GRS test needs more months than groups and factors together."
    else:
        verdict = "fails to explain" if found.grs_p < SIGNIFICANCE else "may well explain"
        joint = (
            f"The model {verdict} the groups' returns: the GRS test that all their alphas are zero "
            f"has a p-value of {show('grs_p', found.grs_p)}."
        )
    is_today = about["universe"] == "current"
    alpha = show("alpha_annual", found.spread_alpha_annual)
    return Wording(
        f"Sorted on {key}, the highest of {n_groups} groups earned "
        f"{show('factor_volatility', abs(found.spread_annual))} a year "
        f"{'less' if found.spread_annual < 0 else 'more'} than the lowest "
        f"(t {found.spread_t:z.1f}), which is {'more than' if is_clear else 'within what'} luck "
        "would explain.",
        {
            "joint": f"The alpha of that gap is {alpha} a year "
            f"(t {found.spread_alpha_t:z.1f}). {joint}",
            "sample": f"{_sample(about)} Each month they are sorted afresh, on an estimate from up "
            f"to {found.lookback} months before, and weighted {weights}. {found.sorted_share:.0%} "
            "of them had all the data that this needs. Trading costs are left out, and one sort "
            "in twenty looks significant by luck.",
            "untested": f"{found.n_asked - about['months']} of the {found.n_asked} months had too "
            "few stocks to sort, and are left out." * (found.n_asked > about["months"]),
            "hindsight": "Stocks join the index after they have risen, so today's members make "
            "small and volatile stocks look better than they were." * is_today,
        },
    )


def beta_backtest(test: BetaBacktest) -> Wording:
    rmse, about, held = test.scores["rmse"], test.about, test.intervals["share_held"]
    members = "today's members" if about["universe"] == "current" else f"those of {about['end']}"
    return Wording(
        f"Over {test.n_forecasts:,} forecasts of the next year's daily beta, ours typically "
        f"missed by {rmse[FORECAST]:.3f}, Welch's estimator by {rmse[WELCH]:.3f}, "
        f"the usual 60-month beta by {rmse[HISTORICAL]:.3f}, "
        f"and guessing 1 by {rmse['Always 1']:.3f}.",
        {
            "interval": f"The 80% interval held {held.iloc[-1]:.0%} of the outcomes: "
            f"{held.iloc[0]:.0%} for the calmest third of stocks, and {held.iloc[-2]:.0%} for the "
            "most volatile.",
            "sample": f"The forecasts run from {test.first_forecast} to {test.last_forecast}, and "
            f"the stocks are {members}. The target is the beta of the next year's daily returns "
            f"on {test.benchmark}, which favours estimates made from daily returns.",
        },
    )
