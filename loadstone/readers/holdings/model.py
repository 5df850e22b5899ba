"""Holdings as read, before any market data is consulted."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

from loadstone.readers.grid import hide_account_numbers, plain
from loadstone.readers.numbers import CURRENCY
from loadstone.store import market_data

DOLLARS, PERCENT, SHARES = "dollars", "percent", "shares"
CASH = "CASH"
is_ticker = partial(market_data.is_ticker, surely=True)

# Brokers' and vendors' ways of saying that a symbol is American.
_WRAPPING = re.compile(
    r"^\$(?=[A-Z])|^(NYSE|NASDAQ|NYSEARCA|AMEX|BATS): ?|^\*+|\*{1,9}$"
    r"|([._]US| U[SNWQP])([ _]EQ(UITY)?)?$|\.(N|OQ?|K)$|[: ](XNYS|XNAS|ARCX|NYSE|NASDAQ)$"
)
# Fidelity leaves the mark out of share classes.
_FUSED_CLASS = re.compile(r"^(BRK|BF|HEI|LEN)([AB])$")
_CASH_SYMBOL = re.compile(r"[A-Z]{3}XX\**|(CORE|FCASH|\d+)\*\*|USD\d+")
_CASH_NAME = re.compile(r"(?i)money (market|mkt|fund|accounts?)|\bsweep\b|\bbank\b.* deposits?$")
_CASH_LABEL = re.compile(
    r"(?i)\bcash\b(?! (cow|flow))|^pending|^receivables?\W+payables?$|core position|^usd$"
    r"|^us dollars?$|\bdep(osit)? (acc|prog)|^margin (balance|loan|debit)|\bnet other assets"
    r"|^other assets .*liab"
)
_SHORTENED = re.compile(
    rf"(?i)({CURRENCY} ?)(\d{{1,9}}(?:,\d{{3}}){{,3}}(?:\.\d{{1,9}})?)(k|mm?|bn?| [mb]illion)\b"
)
_NOUNS = r"((common|securit|equit|stock|position|holding|book|sale|side|sold|sell)\w*[ ,-]*){,3}"
_SHORT = rf"(?i){_NOUNS}(shorts?|not yet purchased)[ -]*{_NOUNS}([:(\d].*)?|.*\(short\)|shorts\W.*"
# Unlike Short-term holdings, or the name of a long/short fund.
says_short = re.compile(_SHORT).fullmatch


@dataclass(frozen=True)
class Holding:
    ticker: str
    """As Yahoo spells it; as written for an option or a bond; empty if there is only a name."""
    name: str
    value: float | None
    """Negative for a short, and None if it was not given."""
    unit: str = DOLLARS
    """`DOLLARS`, `PERCENT` of the portfolio, `SHARES`, or another currency's code."""

    @property
    def is_cash(self) -> bool:
        return self.ticker == CASH and is_cash(self.ticker, self.name)


@dataclass(frozen=True)
class Holdings:
    """One entry per symbol and name, and one for all the cash. It holds no account number."""

    positions: tuple[Holding, ...]
    understood: tuple[str, ...] = field(default=(), compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @property
    def is_weights(self) -> bool:
        return any(each.unit == PERCENT for each in self.positions)

    @property
    def currency(self) -> str:
        return next((each.unit for each in self.positions if each.unit.isupper()), "USD")

    def to_rows(self) -> list[dict[str, Any]]:
        """Plain JSON, which `holdings_from_rows` reads back."""
        return [asdict(each) for each in self.positions]


@dataclass(frozen=True)
class Entry:
    """One line of the input, with its numbers still as text."""

    line: int
    symbol: str
    name: str = ""
    amount: str = ""
    unit: str | None = None
    """What the column or the words beside the number say it is."""
    price: str = ""
    currency: str = ""
    scale: int = 1
    date: str = ""
    date_name: str = ""
    weight: str = ""
    shape: Sequence[tuple[int, bool]] = ()
    """Which cells hold text, and whether it is a date or Lot: lots differ from their position."""
    is_sparse: bool = False
    is_short: bool = False
    is_cash: bool = False
    is_total: bool = False


def clean_symbol(symbol: str) -> str:
    ticker = market_data.yahoo_ticker(_WRAPPING.sub("", tidy(symbol).upper()).rstrip("."))
    ticker = _FUSED_CLASS.sub(r"\1-\2", ticker)
    return ticker if is_ticker(ticker) else tidy(symbol)


def in_full(text: str) -> str:
    """``$1.2M`` as ``$1200000``. With no currency, 3M is a company."""

    def expand(found: re.Match[str]) -> str:
        power = 3 * ("kmb".index(found[3].strip().lower()[0]) + 1)
        return f"{found[1]}{Decimal(found[2].replace(',', '')).scaleb(power):f}"

    return _SHORTENED.sub(expand, plain(text))


def tidy(text: str) -> str:
    return hide_account_numbers(" ".join(plain(text[:200]).split()))[:80]


def is_cash(symbol: str, name: str) -> bool:
    """CASH and USD are also tickers, so they are cash unless a name says otherwise."""
    if _CASH_SYMBOL.fullmatch(symbol.upper()) or _CASH_NAME.search(f"{symbol} {name}"):
        return True
    if symbol.upper() in (CASH, "USD", "$USD"):
        return not name or bool(_CASH_LABEL.search(name) or "dollar" in name.lower())
    return any(map(_CASH_LABEL.search, (symbol, name))) and not is_ticker(clean_symbol(symbol))
