"""What each table of a file is: positions, or trades and sections that only look like them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from loadstone.readers.dates import is_date
from loadstone.readers.grid import Grid
from loadstone.readers.headers import check_not_split, key
from loadstone.readers.holdings.columns import AT_MARKET, Columns, header_columns, settled
from loadstone.readers.holdings.model import CASH, DOLLARS, PERCENT, SHARES, Entry, is_cash
from loadstone.readers.holdings.row import cells_of, entry_of, is_continued
from loadstone.readers.numbers import currency_code, currency_in, is_missing, is_number

_Rows = list[list[str]]
_MOST_TEXT_CELLS, _AMOUNTS = 10_000, {DOLLARS, PERCENT, SHARES, "part"}
_DEAL = re.compile(r"(?i)(you |market |limit )?(buy|sell|bought|sold|bot|sld|purchase|sale)\b")
_EVENT = re.compile(r"(?i)(b|buy|sell|bought|sold|purchase|sale|(ver)?kauf|achat|vente|dividend)$")
_OPINION = re.compile(r"(?i)rating|recomm|signal|analyst|consensus|view|strateg|style|categ|class")
_NOT_POSITIONS = re.compile(
    r"(?i)(recent |open |account )?(trades?|transactions?|orders?|activity|dividends|transfers|"
    r"watch ?list|closed|reali[sz]ed|change in)( (history|positions|gains?|accruals|and).*)?$"
)
_IN_CURRENCY = re.compile(r"(?i)(?:currency:?|(?:value|amount)s? (?:are )?in) (\w+)")
_SCALES = {10**6: r"(?i)million|[$(]mm?\)", 1000: r"(?i)000|thousands"}
_ANY_DAY = {"format": "mixed", "errors": "coerce", "utc": True}
_NO_LONGER_HELD = re.compile(r"(?i)(closed|sold|exited|liquidated)( out)?$")
_CASH_BALANCE = re.compile(r"(?i)(total |ending )?cash( balance| (&|and) [a-z ]+)?:?")


class _Table:
    def __init__(self, start: int, columns: Columns, above: _Rows, rows: _Rows) -> None:
        header, *body = rows
        words = list(filter(None, next((row for row in above[::-1] if any(row)), [])))
        self.title = "" if len(words) > 2 else ": ".join(words)[:200]
        # A statement may open each row with the name of its section.
        for n in (n for n, name in enumerate(header[:2]) if body and name and body[0][n] == name):
            body = [row if row[n] == header[n] else [""] * len(row) for row in body]
            self.title = header[n]
        if "fund" in columns and 2 * len({n[columns["fund"]] for n in body}) > sum(map(any, body)):
            columns = columns if "ticker" in columns else {"ticker": columns.pop("fund"), **columns}
        self.start, self.columns, self.header, self.body = start, columns, header, body

    @property
    def amounts(self) -> set[str]:
        """An export may name a kind of amount and leave it blank throughout."""
        named = {each: n for each, n in self.columns.items() if each in _AMOUNTS}
        return {each for each, n in named.items() if any(is_number(row[n]) for row in self.body)}

    @property
    def is_trades(self) -> bool:
        """Unlike a list of lots, which has dates and buys too, it does not value them today."""
        named, is_dated = self.columns, "date" in self.columns
        worded = [named[n] for n in ("type", "class", *["side", "name"] * is_dated) if n in named]
        has_deals = any(_DEAL.match(row[n]) for row in self.body for n in worded)
        is_valued = PERCENT in named or any(map(AT_MARKET.search, self.header))
        # Under any headers, a log has a day and what happened on most of its lines.
        facts = [n for n, name in enumerate(self.header) if not _OPINION.search(name)]
        lines = [[row[n] for n in facts if not is_number(row[n])] for row in self.body[:200]]
        logged = [any(map(_EVENT.match, n)) and any(map(is_date, n)) for n in lines if any(n)]
        if _NOT_POSITIONS.match(self.title) or (2 * sum(logged) > len(logged) and not is_valued):
            return True
        if is_dated and (has_deals or {"trade", DOLLARS} <= named.keys() or "bare" in named):
            return has_deals or "trade" in named or "ticker" not in named
        return (has_deals or "trade" in named) and not is_valued


def find_headers(grid: Grid, rows: list[list[str]]) -> dict[int, Columns]:
    """By row: each header's columns."""
    headers, n_cells = {}, 0
    for number, row in enumerate(rows):
        if not any(is_number(cell) for cell in row if cell):
            n_cells += sum(map(bool, row))
            if n_cells > _MOST_TEXT_CELLS:
                raise grid.error(f"passes the limit of {_MOST_TEXT_CELLS:,} cells in rows of text")
            if found := any(row) and header_columns(row):
                headers[number] = found
            elif headers and not any(rows[number - 1]) and _is_over(*rows[number : number + 2]):
                headers[number] = {}
    return headers


