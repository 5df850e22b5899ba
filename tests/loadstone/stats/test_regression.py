import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.regression.rolling import RollingOLS

from loadstone import regress, rolling_regress
from loadstone.errors import InvalidInputError


def panel(n_periods=80, n_series=6, seed=1, gaps=0.1):
    random = np.random.default_rng(seed)
    months = pd.period_range("2010-01", periods=n_periods, freq="M")
    factors = pd.DataFrame(random.normal(0.005, 0.04, (n_periods, 3)), months, ["m", "s", "h"])
    noise = random.standard_t(5, (n_periods, n_series)) * 0.05
    returns = pd.DataFrame(
        factors.to_numpy() @ random.normal(1, 0.4, (3, n_series)) + noise, months
    )
    returns = returns.mask(random.random(returns.shape) < gaps)
    returns.iloc[:25, 0] = np.nan
    return returns.add_prefix("S"), factors


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("errors", ["ols", "hc3", "newey-west"])
def test_matches_statsmodels_with_each_series_own_gaps(errors, weighted):
    returns, factors = panel()
    factors.iloc[40, 1] = np.nan
    weights = pd.Series(0.97 ** np.arange(80.0)[::-1] if weighted else 1.0, returns.index)
    fit = regress(returns, factors, errors=errors, weights=weights if weighted else None)
    for name in returns:
        rows = returns[name].notna() & factors.notna().all(axis=1)
        options = {
            "ols": {},
            "hc3": {"cov_type": "HC3"},
            "newey-west": {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}},
        }[errors]
        model = sm.WLS(returns[name][rows], sm.add_constant(factors[rows]), weights[rows])
        expected = model.fit(use_t=True, **options)
        assert_allclose(fit.coefficients.loc[name], expected.params, rtol=1e-10)
        assert_allclose(fit.std_errors.loc[name], expected.bse, rtol=1e-10)
        assert_allclose(fit.p_values.loc[name], expected.pvalues, rtol=1e-9)
        upper = fit.coefficients.loc[name] + fit.margins().loc[name]
        assert_allclose(upper, expected.conf_int()[1], rtol=1e-9)
        assert_allclose(fit.residuals[name].dropna(), expected.resid, atol=1e-13)
        assert (fit.r2[name], fit.adj_r2[name], fit.n_obs[name]) == pytest.approx(
            (expected.rsquared, expected.rsquared_adj, expected.nobs)
        )


def test_keeps_its_accuracy_on_longley():
    longley = sm.datasets.longley.load_pandas()
    fit = regress(longley.endog, longley.exog)
    # NIST's certified values for the intercept and the first slope.
    assert_allclose(fit.coefficients.iloc[0, :2], [-3482258.63459582, 15.0618722713733], rtol=1e-10)
    assert_allclose(fit.std_errors.iloc[0, :2], [890420.383607373, 84.9149257747669], rtol=1e-10)


def test_a_five_percent_test_rejects_five_percent_of_true_nulls():
    random = np.random.default_rng(3)
    factors = pd.DataFrame(random.normal(0.005, 0.04, (60, 4)))
    returns = pd.DataFrame(random.normal(0, 0.07, (60, 20_000))).add(factors[0], axis=0)
    rejected = (regress(returns, factors).p_values["alpha"] < 0.05).mean()
    assert rejected == pytest.approx(0.05, abs=0.005)


def test_loadings_come_from_one_joint_fit():
    _, factors = panel()
    factors["s"] += factors["m"]
    assert_allclose(regress(factors["m"], factors).coefficients.iloc[0], [0, 1, 0, 0], atol=1e-12)


@pytest.mark.parametrize("errors", ["ols", "hc3", "newey-west"])
def test_a_series_fits_among_thousands_as_it_does_alone(errors):
    returns, factors = panel()
    many = regress(pd.concat([returns] * 700, axis=1, ignore_index=True), factors, errors=errors)
    few = regress(returns, factors, errors=errors)
    assert_allclose(many.to_frame(), np.tile(few.to_frame(), (700, 1)), rtol=1e-9)
    assert_allclose(many.residuals, np.tile(few.residuals, 700), atol=1e-14)


@pytest.mark.parametrize("errors", ["ols", "hc3", "newey-west"])
def test_what_cannot_be_fitted_gets_a_reason_and_spoils_nothing_else(errors):
    returns, factors = panel(gaps=0)
    factors.iloc[50:, 2] = 2 * factors.iloc[50:, 1]
    awkward = returns.assign(
        short=returns["S1"].iloc[:10], flat=0.01, empty=np.nan, late=returns["S1"].iloc[50:]
    )
    fit = regress(awkward, factors, errors=errors, min_obs=24)
    assert fit.reasons.to_dict() == {
        "short": "too little history: 10 of the 24 returns needed",
        "flat": "its returns never vary",
        "empty": "too little history: 0 of the 24 returns needed",
        "late": "the factors are collinear over its history",
    }
    assert fit.to_frame().drop(columns="n_obs").loc[fit.reasons.index].isna().all(axis=None)
    assert_allclose(fit.coefficients.loc[returns.columns], regress(returns, factors).coefficients)


