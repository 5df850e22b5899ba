"""From an index fund's month-end holdings to every member's returns, sector and cap."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.data.returns import monthly_returns
from loadstone.store.calendar import price_frequency
from loadstone.store.index_fund import IndexFund
from loadstone.store.market_data import FALSE_MOVE, MEMBER, MarketData
from pipeline.checks.corrections import TRUE_MOVE, Correction
from pipeline.checks.events import event_table
from pipeline.index_fund.actions import price_moves
from pipeline.index_fund.identity import Identities, identify
from pipeline.index_fund.month_ends import believed
from pipeline.index_fund.opinion import second_opinion, shared_symbols
from pipeline.index_fund.positions import NONE, looked_up, positions
from pipeline.index_fund.returns import failures, published, usual_dividends
from pipeline.index_fund.self_check import against_benchmark
from pipeline.index_fund.spells import spells_of
from pipeline.index_fund.tables import former_members, months_table

__all__ = ["compared", "reconcile"]

log = logging.getLogger(__name__)


def reconcile(
    data: MarketData, corrections: Sequence[Correction] = ()
) -> tuple[IndexFund | None, list[str]]:
    """What the holdings add to checked data, and sentences on whatever could not be used."""
    if data.index_holdings is None:
        return None, []
    try:
        return _reconciled(data, data.index_holdings, corrections)
    except Exception as error:
        # Stored holdings come back every night, and must never keep the loadings from going out.
        log.debug("The holdings could not be used.", exc_info=True)
        return None, [f"The index fund's holdings could not be used ({type(error).__name__})."]


def compared(
    holdings: pd.DataFrame, returns: pd.DataFrame, data: MarketData
) -> tuple[pd.DataFrame, Identities]:
    """`positions` under their tickers, each with the return of the `fund` and of the `prices`."""
    rows = positions(holdings)
    moves = price_moves(rows, returns)
    identities = identify(rows, moves, returns, data)
    # Where a security became another company's, the change in its price is nobody's return.
    codes, before = pd.factorize(identities.tickers)[0], rows["before"].to_numpy()
    moves.loc[(before != NONE) & (codes != codes[before]), "growth"] = np.nan
    months = rows.assign(ticker=identities.tickers).join(moves)
    months = months.dropna(subset="ticker").reset_index(drop=True)
    months["prices"] = looked_up(returns, months["month"], months["ticker"])
    months["dividend"] = usual_dividends(months)
    months["fund"] = months["growth"] - 1 + months["dividend"].fillna(0)
    return months, identities


def _reconciled(
    data: MarketData, given: pd.DataFrame, corrections: Sequence[Correction]
) -> tuple[IndexFund | None, list[str]]:
    returns = monthly_returns(data.prices, data.events)
    # A month of weekly prices ends on another day than the fund's, so the two cannot be compared.
    is_weekly = price_frequency(data.prices) == "weekly"
    comparable = returns.iloc[:, :0] if is_weekly else returns
    n_members = int((data.securities["role"] == MEMBER).sum())
    holdings, notes = believed(given, comparable, n_members)
    if holdings.empty:
        return None, notes or ["The index fund's holdings have no month that the prices have."]
    months, identities = compared(holdings, comparable, data)

    # The user's word that a move is true outranks the fund's.
    vouched = data.events[data.events["kind"] == TRUE_MOVE]
    opinions = second_opinion(
        months, data.prices, set(zip(vouched["ticker"], vouched["date"], strict=True))
    )
    found = pd.concat([data.events, event_table(opinions)])
    months["prices"] = looked_up(returns, months["month"], months["ticker"])
    months["return"], own = published(months, found[found["kind"] == FALSE_MOVE], corrections)
    if (months["return"].notna() & months["dividend"].isna()).any():
        notes.append(
            "Some returns from the index fund's holdings lack dividends: "
            "too few stocks have prices at those month-ends to estimate them from."
        )
    failed, securities = (
        failures(months, returns, corrections),
        former_members(months, identities, data),
    )
    everyone = securities.combine_first(data.securities)
    fund = IndexFund(
        months=months_table(months, failed),
        securities=securities,
        membership=spells_of(months[months["is_member"]], data.membership, everyone),
        events=event_table([*opinions, *own, *failed, *shared_symbols(months, identities)]),
        check=pd.DataFrame(),
    )
    whole = fund.filling(comparable if is_weekly else monthly_returns(data.prices, found))
    return replace(
        fund, check=against_benchmark(fund.by_month("cap"), whole, data.benchmark)
    ), notes
