"""A portfolio's answer, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.readers.wording import first_few
from loadstone.research.portfolio.replays import POORLY_EXPLAINED
from loadstone.research.wording import beta_phrase, tilt_sentence
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio

NEEDS_PRICES = "A hedge needs a recent quarter of daily prices for {} and the holdings"
_HINDSIGHT = (
    "Returns are those of today's weights, rebalanced monthly: they are not what the account "
    "earned, and they flatter holdings that were chosen for having risen."
)
_SECTORS_FIRST = "A sector counts with the styles that come with it; a style counts beyond that."


def portfolio(own: Portfolio) -> Wording:
    summary = (
        f"The portfolio has {beta_phrase(own.terms, own.beta_capm, own.about)}."
        f"{tilt_sentence(own.terms)} This covers {_covered(own)}."
    )
    if own.wiped_out:
        summary += (
            f" These weights would have been wiped out in {own.wiped_out}, by a loss of "
            f"{-own.monthly_split['total_return'].iloc[-1]:.0%} in that month, so their return "
            "stops there."
        )
    expected = (
        f"Expect a volatility of {show('volatility_annual', own.volatility_annual)} a year, and a "
        f"tracking error of {show('volatility_annual', own.tracking_error_annual)} against "
        f"{own.risk_benchmark}."
    ) * bool(own.risk_benchmark)
    words, holding = own.largest_active_risk, own.largest_active_holding
    leader = f"led by {holding}" if holding and f"{holding}'s" not in str(words) else ""
    largest = words and f"The largest active risk is {words} ({own.largest_active_share:.0%} of it)"
    largest = f"{', '.join(filter(None, [largest, leader]))}." if largest else ""
    short = own.holdings.index[own.holdings["n_obs"] < own.n_periods]
    return Wording(
        " ".join(filter(None, [summary, expected, largest])),
        {
            "benchmark": _against(own.benchmark, own.active_terms),
            "hedge": _hedge(own),
            "currency": f"Amounts are in {own.currency}. Returns and risks are in US dollars, and "
            "leave out the exchange rate." * (own.currency != "USD"),
            "hindsight": _HINDSIGHT,
            "unpublished": _unpublished(own),
            "gaps": _gaps(own),
            "short_histories": "Fitted on less than the whole window, for lack of returns: "
            f"{first_few(short)}." * bool(len(short)),
            "funds": _funds(own.fund_r2),
            "sectors_first": _SECTORS_FIRST * bool(own.risk_benchmark),
        },
        {"summary": summary, "largest_risk": largest, "leader": leader, "driver": _driver(own)},
    )


def _covered(own: Portfolio) -> str:
    if (left_out := own.unmodelled).empty:
        return "all of the portfolio"
    n_unvalued = int(left_out["share"].isna().sum())
    # Rounding must not make a part look like the whole.
    share = min(own.modelled_share, 0.999 if left_out["share"].any() else 1)
    return (
        f"{show('modelled_share', share)} of the {'known ' * bool(n_unvalued)}value, leaving out "
        f"{len(left_out):,} holding{'s' * (len(left_out) > 1)}"
        + f" ({n_unvalued:,} of unknown value)"
        * bool(n_unvalued)
    )


def _against(benchmark: str | None, active: pd.DataFrame) -> str:
    if benchmark is None:
        return "This data has no prices for a benchmark: `loadstone add SPY` fetches them."
    beta = active.loc["beta", "estimate"]
    leaning = tilt_sentence(active, f"It moves more than {benchmark} does with")
    return f"Its beta is {abs(beta):.2f} {'above' if beta > 0 else 'below'} {benchmark}'s.{leaning}"


def _hedge(own: Portfolio) -> str:
    instrument = own.hedge_with
    if np.isnan(own.hedge_beta):
        return f"{NEEDS_PRICES.format(instrument)}, which this data lacks."
    size = f"{own.measures['hedge_value'].format(abs(own.hedge_value))} of"
    if np.isnan(own.hedge_value):
        size = f"{abs(own.hedge_weight):.1%} of its value in"
    return (
        f"To move its forecast beta on {instrument} from {show('beta', own.hedge_beta)} to "
        f"{show('beta', own.target_beta)}, {'sell short' if own.hedge_weight < 0 else 'buy'} "
        f"{size} {instrument}."
        + f" That leaves out {first_few(own.unhedged)}, for lack of recent prices."
        * bool(own.unhedged)
    )


def _unpublished(own: Portfolio) -> str:
    if "unpublished_return" not in own.monthly_split:
        return ""
    late = own.monthly_split["unpublished_return"].dropna().index
    span = str(late[0]) if len(late) == 1 else f"{late[0]} to {late[-1]}"
    return (
        f"French has not published {span}, so that return is shown unsplit"
        f"{', and without interest on cash' * bool(own.cash_weight)}."
    )


def _gaps(own: Portfolio) -> str:
    missing, sizes, n_months = (
        own.missing_months,
        own.holdings["weight"].abs(),
        len(own.monthly_split),
    )
    listed = first_few(f"{ticker} {count}" for ticker, count in missing[missing > 0].items())
    return (
        f"Some holdings have no return in some of the {n_months} months ({listed}), and add "
        f"nothing in those: {missing @ sizes / sizes.sum() / n_months:.1%} of the holdings in an "
        "average month."
    ) * bool(listed)


def _funds(r2: pd.Series) -> str:
    sentences = {
        "Exposures for {} come from a regression on the index, sectors and styles.": r2.notna(),
        "Equity factors explain under half of {}, so replays use actual returns where there "
        "were any.": r2 < POORLY_EXPLAINED,
        f"With under {MIN_FUND_DAYS} recent returns, a typical stock's risk stands in for "
        "{}.": r2.isna(),
    }
    return " ".join(
        words.format(first_few(r2.index[is_so]))
        for words, is_so in sentences.items()
        if is_so.any()
    )


def _driver(own: Portfolio) -> str:
    if own.attribution_start is None:
        return ""
    parts, lead = own.factor_attribution["return_contribution"], own.attributed_active_return or 0
    driver = parts.abs().idxmax()
    return (
        f"Since {own.attribution_start} began, today's holdings returned "
        f"{show('total_return', own.attributed_return)}: {100 * abs(lead):.1f} points "
        f"{'ahead of' if lead > 0 else 'behind'} {own.risk_benchmark}. The largest part is "
        f"{driver} ({show('return_contribution', parts[driver])})."
    )