@pytest.mark.parametrize("extra", [lambda f: f["m"] - f["s"], lambda f: 0.003])
def test_collinear_factors_get_a_reason(extra):
    returns, factors = panel()
    fit = regress(returns, factors.assign(extra=extra))
    assert set(fit.reasons) == {"the factors are collinear over its history"}


def test_month_end_returns_meet_month_start_factors_in_any_order_or_zone():
    returns, factors = panel()
    stamped = returns.to_timestamp(how="end").tz_localize("America/New_York").iloc[::-1]
    fit = regress(stamped, factors.to_timestamp(), errors="newey-west")
    assert_allclose(fit.t_stats, regress(returns, factors, errors="newey-west").t_stats)


def test_daily_returns_are_not_joined_to_monthly_factors():
    _, factors = panel()
    daily = pd.Series(0.01, pd.bdate_range("2010-01-01", periods=500))
    with pytest.raises(InvalidInputError, match="daily and the factors are monthly"):
        regress(daily, factors.to_timestamp())


def test_rolling_matches_statsmodels():
    returns, factors = panel(n_periods=120)
    rolling = rolling_regress(returns, factors, window=36)
    for name in returns:
        model = RollingOLS(returns[name], sm.add_constant(factors), window=36, min_nobs=24)
        expected = model.fit(use_t=True)
        for ours, theirs in [
            (rolling.coefficients, expected.params),
            (rolling.std_errors, expected.bse),
            (rolling.p_values, expected.pvalues),
            (rolling.margins(), expected.conf_int().xs("upper", axis=1, level=1) - expected.params),
        ]:
            assert_allclose(ours.xs(name, axis=1, level=1), theirs, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("half_life", [None, 84])
def test_rolling_keeps_its_accuracy_after_decades_with_gaps_and_a_wild_return(half_life):
    returns, factors = (table.reset_index(drop=True) for table in panel(n_periods=16_000))
    returns.iloc[5000:9000, 1], returns.iloc[100, 2] = np.nan, 50
    path = rolling_regress(returns, factors, window=252, half_life=half_life)
    weights = 0.5 ** (np.arange(252)[::-1] / (half_life or np.inf))
    single = regress(returns.tail(252), factors, weights=weights)
    last = path.coefficients.iloc[-1].unstack().T[single.terms]
    assert_allclose(last, single.coefficients, rtol=0, atol=1e-12)
    assert_allclose(path.r2.iloc[-1], single.r2, rtol=1e-10)


def test_a_wild_future_leaves_a_quiet_pasts_estimates_alone():
    returns, factors = panel(n_periods=120, gaps=0)
    returns.iloc[:60] *= 1e-6
    whole, early = (rolling_regress(returns.head(n), factors).coefficients for n in (120, 60))
    assert early.iloc[-1].notna().all()
    assert_allclose(whole.head(60), early, rtol=1e-9)


@pytest.mark.parametrize(("window", "half_life"), [(None, None), (None, 12), (40, 12)])
def test_expanding_and_fading_windows_end_on_the_single_fit(window, half_life):
    returns, factors = panel(n_periods=75)
    path = rolling_regress(returns, factors, window=window, half_life=half_life)
    last = returns.tail(window or 75)
    weights = 0.5 ** (np.arange(len(last))[::-1] / (half_life or np.inf))
    single = regress(last, factors, weights=weights)
    assert_allclose(path.coefficients.iloc[-1].unstack().T[single.terms], single.coefficients)
    assert_allclose(path.r2.iloc[-1], single.r2)


@pytest.mark.parametrize(
    ("window", "min_obs", "cause"),
    [
        (60, 24, "share 30 periods, fewer than the window of 60"),
        (None, 40, "share 30 periods, fewer than the 40"),
        (12, 24, "window of 12 periods cannot hold the 24"),
    ],
)
def test_a_rolling_window_that_can_never_fill_says_why(window, min_obs, cause):
    with pytest.raises(InvalidInputError, match=cause):
        rolling_regress(*panel(n_periods=30), window=window, min_obs=min_obs)


def test_a_series_with_no_rolling_estimate_gets_a_reason():
    returns, factors = panel(gaps=0)
    awkward = returns.assign(short=returns["S1"].iloc[:10], flat=0.01)
    assert rolling_regress(awkward, factors).reasons.to_dict() == {
        "short": "too little history: 10 of the 24 returns needed",
        "flat": "its returns never vary",
    }
    collinear = rolling_regress(returns, factors.assign(twin=factors["m"]))
    assert set(collinear.reasons) == {"the factors are collinear over its history"}


def test_a_flat_stretch_has_no_rolling_estimate():
    returns, factors = panel(n_periods=120, gaps=0)
    returns.iloc[60:, 1] = 0.0
    assert rolling_regress(returns, factors).coefficients["m"]["S1"].iloc[95:].isna().all()
