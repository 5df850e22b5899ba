"""Ends later than French's last month."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pandas.testing import assert_frame_equal

import loadstone
from loadstone.data.estimated import ESTIMATED, with_estimates
from loadstone.data.factors import MODELS
from loadstone.data.frequency import DAILY, FREQUENCIES, MONTHLY
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.questions import QUESTIONS
from loadstone.stats.tracking import HALF_LIFE, track, winners_less_losers
from pipeline.sources.simulated import simulate
from tests.support.markets import market_of
from tests.support.stores import published_once
from tests.test_questions import ask

CARHART = MODELS["carhart"]
LAST_CLOSE = "2026-06-10"


def late(data, month="2026-02", **changes):
    """As on any real night: French is months behind, and prices stop in the middle of a month."""
    tables = {
        "prices": data.prices.loc[:LAST_CLOSE],
        "factors_monthly": data.factors_monthly.loc[:month],
        "factors_daily": data.factors_daily.loc[:month],
        "market_caps": data.market_caps[data.market_caps["date"] <= LAST_CLOSE],
    }
    return replace(data, **tables | changes)


@pytest.fixture(scope="module")
def simulation():
    """Larger than the usual one, whose few stocks cannot track momentum."""
    return simulate(n_stocks=160, years=8, seed=7)


@pytest.fixture(scope="module")
def market(simulation, tmp_path_factory):
    return loadstone.open(published_once(tmp_path_factory, "late-factors", late(simulation.data)))


def test_the_default_stays_with_the_published_months(market, simulation):
    answer = market.table()
    assert (answer.about["end"], "factors_estimated_from" in answer.about) == ("2026-02", False)
    whole = market_of(simulation.data).loadings(end="2026-02", universe="current")
    assert_frame_equal(answer.stocks[CARHART.loadings], whole[CARHART.loadings])


@pytest.mark.parametrize("end", ["2026-04", "today"])
@pytest.mark.parametrize(
    "name", [name for name, each in QUESTIONS.items() if "end" in each.options.model_fields]
)
def test_every_question_takes_a_later_end_and_says_if_it_used_estimates(market, name, end):
    taken = QUESTIONS[name].options.model_fields
    for frequency in FREQUENCIES if "frequency" in taken else [None]:
        answer = ask(market, name, end=end, frequency=frequency)
        says_so = "from 2026-03 on are Loadstone's estimates" in answer.headline
        assert says_so == (answer.about.get("factors_estimated_from") == "2026-03")
        assert says_so == ("model" in taken), frequency


def test_today_is_the_last_finished_period(market):
    ends = {each: market.table(end="today", frequency=each).about["end"] for each in FREQUENCIES}
    assert ends == {"monthly": "2026-05", "weekly": "2026-06-05", "daily": LAST_CLOSE}
    daily = market.stock("AX1", end="today", frequency="daily", months=3)
    assert (daily.inputs.index[0], daily.about["months"]) == (pd.Timestamp("2026-03-11"), 3)
    with pytest.raises(InvalidInputError, match="to 2026-05"):
        market.table(end="2026-06")


def test_estimates_bring_loadings_closer_than_waiting_does(market, simulation):
    final = market_of(simulation.data).loadings(end="2026-05", universe="current")
    estimated, waited = (
        ((market.loadings(end=end)[CARHART.loadings] - final[CARHART.loadings]) ** 2).mean() ** 0.5
        for end in ("today", None)
    )
    assert (estimated < 0.7 * waited).all()


def test_published_values_are_kept_and_each_file_is_carried_on_from_its_own_end(simulation):
    data = late(simulation.data)
    monthly, daily = data.factors_monthly.copy(), data.factors_daily.copy()
    monthly.loc["2026-02", "wml"] = daily.loc["2026-02", "wml"] = np.nan
    market = market_of(data, factors_monthly=monthly, factors_daily=daily)
    table = with_estimates(market.dataset, MONTHLY, CARHART)
    assert_frame_equal(table.loc[:"2026-01", monthly.columns], monthly.loc[:"2026-01"])
    assert table.loc["2026-02", "smb"] == monthly.loc["2026-02", "smb"]
    assert table.loc["2026-02":"2026-05", "wml"].notna().all()
    assert market.table(end="2026-02").about["factors_estimated_from"] == "2026-02"
    assert "factors_estimated_from" not in market.table(end="2026-02", model="ff3").about


def test_a_running_months_days_earn_the_usual_daily_interest(market):
    table = with_estimates(market.dataset, DAILY, CARHART)
    rates = table.loc[table[ESTIMATED], "rf"]
    assert rates.max() < 1.15 * rates.min()


def test_the_backtest_scores_what_a_user_would_have_seen(simulation):
    whole = market_of(simulation.data)
    misses = whole.backtest_factors(since="2026-03").loading_misses
    seen = market_of(late(simulation.data))
    gaps = (seen.loadings(end="today")[CARHART.loadings] - whole.loadings()[CARHART.loadings]) ** 2
    assert misses.loc["Estimating", CARHART.loadings].tolist() == pytest.approx(
        (gaps.mean() ** 0.5).tolist(), rel=0.005
    )


def test_an_estimate_uses_no_later_price(market, simulation):
    earlier = market_of(late(simulation.data, prices=simulation.data.prices.loc[:"2026-04"]))
    now, then = (with_estimates(each.dataset, DAILY, CARHART) for each in (market, earlier))
    assert_frame_equal(now.loc[:"2026-04"], then, check_freq=False)


def test_data_that_cannot_support_an_estimate_says_why(simulation):
    data = late(simulation.data)
    noise = np.random.default_rng(1).normal(0, 0.005, len(data.factors_daily))
    cases = {
        "needs daily prices and his daily factors": replace(data, factors_daily=None),
        r"\(HML\) cannot be estimated later: .* explain only": replace(
            data, factors_daily=data.factors_daily.assign(hml=noise)
        ),
        "12 months at most": late(simulation.data, "2024-12"),
    }
    for reason, poor in cases.items():
        with pytest.raises(MissingDataError, match=reason):
            market_of(poor).table(end="today")
        assert len(market_of(poor).loadings())


def test_a_fund_whose_last_price_is_late_does_not_throw_the_day_off(market, simulation):
    prices = simulation.data.prices.loc[:LAST_CLOSE].copy()
    prices.loc[LAST_CLOSE, "SIMX"] = np.nan
    tables = (
        with_estimates(each.dataset, DAILY, CARHART)
        for each in (market, market_of(late(simulation.data, prices=prices)))
    )
    usual, without = (each.loc[LAST_CLOSE, "mkt"] for each in tables)
    assert without == pytest.approx(usual, abs=0.003)


def test_tracking_with_portfolios_alone_is_ridge_regression():
    random = np.random.default_rng(2)
    portfolios, volatility = random.normal(size=(320, 4)), random.uniform(1, 2, 300)
    factor = portfolios[:300] @ [1, -0.5, 0, 0.2] + random.normal(0, 0.3, 300)
    weights = 0.5 ** (np.arange(300)[::-1] / HALF_LIFE) / volatility
    expected = sm.WLS(factor, portfolios[:300], weights).fit()
    found = track(factor[:, None], portfolios, np.empty((320, 0)), volatility)
    assert found.later[:, 0] == pytest.approx(expected.predict(portfolios[300:]), abs=0.005)
    assert expected.rsquared - 0.01 < found.r2[0] < expected.rsquared


def test_momentum_is_the_best_less_the_worst_of_those_that_traded():
    returns = np.array([[0.01, 0.02, 0.03, 0.04, np.nan]])
    scores, weights = np.array([[1.0, 2, 3, 4, 5]]), np.array([[1.0, 3, 1, 1, 1]])
    assert winners_less_losers(returns, scores, [(0.25, 1.0)])[0] == pytest.approx([0.03])
    (weighted,) = winners_less_losers(returns, scores, [(0.5, weights)])
    assert weighted == pytest.approx([0.035 - 0.0175])
