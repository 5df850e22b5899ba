"""What the columns of a table of holdings mean, by their names and by what they hold."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.readers.grid import Grid
from loadstone.readers.headers import TICKER, key, match_columns
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, currency_in, says_short
from loadstone.readers.numbers import is_number, sizes

Columns = dict[str, int]
AMOUNTS = (DOLLARS, PERCENT, SHARES, "part", "bare")
AT_MARKET = re.compile(r"(?i)\b(market|mkt|cur(rent)?|last|mark)[ ._]*(val|pri)|\(market\)")

_WEIGHT = "(portfolio|target|index)?(weight(s|ings?)?|alloc(ation)?|wt)"
_MEANINGS = {
    "trade": (
        "trans(action)?(type|code|description)?|action|activity(type)?|buysell|bs|(order|trade)type",
        "(settle(ment)?|trade|transaction|activity|run)date|(net)?proceeds|commissions?|commfee",
        "filled(qty)?|datesold",
    ),
    "account": ("(account|acct)(number|no|num|id)?",),
    "ticker": (*TICKER, "holdingticker", "(financial)?instrument|code|slice"),
    "isin": ("isin|cusip|(security)?id(entifier)?",),
    DOLLARS: (
        "(market|mkt|position)?val(ue)?(in)?(base|usd)|(base|usd)(market)?value",
        "(current|total|ending)?(market|mkt)val(ue)?|valuemarket|curval|netliq|currenttotal",
        "(current|total|position|holding|ending|dollar)?val(ues?|uation)|mv|wert|dollars|usd",
        "(current|ending)?balance|exposure|notional|(market)?value(in)?(eur|gbp|cad|chf|aud)",
    ),
    PERCENT: (
        f"(current|actual){_WEIGHT}%?",
        f"(%|pct)?{_WEIGHT}(%|pct|percent)?",
        "%|pct|percent(age)?",
    ),
    SHARES: ("(owned)?quantity|qty|(noof|numberof)?(shares?|units)(held|owned|count)?|anzahl",),
    "part": ("(%|pct|percent)(of)?(account|acct|portfolio|total|(net)?assets|holdings|nav)",),
    "bare": ("amount|amt|positions?|size",),
    "price": ("(last|current|market|mark)price", "(share|close|closing)?price|last|close|mark"),
    "name": (
        "(security|investment|company|holding|issuer)?(name|description)|nameofissuer",
        "security|investment|company|issuer|product|holdings?|stocks?",
        "fund(name|description)?|assets?",
    ),
    "class": ("(asset|security|sec|product|investment|instrument)(type|class|category)",),
    "side": ("side|longshort|ls|(position)?direction|position(type|side)",),
    "short": ("(is)?short(qty|quantity|shares|flag)?",),
    "type": ("type|kind|category|(titleof)?class",),
    "currency": ("(base|(market)?value)(currency|ccy)", "currency|ccy|currencyprimary"),
    "local": ("(local|market|trading|listing|(market)?price)(currency|ccy)",),
    "exchange": ("(listing|primary|stock)?exch(ange)?(name|code)?|mic|market|venue",),
    "status": ("(position|lot)?status|openclosed",),
    "country": ("country|location",),
    "strike": ("strike(price)?|putcall|callput|optiontype",),
    "coupon": ("coupon(rate)?%?|maturity(date)?",),
    "date": ("(asof|report|holdings?|position|snapshot|valuation)date|asof|period", "date|month"),
}
_NOT_TODAYS = re.compile(r"(?i)cost|\b(book|gain|change|chg|prior|previous|paid|purchase|invested)")
_HOLDING_PERIOD = re.compile(r"(?i)term|period|gain|tax|duration|horizon")


def header_columns(row: Sequence[str]) -> Columns | None:
    """Each meaning's column, if this row of text is a header."""
    if not (filled := [cell for cell in row if cell]):
        return None
    found = match_columns(["" if _NOT_TODAYS.search(n[:100]) else n for n in row], _MEANINGS)
    is_lone = len(filled) == 1 and filled[0].lower().removesuffix("s") in ("ticker", "symbol")
    is_named = "ticker" in found and re.search("ticker|symbol", row[found["ticker"]], re.IGNORECASE)
    if "ticker" not in found and "isin" in found and "id" in key(row[found["isin"]]):
        found["ticker"] = found["isin"]
    return found if is_lone or len(found) > 1 or (len(filled) > 1 and is_named) else None


def settled(grid: Grid, named: Columns, header: list[str], body: list[list[str]]) -> Columns:
    """The named columns, corrected by what they and the others hold."""
    columns = dict(named)
    if "ticker" in named and list(map(key, header)).count(key(header[named["ticker"]])) > 1:
        raise UnreadableFileError(f"{grid.name} has tables side by side: put one below the other.")
    for n, name in enumerate(header):
        words = [row[n][:40].lower().replace("long", "short") for row in body[:200] if row[n]]
        n_sides = sum(says_short(w) or (w in "ls" and n == named.get("bare")) for w in words)
        if 2 * n_sides > len(words) and not _HOLDING_PERIOD.search(name):
            columns = {k: at for k, at in columns.items() if at != n or k != "bare"} | {"side": n}
    unknown = [n for n, name in enumerate(header) if name and n not in columns.values()]
    numeric = [n for n in unknown if any(is_number(row[n]) for row in body[:200])]
    if not columns.keys() & set(AMOUNTS):
        if len(numeric) > 1:
            raise UnreadableFileError(
                f"{grid.name} has several columns of numbers, and none named Value, Weight or "
                "Shares: rename the one to use."
            )
        columns |= dict(zip(["bare"], numeric, strict=False))
    elif {DOLLARS, SHARES, "price"} <= columns.keys() and "local" not in columns:
        columns[DOLLARS] = _value_column(grid, columns, numeric, header, body[:200])
    if used := next((each for each in AMOUNTS if each in columns), None):
        grid.say(f"Amounts are from the column {grid.quote(header[columns[used]])}.")
    owner = columns.get("account", columns.get("name"))
    if used in (PERCENT, "part") and owner is not None and "date" not in columns:
        weights = pd.Series(sizes([row[columns[used]] for row in body]))
        sums = weights.groupby([row[owner] for row in body]).sum()
        n_whole = (sums * (100 if sums.max() < 2 else 1)).between(95, 105).sum()
        if n_whole > 1 and len(sums) < weights.count():
            raise UnreadableFileError(f"{grid.name} has weights of several accounts: add values.")
    return columns


def _value_column(
    grid: Grid, columns: Columns, others: list[int], header: list[str], body: list[list[str]]
) -> int:
    """Quantity times price should give the value, and shows which column that is."""
    named = columns[DOLLARS]
    product = np.prod([sizes([row[columns[n]] for row in body]) for n in (SHARES, "price")], axis=0)

    def fits(column: int) -> bool:
        ratios = sizes([row[column] for row in body]) / np.where(product > 0, product, np.nan)
        # Options, bonds and pence are a power of ten off.
        powers = np.log10(ratios[ratios > 0])
        is_near = np.abs(powers - powers.round()) < 0.02
        return bool(2 * is_near.sum() >= len(powers) and (len(powers) or column == named))

    is_converted = "currency" in columns or currency_in(header[named])
    if AT_MARKET.search(header[named]) or is_converted or fits(named):
        return named
    if (other := next(filter(fits, others), None)) is not None:
        return named if _NOT_TODAYS.search(header[other]) else other
    raise UnreadableFileError(
        f"{grid.name}: quantity times price does not give {grid.quote(header[named])}. If that is "
        "what each holding is worth now, name it Market Value; otherwise remove it."
    )
