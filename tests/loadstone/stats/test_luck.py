import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from benchmarks.null_markets import discovery_rates, noisy_market
from loadstone import regress
from loadstone.stats import multiple_testing
from loadstone.stats.flips import DRAWS, random_flips
from loadstone.stats.luck import null_t_stats

ERRORS = ["ols", "hc3", "newey-west"]


def signs_of(n_periods, seed=0):
    """Periods by draws."""
    return random_flips(n_periods, seed).sums(np.eye(n_periods, dtype=np.float32))


@pytest.mark.parametrize("n_periods", [60, 1500])
@pytest.mark.parametrize("errors", ERRORS)
def test_draws_equal_refitting_each_flipped_market(errors, n_periods):
    returns, factors = noisy_market(np.random.default_rng(0), n_periods, n_stocks=6)
    returns = returns.fillna(0.01)
    returns.iloc[:20, 0] = np.nan
    signs = signs_of(n_periods)[:, ::83]
    draws = null_t_stats(regress(returns, factors, errors=errors), random_flips(n_periods))[0][::83]
    for stock in returns:
        rows = returns[stock].notna()
        null = sm.OLS(returns[stock][rows], factors[rows]).fit()
        residuals = null.resid / np.sqrt(1 - null.get_influence().hat_matrix_diag)
        flipped = pd.DataFrame(signs[rows], residuals.index).mul(residuals, axis=0)
        expected = regress(flipped, factors, errors=errors).t_stats["alpha"]
        assert_allclose(draws[:, stock], expected, rtol=1e-3, atol=1e-5)


def test_a_long_windows_draws_estimate_a_tail_as_well_as_independent_tosses():
    n_periods, n_seeds = 1300, 400
    scores = np.random.default_rng(4).standard_t(4, (1, n_periods)).astype(np.float32) + 0.1
    assert set(np.unique(signs_of(n_periods))) == {-1, 1}
    sums = np.vstack([random_flips(n_periods, seed).sums(scores) for seed in range(n_seeds)])
    shares = (np.abs(sums) > 1.96 * np.linalg.norm(scores)).mean(axis=1)
    assert shares.mean() == pytest.approx(0.05, abs=0.002)
    assert shares.std() == pytest.approx(np.sqrt(0.05 * 0.95 / DRAWS), rel=0.12)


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
        draws = null_t_stats(fit, random_flips(60))[0]
        p_values.append(multiple_testing.joint_p_value(fit.t_stats["alpha"].to_numpy(), draws))
    assert p_values[0] > 0.05 > p_values[1]


@pytest.mark.parametrize("errors", ERRORS)
def test_noise_rarely_gives_a_discovery_and_large_alphas_are_found(errors):
    false_alarms, found = discovery_rates(errors, runs=120, n_stocks=200, seed=11)
    # The rate is at most 7%; 120 runs can add two standard errors to that.
    assert false_alarms <= 0.11
    assert found >= 0.7
