"""What a cost of equity takes, typed as people type rates and sums of money."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from loadstone.data.settings import End
from loadstone.errors import InvalidInputError
from loadstone.options import Rule, one_of, rate, several
from loadstone.research.stock.conventions import CONVENTIONS
from loadstone.research.subjects import Ticker

Amounts: TypeAlias = str | float | Mapping[str, str | float]

USUAL_PREMIUM = 0.05
BASES = {
    "raw": "Its raw beta",
    "adjusted": "Its adjusted beta",
    "peers": "Peers' median beta",
    "relevered": "Peers' relevered beta",
}
_SIZES = {"": 1, "k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "million": 1e6}
_SIZES |= {"b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12, "tn": 1e12, "trillion": 1e12}
_AMOUNT = re.compile(r"\$? ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\+?\d\d?)?) ?([a-z]*)")
_NEXT_AMOUNT = re.compile(r";|,(?=\s|[^,;=]*[A-Za-z][^,;=]*=)")
_LONGEST = 2000


def _day(name: str, value: object) -> str:
    try:
        return str(date.fromisoformat(str(value).strip().removesuffix(" 00:00:00")))
    except ValueError:
        raise InvalidInputError(
            f"The {name} must be written YYYY-MM-DD, such as 2024-06-28, not {str(value)[:40]!r}."
        ) from None


def _amounts(name: str, value: Any) -> dict[str, float]:
    """Dollars by ticker, where the company itself has none."""
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        value = "; ".join(map(str, value if isinstance(value, list | tuple) else [value]))
        parts = _NEXT_AMOUNT.split(value[: _LONGEST + 1])
        pairs = [part.rpartition("=")[::2] for part in parts if part.strip()]
    if len(str(value)) > _LONGEST:
        raise InvalidInputError(f"The {name} is over {_LONGEST:,} characters long.")
    amounts = {}
    for ticker, written in pairs:
        found = _AMOUNT.fullmatch(str(written).strip().lower())
        if not found or found[2] not in _SIZES or (ticker := str(ticker).strip()) in amounts:
            raise InvalidInputError(
                f"The {name} must be one sum of dollars for each company, such as "
                f"'45.5bn, PEP=44bn', not {str(value)[:40]!r}."
            )
        amounts[ticker] = float(found[1].replace(",", "")) * _SIZES[found[2]]
    return amounts


_AMOUNTS = replace(several("AMOUNTS"), check=_amounts)


class CostOptions(End, Ticker):
    date: Annotated[str | None, Rule("YYYY-MM-DD", _day)] = Field(
        default=None,
        title="Valuation date",
        description="The valuation date, in place of the end month's last day or the last close.",
    )
    convention: Annotated[str | None, one_of({n: c.label for n, c in CONVENTIONS.items()})] = Field(
        default=None,
        title="Beta from",
        description="Two years of weeks (the default, as on Bloomberg), or five years of months.",
    )
    peers: Annotated[Sequence[str], several("A,B")] = Field(
        default=(), description="The peers' tickers; by default the members in its sub-industry."
    )
    premium: Annotated[float | str, rate(0.01, 0.2, "5%")] = Field(
        default=USUAL_PREMIUM, title="Equity premium", description="The equity risk premium."
    )
    tax: Annotated[float | str | None, rate(0.01, 0.7, "21%")] = Field(
        default=None,
        title="Tax rate",
        description="The tax rate; by default the US federal one: 21%, or 35% before 2018.",
    )
    risk_free: Annotated[float | str | None, rate(0.0025, 0.2, "4.5%")] = Field(
        default=None,
        title="Risk-free rate",
        description="The risk-free rate; by default the ten-year Treasury yield of the date.",
    )
    debt_ratio: Annotated[float | str | None, rate(0.05, 20, "30%")] = Field(
        default=None,
        title="Debt to equity",
        description="The debt over market value to relever at; by default the company's own.",
    )
    debt: Annotated[Amounts | None, _AMOUNTS] = Field(
        default=None,
        title="Debt",
        description="Debt in place of the data's, for the company or its peers: '45bn, PEP=44bn'.",
    )
    cash: Annotated[Amounts | None, _AMOUNTS] = Field(
        default=None, title="Cash", description="Cash in place of the data's, written as debt is."
    )
    equity: Annotated[Amounts | None, _AMOUNTS] = Field(
        default=None,
        title="Market value",
        description="Market value in place of the data's, written as debt is.",
    )
    basis: Annotated[str | None, one_of(BASES)] = Field(
        default=None,
        title="Lead with",
        description="The beta to lead with; by default the relevered one, or else the adjusted.",
    )
