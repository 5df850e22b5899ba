"""What a shock would do to a portfolio."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS
from loadstone.data.surprises import surprise_window, surprises
from loadstone.errors import MissingDataError
from loadstone.research.portfolio.held import HeldAtClose
from loadstone.research.portfolio.shock_request import parse_shocks
from loadstone.research.size import SMALL_SIZE, toward_small
from loadstone.stats.linking import growth
from loadstone.stats.risk import macro
from loadstone.stats.risk.characteristics import SIZE, STYLES
from loadstone.stats.risk.macro import MACRO_FACTORS
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.portfolio import Position

SHOCK_COLUMNS = ("shock", "effect", "effect_low", "effect_high", "benchmark_effect")
_Z_80, _Z_95 = 1.2816, 1.96
# A forecast beta is uncertain too, and that matters more the larger the shock is.
_WIDENING = 0.1


@dataclass(frozen=True, eq=False)
class Outcome:
    by_factor: pd.DataFrame
    """In `SHOCK_COLUMNS`. The effects add up."""
    margin: float
    """Four in five months with such a shock should end this close to the effect."""
    sizes: pd.Series


def shock_effects(held: HeldAtClose, text: str) -> Outcome:
    """Whatever is not named moves as it usually does with them.

    The market, a sector's own return and styles act through the forecast. Macro shocks act
    through five years of monthly returns, with the other named shocks held still.
    """
    sectors = held.stored.standing(held.day)["sector"][held.stored.index_weights(held.day).index]
    styles = [
        SMALL_SIZE if name == SIZE else name for name in STYLES if name in held.factor_returns
    ]
    known = [MARKET, *MACRO_FACTORS, *styles, *sorted(set(sectors.dropna()))]
    shocks = parse_shocks(text, known)
    sizes = pd.Series({shock.factor: shock.size for shock in shocks}, dtype=float)
    table = pd.DataFrame(np.nan, sizes.index.rename("factor"), SHOCK_COLUMNS)
    table["shock"] = pd.array([str(shock) for shock in shocks], dtype="str")

    equity = {
        name: _shocked_position(held, name, sectors)
        for name in sizes.index
        if name not in MACRO_FACTORS
    }
    covariance, own = held.coverage.covariance, held.positions["portfolio"]
    unexplained, severity = covariance(own, own), 0.0
    if equity:
        among = [[covariance(one, other) for other in equity.values()] for one in equity.values()]
        inverse, moves = np.linalg.pinv(among, rcond=1e-10), sizes[list(equity)].to_numpy()
        shared = {
            side: np.array([covariance(held.positions[side], each) for each in equity.values()])
            for side in held.sides
        }
        for side, column in (("portfolio", "effect"), ("benchmark", "benchmark_effect")):
            table.loc[list(equity), column] = inverse @ shared[side] * moves
        unexplained -= shared["portfolio"] @ inverse @ shared["portfolio"]
        severity = 12 * moves @ inverse @ moves
    if len(surprising := sizes.drop(list(equity))):
        table.update(_macro_effects(held, surprising, list(equity)))
    doubt = (((table["effect_high"] - table["effect"]) / _Z_95) ** 2).sum()
    variance = max(unexplained, 0) / 12 * (1 + _WIDENING * severity) + doubt
    return Outcome(table, _Z_80 * variance**0.5, sizes)


def _shocked_position(held: HeldAtClose, name: str, sectors: pd.Series) -> Position:
    if name == MARKET:
        return held.alone(held.market)
    if name == SMALL_SIZE:
        return held.coverage.factor_position(SIZE, -1)
    if name in STYLES:
        return held.coverage.factor_position(name)
    weights = held.stored.index_weights(held.day)[sectors == name]
    return held.coverage.position(weights / weights.sum())


def _macro_effects(held: HeldAtClose, sizes: pd.Series, equity: list[str]) -> pd.DataFrame:
    window = surprise_window(held.dataset, held.day.to_period("M"), DEFAULT_MONTHS)
    if absent := [name.lower() for name in sizes.index if name not in window]:
        raise MissingDataError(f"This data lacks FRED's series for a shock to {absent[0]}.")
    days = held.factor_returns[(window.index[0] - 1).start_time :].index
    market = held.history(pd.Index([held.market]), days)[held.market]
    baskets = held.stored.index_returns.assign(**{MARKET: market})
    is_averaged = surprises(held.dataset).is_averaged

    def by_month(daily: pd.DataFrame) -> pd.DataFrame:
        return macro.monthly_changes(growth(daily), is_averaged).reindex(window.index)

    styles = toward_small(held.factor_returns.filter(STYLES))
    named = {name: (styles if name in styles else baskets)[name] for name in equity}
    # Weighted month by month: compounded first, a leveraged book could pass through zero.
    monthly = by_month(pd.DataFrame(named, days)).assign(
        **{
            side: by_month(held.history(weights.index, days)) @ weights
            for side, weights in held.sides.items()
        }
    )
    factors = window[sizes.index].join(monthly[equity])
    fit = macro.fit_sensitivities(monthly[list(held.sides)], factors, MIN_MONTHS)
    if np.isnan(fit.r2["benchmark"]):
        raise MissingDataError(f"This shock cannot be estimated: {fit.reasons['benchmark']}.")
    # Cash alone never varies, so it has no fit and feels nothing.
    effects = fit.coefficients[sizes.index].fillna(0) * sizes
    margin = macro.margins(fit, is_averaged).loc["portfolio", sizes.index].fillna(0) * sizes.abs()
    effect = effects.loc["portfolio"]
    columns = (effect, effect - margin, effect + margin, effects.loc["benchmark"])
    return pd.DataFrame(dict(zip(SHOCK_COLUMNS[1:], columns, strict=True)))
