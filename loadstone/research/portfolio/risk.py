"""How much a portfolio can move, and why. Weights never reach a cache or a log."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.risk_models import STYLE_WORDS
from loadstone.data.settings import End
from loadstone.display.answer import on_request
from loadstone.errors import MissingDataError
from loadstone.options import month, text
from loadstone.research.portfolio.held import OWN_RISK, HeldAtClose, holdings_at
from loadstone.research.portfolio.recent import attribution
from loadstone.research.portfolio.replays import replays
from loadstone.research.portfolio.shocks import EXAMPLE_SHOCK, shock_effects
from loadstone.research.risk.left_out import left_out_at
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.model import MARKET

CASH = "Cash"
SHARED = "Other shared moves"
_NEGLIGIBLE_RISK = 0.0005
_PARTS = {"portfolio": "volatility_contribution", "active": "tracking_error_contribution"}


class RiskOptions(End):
    since: Annotated[str | None, month()] = Field(
        default=None, description="Split the return from this month on by the risk model's factors."
    )
    shock: Annotated[str | None, text()] = Field(
        default=None, title="Suppose that", description=f"A shock to try, such as: {EXAMPLE_SHOCK}."
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PortfolioRisk:
    """The default model's forecast. It is all missing while the data has none for the end month."""

    volatility_annual: float = np.nan
    tracking_error_annual: float = np.nan
    risk_benchmark: str | None = None
    """The benchmark or, where that has no prices, the index itself."""
    benchmark_volatility: float = np.nan
    beta_to_benchmark: float = np.nan
    largest_active_risk: str | None = None
    """In words: a sector, a style, the market or a stock's own risk. None if there is none."""
    largest_active_share: float | None = None
    largest_active_holding: str | None = None
    shock_effect: float | None = None
    attribution_start: str | None = None
    attributed_return: float | None = None
    attributed_active_return: float | None = None
    risk_by_factor: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The contributions sum to the volatility and to the tracking error."""
    risk_by_holding: pd.DataFrame = field(default_factory=pd.DataFrame)
    """So do these. Each holding, and cash, counts by how it differs from the benchmark."""
    shocks: pd.DataFrame = field(default_factory=pd.DataFrame)
    replays: pd.DataFrame = field(default_factory=pd.DataFrame)
    factor_attribution: pd.DataFrame = field(default_factory=pd.DataFrame)
    fund_r2: pd.Series = on_request(default_factory=pd.Series)
    """Of the holdings whose exposures come from a regression; NaN with too few returns."""


def portfolio_risk(
    dataset: Dataset, weights: pd.Series, benchmark: str | None, options: RiskOptions
) -> tuple[PortfolioRisk, dict[str, str]]:
    """For ``weights`` by ticker, with remarks on what the data lacks. What they leave is cash."""
    try:
        held = holdings_at(dataset, weights, benchmark, options.end)
    except MissingDataError as absence:
        return PortfolioRisk(), {"no_risk": str(absence)}
    covariance, positions = held.coverage.covariance, held.positions
    risks = {side: max(covariance(each, each), 0) ** 0.5 for side, each in positions.items()}
    with_benchmark = covariance(positions["portfolio"], positions["benchmark"])
    words, share, holding = _largest_active_risk(held, risks["active"])
    shocks, earned = shock_effects(held, options.shock or ""), attribution(held, options.since)
    returns, r2 = (
        earned.table.sum().tolist() if earned.start else [None, None],
        held.coverage.funds.r2,
    )
    return PortfolioRisk(
        volatility_annual=risks["portfolio"],
        tracking_error_annual=risks["active"],
        risk_benchmark=held.benchmark,
        benchmark_volatility=risks["benchmark"],
        beta_to_benchmark=with_benchmark / risks["benchmark"] ** 2
        if risks["benchmark"]
        else np.nan,
        largest_active_risk=words,
        largest_active_share=share,
        largest_active_holding=holding,
        risk_by_factor=_by_factor(held, risks),
        risk_by_holding=_by_holding(held, risks),
        shock_effect=float(shocks["effect"].sum()) if len(shocks) else None,
        shocks=shocks,
        replays=replays(held),
        attribution_start=earned.start,
        attributed_return=returns[0],
        attributed_active_return=returns[1],
        factor_attribution=earned.table,
        fund_r2=r2[r2.index.isin(weights.index)],
    ), {"recent": earned.remark, "left_out": left_out_at(held.dataset, held.day)}


def _as_risk(variances: pd.Series, risk: float) -> pd.Series:
    return variances / risk if risk else variances * 0


def _by_factor(held: HeldAtClose, risks: dict[str, float]) -> pd.DataFrame:
    names, coverage = held.factor_returns.columns, held.coverage
    exposures = {side: coverage.beyond_sectors(held.positions[side].exposures) for side in _PARTS}
    table = pd.DataFrame(
        {
            "family": [family(name) for name in names],
            "exposure": exposures["portfolio"][: len(names)],
            "active_exposure": exposures["active"][: len(names)],
        },
        names,
    ).reindex([*names, SHARED, OWN_RISK])
    table.loc[[SHARED, OWN_RISK], "family"] = ["statistical", "specific"]
    for side, column in _PARTS.items():
        parts = coverage.by_factor(held.positions[side])
        rest = {
            SHARED: parts.drop(names).sum(),
            OWN_RISK: coverage.by_own_risk(held.positions[side]).sum(),
        }
        table[column] = _as_risk(pd.concat([parts[names], pd.Series(rest)]), risks[side])
    return table.rename_axis("factor")


def _by_holding(held: HeldAtClose, risks: dict[str, float]) -> pd.DataFrame:
    weights = held.weights
    if abs(cash := 1 - weights.sum()) > 1e-9:
        weights = pd.concat([weights, pd.Series({CASH: cash})])
    table = weights.to_frame("weight")
    for side, column in _PARTS.items():
        everything = held.coverage.covariances(held.positions[side])
        own = everything.reindex(weights.index, fill_value=0)
        if side == "active":
            own -= everything[held.benchmark]
        table[column] = _as_risk(weights * own, risks[side])
    table.insert(0, "name", held.dataset.data.securities["name"].reindex(weights.index))
    return table.rename_axis("ticker").sort_values(_PARTS["active"], ascending=False)


def _largest_active_risk(
    held: HeldAtClose, tracking_error: float
) -> tuple[str, float, str | None] | tuple[None, None, None]:
    """Its name, its share of the tracking error, and the holding that does most to cause it."""
    if tracking_error < _NEGLIGIBLE_RISK:
        return None, None, None
    coverage, active = held.coverage, held.positions["active"]
    factors = coverage.by_factor(active)[held.factor_returns.columns] / tracking_error**2
    own = coverage.by_own_risk(active) / tracking_error**2
    if own.max() > factors.max():
        ticker = own.idxmax()
        if ticker == held.benchmark and ticker in coverage.funds.r2:
            return f"the part of {ticker} that no factor explains", float(own.max()), None
        is_short = np.r_[active.stocks, active.funds][own.argmax()] < 0
        words = f"{ticker}'s own risk" + ", as an underweight" * bool(is_short)
        return words, float(own.max()), ticker if ticker in held.weights else None

    factor = factors.idxmax()
    tilt = coverage.beyond_sectors(active.exposures)[factors.argmax()]
    of_each = coverage.beyond_sectors(coverage.exposures.to_numpy())[:, factors.argmax()]
    exposures = pd.Series(of_each, coverage.tickers)
    pushes = held.weights * (exposures[held.weights.index] - exposures[held.benchmark]) * tilt
    if family(factor) == "sector":
        words = f"an {'overweight' if tilt > 0 else 'underweight'} in {factor}"
    elif factor == MARKET:
        words = f"being {'more' if tilt > 0 else 'less'} invested in stocks than the benchmark"
    else:
        words = f"a tilt toward {STYLE_WORDS[factor][bool(tilt < 0)]}"
    # No holding is behind a sector that is simply not owned.
    is_absence = family(factor) == "sector" and tilt < 0 and not (held.weights < 0).any()
    has_cause = pushes.max() > 1e-9 and not is_absence
    return words, float(factors.max()), pushes.idxmax() if has_cause else None
