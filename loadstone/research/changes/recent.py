"""What the factors, the sectors, the stocks' loadings and the index's list did lately."""

from datetime import date
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.estimated import estimated_from, factors_for
from loadstone.data.frequency import DAILY
from loadstone.data.membership import comings_and_goings, members, universe_month
from loadstone.data.provenance import estimates_used, own_factors_used, provenance
from loadstone.data.risk_forecasts import RiskUnavailableError, forecasts
from loadstone.data.settings import TODAY, End, Model
from loadstone.data.window import last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.display.measures.own import factor_measures
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import Rule
from loadstone.research.changes import wording
from loadstone.research.changes.shifts import (
    NO_SHIFTS,
    forecast_shifts,
    loading_shifts,
    member_returns,
)
from loadstone.stats.risk.panel import INDEX

SPANS = {"week": 5, "month": 21, "quarter": 63, "year": 252}
_MOVES = {"return_day": 1, **{f"return_{name}": SPANS[name] for name in ("week", "month", "year")}}
_LEAST_T = 3
_CHANCE = 0.0027  # of a normal variable lying that far out


def _check_since(name: str, value: object) -> str:
    spelled = str(value).strip().lower()
    try:
        return spelled if spelled in SPANS else str(date.fromisoformat(spelled[:10]))
    except ValueError:
        raise InvalidInputError(
            f"The {name} option must be a day, such as 2024-06-28, or one of "
            f"{', '.join(SPANS)}, not {spelled[:40]!r}."
        ) from None


class ChangeOptions(End, Model):
    since: Annotated[str, Rule("WHEN", _check_since)] = Field(
        default="quarter",
        description="Compare loadings and members with those of a day, written YYYY-MM-DD, or of "
        "a week, month, quarter or year before.",
    )


class Changes(Answer, words=wording.changes, main_table="shifts"):
    since: str
    factor_moves: pd.DataFrame
    sector_moves: pd.DataFrame
    shifts: pd.DataFrame
    """Estimates that moved by at least three standard errors, the largest move first."""
    member_changes: pd.DataFrame
    has_membership: bool = on_request()
    n_tested: int = on_request()
    n_expected: float = on_request()
    """How many of those would pass if nothing had changed."""

    def chart(self) -> Chart:
        moves = pd.concat([self.factor_moves, self.sector_moves])["return_month"]
        return bars("Returns over the last month", moves.dropna(), "return_month")


@remembered
def changes(dataset: Dataset, options: ChangeOptions) -> Changes:
    """What the factors and sectors did lately, whose loadings moved, and who joined or left."""
    settings, model = options.settings, options.settings.factor_model
    month, day = universe_month(dataset, settings), last_day(dataset, settings)
    stocks, days = members(dataset, month), dataset.daily_returns.loc[:day].index
    since = _first_day(days, options.since)
    daily = settings.but(frequency=DAILY.name, end=settings.end or TODAY)
    moves, tested, remarks, estimated = pd.DataFrame(), [NO_SHIFTS], {}, None
    try:
        factors = factors_for(dataset, daily).loc[:day]
        moves = model.returns(factors).assign(beta=lambda table: table["beta"] + factors["rf"])
        tested.append(loading_shifts(member_returns(dataset, month, day), factors, daily, since))
        estimated = estimated_from(factors)
    except MissingDataError as reason:
        remarks["no_factors"] = str(reason)
    try:
        tested.append(forecast_shifts(dataset, month, since, day))
    except MissingDataError as reason:
        remarks["no_forecasts"] = str(reason)
    try:
        sectors = forecasts(dataset).index_returns.drop(columns=INDEX).dropna(axis=1, how="all")
    except RiskUnavailableError as reason:
        sectors, remarks["no_sectors"] = pd.DataFrame(), f"Sectors need the risk models. {reason}"
    every = pd.concat(tested).dropna()
    return Changes(
        about=provenance(dataset)
        | estimates_used(estimated)
        | own_factors_used(settings)
        | {"model": model.name, "end": f"{day:%Y-%m-%d}"},
        remarks=remarks,
        own_measures=factor_measures(model),
        since=f"{since:%Y-%m-%d}",
        factor_moves=_moves(moves, days).rename(model.labels).rename_axis("factor"),
        sector_moves=_moves(sectors, days)
        .sort_values("return_day", ascending=False)
        .rename_axis("sector"),
        shifts=_beyond_noise(every, stocks["name"]),
        member_changes=comings_and_goings(dataset, since, day),
        has_membership=dataset.data.membership is not None,
        n_tested=len(every),
        n_expected=_CHANCE * len(every),
    )


def _first_day(days: pd.DatetimeIndex, since: str) -> pd.Timestamp:
    if since in SPANS:
        return days[max(len(days) - 1 - SPANS[since], 0)]
    if not f"{days[0]:%Y-%m-%d}" <= since < f"{days[-1]:%Y-%m-%d}":
        raise InvalidInputError(
            f"The since day must be from {days[0]:%Y-%m-%d} and before {days[-1]:%Y-%m-%d}, "
            f"not {since}."
        )
    return days[days <= since][-1]


def _moves(daily: pd.DataFrame, days: pd.DatetimeIndex) -> pd.DataFrame:
    grown = 1 + daily.reindex(days).to_numpy(float)
    moves = {
        name: grown[-n:].prod(axis=0) - 1 if n <= len(days) else np.nan
        for name, n in _MOVES.items()
    }
    return pd.DataFrame(moves, daily.columns)


def _beyond_noise(every: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    shifts = every[every["t"].abs() >= _LEAST_T].reset_index("loading")
    shifts.insert(0, "name", names[shifts.index].to_numpy())
    return shifts.sort_values("change", key=abs, ascending=False)
