"""What the answers and pages make of members that only an index fund knows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import loadstone
from dashboard.app import create_app
from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.errors import MissingDataError
from loadstone.store.market_data import FAILURE
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store
from pipeline.checks.corrections import Correction
from pipeline.index_fund import reconcile
from tests.support.index_fund import market_with_fund
from tests.support.markets import market_of
from tests.support.pages import draw, nodes, words

UNPRICED = "FX1"


@pytest.fixture(scope="module")
def market(fund_folder):
    return loadstone.open(fund_folder)


@pytest.fixture(scope="module")
def leaver(fund_data):
    """One without prices, that left too long ago for the default window."""
    spells = fund_data.membership
    gone = spells[~spells["ticker"].isin(fund_data.prices.columns) & (spells["end"] < "2023")]
    return gone.loc[gone["end"].idxmax()]


def test_a_member_without_prices_has_its_loadings_and_says_where_from(market, simulation):
    truth, table = market_of(simulation.data).loadings(), market.loadings()
    assert table.loc[UNPRICED, "beta"] == pytest.approx(truth.loc[UNPRICED, "beta"], abs=0.005)
    assert table["flag"].dropna().to_dict() == {UNPRICED: "returns from index fund"}
    answer = market.stock(UNPRICED)
    assert answer.n_fund_returns == 60
    assert set(answer.inputs["return_source"]) == {"index fund"}
    assert answer.readings["source"].startswith("All 60 returns fitted come from an index fund")
    assert market.stock("AX1").n_fund_returns == 0


def test_a_gap_in_the_holdings_is_named_beside_the_coverage(market, fund_data):
    holdings = fund_data.index_holdings
    gapped = holdings[~holdings["date"].between("2022-01-01", "2022-06-30")]
    summary = market_with_fund(replace(fund_data, index_holdings=gapped)).summary()
    assert summary.coverage < market.summary().coverage
    assert "for 7 of these months, from 2022-01 to 2022-07" in summary.readings["hindsight"]
    assert "holdings" not in market.summary().readings["hindsight"]


def test_daily_fits_and_risk_models_say_whom_they_lack(market):
    daily = market.table(frequency="daily", months=12)
    assert "only monthly returns" in daily.excluded.at[UNPRICED, "reason"]
    assert f"daily returns lack 1 of the members ({UNPRICED})" in daily.notes[0]
    assert not market.table().notes
    assert f"index's weight: {UNPRICED}." in market.risk().readings["left_out"]
    for ask in (market.stock, market.fund):
        with pytest.raises(MissingDataError, match="only monthly returns"):
            ask(UNPRICED, frequency="daily")


def test_a_portfolio_models_it_and_counts_its_return_at_month_ends(market):
    answer = market.portfolio(UNPRICED, since="2025-02", through="2025-04")
    assert answer.unmodelled.empty
    beside = market.portfolio(f"{UNPRICED} 50%\nAX1 50%")
    assert UNPRICED in " ".join(beside.said("forecast", "funds"))
    months = market.returns().loc["2025-02":"2025-04", UNPRICED]
    assert answer.total_return == pytest.approx((1 + months).prod() - 1)


def test_a_long_gone_member_in_a_portfolio_is_said_to_have_left(market, fund_data):
    first = fund_data.membership.sort_values("end")
    first = first[~first["ticker"].isin(fund_data.prices.columns)].iloc[0]
    answer = market.portfolio(f"{first.ticker} 50%\nAX1 50%", months=24)
    assert f"left the index on {first.end:%Y-%m-%d}" in answer.unmodelled["reason"].item()


def test_a_company_that_is_gone_is_shown_as_it_last_was(market, leaver):
    answer, last = market.stock(leaver.ticker), leaver.end.to_period("M") - 1
    assert answer.about["end"] == str(last)
    assert str(last) in answer.readings["ended"]
    assert answer.estimates.equals(market.loadings(end=str(last)).loc[leaver.ticker])
    growth = market.prices(leaver.ticker, years=1).prices[leaver.ticker]
    returns = market.returns()[leaver.ticker].dropna().tail(len(growth) - 1)
    assert growth.iloc[-1] == pytest.approx(100 * (1 + returns).prod())


def test_a_failure_counts_for_the_index_and_not_for_its_own_default_loadings(fund_data, leaver):
    failed = market_with_fund(fund_data, [Correction(leaver.ticker, leaver.end, FAILURE, None, "")])
    answer, month = failed.stock(leaver.ticker), str(leaver.end.to_period("M"))
    assert answer.inputs["return"].min() > -0.9
    assert "It failed on" in answer.readings["ended"]
    assert answer.events["action"].item() == "counted as -100%"
    assert failed.prices(leaver.ticker).prices[leaver.ticker].iloc[-1] == 0
    alphas = [
        each.summary(end=month).alpha_annual_point_in_time
        for each in (failed, market_with_fund(fund_data))
    ]
    assert alphas[0] < alphas[1] - 0.001


def with_returns(fund_data, ticker, first, last):
    held = fund_data.index_holdings
    is_cut = (held["ticker"] == ticker) & ~held["date"].dt.to_period("M").between(first - 1, last)
    spells = fund_data.membership.copy()
    spells.loc[spells["ticker"] == ticker, "start"] = (first - 1).start_time
    return market_with_fund(replace(fund_data, index_holdings=held[~is_cut], membership=spells))


def test_every_leavers_line_ends_at_its_headline(fund_data):
    gone = fund_data.membership.dropna(subset="end")
    gone = gone[~gone["ticker"].isin(fund_data.prices.columns) & (gone["end"] > "2021")]
    assert gone["end"].max().year >= 2024, "one must have enough returns in the default window"
    failures = [Correction(each.ticker, each.end, FAILURE, None, "") for each in gone.itertuples()]
    market = market_with_fund(fund_data, failures)
    for ticker in gone["ticker"]:
        own, line = market.stock(ticker), market.history(ticker)
        assert own.inputs["return"].min() > -0.9
        assert line.path["beta"].iloc[-1] == pytest.approx(own.estimates["beta"])
        assert line.about["end"] == own.about["end"] == str(line.path.index[-1])


def test_a_history_that_ended_a_little_short_is_fitted_on_its_own_page(fund_data, leaver):
    last = leaver.end.to_period("M") - 1
    market = with_returns(fund_data, leaver.ticker, last - 21, last)
    answer, factors = market.stock(leaver.ticker), market.factor_returns()[last - 21 : last]
    excess = market.returns()[leaver.ticker][factors.index] - factors.pop("rf")
    interval = sm.OLS(excess, sm.add_constant(factors)).fit().conf_int().loc["beta"]
    assert answer.terms.loc["beta", ["low", "high"]].tolist() == pytest.approx(interval.tolist())
    assert "only 22 returns" in answer.readings["few"]
    assert market.stock(leaver.ticker, end=str(last)).terms.equals(answer.terms)
    assert "22 of the 24" in market.table(end=str(last)).excluded.at[leaver.ticker, "reason"]
    with pytest.raises(MissingDataError, match="17 of the 24"):
        with_returns(fund_data, leaver.ticker, last - 16, last).stock(leaver.ticker)


def test_lines_through_time_say_whom_daily_returns_lack(market, fund_data, leaver):
    assert "only monthly returns" in market.history(UNPRICED, frequency="daily").headline
    group = market.securities().securities.at[leaver.ticker, "sector"]
    daily = market.trends(group=group, frequency="daily", months=12)
    then = market.table(frequency="daily", months=12, end="2021-01")
    is_in_group = fund_data.index_holdings.eval("sector == @group")
    n_held = (is_in_group & (fund_data.index_holdings["date"] == "2021-01-29")).sum()
    assert daily.coverage["2021-01"] == (then.stocks["sector"] == group).sum() / n_held < 0.9
    assert "the rest had too few daily returns" in daily.readings["coverage"]


def test_prices_say_when_a_line_ends_early_or_a_gap_shortens_them(market, fund_data, leaver):
    last = market.dataset.last_closes(pd.PeriodIndex([leaver.end.to_period("M") - 1]))[0]
    headline = market.prices("AX1", vs=leaver.ticker, years=100).headline
    assert headline.endswith(f"(by {last:%Y-%m-%d}, its last).")
    held = fund_data.index_holdings
    gapped = replace(fund_data, index_holdings=held[held["date"].dt.to_period("M") != "2022-03"])
    gapped = market_with_fund(gapped)
    said = gapped.prices(UNPRICED, years=100).readings["shortened"]
    assert said.startswith(f"It starts on 2022-04-29, because earlier returns of {UNPRICED} have")
    assert not gapped.prices(UNPRICED, years=3).readings["shortened"]


def test_nobody_joins_or_leaves_because_the_holdings_begin(fund_data):
    held, spells = fund_data.index_holdings, fund_data.membership
    # The table knows the company by a symbol that the fund never had.
    misnamed = spells.assign(ticker=spells["ticker"].replace("AX1", "OLD"))
    misnamed.loc[misnamed["ticker"] == "OLD", ["name", "end"]] = "Other", pd.Timestamp("2024-01-02")
    data = replace(fund_data, index_holdings=held[held["date"] > "2021-03"], membership=misnamed)
    market = market_with_fund(data)
    corrected = market.dataset.data.membership.set_index("ticker")
    assert corrected.at["OLD", "end"] == corrected.at["AX1", "start"] == pd.Timestamp("2021-03-31")
    assert not market.changes(end="2021-04").member_changes.index.isin(["AX1", "OLD"]).any()
    assert pd.isna(market.stock("AX1", end="2023-01").estimates["joined"])


def test_weekly_prices_raise_no_false_alarm(fund_data):
    weekly = fund_data.prices.groupby(fund_data.prices.index.to_period("W")).tail(1)
    data = replace(fund_data, prices=weekly)
    status = Market(Dataset(Snapshot.of(data, "folder", reconcile(data)[0]))).status()
    assert "failed" not in status.headline
    assert "weekly prices lack" in status.readings["self_check"]


def test_a_past_view_has_the_sector_of_the_time(market):
    assert market.loadings().at["CX1", "sector"] == "Consumer Staples"
    assert market.loadings(end="2024-12").at["CX1", "sector"] == "Energy"
    weights = market.portfolio("CX1 100%", end="2024-12").sector_weights
    assert weights.at["Energy", "weight"] == 1


def test_a_sectors_point_in_time_alpha_takes_each_months_members(market, fund_data):
    held = fund_data.index_holdings.query("sector == 'Energy'")
    is_held = pd.crosstab(held["date"].dt.to_period("M") + 1, held["ticker"]) > 0
    factors = market.factor_returns().tail(60)
    energy = market.returns()[is_held.columns].where(is_held).mean(axis=1)[factors.index]
    fit = sm.OLS(energy - factors.pop("rf"), sm.add_constant(factors)).fit()
    found = market.summary().sectors.at["Energy", "alpha_annual_point_in_time"]
    assert found == pytest.approx(12 * fit.params["const"])


def test_the_self_check_passes_on_true_data_and_fails_on_a_wrong_benchmark(fund_data):
    held = fund_data.index_holdings.query("asset_class == 'Equity'")
    values = held.assign(value=held["shares"] * held["price"], month=held["date"].dt.to_period("M"))
    weights = values.pivot(index="month", columns="ticker", values="value").shift()
    returns = market_with_fund(fund_data).returns().reindex(columns=weights.columns)
    index = ((weights * returns).sum(axis=1) / weights.where(returns.notna()).sum(axis=1)).fillna(0)

    def status(monthly):
        closes = (1 + monthly).cumprod()[fund_data.prices.index.to_period("M")].to_numpy()
        return market_with_fund(
            replace(fund_data, prices=fund_data.prices.assign(SIMX=closes))
        ).status()

    passed = status(index + 0.0001)
    assert passed.self_check_tracking_error == pytest.approx(0, abs=1e-9)
    assert "passed" in passed.readings["self_check"]
    assert "-0.12% a year" in passed.readings["self_check"]
    failed = status(index + 0.02 * (index.index == "2026-03"))
    assert "in 2026-03" in failed.readings["self_check"]
    assert "self-check failed" in failed.headline


def test_the_scoreboard_adds_up_by_year_and_by_stage(market):
    answer = market.backtest_risk()
    assert answer.about["months"] > 90
    for parts in (answer.years, answer.stages):
        assert parts["n_forecasts"].sum() == answer.about["months"]
    assert answer.stages["n_forecasts"].tolist() == [answer.about["months"] - 60, 60]
    blend = answer.models_by_year.query("risk_model == 'blend'")
    assert np.average(blend["active_loss"], weights=blend["n_forecasts"]) == pytest.approx(
        answer.scoreboard.at["blend", "active_loss"]
    )
    earlier = market.backtest_risk(end="2023-01").years
    pd.testing.assert_frame_equal(earlier, answer.years[:"2022"])


def test_the_pages_say_so_too(fund_folder, leaver):
    client = create_app(Store.to_read(fund_folder)).server.test_client()
    for address, said in [
        (f"/stock/{leaver.ticker}", f"left the index on {leaver.end:%Y-%m-%d}"),
        (f"/stock/{UNPRICED}", "come from an index fund's month-end holdings"),
        (f"/stock/{UNPRICED}?frequency=daily", "only monthly returns"),
        ("/?frequency=daily", "daily returns lack 1 of the members"),
        ("/data", "Self-check: the members against SIMX"),
        ("/risk?open=scoreboard", "Before that, its active loss was"),
    ]:
        assert said in words(draw(client, address)["page"]), address


def test_a_former_members_last_month_stays_on_its_own_page(fund_folder, leaver):
    client = create_app(Store.to_read(fund_folder)).server.test_client()
    page = draw(client, f"/stock/{leaver.ticker}?open=cost-of-equity")["page"]
    links = [each["href"] for each in nodes(page) if "href" in each]
    assert "cost of equity" in words(page) and "no weekly beta" not in words(page)
    assert [each for each in links if "end=" in each and not each.startswith("/api/")] == []
    assert any("end=" in each for each in links if "/cost-of-equity/" in each)


def test_a_holding_that_is_gone_says_when_it_left(market, leaver):
    reasons = market.portfolio({"AX1": 5000, leaver.ticker: 5000}).unmodelled["reason"]
    assert f"left the index on {leaver.end:%Y-%m-%d}" in reasons[leaver.ticker]
