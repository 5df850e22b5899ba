"""A portfolio through the risk model: what could move it, what did, and what would."""

import pandas as pd

from dashboard.components.controls import month_labels, pick_one, toolbar, typed
from dashboard.components.layout import card, heading, listed, message, notes, tile
from dashboard.components.tables import grid, table
from dashboard.view import Content, View
from loadstone.display.figures.bars import split_bars
from loadstone.display.measures import show
from loadstone.research import EXAMPLE_SHOCK, Portfolio

USUAL_SHOCK = "market -10%"
_LARGEST = 7
_RECENT_MONTHS = 60


def tiles(risk: Portfolio, unedited: Portfolio | None) -> list[Content]:
    if absent := risk.said("no_risk"):
        return [tile("Volatility and tracking error", show("volatility_annual", None), *absent)]

    def figure(label: str, name: str, detail: str) -> Content:
        if unedited is not None:
            detail = f"{show(name, getattr(unedited, name))} before your edits"
        return tile(label, show(name, getattr(risk, name)), detail)

    return [
        figure(
            "Forecast volatility",
            "volatility_annual",
            f"A year; {risk.risk_benchmark} {show('volatility_annual', risk.benchmark_volatility)}",
        ),
        figure("Tracking error", "tracking_error_annual", f"A year, against {risk.risk_benchmark}"),
        tile(
            "Largest single active risk",
            risk.largest_active_risk[0].upper() + risk.largest_active_risk[1:],
            listed(
                f"{risk.largest_active_share:.0%} of the tracking error", risk.readings["leader"]
            ),
        )
        if risk.largest_active_risk
        else None,
    ]


def _largest(parts: pd.Series) -> pd.Series:
    """The largest few, and the rest together, so that they still add up."""
    top = parts[parts.abs().nlargest(_LARGEST).index].sort_values(ascending=False)
    if len(parts) > len(top):
        top["Smaller factors"] = parts.drop(top.index).sum()
    return top


def sources(view: View, risk: Portfolio) -> list[Content]:
    if risk.said("no_risk"):
        return []
    factors = risk.risk_by_factor
    plots = [
        card(title, split_bars(title, _largest(factors[name]), name), reading=reading)
        for name, title, reading in (
            (
                "tracking_error_contribution",
                "Tracking error by factor",
                f"{risk.readings['largest_risk']} Holdings' own is the sum of each one's.",
            ),
            (
                "volatility_contribution",
                "Volatility by factor",
                "Each chart adds up to its total. Size here means large, the opposite of SMB.",
            ),
        )
    ]
    exposures = factors.drop(columns="family").sort_values(
        "tracking_error_contribution", ascending=False
    )
    holdings = risk.risk_by_holding.drop(columns="name")
    return [
        heading("Risk", "risk"),
        *plots,
        card("Risk by holding", grid(view, "holding-risk", holdings, rows_shown=8)),
        card("Exposures", grid(view, "factor-risk", exposures, rows_shown=8)),
    ]


def attribution(view: View, risk: Portfolio, problem: str | None) -> Content:
    title = "Up to the last close, by sector and style"
    if absent := risk.said("no_risk"):
        return card(title, message(*absent))
    said = notes(risk.said("funds", "sectors_first", "recent", "left_out"))
    months = view.dataset.data.prices.index.to_period("M").unique()[-_RECENT_MONTHS:]
    since = toolbar(pick_one(view, "since", "Since", month_labels(months, "Last 3 months"), ""))
    if problem or risk.attribution_start is None:
        return card(title, since, message(problem, kind="error") if problem else said)
    parts = _largest(risk.factor_attribution["return_contribution"])
    plot = split_bars("The recent return, by factor", parts, "return_contribution")
    return card(title, since, plot, said, reading=risk.readings["driver"])


def what_if(view: View, risk: Portfolio, problem: str | None, hedge: Content) -> list[Content]:
    if risk.said("no_risk"):
        return [heading("What if", "what-if"), hedge]
    box = toolbar(typed(view, "shock", "Suppose that", EXAMPLE_SHOCK, wide=True))
    outcome = [message(problem, kind="error")] if problem else []
    if risk.shock_effect is not None:
        shock, move = view.get("shock", USUAL_SHOCK), show("shock_effect", risk.shock_effect)
        effect = f"With {shock}, the portfolio would move by about {move}."
        outcome = [message(effect), table(risk.shocks)]
    crises = card(
        "Past crises, on today's exposures",
        table(risk.replays),
        reading="A replay counts what the factors did; each holding's own news would come on top.",
        span=12,
    )
    return [heading("What if", "what-if"), crises, card("A shock", box, *outcome, span=8), hedge]
