"""How each risk model's past forecasts turned out."""

from dataclasses import dataclass

import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.research.answer import Answer, provenance
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.risk.catalogue import BLEND, CROSS_SECTIONAL, SCORED_MODELS
from loadstone.research.risk.stored import forecasts
from loadstone.stats.risk.scoring import N_HOLDINGS, N_PORTFOLIOS, ratio_interval, summarise

_MIN_MONTHS, _MOST_MONTHS = 6, 61


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RiskScoreboard(Answer):
    """Each ratio is the default model's figure over plain skfolio's."""

    active_loss_ratio: float
    active_loss_ratio_low: float
    active_loss_ratio_high: float
    total_loss_ratio: float
    min_variance_ratio: float
    scoreboard: pd.DataFrame
    """By `risk_model`, all on the same months, stocks and portfolios."""

    main_table = "scoreboard"


@remembered
def risk_scoreboard(dataset: Dataset, end: str | None = None) -> RiskScoreboard:
    """The latest forecasts whose outcome was known by the ``end`` month."""
    stored = forecasts(dataset)
    scores = stored.tables.get("scores")
    if scores is None or scores["day"].nunique() < _MIN_MONTHS:
        raise MissingDataError(
            "Scoring risk models needs over a year of daily prices for at least four members."
        )
    scored = pd.DatetimeIndex(scores["day"].unique())
    days = scored[scored < stored.day(end)][-_MOST_MONTHS:]
    if len(days) < _MIN_MONTHS:
        first = scored[_MIN_MONTHS - 1].to_period("M") + 1
        raise MissingDataError(f"The scoreboard needs an end month of {first} or later.")
    scores = scores[scores["day"].isin(days)]
    n_months = scores.groupby("model")["day"].nunique()
    partial = n_months.index[n_months < n_months[BLEND]]
    table = summarise(scores[~scores["model"].isin(partial)]).rename_axis("risk_model")
    ratios = table.loc[BLEND] / table.loc[CROSS_SECTIONAL]
    losses = scores[scores["trial"] == "active"].pivot(index="day", columns="model", values="loss")
    low, high = ratio_interval(losses[BLEND].to_numpy(), losses[CROSS_SECTIONAL].to_numpy())
    table.insert(0, "name", table.index.map(SCORED_MODELS))

    notes = [
        "Each month-end's forecast is scored on the next month's daily returns, for "
        f"{N_PORTFOLIOS} random portfolios of up to {N_HOLDINGS} members (total), the same less "
        "the index (active), and each sector less the index.",
        "A bias above 1 means that risk was understated. A lower loss is better.",
        "The blend's recipe was chosen on the S&P 500 of 2021 to 2026, so expect less of it later.",
        *(f"{SCORED_MODELS[name]} is not scored: it lacks some of the months." for name in partial),
    ]
    gain = 1 - ratios["active_loss"]
    return RiskScoreboard(
        headline=f"Over the {len(losses)} forecasts from {days[0]:%Y-%m} to {days[-1]:%Y-%m}, "
        "the default blend's loss on active risk was "
        f"{abs(gain):.0%} {'below' if gain > 0 else 'above'} plain skfolio's (90% interval for "
        f"the ratio: {low:.2f} to {high:.2f}), "
        f"with a bias of {table.at[BLEND, 'active_bias']:.2f}.",
        about=provenance(dataset)
        | {"months": len(losses), "start": f"{losses.index[0]:%Y-%m}"}
        | {"end": f"{losses.index[-1]:%Y-%m}"},
        notes=(*notes, *stored.left_out),
        active_loss_ratio=float(ratios["active_loss"]),
        active_loss_ratio_low=low,
        active_loss_ratio_high=high,
        total_loss_ratio=float(ratios["total_loss"]),
        min_variance_ratio=float(ratios["min_variance_volatility"]),
        scoreboard=table,
    )
