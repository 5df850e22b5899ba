"""A fund on a page, to hand to someone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loadstone.data.factors import MODELS
from loadstone.display.figures.bars import bars, interval_plot
from loadstone.display.measures import show
from loadstone.display.report import Report, Section, Tile

if TYPE_CHECKING:
    from loadstone.research.fund.analysis import Fund

_SMALLEST_SHOWN = 0.005


def fund_report(own: Fund) -> Report:
    estimates, model = own.estimates, MODELS[own.about["model"]].label
    low, high = (show("alpha_annual", own.terms.at["alpha_annual", end]) for end in ("low", "high"))
    tiles = [
        Tile("Alpha a year", show("alpha_annual", estimates["alpha_annual"]), f"{low} to {high}"),
        Tile(f"{model} beta", show("beta", estimates["beta"]), "1 moves in step with the market"),
        Tile("Explained by the model", show("r2", estimates["r2"]), "Of its variance"),
    ]
    sections = [
        Section(
            "Did it add value?",
            [
                own.readings["luck"],
                interval_plot("The fund's loadings", {model: own.terms}, own.measures),
            ],
        ),
        Section("Against its benchmark", [own.readings["replication"], own.chart()]),
    ]
    if len(own.styles):
        weights = own.styles.set_index("name")["weight"]
        mix = bars("Style weights", weights[weights >= _SMALLEST_SHOWN], "style_weights")
        sections.append(Section("What it behaves like", [*own.said("style", "drift"), mix], True))
    notes = own.said("model", "indices", "style_months", "checks", "warnings", "gaps")
    return Report(f"Fund: {own.name}", own.headline, sections, tiles, notes)
