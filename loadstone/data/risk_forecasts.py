"""The risk part of a snapshot: every month-end's forecasts in factor form, and how to read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.provenance import About, provenance
from loadstone.data.risk_models import BLEND, CROSS_SECTIONAL, RISK_MODELS, Conditions, assemble
from loadstone.data.settings import End
from loadstone.errors import MissingDataError, SnapshotError
from loadstone.stats.risk.model import WINDOW_DAYS, RiskModel, labelled
from loadstone.store.activity import read_activity

PART = "risk"
READY, PENDING, FAILED = "ready", "pending", "failed"
FAILURE = "failure"
"""The key under which a part with no tables gives the reason."""
_SPECIFIC = "specific_variance"


def model_tables(name: str, forecasts: Mapping[pd.Timestamp, RiskModel]) -> dict[str, pd.DataFrame]:
    """One model's forecasts, oldest first, each for the same stocks in the same order."""
    stocks, covariances, returns = [], [], []
    seen = pd.DataFrame()
    for day, model in forecasts.items():
        values = np.column_stack([model.exposures, model.specific_variance]).astype(np.float32)
        stocks.append(pd.DataFrame(values, columns=[*model.factors, _SPECIFIC]))
        covariances.append(model.factor_covariance.reset_index(names="factor").assign(day=day))
        own = model.factor_returns
        returns.append(
            own.drop(seen.index, errors="ignore") if own.columns.equals(seen.columns) else own
        )
        seen = own
    return {
        f"{name}_stocks": pd.concat(stocks, ignore_index=True),
        f"{name}_covariance": pd.concat(covariances, ignore_index=True),
        # Each period keeps the factor returns of the first forecast that had them.
        f"{name}_returns": pd.concat(returns).groupby(level=0).first(),
    }


@dataclass(frozen=True, eq=False)
class Forecasts:
    """A published part. Its tables are decoded when first needed."""

    manifest: dict[str, Any]
    tables: Mapping[str, pd.DataFrame]

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        """Every month's last close, and the last close of all."""
        return self.tables["conditions"].index

    @cached_property
    def tickers(self) -> pd.Index:
        return self.tables["stocks"].index

    @property
    def index_returns(self) -> pd.DataFrame:
        """Days by the index and each of its sectors."""
        return self.tables["index_returns"]

    @property
    def left_out(self) -> tuple[str, ...]:
        """A sentence for each thing that the data could not support."""
        return tuple(self.manifest["left_out"])

    def day(self, end: str | None) -> pd.Timestamp:
        """The last close of the month that an ``end`` option names, or the last of all."""
        if (month := End(end=end).end_month) is None:
            return self.days[-1]
        months = self.days.to_period("M")
        if month not in months:
            raise MissingDataError(
                f"There are risk forecasts for {months[0]} to {months[-1]}, and none for {month}."
            )
        return self.days[months.get_loc(month)]

    def standing(self, day: pd.Timestamp) -> pd.DataFrame:
        """By ticker: its `sector`, index `weight`, and whether it `is_member` and `is_priced`."""
        return self._block("standing", self.days.get_loc(day)).set_axis(self.tickers)

    def index_weights(self, day: pd.Timestamp) -> pd.Series:
        weights = self.standing(day)["weight"]
        return weights[weights > 0]

    def factor_returns(self, name: str) -> pd.DataFrame:
        return self.tables[f"{name}_returns"]

    def named_returns(self, model: RiskModel, day: pd.Timestamp) -> pd.DataFrame:
        """Daily returns of the market, sectors and styles, which come first among its factors."""
        returns = self.factor_returns(CROSS_SECTIONAL)[:day]
        return returns[model.factors[model.factors.isin(returns.columns)]]

    def fitted(self, name: str, day: pd.Timestamp) -> RiskModel:
        stocks = self._stocks(name, day)
        table = self.tables[f"{name}_covariance"]
        rows = table[table["day"] == day]
        factors = pd.Index(rows["factor"].to_numpy(), dtype="str")
        returns = self.factor_returns(name)[factors]
        is_monthly = isinstance(returns.index, pd.PeriodIndex)
        return RiskModel(
            stocks[factors],
            returns[: day.to_period("M") if is_monthly else day],
            labelled(rows[factors].to_numpy(), factors),
            stocks[_SPECIFIC],
        )

    def _stocks(self, name: str, day: pd.Timestamp) -> pd.DataFrame:
        days = self.manifest["days"].get(name, [])
        if f"{day:%Y-%m-%d}" not in days:
            raise MissingDataError(
                f"This data has too little history of its factors for a {RISK_MODELS[name]} "
                f"forecast at {day:%Y-%m-%d}: choose another model."
            )
        block = self._block(f"{name}_stocks", days.index(f"{day:%Y-%m-%d}"))
        return pd.DataFrame(block.to_numpy(dtype=np.float64), self.tickers, block.columns)

    def _block(self, table: str, position: int) -> pd.DataFrame:
        count = len(self.tickers)
        return self.tables[table].iloc[position * count : (position + 1) * count]


@dataclass(frozen=True)
class RiskState:
    status: str
    """``ready``, ``pending`` or ``failed``."""
    message: str = ""
    """Unless they are ready, a sentence on why the models are not there."""


class RiskUnavailableError(MissingDataError):
    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.state = RiskState(status, message)


def risk_state(dataset: Dataset) -> RiskState:
    try:
        forecasts(dataset)
    except RiskUnavailableError as absence:
        return absence.state
    return RiskState(READY)


@remembered
def forecast_at(dataset: Dataset, day: pd.Timestamp, name: str = BLEND) -> RiskModel:
    """The model at that close, for every present or former member that had been priced."""
    stored = forecasts(dataset)
    now = Conditions(
        stored.index_weights(day),
        dataset.daily_returns.loc[:day].iloc[-WINDOW_DAYS:].reindex(columns=stored.tickers),
        stored.tables["stocks"]["company"],
        **stored.tables["conditions"].loc[day],
    )
    model = assemble(name, lambda part: stored.fitted(part, day), now)
    return model.of(stored.tickers[stored.standing(day)["is_priced"]])


def forecast_provenance(dataset: Dataset, day: pd.Timestamp) -> About:
    return provenance(dataset) | {"risk_model": BLEND, "forecast_date": f"{day:%Y-%m-%d}"}


@remembered
def forecasts(dataset: Dataset) -> Forecasts:
    """Read once. An absence is raised, so it is never remembered."""
    rebuild = "`loadstone refresh` builds them"
    if dataset.store is None:
        raise RiskUnavailableError(FAILED, f"Unpublished data has no risk models: {rebuild}.")
    # Read first, so that a build which ends in between is not taken for one that never came.
    attempt = read_activity(dataset.store.folder)
    try:
        part = dataset.store.read_part(dataset.manifest.id, PART)
    except SnapshotError as error:
        raise RiskUnavailableError(FAILED, f"The risk models cannot be read: {rebuild}.") from error
    if part is None:
        is_building = attempt and attempt.state == "running" and attempt.builds_risk
        if is_building and dataset.store.current_id() == dataset.manifest.id:
            raise RiskUnavailableError(
                PENDING,
                "The risk models are on their way: they take a minute once all the data is in.",
            )
        raise RiskUnavailableError(
            FAILED, f"The last refresh ended without its risk models: {rebuild}."
        )
    if FAILURE in part[0]:
        raise RiskUnavailableError(FAILED, f"The risk models were not built. {part[0][FAILURE]}")
    return Forecasts(*part)
