"""What one row of a table is. A ticker is a US stock only if nothing in its row says otherwise."""

import re

from loadstone.readers.dates import is_date
from loadstone.readers.grid import HIDDEN
from loadstone.readers.headers import TOTAL, key
from loadstone.readers.holdings import model
from loadstone.readers.holdings.columns import AMOUNTS, BEFORE_SIDE, DAY, ISIN, Columns
from loadstone.readers.holdings.model import DOLLARS, PERCENT, SHARES, Entry
from loadstone.readers.numbers import PENCE, currency_code, is_missing, is_number, sizes

Cells = dict[str, str]
_SORTS, _HEADINGS = ("class", "type", "name"), ("LONG", "LONGS", "SHORT")
_ACCOUNT_LINE = re.compile(rf"(?i)^(account|acct|all accounts|net (liq\w*|asset))\b|^{HIDDEN}$")
# A sum may be labelled with a word that is also a ticker, such as TECH or ALL.
_SUM_OF_LINES = r"(?i)\bsub-?total\b|^(all (hold|posit|asset|account|invest)\w*s|totals?|combined)$"
_FUND = re.compile(r"(?i)\b(etfs?|etn|funds?|trust|index|ishares|spdr)\b")
# For each kind that borrows a stock's symbol: how a class or a title says so, and how a name does.
_CLASSES = {
    "derivative": r"((equity|index|stock|and|long|short|listed|otc)[ _]|index/)*"
    r"(opt|option|fop|fut|future|war|warrant|right|swap|cfd|put|call|derivative)s?\b",
    "cryptoasset": r".*crypto\w*|digital (asset|currenc)\w*|coins?$|tokens?$",
    "preferred share": r"pre?f(erre)?ds?( stocks?)?",
    "bond": r"(corporate|convertible) (bonds?|debt)|(notes?|prn|debentures?)\b",
}
_NAMES = {
    "derivative": r"\b(swap|warrants?|wts?|rights)\b|\b(mar|jun|sep|dec) ?\d\d$"
    r"|\b(inc|corp|co|plc)\W+(put|call)s?$",
    "cryptoasset": r"\(crypto",
    "preferred share": r"\b(pfd|preferred (stock|shares?|ser))\b",
    "bond": r"\d%.* \d+/\d|\bdue \d",
}
_OPTION = r"(?i)\d (call|put|[cp])$|^(call|put) .*\d|\b(call|put) option|[-(] ?(call|put)s?\)?$"
_WALLET = r"(?i)crypto|coins?|tokens?|(coinbase|binance|kraken)( (pro|us|wallet))?"
_US_EXCHANGE = re.compile(
    r"(?i)(?!.*(euronext|omx|nordic|stockholm|helsinki|copenhagen|europe|canada))"
    r"(.*(nyse|new york|nasdaq|nsdq|arca|amex|bats|cboe|otc|pink|smart|united states|domestic|fund)"
    r"|(x(nys|nas|ngs|nms|ncm|ase)|arcx|iexg?|n(ms|gs|gm|cm|yq|ys|as|sq)|pcx|ase|u[snwpq]a?|[nqa])$)"
)
# Many American stocks are of companies that are registered in the others.
_HOMES = re.compile(
    r"(?i)(us|ie|bm|je|ky|nl|ch|lr|an|cw|sg|pa|lu|il|gg|mh|vg)(\w{9}\d)?$|usa$|u\.s|united states"
    r"|(north )?america|ireland|bermuda|jersey|cayman|netherlands|switzerland|singapore"
)


def cells_of(row: list[str], columns: Columns) -> Cells:
    """By meaning, those that hold anything. NA and NAN are tickers too."""
    cells = ((meaning, row[n][:200]) for meaning, n in columns.items())
    return {k: c for k, c in cells if not is_missing(c) or (k == "ticker" and _is_text(c))}


def is_continued(cells: Cells, below: Cells) -> bool:
    """Whether a ticker's amounts are on the next row, which has its name or no label at all."""
    ticker, label = (model.clean_symbol(each.get("ticker", "")) for each in (cells, below))
    is_open = model.is_ticker(ticker) and ticker not in (*_HEADINGS, model.CASH)
    is_open &= all(cells[n] == below.get(n) for n in (*AMOUNTS, "price") if n in cells)
    is_name = " " in label and "price" in below and not model.is_cash(label, "")
    has_names = "name" in below and ("name" in cells or label)
    return is_open and SHARES in below and (is_name or not label) and not has_names


