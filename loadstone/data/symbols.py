"""Which company a symbol means: its old symbols, and names that say it is another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate
from string import ascii_uppercase

from loadstone.data.catalogue import catalogue

# Old symbol: the one that followed it, and the company's name at the time. Some old symbols now
# belong to other securities, and some companies changed their names alone.
_RENAMED = {
    "ABC": ("COR", "AmerisourceBergen"),
    "ADS": ("BFH", "Alliance Data Systems"),
    "ANTM": ("ELV", "Anthem"),
    "BHGE": ("BKR", "Baker Hughes"),
    "BK": ("BNY", "Bank of New York Mellon"),
    "BLL": ("BALL", "Ball"),
    "CBG": ("CBRE", "CBRE Group"),
    "CDAY": ("DAY", "Ceridian"),
    "COG": ("CTRA", "Cabot Oil and Gas"),
    "COH": ("TPR", "Coach"),
    "CTL": ("LUMN", "CenturyLink"),
    "DISCA": ("WBD", "Discovery"),
    "DLPH": ("APTV", "Delphi Automotive"),
    "FB": ("META", "Facebook"),
    "FBHS": ("FBIN", "Fortune Brands"),
    "FI": ("FISV", "Fiserv"),
    "FLT": ("CPAY", "FleetCor"),
    "GPS": ("GAP", "Gap"),
    "HANS": ("MNST", "Hansen Natural"),
    "HCN": ("WELL", "Health Care REIT"),
    "HCP": ("DOC", "HCP"),
    "HRS": ("LHX", "Harris"),
    "JEC": ("J", "Jacobs Engineering"),
    "KFT": ("MDLZ", "Kraft Foods"),
    "KORS": ("CPRI", "Michael Kors"),
    "LUK": ("JEF", "Leucadia"),
    "MHFI": ("SPGI", "McGraw Hill"),
    "MMC": ("MRSH", "Marsh McLennan"),
    "NLOK": ("GEN", "NortonLifeLock"),
    "PCLN": ("BKNG", "Priceline"),
    "PEAK": ("DOC", "Healthpeak"),
    "PKI": ("RVTY", "PerkinElmer"),
    "RE": ("EG", "Everest Re"),
    "SATS": ("ECHO", "EchoStar"),
    "SQ": ("XYZ", "Square"),
    "SYMC": ("GEN", "Symantec"),
    "TMK": ("GL", "Torchmark"),
    "UTX": ("RTX", "United Technologies, Raytheon"),
    "VIAC": ("PARA", "ViacomCBS"),
    "WLP": ("ELV", "WellPoint"),
    "WLTW": ("WTW", "Willis Towers Watson"),
}
# Names in common use that the listed name does not give away.
_ALSO_CALLED = {
    "APA": "Apache",
    "AXP": "Amex",
    "BAC": "BofA",
    "BNY": "Bank of New York Mellon",
    "BXP": "Boston Properties",
    "C": "Citibank",
    "ED": "Con Edison",
    "EXE": "Chesapeake Energy",
    "F": "Ford",
    "GE": "General Electric",
    "GOOG": "Google",
    "GOOGL": "Google",
    "HPQ": "Hewlett-Packard",
    "IBM": "International Business Machines",
    "JNJ": "J&J",
    "KKR": "Kohlberg Kravis Roberts",
    "KO": "Coke",
    "LH": "Laboratory",
    "META": "Meta Platforms",
    "PCG": "Pacific Gas and Electric",
    "PEG": "PSEG",
    "SIVB": "Silicon Valley Bank",
    "SLB": "Schlumberger",
    "SPY": "S&P 500",
    "USB": "US Bank",
    "WAB": "Westinghouse Air Brake",
    "XYZ": "Block",
}
# Widely held coins. Those of the second kind share their symbols with American stocks.
_COINS = {
    "ADA": "Cardano",
    "AVAX": "Avalanche",
    "BNB": "Binance Coin",
    "BTC": "Bitcoin",
    "DOGE": "Dogecoin",
    "DOT": "Polkadot",
    "ETH": "Ethereum",
    "HBAR": "Hedera",
    "MATIC": "Polygon",
    "SHIB": "Shiba Inu",
    "SOL": "Solana",
    "USDC": "USD Coin",
    "USDT": "Tether",
    "XLM": "Stellar",
    "XMR": "Monero",
    "XRP": "Ripple",
}
_COINS_OR_STOCKS = {
    "AMP": "Amp",
    "APT": "Aptos",
    "ARB": "Arbitrum",
    "ATOM": "Cosmos",
    "AXS": "Axie Infinity",
    "BCH": "Bitcoin Cash",
    "COMP": "Compound",
    "DASH": "Dash",
    "FET": "Fetch.ai",
    "LINK": "Chainlink",
    "LTC": "Litecoin",
    "NEO": "Neo",
    "STX": "Stacks",
    "SUI": "Sui",
    "TRX": "Tron",
    "VET": "VeChain",
}
_FORMS = {"inc", "corp", "corporation", "co", "company", "plc", "ltd", "limited", "nv", "sa"}
# No member of the index has one of these.
_FOREIGN_FORMS = {"kgaa", "ag", "se", "ab", "asa", "oyj", "spa"}
_FILLER = _FORMS | {"the", "and", "of", "group", "holdings", "class", "cl", "com", "new"}
_SHORT_SYMBOL, _LONGEST_SYMBOL, _MOST_SUGGESTED = 3, 8, 2
# A shorter word may well be the symbol of another company, as SNAP is not Snap-on.
_SHORTEST_BEGINNING = 5


def successor(symbol: str) -> str | None:
    return _RENAMED[symbol][0] if symbol in _RENAMED else None


def near_matches(symbol: str, known: Collection[str]) -> list[str]:
    """The ``known`` tickers that are one slip of typing away.

    Most short symbols are a letter from another, so only a doubled or swapped one counts there.
    """
    if not _SHORT_SYMBOL <= len(symbol) <= _LONGEST_SYMBOL or symbol in catalogue().index:
        return []
    slips = set()
    for head, tail in ((symbol[:at], symbol[at:]) for at in range(len(symbol) + 1)):
        slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        slips |= {head + key + rest for key in ascii_uppercase + "-" for rest in (tail, tail[1:])}
    found = sorted(each for each in slips - {symbol} if each in known)
    same_letters = [each for each in found if set(each) - {"-"} == set(symbol)]
    likely = same_letters if same_letters or len(symbol) == _SHORT_SYMBOL else found
    return likely[:_MOST_SUGGESTED]


def name_key(name: str) -> str:
    """The same for "Coca-Cola" and "The Coca Cola Company"."""
    return "".join(_telling_words(name))


def tickers_by_name(names: Mapping[str, str]) -> dict[str, list[str]]:
    """By the `name_key` of each name, and of its first words where those are enough to tell."""
    whole, begun = defaultdict(set), defaultdict(set)
    for ticker, listed in names.items():
        for words in map(_telling_words, (listed, *other_names(ticker))):
            whole["".join(words)].add(ticker)
            for key in filter(lambda key: len(key) >= _SHORTEST_BEGINNING, accumulate(words)):
                begun[key].add(ticker)
    found = (begun | whole).items()
    return {key: sorted(each) for key, each in found if key and len(each) <= _MOST_SUGGESTED}


def old_symbols(ticker: str) -> list[str]:
    return [old for old, (new, _) in _RENAMED.items() if new == ticker]


def other_names(ticker: str) -> list[str]:
    """What the ticker's company once was, or is commonly, called."""
    earlier = [_RENAMED[old][1] for old in old_symbols(ticker)]
    return list(dict.fromkeys(filter(None, [_ALSO_CALLED.get(ticker), *earlier])))


