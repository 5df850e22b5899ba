"""From lines as written to holdings: numbers, units, currencies and cash."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa

from loadstone.data.symbols import coins_among
from loadstone.errors import UnreadableFileError
from loadstone.readers.grid import HIDDEN, Grid
from loadstone.readers.holdings import model
from loadstone.readers.holdings.columns import ISIN
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, Entry, Holding, Holdings
from loadstone.readers.holdings.repeats import at_latest_date, counted_once
from loadstone.readers.numbers import CURRENCY, currency_in, parse_numbers
from loadstone.readers.options import AmbiguousFileError
from loadstone.stats.least_squares import Floats

_STATED = {"weights": PERCENT, "values": DOLLARS, "shares": SHARES}
_DESCRIBED = {PERCENT: "weights", SHARES: "share counts"}
_LARGEST = 1e15
_LOAN = re.compile(r"(?i)margin (loan|debit)")
_FOREIGN_SYMBOL = re.compile(r"[A-Z]{7,}|[a-z]{7,}|\d{4}")


def holdings_of(grid: Grid, entries: Sequence[Entry]) -> Holdings:
    grid.limits.check_shape(grid.name, len(entries), 1)
    if not entries:
        raise grid.error("lists no holdings")
    coins = coins_among({(model.clean_symbol(each.symbol), each.name) for each in entries})
    entries = at_latest_date(grid, [_identified(each, coins) for each in entries])
    _check_symbols(grid, [each.symbol for each in entries if not (each.is_cash or each.is_total)])
    values = _numbers(grid, entries, [each.amount for each in entries])
    values = np.where([each.is_short for each in entries], -np.abs(values), values)
    is_counted = counted_once(grid, entries, np.nan_to_num(values))
    entries, values = list(compress(entries, is_counted)), values[is_counted]
    if not entries:
        raise grid.error("lists only totals, and no holdings")
    if np.isnan(values).all():
        grid.say("No amounts were given, so each ticker has the same weight.")
        entries = list({model.clean_symbol(n.symbol) or n.name: n for n in entries}.values())
        values = np.array([-100 if each.is_short else 100 for each in entries]) / len(entries)
        units = [PERCENT] * len(entries)
    else:
        units = _units(grid, entries, values)
        values = _in_percent(grid, entries, values) if PERCENT in units else values
        prices = _numbers(grid, entries, [each.price for each in entries])
        values = values * np.where(prices > 0, prices, [each.scale for each in entries])
        units = [DOLLARS if price > 0 else unit for price, unit in zip(prices, units, strict=True)]
        currency = _currency(grid, entries, units)
        units = [currency if unit == DOLLARS else unit for unit in units]
        kinds = " and ".join(_DESCRIBED.get(n, f"values in {n}") for n in dict.fromkeys(units))
        grid.say(f"Amounts are {kinds}." + " Shares are at the file's prices." * any(prices > 0))
    positions = _merged(grid, zip(entries, values.tolist(), units, strict=True))
    held = [each.value or 0 for each in positions if not each.is_cash]
    summary = f"Read {len(held):,} holding{'s' * (len(held) != 1)}"
    summary += f", {n_short:,} of them short" if (n_short := sum(n < 0 for n in held)) else ""
    summary += ", and cash" * (len(held) < len(positions))
    return Holdings(positions, (f"{summary}.", *grid.understood), tuple(grid.passed_over[:20]))


def _identified(entry: Entry, coins: set[tuple[str, str]]) -> Entry:
    if entry.is_cash or model.is_cash(entry.symbol[:200], entry.name[:200]):
        return replace(entry, is_cash=True, is_short=bool(_LOAN.match(entry.symbol or entry.name)))
    is_coin = (symbol := model.clean_symbol(entry.symbol), entry.name) in coins
    return replace(entry, symbol=f"{symbol} cryptoasset") if is_coin else entry


def _check_symbols(grid: Grid, symbols: list[str]) -> None:
    tickers = [each for each in symbols if model.is_ticker(model.clean_symbol(each.split(" ")[0]))]
    for kind, pattern in {"ISINs": ISIN, "CUSIPs": r"\d{3}\w{5}\d"}.items():
        if not tickers and any(re.fullmatch(pattern, each) for each in symbols):
            raise grid.error(f"has {kind} and no tickers: add them")
    if sum(map(bool, map(_FOREIGN_SYMBOL.fullmatch, symbols))) > len(symbols) / 2 > 1:
        raise grid.error("has mostly symbols that are not American tickers")


def _where(grid: Grid, entry: Entry, text: str = "") -> str:
    quoted = grid.quote(text or entry.amount)
    return f"{grid.name}, line {entry.line}: {'the number' if HIDDEN in quoted else quoted}"


def _numbers(grid: Grid, entries: Sequence[Entry], texts: list[str]) -> Floats:
    cells = pa.array(texts, pa.string())
    values = parse_numbers(grid, cells, lambda n: _where(grid, entries[n], texts[n]))
    for n in np.flatnonzero(np.abs(values) > _LARGEST)[:1]:
        raise UnreadableFileError(f"{_where(grid, entries[n], texts[n])} is not an amount.")
    return values


def _currency(grid: Grid, entries: Sequence[Entry], units: list[str]) -> str:
    """The one currency of all the money, as a unit."""
    money = [each for each, unit in zip(entries, units, strict=True) if unit == DOLLARS]
    codes = {currency_in(each.amount + each.price) or each.currency for each in money} - {""}
    has_sign = any("$" in each.amount + each.price for each in money)
    if SHARES in units or (has_sign and not any(code.endswith("D") for code in codes)):
        codes.add("USD")
    if len(codes) > 1:
        remedy = "convert the values to dollars, and name their column Value (USD)"
        raise grid.error(f"has several currencies ({', '.join(sorted(codes))}): {remedy}")
    return next(iter(codes - {"USD"}), DOLLARS)


def _units(grid: Grid, entries: Sequence[Entry], values: Floats) -> list[str]:
    """A sign or a word settles a number's unit; a bare number follows the others."""
    units = [DOLLARS if re.search(CURRENCY, each.amount) else each.unit for each in entries]
    units = [PERCENT if "%" in n.amount else unit for n, unit in zip(entries, units, strict=True)]
    is_given = ~np.isnan(values)
    held = [n for n, each in enumerate(entries) if is_given[n] and not each.is_cash]
    seen = {units[n] for n in held if units[n]}
    bare = _STATED.get(grid.options.amounts or "") or (next(iter(seen)) if len(seen) == 1 else None)
    if bare is None and (unsettled := [n for n in held if units[n] is None]):
        is_fractions = abs(np.nansum(values) - 1) < 0.005 and np.nanmax(np.abs(values)) < 2
        if any(units) or not is_fractions:
            where = _where(grid, entries[unsettled[0]])
            raise AmbiguousFileError(f"{where} could be a weight, a value or shares", "amounts")
        bare = PERCENT
    usual = [(is_given[n] and unit) or bare or DOLLARS for n, unit in enumerate(units)]
    settled = [DOLLARS if u == SHARES and entries[n].is_cash else u for n, u in enumerate(usual)]
    if PERCENT in settled and len(set(settled)) > 1:
        odd = next(each for each, unit in zip(entries, settled, strict=True) if unit != settled[0])
        remedy = "give every line as a weight, or none"
        raise grid.error(f"mixes weights with dollars or shares: {remedy}", odd.line)
    return settled


