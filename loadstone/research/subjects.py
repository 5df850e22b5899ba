"""A series to study, whether the data follows it or the user brought it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.factors import OwnFactors
from loadstone.data.frequency import DAILY, MONTHLY, WEEKLY, Frequency
from loadstone.data.months import compounded
from loadstone.data.settings import MAX_MONTHS, Settings
from loadstone.data.window import MONTHLY_ONLY
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import Options, Rule, month, several, text
from loadstone.readers.history import History, read_history
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from loadstone.research.own_series import FactorTables, OwnSeries, checked

Returns: TypeAlias = str | Path | bytes | pd.Series | pd.DataFrame | History
"""Text is always a name, so that no request can make a server open a file: a file is a `Path`."""
NAME_OR_FILE = Rule("FILE|NAME", takes_files=True)
FIRST = "first"
MOST_OTHERS = 5


def _others(name: str, value: object) -> tuple[str, ...]:
    if len(others := several("TICKER").check(name, value)) > MOST_OTHERS:
        raise InvalidInputError(f"Compare with up to {MOST_OTHERS} others at a time.")
    return others


OTHERS = replace(several("TICKER"), check=_others)


class Ticker(Options):
    ticker: Annotated[str, text("TICKER")] = Field(
        kw_only=False, description="A member, a former member or a fund."
    )


class Start(Options):
    start: Annotated[str | None, month(FIRST)] = Field(
        default=None, description="The first month, or 'first' for all history, in place of months."
    )


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    """The ticker, or the series' name in its file."""
    monthly: pd.Series
    source: OwnSeries | Dataset

    def returns(self, frequency: Frequency, periods: pd.Index) -> pd.Series:
        if isinstance(self.source, OwnSeries):
            return self.source.returns(frequency, periods)
        if self.name not in (returns := self.source.returns(frequency)):
            raise MissingDataError(f"{self.name} has no {frequency.name} returns: {MONTHLY_ONLY}.")
        return returns[self.name].reindex(periods)

    @property
    def own(self) -> OwnSeries | None:
        return self.source if isinstance(self.source, OwnSeries) else None

    def findings(self, months: pd.PeriodIndex) -> str:
        """What the checks against the market found in these months of a user's file."""
        return self.own.findings(months) if self.own else ""

    @property
    def how_read(self) -> str:
        """What the reader made of a user's file, and what it warns of."""
        return " ".join((*self.own.file.understood, *self.own.file.warnings)) if self.own else ""

    @property
    def is_weekly(self) -> bool:
        """Then only weekly returns line up with anything: its months are blurred."""
        return self.own is not None and self.own.file.frequency == WEEKLY.name


def read_indices(source: Returns, reading: ReadOptions) -> History:
    """What was stated about a fund's file holds for its indices' only where that is in doubt."""
    stated: dict[str, Any] = {}
    while not isinstance(source, History):
        try:
            source = read_history(source, None, ReadOptions(**stated, jumps=reading.jumps))
        except AmbiguousFileError as doubt:
            if doubt.option in stated or not (settled := getattr(reading, doubt.option)):
                raise
            stated[doubt.option] = settled
    return source


def subjects_in(file: History, factors: FactorTables | None) -> list[Subject]:
    series = {name: checked(file, name, factors) for name in file.values}
    return [Subject(name, own.returns(MONTHLY), own) for name, own in series.items()]


def factor_tables(dataset: Dataset | None, own: OwnFactors | None = None) -> FactorTables | None:
    """What a file is checked against: the user's own market, if it has a rate beside it."""
    whole = {n: t for n, t in (own.tables if own else {}).items() if {"mkt", "rf"} <= set(t)}
    daily = whole.get(DAILY.name)
    if MONTHLY.name in whole:
        return whole[MONTHLY.name], daily
    if daily is not None:
        return compounded(daily[["rf"]]).assign(mkt=float("nan")), daily
    return None if dataset is None else (dataset.data.factors_monthly, dataset.data.factors_daily)


def subject_of(
    dataset: Dataset | None,
    given: Returns,
    options: Options | None = None,
    factors: FactorTables | None = None,
) -> Subject:
    """``options`` may settle what a file leaves in doubt; ``factors`` replace the dataset's."""
    if not isinstance(given, str | History):
        given = read_history(given, None, ReadOptions.among(options or {}))
    if isinstance(given, History):
        given.check_single()
        return subjects_in(given, factors or factor_tables(dataset))[0]
    if dataset is None:
        raise MissingDataError(
            f"Looking up {given[:20]} needs market data: run `loadstone refresh`, or give a file."
        )
    ticker = dataset.ticker(given)
    if ticker not in dataset.monthly_returns:
        dataset.refuse_former(ticker)
        raise MissingDataError(
            f"This data has no prices for {ticker}: `loadstone add {ticker}` fetches them."
        )
    return Subject(ticker, dataset.monthly_returns[ticker], dataset)


def suited(settings: Settings, subjects: Iterable[Subject]) -> Settings:
    """A weekly file gets a weekly fit in place of the usual monthly one."""
    is_weekly = settings.sampling is MONTHLY and any(each.is_weekly for each in subjects)
    return settings.but(frequency=WEEKLY.name) if is_weekly else settings


def from_start(
    months: pd.PeriodIndex, settings: Settings, start: str | None
) -> tuple[pd.PeriodIndex, Settings]:
    """With a start, the window is every month from it on, whatever `settings.months` says."""
    if not start:
        return months, settings
    if start != FIRST:
        first = pd.Period(start, "M")
        last = min(months[-1], settings.end_month or months[-1])
        if first > last:
            raise InvalidInputError(f"The start month must be {last} or earlier, not {first}.")
        months = months[months >= first]
    return months, settings.but(months=MAX_MONTHS)
