import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

from loadstone import Market
from loadstone.display.export import render
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.stats.leverage import NORMAL_95, median_error
from tests.support.markets import market_of
from tests.support.workbooks import assert_recomputes, recomputed

PEERS = "BX1,CX1,DX1"


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


def relabelled(data, **industries):
    securities = data.securities.assign(industry="Other")
    securities.loc[list(industries), "industry"] = list(industries.values())
    return securities


@pytest.fixture(scope="module")
def by_hand(simulation):
    """Betas of exactly 0.9 for the company, and 1.2, 0.8 and 1.5 for its peers."""
    data, prices = simulation.data, simulation.data.prices.copy()
    fridays = prices["SIMX"].resample("W-FRI").last()
    for ticker, beta in {"AX1": 0.9, "BX1": 1.2, "CX1": 0.8, "DX1": 1.5}.items():
        growth = (1 + beta * fridays.pct_change().fillna(0)).cumprod()
        prices[ticker] = growth.reindex(prices.index, method="bfill")
    return market_of(data, prices=prices, securities=relabelled(data))


def test_a_case_worked_by_hand(by_hand):
    answer = by_hand.cost_of_equity(
        "AX1",
        peers=PEERS,
        tax="25%",
        premium="5%",
        risk_free="4%",
        debt="30bn, BX1=40bn, CX1=0, DX1=100bn",
        cash="5bn, BX1=12bn, CX1=20bn, DX1=0",
        equity="100bn, BX1=80bn, CX1=100bn, DX1=100bn",
    )
    # 1.2 / 1.375 / 0.9, then 0.8 / 1 / 0.8, then 1.5 / 1.75 / 1.
    assert answer.peers["beta_unlevered"].tolist() == pytest.approx([0.969697, 1, 0.857143])
    # The median, times 1 + 0.75 * 0.3.
    assert (answer.basis, answer.beta_relevered) == ("relevered", pytest.approx(1.187879))
    assert answer.cost_of_equity == pytest.approx(0.04 + 0.05 * 1.187879)
    assert answer.beta_adjusted == pytest.approx(0.933333)
    assert "peers' relevered beta of 1.19" in answer.headline
    assert answer.headline.endswith("Its own adjusted beta is 0.93, which would give 8.7%.")


def test_a_peer_just_like_the_company_gives_its_own_raw_beta(market):
    same = {"debt": "30bn, BX1=30bn", "cash": "0, BX1=0", "equity": "90bn, BX1=90bn"}
    costs = market.cost_of_equity("AX1", peers="BX1", **same).costs["beta"]
    own = market.cost_of_equity("BX1").beta_raw
    assert costs[["peers", "relevered"]].tolist() == pytest.approx([own, own])


@pytest.mark.parametrize(
    ("convention", "rule", "n"), [("weekly", "W-FRI", 104), ("monthly", "ME", 60)]
)
def test_the_beta_and_its_range_are_statsmodels(market, simulation, convention, rule, n):
    answer = market.cost_of_equity("AX1", date="2024-09-18", convention=convention, basis="raw")
    returns = simulation.data.prices.resample(rule).last().pct_change().loc[:"2024-09-18"].tail(n)
    fit = sm.OLS(returns["AX1"], sm.add_constant(returns["SIMX"])).fit()
    expected = [fit.params["SIMX"], fit.bse["SIMX"], fit.rsquared]
    assert [answer.beta_raw, answer.beta_se, answer.r2] == pytest.approx(expected)
    rate = simulation.data.macro.at[pd.Timestamp("2024-08-01"), "GS10"] / 100
    ends = rate + 0.05 * fit.conf_int().loc["SIMX"]
    assert [answer.cost_of_equity_low, answer.cost_of_equity_high] == pytest.approx(list(ends))


def test_a_week_or_month_that_ends_on_a_holiday_is_over_at_its_last_close(market):
    ends = [
        market.cost_of_equity("AX1", date=day, convention=convention).about["end"]
        for day in ("2024-03-27", "2024-03-28")
        for convention in ("weekly", "monthly")
    ]
    assert ends == ["2024-03-22", "2024-02", "2024-03-29", "2024-03"]