def is_called(written: str, ticker: str, known: str) -> bool:
    """Whether a name has something in common with one that the ticker's company has had."""
    own, *others = map(_telling_words, (written, known, ticker, *other_names(ticker)))
    return any(_are_alike(own, other) for other in others)


def other_companies(
    lines: Iterable[tuple[str, str]], known: Mapping[str, str]
) -> set[tuple[str, str]]:
    """The pairs of a ticker and a written name that do not mean the company ``known`` by it.

    A legal name always counts. One of several words counts if another line shows that these are
    companies' names and not remarks.
    """
    named = [(ticker, name) for ticker, name in lines if known.get(ticker, ticker) != ticker]
    agreeing = {(ticker, name) for ticker, name in named if is_called(name, ticker, known[ticker])}
    are_names = any(name != ticker for ticker, name in agreeing)
    others = set()
    for ticker, name in named:
        later_words = set(_words(name)[1:])
        is_name = later_words & (_FORMS | _FOREIGN_FORMS) or (later_words and are_names)
        is_foreign = later_words & _FOREIGN_FORMS - set(_words(known[ticker]))
        if is_foreign or (is_name and (ticker, name) not in agreeing):
            others.add((ticker, name))
    return others


def coins_among(lines: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs of a symbol and a written name that mean a coin: by that name, or by their company.

    With no name, a symbol is a coin's in a list that has two such, unless both are stocks' too.
    """
    known = _COINS | _COINS_OR_STOCKS
    possible = [(symbol, name) for symbol, name in lines if symbol in known]
    unnamed = {(symbol, name) for symbol, name in possible if name in ("", symbol)}
    named = {line for line in possible if _words(line[1]) == _words(known[line[0]])} - unnamed
    symbols = {symbol for symbol, _ in named | unnamed}
    return named | unnamed if named or (len(symbols) > 1 and symbols & _COINS.keys()) else set()


def _words(name: str) -> list[str]:
    bare = re.sub(r"[.'’&]", "", unicodedata.normalize("NFKD", name).lower())
    return re.findall(r"[a-z0-9]+", bare)


def _telling_words(name: str) -> list[str]:
    return [word for word in _words(name) if word not in _FILLER]


def _are_alike(one: list[str], other: list[str]) -> bool:
    """By a shared word, the same first four letters, or one name being the other's initials."""
    if any(len(word) > 1 for word in set(one) & set(other)):
        return True
    is_short = _abbreviates(one, other) or _abbreviates(other, one)
    return is_short or "".join(one)[:4] == "".join(other)[:4]


def _abbreviates(short: list[str], long: list[str]) -> bool:
    initials = "".join(word[0] for word in long)
    return any(len(word) > 1 and initials.startswith(word) for word in short[:1])
