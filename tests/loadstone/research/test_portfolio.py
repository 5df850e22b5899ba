import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dashboard.pages.portfolio.example import example_holdings
from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.frequency import DAILY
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
    assert answer.sector_weights.sum().tolist() == pytest.approx([0.9, 0.9, 0])


@pytest.mark.parametrize(
    "period", [{}, {"since": "1990-01"}, {"since": "2024-02-09", "through": "2024-02"}]
)
def test_contributions_sum_to_the_totals_with_ragged_histories(ragged, period):
    answer = portfolio(ragged, MIXED, DEFAULT, **period)
    for name, loading in answer.loadings.items():
        assert answer.holdings[f"{name}_contribution"].sum() == pytest.approx(loading, abs=1e-10)
    by_holding = answer.holdings["return_contribution"].sum() + answer.cash_return_contribution
    assert [answer.return_split.sum(), by_holding] == pytest.approx([answer.total_return] * 2)
    lead = answer.total_return - answer.benchmark_return
    sums = [answer.total_gain, answer.total_return, lead]
    assert answer.attribution.sum().tolist() == pytest.approx(sums)


@pytest.mark.parametrize(
    ("since", "close_before"),
    [("yesterday", "2026-06-29"), ("2026-06-13", "2026-06-12"), ("2024-03", "2024-02-29")],
)
def test_the_gain_is_what_the_shares_made_from_any_day(dataset, since, close_before):
    shares = pd.Series({"AX1": 30, "BX1": 50, "CX1": -4})
    typed = ", ".join(f"{ticker} {count} shares" for ticker, count in shares.items())
    answer = portfolio(dataset, typed, Settings(model="capm"), since=since)
    worth = dataset.data.prices[shares.index] @ shares
    assert answer.total_gain == pytest.approx(worth.iloc[-1] - worth[close_before])
    assert answer.total_return == pytest.approx(worth.iloc[-1] / worth[close_before] - 1)
    market = dataset.data.prices["SIMX"]
    assert answer.benchmark_return == pytest.approx(market.iloc[-1] / market[close_before] - 1)
    assert answer.about["factors_estimated_from"] == "2026-06"


def test_a_known_mix_of_factors_is_split_into_just_those(dataset):
    factors, prices = dataset.factors(DAILY), dataset.data.prices.copy()
    prices["AX1"] = (1 + factors["rf"] + 1.5 * factors["mkt"] - 0.5 * factors["hml"]).cumprod()
    market, day = changed(dataset, prices=prices), "2024-02-09"
    split = portfolio(market, "AX1", DEFAULT, since=day, through=day).return_split
    moves = factors.loc[day]
    expected = [1.5 * moves["mkt"], 0, -0.5 * moves["hml"], 0, moves["rf"], 0]
    assert split.tolist() == pytest.approx(expected, abs=1e-9)


def test_without_daily_factors_the_return_is_split_by_month_and_says_where_it_stops(dataset):
    answer = portfolio(changed(dataset, factors_daily=None), "AX1", DEFAULT, since="2025-11")
    assert (answer.return_start, answer.return_end) == ("2025-11", "2026-05")
    months = dataset.monthly_returns.loc["2025-11":"2026-05", "AX1"]
    assert answer.total_return == pytest.approx((1 + months).prod() - 1)
    assert "stops at 2026-05" in answer.readings["cut_short"]


def test_a_new_listing_leaves_the_others_window_alone_and_is_pointed_out(ragged):
    answer = portfolio(ragged, MIXED + "\nEX1 $2500", DEFAULT)
    assert answer.holdings["n_obs"][["AX1", "BX1"]].tolist() == [60, 29]
    assert "too little history" in answer.unmodelled.loc["EX1", "reason"]
    assert "cover 80.0% of the value" in answer.headline
    assert "DX1" in answer.readings["gaps"]
    assert "leaves out DX1, for lack of recent prices" in answer.readings["forecast"]


def test_nothing_is_dropped_silently(ragged):
    text = "Symbol,Value,Shares\nAX1,600,\nVTI,300,\n912797ZZ0,100,\nDX1,,5\nFX1,,\nCX1,,2"
    answer = portfolio(ragged, text, DEFAULT)
    priced = 2 * ragged.data.prices["CX1"].iloc[-1]
    assert answer.total == pytest.approx(1000 + priced)
    assert answer.holdings["weight"].sum() + answer.unmodelled["weight"].sum() == pytest.approx(1)
    assert answer.unmodelled["reason"].to_dict() == {
        "VTI": "this data has no prices for it: `loadstone add VTI` fetches them",
        "912797ZZ0": "not the ticker of a stock or a fund",
        "DX1": "no recent price to value its shares",
        "FX1": "no amount was given",
    }
    assert "(2 of unknown value)" in answer.headline


