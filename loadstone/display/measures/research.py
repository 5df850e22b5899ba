"""The measures of sorts and of the cost of equity."""

from loadstone.display.measures.measure import (
    COUNT,
    NUMBER,
    PERCENT,
    PROBABILITY,
    SIGNED_PERCENT,
    TEXT,
    Measure,
)

MEASURES = {
    "sorted_on": Measure("Sorted on", TEXT),
    "weighting": Measure("Weights", TEXT),
    "spread_annual": Measure(
        "Spread a year", SIGNED_PERCENT, "The highest group's mean return less the lowest's."
    ),
    "spread_t": Measure("Spread t", NUMBER, "The spread over its standard error."),
    "spread_alpha_annual": Measure(
        "Spread's alpha a year", SIGNED_PERCENT, "The part that the factors leave unexplained."
    ),
    "spread_alpha_t": Measure("Spread's alpha t"),
    "grs": Measure("GRS statistic", NUMBER, "Gibbons, Ross and Shanken's F."),
    "grs_p": Measure("GRS p", PROBABILITY, "Tests that every group's alpha is zero."),
    "sorted_share": Measure(
        "Members sorted", PERCENT, "The share that had an estimate, a weight and the next return."
    ),
    "group_returns": Measure("Monthly returns over cash"),
    "mean_stocks": Measure("Stocks", COUNT, "How many the group held in the average month."),
    "return_se": Measure("Return s.e.", PERCENT, "The standard error of the return, a year."),
    "volatility": Measure("Volatility", PERCENT, "The standard deviation of returns, a year."),
}
