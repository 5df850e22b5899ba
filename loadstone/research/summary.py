"""The universe as a whole."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.research.alpha import DEFAULT_RATE, SIGNIFICANCE
from loadstone.research.answer import Answer
from loadstone.research.dataset import Dataset
from loadstone.research.loadings import loadings
from loadstone.research.measures import measure, show
from loadstone.research.settings import Settings
from loadstone.research.survivorship import survivorship
from loadstone.research.universe import unplaced_reading


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Summary(Answer):
    n_stocks: int
    n_excluded: int
    n_significant: int
    n_expected: float
    n_discoveries: int
    alpha_annual_current_members: float
    alpha_annual_since_joining: float
    alpha_annual_point_in_time: float
    coverage: float
    equal_weight_fund: str | None
    alpha_annual_equal_weight_fund: float
    mean_r2_capm: float
    mean_r2: float
    r2_lift: float
    adj_r2_lift: float
    medians: pd.Series
    sectors: pd.DataFrame
    excluded: pd.DataFrame


def summary(dataset: Dataset, settings: Settings) -> Summary:
    table, hindsight = loadings(dataset, settings), survivorship(dataset, settings)
    stocks, model = table.stocks, settings.factor_model
    estimates = [*model.loadings, "alpha_annual"]
    fits = stocks[["r2_capm", "r2", "adj_r2_capm", "adj_r2"]].mean()
    medians = stocks[estimates].median()
    by_sector = stocks.groupby("sector")
    sectors = by_sector[[*estimates, "r2_capm", "r2"]].mean()
    sectors = pd.DataFrame(
        {"n_stocks": by_sector.size(), **sectors[estimates], **hindsight.by_sector, **sectors},
        index=sectors.index,
    )
    n_discoveries = int((stocks["alpha_q"] <= DEFAULT_RATE).sum())
    finds = {0: "no single alpha", 1: "one alpha"}.get(n_discoveries, f"{n_discoveries} alphas")
    return Summary(
        headline=(
            f"In the {table.about['months']} months to {table.about['end']}, the median "
            f"{model.label} beta of {len(stocks):,} stocks was {show('beta', medians['beta'])}, "
            f"the model explained {fits['r2']:.0%} of the average one's variance, and {finds} "
            "stood out from luck."
        ),
        about=table.about,
        notes=(hindsight.reading + unplaced_reading(stocks, "sector", table.about["universe"]),),
        n_stocks=len(stocks),
        n_excluded=len(table.excluded),
        n_significant=int((stocks["alpha_p"] < SIGNIFICANCE).sum()),
        n_expected=SIGNIFICANCE * len(stocks),
        n_discoveries=n_discoveries,
        alpha_annual_current_members=hindsight.current_members,
        alpha_annual_since_joining=hindsight.since_joining,
        alpha_annual_point_in_time=hindsight.point_in_time,
        coverage=hindsight.coverage,
        equal_weight_fund=hindsight.fund,
        alpha_annual_equal_weight_fund=hindsight.fund_alpha,
        mean_r2_capm=fits["r2_capm"],
        mean_r2=fits["r2"],
        r2_lift=fits["r2"] - fits["r2_capm"],
        adj_r2_lift=fits["adj_r2"] - fits["adj_r2_capm"],
        medians=medians,
        sectors=sectors.rename_axis("sector"),
        excluded=table.excluded,
    )


def distribution_reading(name: str, values: pd.Series) -> str:
    """What a histogram of one estimate says, in plain words."""
    low, high = np.quantile(values.to_numpy(), [0.1, 0.9])
    share = (values > measure(name).reference).mean()
    above = {"beta": "move more than the market", "alpha_annual": "beat the model"}.get(
        name, "move with {}, the rest with {}".format(*measure(name).sides)
    )
    return f"{share:.0%} {above}. Four in five lie from {show(name, low)} to {show(name, high)}."
