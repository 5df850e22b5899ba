"""What is known about each stock at each close."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats, Mask

INDEX = "the index"
"""The members at their market caps, wherever a ticker would stand."""


@dataclass(frozen=True, eq=False)
class Panel:
    """Arrays are days by stocks, like `returns`, and hold nothing that was learnt later."""

    returns: pd.DataFrame
    members: Mask
    """In the index and trading. Only members shape a model; the others are covered by it."""
    caps: Floats
    """Positive everywhere, and equal on days when too few are known."""
    book_to_price: Floats
    """NaN where unknown."""
    sectors: pd.DataFrame
    """The days from which each set of labels holds, by stocks; NaN where unknown."""
    companies: pd.Series
    """By stock: text that its other share classes have too."""

    @property
    def days(self) -> pd.DatetimeIndex:
        return self.returns.index

    @property
    def tickers(self) -> pd.Index:
        return self.returns.columns

    def sectors_at(self, row: int) -> pd.Series:
        return pd.Series(self._labels[self._labels_in_force[row]], self.tickers, dtype="str")

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.sectors.to_numpy(object)

    @cached_property
    def _labels_in_force(self) -> np.ndarray:
        return (self.sectors.index.searchsorted(self.days, side="right") - 1).clip(0)

    def index_weights(self, row: int) -> pd.Series:
        """The members' shares of the index at that close."""
        caps = pd.Series(self.caps[row], self.tickers)[self.members[row]]
        return caps / caps.sum()

    @cached_property
    def index_returns(self) -> pd.DataFrame:
        """Of `INDEX` and of each sector's members, weighted by their caps at the close before."""
        returns = self.returns.to_numpy()[1:]
        weights = self.caps[:-1] * (self.members[1:] & np.isfinite(returns))
        gains, labels = weights * np.nan_to_num(returns), self._labels
        columns = {}
        for sector in sorted(set(labels[pd.notna(labels)])):
            inside = labels == sector
            # A new sector's history is that of the stocks that it began with.
            held = (inside[self._labels_in_force] & self.members).any(axis=1)
            inside = inside[self._labels_in_force[:-1].clip(self._labels_in_force[held.argmax()])]
            columns[sector] = (gains.sum(axis=1, where=inside), weights.sum(axis=1, where=inside))
        columns[INDEX] = (gains.sum(axis=1), weights.sum(axis=1))
        with np.errstate(invalid="ignore"):
            means = {name: gain / total for name, (gain, total) in columns.items()}
        return pd.DataFrame(means, self.days[1:])
