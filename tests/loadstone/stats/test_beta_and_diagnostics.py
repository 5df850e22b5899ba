import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from linearmodels import FamaMacBeth
from numpy.testing import assert_allclose
from statsmodels.stats.diagnostic import acorr_ljungbox, het_breuschpagan
from statsmodels.stats.stattools import jarque_bera

from benchmarks.null_markets import noisy_market
from loadstone import regress
from loadstone.stats.beta import blume_beta, forecast_beta, vasicek, welch_beta
from loadstone.stats.cross_section import fama_macbeth_slopes, group_means, ranked_groups
from loadstone.stats.diagnostics import cooks_distance, residual_tests


def daily_market(n_stocks, n_days=700):
    random = np.random.default_rng(5)
    market = pd.Series(random.normal(0, 0.01, n_days))
    noise = random.standard_t(3, (n_days, n_stocks)) * 0.008
    return pd.DataFrame(noise).add(market, axis=0), market


def test_welch_is_weighted_least_squares_on_clipped_returns():
    returns, market = daily_market(1)
    returns.iloc[100:110] = np.nan
    limits = [-2 * market, 4 * market]
    clipped = returns[0].clip(np.minimum(*limits), np.maximum(*limits))
    weights = np.exp(-2 * np.arange(700)[::-1] / 252)
    expected = sm.WLS(clipped, sm.add_constant(market), weights, missing="drop").fit()
    assert welch_beta(returns, market)[0] == pytest.approx(expected.params.iloc[1], rel=1e-10)


def test_the_forecast_is_the_mean_of_two_weighted_fits_that_favour_calm_days():
    returns, market = daily_market(1)
    returns.iloc[100:110] = np.nan
    limits = [-2 * market, 4 * market]
    clipped = returns[0].clip(np.minimum(*limits), np.maximum(*limits))
    calm = (market**2).ewm(halflife=10).mean() ** -0.75
    fits = [
        sm.WLS(clipped, sm.add_constant(market), calm * fading, missing="drop").fit()
        for fading in 0.5 ** (np.arange(700)[::-1] / np.array([[63], [378]]))
    ]
    beta, low, high = forecast_beta(returns, market).loc[0]
    assert beta == pytest.approx(np.mean([each.params[0] for each in fits]))
    assert 0 < beta - low == pytest.approx(high - beta)


def test_the_forecast_is_unbiased_at_one_and_steadier_than_least_squares():
    returns, market = daily_market(500)
    forecasts = forecast_beta(returns, market)["beta_forecast"]
    assert forecasts.mean() == pytest.approx(1, abs=0.01)
    assert forecasts.std() < regress(returns.tail(252), market).coefficients[0].std()


@pytest.mark.parametrize("gearing", [-3, -2, 5])
def test_a_leveraged_or_inverse_fund_keeps_its_beta(gearing):
    returns, market = daily_market(100)
    forecasts = forecast_beta(returns.add((gearing - 1) * market, axis=0), market)
    assert forecasts["beta_forecast"].mean() == pytest.approx(gearing, abs=0.03)


def test_a_stock_that_stopped_trading_has_no_forecast():
    returns, market = daily_market(2)
    returns.iloc[-200:, 0] = np.nan
    assert forecast_beta(returns, market).isna().sum(axis=1).tolist() == [3, 0]


def test_blume_and_vasicek():
    assert blume_beta(1.6) == pytest.approx(1.4)
    shrunk = vasicek(pd.Series([0.5, 1.5]), pd.Series([0.0, 0.5]))
    assert shrunk.tolist() == pytest.approx([0.5, 1.25])


def test_diagnostics_match_statsmodels():
    returns, factors = noisy_market(np.random.default_rng(6), n_stocks=1)
    returns.iloc[:7] = np.nan
    fit = regress(returns, factors)
    expected = sm.OLS(returns[0], sm.add_constant(factors), missing="drop").fit()
    assert_allclose(
        residual_tests(fit.residuals[0], factors),
        [
            jarque_bera(expected.resid)[:2],
            acorr_ljungbox(expected.resid, lags=[3]).iloc[0],
            het_breuschpagan(expected.resid, expected.model.exog)[:2],
        ],
    )
    assert_allclose(cooks_distance(fit)[0].dropna(), expected.get_influence().cooks_distance[0])


def test_fama_macbeth_matches_linearmodels_and_finds_the_premium():
    random = np.random.default_rng(7)
    loadings = random.normal(1, 0.5, (40, 80, 2))
    returns = loadings @ [0.01, 0.0] + random.normal(0, 0.03, (40, 80))
    returns[random.random(returns.shape) < 0.1] = np.nan
    slopes = pd.DataFrame(fama_macbeth_slopes(returns, loadings))
    index = pd.MultiIndex.from_product([range(40), range(80)]).swaplevel()
    panel = pd.DataFrame(loadings.reshape(-1, 2), index, ["a", "b"]).assign(y=returns.ravel())
    expected = FamaMacBeth.from_formula("y ~ 1 + a + b", panel.dropna()).fit(debiased=True)
    assert_allclose(slopes.mean(), expected.params)
    assert_allclose(slopes.sem(), expected.std_errors, rtol=1e-3)
    assert slopes[1].mean() == pytest.approx(0.01, abs=0.003)


def test_group_means_leave_out_what_is_missing():
    values = np.array([[1.0, 2, 3, 4, np.nan, 9]])
    keys = np.array([[4.0, 3, 2, 1, 0, np.nan]])
    groups = ranked_groups(keys, 2)
    assert groups.tolist() == [[1, 1, 0, 0, 0, -1]]
    assert group_means(values, groups, 2).tolist() == [[3.5, 1.5]]
    assert group_means(values, groups, 2, keys).tolist() == [[10 / 3, 10 / 7]]
