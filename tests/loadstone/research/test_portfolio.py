import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dashboard.pages.portfolio.example import example_holdings
from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.settings import Settings
from loadstone.data.window import window_of
from loadstone.display.export import render
from loadstone.errors import InvalidInputError, LoadstoneError, MissingDataError
from loadstone.research.estimates import intervals
from loadstone.stats.beta import forecast_beta
from loadstone.store.snapshot import Snapshot

DEFAULT = Settings()
MIXED = "AX1 $5000\nBX1 $3000\nshort CX1 $1000\nDX1 $2000\ncash $1000"


def portfolio(dataset, holdings, settings, **options):
    return Market(dataset).portfolio(holdings, **dict(settings), **options)


def changed(dataset, **tables):
    return Dataset(Snapshot.of(replace(dataset.data, **tables), "simulated"))


@pytest.fixture(scope="module")
def ragged(dataset):
    """BX1 was listed 30 months ago and EX1 10 months ago; DX1 stopped trading a year ago."""
    prices = dataset.data.prices.copy()
    prices.loc[:"2023-12-15", "BX1"] = prices.loc[:"2025-08-15", "EX1"] = np.nan
    prices.loc["2025-06-15":, "DX1"] = np.nan
    return changed(dataset, prices=prices)


@pytest.mark.parametrize(
    "settings",
    [DEFAULT, Settings(model="ff6", months=36, errors="newey-west"), Settings(frequency="daily")],
)
def test_one_stock_gives_that_stocks_loadings_and_intervals(ragged, settings):
    window = window_of(ragged, settings)
    fit = window.fit(window.excess(ragged.returns(settings.sampling), ["BX1"]))
    answer = portfolio(ragged, {"BX1": 500}, settings)
    pd.testing.assert_frame_equal(answer.terms, intervals(fit, "BX1", window.per_year))
    assert answer.r2 == pytest.approx(fit.r2.iloc[0], abs=1e-10)


def test_loadings_are_those_of_the_mixs_own_returns(dataset):
    answer, window = portfolio(dataset, MIXED, DEFAULT), window_of(dataset, DEFAULT)
    assert answer.holdings["weight"].to_dict() == {"AX1": 0.5, "BX1": 0.3, "DX1": 0.2, "CX1": -0.1}
    excess = window.excess(dataset.monthly_returns)
    mix = excess[answer.holdings["weight"].index] @ answer.holdings["weight"]
    fit = window.fit(pd.DataFrame({"total": mix, "active": mix - excess["SIMX"]}))
    pd.testing.assert_frame_equal(answer.terms, intervals(fit, "total", 12))
    pd.testing.assert_frame_equal(answer.active_terms, intervals(fit, "active", 12))
    assert answer.sector_weights.sum().tolist() == pytest.approx([1, 1, 0])


@pytest.mark.parametrize(
    "period", [{}, {"start": "1990-01"}, {"start": "2024-02", "through": "2024-02"}]
)
def test_contributions_sum_to_the_totals_with_ragged_histories(ragged, period):
    answer = portfolio(ragged, MIXED, DEFAULT, **period)
    for name, loading in answer.loadings.items():
        assert answer.holdings[f"{name}_contribution"].sum() == pytest.approx(loading, abs=1e-10)
    returns = ragged.monthly_returns.loc[answer.return_start : answer.return_end]
    on_cash = 0.1 * ragged.data.factors_monthly["rf"].reindex(returns.index).fillna(0)
    earned = (returns[answer.holdings["weight"].index] * answer.holdings["weight"]).sum(
        axis=1
    ) + on_cash
    by_holding = answer.holdings["return_contribution"].sum() + answer.cash_return_contribution
    for total in (answer.total_return, answer.return_split.sum(), by_holding):
        assert total == pytest.approx((1 + earned).prod() - 1, abs=1e-10)


def test_a_new_listing_leaves_the_others_window_alone_and_is_pointed_out(ragged):
    answer = portfolio(ragged, MIXED + "\nEX1 $2500", DEFAULT)
    assert answer.holdings["n_obs"][["AX1", "BX1"]].tolist() == [60, 29]
    assert "too little history" in answer.unmodelled.loc["EX1", "reason"]
    assert "covers 80.0% of the value" in answer.headline
    notes = " ".join(answer.notes)
    assert "add nothing in those" in notes
    assert "leaves out DX1, for lack of recent prices" in notes


def test_months_without_factors_are_not_passed_off_as_alpha(dataset):
    answer = portfolio(dataset, {"AX1": 1}, DEFAULT, start="2026-06")
    expected = dataset.monthly_returns.loc["2026-06", "AX1"]
    assert answer.return_split[answer.return_split != 0].to_dict() == {"unpublished": expected}
    assert any("French has not published 2026-06" in note for note in answer.notes)
    assert "unpublished" not in portfolio(dataset, {"AX1": 1}, Settings(end="2025-01")).return_split


