"""Lines that say again what other lines say: earlier dates, lots under a position, and totals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from loadstone.readers.dates import find_dates, is_date
from loadstone.readers.grid import Grid
from loadstone.readers.holdings.columns import AS_OF
from loadstone.readers.holdings.model import DOLLARS, SHARES, Entry, clean_symbol, is_ticker
from loadstone.readers.numbers import sizes
from loadstone.stats.least_squares import Floats, Mask

_MOST_TOTALS, _MOST_LOTS, _NEARLY_ALL = 1_000, 1_000, 0.98
# Tickers that also head a group of lines.
_HEADINGS = ("ALL", "TECH", "IT", "NET", "TOT", "SUB", "CORE", "FIN", "UTIL", "BOND", "US")
_OF_EVERYTHING = {"grand", "account", "portfolio", "market", "value"}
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
    is_plain = re.search("date|month|year|time", dated[0].date_name) and dated[0].unit != SHARES
    is_series = are_whole or (is_panel and is_plain) or re.match(AS_OF, dated[0].date_name)
    if not (is_series and all(map(is_date, weights.index))):
        remedy = "name that column Acquired if they are lots to add up, or else keep one date"
        raise grid.error(f"lists {grid.quote(n_dates.idxmax())} on several dates: {remedy}")
    written = lines.set_index("line")["date"].reindex(range(1, grid.height + 1), fill_value="")
    alone = replace(grid, columns=[pa.array(written.tolist())], labels=[])
    days = find_dates(alone, 0, np.arange(grid.height))
    latest = np.nanmax(days)
    grid.say(f"The file has {len(weights)} dates, and only the latest, {latest}, was read.")
    first = min(each.line for each in dated if days[each.line - 1] == latest)
    return [n for n in entries if days[n.line - 1] == latest or (not n.date and n.line > first)]


def counted_once(grid: Grid, entries: Sequence[Entry], signed: Floats) -> Mask:
    """Which lines to count. A total that is far exceeded shows a misreading."""
    # A position may stand above its lots or below them.
    found = _lots(entries, signed), _lots(entries[::-1], signed[::-1])[:, ::-1]
    sure, possible = max(found, key=lambda each: (each[0].sum(), each[1].sum()))
    is_label = np.array([not is_ticker(clean_symbol(n.symbol).split(" ")[0]) for n in entries])
    is_label |= np.isin([each.symbol.upper() for each in entries], _HEADINGS)
    is_apart = np.array([each.is_total or each.is_cash for each in entries])
    are_sums, may_be_sums = _subtotals(entries, np.where(sure, 0, signed), is_label, is_apart)
    is_undated = [not any(is_dated for _, is_dated in each.shape) for each in entries]
    may_be_sums |= possible & np.roll(possible, -1) & is_undated
    sure, possible = sure | are_sums, possible | (is_label & ~is_apart)
    # What only might repeat is left out if that, and nothing less, makes the totals agree.
    for left_out in (sure, sure | possible, sure):
        is_total, unmatched = _totals(grid, entries, np.where(left_out, 0, signed), left_out)
        if not unmatched:
            break
    if left_out.any():
        grid.say("Headings, subtotals and lots that repeat other lines were not counted.")
    if is_total.any() and not unmatched:
        grid.say("Total rows agree with the lines, and are not counted as holdings.")
    net = signed[is_counted := ~is_total & ~left_out].sum()
    problem = f"does not match the lines read, which come to {net:,.2f}: check that none is missing"
    problems = [f"The total on line {entries[n].line} {problem} or listed twice" for n in unmatched]
    if unmatched and net > 1.5 * np.abs(signed[is_total]).sum() > 0:
        raise grid.error(f"is misread. {problems[0]}")
    if not (is_total.any() or np.isclose(net, [1, 100], rtol=0.02).any()):
        doubt = "and the lines beside it could be a subtotal and its parts: check that"
        problems = [f"Line {n.line} {doubt}" for n in compress(entries, may_be_sums & is_counted)]
    for n in compress(entries, left_out & is_label & ~(sure | may_be_sums)):
        problems += [f"{grid.quote(n.symbol or n.name)} is outside the total, and is not modelled"]
    # Weights that are in proportion to the values show how large the whole is.
    weights = sizes([n.weight * (n.unit == DOLLARS) for n in compress(entries, is_counted)])
    weight, gross = np.nansum(weights), np.abs(signed[is_counted])
    whole = gross[weights >= 0].sum() * (100 if weight > 3 else 1) / (weight or np.inf)
    misses = np.abs(gross * (100 if weight > 3 else 1) - weights * whole)[weights >= 0]
    if gross.sum() < _NEARLY_ALL * whole and (misses < 0.005 * weight * whole).all():
        problems += [f"By the file's own weights, {gross.sum() / whole:.0%} of the whole was read"]
    grid.passed_over.extend(f"{problem}." for problem in problems)
    return is_counted


def _lots(entries: Sequence[Entry], values: Floats) -> Mask:
    """Lots that follow their position: a row of the sure ones, and a row of the possible."""
    found, end = np.zeros((2, len(entries)), dtype=bool), 0
    for start, first in enumerate(entries, start=1):
        if start > end and not (first.is_total or first.is_cash):
            lots = list(takewhile(partial(_may_be_lot, first), entries[start : start + _MOST_LOTS]))
            sums = np.cumsum(values[start : start + len(lots)])
            count = int(np.r_[False, abs(sums - values[start - 1]) < 1e-3 * abs(sums)].argmax())
            is_sure = all(n.shape != first.shape or n.symbol != first.symbol for n in lots[:count])
            found[int(not is_sure), start : start + count], end = True, start + (count or len(lots))
    return found


def _subtotals(entries: Sequence[Entry], values: Floats, is_label: Mask, is_apart: Mask) -> Mask:
    """Unlabelled sums of the run of lines above or below, or of all: the sure, and the possible."""
    is_sparse, is_total = np.array([(each.is_sparse, each.is_total) for each in entries]).T
    is_contract = np.array([bool(re.search(r"\d", each.symbol)) for each in entries])
    n_texts = np.array([len(each.shape) for each in entries])
    is_heading = is_sparse | (is_label & ~is_contract) | (n_texts < min(n_texts.max(), 2))
    runs, parts = np.cumsum(is_heading | is_apart), np.where(is_heading | is_apart, 0, values)
    sums, counts = (np.bincount(runs, each, runs[-1] + 2) for each in (parts, parts != 0))
    sums[-1], counts[-1] = sums.sum(), counts.sum()
    beside = np.array([runs, runs - 1, 0 * runs - 1])
    n_parts = (np.isclose(sums[beside], values, 1e-7, 0.015) * counts[beside]).max(axis=0)
    is_sum = is_heading & ~is_apart & (n_parts > 0)
    is_sum &= (n_parts[is_sum] > 1).any() | np.roll(is_contract, -1)
    # The lines of a 50/30/20 portfolio add up too, so one round amount proves nothing.
    is_sure = is_sum & (is_sparse | (is_sum.sum() > 1) | (values % 10 > 0) & (values > 1000))
    # Weights come to 100 without a bare heading, which is blank or sums the next few lines.
    running, is_over = np.cumsum(parts), is_label & ~is_apart & [not each.name for each in entries]
    is_over &= np.isin((running + values).round(6), running.round(6)) & (running < running[-1])
    is_sure |= is_over & np.isclose(values[~is_over & ~is_total].sum(), [1, 100], rtol=0.005).any()
    return np.array([is_sure, is_sum | (np.isclose(2 * parts, sums[-1]) & (counts[-1] > 3))])


def _may_be_lot(position: Entry, entry: Entry) -> bool:
    is_label = is_date(entry.symbol) or re.match(r"(?i)(tax )?lot\b\D*\d", entry.symbol)
    return bool(is_label or entry.symbol == position.symbol != "" or not entry.symbol + entry.name)


def _totals(grid: Grid, entries: Sequence[Entry], values: Floats, gone: Mask) -> tuple[Mask, list]:
    """Which lines are totals, and which equal no run of lines that ends or starts at them."""
    is_total, is_cash = np.array([(each.is_total, each.is_cash) for each in entries]).T & ~gone
    if is_total.sum() > _MOST_TOTALS:
        raise grid.error(f"has over {_MOST_TOTALS:,} total or unnamed lines")
    running, unmatched = np.cumsum(np.r_[0, np.where(is_total, 0, values)]), []
    is_apart, is_gap = is_total | is_cash, np.diff([each.line for each in entries]) > 1
    is_edge = np.r_[True, is_apart[:-1] | is_apart[1:] | is_gap, True]
    # The smallest first, since one with no label may prove to be a holding inside another.
    for position in sorted(np.flatnonzero(is_total).tolist(), key=lambda n: abs(values[n])):
        # A bare Total covers a whole section; Total equities may cover the end of one.
        words = set((entry := entries[position]).symbol.lower().split()) - _OF_EVERYTHING
        ends = running[is_edge] if len(words) < 2 else running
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
