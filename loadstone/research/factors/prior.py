"""Each month's returns beside the estimates that were known as it began."""

from dataclasses import dataclass

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.membership import held_through
from loadstone.data.settings import Settings
from loadstone.data.window import Window
from loadstone.research.index.panel import Panel, rolling_panel
from loadstone.stats.least_squares import Floats


@dataclass(frozen=True, eq=False)
class Prior:
    """Tables are the months of a window by tickers, and NaN outside each month's members."""

    panel: Panel
    is_member: pd.DataFrame
    excess_returns: Floats

    def known(self, name: str) -> Floats:
        """An estimate at the end of the month before."""
        before = self.panel[name].reindex(self.is_member.index - 1)
        before = before.set_axis(self.is_member.index).reindex(columns=self.is_member.columns)
        return before.where(self.is_member).to_numpy()


def prior_estimates(
    dataset: Dataset, window: Window, fitted: Settings, is_capm: bool = False
) -> Prior:
    """``fitted`` says how to estimate, and ``window`` which months to test."""
    panel = rolling_panel(dataset, fitted, n_months=len(window.months) + 1, is_capm=is_capm)
    is_member = held_through(dataset, fitted).loc[window.months]
    excess = window.excess(dataset.monthly_returns, is_member.columns).where(is_member)
    return Prior(panel, is_member, excess.to_numpy())
