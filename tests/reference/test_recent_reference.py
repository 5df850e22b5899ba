"""Estimated factors and forecast betas, scored on the real index."""

import pytest

import loadstone


@pytest.fixture(scope="module")
def market(reference_folder):
    return loadstone.open(reference_folder)


def test_estimating_three_months_leaves_little_of_the_lag(market):
    answer = market.backtest_factors()
    assert (answer.about["start"], answer.about["end"]) == ("2016-01", "2026-04")
    misses = answer.loading_misses.loc["Estimating"]
    assert misses["alpha_annual"] <= 0.005
    assert misses["beta"] <= 0.02
    assert misses[["smb", "hml", "wml"]].max() <= 0.045


def test_the_forecast_beats_welch_and_its_interval_holds_four_in_five(market):
    answer = market.backtest_beta()
    assert answer.scores.at["The forecast", "rmse"] <= 0.265
    assert answer.intervals["share_held"].between(0.75, 0.85).all()
