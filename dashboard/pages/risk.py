"""Risk: what the factors did, what the models miss, and how their forecasts scored."""

import pandas as pd

from dashboard.components.controls import pick_one, ticker_labels, toolbar
from dashboard.components.layout import (
    card,
    cards,
    downloads,
    explained,
    formula,
    heading,
    message,
    notes,
    opening,
    small,
)
from dashboard.components.tables import table
from dashboard.figures.bars import correlation_map
from dashboard.figures.base import axis, colour_of, rule
from dashboard.figures.scree import scree_plot
from dashboard.figures.series import lines, over_time
from dashboard.view import Content, Page, View
from loadstone.research.measures import show
from loadstone.research.risk import (
    PENDING,
    READY,
    RISK_MODELS,
    RiskOverview,
    macro_sensitivities,
    risk_overview,
    risk_scoreboard,
    risk_state,
)

_COMPONENTS_SHOWN = 5


def render(view: View) -> Content:
    macro = explained(lambda: _macro(view), "Macro sensitivities", span=12)
    if (state := risk_state(view.dataset)).status != READY:
        waiting = " This page will fill in by itself." if state.status == PENDING else ""
        return [
            opening("Risk", "There are no risk models to show yet."),
            message(state.message + waiting),
            cards(macro),
        ]
    answer = risk_overview(view.dataset, view.settings)
    return [
        opening("Risk", answer.headline, *downloads(view, "risk"), formula(view, "risk")),
        cards(
            card(
                "What the factors did",
                table(answer.factor_moves),
                notes([*answer.notes, "Size is large less small: the opposite of SMB."]),
            ),
            card("Forecast correlations", correlation_map(answer.factor_correlations)),
            _paths(answer),
            macro,
            heading("How good the models are"),
            explained(lambda: _scoreboard(view), "Scoreboard", span=12),
            _scree(answer),
            card(
                "What the models miss",
                table(
                    answer.missed_components.replace({"risk_model": RISK_MODELS})[
                        ["risk_model", "variance_share", "leading_industry", "leading_stocks"]
                    ]
                ),
                reading=answer.missed_reading,
            ),
        ),
    ]


def _paths(answer: RiskOverview) -> Content:
    moves = answer.factor_moves
    paths = answer.factor_paths[moves.index[moves["family"] != "sector"]]
    traces = lines(paths, colours=[colour_of(name) for name in paths])
    title = "The market and the styles over the last year"
    return card(title, over_time(title, traces, axis("return_year"), [rule("y", 0)]), span=12)


def _macro(view: View) -> Content:
    choice = pick_one(
        view, "ticker", "For", {"": "Each sector", **ticker_labels(view)}, "", wide=True
    )
    answer = macro_sensitivities(view.dataset, view.get("ticker") or None, view.settings)
    rows = answer.sensitivities
    shown = rows.drop(columns=["subject", "macro_r2"]) if view.get("ticker") else _by_sector(rows)
    return card(
        "Macro sensitivities",
        toolbar(choice),
        table(shown),
        notes(answer.notes),
        reading=answer.headline,
        span=12,
        anchor="macro",
    )


def _by_sector(rows: pd.DataFrame) -> pd.DataFrame:
    cells = [
        f"{show('effect', effect)} ± {100 * (high - effect):.1f}"
        for effect, high in zip(rows["effect"], rows["effect_high"], strict=True)
    ]
    shocks = rows["factor"] + " " + rows["shock"]
    wide = pd.Series(cells, [rows["subject"], shocks]).unstack()[shocks.unique()]
    return wide.assign(macro_r2=rows.groupby("subject")["macro_r2"].first()).rename_axis("sector")


def _scoreboard(view: View) -> Content:
    answer = risk_scoreboard(view.dataset, view.settings.end)
    return card(
        "Scoreboard",
        table(answer.scoreboard.reset_index(drop=True), name="Model"),
        *map(small, answer.notes[1:3]),
        notes(
            [answer.notes[0], "Plain skfolio is that library's cross-sectional model, unadjusted."]
        ),
        reading=answer.headline,
        actions=downloads(view, "backtest/risk"),
        span=12,
    )


def _scree(answer: RiskOverview) -> Content:
    labelled = answer.scree.dropna(subset="resembles").head(_COMPONENTS_SHOWN)
    return card(
        "Principal components",
        scree_plot(answer.scree),
        table(labelled[["variance_share", "resembles", "resemblance"]]),
        reading=answer.scree_reading,
    )


PAGE = Page("/risk", "Risk", render)
