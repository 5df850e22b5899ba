"""Factors: what they earned, with studies of them that open on request."""

from dashboard.components.controls import switch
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
from dashboard.pages.factors.backtests import beta_cards, estimates_card
from dashboard.pages.factors.residuals import overlap_card, residual_card
from dashboard.pages.factors.sorts import premia_card, sorts_card
from dashboard.view import SETTINGS, Content, Page, View
from loadstone.data.settings import Fit
from loadstone.display.figures.bars import correlation_map
from loadstone.display.figures.base import axis
from loadstone.display.figures.series import lines, over_time
from loadstone.market import Market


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
                reading="The market's line is its return beyond what cash earned. Each of the "
                "others is a long-short portfolio.",
            ),
            card(
                "Drawdowns",
                falls,
                reading="This is how far each factor stood below its highest value so far.",
                tucked="drawdowns",
            ),
            card(
                "Performance",
                table(answer.performance),
                *map(small, answer.notes),
                actions=downloads(view, Market.factors),
            ),
            card("Correlations", correlation_map(answer.correlations), tucked="correlations")
            if len(colours) > 1
            else None,
            folded(
                view,
                "sorts",
                "Does a loading pay?",
                "Stocks sorted on beta, size or anything else, and what each group earned next.",
                lambda: [
                    sorts_card(view),
                    explained(lambda: premia_card(view), "Fama-MacBeth premia", span=12),
                ],
                ("sort", "groups", "weights"),
            ),
            folded(
                view,
                "forecasts",
                "Which beta forecasts best?",
                "The usual ways to estimate beta, scored against the year that followed.",
                lambda: later("forecasts", view),
            ),
            folded(
                view,
                "estimates",
                "How good are the estimated factors?",
                "Past estimates, against what French later published.",
                lambda: later("estimates", view),
            ),
            folded(
                view,
                "residuals",
                "Take one thing out of another",
                "What is left of a stock, fund or factor without the others, and how they overlap.",
                lambda: [residual_card(view), overlap_card(view)],
                ("series", "on", "order", "explain"),
            ),
        ),
    ]


PAGE = Page(
    "/factors",
    "Factors",
    render,
    sections={"forecasts": beta_cards, "estimates": estimates_card},
    settings=[name for name in SETTINGS if name in Fit.model_fields],
    needs=Market.factors,
)
