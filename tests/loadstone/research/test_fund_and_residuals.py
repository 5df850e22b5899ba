import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import loadstone
from loadstone import Market
from loadstone.data.settings import Settings
from loadstone.display.export import render
from loadstone.errors import LoadstoneError
from loadstone.readers.history import read_history
from loadstone.research.index.loadings import loadings
from tests.support.files import write_french

DEFAULT = Settings()
MIX = pd.Series({"SIMS1": 0.5, "SIMS4": 0.3, "SIMS8": 0.2})


def fund(dataset, returns, settings, **options):
    return Market(dataset).fund(returns, **dict(settings) | options)


@pytest.fixture(scope="module")
def mix(dataset):
    """Three sector funds, less a fee of 1.2% a year."""
    return read_history((dataset.monthly_returns[MIX.index] @ MIX - 0.001).rename("Mix"))


@pytest.mark.parametrize(
    "settings",
    [
        DEFAULT,
        Settings(model="ff5", months=30, end="2024-03"),
        Settings(frequency="daily"),
        Settings(frequency="weekly"),
    ],
)
def test_a_ticker_and_its_file_both_give_the_tables_row(dataset, settings):
    row = loadings(dataset, settings).stocks.loc["AX1"]
    file = read_history(dataset.data.prices["AX1"])
    for answer in (fund(dataset, "ax1", settings), fund(dataset, file, settings)):
        estimates = answer.estimates.astype(float)
        np.testing.assert_allclose(estimates, row[estimates.index].astype(float), rtol=1e-9)
        assert answer.r2_shares.sum() == pytest.approx(row["r2"])
        assert answer.return_split.sum() == pytest.approx(answer.growth["fund"].iloc[-1] - 1)


def test_a_known_mix_gives_back_its_weights_and_its_fee(dataset, mix):
    answer = fund(dataset, mix, DEFAULT, style_window="24")
    assert (list(answer.presets), answer.has_drifted) == (["sectors"], False)
    expected = MIX.reindex(answer.style_weights.index, fill_value=0)
    np.testing.assert_allclose(answer.style_weights, expected, atol=1e-10)
    np.testing.assert_allclose(answer.style_drift, [expected] * 84, atol=1e-9)
    assert (answer.style_r2, answer.selection_annual) == pytest.approx((1, -0.012))
    chosen = fund(dataset, mix, DEFAULT, styles="sims1, SIMS4 SIMS8")
    np.testing.assert_allclose(chosen.style_weights, MIX, atol=1e-10)


def test_style_fit_and_selection_are_those_of_the_fund_less_its_mix(dataset):
    answer = fund(dataset, "AX1", DEFAULT)
    returns = dataset.monthly_returns[answer.style_start : answer.style_end]
    left = returns["AX1"] - returns[answer.style_weights.index] @ answer.style_weights
    mean = sm.OLS(12 * left.to_numpy(), np.ones(60)).fit()
    assert (answer.selection_annual, answer.selection_se) == pytest.approx(
        (*mean.params, *mean.bse)
    )
    assert answer.style_r2 == pytest.approx(1 - left.var() / returns["AX1"].var())


def test_a_short_index_shortens_the_style_window_alone(dataset, mix):
    indices = dataset.monthly_returns[MIX.index].copy()
    indices.loc[:"2023-11", "SIMS4"] = np.nan
    answer = fund(dataset, mix, DEFAULT, styles=read_history(indices))
    assert (answer.estimates["n_obs"], answer.style_start, len(answer.style_drift)) == (
        60,
        "2023-12",
        0,
    )
    assert any("Style uses 30 of the 60 months" in note for note in answer.notes)
    indices.loc[:"2025-11", "SIMS4"] = np.nan
    answer = fund(dataset, mix, DEFAULT, styles=read_history(indices))
    assert answer.style_weights.empty
    assert any("SIMS4 has the fewest" in note for note in answer.notes)


def test_drift_is_judged_over_the_whole_history_whatever_the_window(dataset):
    returns = dataset.monthly_returns
    switched = returns["SIMS1"].where(returns.index < "2021-01", returns["SIMS4"]).rename("Mix")
    answer = fund(dataset, switched, DEFAULT, style_window=24)
    assert (answer.has_drifted, answer.style_weights["SIMS4"]) == (True, pytest.approx(1))
    assert answer.drift_index in ("SIMS1", "SIMS4")
    assert "Its style has drifted" in answer.readings["drift"]


def test_a_dataframe_of_factors_gives_the_built_in_fit(dataset, mix):
    own = loadstone.fund(mix, factors=Market(dataset).factor_returns())
    built_in = fund(dataset, mix, DEFAULT)
    np.testing.assert_allclose(own.terms, built_in.terms)


