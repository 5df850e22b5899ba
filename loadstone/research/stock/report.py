"""A stock on a page, to hand to someone. It leaves out the hedges, which are short sales."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loadstone.data.factors import MODELS
from loadstone.display.figures.bars import interval_plot, split_bars
from loadstone.display.measures import show
from loadstone.display.report import Report, Section, Tile
from loadstone.display.text import table_block

if TYPE_CHECKING:
    from loadstone.research.stock.profile import Stock

_MEANINGS = (
    "Beta is how far the stock moves with the market, whose own is 1. Alpha is the yearly return "
    "that the factors leave unexplained. Lines through the dots are 95% intervals."
)


def stock_report(own: Stock) -> Report:
    estimates, model = own.estimates, MODELS[own.about["model"]].label

    def estimate(label: str, name: str) -> Tile:
        value, low, high = (show(name, own.terms.at[name, n]) for n in ("estimate", "low", "high"))
        return Tile(label, value, f"95% interval {low} to {high}")

    tiles = [
        estimate(f"{model} beta", "beta"),
        Tile("Forecast beta", show("beta", estimates["beta_forecast"]), "For the year ahead"),
        estimate("Alpha a year", "alpha_annual"),
        Tile("Explained by the model", show("r2", estimates["r2"]), "Of its variance"),
    ]
    total = f"It returned {show('return_split', own.return_split.sum())} over the periods fitted."
    parts = split_bars(
        "The window's return, by source", own.return_split, "return_split", own.measures
    )
    loadings = interval_plot("The stock's loadings", {model: own.terms}, own.measures)
    betas = table_block("", own.betas.dropna(axis=1, how="all"), own.measures)
    sections = [
        Section("What it moves with", [*own.said("peers"), loadings]),
        Section("Where the return came from", [total, parts, *own.said("alpha")]),
        Section("Why other sites' betas differ", [*own.said("conventions"), betas], is_wide=True),
    ]
    notes = [_MEANINGS, *(each for each in own.notes if each != own.readings["alpha"])]
    return Report(f"{estimates['name']} ({own.ticker})", own.headline, sections, tiles, notes)
