"""What the columns of a table of holdings mean, by their names and by what they hold."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from loadstone.readers.grid import Grid
from loadstone.readers.headers import TICKER, key, match_columns
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, is_ticker, says_short
from loadstone.readers.numbers import CODE, currency_in, is_missing, is_number, sizes

Columns = dict[str, int]
ISIN = r"(?i:(?!bbg)[a-z]{2}[a-z\d]{9}\d)"
DAY = r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
AMOUNTS = {DOLLARS: DOLLARS, PERCENT: PERCENT, SHARES: SHARES, "part": PERCENT, "bare": None}
AT_MARKET = re.compile(r"(?i)\b(market|mkt|cur(rent)?|last|mark)[ ._]*(val|pri)|\(market\)")

_WEIGHT = "(portfolio|target|index)?(weight(s|ings?)?|alloc(ation)?|wt|gewichtung)"
AS_OF = "(asof|report|holdings?|position|snapshot|valuation|statement)da(te|y)|asof|period|quarter"
_BOUGHT = "acqui|purchas|open|buy|bought|entry|since|held|receiv|add|grant|vest"
_OF_THE_WHOLE = f"(?!.*({_BOUGHT}|lot|cost|div|pay|earn|price|incep|start|up|refresh|exp|matur)).*"
_MEANINGS = {
    "trade": (
        "trans(action)?(type|code|description)?|action|activity(type)?|buysell|bs|(order|trade)type",
        "(settle(ment)?|trade|transaction|activity|run)date|(net)?proceeds|commissions?|commfee",
        "filled(qty)?|datesold|sold(date|time.*)",
    ),
    "account": ("(account|acct)(number|no|num|id)?",),
    "fund": ("(fund|etf|account|composite|portfolio|index)(ticker|symbol)",),
    "ticker": (*TICKER, "(?!und|bench|cur).+(ticker|symbol)", "(financial)?instrument|code|slice"),
    "isin": ("(isin|cusip)(code|number)?|(security|investment)?id(entifier)?|instrumentcode",),
    DOLLARS: (
        "(market|mkt|position)?val(ue)?(in)?(base|usd)|(base|usd)(market)?value",
        f"((market|mkt)?val(ue)?|wert)(in)?(?i:{CODE})",
        "(current|total|ending|est|traded)?(market|mkt|fair)val(ue)?|valuemarket|curval|netliq",
        "(current|latest|present|ending|closing)val(ue)?|value(today|now)|currenttotal",
        "(total|position|holding|dollar)?val(ues?|uation)|mv|(markt|kurs)?wert|valeur(aumarche)?",
        "dollars|usd|(current|ending)?balance|exposure|notional|long(market)?value",
    ),
    "exposure": ("(exposure|notional)(value|amount)?",),
    PERCENT: (
        f"(current|actual){_WEIGHT}%?",
        f"(%|pct)?{_WEIGHT}(%|pct|percent)?",
        "(%|pct|percent)(of)?((net)?assets|nav)|%|pct|percent(age)?",
    ),
    SHARES: ("(owned|long|n(o|umber)of)?(quantit.|qty|shares?|units|anzahl)(held|owned|count)?",),
    "part": ("(%|pct|percent)(of)?(account|acct|portfolio|fund|total|holdings|positions)",),
    "bare": ("amount|amt|positions?|size",),
    "price": ("(la(te)?st|current|mark(et)?)price", "(share|clos(e|ing))?price|last|close|mark"),
    "name": (
        "(security|investment|company|holding|issuer|constituent)?(name|description)|nameofissuer",
        "security|(your)?investments?|company|issuer|product|holdings?|stocks?|bezeichnung|nom",
        "fund(name|description)?|assets?",
    ),
    "class": ("(asset|security|sec|product|investment|instrument)(type|class|category)",),
    "side": ("side|longshort|ls|(position)?dir(ection)?|position(type|side)|islong|sign",),
    "short": ("(is)?short(qty|quantity|shares|flag|(market)?value)?",),
    "type": ("type|kind|instrument|category|(titleof)?class",),
    "currency": ("(base|(market)?value)(currency|ccy)", "currency(primary|heldin)?|ccy"),
    "home": ("(account|acct|reporting)(currency|ccy)",),
    "sedol": ("sedol(code|number)?",),
    "local": ("(local|marke?t|trading|listing|(market)?price)(currency|ccy|wahrung)",),
    "exchange": ("(listing|primary|stock)?(exch(ange)?|market)(name|code|id)?|mic|venue|listing",),
    "status": ("(position|lot)?status|openclosed", "(exit|closed)date|dateclosed"),
    "country": ("country(of.*|code)?|location|region|domicile",),
    "strike": ("strike(price)?|putcall|callput|optiontype|pc|cp|right|expir.*", "multiplier"),
    "cash": ("(total|ending)?cash(balance|(and)?(cash)?equivalents)?",),
    "coupon": ("coupon(rate)?%?|maturity(date)?",),
    "date": (AS_OF, f"{_OF_THE_WHOLE}date|month(end)?|year|timestamp"),
}
_NOT_TODAYS = r"(?i)cost|\b(book|gain|change|chg|prior|prev|paid|purchase|invested|hml|smb|score)"
_PAID = f"(?i)cost|paid|avg|average|{_BOUGHT}"
# A column with no meaning yet is known by most of its cells, if its name allows it.
_NAMES_AND_CELLS: dict[str, tuple[str, str | Callable[[str], object]]] = {
    "ticker": ("|".join((*_MEANINGS["name"], *_MEANINGS["isin"])), is_ticker),
    "currency": ("(?!.*(cost|book|gain|profit|div|fee|acc|home)).*", CODE),
    "exchange": ("(?!.*(index|bench)).*", "(ny|l|hk)se|nasdaq|[at]sx|xetra|x(nys|nas|lon|etr|par)"),
    "country": (".*", f"{ISIN}|usa?|united (states|kingdom)|canada|germany|france|japan"),
    "class": (".*", "(common )?stocks?|stk|equit(y|ies)|etfs?|opt(ions?)?|fut(ures?)?|bonds?"),
    "strike": (".*option.*", "[pc]"),
    "date": (_OF_THE_WHOLE, rf"({DAY}).*|([a-z]{{3}}|q[1-4])\W\d+|\d{{4}}(\W?q[1-4]|-\d\d)"),
}
# A sleeve's name may end with its side, as in Tech Short. Long/Short is neither.
_SLEEVE = re.compile(r"(?i)book|sleeve|strategy|portfolio")
BEFORE_SIDE = re.compile(r"(?i)^(?!.*long\W*short).+[ _-](?=(long|short)$)")
_HOLDING_PERIOD = re.compile(r"(?i)term|period|gain|tax|duration|horizon|size|cap|symbol|ticker")


def header_columns(row: Sequence[str]) -> Columns | None:
    """Each meaning's column, if this row of text is a header."""
    filled = [cell for cell in row if cell]
    found = match_columns(["" if re.search(_NOT_TODAYS, n[:100]) else n for n in row], _MEANINGS)
    is_lone = len(filled) == 1 and filled[0].lower().removesuffix("s") in ("ticker", "symbol")
    is_named = "ticker" in found and re.search("ticker|symbol", row[found["ticker"]], re.IGNORECASE)
    return found if is_lone or len({*found} - {"cash"}) > 1 or (filled[1:] and is_named) else None


