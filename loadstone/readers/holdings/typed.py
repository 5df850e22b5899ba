"""Holdings with no header: ``AAPL 40%``, ``AAPL, 10 shares``, ``short TSLA $2,000``, or tickers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from loadstone.readers.grid import Grid, plain
from loadstone.readers.headers import TOTAL
from loadstone.readers.holdings import model
from loadstone.readers.holdings.columns import header_columns
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, Entry, is_ticker
from loadstone.readers.numbers import CURRENCY, is_missing, is_number

_WORDS = rf"(?P<{SHARES}>shares?|shs?|units?)|(?P<{DOLLARS}>dollars?)|(?P<{PERCENT}>percent|pct)"
_UNIT = rf"(?: ?(?:{_WORDS})\b\.?)?"
# Money, as in NVDA 300k or 1.5m in KO. But 3M is a company, and a 401k is an account.
_SHORTHAND = r"(?<![\w.,])(?!3M|401[kK])(?=[\d.]+[kKmM](?: *$| *[,;]| (?:in |of )?[A-Z.]+\b(?!-)))"
_AMOUNT = re.compile(
    rf"(?i)(?<![\w./-])([-+−(]?(?:{CURRENCY} ?(?![\d.]+ ?(?:%|sh)))?[-−(]?\.?\d"
    rf"(?:[\d.,]{{0,30}}\d)?(?:e[-+]?\d+)?(?: ?(?:%|{CURRENCY}))?\)?){_UNIT}(?=$|[\s,;]|\.(?!\w))"
)
_CELL = re.compile(rf"(.{{0,60}}?){_UNIT}", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) +(?=[A-Za-z$])")
_FILLER = re.compile(r"\b(?:short|long)\b|^(?:of|in|and|x) | (?:and|x)$", re.IGNORECASE)
_LIKE_A_HOLDING = re.compile(r"(?i:long |short )?([A-Z]{2,5}\b|\S+ \S*\d\S*$)|.*(\$\d|\d%)")
_ACCOUNT = re.compile(r"(?i)\b(account|acct|ira|roth|401k|brokerage|individual|joint|portfolio)\b")
_REST = "(?:and )?(?:the )?(rest|remainder)"
_REST_IN_CASH = re.compile(rf"(?i)\b({_REST}(?: in| is|:)? cash|cash:? (?:for )?{_REST})\b")
_LONGEST_LINE, _MOST_WORDS = 20_000, 25_000

Amount = tuple[str, str | None]
"""A number as written, and the unit that a word beside it gives."""


def spelled_out(text: str) -> str:
    return model.in_full(re.sub(_SHORTHAND, "$", model.in_full(text)))


def written_amount(cell: str) -> Amount | None:
    found = _CELL.fullmatch(cell.strip())
    return (found[1], found.lastgroup) if found and is_number(found[1]) else None


def typed_entries(grid: Grid) -> Iterator[Entry]:
    # Untrimmed, because a space after a comma is what tells a list from a number.
    cells = [column.cast("string").fill_null("").to_pylist() for column in grid.columns]
    rows = grid.labels + [list(row) for row in zip(*cells, strict=True)]
    n_words = len(re.split(r"[\s,;:=]+", " ".join(map(" ".join, rows)), maxsplit=_MOST_WORDS))
    if n_words > _MOST_WORDS:
        raise grid.error(f"has no header, and more than the limit of {_MOST_WORDS:,} words")
    lines = {number: _pieces(grid, number, row) for number, row in enumerate(rows, start=1)}
    with_amounts = [n for n, each in lines.items() if any(isinstance(p, tuple) for p in each)]
    unit, is_short = None, False
    for number, pieces in lines.items():
        words = [piece for piece in pieces if isinstance(piece, str)]
        if len(words) < len(pieces):
            for entry in _paired(grid, number, pieces):
                yield replace(entry, unit=entry.unit or unit, is_short=entry.is_short or is_short)
        elif model.says_short(title := re.sub("(?i)long", "short", " ".join(words)[:200])):
            is_short = title == " ".join(words)
        elif header := header_columns(" ".join(words).split()):
            unit = next((each for each in (DOLLARS, PERCENT, SHARES) if each in header), None)
        elif (symbols := _symbols(words, number < min(with_amounts[:1] or [0]))) is not None:
            yield from (Entry(number, symbol, is_short=is_short) for symbol in symbols)
        elif _LIKE_A_HOLDING.match(" ".join(words)[:200]) and not _ACCOUNT.search(words[0]):
            example = "is not a ticker with an amount such as 40%, $2,000 or 10 shares"
            raise grid.error(f"has {grid.quote(' '.join(words))}, which {example}", number)
        else:
            grid.say(f"Line {number} was taken for a title or a note.")


def _pieces(grid: Grid, number: int, row: Sequence[str]) -> list[str | Amount]:
    """The line's labels and amounts, in order."""
    if sum(map(len, row)) > _LONGEST_LINE:
        raise grid.error(f"is longer than the limit of {_LONGEST_LINE:,} characters", number)
    cells = [_REST_IN_CASH.sub("", plain(cell).replace("\u200b", "")) for cell in row]
    if rest := re.search(rf"(?i)(?:^|[,;%] *){_REST}\b", ",".join(cells)):
        raise grid.error(f"needs an amount, since only cash can be the {rest[1]}", number)
    filled = [spelled_out(cell.strip()) for cell in cells if not is_missing(cell.strip())]
    if not filled or filled[0].startswith(("#", "```", "sep=")):
        return []
    line = _BULLET.sub("", spelled_out(",".join(cells)).strip(", "))
    if _ACCOUNT.search(filled[0]) and len(filled) <= 2 and not re.search(r"[$%]|\d[.,]\d", line):
        # The number on such a line is the account's, or a year.
        return [" ".join(filled)] * (len(line.split()) > 1 or len(filled) > 1)
    is_prose = grid.separator == "," and not any("," in cell for cell in cells)
    if is_prose and (_AMOUNT.search(spelled_out(cells[0])) or re.match(r"[^,]*, ", line)):
        filled = [line]
    if len(filled) > 1 and any(map(written_amount, filled)):
        return [written_amount(cell) or cell for cell in filled]
    pieces: list[str | Amount] = []
    for text in (_BULLET.sub("", cell) for cell in filled):
        position = 0
        for found in _AMOUNT.finditer(text):
            labels = _labels(text[position : found.start()])
            while len(labels) > 1 and all(map(is_ticker, labels)):
                pieces += [labels.pop(0), ("", None)]
            pieces += [*labels, (found[1], found.lastgroup)]
            position = found.end()
        pieces += _labels(text[position:])
    return pieces


