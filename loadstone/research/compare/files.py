"""Market data in which users' files of prices stand beside the funds, for one answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import FREQUENCIES, MONTHLY, Frequency, last_days_of
from loadstone.errors import MissingDataError
from loadstone.research.subjects import Subject
from loadstone.store.market_data import FOLLOWED


class WithFiles(Dataset):
    """It remembers apart from the shared dataset, so the files are forgotten with it."""

    def __init__(self, shared: Dataset, files: Mapping[str, Subject], today: pd.Timestamp) -> None:
        """``files`` are by the tickers that they are to go by."""
        super().__init__(shared.snapshot, shared.store)
        self._shared, self._files = shared, files
        values = pd.DataFrame({name: _values(shared, own, today) for name, own in files.items()})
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
        for ticker, own in self._files.items():
            # A monthly file has no daily returns.
            with suppress(MissingDataError):
                added[ticker] = own.returns(frequency, returns.index)
        return returns.join(added)


def _values(dataset: Dataset, subject: Subject, today: pd.Timestamp) -> pd.Series:
    """What 1 grew to, by the market's closes, since the file last lacked a return."""
    own = subject.own
    assert own is not None
    frequency = FREQUENCIES[own.file.frequency] if dataset.has_daily_prices else MONTHLY
    returns, days = own.returns(frequency), dataset.data.prices.index
    returns = returns[: dataset.returns(frequency).index[-1]]
    ends = last_days_of(returns.index)
    returns = returns[ends >= days[0]].set_axis(
        days[days.searchsorted(ends[ends >= days[0]], side="right") - 1]
    )
    returns = returns[:today]
    if returns.count() < 2:
        raise MissingDataError(f"{own.file.name} has no returns from {days[0]:%F} to {today:%F}.")
    returns = returns[: returns.last_valid_index()]
    is_gap = returns.isna()
    unbroken = returns[is_gap.cumsum() == is_gap.sum()]
    # A day on which only a foreign market was open falls on the close before.
    return (1 + unbroken.fillna(0)).cumprod().groupby(level=0).first()
