"""What today's holdings did in the past, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.measures import measure, show
from loadstone.display.text import part_label
from loadstone.research.portfolio.wording.phrases import modelled, money, naming, uncapitalised
from loadstone.research.wording import beta_phrase, tilt_sentence

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio
    from loadstone.research.portfolio.attribution import Stretch


def history(own: Portfolio) -> str:
    tilts = tilt_sentence(own.terms, own.measures, "They moved with")
    return (
        f"From {own.about['start']} to {own.about['end']}, today's {modelled(own)}weights had "
        f"{beta_phrase(own.terms, own.beta_capm, own.about)}.{tilts}"
    )


def not_forecast(own: Portfolio) -> str:
    return (
        f"These loadings differ from the forecasts, such as the beta of "
        f"{show('beta', own.beta_forecast)}, because they average the whole window, while "
        "forecasts and hedges follow how the holdings have moved lately."
    ) * bool(own.risk_benchmark)


def against_benchmark(own: Portfolio) -> str:
    benchmark, active = own.benchmark, own.active_terms
    if benchmark is None:
        return "This data has no prices for a benchmark: `loadstone add SPY` fetches them."
    beta = active.loc["beta", "estimate"]
    leaning = tilt_sentence(active, own.measures, "They moved more than the benchmark did with")
    gap = f"{abs(beta):.2f} {'above' if beta > 0 else 'below'}" if round(beta, 2) else "the same as"
    return f"That beta was {gap} that of {benchmark}.{leaning}"


def short_histories(own: Portfolio) -> str:
    return naming(
        "These lack returns for part of the window, and are fitted on the rest of it: {}.",
        own.holdings.index[own.holdings["n_obs"] < own.n_periods],
    )


def returned(own: Portfolio) -> str:
    start, end = own.return_start, own.return_end
    when = (
        f"{'On' if len(start) > 7 else 'In'} {start}" if start == end else f"From {start} to {end}"
    )
    amount = (
        f"{'gained' if own.total_gain >= 0 else 'lost'} {money(own, abs(own.total_gain))}"
        if np.isfinite(own.total_gain)
        else ""
    )
    shares = f"today's {modelled(own)}shares"
    if np.isnan(own.total_return):
        return (
            f"{when}, {shares} {amount or 'have no return'}. At times they were worth less "
            "than what was owed against them, so no percentage can be given: choose a later start."
        )
    figure, parts = measure("return_contribution").format, own.return_split
    made = (
        f"{amount}, or {figure(own.total_return)} on the portfolio's starting value of "
        f"{money(own, own.starting_value)}"
        if amount
        else f"returned {figure(own.total_return)}"
    )
    usual = f", against {figure(own.benchmark_return)} for {own.benchmark}" * bool(own.benchmark)
    driver = parts.abs().idxmax()
    source = (
        "what the factors do not explain"
        if driver == "rest"
        else {"beta": "the market", "risk_free": "interest"}.get(driver)
        or uncapitalised(part_label(driver, own.measures))
    )
    largest = f"The largest part is {source} ({figure(parts[driver])})."
    return f"{when}, {shares} {made}{usual}. {largest}"


def cut_short(period: Stretch) -> str:
    return f"The return stops at {period.dates[1]}, where this data's factors end." * bool(
        period.is_cut_short
    )


def gaps(tickers: tuple[str, ...]) -> str:
    return naming(
        "These earn nothing in the part of the period for which they have no prices: {}.", tickers
    )


def month_ends_only(tickers: pd.Index) -> str:
    return naming(
        "The data has only month-end values for {}, so each month's return counts on its last day.",
        tickers,
    )
