"""The measures of sorts, of the macro screen and of the cost of equity."""

from loadstone.display.measures.measure import (
    COUNT,
    DOLLARS,
    NUMBER,
    PERCENT,
    PROBABILITY,
    RATE,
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
    "q": Measure("q-value", PROBABILITY, "The share of false finds to accept if this is a find."),
    "valuation_date": Measure("Valuation date", TEXT),
    "beta_raw": Measure("Raw beta", NUMBER, "The slope of its returns on the benchmark's."),
    "beta_adjusted": Measure("Adjusted beta", NUMBER, "Two thirds of the raw beta, plus a third."),
    "beta_unlevered": Measure("Unlevered beta", NUMBER, "The raw beta without debt and cash."),
    "beta_unlevered_se": Measure("Unlevered s.e."),
    "beta_unlevered_peers": Measure("Peers' median unlevered beta"),
    "beta_relevered": Measure(
        "Relevered beta", NUMBER, "The peers' median, with this debt put in."
    ),
    "beta_used": Measure("Beta used", NUMBER, "The one behind the cost of equity."),
    "beta_low": Measure("95% low"),
    "beta_high": Measure("95% high"),
    "basis": Measure("Basis", TEXT, "Which beta the cost of equity rests on."),
    "premium": Measure("Equity premium", RATE, "What stocks should earn over the risk-free rate."),
    "tax": Measure("Tax rate", PERCENT),
    "cost_of_equity": Measure("Cost of equity", PERCENT, "The risk-free rate plus beta × premium."),
    "cost_of_equity_low": Measure("Cost, low", PERCENT, "At the low end of the beta's interval."),
    "cost_of_equity_high": Measure("Cost, high", PERCENT, "At its high end."),
    "costs": Measure("By each beta"),
    "company": Measure("The company"),
    "companies": Measure("The company and its peers"),
    "period_returns": Measure("Returns"),
    "period_end": Measure("Balance sheet", TEXT, "The end of the period of its debt and cash."),
    "debt": Measure("Debt", DOLLARS),
    "equity": Measure("Market value", DOLLARS, "Of all its listed share classes."),
    "debt_millions": Measure("Debt, $m", COUNT),
    "cash_millions": Measure("Cash, $m", COUNT),
    "equity_millions": Measure("Market value, $m", COUNT),
    "debt_ratio": Measure("Debt to equity", PERCENT, "Debt over market value."),
    "is_lender": Measure("Bank or insurer", TEXT, "These are not unlevered."),
    "not_unlevered": Measure("Why not unlevered", TEXT),
    "shared_noise": Measure("Correlation of peers' residuals"),
}
