"""The index's figures on the real data."""

import pytest
from numpy.testing import assert_allclose

from loadstone import Market
from tests.support.oracle import statsmodels_row


@pytest.fixture(scope="module")
def market(reference_dataset):
    return Market(reference_dataset)


@pytest.mark.parametrize(
    ("model", "months", "end", "frequency", "errors"),
    [
        ("capm", 24, "2009-03", "monthly", "ols"),
        ("ff3", 120, "2026-04", "monthly", "hc3"),
        ("ff5", 36, "2019-12", "monthly", "newey-west"),
        ("ff6", 60, "2026-04", "daily", "hc3"),
        ("carhart", 12, "2020-12", "daily", "newey-west"),
    ],
)
def test_other_models_windows_and_dates_match_statsmodels(
    market, model, months, end, frequency, errors
):
    table = market.table(model=model, months=months, end=end, frequency=frequency, errors=errors)
    data, stocks = market.dataset.data, table.stocks
    repaired = data.events["ticker"][data.events["kind"] != "large move"]
    stocks = stocks.drop(repaired, errors="ignore")
    for ticker in {*stocks.index[::25], *stocks["n_obs"].nsmallest(5).index}:
        expected = statsmodels_row(
            data, ticker, model, table.about["start"], end, frequency, errors
        )
        assert_allclose(stocks.loc[ticker, expected.index].astype(float), expected, atol=1e-8)


@pytest.mark.parametrize("end", ["2026-04", "2021-04"])
def test_the_point_in_time_alpha_is_close_to_the_funds(market, end):
    summary = market.summary(end=end)
    assert summary.equal_weight_fund == "RSP"
    assert summary.alpha_annual_point_in_time == pytest.approx(
        summary.alpha_annual_equal_weight_fund, abs=0.0075
    )
    assert summary.alpha_annual_current_members > summary.alpha_annual_point_in_time + 0.04


def test_no_alpha_survives_and_joiners_lead(market):
    screen = market.alpha(rate=0.1)
    assert (screen.n_significant, screen.n_discoveries) == (27, 0)
    assert screen.smallest_q == pytest.approx(0.20, abs=0.005)
    assert (
        "76 stocks that joined after the window began have an average alpha of +13.6%"
        in screen.readings["hindsight"]
    )


def test_the_forecast_beats_the_usual_beta_by_a_third(market):
    answer = market.backtest_beta()
    rmse = answer.scores["rmse"]
    assert (answer.first_forecast, answer.last_forecast) == ("2011-12", "2025-06")
    assert rmse["The forecast"] <= min(0.275, 2 / 3 * rmse["60-month OLS"])