def _labels(text: str) -> list[str]:
    return [label for part in re.split("[,;]", text) if (label := part.strip(" \t:=-–."))]


def _symbols(words: list[str], may_be_title: bool) -> list[str] | None:
    """The tickers on a line with no number, or None for a line of prose."""
    parts = [[label] if is_ticker(model.clean_symbol(label)) else label.split() for label in words]
    for label, own in zip(words, parts, strict=True):
        are_tickers = all(map(is_ticker, map(model.clean_symbol, own)))
        if not (are_tickers and (label.isupper() or label.islower())) and (may_be_title or own[1:]):
            return None
    return [symbol for own in parts for symbol in own]


def _paired(grid: Grid, number: int, pieces: list[str | Amount]) -> Iterator[Entry]:
    """Each amount with the labels before it, or after it if the line opens with a number."""
    sides = [piece for piece in pieces if isinstance(piece, str) and not _FILLER.sub("", piece)]
    amounts = [piece for piece in pieces if isinstance(piece, tuple)]
    edges = [-1, *(n for n, piece in enumerate(pieces) if isinstance(piece, tuple)), len(pieces)]
    groups = [list(map(str, pieces[start + 1 : end])) for start, end in pairwise(edges)]
    if len(amounts) == 1 and sides:
        groups = [groups[0] + groups[1], []]
    groups, left_over = (groups[:-1], groups[-1]) if groups[0] else (groups[1:], [])
    if not all(groups):
        remedy = "give one amount for each ticker, or add a header such as Ticker, Shares, Value"
        raise grid.error(f"has a number with no ticker of its own: {remedy}", number)
    for labels, (amount, unit) in zip(groups, amounts, strict=True):
        symbol, name = _identity([own for each in labels if (own := _FILLER.sub("", each).strip())])
        is_short = any(re.match(r"short\b|.*\bshort$", each, re.IGNORECASE) for each in labels)
        is_total = bool(TOTAL.search(symbol) or _ACCOUNT.search(symbol))
        yield Entry(number, symbol, name, amount, unit, is_short=is_short, is_total=is_total)
    yield from (Entry(number, symbol) for symbol in _symbols(left_over, False) or [])


def _identity(labels: list[str]) -> tuple[str, str]:
    """The symbol and the name among some labels."""
    if len(labels) == 1 and not is_ticker(model.clean_symbol(labels[0])):
        first, _, rest = labels[0].partition(" ")
        is_option = re.search(r"\d|\b(call|put)s?\b", rest, re.IGNORECASE)
        if is_ticker(first) and not rest.isupper() and not is_option:
            return first, rest
    symbol = next((each for each in labels if is_ticker(each)), labels[0] if labels else "")
    return symbol, " ".join(each for each in labels if each is not symbol)
