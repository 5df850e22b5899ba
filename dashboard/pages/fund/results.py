"""A fund's regression and its style."""

from itertools import cycle

import pandas as pd
from dash import html

from dashboard.components import layout
from dashboard.components.controls import pick, pick_many, pick_one, ticker_labels, toolbar
from dashboard.components.folds import mentions
from dashboard.components.layout import card, heading, small, tile
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.data.factors import MODELS
from loadstone.display.figures.bars import bars, interval_plot, split_bars
from loadstone.display.figures.base import SERIES_COLOURS
from loadstone.display.figures.series import stacked_shares
from loadstone.display.measures import show
from loadstone.market import Market
from loadstone.research import Fund

_SMALLEST_SHOWN = 0.005


def _model(answer: Fund) -> str:
    return MODELS[answer.about["model"]].label


def tiles(view: View, answer: Fund) -> Content:
    own, model = answer.estimates, _model(answer)
    error = f"Standard error {show('selection_se', answer.selection_se)}"
    lead = show("selection_annual", answer.selection_annual)
    return layout.tiles(
        _alpha_tile(answer),
        tile(
            f"{model} beta",
            show("beta", own["beta"]),
            layout.capm_beside(view, "beta", own["beta_capm"]),
        ),
        tile(f"{model} R²", show("r2", own["r2"]), f"{own['n_obs']:,} returns"),
        tile("Lead over its style mix, a year", lead, error) if len(answer.styles) else None,
    )


def _alpha_tile(answer: Fund) -> Content:
    if pd.isna(alpha := answer.estimates["alpha_annual"]):
        return tile("Alpha a year", "None", "The model explains all of its return")
    if not answer.model_fits:
        return tile("Alpha a year", show("alpha_annual", alpha), "This model does not fit it")
    return layout.estimate_tile("Alpha a year", answer.terms, "alpha_annual")


def regression(view: View, answer: Fund) -> list[Content]:
    others = answer.said(
        "model", "indices", "style_months", "checks", "warnings", "gaps", "understood"
    )
    return [
        card(
            "Did it add value?",
            interval_plot("The fund's loadings", {_model(answer): answer.terms}),
            html.Details([html.Summary("As a table"), table(answer.terms.drop(columns="se"))]),
            reading=answer.readings["luck"],
        ),
        card(
            "Against a mix of the factors that copies it",
            answer.chart(),
            reading=answer.readings["replication"],
            tucked="replication",
        ),
        card(
            "What explains its variance",
            split_bars("Shares of R² by factor", answer.r2_shares, "r2_shares"),
            tucked="variance",
        ),
        card("How it was fitted", *map(small, others or ["Prices from this data, with no gaps."])),
    ]


def style(view: View, answer: Fund) -> list[Content]:
    controls = _indices(view, answer)
    if answer.styles.empty:
        absent = small("There is no style analysis yet: the card above says why.")
        return [heading("Style"), card("The mix that it behaves like", controls, absent, span=12)]
    shown = answer.styles[answer.styles["weight"] >= _SMALLEST_SHOWN]
    colours = shown.index.map(_colours(answer)).tolist()
    mix = bars("Style weights", shown.set_index("name")["weight"], "style_weights", colours)
    return [
        heading("Style"),
        card(
            "The mix that it behaves like", mix, controls, reading=answer.readings["style"], span=4
        ),
        _drift(view, answer),
    ]


def _colours(answer: Fund) -> dict[str, str]:
    """Each index has one colour, in the mix and in its drift."""
    return dict(zip(answer.styles.index, cycle(SERIES_COLOURS)))


def _indices(view: View, answer: Fund) -> Content:
    """A ready-made set or the visitor's own tickers. Only the one in use looks chosen."""
    presets = answer.presets
    if "indices" in view.own:
        presets = {"": "Your file of indices", **presets}
    usual, n_own = next(iter(presets), None), len(view.all("index"))
    if usual is None:
        ready: Content = None
    elif n_own > 1:
        ready = html.A("Use a ready-made set instead", href=view.here(index=[]), className="button")
    else:
        ready = pick_one(view, "styles", "Indices", presets, usual, wide=True)
    label = "Indices: your own tickers" if n_own > 1 else "Or two or more of your own"
    own = pick_many(view, "index", label, ticker_labels(view), "Any tickers")
    waiting = small("One ticker makes no mix, so it is not used until you pick another.")
    return toolbar(ready, own, waiting if n_own == 1 else None)


def _drift(view: View, answer: Fund) -> Content:
    windows = {str(n): f"{n} months" for n in (24, 36, 60, 120)}
    names = answer.styles["name"].to_dict()
    return card(
        "Did its style drift?",
        toolbar(pick(view, Market.fund, "style_window", windows)),
        answer.drift_index
        and stacked_shares(
            "Style weights through time", answer.style_drift, names, _colours(answer)
        ),
        reading=answer.readings["drift"],
        span=8,
        tucked="drift",
        is_asked=mentions(view, "style_window"),
    )
