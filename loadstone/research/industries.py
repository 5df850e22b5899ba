"""Sectors and sub-industries, compared on one loading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.research.answer import Answer, page_only
from loadstone.research.dataset import Dataset
from loadstone.research.loadings import loadings
from loadstone.research.measures import measure, show
from loadstone.research.settings import Settings, choice
from loadstone.research.survivorship import survivorship
from loadstone.research.universe import unplaced_reading
from loadstone.store.market_data import UNCLASSIFIED

LEVELS = {"sector": "Sector", "industry": "Sub-industry"}
_SPREAD = {
    name: name.replace("_", " ").capitalize()
    for name in ("lowest", "lower_quartile", "median", "upper_quartile", "highest")
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Industries(Answer):
    factor: str = page_only()
    groups: pd.DataFrame
    """Highest first: every mean estimate, and the spread of the chosen one among the members."""
    members: pd.DataFrame = page_only()
    """Rows of the loadings table with their `group`; a stock may be in two."""

    main_table: ClassVar[str] = "groups"
    is_table: ClassVar[bool] = True

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {"groups": self.groups.loc[:, "n_stocks":"alpha_annual_point_in_time"]}


def industries(
    dataset: Dataset,
    settings: Settings,
    factor: str = "beta",
    groups: Sequence[str] = (),
    level: str = "sector",
) -> Industries:
    """Compare any mix of named sectors and sub-industries, or else every group of one level."""
    table, model = loadings(dataset, settings), settings.factor_model
    estimates = [*model.loadings, "alpha_annual"]
    factor = choice("factor", factor.lower().removesuffix("_annual"), [*model.loadings, "alpha"])
    factor = "alpha_annual" if factor == "alpha" else factor
    members = _members(
        table.stocks, groups, choice("level", level, LEVELS), table.about["universe"]
    )
    grouped = members.groupby("group")
    spread = grouped[factor].quantile([0, 0.25, 0.5, 0.75, 1]).unstack()
    compared = pd.concat(
        [
            grouped["level"].first(),
            grouped.size().rename("n_stocks"),
            grouped[estimates].mean(),
            spread.set_axis(list(_SPREAD), axis=1),
        ],
        axis=1,
    ).sort_values(factor, ascending=False)
    hindsight = survivorship(dataset, settings)
    after_alpha = compared.columns.get_loc("alpha_annual") + 1
    for offset, (name, values) in enumerate(hindsight.by_sector.items()):
        compared.insert(after_alpha + offset, name, values)
    named = compared[factor][~compared.index.str.startswith(UNCLASSIFIED)]
    finest = "industry" if (members["level"] == LEVELS["industry"]).any() else "sector"
    return Industries(
        headline=_headline(named if len(named) else compared[factor], factor, model.label)
        + unplaced_reading(members[~members.index.duplicated()], finest, table.about["universe"]),
        own_measures={
            name: replace(measure(factor), label=label, explanation="Among the group's stocks.")
            for name, label in _SPREAD.items()
        },
        about=table.about | {"factor": factor},
        notes=(hindsight.reading,),
        factor=factor,
        groups=compared,
        members=members,
    )


def _members(
    stocks: pd.DataFrame, groups: Sequence[str], level: str, universe: str
) -> pd.DataFrame:
    """In a past view, stocks that might belong to a named group but have no label join it apart."""
    labels = stocks[list(LEVELS)].copy()
    is_unplaced = (labels == UNCLASSIFIED) & (universe == "then")
    has_sector_only = is_unplaced["industry"] & ~is_unplaced["sector"]
    labels.loc[has_sector_only, "industry"] = f"{UNCLASSIFIED} in " + labels["sector"]
    if not groups:
        return stocks.assign(group=labels[level], level=LEVELS[level])
    # Sectors come last, so a name that is both means the sector.
    known = {
        name.casefold(): (column, name)
        for column in reversed(LEVELS)
        for name in labels[column].unique()
    }
    chosen: dict[str, list[str]] = {column: [] for column in LEVELS}
    for asked in groups:
        if asked.strip().casefold() not in known:
            raise InvalidInputError(
                f"No modelled stock is in {asked[:60]!r}: "
                "`loadstone industries --level industry` lists the groups."
            )
        column, name = known[asked.strip().casefold()]
        chosen[column].append(name)
    parts = []
    for column, names in chosen.items():
        is_named = labels[column].isin(names)
        is_near = stocks["sector"].isin([*stocks["sector"][is_named], UNCLASSIFIED])
        is_shown = is_named | (is_unplaced[column] & is_near & bool(names))
        parts.append(stocks.assign(group=labels[column], level=LEVELS[column])[is_shown])
    return pd.concat(parts)


def _headline(means: pd.Series, factor: str, model: str) -> str:
    label = {"beta": "beta", "alpha_annual": "alpha"}.get(factor)
    what = f"mean {model} {label or f'loading on {measure(factor).label}'}"
    top, bottom = (f"{means.index[i]} ({show(factor, means.iloc[i])})" for i in (0, -1))
    if len(means) == 1:
        return f"The {what} of {means.index[0]} is {show(factor, means.iloc[0])}."
    return f"Of {len(means)} groups, the {what} is highest in {top} and lowest in {bottom}."
