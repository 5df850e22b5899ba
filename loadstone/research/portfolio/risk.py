"""How much a portfolio can move, and why. Weights never reach a cache or a log."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loadstone.data.funds import CASH
from loadstone.data.risk_models import STYLE_WORDS
from loadstone.display.answer import on_request
from loadstone.research.portfolio.held import HeldAtClose
from loadstone.research.portfolio.replays import replays
from loadstone.research.portfolio.shocks import shock_effects
from loadstone.research.size import SMALL_SIZE
from loadstone.stats.risk.characteristics import SIZE, family
from loadstone.stats.risk.model import DAYS_PER_YEAR, MARKET

SHARED, OWN_RISK = "Other shared moves", "Specific to each holding"
NOT_MODELLED_GAP = "the gap left by the holdings that are not modelled"
_NEGLIGIBLE_RISK = 0.0005
# The least share of the gap in stocks for which one holding is named.
_LEADING = 0.1
_PARTS = {"portfolio": "volatility_contribution", "active": "tracking_error_contribution"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RiskFigures:
    """The default model's forecast. It is all missing while the data has none for the end month."""

    volatility_annual: float = np.nan
    volatility_realised: float = np.nan
    tracking_error_annual: float = np.nan
    tracking_error_realised: float = np.nan
    risk_benchmark: str | None = None
    """The benchmark or, where that has no prices, the index itself."""
    benchmark_volatility: float = np.nan
    shock_effect: float = np.nan
    shock_low: float = np.nan
    shock_high: float = np.nan
    shock_value: float = np.nan
    shock_value_low: float = np.nan
    shock_value_high: float = np.nan
    shocks: pd.DataFrame = field(default_factory=pd.DataFrame)
    market_shock: float = on_request(default=np.nan)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PortfolioRisk(RiskFigures):
    largest_active_risk: str | None = None
    """In words: a sector, a style, the market, a stock's own risk or what is not modelled."""
    largest_active_share: float | None = None
    largest_active_holding: str | None = None
    risk_by_factor: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The contributions sum to the volatility and to the tracking error."""
    risk_by_holding: pd.DataFrame = field(default_factory=pd.DataFrame)
    """So do these. Each holding, and cash, counts by how it differs from the benchmark."""
    replays: pd.DataFrame = field(default_factory=pd.DataFrame)
    fund_r2: pd.Series = on_request(default_factory=pd.Series)
    """Of the holdings whose exposures come from a regression; NaN with too few returns."""


def risk_figures(held: HeldAtClose | None, shock: str, capital: float) -> RiskFigures:
    if held is None:
        return RiskFigures()
    last_year = held.history(held.active.index, held.factor_returns.index[-DAYS_PER_YEAR:])
    outcome = shock_effects(held, shock)
    effect = float(outcome.by_factor["effect"].sum())
    low, high = effect - outcome.margin, effect + outcome.margin
    effect, low, high = (_possible(each, held.weights) for each in (effect, low, high))

    def realised(weights: pd.Series) -> float:
        return (last_year[weights.index] @ weights).std() * DAYS_PER_YEAR**0.5

    return RiskFigures(
        volatility_annual=held.volatility(held.weights),
        volatility_realised=realised(held.weights),
        tracking_error_annual=held.volatility(held.active),
        tracking_error_realised=realised(held.active),
        risk_benchmark=held.benchmark.name,
        benchmark_volatility=held.volatility(held.benchmark.weights),
        shock_effect=effect,
        shock_low=low,
        shock_high=high,
        shock_value=effect * capital,
        shock_value_low=low * capital,
        shock_value_high=high * capital,
        shocks=outcome.by_factor.assign(gain=outcome.by_factor["effect"] * capital),
        market_shock=outcome.sizes.get(MARKET, np.nan),
    )


def _possible(effect: float, weights: pd.Series) -> float:
    """Without short sales, no more than the holdings can be lost."""
    return max(effect, -weights.sum()) if (weights >= 0).all() else effect


def effect_with_more_beta(risk: RiskFigures, weights: pd.Series, more: float) -> float:
    """The shock's effect if beta were so much higher. NaN unless it names the market."""
    if np.isnan(risk.market_shock):
        return np.nan
    return _possible(risk.shocks["effect"].sum() + more * risk.market_shock, weights)


