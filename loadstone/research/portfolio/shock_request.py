"""A shock, as it is typed in words."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from loadstone.errors import InvalidInputError
from loadstone.options import Options, text
from loadstone.research.portfolio.typed_terms import TERM_END, terms_in
from loadstone.research.size import SMALL_SIZE
from loadstone.stats.risk.macro import CREDIT, MACRO_FACTORS, OIL, RATES
from loadstone.stats.risk.model import MARKET

EXAMPLE_SHOCK = "market -10%, rates +1 point, oil +20%"
USUAL_SHOCK = "market -10%"
_LONGEST = 300
_LARGEST_POINTS, _LARGEST_GAIN = 0.1, 3.0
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
    r"(?: (?:(?P<fall>fall|drop|crash)|rise))?\.?" + TERM_END
)


class ShockOptions(Options):
    shock: Annotated[str, text()] = Field(
        default=USUAL_SHOCK,
        title="Suppose that",
        description=f"A shock to try, such as: {EXAMPLE_SHOCK}. A size alone is the market's.",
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


def parse_shocks(typed: str, factors: list[str]) -> list[Shock]:
    if len(typed) > _LONGEST:
        raise InvalidInputError(f"A shock may be up to {_LONGEST} characters long.")
    names = {alias: name for alias, name in _ALIASES.items() if name in factors}
    names |= {name.lower(): name for name in factors}
    shocks: dict[str, Shock] = {}
    advice = f"give each a size and a unit, as in {EXAMPLE_SHOCK!r}"
    for term in terms_in(typed, _TERM, "shock", advice):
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
        shocks[shock.factor] = shock
    return list(shocks.values())
