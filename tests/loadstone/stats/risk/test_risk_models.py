import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.covariance import LedoitWolf

from loadstone.stats.risk import scoring
from loadstone.stats.risk.combined import (
    blend,
    hybrid,
    with_index_variance,
    with_share_classes_linked,
)
from loadstone.stats.risk.macro import fit_sensitivities, macro_surprises, margins, monthly_changes
from loadstone.stats.risk.model import RiskModel, decay_weights, labelled
from loadstone.stats.risk.statistical import noise_edge, principal_components, resemblances

TICKERS = pd.Index([f"S{number}" for number in range(60)])
DAYS = pd.bdate_range("2020-01-01", periods=504)
INDEX = pd.Series(np.arange(1, 61) / 1830, TICKERS)


def planted(n_factors, n_stocks=60, seed=0):
    random = np.random.default_rng(seed)
    factors = random.normal(0, 0.01, (len(DAYS), n_factors))
    loadings = random.normal(0, 0.5, (n_factors, n_stocks))
    loadings[:1] += 1
    returns = factors @ loadings + random.normal(0, 0.015, (len(DAYS), n_stocks))
    names = [f"S{number}" for number in range(n_stocks)]
    return pd.DataFrame(returns, DAYS, names), pd.DataFrame(factors, DAYS)


@pytest.fixture(scope="module")
def named():
    random = np.random.default_rng(1)
    is_energy = np.arange(60) % 2.0
    columns = {"Market": 1.0, "Energy": is_energy, "Utilities": 1 - is_energy}
    exposures = pd.DataFrame({**columns, "Size": random.normal(size=60)}, TICKERS)
    returns = pd.DataFrame(random.normal(0, 0.01, (504, 4)), DAYS, exposures.columns)
    specific = pd.Series(random.uniform(0.02, 0.1, 60), TICKERS)
    return RiskModel(exposures, returns, returns.cov() * 252, specific)


@pytest.fixture(scope="module")
def statistical():
    return principal_components(planted(3)[0], TICKERS, "Component").model


def test_factor_form_agrees_with_the_full_matrix(named):
    exposures = named.exposures
    full = exposures @ named.factor_covariance @ exposures.T + np.diag(named.specific_variance)
    assert_allclose(named.covariance(), full, atol=1e-14)
    assert named.variances(INDEX.to_numpy()) == pytest.approx(INDEX @ full @ INDEX)
    safest = np.linalg.solve(full, np.ones(60))
    assert_allclose(named.minimum_variance_weights(), safest / safest.sum(), atol=1e-10)


def test_the_edge_for_equal_weights_is_marchenko_and_pasturs():
    assert noise_edge(500, np.full(504, 1 / 504)) == pytest.approx(
        (1 + (500 / 504) ** 0.5) ** 2, rel=1e-3
    )


def test_the_edge_for_decaying_weights_is_where_noise_ends():
    found = principal_components(planted(0, 400)[0], planted(0, 400)[0].columns, "Noise")
    assert found.eigenvalues[0] == pytest.approx(noise_edge(400, decay_weights(504)), rel=0.05)
    assert len(found.model.factors) <= 1


@pytest.mark.parametrize("n_stocks", [60, 600])
def test_planted_components_are_counted_and_match_a_direct_decomposition(n_stocks):
    returns, _ = planted(3, n_stocks)
    found = principal_components(returns, returns.columns, "Component")
    assert len(found.model.factors) == 3
    weighted = returns.to_numpy() * np.sqrt(decay_weights(504))[:, None]
    direct = np.linalg.svd(weighted / np.linalg.norm(weighted, axis=0), compute_uv=False) ** 2
    assert_allclose(found.eigenvalues, direct[:40])
    assert found.model.exposures.iloc[:, 0].mean() > 0
    assert found.model.specific_variance.mean() == pytest.approx(0.015**2 * 252, rel=0.08)


