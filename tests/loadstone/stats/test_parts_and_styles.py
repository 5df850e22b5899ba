import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.linalg import sqrtm
from scipy.optimize import minimize
from statsmodels.stats.outliers_influence import variance_inflation_factor

from loadstone.errors import InvalidInputError
from loadstone.stats import orthogonal
from loadstone.stats.combination import combine, combined_excess
from loadstone.stats.linking import link, linked_paths
from loadstone.stats.regression import regress
from loadstone.stats.style import rolling_style_weights, style_weights

TRANSFORMS = [
    orthogonal.symmetric_transform,
    orthogonal.sequential_transform,
    orthogonal.each_on_others_transform,
]


@pytest.fixture
def random():
    return np.random.default_rng(3)


@pytest.fixture
def factors(random):
    mixed = random.normal(0.005, 0.02, (60, 4)) @ (np.eye(4) + random.uniform(0, 0.7, (4, 4)))
    return pd.DataFrame(mixed, columns=list("abcd"))


@pytest.fixture
def fund(factors, random):
    return factors @ [0.7, 0.5, -0.3, 0.1] + random.normal(0.002, 0.01, 60)


def test_linked_parts_sum_to_the_compounded_return_up_to_ruin(factors):
    assert link(pd.DataFrame({"a": [0.1, 0.0], "b": [0.0, 0.1]})).tolist() == pytest.approx(
        [0.1, 0.11]
    )
    for parts in (factors, factors * 20):
        compounded = (1 + parts.sum(axis=1)).clip(lower=0).cumprod() - 1
        np.testing.assert_allclose(linked_paths(parts).sum(axis=1), compounded, rtol=1e-9)
        np.testing.assert_array_equal(link(parts.iloc[:9]), linked_paths(parts).iloc[8])
    assert link(factors.iloc[:0]).tolist() == [0] * 4


def test_the_symmetric_transform_is_lowdins_and_ignores_order(factors):
    spread = factors.std().to_numpy()
    textbook = np.diag(spread) @ np.linalg.inv(sqrtm(factors.corr())) @ np.diag(1 / spread)
    made = factors @ orthogonal.symmetric_transform(factors)
    np.testing.assert_allclose(made, factors.to_numpy() @ textbook.T, atol=1e-12)
    np.testing.assert_allclose(made.cov(), np.diag(spread**2), atol=1e-14)
    backwards = factors.iloc[:, ::-1]
    np.testing.assert_allclose(
        (backwards @ orthogonal.symmetric_transform(backwards))[list("abcd")], made
    )


def test_residualized_factors_and_inflation_match_statsmodels(factors):
    def left_of(name, others):
        fit = sm.OLS(factors[name], sm.add_constant(factors[list(others)])).fit()
        return fit.resid + fit.params["const"]

    sequential = factors @ orthogonal.sequential_transform(factors)
    np.testing.assert_allclose(sequential["a"], factors["a"])
    np.testing.assert_allclose(sequential["c"], left_of("c", "ab"))
    np.testing.assert_allclose((factors @ TRANSFORMS[2](factors))["b"], left_of("b", "acd"))
    design = sm.add_constant(factors).to_numpy()
    expected = [variance_inflation_factor(design, column) for column in range(1, 5)]
    np.testing.assert_allclose(orthogonal.variance_inflation(factors), expected)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_transform_changes_neither_alpha_nor_residuals(factors, fund, transform):
    before, after = regress(fund, factors), regress(fund, factors @ transform(factors))
    np.testing.assert_allclose(after.coefficients["alpha"], before.coefficients["alpha"])
    np.testing.assert_allclose(after.residuals, before.residuals, atol=1e-13)
    with pytest.raises(InvalidInputError, match="mix of the others"):
        transform(factors.assign(e=factors["a"] - factors["b"]))


def test_shares_of_r2_add_up_in_any_order_and_with_gaps(factors, fund):
    fund[:7] = np.nan
    shares = orthogonal.r2_shares(fund, factors)
    assert shares.sum() == pytest.approx(regress(fund, factors).r2.iloc[0], abs=1e-12)
    np.testing.assert_allclose(
        orthogonal.r2_shares(fund, factors.iloc[:, ::-1])[shares.index], shares
    )
    assert orthogonal.r2_shares(fund * 0, factors).isna().all()


def test_style_weights_match_a_general_optimiser(factors, fund):
    best = minimize(
        lambda weights: 1e4 * np.var(fund - factors @ weights),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-14,
    )
    weights = style_weights(fund, factors)
    np.testing.assert_allclose(weights, best.x, atol=1e-6)
    assert weights.min() == 0


def test_a_known_mix_is_recovered_whatever_its_fee_and_drift_is_followed(factors):
    early, late = [0.6, 0.4, 0, 0], [0, 0.1, 0.2, 0.7]
    fund = pd.concat([factors[:30] @ early, factors[30:] @ late]) - 0.01
    drift = rolling_style_weights(fund, factors, 24)
    np.testing.assert_allclose(drift.loc[[23, 29, 53, 59]], [early, early, late, late], atol=1e-10)


@pytest.mark.parametrize("errors", ["ols", "hc3", "newey-west"])
def test_with_equal_histories_a_combination_is_the_regression_of_the_mix(factors, random, errors):
    stocks = pd.DataFrame(random.normal(0, 0.05, (60, 5))).add(factors["a"], axis=0)
    weights = pd.Series([0.5, -0.2, 0.3, 0.1, 0.05])
    fit, direct = (
        regress(stocks, factors, errors=errors),
        regress(stocks @ weights, factors, errors=errors),
    )
    combined = combine(fit, weights)
    np.testing.assert_allclose(combined["se"], direct.std_errors.iloc[0])
    np.testing.assert_allclose(combined["p"], direct.p_values.iloc[0])
    np.testing.assert_allclose(combined["high"], (direct.coefficients + direct.margins()).iloc[0])
    np.testing.assert_allclose(combined_excess(fit, weights, factors), stocks @ weights)


@pytest.mark.parametrize("errors", ["ols", "hc3"])
def test_with_unequal_histories_intervals_cover_the_truth(factors, random, errors):
    weights, covered = pd.Series([0.5, 0.3, 0.2]), []
    for _ in range(300):
        noise = random.normal(0, 0.04, (60, 3)) + random.normal(0, 0.05, (60, 1))
        stocks = pd.DataFrame(noise).add(factors["a"], axis=0)
        stocks.iloc[:34, 0] = stocks.iloc[45:, 1] = np.nan
        terms = combine(regress(stocks, factors, errors=errors), weights)
        truth = np.array([0, 1, 0, 0, 0])
        covered.append((terms["low"] < truth) & (truth < terms["high"]))
    assert 0.93 < np.mean(covered) < 0.98
