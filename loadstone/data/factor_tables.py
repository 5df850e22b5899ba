"""A model's factors in one table: French's, a user's own, and funds' returns over cash."""

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MODELS, OWN, FactorSet, OwnFactors
from loadstone.data.frequency import DAILY, MONTHLY, WEEKLY, Frequency
from loadstone.data.returns import by_week
from loadstone.errors import MissingDataError

NO_FACTORS = "There are no factors: run `loadstone refresh`, or give your own, with Mkt-RF and RF."


def published(dataset: Dataset | None, frequency: Frequency, model: FactorSet) -> pd.DataFrame:
    """With ``rf``, and with no estimates. Only a user's whole set of factors needs no data."""
    if model.own and model.own.has_market:
        return completed(_own_table(dataset, frequency, model.own), dataset, frequency, model)
    if dataset is None:
        raise MissingDataError(NO_FACTORS)
    return completed(dataset.factors(frequency), dataset, frequency, model)


def completed(
    table: pd.DataFrame, dataset: Dataset | None, frequency: Frequency, model: FactorSet
) -> pd.DataFrame:
    """A table that has the market and ``rf``, with what the model adds to it."""
    if model.own and not model.own.has_market:
        added = _own_table(dataset, frequency, model.own).reindex(table.index)
        table = table.assign(**{each.column: added.get(each.column) for each in model.supplied})
    if not model.funds:
        return table
    if lacking := lacking_funds(dataset, model):
        remedy = "refresh" if dataset is None or dataset.manifest.is_demo else f"add {lacking}"
        raise MissingDataError(
            f"{model.label} needs the prices of {lacking}: `loadstone {remedy}` fetches them."
        )
    assert dataset is not None
    returns = dataset.returns(frequency)[model.funds].reindex(table.index)
    return table.assign(
        **{f.column: returns[f.fund] - table["rf"] for f in model.factors if f.fund}
    )


def lacking_funds(dataset: Dataset | None, model: FactorSet) -> str:
    """Their tickers, with spaces between."""
    return " ".join(each for each in model.funds if dataset is None or each not in dataset.priced)


def usable_models(dataset: Dataset) -> dict[str, FactorSet]:
    """Those that this data has everything for."""
    table = dataset.data.factors_monthly
    return {
        name: model
        for name, model in MODELS.items()
        if not (name == OWN or model.french.missing_from(table) or lacking_funds(dataset, model))
    }


def _own_table(dataset: Dataset | None, frequency: Frequency, own: OwnFactors) -> pd.DataFrame:
    tables = own.tables
    if frequency is WEEKLY and WEEKLY.name not in tables and DAILY.name in tables:
        return by_week(_own_table(dataset, DAILY, own))
    if (table := tables.get(frequency.name)) is None:
        given = " or ".join(tables)
        raise MissingDataError(
            f"A {frequency.name} fit needs {frequency.name} factors, and yours are {given}: "
            f"choose {given} returns."
        )
    if not own.has_market:
        return table
    if frequency is DAILY and "rf" in tables.get(MONTHLY.name, ()):
        return DAILY.factors(tables[MONTHLY.name], table)
    if "rf" in table:
        return table
    if dataset is None:
        raise MissingDataError("With no market data, your factors need an RF column too.")
    return table.assign(rf=dataset.factors(frequency)["rf"])
