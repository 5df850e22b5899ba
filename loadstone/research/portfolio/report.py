"""A portfolio, as an adviser would hand it to a client."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.figures.bars import several_bars, split_bars
from loadstone.display.figures.base import Chart
from loadstone.display.report import Report, Section, Tile
from loadstone.display.text import Block, table_block
from loadstone.phrases import first_few
from loadstone.research.portfolio.wording.phrases import is_partial, modelled, rounded, supposed

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio

_MOST_HOLDINGS, _MOST_FACTORS = 15, 6
_NOTES = (
    *("base", "capital", "remainder", "warnings", "currency", "forecasts", "forecast", "no_risk"),
    *(
        "fund_sectors",
        "fund_classes",
        "unknown_fees",
        "hindsight",
        "cut_short",
        "gaps",
        "month_ends",
    ),
)


def leading_figures(own: Portfolio) -> list[Tile]:
    """For the page and the report alike."""

    def shown(name: str) -> str:
        return own.measures[name].format(getattr(own, name))

    has_amounts = np.isfinite(own.capital)
    held = shown("cash" if has_amounts else "cash_weight")
    cash = f"{shown('modelled_share')} is modelled; cash is {held}"
    part = ", modelled part" * is_partial(own)
    leading = [
        Tile("Capital", shown("capital") if has_amounts else "Weights only", cash),
        Tile(f"Forecast beta{part}", shown("beta_forecast"), "For the year ahead"),
    ]
    if not own.risk_benchmark:
        return leading
    effect, low, high = (
        own.measures["shock_value"].format(rounded(own, each) * own.capital)
        if has_amounts
        else own.measures["shock_effect"].format(each)
        for each in (own.shock_effect, own.shock_low, own.shock_high)
    )
    likely = "Modelled part: likely" if part else "Likely"
    return [
        *leading,
        Tile(
            f"Forecast volatility{part}",
            shown("volatility_annual"),
            f"It was {shown('volatility_realised')} over the last year",
        ),
        Tile(
            f"Tracking error{part}",
            shown("tracking_error_annual"),
            f"Forecast against {own.risk_benchmark}; it was {shown('tracking_error_realised')}",
        ),
        Tile(f"With {supposed(own.shocks)}", effect, f"{likely} {low} to {high}"),
    ]


def sector_chart(own: Portfolio) -> Chart | None:
    table = own.sector_weights
    labels = {"weight": "Portfolio", "index_weight": "The same money in the index"}
    sides = {name: label for name, label in labels.items() if name in table}
    description = "US stocks by sector, counting those inside funds"
    return several_bars(description, table, "weight", sides, stacked=False) if len(table) else None


def return_chart(own: Portfolio) -> Chart | None:
    unit = "gain" if own.currency == "USD" and np.isfinite(own.capital) else "return_contribution"
    parts = own.attribution[unit]
    if parts.isna().any():
        return None
    factors = parts[own.forecast_loadings.index]
    if len(factors) > _MOST_FACTORS:
        smaller = factors.abs().nsmallest(len(factors) - _MOST_FACTORS + 1).index
        others = pd.Series({"Other factors": factors[smaller].sum()})
        parts = pd.concat([factors.drop(smaller), others, parts.drop(factors.index)])
    return split_bars("The return, by source", parts, unit, own.measures)


def portfolio(own: Portfolio) -> Report:
    def table(rows: pd.DataFrame, most: int | None = None) -> Block:
        return table_block("", rows.dropna(axis=1, how="all"), own.measures, most)

    lines = own.every_line[["name", "value", "weight"]].sort_values(
        "weight", key=abs, ascending=False
    )
    left_out = f"Not covered: {first_few(own.unmodelled.index)}." * bool(len(own.unmodelled))
    crises = own.replays.drop(columns=["replayed_with", "replay_drawdown"], errors="ignore")
    crises = crises.dropna(how="all")
    replayed = f"If past crises came again, today's {modelled(own)}holdings would do about this:"
    sections = [
        Section(
            "What you own",
            [
                own.chart(),
                *own.said("fee"),
                table(lines[lines["weight"] != 0], _MOST_HOLDINGS),
                left_out,
            ],
        ),
        Section("Sectors", [*own.said("sectors"), sector_chart(own)]),
        Section(
            "What it could do", [*own.said("shock"), replayed * bool(len(crises)), table(crises)]
        ),
        Section("Where the return came from", [*own.said("return"), return_chart(own)]),
    ]
    if own.is_hedge_asked:
        sections.append(Section("The trades asked for", [*own.said("hedge"), table(own.trades)]))
    return Report(
        "Portfolio report",
        own.readings["summary"],
        sections,
        leading_figures(own),
        own.said(*_NOTES),
    )
