"""The measures of portfolios, funds and residualization."""

from loadstone.display.measures.loadings import LOADINGS
from loadstone.display.measures.measure import (
    COUNT,
    DOLLARS,
    FINE_PERCENT,
    NUMBER,
    PERCENT,
    SIGNED_PERCENT,
    SMALL_PERCENT,
    TEXT,
    Measure,
)

_RANGE = "Four in five months with such a shock should end between the low and the high."

_PORTFOLIO = {
    "currency": Measure("Currency", TEXT, "Of every amount."),
    "may_lack_dividends": Measure("May lack dividends", TEXT),
    "capital": Measure("Capital", DOLLARS, "The account's value: the base of every percentage."),
    "total": Measure("Total value", DOLLARS, "The net value of all that was listed, with cash."),
    "cash": Measure("Cash", DOLLARS, "What the holdings leave of the capital."),
    "cash_weight": Measure("Cash weight", PERCENT),
    "value": Measure("Value", DOLLARS),
    "modelled_share": Measure("Covered", PERCENT, "The share of the value that results cover."),
    "holdings": Measure("Holdings"),
    "every_line": Measure("Every line"),
    "unmodelled": Measure("Not modelled"),
    "loadings": Measure("Loadings over the window"),
    "forecast_loadings": Measure("Forecast loadings", NUMBER, "From the risk model."),
    **{
        f"{name}_forecast": Measure(f"Forecast {each.label[0].lower()}{each.label[1:]}")
        for name, each in LOADINGS.items()
        if name != "beta"
    },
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
    "asset_classes": Measure("Asset classes"),
    "asset_class": Measure("Asset class", TEXT),
    "expense_ratio": Measure("Fees a year", FINE_PERCENT, "Funds' expense ratios."),
    "sector_weights": Measure("US stocks by sector"),
    "index_weight": Measure(
        "If held as the index", PERCENT, "The same money in US stocks, by the members' market caps."
    ),
    "active_weight": Measure("Over the index", SIGNED_PERCENT),
    "volatility_realised": Measure(
        "Realised volatility", PERCENT, "Of today's weights, over the last year."
    ),
    "tracking_error_realised": Measure(
        "Realised tracking error", PERCENT, "Of today's weights, over the last year."
    ),
    "shock_low": Measure("Shock: likely low", SIGNED_PERCENT, _RANGE),
    "shock_high": Measure("Shock: likely high", SIGNED_PERCENT, _RANGE),
    "shock_effect_past": Measure("Effect at the past beta", SIGNED_PERCENT),
    "market_shock": Measure("Shock to the market", SIGNED_PERCENT),
    "shock_value": Measure("Gain or loss in the shock", DOLLARS),
    "shock_value_low": Measure("Gain or loss: likely low", DOLLARS, _RANGE),
    "shock_value_high": Measure("Gain or loss: likely high", DOLLARS, _RANGE),
    "return_start": Measure("Return from", TEXT),
    "return_end": Measure("Return through", TEXT),
    "total_return": Measure("Return", SIGNED_PERCENT, "Of today's shares, held without trading."),
    "total_gain": Measure("Gain", DOLLARS, "Of today's shares, held without trading."),
    "starting_value": Measure("Starting value", DOLLARS, "The base of the return."),
    "gain": Measure("Gain", DOLLARS),
    "attribution": Measure("Where the return came from"),
    "part": Measure("Source", TEXT),
    "cash_return_contribution": Measure("Cash adds to return", SMALL_PERCENT),
    "hedge_weight": Measure("Hedge weight", SIGNED_PERCENT, "The trades in all; below 0, sales."),
    "hedge_value": Measure("Hedge", DOLLARS, "The trades in all; below 0, sales."),
    "hedged_volatility": Measure("Forecast volatility after the trades", PERCENT),
    "trades": Measure("Trades"),
    "shares": Measure("Shares", COUNT, "At the last close."),
    "targets": Measure("Forecast loadings, before and after the trades"),
    "loading_now": Measure("Now"),
    "loading_target": Measure("Target"),
    "side_by_side": Measure("Side by side"),
    "differences": Measure("Less the first"),
    "tracking_error_to_first": Measure(
        "Tracking error to the first", PERCENT, "The forecast volatility of the gap between them."
    ),
    "weight_now": Measure("Weight now", PERCENT),
    "weight_after": Measure("Weight after", PERCENT),
    "hedges": Measure("Best single hedges"),
    "correlation": Measure("Correlation"),
    "hedge_ratio": Measure("Trade per $1 held", NUMBER, "Below 0, sell short."),
    "risk_removed": Measure("Volatility removed", PERCENT, "The share of it that the trade takes."),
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
