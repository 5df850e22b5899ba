"""How each risk model's past forecasts turned out."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.provenance import provenance
from loadstone.data.risk_forecasts import forecasts
from loadstone.data.risk_models import BLEND, CHOSEN_ON, CROSS_SECTIONAL, SCORED_MODELS
from loadstone.data.settings import End
from loadstone.display.answer import Answer, on_request
from loadstone.errors import MissingDataError
from loadstone.research.risk import wording
from loadstone.research.risk.left_out import left_out_at
from loadstone.stats.risk.scoring import ratio_interval, summarise

_MIN_MONTHS = 6
_STAGES = (wording.BEFORE_CHOOSING, "Where it was chosen", "Since it was chosen")


class RiskScoreboard(Answer, words=wording.scoreboard, main_table="scoreboard"):
    """Each ratio is the default model's figure over plain skfolio's."""

    active_loss_ratio: float
    active_loss_ratio_low: float
    active_loss_ratio_high: float
    total_loss_ratio: float
    min_variance_ratio: float
    scoreboard: pd.DataFrame
    """By `risk_model`, on the same stocks and portfolios, and on every month that it covers."""
    stages: pd.DataFrame
    """The blend on the months that its recipe was chosen on, and on those before and since."""
    years: pd.DataFrame
    """The blend, by the year of the forecast."""
    models_by_year: pd.DataFrame = on_request()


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
    days = scored[scored < stored.day(options.end)]
    if len(days) < _MIN_MONTHS:
        first = scored[_MIN_MONTHS - 1].to_period("M") + 1
        raise MissingDataError(f"The scoreboard needs an end month of {first} or later.")
    scores = scores[scores["day"].isin(days)]
    months = scores["day"].dt.to_period("M")
    stages = np.array(_STAGES)[(months >= CHOSEN_ON[0]).astype(int) + (months > CHOSEN_ON[1])]
    years = {str(year): own for year, own in scores.groupby(scores["day"].dt.year)}
    whole, table = _blend(scores), _by_model(scores)
    return RiskScoreboard(
        about=provenance(dataset)
        | {"months": len(days), "start": f"{days[0]:%Y-%m}", "end": f"{days[-1]:%Y-%m}"},
        remarks={"left_out": left_out_at(dataset, stored.day(options.end))},
        active_loss_ratio=whole["active_loss_ratio"],
        active_loss_ratio_low=whole["active_loss_ratio_low"],
        active_loss_ratio_high=whole["active_loss_ratio_high"],
        total_loss_ratio=whole["total_loss_ratio"],
        min_variance_ratio=whole["min_variance_ratio"],
        scoreboard=table,
        stages=_blends(dict(list(scores.groupby(stages, sort=False))), "stage"),
        years=_blends(years, "year"),
        models_by_year=pd.concat(
            map(_by_model, years.values()), keys=years, names=["year"]
        ).reset_index(),
    )


def _by_model(scores: pd.DataFrame) -> pd.DataFrame:
    table = summarise(scores).rename_axis("risk_model")
    table.insert(0, "n_forecasts", scores.groupby("model")["day"].nunique())
    table.insert(0, "name", table.index.map(SCORED_MODELS))
    return table


def _blend(scores: pd.DataFrame) -> dict[str, float]:
    table = summarise(scores[scores["model"].isin([BLEND, CROSS_SECTIONAL])])
    ratios = table.loc[BLEND] / table.loc[CROSS_SECTIONAL]
    losses = scores[scores["trial"] == "active"].pivot(index="day", columns="model", values="loss")
    low, high = ratio_interval(losses[BLEND].to_numpy(), losses[CROSS_SECTIONAL].to_numpy())
    return {
        "n_forecasts": len(losses),
        "active_bias": float(table.at[BLEND, "active_bias"]),
        "active_loss_ratio": float(ratios["active_loss"]),
        "active_loss_ratio_low": low if len(losses) >= _MIN_MONTHS else np.nan,
        "active_loss_ratio_high": high if len(losses) >= _MIN_MONTHS else np.nan,
        "total_loss_ratio": float(ratios["total_loss"]),
        "min_variance_ratio": float(ratios["min_variance_volatility"]),
    }


def _blends(parts: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    return pd.DataFrame(map(_blend, parts.values()), pd.Index(list(parts), name=name))
