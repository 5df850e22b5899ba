"""Risk: how volatile each factor is expected to be, and how good those forecasts have been."""

import pandas as pd
from dash import html

from dashboard.components.controls import (
    month_labels,
    pick,
    pick_one,
    ticker_labels,
    toolbar,
    window_labels,
)
from dashboard.components.folds import folded, mentions
from dashboard.components.layout import (
    card,
    cards,
    downloads,
    explained,
    formula,
    message,
    notes,
    opening,
    small,
)
from dashboard.components.tables import grid, table
from dashboard.view import Content, Page, View, question_of, settings_of
from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import PENDING, READY, forecasts, risk_state
from loadstone.data.risk_models import RISK_MODELS
from loadstone.data.settings import Settings
from loadstone.display.figures.bars import bars, correlation_map
from loadstone.display.figures.base import axis, rule
from loadstone.display.figures.scree import scree_plot
from loadstone.display.figures.series import lines, over_time
from loadstone.display.measures import MEASURES, named, show
from loadstone.market import Market
from loadstone.research import RiskOverview

_COMPONENTS_SHOWN = 5
_MARGINS = " The figure after ± is how far the 95% interval reaches either way."


def render(view: View) -> Content:
    macro = explained(lambda: _macro(view), "Macro sensitivities", span=12)
    if (state := risk_state(view.dataset)).status != READY:
        waiting = " This page will fill in by itself." if state.status == PENDING else ""
        return [
            opening("Risk", "There are no risk models to show yet."),
            message(state.message + waiting),
            cards(macro),
        ]
    answer = view.ask(Market.risk)
    return [
        opening(
            "Risk", answer.headline, *downloads(view, Market.risk), formula(view, "risk-models")
        ),
        cards(
            card(
                "Each factor's forecast volatility",
                bars(
                    "Volatility a year",
                    answer.factor_moves["volatility_annual"],
                    "volatility_annual",
                ),
                *map(small, answer.notes),
                actions=[
                    html.A(
                        "Recent moves", href=f"{view.link('/')}#changes", className="button quiet"
                    )
                ],
            ),
            card(
                "Forecast correlations",
                correlation_map(answer.factor_correlations),
                tucked="forecast-correlations",
            ),
            _paths(answer),
            macro,
            folded(
                view,
                "scoreboard",
                "How good are the models?",
                "Their past forecasts, scored against what happened.",
                lambda: [_scoreboard(view), _by_year(view)],
            ),
            folded(
                view,
                "components",
                "What the models miss",
                "The patterns in which stocks move together, and those that no factor explains.",
                lambda: _components(answer),
            ),
        ),
    ]


def _components(answer: RiskOverview) -> Content:
    missed = answer.missed_components.replace({"risk_model": RISK_MODELS})
    columns = ["risk_model", "variance_share", "leading_industry", "leading_stocks"]
    return [
        _scree(answer),
        card("What is left over", table(missed[columns]), reading=answer.readings["missed"]),
    ]


def _paths(answer: RiskOverview) -> Content:
    chart = answer.chart()
    return card(chart.description, chart, span=12)


def _macro(view: View) -> Content:
    choice = pick_one(
        view, "ticker", "For", {"": "Each sector", **ticker_labels(view)}, "", wide=True
    )
    answer = view.ask(Market.macro)
    rows = answer.sensitivities
    shown = rows.drop(columns=["subject", "macro_r2"]) if view.get("ticker") else _by_sector(rows)
    return card(
        "Macro sensitivities",
        toolbar(choice, pick(view, Market.macro, "months", window_labels(Settings()))),
        table(shown, measures={**named(shown.columns), **MEASURES}),
        small(answer.readings["meanings"] + _MARGINS * (not view.get("ticker"))),
        small(" ".join(answer.notes)),
        _ranking(view),
        reading=answer.headline,
        span=12,
        actions=downloads(view, Market.macro),
        anchor="macro",
        tucked="macro",
        is_asked=mentions(view, "ticker", "on"),
    )


def _ranking(view: View) -> Content:
    def ranked() -> Content:
        answer = view.ask(Market.macro_screen)
        rows = answer.stocks.drop(columns=["industry", "n_obs", "t", "p"])
        return [
            small(f"{answer.headline} {answer.readings['luck']}"),
            grid(view, "macro-grid", rows, view.stock_links, rows_shown=10),
            notes(answer.said("caution", "excluded")),
        ]

    names = question_of(Market.macro_screen).options.rules()["on"].choices
    choice = pick(view, Market.macro_screen, "on", {"": "Choose a surprise", **names}, default="")
    shown = html.Div(explained(ranked), className="stack") if view.get("on") else None
    return html.Div([toolbar(choice), shown], className="stack")


def _by_sector(rows: pd.DataFrame) -> pd.DataFrame:
    cells = [
        f"{show('effect', effect)} ± {100 * (high - effect):.1f}"
        for effect, high in zip(rows["effect"], rows["effect_high"], strict=True)
    ]
    shocks = rows["factor"] + " " + rows["shock"]
    wide = pd.Series(cells, [rows["subject"], shocks]).unstack()[shocks.unique()]
    return wide.assign(macro_r2=rows.groupby("subject")["macro_r2"].first()).rename_axis("sector")


def _scoreboard(view: View) -> Content:
    answer = view.ask(Market.backtest_risk)
    return card(
        "Scoreboard",
        table(answer.scoreboard.reset_index(drop=True), name="Model"),
        *map(small, answer.said("partial")),
        notes(answer.said("method")),
        reading=f"{answer.readings['scale']} {answer.headline}",
        actions=downloads(view, Market.backtest_risk),
        span=12,
    )


def _by_year(view: View) -> Content:
    answer = view.ask(Market.backtest_risk)
    title, years = "The blend against plain skfolio, year by year", answer.years
    ratios = years[["active_loss_ratio", "total_loss_ratio"]].set_axis(
        pd.to_datetime(years.index + "-07")
    )
    traces = lines(ratios, {name: MEASURES[name].label for name in ratios})
    figures = html.Details([html.Summary("Each year's figures"), table(years)])
    return card(
        title,
        over_time(
            title,
            traces,
            axis("active_loss_ratio", "Under 1, the blend was better"),
            [rule("y", 1)],
            height=240,
        )
        if len(years) > 1
        else None,
        table(answer.stages),
        figures,
        reading=answer.readings["selection"],
        span=12,
    )


def _scree(answer: RiskOverview) -> Content:
    labelled = answer.scree.dropna(subset="resembles").head(_COMPONENTS_SHOWN)
    return card(
        "Principal components",
        scree_plot(answer.scree),
        table(labelled[["variance_share", "resembles", "resemblance"]]),
        reading=answer.readings["scree"],
    )


def _ends(dataset: Dataset) -> dict[str, str]:
    is_ready = risk_state(dataset).status == READY
    return month_labels(forecasts(dataset).days[:-1].to_period("M"), "Latest") if is_ready else {}


PAGE = Page(
    "/risk",
    "Risk",
    render,
    settings=settings_of(Market.risk),
    needs=Market.risk,
    ends=_ends,
)