def test_the_range_of_a_median_holds_the_truth_95_times_in_100():
    random, hits = np.random.default_rng(0), []
    for n_peers, correlation, spread in [(3, 0.4, 0.1), (8, 0.4, 0.2), (15, 0, 0.3)] * 1500:
        noise = correlation**0.5 * random.normal() + random.normal(
            0, (1 - correlation) ** 0.5, n_peers
        )
        betas = 1 + random.normal(0, spread, n_peers) + 0.15 * noise
        margin = NORMAL_95 * median_error(betas, np.full(n_peers, 0.15), correlation)
        hits.append(abs(np.median(betas) - 1) < margin)
    assert np.reshape(hits, (-1, 3)).mean(axis=0) == pytest.approx([0.95] * 3, abs=0.025)


def test_a_balance_sheet_counts_only_once_it_is_published(market):
    sheets = [
        market.cost_of_equity("AX1", date=day).company["period_end"].iloc[0].year
        for day in ("2025-03-28", "2025-03-31")
    ]
    assert sheets == [2023, 2024]


def test_a_daily_yield_is_that_days_and_an_old_one_is_asked_for(simulation):
    macro = pd.DataFrame({"DGS10": [4.1, 4.2]}, pd.to_datetime(["2024-06-07", "2024-06-10"]))
    market = market_of(simulation.data, macro=macro)
    assert market.cost_of_equity("AX1", date="2024-06-09").risk_free == pytest.approx(0.041)
    later = market.cost_of_equity("AX1")
    assert np.isnan(later.cost_of_equity)
    assert "give a risk-free rate" in later.headline


def test_missing_debt_is_never_taken_for_none(simulation):
    sheets = simulation.data.book_equity.drop(columns=["debt", "cash"])
    market = market_of(simulation.data, book_equity=sheets, securities=relabelled(simulation.data))
    answer = market.cost_of_equity("AX1", peers=PEERS)
    assert (answer.basis, list(answer.costs.index)) == ("adjusted", ["raw", "adjusted", "peers"])
    assert answer.peers["beta_unlevered"].isna().all()
    assert "plus its own adjusted beta" in answer.headline
    assert "give the peers' debt and cash, and AX1's debt" in answer.headline
    typed = {"peers": PEERS, "debt": "BX1=1bn", "cash": "BX1=1bn"}
    with pytest.raises(MissingDataError, match="give AX1's debt"):
        market.cost_of_equity("AX1", basis="relevered", **typed)
    one = market.cost_of_equity("AX1", debt_ratio=0, **typed)
    assert one.beta_relevered == one.peers.at["BX1", "beta_unlevered"]
    assert "CX1, DX1 (no debt or cash)" in one.readings["peers"].replace(" and ", ", ")


def test_banks_and_insurers_are_not_unlevered(simulation):
    labels = {"AX1": "Regional Banks", "BX1": "Reinsurance", "CX1": "Insurance Brokers"}
    market = market_of(simulation.data, securities=relabelled(simulation.data, **labels))
    bank = market.cost_of_equity("AX1", peers=PEERS, debt_ratio="50%")
    assert np.isnan([bank.beta_unlevered, bank.beta_relevered]).all()
    assert "not unlevered" in bank.headline
    assert bank.peers["beta_unlevered"].notna().tolist() == [False, True, True]


def test_peers_are_the_members_of_the_day_and_two_are_too_few_to_lead(simulation):
    spells = simulation.data.membership
    joiner, joined = spells.loc[spells["start"].idxmax(), ["ticker", "start"]]
    labels = dict.fromkeys(["AX1", "BX1", "CX1", joiner], "Soap")
    market = market_of(simulation.data, securities=relabelled(simulation.data, **labels))
    before = market.cost_of_equity("AX1", date=joined - pd.Timedelta(days=1))
    assert (list(before.peers.index), before.basis) == (["BX1", "CX1"], "adjusted")
    assert "name the peers" in before.headline
    assert joiner in market.cost_of_equity("AX1", date=joined).peers.index


