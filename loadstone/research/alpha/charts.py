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
    is_significant, is_found = (stocks[name].to_numpy() for name in ("significant", "discovery"))
    kinds = {
        "Not significant": (~is_significant & ~is_found, GREY),
        "p < 0.05 alone": (is_significant & ~is_found, BLUE),
        "Discovery": (is_found, VERMILION),
    }
    traces, is_joiner = [], stocks["joined"].notna().to_numpy()
    x, y = stocks["alpha_t_screen"], stocks["alpha_annual"]
    for label, (chosen, colour) in kinds.items():
        # An outline as faint as a filled dot would vanish on a dark page.
        hollow = {"symbol": "diamond-open", "color": colour, "line": {"width": 1.25}}
        filled, opened = chosen & ~is_joiner, chosen & is_joiner
        # The legend shows a kind by its filled dots, or by its hollow ones if it has no others.
        if filled.any():
            traces.append(dots(x[filled], y[filled], colour, label, link))
        if opened.any():
            name = "" if filled.any() else label
            traces.append(dots(x[opened], y[opened], colour, name, link, **hollow))
    reach = 1.08 * max(screen.t_needed, x.abs().max())
    rules = [
        rule("y", 0),
        *(rule("x", side * screen.t_needed, "dot", VERMILION) for side in (-1, 1)),
    ]
    across = ("alpha_t", "Screening t (dotted: needed to pass)")
    return scatter(traces, across, ("alpha_annual", "Alpha a year"), rules, range=[-reach, reach])
