"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from loadstone.readers.grid import Grid, Rows, plain
from loadstone.readers.options import AmbiguousFileError
from loadstone.stats.least_squares import Floats, Mask

# These patterns mean the same to Python and to Arrow.
_MISSING = r"(?i)^(|[-–—.?]+|n[/.]?a\.?|nan|null|none|<na>|missing|#[a-z/0 ]+[!?]?)$"
# CRSP's letters for a missing return, and the rows that Yahoo gives to events.
_NO_FIGURE = r"(?i)^\.?[A-E]$|(dividend|split|capital ?gain)s?$"
CODE = "USD|EUR|GBP|GBX|CHF|CAD|AUD|NZD|JPY|HKD|SGD|CNY|INR|KRW|TWD|SEK|NOK|DKK|PLN|ZAR|BRL|MXN|ILS"
CURRENCY = rf"(?i:(?:US|C|A)\$|{CODE}|[$€£¥])"
PENCE = "GBX"
_BY_SIGN = {"€": "EUR", "£": "GBP", "¥": "JPY", "C$": "CAD", "A$": "AUD", "US$": "USD"}
_BY_NAME = {"EURO": "EUR", "POUND": "GBP", "YEN": "JPY", "FRANC": "CHF", "CANADIAN DOLLAR": "CAD"}
_DECORATION = CURRENCY + r"|[%'’ \t" + "\u00a0\u202f\u2009]"
_POINT = r"(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+"
_COMMA = r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+"
_EXPONENT = r"([eE][-+]?\d{1,3})?"
_IS_POINT, _IS_COMMA = (rf"^[-+]?({form}){_EXPONENT}$" for form in (_POINT, _COMMA))
_POINTED, _WITH_COMMA = (re.compile(form, re.ASCII).fullmatch for form in (_IS_POINT, _IS_COMMA))
_SIGNS = ((r"[−–]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^([\d.,]+)-$", r"-\1"))
_LONGEST, _LARGEST = 60, 1e100
is_missing = re.compile(_MISSING).match


def is_number(text: str) -> bool:
    return bool(len(text) <= _LONGEST and _POINTED(text)) or any(_readings(text))


def currency_in(text: str) -> str:
    """The code of the currency that a cell or a header names. A bare $ could be several."""
    if re.search(r"GBp|(?i:\bpence\b|\(p\)|\dp$)", text):
        return PENCE
    words = re.findall(r"EURO STOXX|CANADIAN DOLLAR|[A-Z]+(?:\d+[A-Z]+)?", text.upper())
    codes = (c for n in words if (c := _BY_NAME.get(n.removesuffix("S"), n)) in CODE.split("|"))
    return next(codes, "") or next((code for sign, code in _BY_SIGN.items() if sign in text), "")


def currency_code(cell: str) -> str:
    """In a column of currencies, any three letters are one."""
    return currency_in(cell) or cell.upper() * (len(cell) == 3 and cell.isalpha())


def sizes(cells: Sequence[str]) -> Floats:
    """Unsigned, NaN for text, and never in doubt: for checking a reading, not for making one."""
    readings = {cell: _readings(cell) for cell in cells}
    has_comma = (False, True) in readings.values()
    marks = str.maketrans(",", ".", ".") if has_comma else str.maketrans("", "", ",")
    texts = [_bare(cell).translate(marks) if readings[cell][has_comma] else "nan" for cell in cells]
    return np.abs(np.array(texts, dtype=np.float64)).clip(max=_LARGEST)


def _bare(text: str) -> str:
    if text.isascii() and text.replace(".", "").isdigit():
        return text
    text = re.sub(_DECORATION, "", plain(text))
    for pattern, replacement in () if text[:1].isdigit() and text[-1].isdigit() else _SIGNS:
        text = re.sub(pattern, replacement, text)
    return text


def _readings(text: str) -> tuple[bool, bool]:
    """Whether it is a number with a decimal point, and whether with a decimal comma."""
    text = _bare(text) if len(text) <= _LONGEST and not text[:4].isalpha() else ""
    return bool(_POINTED(text)), bool(_WITH_COMMA(text))