def portfolio_risk(
    held: HeldAtClose | None, shock: str, capital: float, unmodelled: float = 0
) -> PortfolioRisk:
    """``unmodelled`` is the weight of the holdings that the forecast counts as cash."""
    if held is None:
        return PortfolioRisk()
    figures, crises, r2 = risk_figures(held, shock, capital), replays(held), held.coverage.funds.r2
    risks = {"portfolio": figures.volatility_annual, "active": figures.tracking_error_annual}
    words, share, holding = _largest_active_risk(held, risks["active"], unmodelled)
    crises.insert(1, "gain", crises["replay_return"] * capital)
    return PortfolioRisk(
        **vars(figures),
        largest_active_risk=words,
        largest_active_share=share,
        largest_active_holding=holding,
        risk_by_factor=_by_factor(held, risks),
        risk_by_holding=_by_holding(held, risks),
        replays=crises,
        fund_r2=r2[r2.index.isin(held.weights.index)],
    )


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
    # What is held of each sector is in `sector_weights` alone.
    signs = np.select([table["family"] == "sector", table.index == SIZE], [np.nan, -1], 1)
    table[["exposure", "active_exposure"]] *= signs[:, None]
    table.loc[[SHARED, OWN_RISK], "family"] = ["statistical", "specific"]
    for side, column in _PARTS.items():
        parts = coverage.by_factor(held.positions[side])
        rest = {
            SHARED: parts.drop(names).sum(),
            OWN_RISK: coverage.by_own_risk(held.positions[side]).sum(),
        }
        table[column] = _as_risk(pd.concat([parts[names], pd.Series(rest)]), risks[side])
    return table.rename(index={SIZE: SMALL_SIZE}).rename_axis("factor")


def _by_holding(held: HeldAtClose, risks: dict[str, float]) -> pd.DataFrame:
    weights, against = held.weights, held.benchmark.weights
    if abs(cash := 1 - weights.sum()) > 1e-9:
        weights = pd.concat([weights, pd.Series({CASH: cash})])
    table = weights.to_frame("weight")
    for side, column in _PARTS.items():
        everything = held.coverage.covariances(held.positions[side])
        own = everything.reindex(weights.index, fill_value=0)
        if side == "active":
            own -= everything[against.index] @ against
        table[column] = _as_risk(weights * own, risks[side])
    table.insert(0, "name", held.dataset.data.securities["name"].reindex(weights.index))
    return table.rename_axis("ticker").sort_values(_PARTS["active"], ascending=False)


def _largest_active_risk(
    held: HeldAtClose, tracking_error: float, unmodelled: float
) -> tuple[str, float, str | None] | tuple[None, None, None]:
    """Its name, its share of the tracking error, and the holding that does most to cause it."""
    if tracking_error < _NEGLIGIBLE_RISK:
        return None, None, None
    coverage, active = held.coverage, held.positions["active"]
    factors = coverage.by_factor(active)[held.factor_returns.columns] / tracking_error**2
    own = coverage.by_own_risk(active) / tracking_error**2
    if own.max() > factors.max():
        ticker = own.idxmax()
        if ticker in coverage.funds.r2:
            words = f"the part of {ticker}'s moves that US stocks do not explain"
            return words, float(own.max()), ticker if ticker in held.weights else None
        is_short = np.r_[active.stocks, active.funds][own.argmax()] < 0
        words = f"{ticker}'s own risk" + ", as an underweight" * bool(is_short)
        return words, float(own.max()), ticker if ticker in held.weights else None

    factor = factors.idxmax()
    tilt = coverage.beyond_sectors(active.exposures)[factors.argmax()]
    of_each = coverage.beyond_sectors(coverage.exposures.to_numpy())[:, factors.argmax()]
    exposures = pd.Series(of_each, coverage.tickers)
    usual = exposures[held.benchmark.weights.index] @ held.benchmark.weights
    exposures = exposures[held.weights.index]
    pushes = held.weights * (exposures - usual) * tilt
    if family(factor) == "sector":
        words = f"an {'overweight' if tilt > 0 else 'underweight'} in {factor}"
    elif factor == MARKET:
        if -unmodelled * usual / tilt > 0.5:
            return NOT_MODELLED_GAP, float(factors.max()), None
        words = f"being {'more' if tilt > 0 else 'less'} invested in stocks than the benchmark"
        # A short sale takes stocks away, where a purchase takes the place of the benchmark's.
        pushes = pushes.mask(held.weights < 0, held.weights * exposures * tilt)
        pushes = pushes[pushes > _LEADING * tilt**2]
    else:
        words = f"a tilt toward {STYLE_WORDS[factor][bool(tilt < 0)]}"
    # Only a short sale can be behind a sector of which too little is owned.
    if family(factor) == "sector" and tilt < 0:
        pushes = pushes[held.weights < 0]
    has_cause = pushes.max() > 1e-9
    return words, float(factors.max()), pushes.idxmax() if has_cause else None
