"""From an index fund's month-end holdings to every member's returns, sector and cap."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from loadstone.data.returns import monthly_returns
from loadstone.store.calendar import price_frequency
from loadstone.store.index_fund import IndexFund
from loadstone.store.market_data import MarketData
from pipeline.checks.corrections import Correction
from pipeline.checks.events import event_table
from pipeline.index_fund.actions import price_moves
from pipeline.index_fund.corrected import failures, false_months, known_payouts, with_true_moves
from pipeline.index_fund.dividends import usual_dividends
from pipeline.index_fund.identity import Identities, identify
from pipeline.index_fund.month_ends import believed
from pipeline.index_fund.opinion import second_opinion, shared_symbols
from pipeline.index_fund.positions import NONE, looked_up, positions
from pipeline.index_fund.returns import published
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
    holdings: pd.DataFrame,
    returns: pd.DataFrame,
    data: MarketData,
    corrections: Sequence[Correction] = (),
) -> tuple[pd.DataFrame, Identities]:
    """`positions` and their `price_moves` under their tickers, with these columns added.

    - `prices` and `fund`: the month's return by each source. The fund's includes a `dividend`.
    - `payout`: a correction's note, where the fund's price is known to leave something out.
    """
    rows = positions(holdings)
    moves = price_moves(rows, returns)
    identities = identify(rows, moves, returns, data)
    # Where a security became another company's, the change in its price is nobody's return.
    codes, before = pd.factorize(identities.tickers)[0], rows["before"].to_numpy()
    moves.loc[(before != NONE) & (codes != codes[before]), "growth"] = np.nan
    months = rows.assign(ticker=identities.tickers).join(moves)
    months = with_true_moves(months.dropna(subset="ticker").reset_index(drop=True), corrections)
    months["prices"] = looked_up(returns, months["month"], months["ticker"])
    months["dividend"] = usual_dividends(months)
    months["fund"] = months["growth"] - 1 + months["dividend"].fillna(0)
    months["payout"] = known_payouts(months, corrections, data.events)
    return months, identities


def _reconciled(
    data: MarketData, given: pd.DataFrame, corrections: Sequence[Correction]
) -> tuple[IndexFund | None, list[str]]:
    returns = monthly_returns(data.prices, data.events)
    # A month of weekly prices ends on another day than the fund's, so the two cannot be compared.
    is_weekly = price_frequency(data.prices) == "weekly"
    comparable = returns.iloc[:, :0] if is_weekly else returns
    holdings, notes = believed(given, comparable, len(data.members))
    if holdings.empty:
        return None, notes or ["The index fund's holdings have no month that the prices have."]
    months, identities = compared(holdings, comparable, data, corrections)

    opinions = second_opinion(months, data.prices, data.events)
    price_events = pd.concat([data.events, event_table(opinions)])
    # Weekly prices give no opinion, but they still come first where they have a return.
    months["prices"] = looked_up(returns, months["month"], months["ticker"])
    months["return"], fund_events = published(months, false_months(price_events))
    if (months["return"].notna() & months["dividend"].isna()).any():
        notes.append(
            "Some returns from the index fund's holdings lack dividends: "
            "too few stocks have prices at those month-ends to estimate them from."
        )
    failed = failures(months, returns, corrections)
    table, securities = months_table(months, failed), former_members(months, identities, data)
    everyone = securities.combine_first(data.securities)
    priced = comparable if is_weekly else monthly_returns(data.prices, price_events)
    return IndexFund(
        months=table,
        securities=securities,
        membership=spells_of(months[months["is_member"]], data.membership, everyone),
        events=event_table([*opinions, *fund_events, *failed, *shared_symbols(months, identities)]),
        check=against_benchmark(table, priced, data.benchmark),
    ), notes