def _in_percent(grid: Grid, entries: Sequence[Entry], values: Floats) -> Floats:
    is_bare = np.array(["%" not in each.amount for each in entries]) & ~np.isnan(values)
    if not is_bare.any():
        return values
    if (unit := grid.options.unit) is None:
        readings = {"percent": values, "decimal": np.where(is_bare, 100 * values, values)}
        whole = [name for name, each in readings.items() if abs(np.nansum(each) - 100) <= 2]
        credible = whole or [n for n, each in readings.items() if 20 <= np.nansum(abs(each)) <= 400]
        if len(credible) != 1:
            where = _where(grid, entries[int(is_bare.argmax())])
            raise AmbiguousFileError(f"{where} could be percent or decimal", "unit")
        unit = credible[0]
    grid.say("Weights are in percent." if unit == "percent" else "Weights are decimals.")
    return np.where(is_bare & (unit == "decimal"), 100 * values, values)


def _merged(grid: Grid, lines: Iterable[tuple[Entry, float, str]]) -> tuple[Holding, ...]:
    merged: dict[tuple, Holding] = {}
    for entry, value, unit in lines:
        ticker, name = model.clean_symbol(entry.symbol), model.tidy(entry.name)
        if entry.is_cash and (ticker or name).upper() != model.CASH:
            grid.say(f"{ticker or name} counts as cash.")
        ticker, name = (model.CASH, "Cash") if entry.is_cash else (ticker, name)
        name = name or ("" if ticker else f"Line {entry.line}")
        key = (ticker or name, unit, entry.is_cash, np.isnan(value), name.upper())
        if (earlier := merged.get(key)) and earlier.value is not None:
            name, value = earlier.name, earlier.value + value
            grid.say(f"{'Lines of cash' if entry.is_cash else 'Repeated symbols'} were added up.")
        merged[key] = Holding(ticker, name, None if np.isnan(value) else value, unit)
    return tuple(merged.values())