def _with_unnamed(named: Columns, header: list[str], body: list[list[str]]) -> Columns:
    """With the columns that only their cells give away."""
    columns = dict(named)
    for n, name in enumerate(header):
        cells = [row[n][:40].lower() for row in body if not is_missing(row[n])]
        cells = [BEFORE_SIDE.sub("", each) for each in cells] if _SLEEVE.search(name) else cells
        words = [cell.replace("long", "short") for cell in cells if cell not in ("cash", "margin")]
        sides = [w for w in words if says_short(w) or ("l" in words and w in ("l", "s"))]
        if 2 * len(sides) > len(words) and "m" not in words and not _HOLDING_PERIOD.search(name):
            columns = {k: at for k, at in columns.items() if at != n or k != "bare"} | {"side": n}
        for meaning, (names, usual) in _NAMES_AND_CELLS.items():
            fits = usual if callable(usual) else re.compile(usual, re.IGNORECASE).fullmatch
            taken = {at for k, at in columns.items() if (k, meaning) != ("name", "class")}
            is_open = name and n not in taken and re.fullmatch(names, key(name))
            if is_open and 2 * sum(bool(fits(cell.upper())) for cell in cells) > len(cells):
                columns.setdefault(meaning, n)
    return ({"currency": named["home"]} if {"home", DOLLARS} <= named.keys() else {}) | columns


