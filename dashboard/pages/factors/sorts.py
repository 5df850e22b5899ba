"""Whether a loading has paid."""

from dash import html

from dashboard.components.controls import pick, pick_among, toolbar
from dashboard.components.layout import card, downloads, explained, formula, small
from dashboard.components.tables import table
from dashboard.pages.factors.span import start_of
from dashboard.view import Content, View
from loadstone.data.caps import index_caps
from loadstone.data.settings import MAX_MONTHS
from loadstone.display.measures import measure
from loadstone.market import Market


def sorts_card(view: View) -> Content:
    names = view.settings.factor_model.loadings
    keys = {name: measure(name).label for name in [*names, "beta_capm"]}
    keys |= {"beta": f"{view.settings.factor_model.label} beta", "alpha": "Alpha"}
    keys |= {name: measure(name).label for name in ("volatility", "residual_volatility")}
    if names == ["beta"]:
        del keys["beta_capm"]
    stated = {"on": view.one_of("sort", keys, "beta"), "start": start_of(view)}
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
        pick_among(view, "sort", "Sort on", keys, "beta"),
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


def premia_card(view: View) -> Content:
    stated = {"months": MAX_MONTHS} if start_of(view) else {}
    answer = view.ask(Market.premia, **stated)
    return card(
        "Fama-MacBeth premia",
        table(answer.premia, return_annual="The factor itself"),
        small(answer.readings["sample"]),
        reading="A premium is how much more a stock earned for having a loading that was higher by "
        "1. If the model holds, it matches the factor's own return.",
        actions=downloads(view, Market.premia, **stated),
        span=12,
    )
