"""The capital, which is the base of every percentage: as it was stated, or as it is guessed."""

import re
from dataclasses import replace
from typing import Annotated, TypeVar

from pydantic import Field

from loadstone.display.answer import Answer
from loadstone.display.measures import amounts_in, measure
from loadstone.errors import InvalidInputError
from loadstone.options import Options, Rule, between
from loadstone.readers.holdings.model import Holdings, in_full

Reply = TypeVar("Reply", bound=Answer)

# The least capital, as a share of the gross value. With no cash line it is what Regulation T asks
# of a margin account; with one, it only keeps weights finite.
LEAST_WITHOUT_CASH, _LEAST_WITH_CASH = 0.5, 0.05


def _amount(name: str, given: object) -> float:
    typed = re.sub(r"[$,\s]", "", in_full(f"${str(given).strip().lstrip('$')[:40]}"))
    try:
        return between(0.01, 1e15).check(name, typed)
    except InvalidInputError:
        raise InvalidInputError(
            f"The capital must be an amount above zero, such as 250,000 or $1.2M, not {typed!r}."
        ) from None


class CapitalOptions(Options):
    capital: Annotated[float | None, Rule("N", _amount, {"type": "number"})] = Field(
        default=None,
        description="The account's value, which is the base of every percentage. By default it is "
        "the net value of everything listed.",
    )


def capital_of(
    given: Holdings, net: float, gross: float, stated: float | None
) -> tuple[float, str]:
    """The capital, which never jumps as amounts change, and a sentence if it is not the net."""
    has_cash = any(each.is_cash for each in given.positions)
    base = stated or max(net, gross * (_LEAST_WITH_CASH if has_cash else LEAST_WITHOUT_CASH))
    money = amounts_in(given.currency).get("value", measure("value")).format
    if abs(base - net) < 0.5:
        return base, ""
    rest = f"{money(abs(base - net))} counts as {'cash' if base > net else 'borrowed cash'}"
    if stated:
        return base, f"What is listed comes to {money(net)}, so the other {rest}."
    return base, (
        f"What is listed nets to {money(net)}, too little to carry positions of {money(gross)}. "
        f"The capital is taken to be {money(base)}, {base / gross:.0%} of those, and the other "
        f"{rest}. Give the account's value as the capital to replace this guess."
    )


def with_guessed_capital(answer: Reply, capital: float) -> Reply:
    """For an answer that was told an earlier guess, and so cannot know that it is one."""
    remark = (
        f"The capital of {answer.measures['value'].format(capital)} is a guess, because what was "
        "first listed nets to too little to carry its positions. Give the account's value as the "
        "capital to replace it."
    )
    return replace(answer, remarks={**answer.remarks, "capital": remark})
