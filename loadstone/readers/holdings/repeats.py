"""Lines that say again what other lines say: earlier dates, lots under a position, and totals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from loadstone.errors import UnreadableFileError
from loadstone.readers.dates import find_dates, is_date
from loadstone.readers.grid import Grid
from loadstone.readers.holdings.model import SHARES, Entry, clean_symbol, is_ticker
from loadstone.readers.numbers import sizes
from loadstone.stats.least_squares import Floats, Mask

_MOST_TOTALS = _MOST_BELOW = 1_000
_FUND_NAME = re.compile(r"\b(fund|fd|bond|index|idx|return|etf|trust|stock m|intl|se\b)", re.I)


def at_latest_date(grid: Grid, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Dates that differ only between holdings are those of prices or purchases, and all count."""
    dated = [each for each in entries if each.symbol and each.date and not each.is_total]
    if len({each.date for each in dated}) < 2:
        return entries
    lines = pd.DataFrame(dated).assign(weight=sizes([each.weight for each in dated]))
    weights = lines.groupby("date")["weight"].sum()
    are_whole = weights.between(90, 110).all() or weights.between(0.9, 1.1).all()
    n_dates = lines.groupby("symbol")["date"].nunique()
    if not are_whole and n_dates.max() == 1:
        grid.say("The lines have different dates, and all were counted.")
        return entries
    is_panel = len(n_dates) > 1 and (n_dates == len(weights)).mean() >= 0.5
    is_series = are_whole or (is_panel and dated[0].unit != SHARES) or dated[0].is_as_of
    if not (is_series and all(map(is_date, weights.index))):
        raise UnreadableFileError(
            f"{grid.name} lists {grid.quote(n_dates.idxmax())} on several dates: name that column "
            "Acquired if the lines are lots to add up, and otherwise keep only one date."
        )
    written = lines.set_index("line")["date"].reindex(range(1, grid.height + 1), fill_value="")
    alone = replace(grid, columns=[pa.array(written.tolist())], labels=[])
    days = find_dates(alone, 0, np.arange(grid.height))
    latest = np.nanmax(days)
    grid.say(f"The file has {len(weights)} dates, and only the latest, {latest}, was read.")
    first = min(each.line for each in dated if days[each.line - 1] == latest)
    return [n for n in entries if days[n.line - 1] == latest or (not n.date and n.line > first)]


def counted_once(grid: Grid, entries: Sequence[Entry], values: Floats) -> tuple[Mask, list[str]]:
    """Which lines to count, and warnings. A total that is far exceeded shows a misreading."""
    signed = np.nan_to_num(np.where([n.is_short for n in entries], -np.abs(values), values))
    sure, possible = _repeats(entries, signed)
    # What only might repeat is left out if that, and nothing less, makes the totals agree.
    for left_out in (sure, sure | possible, sure):
        is_total, unmatched = _totals(grid, entries, np.where(left_out, 0, signed), left_out)
        if not unmatched:
            break
    if left_out.any():
        grid.say("Lots and subtotals that repeat other lines were counted once.")
    if is_total.any() and not unmatched:
        grid.say("Total rows agree with the lines, and are not counted as holdings.")
    is_counted = ~is_total & ~left_out
    found = signed[is_counted].sum()
    warnings = [
        f"The total on line {entries[n].line} does not match the lines that were read, which come "
        f"to {found:,.2f} in all: check that none is missing or listed twice."
        for n in unmatched
    ]
    if unmatched and found > 1.5 * np.abs(signed[is_total]).sum() > 0:
        raise UnreadableFileError(f"{grid.name}: t{warnings[0][1:]}")
    return is_counted, warnings


def _repeats(entries: Sequence[Entry], values: Floats) -> tuple[Mask, Mask]:
    """Lots under their position and headings over their lines: the sure ones, and the possible."""
    sure, possible = np.zeros((2, len(entries)), dtype=bool)
    lots_end = 0
    for head, first in enumerate(entries):
        if head < lots_end or first.is_total or first.is_cash:
            continue
        below = entries[head + 1 : head + _MOST_BELOW]
        lots = list(takewhile(partial(_may_be_lot, first), below))
        parts = list(takewhile(lambda n: not n.lacks_shares, below)) if first.lacks_shares else []
        sums = np.cumsum(values[head + 1 : head + 1 + len(lots or parts)])
        count = int(np.r_[False, np.abs(sums - values[head]) < 1e-3 * np.abs(sums)].argmax())
        if count and lots:
            is_sure = all(n.detail > first.detail or n.symbol != first.symbol for n in lots[:count])
            (sure if is_sure else possible)[head + 1 : head + 1 + count] = True
        sure[head], lots_end = count and not lots, head + 1 + ((count or len(lots)) if lots else 0)
        possible[head] = not is_ticker(clean_symbol(first.symbol))
    return sure, possible


def _may_be_lot(position: Entry, entry: Entry) -> bool:
    is_label = is_date(entry.symbol) or re.match(r"(?i)(tax )?lot\b\D*\d", entry.symbol)
    return bool(
        is_label or entry.symbol == position.symbol != "" or not (entry.symbol or entry.name)
    )


def _totals(grid: Grid, entries: Sequence[Entry], values: Floats, gone: Mask) -> tuple[Mask, list]:
    """Which lines are totals, and which equal no run of lines that ends or starts at them."""
    is_total = np.array([each.is_total for each in entries], dtype=bool) & ~gone
    if is_total.sum() > _MOST_TOTALS:
        raise UnreadableFileError(f"{grid.name} has over {_MOST_TOTALS:,} total or unnamed lines.")
    running, unmatched = np.cumsum(np.r_[0, np.where(is_total, 0, values)]), []
    is_apart = is_total | np.array([each.is_cash for each in entries], dtype=bool)
    is_gap = np.diff([each.line for each in entries]) > 1
    is_edge = np.r_[True, is_apart[:-1] | is_apart[1:] | is_gap, True]
    for position in np.flatnonzero(is_total).tolist():
        entry = entries[position]
        # A bare Total covers a whole section; Total equities may cover the end of one.
        ends = running[is_edge] if len(entry.symbol.split()) < 2 else running
        sums = np.abs(np.r_[ends - running[position], running[-1]])
        # Every line is rounded, so their sum can be a little off.
        if np.isclose(sums, abs(values[position]), rtol=1e-3, atol=0).any():
            continue
        if not (entry.symbol or entry.name) or _FUND_NAME.search(f"{entry.symbol} {entry.name}"):
            is_total[position] = False
            running[position + 1 :] += values[position]
        elif entry.unit != SHARES:
            unmatched.append(position)
    return is_total, unmatched
