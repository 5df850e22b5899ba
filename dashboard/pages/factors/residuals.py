"""What is left of one series without others, and how several overlap."""

from dash import html

from dashboard.components.controls import pick_many, pick_one, ticker_labels, toolbar
from dashboard.components.layout import card, downloads, explained, small
from dashboard.components.tables import table
from dashboard.pages.factors.span import start_of
from dashboard.view import Content, View
from loadstone.data.factors import FACTORS
from loadstone.market import Market

_SYMMETRIC = (
    "The symmetric version removes the overlap from all of them alike, so it needs no order. The "
    "other pages use it to share out R²."
)


def _choices(view: View) -> tuple[dict[str, str], str | None]:
    labels = {each.loading: each.label for each in (*FACTORS, *view.settings.factor_model.factors)}
    factors = {"market" if name == "beta" else name: label for name, label in labels.items()}
    return factors | ticker_labels(view), start_of(view)


def residual_card(view: View) -> Content:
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


def overlap_card(view: View) -> Content:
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