def test_a_gap_does_not_dilute_exposures_and_outsiders_do_not_shape_components():
    returns, _ = planted(3)
    alone = principal_components(returns, TICKERS, "Component").model
    model = principal_components(
        returns.assign(late=returns["S0"].iloc[-150:]), TICKERS, "Component"
    ).model
    assert_allclose(model.exposures.loc[TICKERS], alone.exposures)
    variances = np.diag(model.covariance())
    assert variances[-1] == pytest.approx(variances[0], rel=0.2)


def test_components_are_named_after_the_factors_that_explain_them():
    factors = planted(4)[1].set_axis(["Market", "Energy", "Utilities", "hidden"], axis=1)
    components = pd.DataFrame(
        {
            1: factors["Market"],
            2: 2 * factors["Energy"] - factors["Utilities"],
            3: factors["hidden"],
        }
    )
    labels, r2 = zip(*resemblances(components, factors.drop(columns="hidden")), strict=True)
    assert labels == ("Market", "Energy against Utilities", "No named factor")
    assert r2[:2] == pytest.approx((1, 1))


def test_the_blend_is_the_average_and_its_components_hold_nothing_named(named, statistical):
    blended = blend(named, statistical, INDEX)
    assert_allclose(
        blended.covariance(), (named.covariance() + statistical.covariance()) / 2, atol=1e-12
    )
    leftover = blended.exposures[statistical.factors].mul(np.sqrt(INDEX), axis=0)
    assert_allclose(named.exposures.T @ leftover, 0, atol=1e-10)


def test_what_all_sectors_share_goes_to_the_market(named, statistical):
    alike = RiskModel(
        statistical.exposures * 0 + 0.1,
        statistical.factor_returns,
        statistical.factor_covariance,
        statistical.specific_variance,
    )
    added = blend(named, alike, INDEX).factor_covariance.iloc[:4, :4] - named.factor_covariance / 2
    assert_allclose(added, np.diag([3 * 0.1**2 / 2, 0, 0, 0]), atol=1e-12)


def test_the_hybrid_adds_correlations_and_keeps_variances(named, statistical):
    richer = hybrid(named, statistical).covariance()
    assert_allclose(np.diag(richer), np.diag(named.covariance()))
    assert (richer - named.covariance()).mean().mean() > 0.005


def test_resetting_the_market_leaves_active_risk_alone(named):
    calm = with_index_variance(named, INDEX, named.variances(INDEX.to_numpy()) / 4)
    active = 1 / 60 - INDEX.to_numpy()
    assert calm.variances(active) == pytest.approx(named.variances(active))
    assert calm.factor_covariance.iat[0, 0] == pytest.approx(named.factor_covariance.iat[0, 0] / 4)


@pytest.mark.parametrize("has_key", [True, False])
def test_share_classes_differ_only_by_the_gap_that_they_have_had(named, has_key):
    random = np.random.default_rng(1)
    returns = pd.DataFrame(random.normal(0, 0.02, (504, len(TICKERS))), columns=TICKERS)
    returns["S2"] = returns["S0"] + random.normal(0, 0.03 / 252**0.5, 504)
    companies = pd.Series(TICKERS, TICKERS).replace("S2", "S0" if has_key else "S2")
    before, after = named.covariance(), with_share_classes_linked(named, returns, companies)
    pair = after.covariance().loc[["S0", "S2"], ["S0", "S2"]]
    assert (pair @ [1, -1] @ [1, -1]) ** 0.5 == pytest.approx(0.03, rel=0.1)
    others = TICKERS.drop("S2")
    assert_allclose(after.covariance().loc[others, others], before.loc[others, others], atol=1e-12)


@pytest.mark.parametrize("n_days", [40, 504])
def test_ledoit_wolf_matches_scikit_learn(n_days):
    returns = planted(2)[0].iloc[:n_days]
    expected = LedoitWolf().fit(returns).covariance_ * 252
    assert_allclose(scoring.ledoit_wolf(returns).covariance(), expected, atol=1e-12)


