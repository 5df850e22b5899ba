"""Market data in which users' files of prices stand beside the funds, for one answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import FREQUENCIES, MONTHLY, Frequency, last_days_of
from loadstone.data.settings import Settings
from loadstone.data.window import Window, last_day, window_of
from loadstone.errors import MissingDataError
from loadstone.research.own_series import OwnSeries
from loadstone.research.subjects import Subject
from loadstone.store.market_data import FOLLOWED


class WithFiles(Dataset):
    """It remembers apart from the shared dataset, so the files are forgotten with it."""

    def __init__(self, shared: Dataset, files: Mapping[str, Subject], settings: Settings) -> None:
        """``files`` are by the tickers that they are to go by."""
        super().__init__(shared.snapshot, shared.store)
        self._shared, self._files = shared, files
        values = pd.DataFrame({n: _values(shared, each, settings) for n, each in files.items()})
        self.shared_closes = values.dropna().index
        """The days on which every file has a value."""
        if len(self.shared_closes) < 2:
            raise MissingDataError("The files have no stretch of dates in common.")
        data, tickers = shared.data, values.columns
        listed = {"name": tickers, "company": tickers, "sector": "Fund", "industry": "Fund"}
        securities = pd.DataFrame(listed, tickers.rename("ticker")).assign(role=FOLLOWED)
        self.data = replace(
            data,
            prices=data.prices.join(values),
            securities=pd.concat([data.securities, securities]),
        )

    def returns(self, frequency: Frequency) -> pd.DataFrame:
        return self.remember(("with files", frequency), lambda: self._joined(frequency))

    def _joined(self, frequency: Frequency) -> pd.DataFrame:
        returns = self._shared.returns(frequency)
        added = pd.DataFrame(index=returns.index, columns=list(self._files), dtype=float)
        for ticker, file in self._files.items():
            # A monthly file has no daily returns.
            with suppress(MissingDataError):
                added[ticker] = file.returns(frequency, returns.index)
        return returns.join(added)


def _values(dataset: Dataset, subject: Subject, settings: Settings) -> pd.Series:
    """What 1 grew to, by the market's closes, since the file last lacked a return."""
    own, days = subject.own, dataset.data.prices.index
    assert own is not None
    _check_covers(own, window_of(dataset, settings))
    if own.file.kind == "prices":
        # The move across an empty row is known.
        own = replace(own, file=replace(own.file, values=own.file.values.dropna()))
    frequency = FREQUENCIES[own.file.frequency] if dataset.has_daily_prices else MONTHLY
    periods = dataset.returns(frequency).index
    returns = own.returns(frequency)[periods[0] : periods[-1]]
    closes = days[days.searchsorted(last_days_of(returns.index), side="right") - 1]
    returns = returns.set_axis(closes)[: last_day(dataset, settings)]
    returns = returns[: returns.last_valid_index()]
    gaps_so_far = returns.isna().to_numpy().cumsum()
    unbroken = returns[gaps_so_far == gaps_so_far[-1]]
    # A day on which only a foreign market was open falls on the close before.
    return (1 + unbroken.fillna(0)).cumprod().groupby(level=0).first()


def _check_covers(own: OwnSeries, window: Window) -> None:
    file, sampling, needed = own.file, window.settings.sampling, window.settings.min_obs
    if FREQUENCIES[file.frequency].per_year < sampling.per_year:
        raise MissingDataError(
            f"{file.name} is {file.frequency}, and this comparison uses {sampling.name} returns."
        )
    if (count := own.returns(sampling, window.factors.index).count()) < needed:
        first, last = file.values.index[[0, -1]]
        raise MissingDataError(
            f"{file.name} runs from {first:%F} to {last:%F}, so it has {count} of the {needed} "
            f"returns needed from {window.start} to {window.end}."
        )
