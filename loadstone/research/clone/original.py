"""What is to be cloned: a fund, a file of its returns, or holdings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import MONTHLY, WEEKLY, Frequency, months_of
from loadstone.data.funds import fees
from loadstone.data.settings import Settings
from loadstone.errors import MissingDataError
from loadstone.readers.holdings.model import Holdings
from loadstone.readers.options import ReadOptions
from loadstone.research.investments import Investment, read_investment
from loadstone.research.portfolio.positions import resolve
from loadstone.research.portfolio.wording.phrases import naming
from loadstone.research.subjects import Subject, subject_of
from loadstone.store.calendar import price_frequency

_LEAST_NET = 0.1
_LEFT_OUT = "The clone stands in only for the rest of the portfolio: {} could not be modelled."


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
    dataset: Dataset, given: Investment, reading: ReadOptions, settings: Settings
) -> Original:
    read = read_investment(given, reading)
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
        remarks={"understood": subject.how_read},
    )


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
    return Original(
        "This portfolio",
        frequency,
        returns.dot(weights) + (1 - weights.sum()) * interest,
        fees(dataset, weights.index) * weights.clip(lower=0),
        value=positions.holdings["value"].sum(min_count=1) + positions.cash,
        currency=positions.currency,
        remarks={"left_out": naming(_LEFT_OUT, positions.unmodelled.index)},
    )
