"""The alpha screen as a chart."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loadstone.display.figures.base import Chart, rule
from loadstone.display.figures.scatters import dots, scatter
from loadstone.palette import BLUE, GREY, VERMILION

if TYPE_CHECKING:
    from loadstone.research.alpha.screen import AlphaScreen


def volcano(screen: AlphaScreen, link: str | None) -> Chart:
    stocks = screen.stocks
    is_significant = stocks["significant"] & ~stocks["discovery"]
    kinds = {
        "Not significant": (~is_significant & ~stocks["discovery"], GREY),
        "p < 0.05 alone": (is_significant, BLUE),
        "Discovery": (stocks["discovery"], VERMILION),
    }
    traces, is_joiner = [], stocks["joined"].notna()
    for label, (chosen, colour) in kinds.items():
        for own, name, symbol in [
            (stocks[chosen & ~is_joiner], label, "circle"),
            (stocks[chosen & is_joiner], "", "diamond-open"),
        ]:
            x, y = own["alpha_t_screen"], own["alpha_annual"]
            traces.append(dots(x, y, colour, name, link, symbol=symbol))
    reach = 1.08 * max(screen.t_needed, stocks["alpha_t_screen"].abs().max())
    rules = [
        rule("y", 0),
        *(rule("x", side * screen.t_needed, "dot", VERMILION) for side in (-1, 1)),
    ]
    across = ("alpha_t", "Screening t (dotted: needed to pass)")
    return scatter(traces, across, ("alpha_annual", "Alpha a year"), rules, range=[-reach, reach])
