"""Whether stocks with more of something went on to earn more."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import changing_universe
from loadstone.data.provenance import provenance
from loadstone.data.settings import (
    DEFAULT_MONTHS,
    MAX_MONTHS,
    MIN_MONTHS,
    End,
    Model,
    Months,
    Settings,
    Universe,
)
from loadstone.data.window import Window, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.measures import measure, named
from loadstone.display.measures.measure import SMALL_PERCENT
from loadstone.display.measures.own import factor_measures
from loadstone.errors import MissingDataError
from loadstone.options import between, choice, text
from loadstone.research.estimates import estimate_columns
from loadstone.research.factors import charts, wording
from loadstone.research.factors.prior import prior_estimates
from loadstone.research.subjects import Start, from_start
from loadstone.research.weights import WEIGHTS, stock_weights
from loadstone.stats.cross_section import group_means, grs_test, ranked_groups
from loadstone.stats.regression import regress

_OTHER_KEYS = {
    "beta_capm": "beta",
    "alpha": "alpha_annual",
    "volatility": "volatility",
    "residual_volatility": "residual_volatility",
}


class SortOptions(Start, Universe, End, Months, Model):
    """Without a choice of stocks, each month takes its own members."""

    on: Annotated[str, text("NAME")] = Field(
        default="beta",
        description=f"One of the model's loadings, or one of: {', '.join(_OTHER_KEYS)}.",
    )
    groups: Annotated[int, between(2, 20)] = Field(
        default=5, title="Groups", description="How many groups of equal size to form."
    )
    weights: Annotated[str, WEIGHTS] = Field(
        default="equal", title="Weights", description="How a group weights its stocks."
    )
    lookback: Annotated[int, between(MIN_MONTHS, MAX_MONTHS)] = Field(
        default=DEFAULT_MONTHS, description="The months behind each estimate that is sorted on."
    )


class Sorts(Answer, words=wording.sorts, main_table="groups"):
    sorted_on: str
    weighting: str
    spread_annual: float
    spread_t: float
    spread_alpha_annual: float
    spread_alpha_t: float
    grs: float
    grs_p: float
    sorted_share: float
    groups: pd.DataFrame
    """Lowest first."""
    group_returns: pd.DataFrame = on_request()
    """By month, over cash."""
    lookback: int = on_request()
    n_asked: int = on_request()
    """The months asked for, some of which may have had too few stocks to test."""

    def chart(self) -> Chart:
        return charts.sorted_groups(self)


@remembered
def sorts(dataset: Dataset, options: SortOptions) -> Sorts:
    """Does a loading pay? Each month, group the members by their prior estimate, and hold them."""
    settings, n_groups = options.settings, options.groups
    window = _window(dataset, settings, options.start)
    on = choice("sort", options.on, [*window.factors, *_OTHER_KEYS])
    fitted = settings.but(months=options.lookback)
    prior = prior_estimates(dataset, window, fitted, is_capm=on == "beta_capm")
    keys, later = prior.known(_OTHER_KEYS.get(on, on)), prior.excess_returns
    weights = (
        stock_weights(dataset, options.weights).shift().reindex_like(prior.is_member).to_numpy()
    )
    n_known = np.isfinite(keys).sum(axis=1)
    groups = ranked_groups(np.where(weights > 0, keys, np.nan), n_groups)
    returns = group_means(later, groups, n_groups, weights)
    is_tested = np.isfinite(returns).all(axis=1) & (2 * (groups >= 0).sum(axis=1) >= n_known)
    if is_tested.sum() < MIN_MONTHS:
        needs = "an estimate and a market cap" if options.weights == "cap" else "an estimate"
        raise MissingDataError(
            f"A sort needs {MIN_MONTHS} months in which each of its {n_groups} groups has stocks "
            f"with {needs} from the month before, and this data has {is_tested.sum()}."
        )

    names = pd.Index([str(rank + 1) for rank in range(n_groups)], name="group")
    months = window.months[is_tested].rename("month")
    held, factors = pd.DataFrame(returns[is_tested], months, names), window.factors[is_tested]
    spread = (held.iloc[:, -1] - held.iloc[:, 0]).rename("spread")
    fit = regress(held, factors)
    own, of_spread = estimate_columns(fit, 12), estimate_columns(regress(spread, factors), 12)
    is_earning = ((groups >= 0) & np.isfinite(later))[is_tested]
    table = {
        "mean_stocks": np.bincount(groups[is_tested][is_earning]) / len(months),
        "prior": group_means(keys, groups, n_groups, weights)[is_tested].mean(axis=0),
        "return_annual": 12 * held.mean(),
        "return_se": 12 * held.sem(),
    }
    added = factor_measures(settings.factor_model)
    key = added.get(on) or measure("alpha_annual" if on == "alpha" else on)
    statistic, p_value = grs_test(fit, factors.to_numpy())
    return Sorts(
        about=provenance(dataset, window)
        | {"start": str(months[0]), "end": str(months[-1]), "months": len(months)}
        | {"universe": changing_universe(dataset, settings)},
        own_measures=added
        | named(names, SMALL_PERCENT)
        | {"prior": replace(key, label=f"{key.label} before", explanation=wording.PRIOR)},
        sorted_on=on,
        weighting=options.weights,
        spread_annual=12 * spread.mean(),
        spread_t=spread.mean() / spread.sem(),
        spread_alpha_annual=of_spread.at["spread", "alpha_annual"],
        spread_alpha_t=of_spread.at["spread", "alpha_t"],
        grs=statistic,
        grs_p=p_value,
        sorted_share=is_earning.sum() / prior.is_member.to_numpy()[is_tested].sum(),
        groups=pd.DataFrame(table, names).join(own[["alpha_annual", "alpha_t", *factors]]),
        group_returns=held,
        lookback=options.lookback,
        n_asked=0 if options.start == "first" else len(window.months),
    )


def _window(dataset: Dataset, settings: Settings, start: str | None) -> Window:
    if start:
        whole = window_of(dataset, settings.but(months=MAX_MONTHS))
        months, _ = from_start(whole.months, settings, start)
        if len(months) < MIN_MONTHS:
            raise MissingDataError(
                f"A sort needs {MIN_MONTHS} months, and {start} to {whole.end} has {len(months)}."
            )
        settings = settings.but(months=len(months))
    return window_of(dataset, settings)
