"""How good the forecast betas and the estimated factors were."""

import pandas as pd
from dash import html

from dashboard.components.layout import card, downloads, formula, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.display.figures.base import axis
from loadstone.display.figures.series import lines, over_time
from loadstone.market import Market
from loadstone.palette import BLUE, GREY, VERMILION


def beta_cards(view: View) -> Content:
    answer = view.ask(Market.backtest_beta, universe=None)
    yearly = answer.by_year[answer.contenders]
    yearly = yearly.set_axis(pd.to_datetime(yearly.index, format="%Y"))
    return [
        card(
            "Typical miss (RMSE): shorter is better",
            answer.chart(),
            reading=answer.headline,
            actions=downloads(view, Market.backtest_beta, universe=None),
        ),
        card(
            "The miss, year by year",
            over_time(
                "RMSE by year",
                lines(yearly, colours=[BLUE, VERMILION, GREY]),
                axis("rmse", rangemode="tozero"),
                height=230,
            ),
            reading=answer.readings["sample"],
        ),
    ]


def estimates_card(view: View) -> Content:
    answer = view.ask(Market.backtest_factors)
    tables = [table(each, measures=answer.measures) for each in answer.tables().values()]
    return card(
        "Three months estimated at a time",
        html.Div(tables, className="halves"),
        small(answer.readings["sample"]),
        reading=answer.headline,
        actions=[*downloads(view, Market.backtest_factors), formula(view, "estimated-factors")],
        span=12,
    )
