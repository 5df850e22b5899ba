"""The measures of clones."""

from loadstone.display.measures.measure import DOLLARS, PERCENT, SIGNED_PERCENT, TEXT, Measure, Unit

_FEE = Unit(".2%", "0.00%")

OUT_OF_SAMPLE = {
    "tracking_error_annual": Measure(
        "Tracking error", PERCENT, "The yearly volatility of the gap, on returns after the fit."
    )
}
"""In place of the risk model's forecast, which has the same name."""

MEASURES = {
    "weights": Measure("Weights", PERCENT, "By ticker.", is_split=True),
    "clone": Measure("Clone"),
    "clone_funds": Measure("The clone"),
    "clone_trials": Measure("Earlier clones, each held for a year"),
    "clone_mix": Measure("Clone", TEXT),
    "held_from": Measure("Held from", TEXT),
    "held_to": Measure("Through", TEXT),
    "tracking_error_fitted": Measure(
        "Tracking error in the fit", PERCENT, "On the returns that chose the clone, so too low."
    ),
    "tracking_r2": Measure("Variance explained", PERCENT, "By clones, on returns after their fit."),
    "lead_annual": Measure(
        "Original's lead a year",
        SIGNED_PERCENT,
        "How much faster money grew in it than in its clone, after fees.",
    ),
    "lead_se": Measure("Lead s.e.", PERCENT),
    "fee": Measure("Fee a year", _FEE),
    "original_fee": Measure("Original's fee", _FEE),
    "clone_fee": Measure("Clone's fee", _FEE),
    "fee_saved": Measure("Fee saved", _FEE, "The original's less the clone's, a year."),
    "fee_saved_value": Measure("Saved a year", DOLLARS),
}
