"""The answers about the factors, as charts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.display.figures.base import Chart, Spec, axis, colour_of, framed, numbers
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.figures.series import line
from loadstone.palette import BLUE, GREY

if TYPE_CHECKING:
    from loadstone.research.factors.premia import Premia
    from loadstone.research.factors.sorts import Sorts

_EARNED = "Return over cash, a year (± 1 s.e.)"


def _with_errors(points: Spec, errors: pd.Series) -> Spec:
    return points | {
        "error_y": {"array": numbers(errors), "color": GREY, "thickness": 1, "width": 0}
    }


def sorted_groups(found: Sorts) -> Chart:
    groups, key = found.groups.rename(index="Group {}".format), found.measures["prior"]
    colour = colour_of(found.sorted_on)
    earned = dots(groups["prior"], groups["return_annual"], colour, "What each earned", size=10)
    expected = groups["return_annual"] - groups["alpha_annual"]
    model = line(numbers(groups["prior"]), expected, "What the model says", GREY, dash="dash")
    return framed(
        f"Each group's return against its {key.label}",
        [model, _with_errors(earned, groups["return_se"])],
        320,
        xaxis=axis(key, f"{key.label} sorting"),
        yaxis=axis("return_annual", _EARNED),
    )


def security_market_line(paid: Premia) -> Chart:
    portfolios = paid.beta_portfolios.rename(index="Portfolio {}".format)
    betas = portfolios["later_beta"]
    points = dots(betas, portfolios["return_annual"], BLUE, "Sorted on prior beta", size=10)
    capm = straight_line(pd.Series([0, betas.max()]), paid.market_premium, name="What CAPM says")
    return scatter(
        [capm, _with_errors(points, portfolios["premium_se"])],
        ("beta", "CAPM beta after sorting"),
        ("return_annual", _EARNED),
    )
