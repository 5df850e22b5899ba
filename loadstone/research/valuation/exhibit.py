"""A cost of equity on one page."""

from __future__ import annotations

from textwrap import shorten
from typing import TYPE_CHECKING

import pandas as pd

from loadstone.display.figures.base import Chart
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.measures import Measure, show
from loadstone.display.measures.measure import DOLLARS, FINE_PERCENT
from loadstone.display.report import Report, Section, Tile
from loadstone.display.text import table_block
from loadstone.palette import BLUE
from loadstone.research.valuation.companies import AMOUNTS
from loadstone.research.valuation.options import BASES

if TYPE_CHECKING:
    from loadstone.research.valuation.cost import CostOfEquity

OWN_MEASURES = {
    "risk_free": Measure("Risk-free rate", FINE_PERCENT, "By default the ten-year Treasury yield."),
    "cash": Measure("Cash", DOLLARS, "With short-term investments."),
}
# What one printed page has room for: with the tiles, and without them.
_ROWS_BESIDE_TILES, _MOST_ROWS, _LONGEST_NAME = 13, 16, 22


def brief_costs(cost: CostOfEquity) -> pd.DataFrame:
    return cost.costs.rename(index=BASES).dropna(axis=1, how="all")


def brief_companies(cost: CostOfEquity) -> pd.DataFrame:
    """The company and then its peers, in millions of dollars, without what none of them has."""
    rows = pd.concat([cost.company, cost.peers])
    rows = rows.assign(**{f"{name}_millions": rows[name] / 1e6 for name in AMOUNTS})
    shown = ["name", "beta_raw", "r2", *rows.columns[-len(AMOUNTS) :], "debt_ratio"]
    return rows[[*shown, "beta_unlevered"]].dropna(axis=1, how="all")


def regression_chart(cost: CostOfEquity) -> Chart:
    benchmark = cost.period_returns.columns[0]
    pair = cost.period_returns.dropna(subset=cost.ticker)
    market, own = pair[benchmark], pair[cost.ticker]
    intercept = own.mean() - cost.beta_raw * market.mean()
    label = f"Raw beta, {show('beta', cost.beta_raw)}"
    traces = [
        dots(market, own, BLUE),
        straight_line(market, cost.beta_raw, intercept, label, BLUE),
        straight_line(market, name="Beta of 1"),
    ]
    x, y = (f"{each}'s {cost.convention} return" for each in (benchmark, cost.ticker))
    return scatter(traces, ("alpha_annual", x), ("alpha_annual", y))


def tiles(cost: CostOfEquity) -> list[Tile]:
    low, high = (
        show("cost_of_equity", each) for each in (cost.cost_of_equity_low, cost.cost_of_equity_high)
    )
    fit = f"Standard error {show('beta_se', cost.beta_se)}; R²\u00a0{show('r2', cost.r2)}"
    ratio = f"At debt to equity of {show('debt_ratio', cost.debt_ratio)}"
    every = [
        ("Cost of equity", "cost_of_equity", f"From {low} to {high}"),
        ("Raw beta", "beta_raw", fit),
        ("Adjusted beta", "beta_adjusted", "A third of the way to 1"),
        ("Peers' relevered beta", "beta_relevered", f"{ratio}, and tax of {cost.tax:.0%}"),
    ]
    return [
        Tile(label, show(name, value), detail)
        for label, name, detail in every
        if pd.notna(value := getattr(cost, name))
    ]


def report(cost: CostOfEquity) -> Report:
    costs = brief_costs(cost).drop(columns=["beta_low", "beta_high"])
    rows = brief_companies(cost)
    rows["name"] = rows["name"].map(lambda name: shorten(name, _LONGEST_NAME, placeholder="…"))
    companies = table_block("", rows, cost.measures, _MOST_ROWS)
    sections = [
        Section("The regression", [regression_chart(cost)]),
        Section("By each beta", [table_block("", costs, cost.measures), *cost.said("range")]),
        Section(
            "The company and its peers",
            [companies, " ".join(cost.said("peers", "levering"))],
            is_wide=True,
        ),
    ]
    title = f"Cost of equity: {cost.company['name'].iloc[0]}"
    shown = tiles(cost) if len(rows) <= _ROWS_BESIDE_TILES else []
    return Report(title, cost.headline, sections, shown, cost.said("beta", "weak", "rates"))
