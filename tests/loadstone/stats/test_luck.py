import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from benchmarks.null_markets import discovery_rates, noisy_market
from loadstone import regress
from loadstone.stats import multiple_testing
from loadstone.stats.luck import null_t_stats, random_signs

ERRORS = ["ols", "hc3", "newey-west"]


@pytest.mark.parametrize("errors", ERRORS)
def test_draws_equal_refitting_each_flipped_market(errors):
    returns, factors = noisy_market(np.random.default_rng(0), n_stocks=6)
    returns = returns.fillna(0.01)
    returns.iloc[:20, 0] = np.nan
    signs = random_signs(60, draws=5)
    draws = null_t_stats(regress(returns, factors, errors=errors), signs)[0]
    for stock in returns:
        rows = returns[stock].notna()
        null = sm.OLS(returns[stock][rows], factors[rows]).fit()
        residuals = null.resid / np.sqrt(1 - null.get_influence().hat_matrix_diag)
        flipped = pd.DataFrame(signs.T[rows], residuals.index).mul(residuals, axis=0)
        expected = regress(flipped, factors, errors=errors).t_stats["alpha"]
        assert_allclose(draws[:, stock], expected, rtol=1e-3, atol=1e-5)


def test_benjamini_hochberg_matches_statsmodels():
    p_values = np.random.default_rng(1).random(300).round(2) ** 3
    expected = multipletests(p_values, method="fdr_bh")[1]
    assert_allclose(multiple_testing.benjamini_hochberg(p_values), expected)


def test_romano_wolf_steps_down():
    null_t = np.array([[3.5, 0.1, 0.2], [0.1, -2.5, 0.2], [0.3, 0.1, 1.5], *[[0.1] * 3] * 96])
    # 3 is beaten by one draw; 2 by one among the two left; 1 by one on its own.
    adjusted = multiple_testing.romano_wolf(np.array([3.0, -2.0, 1.0]), null_t)
    assert_allclose(adjusted, 2 * np.array([2, 2, 2]) / 100)
    adjusted = multiple_testing.romano_wolf(np.array([4.0, -1.2, 1.0]), null_t)
    assert_allclose(adjusted, 2 * np.array([1, 3, 3]) / 100)


def test_calibrated_q_values_are_twice_benjamini_hochberg_on_the_pooled_draws():
    null_t = np.linspace(-4, 4, 999).reshape(333, 3)
    t_stats = np.array([3.9, -3.5, 0.1])
    pooled = [(1 + (np.abs(null_t) >= abs(t)).sum()) / 1000 for t in t_stats]
    expected = np.minimum(1, 2 * multipletests(pooled, method="fdr_bh")[1])
    assert_allclose(multiple_testing.calibrated_q_values(t_stats, null_t), expected)


def test_shrinking_recovers_the_spread_of_true_alphas():
    random = np.random.default_rng(2)
    truth, errors = random.normal(0, 0.05, 200_000), random.uniform(0.05, 0.15, 200_000)
    alphas = truth + random.normal(0, errors)
    assert multiple_testing.true_alpha_variance(alphas, errors) == pytest.approx(0.0025, rel=0.1)
    shrunk = multiple_testing.shrunk_alphas(alphas, errors)
    assert np.polyfit(shrunk, truth, 1)[0] == pytest.approx(1, abs=0.1)
    assert not multiple_testing.shrunk_alphas(0.5 * (alphas - truth), errors).any()


def test_the_joint_test_sees_many_small_alphas_and_not_noise():
    returns, factors = noisy_market(np.random.default_rng(3), n_stocks=200)
    p_values = []
    for alpha in (0, np.resize([0.012, -0.012], 200)):
        fit = regress(returns + alpha, factors)
        draws = null_t_stats(fit, random_signs(60))[0]
        p_values.append(multiple_testing.joint_p_value(fit.t_stats["alpha"].to_numpy(), draws))
    assert p_values[0] > 0.05 > p_values[1]


@pytest.mark.parametrize("errors", ERRORS)
def test_noise_rarely_gives_a_discovery_and_large_alphas_are_found(errors):
    false_alarms, found = discovery_rates(errors, runs=120, n_stocks=200, seed=11)
    # The rate is at most 7%; 120 runs can add two standard errors to that.
    assert false_alarms <= 0.11
    assert found >= 0.7