def test_nothing_is_dropped_silently(ragged):
    text = "Symbol,Value,Shares\nAX1,600,\nVTI,300,\n912797ZZ0,100,\nDX1,,5\nFX1,,\nCX1,,2"
    answer = portfolio(ragged, text, DEFAULT)
    priced = 2 * ragged.data.prices["CX1"].iloc[-1]
    assert answer.total == pytest.approx(1000 + priced)
    assert answer.holdings["share"].sum() + answer.unmodelled["share"].sum() == pytest.approx(1)
    assert answer.unmodelled["reason"].to_dict() == {
        "VTI": "this data has no prices for it: `loadstone add VTI` fetches them",
        "912797ZZ0": "not the ticker of a stock or a fund",
        "DX1": "no recent price to value its shares",
        "FX1": "no amount was given",
    }
    assert "(2 of unknown value)" in answer.headline


def test_weights_alone_have_no_dollars_and_the_rest_is_cash(dataset):
    answer = portfolio(dataset, "AX1 50%\nVTI 20%", DEFAULT)
    assert (answer.holdings["weight"]["AX1"], answer.cash_weight) == pytest.approx((0.625, 0.375))
    assert np.isnan([answer.total, answer.cash, answer.hedge_value]).all()
    assert answer.hedge_weight == -answer.hedge_beta != 0


@pytest.mark.parametrize("short", [1000, 3000, 990])
def test_with_no_net_value_weights_are_of_the_gross_and_keep_their_signs(dataset, short):
    answer = portfolio(dataset, {"AX1": 1000, "BX1": -short}, DEFAULT)
    assert answer.holdings["weight"]["AX1"] == pytest.approx(1000 / (1000 + short))
    assert answer.total == 1000 - short
    assert "gross exposure" in answer.readings["gross"]


@pytest.mark.parametrize("instrument", ["SIMX", "SIMS3"])
def test_adding_the_hedge_brings_the_forecast_beta_to_its_target(dataset, instrument):
    answer = portfolio(dataset, MIXED, DEFAULT, target_beta="0.25", hedge_with=instrument.lower())
    dollars = pd.concat([answer.holdings["value"], pd.Series({instrument: answer.hedge_value})])
    betas = forecast_beta(dataset.daily_returns[dollars.index], dataset.daily_returns[instrument])
    assert betas["beta_forecast"] @ dollars / answer.total == pytest.approx(0.25)
    last_close = dataset.data.prices[instrument].iloc[-1]
    assert answer.hedge_shares * last_close == pytest.approx(answer.hedge_value)


def test_what_is_not_modelled_is_not_hedged(dataset):
    alone, beside = (portfolio(dataset, MIXED + more, DEFAULT) for more in ("", "\nVTI $9000"))
    assert beside.hedge_value == pytest.approx(alone.hedge_value)


def test_a_month_splits_into_loadings_times_factors_and_interest_on_everything(dataset):
    answer = portfolio(dataset, MIXED, DEFAULT, start="2024-02", through="2024-02")
    month = dataset.data.factors_monthly.loc["2024-02"]
    assert answer.return_split["risk_free"] == pytest.approx(month["rf"])
    assert answer.return_split["beta"] == pytest.approx(answer.loadings["beta"] * month["mkt"])


def test_the_benchmark_itself_has_no_active_loading(dataset):
    assert portfolio(dataset, "SIMX", DEFAULT).active_terms["estimate"].abs().max() == 0


def test_without_optional_data_the_rest_works(dataset):
    prices = dataset.data.prices.drop(columns="SIMX")
    for table in (prices, prices.groupby(prices.index.to_period("M")).tail(1)):
        answer = portfolio(changed(dataset, prices=table, market_caps=None), MIXED, DEFAULT)
        assert answer.loadings.equals(portfolio(dataset, MIXED, DEFAULT).loadings)
        assert (answer.benchmark, len(answer.active_terms)) == (None, 0)
        assert np.isnan(answer.hedge_value)
        assert list(answer.sector_weights) == ["weight"]


@pytest.mark.parametrize(
    ("holdings", "options", "error", "cause"),
    [
        ("VTI $5", {}, MissingDataError, "loadstone add VTI"),
        ("cash $5", {}, MissingDataError, "no holding to model"),
        ("AX1 $0", {}, MissingDataError, "no holding to model"),
        (MIXED, {"target_beta": "nan"}, InvalidInputError, "target beta"),
        (MIXED, {"start": "May"}, InvalidInputError, "YYYY-MM"),
        (MIXED, {"start": "2030-01"}, InvalidInputError, "no returns from 2030-01"),
        (MIXED, {"benchmark": "EX1"}, MissingDataError, "cannot be the benchmark"),
        (MIXED, {"hedge_with": "DX1"}, MissingDataError, "recent quarter"),
        (MIXED, {"hedge_with": "NOPE"}, LoadstoneError, "NOPE is not in this data"),
    ],
)
def test_what_cannot_be_answered_says_why(ragged, holdings, options, error, cause):
    with pytest.raises(error, match=cause):
        portfolio(ragged, holdings, DEFAULT, **options)


def test_the_example_exports_with_labels_and_leaves_nothing_remembered(dataset):
    own = changed(dataset)
    answer = portfolio(own, example_holdings(own), Settings(model="ff6"))
    document = json.loads(render(answer, "json"))
    assert sum(row["value"] for row in document["holdings"]) + document["cash"] == document["total"]
    assert (document["unmodelled"], list(document["loadings"])[:2]) == ([], ["beta", "smb"])
    assert "AX1" not in repr(list(own._results.cache))