def _is_over(names: list[str], row: Sequence[str] = ()) -> bool:
    """Whether unknown words head a table, unlike a section's title or a holding with no amount."""
    words = [name for name in names if not (is_missing(name) or name.isupper())]
    return len(words) >= max(3, sum(map(bool, row)), sum(map(bool, names)))


def table_entries(grid: Grid, rows: list[list[str]], headers: dict[int, Columns]) -> list[Entry]:
    spans = pairwise([*headers, len(rows)])
    tables = [_Table(n, headers[n], rows[max(n - 3, 0) : n], rows[n:end]) for n, end in spans]
    read = _of_positions(grid, tables)
    notes = " ".join(" ".join(row)[:200] for row in rows if sum(map(bool, row)) in (1, 2))
    codes = set(map(currency_in, _IN_CURRENCY.findall(notes))) - {""}
    currency = codes.pop() if len(codes) == 1 else ""
    entries: list[Entry] = []
    lines = {table.start: list(_entries(grid, table, currency)) for table in read}
    main = max(read, key=lambda table: len(lines[table.start]))
    for table in tables:
        own, known = lines.get(table.start, []), [*entries, *lines[main.start]]
        is_retold = {each.symbol for each in known} >= {each.symbol for each in own}
        if table in read and (table.columns == main.columns or not is_retold):
            entries += own
        elif table.body:
            is_other_money = {each.amount for each in own} - {each.amount for each in known}
            tell = grid.passed_over.append if is_other_money else grid.say
            tell(f"The table at line {table.start + 1} was not read as holdings.")
    # A money-market fund is no sign that the account's own cash is listed.
    cash = (n.is_cash or (is_cash(n.symbol, n.name) and "XX" not in n.symbol) for n in entries)
    if not any(cash) and any(each.unit == DOLLARS or each.price for each in entries):
        above = _Table(-1, {}, [], [[], *rows[: tables[0].start]])
        entries += [each for t in (above, *tables) if t not in read for each in _cash(t)][:1]
        if not entries[-1].is_cash and any("cash" in table.columns for table in tables):
            grid.passed_over.append("A column of cash was not counted: give the cash its own line.")
    return entries


def _of_positions(grid: Grid, tables: list[_Table]) -> list[_Table]:
    if not (listed := [t for t in tables if t.columns.keys() & {"ticker", "name", "isin"}]):
        raise grid.error("has no table of positions, with a column named Symbol or Ticker")
    if not (held := [table for table in listed if not table.is_trades]):
        raise grid.error("is a list of trades, and not of what is held now: export the positions")
    # Beside tables of positions, one with no amount of its own describes them or their history.
    held = [table for table in held if table.amounts] or held
    # Weights with no tickers, after a table of values, divide up the same money or a rest of it.
    is_valued = DOLLARS in held[0].columns
    return [t for t in held if not is_valued or t.columns.keys() & {DOLLARS, SHARES, "ticker"}]


