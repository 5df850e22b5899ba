"""Whether low "prices" in a user's file are really a yield or a rate, in percent."""

from contextlib import suppress

import numpy as np
import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.readers.dated import by_date
from loadstone.readers.french import HIGHEST_RATE
from loadstone.readers.history import History

_MOST_MONTHS, _FEWEST_MONTHS = 60, 12
# In percentage points: the spreads over bills, and a year's volatility, that bonds' yields keep to.
_LEAST_SPREAD, _MOST_SPREAD, _MOST_VOLATILITY = -1.5, 7, 1.6
# Correlations: of its level with the rate on bills, and of its changes with the stock market.
_LEAST_WITH_BILLS, _MOST_WITH_STOCKS = 0.3, 0.4


def sign_of_a_rate(file: History, factors: pd.DataFrame | None) -> str:
    """The evidence as a clause, or nothing. The file's own columns count before the market."""
    levels = file.values.iloc[:, 0].dropna()
    if file.kind != "prices" or file.options.kind or levels.max() > HIGHEST_RATE:
        return ""
    volume, high, low, close = (_beside(file, each) for each in ("volume", "high", "low", "close"))
    was_adjusted = file.is_adjusted and (abs(close / levels - 1) > 1e-3).any()
    if (volume > 0).mean() > 0.5 or was_adjusted or "nav" in file.series.label.lower():
        return ""
    if file.frequency == "daily" and (volume == 0).mean() > 0.5 and high.count():
        # A mutual fund has no volume either, but it has one price a day.
        has_range = ((high - low).tail(250) > 0).mean() > 0.5
        return "it is low and moves during the day, yet nothing is traded" if has_range else ""
    follows_bills = factors is not None and _follows_bills(levels, factors)
    return "it stays near the rate on Treasury bills, and follows it" if follows_bills else ""


def _beside(file: History, meaning: str) -> pd.Series:
    """Empty unless the file is one security's download, and has that column."""
    days, _, names = file.series.figures
    with suppress(UnreadableFileError):
        if len(names) == 1 and (table := file.series.beside(meaning)) is not None:
            return by_date(days, table, names).iloc[:, 0].groupby(level=0).last().dropna()
    return pd.Series(index=pd.DatetimeIndex([]), dtype=np.float64)


def _follows_bills(levels: pd.Series, factors: pd.DataFrame) -> bool:
    level = levels.groupby(levels.index.to_period("M")).last()
    table = factors[["rf", "mkt"]].assign(level=level, change=level.diff())
    table = table.dropna(subset=["rf", "change"]).tail(_MOST_MONTHS)
    if len(table) < _FEWEST_MONTHS:
        return False
    spread, correlation = table["level"] - 1200 * table["rf"], table.corr()
    return bool(
        _LEAST_SPREAD < spread.quantile(0.05) <= spread.quantile(0.95) < _MOST_SPREAD
        and table["change"].std() * 12**0.5 < _MOST_VOLATILITY
        and correlation.at["level", "rf"] > _LEAST_WITH_BILLS
        and correlation.fillna(0).at["change", "mkt"] < _MOST_WITH_STOCKS
    )
