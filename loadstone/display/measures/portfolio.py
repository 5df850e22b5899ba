"""The measures of portfolios, funds and residualization."""

from loadstone.data.factors import FACTOR_LABELS
from loadstone.display.measures.loadings import LOADINGS
from loadstone.display.measures.measure import (
    COUNT,
    DOLLARS,
    NUMBER,
    PERCENT,
    SIGNED_PERCENT,
    SMALL_PERCENT,
    TEXT,
    Measure,
)
from loadstone.palette import GREY

_PARTS = FACTOR_LABELS | {"risk_free": "Risk-free", "rest": "The rest", "unpublished": "Unsplit"}

_PORTFOLIO = {
    "currency": Measure("Currency", TEXT, "Of every amount."),
    "may_lack_dividends": Measure("May lack dividends", TEXT),
    "total": Measure("Total value", DOLLARS, "Everything held, modelled or not, and cash."),
    "cash": Measure("Cash", DOLLARS, "With money-market funds and pending activity."),
    "cash_weight": Measure("Cash weight", PERCENT),
    "value": Measure("Value", DOLLARS),
    "share": Measure("Share of total", PERCENT, "Of everything held, modelled or not."),
    "modelled_share": Measure("Covered", PERCENT, "The share of the value that results cover."),
    "holdings": Measure("Holdings"),
    "every_line": Measure("Every line"),
    "unmodelled": Measure("Not modelled"),
    "loadings": Measure("Loadings"),
    "active_terms": Measure("Against the benchmark"),
    **{
        f"{name}_contribution": Measure(
            f"Adds to {each.label[0].lower()}{each.label[1:]}",
            NUMBER,
            "The holding's weight times its loading.",
            each.colour,
        )
        for name, each in LOADINGS.items()
    },
    "sector_weights": Measure("Sector weights"),
    "index_weight": Measure("Index weight", PERCENT, "By the members' market caps."),
    "active_weight": Measure("Over the index", SIGNED_PERCENT),
    "return_start": Measure("Return from", TEXT),
    "return_end": Measure("Return through", TEXT),
    "total_return": Measure("Return", SIGNED_PERCENT, "Of today's weights, rebalanced monthly."),
    "wiped_out": Measure("Wiped out in", TEXT, "The month that lost everything."),
    "unpublished": Measure(
        "No factors yet", SIGNED_PERCENT, "The return of months French has not published.", GREY
    ),
    "cash_return_contribution": Measure("Cash adds to return", SMALL_PERCENT),
    "monthly_split": Measure("Each month's return, in parts"),
    **{f"{name}_return": Measure(label, SMALL_PERCENT) for name, label in _PARTS.items()},
    "hedge_with": Measure("Hedge with", TEXT),
    "target_beta": Measure("Target beta"),
    "hedge_beta": Measure(
        "Forecast beta on the hedge", NUMBER, "The forecast, against the hedging instrument."
    ),
    "hedge_weight": Measure("Hedge weight", SIGNED_PERCENT, "Below 0, sell short."),
    "hedge_value": Measure("Hedge", DOLLARS, "Below 0, sell short."),
    "hedge_shares": Measure("Hedge in shares", COUNT, "At the last close."),
}

_FUND = {
    "replication": Measure(
        "Replicating benchmark",
        PERCENT,
        "Per dollar: bills, the market, and each long-short factor.",
        is_split=True,
    ),
    "model_fits": Measure("Model fits", TEXT, "Whether it has the classes of asset that are held."),
    "fund": Measure("Fund"),
    "replica": Measure("Replicating benchmark"),
    "style": Measure("Index", TEXT),
    "styles": Measure("Style"),
    "market": Measure("Market"),
    "style_drift": Measure("Style through time"),
    "has_drifted": Measure("Style has drifted", TEXT, "Whether a weight moved by 15 points."),
    "drift_index": Measure("Largest shift", TEXT),
    "drift_early": Measure("Its early weight", PERCENT, "In the first third of the history."),
    "drift_late": Measure("Its late weight", PERCENT, "In the last third of the history."),
    "style_weights": Measure(
        "Style weights", PERCENT, "The long-only mix that tracks the fund best.", is_split=True
    ),
    "style_r2": Measure("Pseudo-R²", PERCENT, "The share of the variance that the mix explains."),
    "selection_annual": Measure(
        "Selection a year", SIGNED_PERCENT, "The fund's mean return less its style mix's."
    ),
    "selection_se": Measure("Selection s.e.", PERCENT),
    "style_start": Measure("Style from", TEXT),
    "style_end": Measure("Style through", TEXT),
}

_RESIDUALIZATION = {
    "original": Measure("Original", SMALL_PERCENT),
    "residual": Measure("Residualized", SMALL_PERCENT, "Less its fit on the others, alpha kept."),
    "version": Measure("Version", TEXT),
    "versions": Measure("Before and after"),
    "residual_returns": Measure("Returns before and after"),
    "series": Measure("Series", TEXT),
    "series_overlap": Measure("Overlap"),
    "order": Measure("Order", COUNT, "Each series loses what comes before it."),
    "vif": Measure(
        "Variance inflation", NUMBER, "How far overlap widens its loading's variance: 1 is none."
    ),
    "loadings_by_version": Measure("Loadings on each version"),
    "original_loading": Measure("As they are"),
    "sequential_loading": Measure("Sequential"),
    "symmetric_loading": Measure("Symmetric"),
    "each_on_others_loading": Measure("Each on the others"),
    "r2_share": Measure("Share of R²", PERCENT),
    **{
        f"{name}_return_annual": Measure(f"Over cash, {name}", SIGNED_PERCENT)
        for name in ("sequential", "symmetric")
    },
    **{
        f"{name}_correlation": Measure(
            f"Likeness, {name}", NUMBER, "That version's correlation with the original."
        )
        for name in ("sequential", "symmetric")
    },
}

MEASURES = {**_PORTFOLIO, **_FUND, **_RESIDUALIZATION}