def entry_of(line: int, row: list[str], cells: Cells, header: Cells, title: str) -> Entry | None:
    """None for a title, a note or a blank."""
    symbol, name, price = (cells.get(each, "") for each in ("ticker", "name", "price"))
    if len(account := cells.get("account", "")) > 3 and any(map(str.isdigit, account)):
        symbol, name = symbol.replace(account, HIDDEN), name.replace(account, HIDDEN)
    if "ticker" not in header:
        # A retirement plan may give a mutual fund's ticker only after its name.
        code = "".join(re.findall(r"\(([A-Z]{4}X)\)$", name.upper())) or cells.get("isin")
        symbol, name = (code, name) if code else (name, "")
    symbol = symbol or model.CASH * (not name and model.is_cash(row[0][:200], ""))
    meaning = next((each for each in AMOUNTS if each in header), "")
    # A line that lacks its value can be priced from its shares, unless it is a contract.
    if meaning == DOLLARS and cells.keys() & {DOLLARS, SHARES, "exposure"} == {SHARES}:
        meaning = SHARES
    amount, has_ticker = cells.get(meaning, ""), model.is_ticker(model.clean_symbol(symbol))
    if key(header.get(meaning, "")).startswith("long") and not re.search("[1-9]", amount):
        amount = cells.get("short", amount)
    is_total = any(TOTAL.search(each[:200]) for each in ([symbol] if symbol else row))
    is_total |= bool(_ACCOUNT_LINE.search(model.clean_symbol(symbol)) and not (name or price))
    is_total |= any(re.search(_SUM_OF_LINES, cell[:200]) for cell in row if cell)
    is_held = has_ticker and (symbol.isupper() or not meaning) and symbol not in _HEADINGS
    is_words = len(cells) <= 1 or " " in symbol or is_date(symbol)
    is_note = not amount and is_words and (meaning or not name)
    # Figures about the account may follow the table, with money where its share counts were.
    is_note = is_note or (meaning == SHARES and "$" in amount and "price" in header and not price)
    is_kept = is_held or "exposure" in cells or (amount and model.is_cash(symbol, name))
    if (is_note and not is_kept) or (not is_number(amount) and (is_total or not symbol + name)):
        return None
    priced_in = f"{header.get('price')} {cells.get('currency')} {price}"
    is_stock = has_ticker and not model.is_cash(symbol, name)
    if kind := is_stock and _kind(cells, row, title, priced_in):
        symbol = f"{model.clean_symbol(symbol)} {kind}"
        has_ticker = kind in ("foreign listing", "cryptoasset")
    # In a list of lots that is priced today, a sale takes shares away.
    is_deal = key(header.get("trade", "")) in ("transactiontype", "buysell", "bs")
    sides = (BEFORE_SIDE.sub("", cells.get("side", "")), cells.get("trade", "") * is_deal)
    is_short = any(re.fullmatch(r"(?i)(s[sh]?|sell|sld|-1|false)\.?", each) for each in sides)
    is_short |= any(map(model.says_short, (*sides, *(cells.get(n, "") for n in _SORTS), title)))
    is_short |= bool(re.match(r"(?i)y|true|x|.*[1-9]", cells.get("short", "")))
    is_short |= bool(re.match(r"(?i)[-−(].*[1-9]|.*\d ?[-s]$", cells.get(SHARES, "")))
    price *= meaning == SHARES and has_ticker
    return Entry(
        line,
        "Total" if is_total and not (symbol or name) else symbol,
        name,
        amount,
        AMOUNTS.get(meaning),
        price=price,
        currency=currency_code(cells.get("local", "") * bool(price) or cells.get("currency", "")),
        date=cells.get("date") or "".join(re.findall(DAY, title)[-1:]),
        date_name=key(header.get("date", "")) if "date" in cells else "asof",
        weight=cells.get(PERCENT) or cells.get("part", ""),
        shape=[(n, is_date(c) or key(c)[-3:] == "lot") for n, c in enumerate(row) if _is_text(c)],
        is_sparse=bool({SHARES, "price"} & header.keys() - cells.keys()),
        is_short=is_short,
        is_cash=cells.get("class", "").lower().startswith(("cash", "money market")),
        is_total=is_total or not (symbol or name),
    )


def _is_text(cell: str) -> bool:
    return cell in ("NA", "na", "NAN") or not (is_missing(cell) or is_number(cell))


def _kind(cells: Cells, row: list[str], title: str, priced_in: str) -> str | None:
    """What the row holds, if it is not the American stock or fund of that ticker."""
    name, code = cells.get("name", ""), cells.get("isin", "").upper()
    issue = re.fullmatch(r"(?:US)?\d{3}\w{3}(\w\w)\d\d?", code)
    every = [cell[:40] for cell in row if cell and cell != cells.get("ticker")]
    terms = cells.get("strike", "")
    has_strike = re.match("(?i).*[1-9]|[pc]$", terms) and sizes([terms])[0] != 1
    is_option = any(re.match(r"(?i)(long |short )?(put|call)(s?$| \S+ exp)", n) for n in every)
    is_notional = "exposure" in cells and DOLLARS not in cells
    if has_strike or is_option or is_notional or re.search(_OPTION, name):
        return "derivative"
    if (issue and not issue[1].isdigit()) or re.search("[1-9]", cells.get("coupon", "")):
        return "bond"
    in_wallet = any(re.fullmatch(_WALLET, cell) for cell in every if cell != name)
    title = "crypto" if in_wallet else re.sub(r"(?i) (positions|holdings)$", "", title)
    for kind, words in _CLASSES.items() if not _FUND.search(name) else ():
        is_classed = any(re.match(words, cells.get(n, ""), re.I) for n in ("class", "type"))
        if is_classed or re.search(_NAMES[kind], name, re.I) or re.fullmatch(words, title, re.I):
            return kind
    if {DOLLARS, SHARES, "price"} <= cells.keys() and "local" not in cells:
        value, shares, price = sizes([cells[DOLLARS], cells[SHARES], cells["price"]])
        if abs(value - 100 * shares * price) < 0.01 * value:
            return "derivative"
    if re.search(r"\.[A-Z]+$", model.clean_symbol(cells.get("ticker", ""))):
        return None
    local = currency_code(cells.get("local", ""))
    exchange = cells.get("exchange") or "".join(re.findall(r"\((\w+): ?[\w.]+\)", name))
    home = code if re.fullmatch(ISIN, code) else cells.get("country", "US")
    is_home = _US_EXCHANGE.match(exchange) if _is_text(exchange) else local or _HOMES.match(home)
    in_dollars = currency_code(priced_in) != PENCE and local in ("", "USD")
    # An American listing's SEDOL begins with 2 or a letter. A spreadsheet drops a British one's 0.
    is_abroad = re.fullmatch(r"[03-7]\d{6}|\d{5,6}", cells.get("sedol", ""))
    return None if is_home and in_dollars and not is_abroad else "foreign listing"
