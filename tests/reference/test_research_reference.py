"""The research kit on the real index."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from loadstone import Market
from tests.support.sorts import assert_same_sort, slow_sort
from tests.support.workbooks import assert_recomputes, recomputed


@pytest.fixture(scope="module")
def market(reference_dataset):
    return Market(reference_dataset)


def test_the_history_is_each_months_table(market):
    history = market.loadings_history(model="ff3")
    for month in ("2008-01", "2011-12", "2016-07", "2020-03", "2026-04"):
        table = market.loadings("ff3", end=month, universe="then")[history.columns]
        assert_frame_equal(history.loc[pd.Period(month)], table.sort_index(), rtol=1e-7)


def test_the_size_sort_matches_pandas_and_statsmodels(market):
    answer = market.sorts("smb", start="2011-01", end="2026-04")
    assert_same_sort(answer, *slow_sort(market, "smb", "carhart", answer.group_returns.index, 5))


def test_small_stocks_pay_only_with_hindsight(market):
    asked = {"on": "smb", "start": "2011-01", "end": "2026-04"}
    then, today = market.sorts(**asked), market.sorts(**asked, universe="current")
    assert then.spread_t < 1.2 < 2 < today.spread_t


def test_cokes_two_year_weekly_beta_is_the_known_one(market):
    answer = market.cost_of_equity("KO", date="2026-07-31")
    assert answer.beta_raw == pytest.approx(0.157, abs=0.0005)
    on_its_page = market.stock("KO").betas["beta"]
    assert on_its_page["As on Bloomberg"] == pytest.approx(answer.beta_adjusted)
    monthly = market.cost_of_equity("KO", convention="monthly")
    assert on_its_page["As on Yahoo"] == pytest.approx(monthly.beta_raw)


def test_real_companies_are_told_apart(market):
    def is_lender(ticker):
        return market.cost_of_equity(ticker).company["is_lender"].iloc[0]

    assert all(map(is_lender, ["JPM", "PGR", "BRK-B", "COF", "GS", "EG"]))
    assert not any(map(is_lender, ["V", "AON", "SPGI", "KO"]))
    alphabet = market.cost_of_equity("GOOG", date="2026-06-30")
    caps = market.dataset.data.market_caps.set_index(["date", "ticker"]).loc["2026-06-30"]
    assert alphabet.company["equity"].iloc[0] == pytest.approx(
        caps["market_cap"][["GOOG", "GOOGL"]].sum()
    )
    assert "GOOGL" not in alphabet.peers.index
    assert market.cost_of_equity("META").peers.index.str.startswith("GOOG").sum() == 1


def test_the_workbook_recomputes_real_peers(market, tmp_path):
    typed = {"debt": "45bn, PEP=44bn, MNST=0", "cash": "14bn, PEP=9bn, MNST=1.5bn"}
    answer = market.cost_of_equity(
        "KO", peers="PEP,MNST,KDP,KVUE,UNH", convention="monthly", **typed
    )
    assert answer.basis == "relevered"
    assert_recomputes(recomputed(answer, tmp_path), answer)
