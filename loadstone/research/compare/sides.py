"""What is to be compared: each side's name and its holdings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.settings import Settings
from loadstone.errors import InvalidInputError, LoadstoneError
from loadstone.options import several
from loadstone.readers.history import History
from loadstone.readers.holdings.model import PERCENT, Holding, Holdings, tidy
from loadstone.readers.options import ReadOptions
from loadstone.research.investments import (
    TICKER_OR_FILE,
    Investment,
    is_one_ticker,
    read_investment,
)
from loadstone.research.portfolio.positions import Positions, resolve
from loadstone.research.subjects import Subject, subject_of
from loadstone.store.market_data import yahoo_ticker

_LONGEST_NAME = 40


class SideOptions(ReadOptions):
    first: Annotated[Investment, TICKER_OR_FILE] = Field(
        kw_only=False,
        description="A ticker, a file of holdings, prices or returns, or typed holdings such as "
        "'VTI 60%, BND 40%'.",
    )
    second: Annotated[Investment, TICKER_OR_FILE] = Field(
        kw_only=False, description="What to compare it with, in any of the same forms."
    )
    third: Annotated[Investment | None, TICKER_OR_FILE] = Field(
        default=None, kw_only=False, description="Another."
    )
    fourth: Annotated[Investment | None, TICKER_OR_FILE] = Field(
        default=None, kw_only=False, description="And another."
    )
    names: Annotated[tuple[str, ...], several("NAME")] = Field(
        default=(), description="What to call each, in order."
    )


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    holdings: Holdings
    file: Subject | None = None
    """Of prices or returns. It is then the only holding."""

    @property
    def ticker(self) -> str:
        return self.holdings.positions[0].ticker


def read_sides(dataset: Dataset, options: SideOptions) -> list[Side]:
    every = (options.first, options.second, options.third, options.fourth)
    sides: list[Side] = []
    for place, given in enumerate((each for each in every if each is not None), start=1):
        name = tidy(str(options.names[place - 1])) if place <= len(options.names) else ""
        name = (name or _name(given))[:_LONGEST_NAME] or f"Portfolio {place}"
        while any(name == each.name for each in sides):
            name = f"{name} ({place})"
        with _blaming(name):
            sides.append(_side(dataset, name, given, ReadOptions.among(options)))
    return sides


def positions_of(
    dataset: Dataset, sides: list[Side], settings: Settings, capital: float | None
) -> dict[str, Positions]:
    """By name. One given as weights takes the first's capital."""
    with _blaming(sides[0].name):
        first = resolve(dataset, sides[0].holdings, settings, capital)
    books = {sides[0].name: first}
    for side in sides[1:]:
        given = side.holdings
        with _blaming(side.name):
            if not given.is_weights and given.currency != first.currency:
                raise InvalidInputError(
                    f"It is in {given.currency}, and the first in {first.currency}."
                )
            takes_first = given.is_weights and np.isfinite(first.capital)
            own_capital = first.capital if takes_first else capital
            books[side.name] = resolve(dataset, given, settings, own_capital)
    return books


def _side(dataset: Dataset, name: str, given: Investment, reading: ReadOptions) -> Side:
    read = read_investment(given, reading)
    if isinstance(read, Holdings):
        return Side(name, read)
    if isinstance(read, History):
        # No ticker has a space, so a file called QQQ can be compared with the data's QQQ.
        return Side(name, _all_in(f"{name} (file)"), subject_of(dataset, read))
    return Side(name, _all_in(dataset.ticker(read)))


def _all_in(ticker: str) -> Holdings:
    return Holdings((Holding(ticker, "", 100.0, PERCENT),))


def _name(given: Investment) -> str:
    if isinstance(given, Path):
        return tidy(given.stem.replace("_", " "))
    if is_one_ticker(given):
        return yahoo_ticker(str(given))
    return tidy(given) if isinstance(given, str) and len(given) <= _LONGEST_NAME else ""


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except LoadstoneError as error:
        # An ambiguous file's error has more to it than its words, so it is not remade.
        if not str(error).startswith(name):
            error.args = (f"{name}: {error}",)
        raise