def settled(grid: Grid, named: Columns, header: list[str], body: list[list[str]]) -> Columns:
    """The named columns, corrected by what they and the others hold."""
    if "ticker" in named and list(map(key, header)).count(key(header[named["ticker"]])) > 1:
        raise grid.error("has tables side by side: put one below the other")
    if key(header[named.get("ticker", 0)]) == "code" and not named.keys() & {"name", "exchange"}:
        raise grid.error("has codes of an unknown exchange: name them Ticker if they are American")
    columns = _with_unnamed(named, header, body[:200])
    periods = (name for name in header if re.search(r"\((.*\D)?20\d\d\b", name))
    if sum(DOLLARS in match_columns([name], _MEANINGS) for name in periods) > 1:
        raise grid.error("has columns of values for several dates: keep the one to use")
    if not columns.keys() & set(AMOUNTS):
        unknown = (n for n, name in enumerate(header) if name and n not in columns.values())
        if len(numeric := [n for n in unknown if any(is_number(row[n]) for row in body[:200])]) > 1:
            remedy = "name the one to use Value, Weight or Shares"
            raise grid.error(f"has several columns of numbers: {remedy}")
        if "ticker" in named and 3 * sum(is_number(n[named["ticker"]]) for n in body) > len(body):
            raise grid.error("has numbers among its tickers: give each holding one row")
        columns |= dict(zip(["bare"], numeric, strict=False))
    elif {DOLLARS, SHARES, "price"} <= columns.keys() and "local" not in columns:
        columns[DOLLARS] = _value_column(grid, columns, header, body[:200])
    elif {DOLLARS, SHARES} <= columns.keys() and _is_at_cost(columns, header, body[:200]):
        del columns[DOLLARS]
    elif "price" in columns and any(re.match(f"(?=.*date).*({_BOUGHT})", key(n)) for n in header):
        # Beside the day of a purchase, a bare price may be the one that was paid.
        columns = {k: n for k, n in columns.items() if key(header[n]) != "price"}
    if used := next((each for each in AMOUNTS if each in columns), None):
        grid.say(f"Amounts are from the column {grid.quote(header[columns[used]])}.")
    funds = {key(n[named["fund"]]) for n in body if "fund" in named and n[named.get("ticker", 0)]}
    if "ticker" in named and len(funds) > 1:
        raise grid.error("has the holdings of several funds: keep the lines of one")
    owner = columns.get("account", columns.get("name"))
    if used in (PERCENT, "part") and owner is not None and "date" not in columns:
        weights = pd.Series(sizes([row[columns[used]] for row in body]))
        sums = weights.groupby([row[owner] for row in body]).sum()
        n_whole = (sums * (100 if sums.max() < 2 else 1)).between(95, 105).sum()
        if n_whole > 1 and len(sums) < weights.count():
            raise grid.error("has weights of several accounts: add values")
    return columns


def _is_at_cost(columns: Columns, header: list[str], body: list[list[str]]) -> bool:
    """Whether a plain Value is quantity times the price that was paid."""
    used = [columns[DOLLARS], columns[SHARES]]
    used += [n for n, name in enumerate(header) if re.search(_PAID, name)]
    values, units, *paid = (sizes([row[n] for row in body]) for n in used)
    agreeing = (np.isclose(values / units.clip(1e-9), price, 1e-3).sum() for price in paid)
    return not AT_MARKET.search(header[used[0]]) and 2 * max(agreeing, default=0) > len(body)


def _value_column(grid: Grid, columns: Columns, header: list[str], body: list[list[str]]) -> int:
    """Quantity times price should give the value, and shows which column that is."""
    named = columns[DOLLARS]
    product = np.prod([sizes([row[columns[n]] for row in body]) for n in (SHARES, "price")], axis=0)

    def fits(column: int) -> bool:
        ratios = sizes([row[column] for row in body]) / np.where(product > 1e-9, product, np.nan)
        # Options, bonds and pence are a power of ten off.
        powers = np.log10(ratios[ratios > 0])
        is_near = np.abs(powers - powers.round()) < 0.02
        return bool(2 * is_near.sum() >= len(powers) and (len(powers) or column == named))

    is_converted = "currency" in columns or currency_in(header[named])
    if AT_MARKET.search(header[named]) or is_converted or fits(named):
        return named
    for n, name in enumerate(header):
        if name and n not in columns.values() and fits(n):
            return named if re.search(_NOT_TODAYS, name) else n
    problem = f"has {grid.quote(header[named])}, which quantity times price does not give"
    raise grid.error(f"{problem}: name it Market Value if it is today's, and otherwise remove it")
