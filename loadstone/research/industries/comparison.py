"""Sectors and sub-industries, compared on one loading."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.settings import Period, Universe
from loadstone.data.window import window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart, colour_of
from loadstone.errors import InvalidInputError
from loadstone.options import choice, one_of, several, text
from loadstone.research.index.loadings import loadings
from loadstone.research.index.survivorship import Survivorship, survivorship
from loadstone.research.industries import wording
from loadstone.research.industries.unplaced import apart_within, is_apart
from loadstone.research.weights import WEIGHTS, stock_weights
from loadstone.stats.cross_section import Groups
from loadstone.store.market_data import UNCLASSIFIED

LEVELS = {"sector": "Sector", "industry": "Sub-industry"}
_QUANTILES = {
    "lowest": 0,
    "lower_quartile": 0.25,
    "median": 0.5,
    "upper_quartile": 0.75,
    "highest": 1,
}


class IndustryOptions(Universe, Period):
    factor: Annotated[str, text("NAME")] = Field(
        default="beta", description="The loading to compare and sort on, or alpha."
    )
    group: Annotated[Sequence[str], several("NAME")] = Field(
        default=(), description="Any sectors or sub-industries to compare."
    )
    level: Annotated[str, one_of(LEVELS)] = Field(
        default="sector", description="Which groups to list when none is named."
    )
    weights: Annotated[str, WEIGHTS] = Field(
        default="equal",
        description="How a group's loadings are averaged. Alpha takes equal weights.",
    )


class Industries(Answer, words=wording.industries, main_table="groups", is_table=True):
    groups: pd.DataFrame
    """Highest first: every mean estimate, and the spread of the chosen one among the members."""
    members: pd.DataFrame = on_request()
    """Rows of the loadings table with their `group` and its `level`; a stock may be in two."""
    hindsight: Survivorship = on_request()
    unweighted: list[str] = on_request()
    """Stocks that count in no mean, for lack of a market value."""

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {
            "groups": self.groups.drop(columns=["level", "coverage", *_QUANTILES], errors="ignore")
        }

    def chart(self) -> Chart:
        name = self.about["factor"]
        description = f"Mean {self.measures[name].label} by group"
        return bars(description, self.groups[name], self.measures[name], colour_of(name))


def industries(dataset: Dataset, options: IndustryOptions) -> Industries:
    """The mean loadings of sectors and sub-industries, compared."""
    settings, factor = options.settings, options.factor
    table, model = loadings(dataset, settings), settings.factor_model
    is_equal = options.weights == "equal"
    estimates = [*model.loadings, *["alpha_annual"] * is_equal]
    factor = choice("factor", factor.lower().removesuffix("_annual"), [*model.loadings, "alpha"])
    factor = "alpha_annual" if factor == "alpha" else factor
    if factor not in estimates:
        raise InvalidInputError(
            "Alpha takes equal weights only: the largest companies are so partly because of their "
            "past alpha, so weighting by market value would flatter it."
        )
    members = _members(table.stocks, options.group, options.level, table.about["universe"])
    weights = stock_weights(dataset, options.weights).loc[window_of(dataset, settings).end]
    weights, groups = weights.reindex(members.index), Groups(members["group"])
    shares, hindsight = weights.fillna(0).to_numpy(), survivorship(dataset, settings)
    spread = members[factor].groupby(members["group"]).quantile(list(_QUANTILES.values()))
    compared = {
        "level": members["level"].array[groups.firsts],
        "n_stocks": groups.sizes,
        **{name: groups.mean(members[name], shares) for name in estimates},
        **(hindsight.by_sector if is_equal else {}),
        **dict(zip(_QUANTILES, spread.to_numpy().reshape(-1, len(_QUANTILES)).T, strict=True)),
    }
    ranked = pd.DataFrame(compared, groups.names).sort_values(factor, ascending=False)
    among = replace(table.measures[factor], explanation="Among the group's stocks.")
    return Industries(
        own_measures={**table.own_measures}
        | {name: replace(among, label=name.replace("_", " ").capitalize()) for name in _QUANTILES},
        about=table.about | {"factor": factor, "weights": options.weights},
        hindsight=hindsight,
        groups=ranked.iloc[is_apart(ranked.index).argsort(kind="stable")],
        members=members,
        unweighted=list(weights.index[weights.isna()].unique()),
    )


def _members(
    stocks: pd.DataFrame, groups: Sequence[str], level: str, universe: str
) -> pd.DataFrame:
    """In a past view, stocks that might belong to a named group but have no label join it apart."""
    labels = {column: stocks[column] for column in LEVELS}
    is_unplaced = {
        name: (each == UNCLASSIFIED) & (universe == "then") for name, each in labels.items()
    }
    if (has_sector_only := is_unplaced["industry"] & ~is_unplaced["sector"]).any():
        apart = apart_within(labels["sector"])
        labels["industry"] = labels["industry"].mask(has_sector_only, apart)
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
