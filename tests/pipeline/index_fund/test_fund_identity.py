"""Which company each of the fund's rows is, and when it was a member."""

from dataclasses import replace

import pandas as pd
import pytest

from loadstone.store.market_data import FORMER, FUND
from tests.support.index_fund import (
    as_yahoo_has_it,
    edited,
    events_of,
    reconciled,
    rows_of,
    unpriced,
)

SPELL = ["ticker", "start", "end"]


def spells(data):
    return data.membership[SPELL].sort_values(SPELL, ignore_index=True)


@pytest.fixture(scope="module")
def leaver(data):
    """The member that left last."""
    return data.membership.loc[data.membership["end"].idxmax()]


def test_the_tables_days_are_kept_where_the_fund_bears_them_out(data):
    pd.testing.assert_frame_equal(spells(reconciled(as_yahoo_has_it(data)).data), spells(data))


def test_the_fund_overrules_a_table_that_has_everyone_in_from_the_start(data):
    careless = data.membership.assign(start=data.membership["start"].min())
    found = reconciled(replace(data, membership=careless)).data.membership
    joiners = data.membership[data.membership["start"] > data.membership["start"].min()]
    starts = found.groupby("ticker")["start"].max()[joiners["ticker"]]
    assert list(starts.dt.to_period("M")) == list(joiners["start"].dt.to_period("M"))


def test_holdings_alone_give_a_history_and_tell_former_members_from_funds(data, leaver):
    roles = data.securities["role"].replace(FORMER, FUND)
    bare = replace(data, membership=None, securities=data.securities.assign(role=roles))
    found = reconciled(bare).data
    assert found.securities["role"].sort_index().equals(data.securities["role"].sort_index())
    end = found.membership.set_index("ticker").at[leaver.ticker, "end"]
    assert end.to_period("M") == leaver.end.to_period("M")


def test_a_stock_is_known_by_its_returns_whatever_the_fund_calls_it(data):
    odd = edited(data, "AX1", ticker="0R01", name="SOMETHING ELSE PLC")
    dataset = reconciled(odd)
    assert dataset.index_fund.returns.empty
    pd.testing.assert_frame_equal(spells(dataset.data), spells(data))


def test_a_new_name_ticker_and_isin_at_once_are_the_same_company(data, truth):
    before = {"ticker": "OLD", "name": "FORMERLY INC", "isin": "USOLD0000000"}
    month = (truth["AX1"] - truth.median(axis=1))["2023-01":].abs().idxmin()
    dataset = reconciled(unpriced(edited(data, "AX1", until=str(month - 1), **before), "AX1"))
    assert dataset.monthly_returns["AX1"].count() == 48
    assert "OLD" not in dataset.data.securities.index


def test_a_bankrupt_symbol_gets_the_one_that_the_table_knows(data, leaver):
    late = edited(as_yahoo_has_it(data), leaver.ticker, ticker="ZZZZQ")
    securities = reconciled(late).data.securities
    assert securities.at[leaver.ticker, "name"] == leaver["name"]
    assert "ZZZZQ" not in securities.index


def test_a_reused_symbol_never_lends_its_prices_or_borrows_a_history(data, truth, leaver):
    lacking = as_yahoo_has_it(data)
    stranger = lacking.securities.loc[["SIMX"]].set_axis(pd.Index([leaver.ticker], name="ticker"))
    reused = replace(
        lacking,
        prices=lacking.prices.assign(**{leaver.ticker: lacking.prices["SIMX"]["2025-01":]}),
        securities=pd.concat([lacking.securities, stranger]),
    )
    dataset, retired = reconciled(reused), f"{leaver.ticker}-{leaver.end.year}"
    returns = dataset.monthly_returns
    assert returns[leaver.ticker].first_valid_index() == pd.Period("2025-02")
    assert (returns[retired] - truth[leaver.ticker]).abs().max() < 0.002
    assert dataset.data.securities.at[leaver.ticker, "role"] == FUND


def test_a_history_that_is_the_other_sides_of_a_merger_stays_that_sides(data, truth):
    """BX1 buys AX1 in 2025-01 and takes its symbol, under which Yahoo then shows BX1's past."""
    holdings = data.index_holdings
    merged = replace(data, index_holdings=holdings[~rows_of(holdings, "AX1", "2025-01")])
    merged = edited(merged, "BX1", "2025-01", ticker="AX1", shares=1.7, isin="USBOTH000000")
    merged = replace(
        merged,
        prices=data.prices.drop(columns="AX1").rename(columns={"BX1": "AX1"}),
        securities=data.securities.drop("BX1"),
    )
    dataset = reconciled(merged)
    returns = dataset.monthly_returns
    assert returns["AX1"].equals(truth["BX1"].rename("AX1"))
    assert returns["AX1-2025"].count() == 30
    assert (returns["AX1-2025"] - truth["AX1"]).abs().max() < 0.002
    for ticker in ("AX1", "AX1-2025"):
        assert "which is AX1-2025 here" in events_of(dataset, ticker)["detail"].item()


def test_warrants_and_crumbs_are_not_members(data):
    row = data.index_holdings[rows_of(data.index_holdings, "AX1", "2024-05", "2024-05")]
    odd = [
        row.assign(ticker="AX1 WS", name="FICTIONAL EQUITY WARRANTS EXP", isin="USW"),
        row.assign(ticker="NEW-W", name="NEWCO", isin="USWI", shares=12345.0),
        row.assign(ticker="TINY", name="LEFTOVER INC", isin="UST", shares=3.0),
        row.assign(ticker="ESH4", name="S&P 500 EMINI", isin=None, asset_class="Futures"),
    ]
    dataset = reconciled(replace(data, index_holdings=pd.concat([data.index_holdings, *odd])))
    pd.testing.assert_frame_equal(spells(dataset.data), spells(data))
