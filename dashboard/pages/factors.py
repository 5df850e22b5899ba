"""Factors: what they earned, whether loadings pay or forecast, and how they overlap."""

import pandas as pd
from dash import html

from dashboard.components.controls import pick, pick_many, pick_one, switch, ticker_labels, toolbar
from dashboard.components.folds import folded
from dashboard.components.layout import (
    card,
    cards,
    downloads,
    explained,
    formula,
    later,
    opening,
    small,
)
from dashboard.components.tables import table
from dashboard.view import SETTINGS, Content, Page, View
from loadstone.data.caps import index_caps
from loadstone.data.factors import FACTOR_LABELS, FACTORS
from loadstone.data.settings import Fit
from loadstone.display.figures.bars import correlation_map
from loadstone.display.figures.base import axis
from loadstone.display.figures.series import lines, over_time
from loadstone.display.measures import measure
from loadstone.market import Market
from loadstone.palette import BLUE, GREY, VERMILION

_SYMMETRIC = "The symmetric version needs no order, and gives the shares of R² on other pages."


def render(view: View) -> Content:
    answer = view.ask(Market.factors)
    colours = answer.colours
    falls = over_time(
        "Each factor's fall from its peak",
        lines(answer.drawdowns, colours=colours),
        axis("max_drawdown"),
    )
    return [
        opening(
            "Factors",
            answer.headline,
            switch(view, Market.factors, "span"),
            formula(view, "the-factors"),
        ),
        cards(
            card(
                "Cumulative returns",
                answer.chart(),
                reading="The market is over cash; the others are long-short.",
            ),
            card("Drawdowns", falls, reading="How far each stood below its peak."),
            card(
                "Performance",
                table(answer.performance),
                *map(small, answer.notes),
                actions=downloads(view, Market.factors),
            ),
            card("Correlations", correlation_map(answer.correlations))
            if len(colours) > 1
            else None,
            folded(
                view,
                "sorts",
                "Does a loading pay?",
                "Stocks sorted on beta, size or anything else, and what each group earned next.",
                lambda: [
                    _sorts(view),
                    explained(lambda: _premia(view), "Fama-MacBeth premia", span=12),
                ],
                ("sort", "groups", "weights"),
            ),
            folded(
                view,
                "forecasts",
                "Which beta forecasts best?",
                "Eight ways to estimate beta, scored against the year that followed.",
                lambda: later("forecasts", view),
            ),
            folded(
                view,
                "estimates",
                "How good are the estimated factors?",
                "Past estimates, against what French later published. It takes a few seconds.",
                lambda: later("estimates", view),
            ),
            folded(
                view,
                "residuals",
                "Take one thing out of another",
                "What is left of a stock, fund or factor without the others, and how they overlap.",
                lambda: [_residualized(view), _overlap(view)],
                ("series", "on", "order", "explain"),
            ),
        ),
    ]


def _sorts(view: View) -> Content:
    names = view.settings.factor_model.loadings
    keys = {name: measure(name).label for name in [*names, "beta_capm"]}
    keys |= {"beta": f"{view.settings.factor_model.label} beta", "alpha": "Alpha"}
    keys |= {name: measure(name).label for name in ("volatility", "residual_volatility")}
    if names == ["beta"]:
        del keys["beta_capm"]
    # A loading that another model had falls back to beta, as it does among the industries.
    is_gone = view.get("sort") in FACTOR_LABELS and view.get("sort") not in keys
    stated = {"on": None if is_gone else view.get("sort"), "start": _start(view)}
    data = view.dataset.data

    def result() -> Content:
        answer = view.ask(Market.sorts, **stated)
        shown = answer.groups.loc[:, :"alpha_t"]
        beside = [table(shown, measures=answer.measures), small(answer.readings["joint"])]
        plot: Content = answer.chart()
        return [
            small(answer.headline),
            html.Div([html.Div([plot]), html.Div(beside)], className="halves"),
            small(" ".join(answer.said("sample", "untested", "hindsight"))),
        ]

    controls = toolbar(
        pick_one(view, "sort", "Sort on", keys, "beta"),
        pick(view, Market.sorts, "groups", {str(n): str(n) for n in (2, 3, 5, 10)}),
        None if index_caps(view.dataset) is None else pick(view, Market.sorts, "weights"),
        None if data.membership is None else pick(view, Market.sorts, "universe", default="then"),
    )
    return card(
        "Stocks sorted on what was known before",
        controls,
        html.Div(explained(result)),
        actions=[*downloads(view, Market.sorts, **stated), formula(view, "sorts")],
        span=12,
    )


def _premia(view: View) -> Content:
    answer = view.ask(Market.premia)
    return card(
        "Fama-MacBeth premia",
        table(answer.premia, return_annual="The factor itself"),
        small(answer.readings["sample"]),
        reading="What one unit of each loading earned across stocks. If the model holds, it "
        "matches the factor's own return.",
        actions=downloads(view, Market.premia),
        span=12,
    )


def _forecasts(view: View) -> Content:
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


def _start(view: View) -> str | None:
    return "first" if view.get("span") == "all" else None


def _estimates(view: View) -> Content:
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


def _choices(view: View) -> tuple[dict[str, str], str | None]:
    labels = {each.loading: each.label for each in (*FACTORS, *view.settings.factor_model.factors)}
    factors = {"market" if name == "beta" else name: label for name, label in labels.items()}
    return factors | ticker_labels(view), _start(view)


def _residualized(view: View) -> Content:
    choices, start = _choices(view)
    default = view.settings.factor_model.loadings[-1].replace("beta", "smb")
    stated = {"series": view.get("series", default), "start": start}

    def result() -> Content:
        answer = view.ask(Market.residualize, **stated)
        versions = table(answer.versions, measures=answer.measures)
        return [small(answer.headline), answer.chart(), versions]

    controls = toolbar(
        pick_one(view, "series", "Take", choices, default, wide=True),
        pick_many(view, "on", "And take out", choices, "Market", usual="market"),
    )
    return card(
        "Residualize a stock, fund or factor",
        controls,
        html.Div(explained(result)),
        actions=downloads(view, Market.residualize, **stated),
    )


def _overlap(view: View) -> Content:
    choices, start = _choices(view)
    stated = {"series": view.all("order"), "start": start}

    def result() -> Content:
        answer = view.ask(Market.overlap, **stated)
        shown = answer.series_overlap.drop(
            columns=["sequential_correlation", "symmetric_correlation"]
        )
        fitted = table(answer.loadings_by_version) if len(answer.loadings_by_version) else None
        return html.Div(
            [
                small(answer.headline),
                table(shown),
                *map(small, answer.notes),
                small(_SYMMETRIC),
                fitted,
            ],
            className="prose",
        )

    controls = toolbar(
        pick_many(view, "order", "Series, in order", choices, "The model's factors"),
        pick_one(
            view, "explain", "To explain", {"": "Nothing", **ticker_labels(view)}, "", wide=True
        ),
    )
    return card(
        "Overlap, and uncorrelated versions",
        controls,
        explained(result),
        actions=downloads(view, Market.overlap, **stated),
    )


PAGE = Page(
    "/factors",
    "Factors",
    render,
    sections={"forecasts": _forecasts, "estimates": _estimates},
    settings=[name for name in SETTINGS if name in Fit.model_fields],
    needs=Market.factors,
)
