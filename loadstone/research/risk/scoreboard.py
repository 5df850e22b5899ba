"""How each risk model's past forecasts turned out."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.provenance import provenance
from loadstone.data.risk_forecasts import forecasts
from loadstone.data.risk_models import BLEND, CROSS_SECTIONAL, SCORED_MODELS
from loadstone.data.settings import End
from loadstone.display.answer import Answer, on_request
from loadstone.errors import MissingDataError
from loadstone.research.risk import wording
from loadstone.stats.risk.scoring import ratio_interval, summarise

_MIN_MONTHS, _MOST_MONTHS = 6, 61


class RiskScoreboard(Answer, words=wording.scoreboard, main_table="scoreboard"):
    """Each ratio is the default model's figure over plain skfolio's."""

    active_loss_ratio: float
    active_loss_ratio_low: float
    active_loss_ratio_high: float
    total_loss_ratio: float
    min_variance_ratio: float
    scoreboard: pd.DataFrame
    """By `risk_model`, all on the same months, stocks and portfolios."""
    unscored: list[str] = on_request()
    """The models that lack some of the months."""


@remembered
def risk_scoreboard(dataset: Dataset, options: End) -> RiskScoreboard:
    """How each risk model's forecasts turned out, of those whose outcome was known by the end."""
    stored = forecasts(dataset)
    scores = stored.tables.get("scores")
    if scores is None or scores["day"].nunique() < _MIN_MONTHS:
        raise MissingDataError(
            "Scoring risk models needs over a year of daily prices for at least four members."
        )
    scored = pd.DatetimeIndex(scores["day"].unique())
    days = scored[scored < stored.day(options.end)][-_MOST_MONTHS:]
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

    return RiskScoreboard(
        about=provenance(dataset)
        | {"months": len(losses), "start": f"{losses.index[0]:%Y-%m}"}
        | {"end": f"{losses.index[-1]:%Y-%m}"},
        remarks={"left_out": " ".join(stored.left_out)},
        unscored=list(partial),
        active_loss_ratio=float(ratios["active_loss"]),
        active_loss_ratio_low=low,
        active_loss_ratio_high=high,
        total_loss_ratio=float(ratios["total_loss"]),
        min_variance_ratio=float(ratios["min_variance_volatility"]),
        scoreboard=table,
    )
