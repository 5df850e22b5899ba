"""IVV's real holdings, beside the real prices and with those prices hidden."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.membership import monthly_membership
from loadstone.data.returns import monthly_returns
from loadstone.store.market_data import no_events
from pipeline.checks.corrections import read_corrections
from pipeline.index_fund import compared
from pipeline.index_fund.corrected import known_payouts
from pipeline.index_fund.returns import published
from pipeline.refresh import refresh
from tests.support.index_fund import events_of


@pytest.fixture(scope="module")
def whole(reference_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with-holdings") / "market"
    shutil.copytree(reference_data / "market", folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    shutil.copy(reference_data / "index_fund" / "index_holdings.parquet", folder)
    report = refresh(str(folder), tmp_path_factory.mktemp("whole-index"))
    return Dataset(report.store.latest(), report.store)


@pytest.fixture(scope="module")
def hidden(whole, tmp_path_factory):
    """Each of the fund's returns worked out with no stock's prices, and Yahoo's beside it.

    `fund` is what the rules alone give, and `published` is that after the shipped corrections.
    """
    data = whole.snapshot.data
    returns = monthly_returns(data.prices, data.events)
    seen, _ = compared(data.index_holdings, returns, data)
    without = replace(data, prices=data.prices[["SPY"]])
    unseen, _ = compared(data.index_holdings, returns[["SPY"]], without)
    shipped = read_corrections(tmp_path_factory.mktemp("no-corrections"))
    known = unseen.assign(payout=known_payouts(unseen, shipped, no_events()))
    unseen = unseen.assign(published=published(known, ())[0])[["month", "key", "fund", "published"]]
    rows = seen[["month", "key", "ticker", "prices"]].merge(unseen)
    return rows.set_index(["ticker", "month"]).sort_index()


def test_with_prices_hidden_few_returns_are_far_from_them(hidden):
    gaps = (hidden["fund"] - hidden["prices"]).dropna()
    assert len(gaps) > 90_000
    assert (gaps.abs() > 0.02).mean() < 0.004


def test_with_prices_hidden_no_large_payout_is_published_as_a_loss(hidden):
    shortfall = hidden["prices"] - hidden["published"]
    # DuPont's holders kept Qnity, which then fell. Kimco paid a usual dividend at a low price.
    assert list(shortfall[shortfall > 0.09].index.get_level_values("ticker")) == ["DD", "KIM"]


def test_every_shipped_correction_of_the_fund_names_one_of_its_months(whole, tmp_path):
    holdings = whole.data.index_holdings
    held = set(zip(holdings["isin"], holdings["date"].dt.to_period("M"), strict=True))
    shipped = [each for each in read_corrections(tmp_path) if len(each.ticker) == 12]
    assert len(shipped) > 100
    for each in shipped:
        assert (each.ticker, each.date.to_period("M") - int(each.action == "failure")) in held


@pytest.mark.parametrize(
    ("ticker", "month"),
    [
        *[("MO", "2008-03"), ("ABT", "2013-01"), ("GOOGL", "2014-04"), ("EBAY", "2015-07")],
        *[("ODFL", "2020-03"), ("DUK", "2012-07")],
    ],
)
def test_with_prices_hidden_spin_offs_and_splits_are_not_losses(hidden, ticker, month):
    row = hidden.loc[ticker].loc[pd.Period(month)]
    assert row["fund"] == pytest.approx(row["prices"], abs=0.02)


def test_nearly_every_member_has_a_return_wherever_the_fund_has_both_month_ends(whole):
    held = monthly_membership(whole).loc[whole.monthly_returns.index]
    covered = (held & whole.monthly_returns.reindex(columns=held.columns).notna()).sum(axis=1)
    members, gap = held.sum(axis=1), slice("2017-01", "2017-07")
    assert (members - covered)[gap].sum() == 579
    assert (covered.rolling(60).sum() / members.rolling(60).sum())["2011-12":].min() > 0.977
    covered[gap] = members[gap] = 0
    assert (covered.rolling(60).sum() / members.rolling(60).sum())["2011-12":].min() >= 0.995


@pytest.mark.parametrize(
    ("end", "gap"), [("2026-04", 0.16), ("2022-12", 0.30), ("2016-04", 0.47), ("2011-12", 0.68)]
)
def test_the_members_of_the_time_earned_what_rsp_did_before_its_costs(whole, end, gap):
    summary = Market(whole).summary(end=end)
    found = summary.alpha_annual_point_in_time - summary.alpha_annual_equal_weight_fund
    assert 100 * found == pytest.approx(gap, abs=0.01)


def test_companies_that_yahoo_lacks_have_their_returns(whole):
    returns = whole.monthly_returns
    assert returns.at["2008-06", "LEH"] == pytest.approx(19.81 / 36.81 - 1, abs=0.005)
    assert returns["TWTR"].count() == 51
    lehman = Market(whole).stock("LEH").estimates
    assert (lehman["n_obs"], lehman["beta"]) == (22, pytest.approx(2.58, abs=0.01))
    failed = returns.stack()[lambda each: each == -1]
    assert [f"{ticker} {month}" for month, ticker in failed.index] == [
        "LEH 2008-09",
        "SBNY 2023-03",
        "SIVB 2023-03",
        "FRC 2023-05",
    ]
    assert np.isnan(returns.at["2011-07", "CVC"])
    assert np.isnan(returns.at["2023-10", "K"])
    assert returns.at["2009-01", "STI"] == pytest.approx(12.26 / 29.54 - 1, abs=0.005)


def test_lehman_is_named_with_its_reason_where_it_has_too_few_months(whole):
    reason = Market(whole).table(end="2008-08").excluded.at["LEH", "reason"]
    assert reason == "too little history: 22 of the 24 returns needed"
    assert monthly_membership(whole).at["2008-09", "LEH"]
    assert Market(whole).stock("LEH").hedges.empty


@pytest.mark.parametrize(
    ("symbol", "other", "owner"), [("DD", "DD-2017", "Dow Chemical"), ("JCI", "JCI-2016", "Tyco")]
)
def test_both_sides_of_a_merger_keep_their_own_returns(whole, symbol, other, owner):
    assert owner in events_of(whole, other).set_index("kind").at["shared symbol", "detail"]
    assert whole.monthly_returns[[symbol, other]].loc["2009"].corr().iat[0, 1] < 0.95


def test_the_fund_overrules_yahoo_only_where_a_spin_off_was_badly_adjusted(whole):
    events = whole.index_fund.events
    overruled = events[(events["kind"] == "false move") & events["ticker"].isin(whole.priced)]
    assert list(overruled["ticker"]) == ["EXPE", "VTR"]
    assert whole.monthly_returns.at["2011-12", "EXPE"] == pytest.approx(-0.023, abs=0.001)
    assert whole.monthly_returns.at["2016-07", "DHR"] == pytest.approx(0.045, abs=0.001)