def test_a_start_sets_the_window_and_first_takes_everything(dataset, mix):
    windows = [
        fund(dataset, mix, Settings(end=end), start=start).about
        for start, end in [("first", None), ("1950-01", None), ("2020-01", "2022-06")]
    ]
    assert [(each["start"], each["end"], each["months"]) for each in windows] == [
        ("2017-07", "2026-05", 107),
        ("2017-07", "2026-05", 107),
        ("2020-01", "2022-06", 30),
    ]


def test_own_factors_need_no_snapshot(dataset, mix, tmp_path):
    answer = fund(None, mix, DEFAULT, factors=write_french(tmp_path, dataset.data.factors_monthly))
    document = json.loads(render(answer, "json"))
    assert document["hml"] == pytest.approx(fund(dataset, mix, DEFAULT).estimates["hml"])
    assert (document["n_obs"], document["style_weights"]) == (60, {})
    assert document["about"]["french_vintage"] == "202605"
    assert any("no style analysis" in note for note in answer.notes)
    with pytest.raises(LoadstoneError, match="daily factors"):
        fund(None, mix, Settings(frequency="daily"), factors=tmp_path)


def test_the_reading_tells_skill_from_luck_and_the_replica_tracks(dataset):
    factors = dataset.data.factors_monthly
    noise = np.random.default_rng(1).normal(0, 0.002, len(factors))
    plain = factors["rf"] + 0.8 * factors["mkt"] - 0.5 * factors["hml"] + noise
    lucky, skilled = (fund(dataset, read_history(plain + gain), DEFAULT) for gain in (0, 0.005))
    assert "could be luck" in lucky.headline
    assert "could be luck" not in skilled.headline
    assert "growth stocks" in skilled.headline
    assert "Past alpha rarely persists" in skilled.readings["luck"]
    assert lucky.replication.tolist() == pytest.approx([0.2, 0.8, 0, -0.5, 0], abs=0.03)
    np.testing.assert_allclose(lucky.growth["replica"], lucky.growth["fund"], rtol=0.05)


def test_a_residual_is_statsmodels_with_its_intercept_kept(dataset):
    answer = Market(dataset).residualize("AX1", "market, hml SIMS1")
    factors = dataset.data.factors_monthly.tail(60)
    excess = dataset.monthly_returns.reindex(factors.index).sub(factors["rf"], axis=0)
    fit = sm.OLS(
        excess["AX1"], sm.add_constant(factors[["mkt", "hml"]].join(excess["SIMS1"]))
    ).fit()
    np.testing.assert_allclose(answer.residual_returns["residual"], fit.resid + fit.params["const"])
    np.testing.assert_allclose(answer.terms["t"], fit.tvalues)
    assert answer.versions.loc["Residual", "return_annual"] == pytest.approx(
        12 * fit.params["const"]
    )


def test_order_matters_to_the_sequential_version_alone(dataset):
    one, other = (
        Market(dataset).overlap(names, explain="AX1") for names in ("SIMX hml", "hml SIMX")
    )
    assert "SIMX, then Value (HML)" in one.readings["order"]
    gaps = (one.loadings_by_version - other.loadings_by_version).abs().max()
    assert gaps[gaps > 1e-10].index.tolist() == ["sequential_loading"]
    assert one.loadings_by_version["r2_share"].sum() == pytest.approx(one.r2)
    assert Market(dataset).overlap(model="capm", frequency="daily").series_overlap[
        "vif"
    ].tolist() == [1]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda data: fund(data, "NOPE", DEFAULT), "NOPE is not in this data"),
        (
            lambda data: fund(None, "AX1", DEFAULT, factors=Market(data).factor_returns()),
            "needs market data",
        ),
        (lambda data: fund(data, "AX1", DEFAULT, start="2026-01"), "5 of the 24"),
        (lambda data: fund(data, "AX1", DEFAULT, start="2031-01"), "start month must be"),
        (lambda data: fund(data, "AX1", DEFAULT, styles="value"), "takes a preset"),
        (lambda data: fund(data, "AX1", DEFAULT, styles="SIMX NOPE"), "NOPE is not in this data"),
        (lambda data: fund(data, "AX1", DEFAULT, style_window=2), "from 12 to 240"),
        (lambda data: Market(data).residualize("hml", "HML"), "named twice"),
        (lambda data: Market(data).residualize("hml", ","), "from 1 to 20"),
        (
            lambda data: Market(data).residualize("hml", "AX1", end="2001-01"),
            "share 0 of the 24",
        ),
    ],
)
def test_what_cannot_be_answered_says_why(dataset, ask, cause):
    with pytest.raises(LoadstoneError, match=cause):
        ask(dataset)
