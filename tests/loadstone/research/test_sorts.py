import numpy as np
import pandas as pd
import pytest

from loadstone import Market
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.stats.cross_section import grs_test
from loadstone.stats.regression import regress
from tests.support.markets import market_of
from tests.support.sorts import assert_same_sort, slow_sort


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


@pytest.mark.parametrize(
    ("on", "model", "weights"),
    [("beta", "capm", "equal"), ("alpha", "ff3", "cap"), ("volatility", "carhart", "equal")],
)
def test_a_sort_matches_pandas_and_statsmodels(market, on, model, weights):
    answer, caps = market.sorts(on, 4, weights, model=model), market.dataset.data.market_caps
    caps = caps.pivot(index="date", columns="ticker", values="market_cap").to_period("M")
    caps = caps.ffill(limit=1) if weights == "cap" else None
    assert_same_sort(answer, *slow_sort(market, on, model, answer.group_returns.index, 4, caps))


def test_capm_beta_sorts_the_same_whatever_model_judges_the_groups(market):
    own, plain = market.sorts("beta_capm", model="ff6"), market.sorts("beta", model="capm")
    assert own.group_returns.equals(plain.group_returns)
    assert own.grs != plain.grs


def test_groups_keep_the_loading_that_they_were_sorted_on(market):
    groups = market.sorts("hml", start="first").groups
    assert groups["prior"].is_monotonic_increasing
    assert groups["hml"].is_monotonic_increasing


def test_the_users_own_factors_sort_as_the_built_in_ones_do(market):
    factors = market.factor_returns("ff5")
    own = market.factor_returns().rename(columns={"beta": "Mkt-RF"})
    for on in ("smb", "beta_capm"):
        assert market.sorts(on, factors=own).groups.equals(market.sorts(on).groups)
    added = market.sorts("qmj", factors=factors["rmw"].to_frame("QMJ"))
    assert added.groups["prior"].is_monotonic_increasing
    assert "<svg" in added._repr_html_()


def test_months_without_caps_are_left_out_and_counted(simulation):
    caps = simulation.data.market_caps
    market = market_of(simulation.data, market_caps=caps[caps["date"] >= "2022-12-01"])
    answer = market.sorts(weights="cap")
    assert answer.about["start"] == "2023-01"
    assert f"{60 - answer.about['months']} of the 60 months" in answer.readings["untested"]


def test_what_cannot_be_sorted_says_why(market, simulation):
    with pytest.raises(InvalidInputError, match="choose from beta, smb, hml, beta_capm, alpha"):
        market.sorts("wml", model="ff3")
    with pytest.raises(MissingDataError, match="has no market values"):
        market_of(simulation.data, market_caps=None).sorts(weights="cap")
    with pytest.raises(MissingDataError, match="A sort needs 24 months"):
        market.sorts(start="2025-09")
    crowded = market.sorts(groups=20, months=24)
    assert np.isnan(crowded.grs_p)
    assert "needs more months than groups" in crowded.readings["joint"]


def test_grs_rejects_one_null_in_twenty_and_finds_a_real_alpha():
    random = np.random.default_rng(0)

    def p_value(alpha):
        factors = random.normal(0.01, 0.03, (60, 3))
        noise = random.normal(0, 0.01, (60, 10)) + random.normal(0, 0.01, (60, 1))
        returns = factors @ random.normal(1, 0.3, (3, 10)) + noise + np.r_[alpha, [0] * 9]
        return grs_test(regress(pd.DataFrame(returns), pd.DataFrame(factors)), factors)[1]

    assert np.mean([p_value(0) < 0.05 for _ in range(2000)]) == pytest.approx(0.05, abs=0.012)
    assert np.mean([p_value(0.01) < 0.05 for _ in range(50)]) > 0.9
