"""Alpha Screen: which alphas, if any, are more than luck."""

import numpy as np
import pandas as pd

from dashboard.components.controls import pick, toolbar
from dashboard.components.layout import card, cards, downloads, formula, opening, small, tile, tiles
from dashboard.components.tables import grid
from dashboard.view import Content, Page, View
from loadstone.display.figures.bars import bars, several_bars
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.figures.series import band
from loadstone.display.measures import measure
from loadstone.market import Market
from loadstone.palette import GREY, VERMILION
from loadstone.research import AlphaScreen

_RATES = {f"{rate:g}": f"{rate:.0%}" for rate in (0.01, 0.05, 0.1, 0.2)}
_LARGEST = 10
_TAIL = 30


def render(view: View) -> Content:
    screen = view.ask(Market.alpha)
    said = screen.readings
    controls = toolbar(
        pick(view, Market.alpha, "correction"), pick(view, Market.alpha, "rate", _RATES)
    )
    corrected = "alpha_q" if screen.correction == "bh" else "alpha_p_family"
    first = ["name", "alpha_annual", "alpha_t_screen", corrected, "discovery"]
    rest = screen.stocks.columns.drop([*first, "sector", "industry", "significant"])
    listed = screen.stocks[[*first, *rest, "sector"]]
    return [
        opening("Alpha Screen", screen.headline, controls, formula(view, "luck")),
        _tiles(screen),
        cards(
            card(
                "Alpha against its t-statistic",
                screen.chart(view.stock_links),
                reading=f"{said['testing']} A hollow mark is a stock that joined the index "
                "after the window began.",
            ),
            card(
                "Ranked t-statistics against luck",
                _envelope(view, screen),
                reading=said["power"],
                tucked="luck",
            ),
            card(
                "Every stock, strongest evidence first",
                grid(view, "alpha-grid", listed, view.stock_links, rows_shown=10),
                reading="A q-value allows for every stock that was tested, so filtering this table "
                "does not change it.",
                actions=downloads(view, Market.alpha),
                span=12,
            ),
            card(
                "Survivorship: average alpha a year",
                _hindsight(screen),
                small(said["hindsight"]),
                span=4,
                tucked="survivorship",
            ),
            *_against_capm(view, screen),
        ),
    ]


def _tiles(screen: AlphaScreen) -> Content:
    return tiles(
        tile(
            "Significant one at a time",
            str(screen.n_significant),
            f"Luck gives about {screen.n_expected:.0f}, and usually {screen.n_luck_low} to "
            f"{screen.n_luck_high}",
        ),
        tile(
            "Left after correction",
            str(screen.n_discoveries),
            screen.readings["correction"],
        ),
        tile("All the alphas at once", f"p = {screen.joint_p:.3f}", screen.readings["joint"]),
        tile(
            "Smallest detectable alpha",
            f"{screen.alpha_detectable:.0%}",
            "A year, for the typical stock",
        ),
    )


def _envelope(view: View, screen: AlphaScreen) -> Content:
    # The middle ranks crowd into a line, so only the tails get a dot for every stock.
    ranks = np.arange(len(screen.envelope))
    is_tail = np.minimum(ranks, ranks[::-1]) < _TAIL
    ranked = screen.envelope[is_tail | (ranks % (1 + len(ranks) // 80) == 0)]
    middle = (ranked["low"] + ranked["high"]) / 2
    traces = [
        *band(
            middle.round(4).tolist(), ranked["low"], ranked["high"], "What luck gives (95%)", GREY
        ),
        dots(middle, ranked["alpha_t_screen"], VERMILION, "Observed", view.stock_links, size=5),
    ]
    return scatter(
        traces, ("alpha_t", "t that luck gives at the same rank"), ("alpha_t", "Screening t")
    )


def _hindsight(screen: AlphaScreen) -> Content:
    found = screen.hindsight
    alphas = {
        "Today's members": found.alpha_annual_current_members,
        "Since each joined": found.alpha_annual_since_joining,
        "In the index then": found.alpha_annual_point_in_time,
        f"{found.equal_weight_fund} (the fund)": found.alpha_annual_equal_weight_fund,
    }
    return bars(
        "Average alpha with and without hindsight",
        pd.Series(alphas).dropna(),
        "alpha_annual",
        VERMILION,
    )


def _against_capm(view: View, screen: AlphaScreen) -> list[Content]:
    stocks, model = screen.stocks, view.settings.factor_model
    if view.settings.model == "capm":
        return []
    capm, own = stocks["alpha_capm"], stocks["alpha_annual"]
    traces = [straight_line(capm), dots(capm, own, VERMILION, link=view.stock_links, size=5)]
    parts = {f"alpha_from_{name}": measure(name).label for name in model.loadings[1:]}
    largest = stocks.nlargest(_LARGEST, "alpha_capm")
    return [
        card(
            f"CAPM against {model.label} alpha",
            scatter(
                traces, ("alpha_annual", "CAPM alpha"), ("alpha_annual", f"{model.label} alpha")
            ),
            reading=screen.readings["capm"],
            span=4,
            tucked="capm-alpha",
        ),
        card(
            "What the largest CAPM alphas were",
            several_bars(
                "The largest CAPM alphas, split by factor",
                largest,
                "alpha_annual",
                parts | {"alpha_annual": "Alpha"},
                stacked=True,
                link=view.stock_links,
            ),
            reading="Each bar splits a stock's CAPM alpha into what the other factors earned it, "
            "and the alpha that is left.",
            span=4,
            tucked="largest-alphas",
        ),
    ]


PAGE = Page("/alpha", "Alpha Screen", render, rank="core")
