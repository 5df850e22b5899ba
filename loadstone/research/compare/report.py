"""A comparison, as an adviser would hand it to a client."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loadstone.display.report import Report, Section
from loadstone.display.text import side_by_side_block, table_block

if TYPE_CHECKING:
    from loadstone.research.compare.analysis import Comparison

_MOST_TRADES = 20


def comparison(both: Comparison) -> Report:
    figures = side_by_side_block("", both.side_by_side, both.measures)
    first, sections = both.side_by_side.index[0], [Section("Side by side", [figures], is_wide=True)]
    if chart := both.chart():
        sections.append(Section(chart.description, [chart], is_wide=True))
    for name, trades in both.trades.groupby("portfolio", sort=False):
        rows = trades.drop(columns="portfolio").dropna(axis=1, how="all")
        block = table_block("", rows, both.measures, _MOST_TRADES)
        sections.append(Section(f"Trades from {first} to {name}", [block]))
    return Report("Comparison", both.readings["summary"], sections, notes=both.notes)
