"""A view of a past month is what someone would have seen at the time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import loadstone
from dashboard.app import create_app
from loadstone.questions import QUESTIONS as TABLE
from loadstone.store.market_data import FORMER, MEMBER, UNCLASSIFIED
from loadstone.store.store import Store
from tests.support.markets import market_of
from tests.support.pages import draw, nodes, words
from tests.support.stores import published_once

# These two measure hindsight itself, by looking at who is a member today.
ABOUT_TODAY = {"alpha_annual_current_members", "alpha_annual_since_joining"}
ABOUT_THE_SNAPSHOT = {"snapshot", "prices_through", "factors_through", "universe"}


def as_of(data, month):
    """The data with everything after ``month`` removed, later joinings and leavings included."""
    day = pd.Period(month).end_time
    spells = data.membership[data.membership["start"] <= day]
    spells = spells.assign(end=spells["end"].where(spells["end"] <= day))
    stocks = data.securities
    never = stocks["role"].isin([MEMBER, FORMER]) & ~stocks.index.isin(spells["ticker"])
    roles = spells.groupby("ticker")["end"].agg(
        lambda ends: FORMER if ends.notna().all() else MEMBER
    )
    stocks = stocks[~never].assign(role=lambda table: roles.combine_first(table["role"]))
    held = data.index_holdings
    if held is not None:
        held = held[held["date"] <= day]
        stocks["sector"] = held.groupby("ticker")["sector"].last().combine_first(stocks["sector"])
    return replace(
        data,
        securities=stocks,
        prices=data.prices.loc[:day].filter(stocks.index),
        factors_monthly=data.factors_monthly.loc[:month],
        factors_daily=data.factors_daily.loc[:day],
        membership=spells,
        market_caps=data.market_caps[data.market_caps["date"] <= day],
        book_equity=data.book_equity[data.book_equity["period_end"] <= day],
        macro=data.macro.loc[:day],
        index_holdings=held,
    )


@pytest.fixture(scope="module", params=["2024-12", "2025-05", "2024-09 with an index fund"])
def now_and_then(request, simulation, data_folder, tmp_path_factory):
    end, data, whole = request.param[:7], simulation.data, data_folder
    if "fund" in request.param:
        data, whole = request.getfixturevalue("fund_data"), request.getfixturevalue("fund_folder")
    folder = published_once(tmp_path_factory, f"until-{end}", as_of(data, end))
    now, then = loadstone.open(whole), loadstone.open(folder)
    assert set(now.loadings().index) != set(then.loadings().index)
    return end, now, then


def held(market):
    first, second, third = market.loadings().index[[0, 20, -1]]
    return f"{first} 100 shares\n{second} 300 shares\n{third} -20 shares\ncash $2000"


QUESTIONS = {
    "table": lambda m, then, end: m.table(end=end),
    "table, daily": lambda m, then, end: m.table(end=end, frequency="daily", months=12),
    "summary": lambda m, then, end: m.summary(end=end),
    "changes": lambda m, then, end: m.changes(end=end, since="year"),
    "alpha": lambda m, then, end: m.alpha(end=end, errors="newey-west"),
    "stock": lambda m, then, end: m.stock(then.loadings().index[3], end=end),
    "history": lambda m, then, end: m.history(then.loadings().index[3], vs="sector", end=end),
    "prices": lambda m, then, end: m.prices(then.loadings().index[3], end=end),
    "cost-of-equity": lambda m, then, end: m.cost_of_equity("AX1", end=end),
    "industries": lambda m, then, end: m.industries(level="industry", end=end),
    "trends": lambda m, then, end: m.trends(weights="cap", end=end),
    "portfolio": lambda m, then, end: m.portfolio(held(then), shock="market -9%, oil +9%", end=end),
    "compare": lambda m, then, end: m.compare(held(then), "SIMS3", end=end),
    "fund": lambda m, then, end: m.fund("SIMS3", start="first", end=end),
    "clone": lambda m, then, end: m.clone(held(then), end=end),
    "factors": lambda m, then, end: m.factors(span="all", end=end),
    "premia": lambda m, then, end: m.premia(end=end),
    "sorts": lambda m, then, end: m.sorts("hml", weights="cap", end=end),
    "residualize": lambda m, then, end: m.residualize("SIMS3", ["market", "hml"], end=end),
    "overlap": lambda m, then, end: m.overlap(explain="SIMS3", end=end),
    "risk": lambda m, then, end: m.risk(end=end),
    "exposures": lambda m, then, end: m.exposures(then.loadings().index[3], end=end),
    "macro": lambda m, then, end: m.macro(end=end),
    "macro, one stock": lambda m, then, end: m.macro(then.loadings().index[3], end=end),
    "macro-screen": lambda m, then, end: m.macro_screen(end=end),
    "backtest/beta": lambda m, then, end: m.backtest_beta(end=end),
    "backtest/risk": lambda m, then, end: m.backtest_risk(end=end),
}


def test_every_question_that_takes_an_end_month_is_tried():
    dated = {name for name, each in TABLE.items() if "end" in each.options.model_fields}
    assert dated <= QUESTIONS.keys()


def comparable(name, table):
    if name == "missed_components":
        # Carhart's are kept for the last close alone.
        table = table[table["risk_model"] != "carhart"]
    return table.sort_index() if table.index.name else table.reset_index(drop=True)


@pytest.mark.parametrize("question", QUESTIONS)
def test_removing_the_future_changes_no_answer(now_and_then, question):
    end, now, then = now_and_then
    seen_now, seen_then = (QUESTIONS[question](market, then, end) for market in (now, then))
    for name, value in seen_then.figures().items():
        if isinstance(value, pd.Series):
            assert_series_equal(seen_now.figures()[name], value, rtol=1e-5, obj=name)
        elif not isinstance(value, float):
            assert seen_now.figures()[name] == value, name
        elif name not in ABOUT_TODAY:
            assert seen_now.figures()[name] == pytest.approx(value, rel=1e-5, nan_ok=True), name
    for name, table in seen_then.tables().items():
        ours = comparable(name, seen_now.tables()[name])
        assert_frame_equal(ours, comparable(name, table), rtol=1e-4, atol=1e-7, obj=name)
    for name in seen_then.about.keys() - ABOUT_THE_SNAPSHOT:
        assert seen_now.about[name] == seen_then.about[name], name


def test_removing_the_future_changes_no_covariance(now_and_then):
    end, now, then = now_and_then
    assert_frame_equal(now.covariance(end), then.covariance(end), rtol=1e-4, atol=1e-7)


def test_the_scoreboard_names_its_dates_and_stops_at_the_end_month(data_folder):
    answer = loadstone.open(data_folder).backtest_risk(end="2023-12")
    assert answer.about["end"] == "2023-11"
    assert f"{answer.about['start']} to 2023-11" in answer.headline


def test_macro_sectors_hold_the_members_of_the_time(reference_folder):
    def energy_on_rates(**options):
        rows = loadstone.open(reference_folder).macro(end="2019-12", **options).sensitivities
        return rows.set_index(["subject", "factor"]).at[("Energy", "Rates"), "effect"]

    assert energy_on_rates() == pytest.approx(0.067, abs=0.0005)
    assert energy_on_rates(universe="current") == pytest.approx(0.043, abs=0.0005)


def test_a_past_sub_industry_shows_the_leavers_that_may_belong_to_it(reference_folder):
    market = loadstone.open(reference_folder)
    answer = market.industries(group="Regional Banks", end="2019-12")
    assert answer.members.at["ZION", "group"] == "Unclassified in Financials"
    assert answer.groups.index[0] == "Regional Banks"
    assert answer.headline.startswith("The mean Carhart beta of Regional Banks is 1.44.")
    assert "ZION" in answer.headline
    assert list(market.industries(group="Regional Banks").groups.index) == ["Regional Banks"]


def test_the_factors_page_names_the_stocks_that_it_used(data_folder):
    client = create_app(Store.to_read(data_folder)).server.test_client()
    for query, label, used in [
        ("?open=sorts", "In the index then", "the companies that were in the index each month"),
        ("?open=sorts&universe=current", "Today's members", "This follows today's members"),
    ]:
        reply = draw(client, f"/factors{query}")
        (control,) = (each for each in nodes(reply) if each.get("name") == "universe")
        assert {each["value"]: each["label"] for each in control["options"]}[
            control["chosen"]
        ] == label
        assert used in words(reply["page"])


def without_leavers_sectors(data, are_priced):
    """As the live source has it: a list of past members, with no sector for those that left."""
    left = data.securities.index[data.securities["role"] == FORMER]
    securities, spells = data.securities.copy(), data.membership.copy()
    securities.loc[left, ["sector", "industry"]] = UNCLASSIFIED
    spells.loc[spells["ticker"].isin(left), "sector"] = UNCLASSIFIED
    prices = data.prices if are_priced else data.prices.drop(columns=left, errors="ignore")
    return market_of(data, securities=securities, membership=spells, prices=prices)


@pytest.mark.parametrize("are_priced", [True, False])
def test_no_sector_has_a_point_in_time_alpha_while_leavers_have_no_sector(simulation, are_priced):
    columns = ["alpha_annual_point_in_time", "coverage"]
    assert market_of(simulation.data).summary().sectors[columns].notna().all(axis=None)
    market = without_leavers_sectors(simulation.data, are_priced)
    summary = market.summary()
    assert summary.sectors[columns].isna().all(axis=None)
    assert market.industries().groups[columns].isna().all(axis=None)
    assert np.isfinite(summary.alpha_annual_point_in_time)
