"""The measures of time-series fits."""

from loadstone.data.factors import ASSET_FACTORS, FACTORS, Factor
from loadstone.display.measures.measure import (
    COUNT,
    NUMBER,
    PERCENT,
    PROBABILITY,
    SIGNED_PERCENT,
    SMALL_PERCENT,
    TEXT,
    Measure,
    plain_names,
)
from loadstone.palette import BLUE, GREY, VERMILION

Q_MEANING = (
    "Of this stock and all those with stronger evidence, the share that you should expect to be "
    "there by luck."
)


def loading_on(factor: Factor) -> Measure:
    explanation = "Above 0 it moves with {}; below 0, with {}.".format(*factor.sides)
    return Measure(factor.label, NUMBER, explanation, factor.colour, 0, factor.sides)


LOADINGS = {each.loading: loading_on(each) for each in (*FACTORS, *ASSET_FACTORS)} | {
    "beta": Measure("Beta", NUMBER, "How far it moves with the market: 1 is in step.", BLUE, 1)
}

MEASURES = {
    **LOADINGS,
    **{
        f"{name}_se": Measure(f"{each.label} s.e.", NUMBER, "The loading's standard error.")
        for name, each in LOADINGS.items()
    },
    **{
        f"{name}_t": Measure(f"{each.label} t", NUMBER, "The loading over its standard error.")
        for name, each in LOADINGS.items()
    },
    **{
        f"{name}_margin": Measure(f"{each.label} ±", NUMBER, "Half the width of its 95% interval.")
        for name, each in LOADINGS.items()
    },
    **plain_names(TEXT, "ticker name sector group level month year term case test finding recipe"),
    **plain_names(TEXT, "convention estimator portfolio correction influential_period"),
    **plain_names(NUMBER, "stocks sectors groups members medians estimates spread envelope peers"),
    **plain_names(NUMBER, "most_extreme betas sector_place diagnostics sensitivity inputs"),
    **plain_names(NUMBER, "path prices performance correlations growth drawdowns premia scores"),
    **plain_names(NUMBER, "beta_portfolios by_year by_sector statistic sector_median median"),
    **plain_names(SMALL_PERCENT, "return excess_return"),
    "rf": Measure("Risk-free rate", SMALL_PERCENT),
    "mkt_rf": Measure("Market less cash", SMALL_PERCENT),
    "market_premium": Measure("Market premium", SIGNED_PERCENT, "Its return over cash, a year."),
    "low_tenth": Measure("A tenth are below"),
    "high_tenth": Measure("A tenth are above"),
    "share_above": Measure(
        "Share above", PERCENT, "Of stocks above 1 for a beta, or else above 0."
    ),
    "significant": Measure("p < 0.05", TEXT, "Whether it would pass if it alone were tested."),
    "industry": Measure("Sub-industry", TEXT),
    "n_obs": Measure("Returns", COUNT, "How many months, weeks or days the fit used."),
    "alpha_annual": Measure(
        "Alpha a year",
        SIGNED_PERCENT,
        "The return that the factors leave unexplained.",
        VERMILION,
        0,
    ),
    "alpha_se": Measure("Alpha s.e.", PERCENT, "The standard error of alpha, a year."),
    "alpha_t": Measure(
        "Alpha t", NUMBER, "Alpha over its standard error. Luck often reaches 2.", VERMILION, 0
    ),
    "alpha_t_screen": Measure(
        "Screening t",
        NUMBER,
        "The t that the screen judges by: alpha's t, reduced where it overstates the evidence.",
        VERMILION,
        0,
    ),
    "alpha_p": Measure(
        "p-value", PROBABILITY, "How often luck gives an alpha this large, for one stock alone."
    ),
    "alpha_q": Measure("q-value", PROBABILITY, Q_MEANING),
    "r2": Measure("R²", PERCENT, "The share of the variance that the factors explain.", GREY),
    "adj_r2": Measure("Adjusted R²", PERCENT, "R² less what extra factors would gain by chance."),
    "residual_volatility": Measure(
        "Residual volatility", PERCENT, "The yearly volatility that the factors leave unexplained."
    ),
    "beta_forecast": Measure(
        "Forecast beta",
        NUMBER,
        "The beta on the benchmark to expect over the next year, from recent daily returns.",
        BLUE,
        1,
    ),
    "beta_forecast_low": Measure("Forecast low", NUMBER, "The low end of its 80% interval."),
    "beta_forecast_high": Measure("Forecast high", NUMBER, "The high end of its 80% interval."),
    "beta_capm": Measure("CAPM beta", NUMBER, "Beta with the market as the only factor.", BLUE, 1),
    "beta_capm_se": Measure("CAPM beta s.e."),
    "beta_blume": Measure("Blume beta", NUMBER, "CAPM beta, moved a third of the way to 1."),
    "beta_vasicek": Measure(
        "Vasicek beta", NUMBER, "CAPM beta, moved toward the average, further if it is unsure."
    ),
    "alpha_capm": Measure(
        "CAPM alpha", SIGNED_PERCENT, "Alpha a year with the market as the only factor.", GREY, 0
    ),
    "r2_capm": Measure("CAPM R²", PERCENT, "The share of the variance that the market explains."),
    "adj_r2_capm": Measure("CAPM adjusted R²", PERCENT),
    "alpha_shrunk": Measure(
        "Shrunk alpha", SIGNED_PERCENT, "Alpha a year, less the part that is likely to be noise."
    ),
    "joined": Measure("Joined", TEXT, "When it entered the index, if after the window began."),
    "alpha_since_joining": Measure(
        "Alpha since joining", SIGNED_PERCENT, "From its months in the index, if it has had enough."
    ),
    "flag": Measure(
        "Price flag", TEXT, "Its prices have something unusual, which its page explains."
    ),
    "alpha_p_family": Measure(
        "Romano-Wolf p", PROBABILITY, "The chance of any false find if this stock counts as a find."
    ),
    "discovery": Measure("Discovery", TEXT, "Whether it passes the chosen correction."),
    **{
        f"alpha_from_{name}": Measure(
            f"From {name.upper()}",
            SIGNED_PERCENT,
            f"The part of CAPM alpha that was really {each.label}.",
            each.colour,
        )
        for name, each in LOADINGS.items()
    },
    "n_stocks": Measure("Stocks", COUNT),
    "n_excluded": Measure("Left out", COUNT),
    "n_significant": Measure("Alphas with p < 0.05", COUNT),
    "n_expected": Measure("Expected by luck", COUNT),
    "n_luck_low": Measure("Fewest by luck", COUNT),
    "n_luck_high": Measure("Most by luck", COUNT),
    "n_discoveries": Measure("Discoveries", COUNT, "Alphas left after correcting for many tests."),
    "discovery_rate": Measure("Error rate allowed", PERCENT),
    "is_calibrated": Measure("Uses the bootstrap", TEXT),
    "smallest_q": Measure("Smallest corrected p", PROBABILITY),
    "joint_p": Measure("Joint test p", PROBABILITY, "Tests that every alpha is zero."),
    "true_alpha_spread": Measure(
        "Spread of true alphas", PERCENT, "The standard deviation of alphas, less their noise."
    ),
    "t_needed": Measure("t needed"),
    "alpha_detectable": Measure(
        "Smallest detectable alpha", PERCENT, "What the typical stock would need to be found."
    ),
    "alpha_annual_current_members": Measure("Alpha, today's members", SIGNED_PERCENT),
    "alpha_annual_since_joining": Measure("Alpha, only since each joined", SIGNED_PERCENT),
    "alpha_annual_point_in_time": Measure(
        "Point-in-time alpha",
        SIGNED_PERCENT,
        "The alpha of the companies that were in the index as each month began.",
    ),
    "coverage": Measure(
        "Coverage",
        PERCENT,
        "The share of each month's index members that the data has returns for.",
    ),
    "equal_weight_fund": Measure("Equal-weight fund", TEXT),
    "alpha_annual_equal_weight_fund": Measure("Alpha, equal-weight fund", SIGNED_PERCENT),
    "mean_r2_capm": Measure("Mean CAPM R²", PERCENT),
    "mean_r2": Measure("Mean R²", PERCENT),
    "r2_lift": Measure("R² lift over CAPM", SIGNED_PERCENT),
    "adj_r2_lift": Measure("Adjusted R² lift", SIGNED_PERCENT),
    "percentile": Measure("Peers below", PERCENT),
    "terms": Measure("Estimates with 95% intervals"),
    "capm_terms": Measure("Under CAPM"),
    "return_split": Measure("Where the return came from", SIGNED_PERCENT, is_split=True),
    "r2_shares": Measure("Shares of R²", PERCENT, is_split=True),
    "risk_free": Measure("Risk-free rate", SIGNED_PERCENT),
    "rest": Measure("The rest", SIGNED_PERCENT, "What the factors leave unexplained.", VERMILION),
    "estimate": Measure("Estimate"),
    "low": Measure("95% low"),
    "high": Measure("95% high"),
    "se": Measure("Standard error"),
    "t": Measure("t", NUMBER, "The estimate over its standard error."),
    "p": Measure("p-value", PROBABILITY),
}
