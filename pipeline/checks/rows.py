"""One row for each finished trading day (or week, or month), holding only possible prices."""

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.stats.alignment import blank_columns
from loadstone.stats.least_squares import Mask
from loadstone.store.calendar import is_priced, last_finished_session, price_frequency, sessions
from pipeline.checks.events import Event, stretches

_CALENDAR_START = pd.Timestamp("1970-01-02")


def one_row_a_day(
    prices: pd.DataFrame, now: pd.Timestamp | None
) -> tuple[pd.DataFrame, list[Event]]:
    """On the exchange's finished sessions, unless ``now`` is None. One without prices is a gap.

    The table can be most of the memory in use, so it is copied once, and then repaired in place.
    """
    impossible, events = _impossible(prices)
    merged, repeats = _repeated_days(prices)
    days, frequency = prices.index.unique().sort_values(), None
    if now is not None:
        highest = _highest(prices)
        days, frequency = _finished_days(highest, now), price_frequency(highest)
    if frequency == "daily":
        open_days = _trading_days(days[0], days[-1])
        closed = _possible(prices[prices.index.isin(days.difference(open_days))])
        detail = "There were prices for days on which the exchange was closed."
        found = closed.groupby(level=0).count() > 0
        events += stretches(found, "not a trading day", "set aside", detail)
        days = _between_ends(open_days, open_days.isin(days))
    last = np.flatnonzero(~prices.index.duplicated(keep="last"))
    places = prices.index[last].get_indexer(days)
    copy = blank_columns(prices.shape[1], len(days))
    values = prices.to_numpy(np.float64).T.take(last[places], axis=1, out=copy, mode="clip").T
    values[places < 0] = np.nan
    values[days.isin(merged.index)] = merged[merged.index.isin(days)]
    values[:, impossible] = _possible(pd.DataFrame(values[:, impossible]))
    table = pd.DataFrame(values, days, prices.columns, copy=False)
    if frequency == "monthly":
        table = _on_month_ends(table)
        table = table.loc[_between_ends(table.index, is_priced(table))].copy()
    return table, [*events, *repeats]


def _possible(prices: pd.DataFrame) -> pd.DataFrame:
    return prices.where((prices > 0) & (prices < np.inf))


def _impossible(prices: pd.DataFrame) -> tuple[Mask, list[Event]]:
    """Which columns have such prices."""
    lowest, highest = (each.reduce(prices.to_numpy(), initial=1) for each in (np.fmin, np.fmax))
    suspects = prices.loc[:, is_suspect := (lowest <= 0) | (highest == np.inf)]
    found = suspects.notna() & _possible(suspects).isna()
    detail = "The price was zero, negative or infinite."
    return is_suspect, stretches(found, "impossible price", "set aside", detail)


def _repeated_days(prices: pd.DataFrame) -> tuple[pd.DataFrame, list[Event]]:
    """Each ticker's last price on the days that have several rows."""
    by_day = _possible(prices[prices.index.duplicated(keep=False)]).groupby(level=0)
    found = by_day.count() > 1
    found = found.loc[:, found.any()].reindex(prices.index.unique().sort_values(), fill_value=False)
    detail = "The day had more than one price."
    return by_day.last(), stretches(found, "duplicate rows", "kept the last", detail)


def _highest(prices: pd.DataFrame) -> pd.DataFrame:
    """Each row's highest finite price, which can stand for the whole table in questions of days."""
    highest = np.fmax.reduce(prices.to_numpy(np.float64), axis=1, initial=np.nan)
    highest[highest == np.inf] = _possible(prices[highest == np.inf]).max(axis=1)
    return pd.DataFrame({"highest": highest}, prices.index)


def _finished_days(prices: pd.DataFrame, now: pd.Timestamp) -> pd.DatetimeIndex:
    """Those with a possible price."""
    days = prices.index[(prices > 0).any(axis=1)].unique().sort_values()
    return _between_ends(days, days <= last_finished_session(now))


def _between_ends(days: pd.DatetimeIndex, is_kept: Mask) -> pd.DatetimeIndex:
    if not len(kept := np.flatnonzero(is_kept)):
        raise MissingDataError("There are no prices for any finished trading day.")
    return days[kept[0] : kept[-1] + 1]


def _trading_days(first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    # Holidays before the calendar starts are unknown, and show as gaps.
    early = pd.bdate_range(first, min(last, _CALENDAR_START), unit="us", name="date")
    return early.union(sessions(first, last))


def _on_month_ends(prices: pd.DataFrame) -> pd.DataFrame:
    """A last row from before its month's last session was saved while that month was running."""
    by_month = prices.groupby(prices.index.to_period("M")).last()
    days = _trading_days(by_month.index[0].start_time, by_month.index[-1].end_time)
    ends = days.to_series().groupby(days.to_period("M")).last()
    stamped = by_month.reindex(ends.index).set_axis(pd.DatetimeIndex(ends, name="date"))
    return stamped.loc[: prices.index[-1]]
