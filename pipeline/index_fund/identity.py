"""Which ticker each of the fund's rows goes by.

Tickers get reused, and a merged company's price history may be either side's. So a holding is the
ticker whose returns it shares. One that shares none takes the symbol that the membership table or
the fund gives it, with the year it left if that symbol means another company.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.store.market_data import MarketData, retired_symbol
from pipeline.company_names import are_named_alike, name_words, readable
from pipeline.index_fund.holding import Holding
from pipeline.index_fund.listed import listed_spells
from pipeline.index_fund.positions import NONE
from pipeline.index_fund.spellings import bare_symbol, us_symbol

# Wide enough for a monthly dividend. Two companies are this close in about one month of twelve.
_SAME_RETURN = 0.007
# A stock that awaits its takeover hardly moves, and so resembles every other that does not.
_TELLING_MOVE = 0.02
_MONTHS_COMPARED = 12
_FEWEST_MONTHS_WITHOUT_SYMBOL = 6


@dataclass(frozen=True, eq=False)
class Identities:
    tickers: pd.Series
    """For each row of `positions`; missing for crumbs that were never members."""
    names: dict[str, str]
    """Of the tickers that have no prices."""
    displaced: dict[str, str]
    """For each ticker such as ``DD-2017``, the symbol that it had."""


def identify(
    rows: pd.DataFrame, moves: pd.DataFrame, returns: pd.DataFrame, data: MarketData
) -> Identities:
    """``returns`` are the monthly ones from the data's own prices."""
    holdings = _between_mergers(rows, moves)
    _match_returns(holdings, rows, moves["growth"].to_numpy() - 1, returns)
    companies = _joined(holdings, rows, moves)
    names, displaced = _name_the_rest(companies, data)
    tickers = np.full(len(rows), None, dtype=object)
    for company in companies:
        tickers[company.rows] = company.ticker
    return Identities(pd.Series(tickers, dtype="str"), names, displaced)


def _between_mergers(rows: pd.DataFrame, moves: pd.DataFrame) -> list[Holding]:
    """Each security's rows, cut wherever a merger may have changed whose history it continues."""
    # With only a ticker to go by, one that comes back may be another company.
    may_be_new = (rows["before"] == NONE) & rows["isin"].isna() & rows["cusip"].isna()
    era = (moves["is_exchanged"] | may_be_new).groupby(rows["key"]).cumsum()
    counted = rows.assign(era=era)[rows["is_member"] | (rows["before"] != NONE)]
    months, numbers = counted["month"].array.asi8, counted.index.to_numpy()
    tickers = counted["ticker"].fillna(counted["key"])
    spellings, names = tickers.to_numpy(object), counted["name"].fillna(tickers).to_numpy(object)
    return [
        Holding(
            numbers[own],
            set(months[own].tolist()),
            list(dict.fromkeys(spellings[own[::-1]])),
            list(dict.fromkeys(names[own[::-1]])),
        )
        for own in counted.groupby(["key", "era"]).indices.values()
    ]


def _match_returns(
    holdings: list[Holding], rows: pd.DataFrame, own_returns: Floats, returns: pd.DataFrame
) -> None:
    """Give each holding the priced ticker that moved as it did, the closest matches first."""
    table, positions = returns.to_numpy(), returns.index.get_indexer(rows["month"])
    symbols = np.array([bare_symbol(ticker) for ticker in returns.columns], dtype=str)
    is_known = np.isfinite(own_returns) & (positions >= 0)
    tickers, claims = returns.columns.to_numpy(object), []
    for holding in holdings:
        known = holding.rows[is_known[holding.rows]]
        # All of the latest months, since a price history may begin late but seldom ends early.
        known = np.r_[known[:-_MONTHS_COMPARED:_MONTHS_COMPARED], known[-_MONTHS_COMPARED:]]
        gaps = np.abs(table[positions[known]] - own_returns[known, None])
        is_compared, is_close = np.isfinite(gaps), gaps < _SAME_RETURN
        is_telling = np.abs(own_returns[known]) > _TELLING_MOVE
        n_compared, n_close = is_compared.sum(axis=0), is_close.sum(axis=0)
        has_symbol = np.isin(symbols, holding.symbols)
        is_same = (2 * n_close >= n_compared) & np.where(
            has_symbol,
            n_close > 0,
            is_close[is_telling].sum(axis=0) >= _FEWEST_MONTHS_WITHOUT_SYMBOL,
        )
        holding.unlike = set(tickers[(n_compared >= 3) & (3 * n_close < n_compared)])
        for column in np.flatnonzero(is_same):
            distance = round(float(np.nanmedian(gaps[:, column])), 3)
            claims.append((distance, not has_symbol[column], tickers[column], holding))
    taken: dict[str, set[int]] = defaultdict(set)
    for *_, ticker, holding in sorted(claims, key=lambda claim: claim[:3]):
        if holding.ticker is None and taken[ticker].isdisjoint(holding.months):
            holding.ticker = ticker
            taken[ticker] |= holding.months


