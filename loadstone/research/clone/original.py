"""What is to be cloned: a fund, a file of its returns, or holdings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import MONTHLY, WEEKLY, Frequency, months_of
from loadstone.data.funds import fees
from loadstone.data.settings import MIN_MONTHS, Settings
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers.history import History, read_history
from loadstone.readers.holdings import Holdings, HoldingsLike, as_holdings
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from loadstone.readers.wording import first_few
from loadstone.research.portfolio.positions import resolve
from loadstone.research.subjects import Returns, Subject, subject_of
from loadstone.store.calendar import price_frequency
from loadstone.store.market_data import is_ticker, yahoo_ticker

Clonable: TypeAlias = Returns | HoldingsLike
_LEAST_NET = 0.1


@dataclass(frozen=True, eq=False)
class Original:
    name: str
    frequency: Frequency
    returns: pd.Series
    fees: pd.Series
    """What each holding adds to a year's fee; NaN where that is not known."""
    ticker: str | None = None
    subject: Subject | None = None
    value: float = np.nan
    currency: str = "USD"
    remarks: dict[str, str] = field(default_factory=dict)


def original_of(
    dataset: Dataset, given: Clonable, reading: ReadOptions, settings: Settings
) -> Original:
    read = _read(given, reading)
    finest = MONTHLY if price_frequency(dataset.data.prices) == MONTHLY.name else WEEKLY
    if isinstance(read, Holdings):
        return _portfolio(dataset, read, settings, finest)
    subject = subject_of(dataset, read, reading)
    file, ticker = (subject.own.file, None) if subject.own else (None, subject.name)
    is_monthly = file.frequency == MONTHLY.name if file else ticker not in dataset.priced
    frequency = MONTHLY if is_monthly else finest
    if subject.is_weekly and frequency is MONTHLY:
        raise MissingDataError(f"{subject.name} is weekly, and this data's prices are monthly.")
    return Original(
        subject.name,
        frequency,
        subject.returns(frequency, dataset.returns(frequency).index),
        fees(dataset, [ticker]) if ticker else pd.Series({subject.name: np.nan}),
        ticker,
        subject,
        remarks={"understood": " ".join((*file.understood, *file.warnings))} if file else {},
    )


def _read(given: Clonable, reading: ReadOptions) -> str | History | Holdings:
    if isinstance(given, History) or (isinstance(given, str) and is_ticker(yahoo_ticker(given))):
        return given
    if not isinstance(given, Path | bytes | pd.Series | pd.DataFrame):
        return as_holdings(given, reading)
    # A list of lots has dates too, but it is never one long series.
    try:
        history = read_history(given, None, reading)
        history.check_single()
    except UnreadableFileError as error:
        return _holdings_instead(given, reading, error)
    if len(history.values) >= MIN_MONTHS:
        return history
    too_short = UnreadableFileError(f"{history.name} has too little history to clone.")
    return _holdings_instead(given, reading, too_short)


def _holdings_instead(given: Any, reading: ReadOptions, as_history: Exception) -> Holdings:
    """If it is neither, the refusal is that of the reading that came nearer."""
    try:
        holdings = as_holdings(given, reading)
    except UnreadableFileError as error:
        if isinstance(as_history, AmbiguousFileError):
            raise as_history from None
        if isinstance(error, AmbiguousFileError):
            raise
        raise UnreadableFileError(f"As holdings: {error} As a history: {as_history}") from None
    if not any(is_ticker(each.ticker, surely=True) for each in holdings.positions):
        raise as_history
    return holdings


def _portfolio(
    dataset: Dataset, holdings: Holdings, settings: Settings, frequency: Frequency
) -> Original:
    positions = resolve(dataset, holdings, settings)
    net = positions.weights.sum() + positions.cash_weight
    if net < _LEAST_NET * positions.weights.abs().sum():
        raise MissingDataError(
            "A clone only buys, so it cannot follow a book that nets to nothing."
        )
    weights = positions.weights / net
    frequency = frequency if weights.index.isin(dataset.priced).all() else MONTHLY
    returns = dataset.returns(frequency)[weights.index]
    rate = dataset.factors(MONTHLY)["rf"].dropna().reindex(months_of(returns.index), method="ffill")
    interest = rate.fillna(0).to_numpy() * MONTHLY.per_year / frequency.per_year
    left_out = positions.unmodelled.index
    return Original(
        "This portfolio",
        frequency,
        returns.dot(weights) + (1 - weights.sum()) * interest,
        fees(dataset, weights.index) * weights.clip(lower=0),
        value=positions.holdings["value"].sum(min_count=1) + positions.cash,
        currency=positions.currency,
        remarks={
            "left_out": f"The clone stands in only for the rest of the portfolio: "
            f"{first_few(left_out)} could not be modelled."
            if len(left_out)
            else ""
        },
    )
