"""What the market shows about a user's prices: splits never applied, and dates one period off."""

import numpy as np
import pandas as pd

from loadstone.stats.breaks import DESCRIPTIONS, POSSIBLE_SPLIT, find_breaks, periods_late
from loadstone.stats.sampling import day_numbers, sampling_of
from loadstone.store.market_data import FALSE_MOVE, LARGE_MOVE, MarketData
from pipeline.checks.corrections import Correction, correct
from pipeline.checks.events import Event

_FEWEST_FOR_A_MEDIAN = 5
_RECENT = 756
# A stock's true falls often look like 3-for-2 splits, so those are not even marked.
_MARKED = np.log(1.8)


class MarketPath:
    """The market's return between any two of a table's dates: French's, or its own median."""

    def __init__(self, data: MarketData, prices: pd.DataFrame) -> None:
        monthly = (data.factors_monthly["mkt"] + data.factors_monthly["rf"]).dropna()
        self._months = prices.index.to_period("M")
        self._by_month = (1 + monthly).cumprod().reindex(self._months).to_numpy()
        level = pd.Series(np.nan, prices.index)
        if (daily := data.factors_daily) is not None:
            level = (1 + daily["mkt"] + daily["rf"]).cumprod().reindex(prices.index)
        steps = level.pct_change()
        rows = np.flatnonzero(steps.isna())[1:]
        own = prices.iloc[rows] / prices.iloc[rows - 1].to_numpy() - 1
        own = own.dropna(thresh=_FEWEST_FOR_A_MEDIAN)
        self._by_row = (1 + steps.fillna(own.median(axis=1)).fillna(0)).cumprod().to_numpy()
        self._days = day_numbers(prices.index)

    def beside(self, own: pd.Series) -> tuple[np.ndarray, np.ndarray, str]:
        """The returns of prices without gaps, the market's over the same spans, and how often."""
        frequency, rows = sampling_of(own.index), self._days.searchsorted(day_numbers(own.index))
        level = (self._by_month if frequency == "monthly" else self._by_row)[rows]
        prices = own.to_numpy()
        return prices[1:] / prices[:-1] - 1, level[1:] / level[:-1] - 1, frequency


def redated(prices: pd.DataFrame, market: MarketPath) -> tuple[pd.DataFrame, list[Event]]:
    """Where many series are clearly a period off, so are those that merely lean the same way."""
    pairs = {}
    for ticker, column in zip(prices.columns, prices.to_numpy().T, strict=True):
        recent = np.flatnonzero(~np.isnan(column))[-_RECENT:]
        pairs[ticker] = market.beside(pd.Series(column[recent], prices.index[recent]))[:2]
    found = {ticker: periods_late(*pair) for ticker, pair in pairs.items()}
    if 4 * abs(lean := sum(found.values())) >= len(found):
        found = {t: found[t] or periods_late(*pairs[t], suspected=np.sign(lean)) for t in pairs}
    events = []
    for ticker, late in found.items():
        if late:
            own = prices[ticker].dropna()
            prices = prices.assign(**{ticker: own.shift(-late)})
            detail = (
                f"Its returns followed the market's one period {'late' if late > 0 else 'early'}."
            )
            events.append(
                Event(ticker, own.index[0], own.index[-1], "shifted dates", "repaired", detail)
            )
    return prices, events


def without_breaks(
    own: pd.Series, market: MarketPath, settled: set
) -> tuple[pd.Series, list[Event]]:
    """Of prices without gaps. A date that a correction has ``settled`` is left alone."""
    false, marked = [], []
    for each in find_breaks(*market.beside(own)):
        day, cause = own.index[each.position + 1], f"It {DESCRIPTIONS[each.kind]}."
        if day in settled:
            continue
        if each.is_false:
            false.append(Correction(str(own.name), day, FALSE_MOVE, None, cause))
        elif each.kind == POSSIBLE_SPLIT and abs(np.log1p(each.size)) > _MARKED:
            detail = f"The price moved {each.size:+.0%}. {cause}"
            marked.append(Event(str(own.name), day, None, LARGE_MOVE, "kept and marked", detail))
    own, events = correct(own, false) if false else (own, [])
    return own, events + marked