def _joined(holdings: list[Holding], rows: pd.DataFrame, moves: pd.DataFrame) -> list[Holding]:
    """Companies, latest first: each holding and those it replaced, if their returns allow."""
    owner = np.full(len(rows), None, dtype=object)
    by_ticker: dict[str, Holding] = {}
    for holding in sorted(holdings, key=lambda each: -max(each.months)):
        latest = by_ticker.setdefault(holding.ticker, holding) if holding.ticker else holding
        if latest is not holding:
            latest.absorb(holding)
        owner[holding.rows] = latest
    before = rows["before"].to_numpy()
    is_taken_over = moves["is_new_security"] & moves["is_exchanged"] & moves["growth"].isna()
    is_link = (before != NONE) & ~is_taken_over.to_numpy() & (owner != owner[before])
    for row in np.flatnonzero(is_link)[::-1]:
        later, earlier = owner[row], owner[before[row]]
        if later.may_follow(earlier):
            later.absorb(earlier)
            owner[later.rows] = later
    companies = dict.fromkeys(each for each in owner if each is not None)
    return sorted(companies, key=lambda each: -max(each.months))


def _name_the_rest(
    companies: list[Holding], data: MarketData
) -> tuple[dict[str, str], dict[str, str]]:
    """The latest holder of a symbol keeps it, so ``companies`` come latest first."""
    priced, last_month = set(data.priced), max(companies[0].months)
    today = {bare_symbol(each): each for each in data.members}
    spells = listed_spells(companies, data.membership)
    owners = {company.ticker: company for company in companies if company.ticker}
    names, displaced = {}, {}
    for company in (each for each in companies if each.ticker is None):
        spell, is_held_last = spells.get(company), max(company.months) == last_month
        symbol, name = (
            spell[:2] if spell else (us_symbol(company.spellings), readable(company.names[0]))
        )
        if is_held_last:
            symbol = today.get(company.symbols[0], symbol)
        if owner := owners.get(symbol):
            is_free = symbol not in priced and _came_back_as(company, owner)
        elif symbol in priced:
            is_free = _may_own(company, data.prices[symbol])
        else:
            is_free = is_held_last or symbol not in today.values()
        ticker = symbol
        if not is_free:
            year = pd.Period(ordinal=max(company.months) + 1, freq="M").year
            while (ticker := retired_symbol(symbol, year)) in owners:
                year += 1
            displaced[ticker] = symbol
        company.ticker = ticker
        if owners.setdefault(ticker, company) is not company:
            owners[ticker].absorb(company)
        elif ticker not in priced:
            names[ticker] = name
    return names, displaced


def _came_back_as(company: Holding, later: Holding) -> bool:
    """Whether it left the index and returned as another security, and not as a stranger."""
    names = name_words(later.names[-1]), name_words(company.names[0])
    return later.may_follow(company) and are_named_alike(*names)


def _may_own(company: Holding, prices: pd.Series) -> bool:
    """Whether the prices are of its time, and their returns do not rule it out."""
    months = prices.dropna().index.to_period("M").asi8
    return prices.name not in company.unlike and not company.months.isdisjoint(months)
