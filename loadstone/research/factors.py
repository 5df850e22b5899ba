"""What the factors earned, and whether stocks were paid for loading on them."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.research.answer import Answer, page_only, provenance
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.estimates import performance
from loadstone.research.measures import show
from loadstone.research.measures.loadings import FACTOR_LABELS
from loadstone.research.settings import DEFAULT_MONTHS, MAX_MONTHS, MIN_MONTHS, Settings, choice
from loadstone.research.universe import monthly_membership, universe_kind
from loadstone.research.window import window_of
from loadstone.stats.cross_section import fama_macbeth_slopes, sorted_means
from loadstone.stats.linking import growth
from loadstone.stats.regression import regress
from loadstone.stats.rolling import rolling_regress

SPANS = {"window": "This window", "all": "All history"}
_DECILES, _LEAST_PER_GROUP = 10, 4


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class FactorReturns(Answer):
    performance: pd.DataFrame
    correlations: pd.DataFrame
    growth: pd.DataFrame = page_only()
    drawdowns: pd.DataFrame = page_only()

    main_table: ClassVar[str] = "performance"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Premia(Answer):
    market_premium: float
    beta_portfolios: pd.DataFrame
    premia: pd.DataFrame

    main_table: ClassVar[str] = "premia"


def factor_returns(dataset: Dataset, settings: Settings, span: str = "window") -> FactorReturns:
    """Over the window, or over all of the factors' history up to its end."""
    window, per_year = window_of(dataset, settings), settings.periods_per_year
    returns = window.factors
    if choice("span", span, SPANS) == "all":
        every = settings.factor_model.factors(dataset.factors(settings.frequency))
        returns = every.loc[: returns.index[-1]]
    grown = growth(returns)
    drawdowns = grown / grown.cummax().clip(lower=1) - 1
    record = performance(returns, per_year).assign(
        t=returns.mean() / returns.sem(), max_drawdown=drawdowns.min()
    )
    earned = ", ".join(
        f"{FACTOR_LABELS[name].split()[0].lower()} {show('return_annual', value)}"
        for name, value in record["return_annual"].items()
    )
    start, notes = str(returns.index[0])[:7], []
    if settings.is_daily:
        monthly = dataset.data.factors_monthly.reindex(
            columns=settings.factor_model.columns.values()
        )
        means = monthly.loc[pd.Period(start) : window.end].mean().to_numpy()
        record.insert(1, "monthly_return_annual", 12 * means)
        notes.append(
            "These are French's daily factors. His daily momentum factor picks its stocks afresh "
            "every day, so it can earn far more or less than the monthly one beside it."
        )
    return FactorReturns(
        headline=f"From {start} to {window.end} the {settings.frequency} factors earned, "
        f"a year: {earned}.",
        notes=tuple(notes),
        about=provenance(dataset, window) | {"start": start},
        performance=record.rename(FACTOR_LABELS).rename_axis("factor"),
        correlations=returns.rename(columns=FACTOR_LABELS).corr().rename_axis("factor"),
        growth=grown,
        drawdowns=drawdowns,
    )


@remembered
def premia(dataset: Dataset, settings: Settings) -> Premia:
    """Each month of the window against loadings from the 60 months before it."""
    settings = replace(settings, frequency="monthly", months=max(settings.months, MIN_MONTHS))
    window = window_of(dataset, settings)
    longer = min(settings.months + DEFAULT_MONTHS, MAX_MONTHS)
    history = window_of(dataset, replace(settings, months=longer))
    usual = "current" if dataset.data.membership is None else "then"
    kind = universe_kind(dataset, replace(settings, universe=settings.universe or usual))
    held = None if kind == "current" else monthly_membership(dataset)
    tickers = dataset.members if held is None else held.columns.intersection(dataset.priced)
    excess = history.excess(dataset.monthly_returns, tickers)
    later = (excess if held is None else excess.where(held)).loc[window.months].to_numpy()

    def prior_loadings(factors: pd.DataFrame) -> np.ndarray:
        fits = rolling_regress(excess, factors, DEFAULT_MONTHS, min_obs=MIN_MONTHS).coefficients
        known = fits.shift().loc[window.months].to_numpy()
        return known.reshape(len(known), -1, len(tickers))[:, 1:].transpose(0, 2, 1)

    prior_beta = prior_loadings(history.factors[["beta"]])[:, :, 0]
    slopes = pd.DataFrame(
        fama_macbeth_slopes(later, prior_loadings(history.factors)),
        window.months,
        ["Zero-loading stock", *(FACTOR_LABELS[name] for name in history.factors)],
    ).dropna()
    if len(slopes) < MIN_MONTHS:
        raise MissingDataError(
            "Testing whether beta pays needs seven years of prices, and more stocks than factors."
        )
    factors = window.factors.loc[slopes.index]
    tested = window.months.isin(slopes.index)
    portfolios = _beta_portfolios(later[tested], prior_beta[tested], factors["beta"])
    low, high, market = portfolios.iloc[0], portfolios.iloc[-1], 12 * factors["beta"].mean()
    members = "today's members" if held is None else "the members of each month"
    return Premia(
        headline=(
            f"The highest-beta stocks earned {show('return_annual', high['return_annual'])} a "
            f"year over cash and the lowest {show('return_annual', low['return_annual'])}. "
            f"CAPM says {show('return_annual', high['later_beta'] * market)} and "
            f"{show('return_annual', low['later_beta'] * market)}."
        ),
        about=provenance(dataset, window)
        | {"start": str(slopes.index[0]), "months": len(slopes), "universe": kind},
        notes=(
            f"Monthly returns of {members}, from {slopes.index[0]} to {window.end}. Loadings are "
            "estimates, which pulls their premia toward zero.",
        ),
        market_premium=market,
        beta_portfolios=portfolios,
        premia=pd.DataFrame(
            {
                "premium_annual": 12 * slopes.mean(),
                "premium_se": 12 * slopes.sem(),
                "t": slopes.mean() / slopes.sem(),
                "return_annual": [0.0, *(12 * factors.mean())],
            }
        ).rename_axis("factor"),
    )


def _beta_portfolios(later: np.ndarray, prior_beta: np.ndarray, market: pd.Series) -> pd.DataFrame:
    prior_beta = np.where(np.isfinite(later), prior_beta, np.nan)
    fewest = np.isfinite(prior_beta).sum(axis=1).min()
    n_groups = int(np.clip(fewest // _LEAST_PER_GROUP, 2, _DECILES))
    names = pd.Index([str(rank + 1) for rank in range(n_groups)], name="portfolio")
    returns = pd.DataFrame(sorted_means(later, prior_beta, n_groups), market.index, names)
    return pd.DataFrame(
        {
            "prior_beta": sorted_means(prior_beta, prior_beta, n_groups).mean(axis=0),
            "later_beta": regress(returns, market).coefficients["beta"],
            "return_annual": 12 * returns.mean(),
            "premium_se": 12 * returns.sem(),
        }
    )
