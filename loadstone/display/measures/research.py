"""The measures of the factors, the backtests, what changed, sorts and the cost of equity."""

from loadstone.display.measures.loadings import Q_MEANING
from loadstone.display.measures.measure import (
    COUNT,
    DOLLARS,
    FINE_PERCENT,
    NUMBER,
    PERCENT,
    PRECISE,
    PROBABILITY,
    SIGNED_PERCENT,
    TEXT,
    Measure,
    plain_names,
)

MEASURES = {
    **plain_names(TEXT, "first_forecast last_forecast"),
    "rmse": Measure("RMSE", PRECISE, "The typical miss against the beta that followed."),
    "rmse_gain": Measure("Better than 60-month", SIGNED_PERCENT),
    "forecast_bias": Measure("Mean miss", PRECISE, "The forecast less the beta that followed."),
    **plain_names(TEXT, "since loading event"),
    **plain_names(NUMBER, "trends compared before now change sector_moves"),
    "shifts": Measure("Estimates that moved by more than luck"),
    "intervals": Measure("The forecast's 80% interval"),
    "share_held": Measure("Outcomes inside", PERCENT, "The share that fell within the interval."),
    "loading_misses": Measure("Typical miss of a stock's estimates (RMSE)"),
    "factor_misses": Measure("The estimated monthly factors"),
    "monthly_miss": Measure("Typical miss", PERCENT, "The RMSE of one month's return."),
    "n_forecasts": Measure("Forecasts", COUNT),
    "return_annual": Measure(
        "Return over cash, a year",
        SIGNED_PERCENT,
        "The mean return beyond Treasury bills, or for a long-short factor, of long less short.",
    ),
    "monthly_return_annual": Measure(
        "The monthly factor's",
        SIGNED_PERCENT,
        "What French's monthly version of the factor earned a year, over the same months.",
    ),
    "factor_volatility": Measure("Volatility", PERCENT),
    "sharpe": Measure("Sharpe ratio", NUMBER, "The return over cash for each unit of volatility."),
    "max_drawdown": Measure("Worst drawdown", PERCENT),
    "premium_annual": Measure(
        "Premium a year", SIGNED_PERCENT, "What one unit of the loading earned across stocks."
    ),
    "premium_se": Measure("Premium s.e.", PERCENT),
    "prior_beta": Measure("Prior beta", NUMBER, "CAPM beta over the 60 months before."),
    "later_beta": Measure("Later beta", NUMBER, "The portfolio's CAPM beta after it was formed."),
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
    "q": Measure("q-value", PROBABILITY, Q_MEANING),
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
    "premium": Measure(
        "Equity premium", FINE_PERCENT, "What stocks should earn over the risk-free rate."
    ),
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