def _entries(grid: Grid, table: _Table, currency: str) -> Iterator[Entry]:
    """Its lines, in the scale and the currency that its header or its title states."""
    check_not_split(grid, [table.header], table.start + 1 + np.arange(len(table.body)))
    unused = _AMOUNTS - (table.amounts or _AMOUNTS) | {"cash"}
    # An exposure marks a contract only where other lines have a value.
    unused |= set() if DOLLARS in table.columns else {"exposure"}
    named = {meaning: n for meaning, n in table.columns.items() if meaning not in unused}
    columns = settled(grid, named, table.header, table.body)
    codes = {currency_code(row[columns["currency"]]) for row in table.body if "currency" in columns}
    # One currency throughout is the account's; several are those that the holdings trade in.
    if len(codes - {""}) > bool(columns.keys() & {DOLLARS, PERCENT, "price", "bare", "part"}):
        columns.setdefault("local", columns["currency"])
    amounts = table.header[columns.get(DOLLARS, columns.get("price", columns.get("bare", 0)))]
    scale = next((n for n, words in _SCALES.items() if re.search(words, amounts)), 1)
    # Other countries write $ too.
    is_usd = "($)" in amounts and not any(code.endswith("D") for code in codes - {"USD"})
    stated = currency_in(amounts) or "USD" * (is_usd or "base" in amounts.lower())
    stated = stated or currency_in(" ".join(_IN_CURRENCY.findall(table.title))) or currency
    for entry in _lines(grid, table, columns):
        own = "" if stated and entry.unit == DOLLARS else entry.currency
        yield replace(entry, scale=scale if entry.unit == DOLLARS else 1, currency=own or stated)


def _lines(grid: Grid, table: _Table, columns: Columns) -> Iterator[Entry]:
    is_wallet = re.fullmatch("(?i)(coin|token)s?|crypto.*", table.header[0])
    title = "crypto" if is_wallet else table.title
    owners = [n for n, name in enumerate(table.header) if key(name) == "accountname"]
    accounts = {key(row[n]) for row in table.body for n in owners} - {"", "cash"}
    header, *lines = (cells_of(row, columns) for row in (table.header, *table.body))
    has_whole_rows = any({"ticker", SHARES} <= cells.keys() for cells in lines)
    for at, (row, cells) in enumerate(zip(table.body, lines, strict=True)):
        line, below = table.start + 2 + at, next(filter(None, lines[at + 1 : at + 4]), {})
        exit_day = is_date(status := cells.get("status", "")) and pd.to_datetime(status, **_ANY_DAY)
        if _NO_LONGER_HELD.match(status) or (exit_day and not exit_day > pd.Timestamp.now("UTC")):
            grid.say("Positions that the file shows as closed were left out.")
        elif is_continued(cells, below) and ("price" in below or not has_whole_rows):
            grid.say("A ticker with its amounts on the next row was read as one position.")
            below |= {"name": below.get("ticker", "")} | cells | below | {"ticker": cells["ticker"]}
        elif not (entry := entry_of(line, row, cells, header, title)):
            filled = [cell for cell in row if cell]
            title = ": ".join(filled)[:200] if len(filled) in (1, 2) else title
        elif not entry.symbol and key(entry.name) in accounts - {key(row[n]) for n in owners}:
            grid.say(f"Line {line} stands for an account whose own lines are counted instead.")
        else:
            yield entry


def _cash(table: _Table) -> Iterator[Entry]:
    """A statement gives the cash in its summary, and not among the positions."""
    for line, row in enumerate(table.body, start=table.start + 2):
        amounts = [row[table.columns[DOLLARS]]] if DOLLARS in table.columns else row
        amounts = [cell for cell in amounts if is_number(cell)]
        if len(amounts) == 1 and any(map(_CASH_BALANCE.fullmatch, row)) and not table.is_trades:
            yield Entry(line, CASH, amount=amounts[0], unit=DOLLARS, is_cash=True)
