"""The measures of risk models."""

from loadstone.display.measures.measure import (
    COUNT,
    NUMBER,
    PERCENT,
    PRECISE,
    SIGNED_PERCENT,
    SMALL_PERCENT,
    TEXT,
    Measure,
)
from loadstone.palette import BLUE, GREEN, GREY, OLIVE, ORANGE, PINK, SKY

_BIAS = "Realised over forecast volatility: 1 is right, and above 1 risk was understated."
_LOSS = "How far each month's forecast missed, either way. Lower is better."
_RATIO = "The default model's figure over plain skfolio's. Below 1 is better."

# Named as the factors are, in the colours of their counterparts among the loadings.
_FACTORS = {
    "Market": ("What all stocks have in common.", BLUE),
    "Small size": ("Smaller companies against larger, as SMB is.", ORANGE),
    "Value": ("High book equity for the price, against low.", GREEN),
    "Momentum": ("Recent winners against losers, leaving out the last month.", PINK),
    "Beta": ("Stocks that move more than the market, against those that move less.", SKY),
    "Residual volatility": ("Stocks with large moves of their own, against calm ones.", OLIVE),
    "Other shared moves": ("What stocks share beyond the market, sectors and styles.", GREY),
    "Specific to each holding": ("What no factor explains.", GREY),
}

MEASURES: dict[str, Measure] = {
    **{name: Measure(name, NUMBER, *about) for name, about in _FACTORS.items()},
    "risk_model": Measure("Risk model", TEXT),
    "factor": Measure("Factor", TEXT),
    "family": Measure("Kind", TEXT),
    "volatility_annual": Measure(
        "Forecast volatility", PERCENT, "The forecast standard deviation, a year."
    ),
    "tracking_error_annual": Measure(
        "Forecast tracking error",
        PERCENT,
        "The forecast volatility of the gap to the benchmark, a year.",
    ),
    "specific_volatility": Measure(
        "Own volatility", PERCENT, "The forecast volatility that no factor explains, a year."
    ),
    "index_volatility": Measure("Index volatility", PERCENT, "The forecast for all the members."),
    "benchmark": Measure("Benchmark", TEXT),
    "risk_benchmark": Measure("Risk measured against", TEXT),
    "factor_paths": Measure("The factors over the last year"),
    "residual_screes": Measure("Components of the residuals"),
    "benchmark_volatility": Measure("Benchmark volatility", PERCENT),
    "largest_active_risk": Measure("Largest active risk", TEXT),
    "largest_active_share": Measure("Its share of tracking error", PERCENT),
    "largest_active_holding": Measure("Holding behind it", TEXT),
    "risk_by_factor": Measure("Risk by factor"),
    "risk_by_holding": Measure("Risk by holding"),
    "weight": Measure("Weight", PERCENT),
    "exposures": Measure("Exposures from characteristics"),
    "exposure": Measure(
        "Exposure", NUMBER, "A share of value, or for a style, standard deviations.", reference=0
    ),
    "active_exposure": Measure("Active exposure", NUMBER, "Less the benchmark's.", reference=0),
    "volatility_contribution": Measure(
        "Adds to volatility", SMALL_PERCENT, "These sum to the volatility."
    ),
    "tracking_error_contribution": Measure(
        "Adds to tracking error", SMALL_PERCENT, "These sum to the tracking error."
    ),
    "shocks": Measure("Shock"),
    "shock": Measure("Shock", TEXT),
    "shock_effect": Measure("Effect of the shock", SIGNED_PERCENT),
    "effect": Measure(
        "Effect", SIGNED_PERCENT, "The return that has gone with the shock.", reference=0
    ),
    "effect_low": Measure("95% low", SIGNED_PERCENT),
    "effect_high": Measure("95% high", SIGNED_PERCENT),
    "benchmark_effect": Measure("Effect on the benchmark", SIGNED_PERCENT),
    "sensitivities": Measure("Macro sensitivities"),
    "subject": Measure("Stock or sector", TEXT),
    "macro_r2": Measure("Macro R²", PERCENT, "The share of variance that surprises explain."),
    "replays": Measure("Replays on today's exposures"),
    "episode": Measure("Episode", TEXT),
    "replay_return": Measure("Return", SIGNED_PERCENT),
    "replay_benchmark_return": Measure("Benchmark", SIGNED_PERCENT),
    "replay_drawdown": Measure("Worst fall", SIGNED_PERCENT, "From a peak inside the episode."),
    "return_then": Measure(
        "Back then",
        SIGNED_PERCENT,
        "What the same holdings really returned in that crisis, if all of them were trading.",
    ),
    "replayed_with": Measure("Replayed with", TEXT),
    "return_contribution": Measure("Adds to return", SMALL_PERCENT),
    "active_return_contribution": Measure("Adds to the lead", SMALL_PERCENT),
    "factor_moves": Measure("What the factors did"),
    "factor_correlations": Measure("Forecast correlations"),
    "return_day": Measure("Last day", SMALL_PERCENT),
    "return_week": Measure("Last week", SIGNED_PERCENT, "The last 5 trading days."),
    "return_month": Measure("Last month", SIGNED_PERCENT, "The last 21 trading days."),
    "return_year": Measure("Last year", SIGNED_PERCENT, "The last 252 trading days."),
    "scree": Measure("Principal components"),
    "missed_components": Measure("What the models miss"),
    "n_components": Measure("Components kept", COUNT),
    "component": Measure("Component", COUNT),
    "eigenvalue": Measure("Eigenvalue", NUMBER, "How many stocks' worth of variance it holds."),
    "noise_edge": Measure("Noise edge", NUMBER, "The largest eigenvalue that noise would give."),
    "variance_share": Measure("Share of variance", PERCENT),
    "resembles": Measure("Resembles", TEXT),
    "resemblance": Measure("Resemblance", PERCENT, "The R² of its returns on those factors'."),
    "leading_industry": Measure("Leading sub-industry", TEXT),
    "leading_stocks": Measure("Leading stocks", TEXT),
    "scoreboard": Measure("Scoreboard"),
    "stages": Measure("The blend, in and out of sample"),
    "stage": Measure("Months", TEXT),
    "years": Measure("The blend, by year"),
    "year": Measure("Year", TEXT, "Of the forecasts."),
    "models_by_year": Measure("Every model, by year"),
    "total_bias": Measure("Total: bias", NUMBER, _BIAS, reference=1),
    "total_loss": Measure("Total: loss", PRECISE, _LOSS),
    "active_bias": Measure("Active: bias", NUMBER, _BIAS, reference=1),
    "active_loss": Measure("Active: loss", PRECISE, _LOSS),
    "sector_bias": Measure("Sector bets: bias", NUMBER, _BIAS, reference=1),
    "min_variance_volatility": Measure(
        "Min-variance: volatility", PERCENT, "What the model's safest portfolio went on to do."
    ),
    "min_variance_bias": Measure("Min-variance: bias", NUMBER, _BIAS, reference=1),
    "active_loss_ratio": Measure("Active loss ratio", NUMBER, _RATIO, reference=1),
    "active_loss_ratio_low": Measure("Active loss ratio, 90% low"),
    "active_loss_ratio_high": Measure("Active loss ratio, 90% high"),
    "total_loss_ratio": Measure("Total loss ratio", NUMBER, _RATIO, reference=1),
    "min_variance_ratio": Measure("Min-variance volatility ratio", NUMBER, _RATIO, reference=1),
}
