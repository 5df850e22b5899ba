"""A shock typed in words, and what it would do to a portfolio."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS
from loadstone.data.surprises import surprise_window, surprises
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.research.portfolio.held import SMALL_SIZE, HeldAtClose
from loadstone.stats.linking import growth
from loadstone.stats.risk import macro
from loadstone.stats.risk.characteristics import SIZE, STYLES
from loadstone.stats.risk.macro import CREDIT, MACRO_FACTORS, OIL, RATES
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.portfolio import Position

EXAMPLE_SHOCK = "market -10%, rates +1 point, oil +20%"
USUAL_SHOCK = "market -10%"
SHOCK_COLUMNS = ("shock", "effect", "effect_low", "effect_high", "benchmark_effect")
_LONGEST = 300
_LARGEST_POINTS, _LARGEST_GAIN = 0.1, 3.0
_Z_80, _Z_95 = 1.2816, 1.96
# A forecast beta is uncertain too, and that matters more the larger the shock is.
_WIDENING = 0.1
_ALIASES = {
    **dict.fromkeys(("stocks", "equities", "index", "s&p", "s&p 500", "stock market"), MARKET),
    **dict.fromkeys(("rate", "interest rates", "yields"), RATES),
    **dict.fromkeys(("spreads", "credit spread", "credit spreads"), CREDIT),
    **dict.fromkeys(("tech", "technology"), "Information Technology"),
    **dict.fromkeys(("small caps", "small companies", "smb"), SMALL_SIZE),
    "healthcare": "Health Care",
    "crude": OIL,
}
_TERM = re.compile(
    r"(?:the |an? (?=[0-9]))?(?P<name>s&p 500|[a-z&][a-z& ]*?)?? ?[:=]? ?"
    r"(?:(?:(?P<down>down|falls?|drops?)|up|rises?)(?: by)? ?|(?P<sign>[+-]) ?)?"
    r"(?P<size>[0-9]{1,4}(?:\.[0-9]+|,[0-9]{1,2})?|\.[0-9]+) ?"
    r"(?:(?P<basis>bps?|basis points?)|%|(?:percentage )?points?|per ?cent|pts?|pp)"
    r"(?: (?:(?P<fall>fall|drop|crash)|rise))?\.?"
    r"(?:[,; ]+(?:and )?|$)"
)


@dataclass(frozen=True)
class Shock:
    factor: str
    size: float
    """A decimal: a return, or a change in a rate."""

    @property
    def is_in_points(self) -> bool:
        return self.factor in MACRO_FACTORS and self.factor != OIL

    def __str__(self) -> str:
        number = f"{100 * self.size:+.4g}"
        if not self.is_in_points:
            return f"{number}%"
        return f"{number} point" + "s" * (number[1:] != "1")


def parse_shocks(text: str, factors: list[str]) -> list[Shock]:
    if len(text) > _LONGEST:
        raise InvalidInputError(f"A shock may be up to {_LONGEST} characters long.")
    names = {alias: name for alias, name in _ALIASES.items() if name in factors}
    names |= {name.lower(): name for name in factors}
    rest = " ".join(re.sub("[−–—]", "-", text.lower()).replace("\n", "; ").split()).strip(",; ")
    shocks: dict[str, Shock] = {}
    while rest or not shocks:
        if not (term := _TERM.match(rest)):
            raise InvalidInputError(
                f"Cannot read the shock {rest[:40]!r}: give each a size and a unit, "
                f"as in {EXAMPLE_SHOCK!r}."
            )
        if (name := term["name"] or MARKET.lower()) not in names:
            raise InvalidInputError(
                f"There is no shock for {name[:40]!r} in this data: "
                f"choose from {', '.join(factors).lower()}."
            )
        size = float(term["size"].replace(",", ".")) / (10_000 if term["basis"] else 100)
        is_down = term["down"] or term["fall"] or term["sign"] == "-"
        shock = Shock(names[name], -size if is_down else size)
        if shock.factor in shocks:
            raise InvalidInputError(f"The shock names {shock.factor.lower()} twice.")
        least, most = (
            (-_LARGEST_POINTS, _LARGEST_POINTS) if shock.is_in_points else (-1, _LARGEST_GAIN)
        )
        if not least <= shock.size <= most:
            raise InvalidInputError(
                f"A shock to {shock.factor.lower()} must be from {Shock(shock.factor, least)} "
                f"to {Shock(shock.factor, most)}, not {shock}."
            )
        shocks[shock.factor], rest = shock, rest[term.end() :]
    return list(shocks.values())


@dataclass(frozen=True, eq=False)
class Outcome:
    by_factor: pd.DataFrame
    """In `SHOCK_COLUMNS`. The effects add up."""
    margin: float
    """Four in five months with such a shock should end this close to the effect."""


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
    left, severity = covariance(own, own), 0.0
    if equity:
        among = [[covariance(one, other) for other in equity.values()] for one in equity.values()]
        inverse, moves = np.linalg.pinv(among, rcond=1e-10), sizes[list(equity)].to_numpy()
        shared = {
            side: np.array([covariance(held.positions[side], each) for each in equity.values()])
            for side in held.sides
        }
        for side, column in (("portfolio", "effect"), ("benchmark", "benchmark_effect")):
            table.loc[list(equity), column] = inverse @ shared[side] * moves
        left -= shared["portfolio"] @ inverse @ shared["portfolio"]
        severity = 12 * moves @ inverse @ moves
    if len(sizes := sizes.drop(list(equity))):
        table.update(_macro_effects(held, sizes, list(equity)))
    doubt = (((table["effect_high"] - table["effect"]) / _Z_95) ** 2).sum()
    variance = max(left, 0) / 12 * (1 + _WIDENING * severity) + doubt
    return Outcome(table, _Z_80 * variance**0.5)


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

    styles = held.factor_returns.filter(STYLES).join(
        -held.factor_returns.filter([SIZE]).rename(columns={SIZE: SMALL_SIZE})
    )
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