def matches(cells: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def read_numbers(grid: Grid, columns: Sequence[int], rows: Rows) -> Floats:
    """Rows by columns, NaN where a cell is empty or says it is missing. ``5%`` is 5."""
    values = np.empty((len(columns), len(rows)))
    is_typed = np.array([pa.types.is_floating(grid.columns[n].type) for n in columns], dtype=bool)
    for position in np.flatnonzero(is_typed).tolist():
        values[position] = grid.cells(columns[position], rows).to_numpy(zero_copy_only=False)
    if written := [n for n, typed in zip(columns, is_typed, strict=True) if not typed]:
        cells, n = pa.concat_arrays([grid.text(column, rows) for column in written]), len(rows)
        parsed = parse_numbers(grid, cells, lambda at: grid.at(rows[at % n], written[at // n]))
        if np.isinf(parsed).any():
            parsed[matches(cells, _NO_FIGURE)] = np.nan
        values[~is_typed] = parsed.reshape(len(written), n)
    for position, row in np.argwhere(np.abs(values) > _LARGEST)[:1]:
        raise grid.wrong(rows[row], columns[position], "is not a number")
    return values.T


def parse_numbers(grid: Grid, cells: pa.Array, where: Callable[[int], str]) -> Floats:
    """Infinity marks a cell that is not a number. ``where`` opens a message about a cell."""
    # Most files are plain numbers throughout, which need none of the work below.
    sample = (_readings(cells[n].as_py()) for n in range(0, len(cells), len(cells) // 200 + 1))
    if not pc.ascii_is_decimal(cells).false_count or (True, False) in sample:
        with suppress(pa.ArrowInvalid):
            return cast_cells(cells, pa.float64()).copy()
    if pc.string_is_ascii(cells).false_count:
        cells = pc.utf8_normalize(cells, "NFKC")
    bare = pc.replace_substring_regex(cells, _DECORATION, "")
    for pattern, replacement in _SIGNS if matches(bare, r"[−–(]|-$").any() else ():
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    point, comma = matches(bare, _IS_POINT), matches(bare, _IS_COMMA)
    if (either := point & comma & matches(bare, "[.,]")).any():
        seen = bool((point & ~comma).any()), bool((comma & ~point).any())
        point &= ~either | _has_point(grid, seen, cells, where(int(either.argmax())))
    with_point = pc.if_else(point, pc.replace_substring(bare, ",", ""), "")
    if (comma := comma & ~point).any():
        grid.say("Numbers have a decimal comma.")
        swapped = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
        with_point = pc.if_else(comma, swapped, with_point)
    values = cast_cells(with_point, pa.float64())
    return np.where(point | comma | matches(cells, _MISSING), values, np.inf)


def cast_cells(cells: pa.Array, kind: pa.DataType) -> np.ndarray:
    """Empty cells become gaps. Any other that Arrow cannot read raises `ArrowInvalid`."""
    if not (lengths := pc.binary_length(cells).to_numpy()).all():
        cells = pc.if_else(lengths == 0, None, cells)
    return cells.cast(kind).to_numpy(zero_copy_only=False)


def _has_point(grid: Grid, seen: tuple[bool, bool], cells: pa.Array, where: str) -> bool:
    """Settle 1,234 by the marks ``seen`` beside it, then by the file's others, then by its form."""
    if grid.options.decimal_mark:
        return grid.options.decimal_mark == "point"
    if not any(seen):
        readings = {_readings(cell) for row in grid.top for cell in row[:40]}
        seen = (True, False) in readings, (False, True) in readings
        # Round thousands, in a file that mixes its marks, would pass for three decimals.
        marked = cells.filter(matches(cells, "[.]" if seen[0] else ","))
        if grid.separator != "," and len(marked) and matches(marked, r"[.,]\d00").all():
            seen = True, True
    if all(seen) or not (any(seen) or grid.separator == "," or matches(cells, r"^[-(+]?\$").any()):
        raise AmbiguousFileError(f"{where} could be in thousands or have decimals", "decimal_mark")
    return not seen[1]