@pytest.mark.parametrize(
    "typed",
    [
        {"premium": 0.06, "debt": {"": 4.5e9, "bx1": 1.2e9}},
        {"premium": "6", "debt": "$4,500m,BX1=1,200 million"},
        {"premium": " 6 %", "debt": ["4500000000", "BX1 = 1.2B"]},
    ],
)
def test_rates_and_sums_are_read_as_people_type_them(market, typed):
    answer = market.cost_of_equity("AX1", peers=["bx1; cx1", "BX1", "AX1"], **typed)
    assert (answer.premium, list(answer.peers.index)) == (0.06, ["BX1", "CX1"])
    assert [answer.company["debt"].iloc[0], answer.peers["debt"].iloc[0]] == [4.5e9, 1.2e9]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"premium": 0.5}, "from 0% to 20%"),
        ({"tax": "nan"}, "from 0% to 70%"),
        ({"debt": "4,5bn"}, "one sum of dollars"),
        ({"debt": "-4bn"}, "one sum of dollars"),
        ({"debt": "4bn, 5bn"}, "one sum of dollars"),
        ({"debt": "4500"}, "too far apart"),
        ({"equity": "0"}, "above zero"),
        ({"cash": "SIMX=1bn"}, "not among the peers"),
        ({"date": "03/04/2024"}, "YYYY-MM-DD"),
        ({"date": "9999-01-01"}, "the days that have prices"),
        ({"peers": "BX1," * 51}, "at most 50"),
    ],
)
def test_what_makes_no_sense_is_refused(market, typed, message):
    with pytest.raises(InvalidInputError, match=message):
        market.cost_of_equity("AX1", **typed)


def test_monthly_prices_give_the_monthly_beta(simulation, market):
    prices = simulation.data.prices
    monthly = market_of(simulation.data, prices=prices.groupby(prices.index.to_period("M")).tail(1))
    expected = market.cost_of_equity("AX1", convention="monthly").beta_raw
    assert monthly.cost_of_equity("AX1").beta_raw == pytest.approx(expected)


@pytest.fixture(scope="module")
def patchy(simulation):
    """A peer with a gap, one too new for a beta, one with no debt figure, and a bank."""
    data, prices = simulation.data, simulation.data.prices.copy()
    prices.loc["2025-03":"2025-05", "BX1"] = prices.loc[:"2026-01", "EX1"] = np.nan
    sheets = data.book_equity
    sheets = sheets.assign(debt=sheets["debt"].mask(sheets["ticker"] == "FX1"))
    securities = relabelled(data, GX1="Diversified Banks")
    securities.loc["BX1", "name"] = "=1+1"
    return market_of(data, prices=prices, book_equity=sheets, securities=securities)


@pytest.mark.parametrize(
    "asked",
    [
        {"ticker": "AX1", "peers": f"{PEERS},EX1,FX1,GX1"},
        {"ticker": "AX1", "peers": "BX1", "convention": "monthly", "debt_ratio": 0.4},
        {"ticker": "GX1", "peers": PEERS, "basis": "peers"},
        {"ticker": "FX1", "peers": PEERS},
        {"ticker": "GX1"},
    ],
    ids=str,
)
def test_the_workbook_recomputes_to_the_answer_and_opens_showing_it(patchy, tmp_path, asked):
    answer = patchy.cost_of_equity(**asked)
    assert_recomputes(recomputed(answer, tmp_path), answer)
    stored = openpyxl.load_workbook(io.BytesIO(render(answer, "xlsx")), data_only=True)
    assert_recomputes(stored, answer)


def test_changing_the_workbooks_inputs_is_asking_again(patchy, tmp_path):
    peers = f"{PEERS},FX1"
    answer = patchy.cost_of_equity("AX1", peers=peers, basis="raw")
    changes = {"premium": 0.06, "risk_free": 0.03, "basis": "relevered"}
    book = recomputed(answer, tmp_path, **changes, tax_rate=0.3, target_ratio=0.8, H6=2e9)
    again = patchy.cost_of_equity(
        "AX1", peers=peers, tax=0.3, debt_ratio=0.8, debt="FX1=2bn", **changes
    )
    assert_recomputes(book, again)
    assert book["Companies"]["B3"].value == "=1+1"