def test_what_is_not_modelled_never_scales_up_the_rest(dataset):
    answer = portfolio(dataset, "VTI 60%, BND 30%, AX1 5%", DEFAULT)
    assert (answer.holdings["weight"]["AX1"], answer.cash_weight) == pytest.approx((0.05, 0.05))
    assert "90% not modelled" in answer.headline
    assert np.isnan([answer.capital, answer.cash, answer.hedge_value]).all()
    whole = portfolio(dataset, "AX1", DEFAULT)
    assert answer.hedge_weight == pytest.approx(0.05 * whole.hedge_weight)


@pytest.mark.parametrize(
    ("typed", "capital", "expected"),
    [
        ("AX1 $1300, BX1 -$300", None, (1000, 0)),
        ("AX1 $1000, BX1 -$1000, cash $400", None, (400, 400)),
        ("AX1 $1000, BX1 -$3000", None, (2000, 4000)),
        ("AX1 $1000, cash -$1200", None, (50, -950)),
        ("AX1 $4400, SIMX -$3300", "4,400", (4400, 3300)),
        ("AX1 60%", "$1.5M", (1_500_000, 600_000)),
    ],
)
def test_every_weight_is_a_share_of_the_capital_and_cash_is_the_rest(
    dataset, typed, capital, expected
):
    answer = portfolio(dataset, typed, DEFAULT, capital=capital)
    assert (answer.capital, answer.cash) == pytest.approx(expected)
    lines = answer.every_line
    assert (lines["weight"] * answer.capital).tolist() == pytest.approx(lines["value"].tolist())
    assert lines["weight"].sum() == pytest.approx(1)
    assert bool(answer.said("capital")) == (answer.total != answer.capital)


@pytest.mark.parametrize(
    ("pattern", "amounts"),
    [
        ("AX1 {}%", (999, 1001)),
        ("AX1 $1000, cash -${}", (899, 901)),
        ("AX1 $10000, cash -${}", (9499, 9501)),
        ("AX1 $3000, BX1 -${}", (999, 1001)),
        ("AX1 $3000, BX1 -${}", (2999, 3001)),
    ],
)
def test_a_small_change_in_an_amount_is_a_small_change_in_the_weights(dataset, pattern, amounts):
    low, high = (portfolio(dataset, pattern.format(each), DEFAULT) for each in amounts)
    assert low.holdings.at["AX1", "weight"] == pytest.approx(
        high.holdings.at["AX1", "weight"], 0.03
    )


@pytest.mark.parametrize("instrument", ["SIMX", "SIMS3"])
def test_with_no_risk_model_the_hedge_uses_the_holdings_forecast_betas(dataset, instrument):
    answer = portfolio(dataset, MIXED, DEFAULT, target_beta="0.25", hedge_with=instrument.lower())
    dollars = pd.concat([answer.holdings["value"], pd.Series({instrument: answer.hedge_value})])
    betas = forecast_beta(dataset.daily_returns[dollars.index], dataset.daily_returns["SIMX"])
    assert betas["beta_forecast"] @ dollars / answer.total == pytest.approx(0.25)
    last_close = dataset.data.prices[instrument].iloc[-1]
    assert answer.trades.at[instrument, "shares"] * last_close == pytest.approx(answer.hedge_value)


def test_what_is_not_modelled_is_not_hedged(dataset):
    alone, beside = (portfolio(dataset, MIXED + more, DEFAULT) for more in ("", "\nVTI $9000"))
    assert beside.hedge_value == pytest.approx(alone.hedge_value)


def test_the_benchmark_itself_has_no_active_loading(dataset):
    assert portfolio(dataset, "SIMX", DEFAULT).active_terms["estimate"].abs().max() == 0


def test_without_optional_data_the_rest_works(dataset):
    prices = dataset.data.prices.drop(columns="SIMX")
    for table in (prices, prices.groupby(prices.index.to_period("M")).tail(1)):
        answer = portfolio(changed(dataset, prices=table, market_caps=None), MIXED, DEFAULT)
        pd.testing.assert_series_equal(answer.loadings, portfolio(dataset, MIXED, DEFAULT).loadings)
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
        (MIXED, {"since": "May"}, InvalidInputError, "YYYY-MM"),
        (MIXED, {"capital": "0"}, InvalidInputError, "capital"),
        (MIXED, {"through": "2024-02-30"}, InvalidInputError, "YYYY-MM"),
        (MIXED, {"since": "2030-01"}, InvalidInputError, "no returns from 2030-01"),
        (MIXED, {"benchmark": "EX1"}, MissingDataError, "cannot be the benchmark"),
        (MIXED, {"hedge_with": "DX1"}, MissingDataError, "recent quarter"),
        (MIXED, {"hedge_with": "EX1"}, MissingDataError, "cannot be used in a hedge: too little"),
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