def test_the_true_model_scores_a_bias_of_one_and_a_timid_one_two(named):
    timid = RiskModel(
        named.exposures,
        named.factor_returns,
        labelled(named.factor_covariance.to_numpy() / 4, named.factors),
        named.specific_variance / 4,
    )
    random, sectors = np.random.default_rng(2), named.exposures["Energy"]
    scores = []
    for day in pd.date_range("2020-01", periods=60, freq="ME"):
        drawn = random.multivariate_normal(np.zeros(60), named.covariance() / 252, 21)
        portfolios = scoring.trial_portfolios(INDEX, sectors, day)
        realised = pd.DataFrame(drawn, columns=TICKERS)
        scores.append(scoring.score_month({"true": named, "timid": timid}, portfolios, realised))
    table = scoring.summarise(pd.concat(scores))
    assert_allclose(table.filter(like="bias"), [[1] * 4, [2] * 4], rtol=0.05)
    # Even the truth loses about 1 / 21 to the noise in 21 days.
    assert table.at["true", "active_loss"] == pytest.approx(1 / 21, rel=0.2)


def test_active_and_sector_trials_are_bets_against_the_cap_weighted_index(named):
    is_energy = named.exposures["Energy"]
    trials = scoring.trial_portfolios(INDEX, is_energy, DAYS[0])
    assert_allclose(np.sort(trials["total"]), np.tile([0] * 40 + [0.05] * 20, (200, 1)))
    assert_allclose(trials["active"] + INDEX.to_numpy(), trials["total"], atol=1e-15)
    assert_allclose(trials["sector"][1], INDEX * is_energy / (INDEX @ is_energy) - INDEX)


def test_news_falls_in_the_month_it_was_published_and_uses_no_later_data():
    months = pd.date_range("2010-01", periods=120, freq="MS")
    growth = pd.Series(np.random.default_rng(3).normal(0.002, 0.001, 120), months)
    growth["2018-03-01"] = 0.05
    series = np.exp(growth.cumsum()).to_frame("INDPRO")
    table = macro_surprises(series).table
    assert list(table) == ["Growth"]
    assert table["Growth"].idxmax() == pd.Period("2018-04")
    assert table["Growth"].max() == pytest.approx(0.048, abs=0.001)
    earlier = macro_surprises(series[:"2016-12"]).table
    pd.testing.assert_frame_equal(earlier, table.loc[earlier.index])


def test_daily_series_give_changes_between_month_ends():
    days = pd.to_datetime(["2024-01-02", "2024-01-31", "2024-02-28", "2024-02-29"])
    series = {"DGS10": [9, 4, 4.5, np.nan], "DGS2": [9, 4, 9, 4.2], "DCOILWTICO": [9, 50, 9, 60]}
    found = macro_surprises(pd.DataFrame(series, days))
    assert not found.is_averaged
    assert found.table.loc["2024-02"].to_dict() == pytest.approx(
        {"Rates": 0.005, "Curve": 0.003, "Oil": 0.2}
    )


def test_monthly_averages_recover_a_duration_with_honest_intervals():
    random = np.random.default_rng(4)
    days = pd.bdate_range("2000", "2019-12-31")
    yields = pd.Series(4 + random.normal(0, 0.05, len(days)).cumsum(), days)
    noise = random.normal(0, 0.003, (len(days), 1000)).cumsum(axis=0)
    prices = pd.DataFrame(np.exp(noise - 0.1 * yields.to_numpy()[:, None]), days)
    found = macro_surprises(yields.resample("MS").mean().to_frame("GS10"))
    fit = fit_sensitivities(monthly_changes(prices, found.is_averaged), found.table, 24)
    slopes = fit.coefficients["Rates"]
    assert slopes.mean() == pytest.approx(-10, rel=0.02)
    is_covered = (slopes + 10).abs() < margins(fit, found.is_averaged)["Rates"]
    assert is_covered.mean() == pytest.approx(0.95, abs=0.02)
