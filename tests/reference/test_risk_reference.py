import numpy as np
import pandas as pd
import pytest

import loadstone
from loadstone import Market
from loadstone.data.risk_forecasts import forecast_at, forecasts
from loadstone.data.risk_models import CHOSEN_ON, RISK_MODELS
from loadstone.stats.risk.characteristics import Characteristics
from loadstone.stats.risk.cross_sectional import walk_cross_sectional
from loadstone.stats.risk.panel import Panel
from loadstone.stats.risk.scoring import summarise
from tests.support.risk import is_positive_definite, risk_of


@pytest.fixture(scope="module")
def real(reference_folder):
    return loadstone.open(reference_folder).dataset


@pytest.fixture(scope="module")
def board(real):
    """On the months that the blend was chosen on."""
    scores = forecasts(real).tables["scores"]
    return summarise(scores[scores["day"].dt.to_period("M").between(*CHOSEN_ON)])


def test_the_default_gains_less_on_the_months_that_it_was_not_chosen_on(real):
    answer = Market(real).backtest_risk()
    assert (answer.about["start"], answer.about["end"]) == ("2016-01", "2026-06")
    assert answer.stages["active_loss_ratio"].tolist() == pytest.approx([0.94, 0.89], abs=0.015)


def test_the_default_beats_plain_skfolio(board):
    ratios = board.loc["blend"] / board.loc["cross-sectional"]
    assert ratios["active_loss"] <= 0.9
    assert ratios["total_loss"] <= 1
    assert ratios["min_variance_volatility"] <= 0.95


def test_the_default_is_unbiased(board):
    assert (
        board.loc["blend", ["total_bias", "active_bias", "sector_bias"]].between(0.93, 1.07).all()
    )
    assert board.at["blend", "min_variance_bias"] < 1.15


def test_the_baselines_are_as_strong_as_when_measured_apart(board):
    """A weakened baseline would flatter the default."""
    columns = ["total_loss", "active_loss", "min_variance_volatility"]
    assert board.loc["cross-sectional", columns].tolist() == pytest.approx(
        [0.2127, 0.1140, 0.1130], rel=0.015
    )
    assert board.loc["ledoit-wolf", columns].tolist() == pytest.approx(
        [0.387, 0.129, 0.13], rel=0.05
    )
    assert board.at["carhart", "sector_bias"] > 1.25


def test_every_covariance_is_positive_definite(real):
    stored = forecasts(real)
    for day in stored.days:
        for name in RISK_MODELS:
            # With these, X F X' + D is.
            model = forecast_at(real, day, name)
            assert np.isfinite(model.exposures.to_numpy()).all()
            assert np.linalg.eigvalsh(model.factor_covariance).min() > -1e-12
            assert (model.specific_variance > 0).all()
    assert is_positive_definite(Market(real).covariance("2020-03"))


def test_every_member_with_prices_is_covered_from_its_first_days(real):
    matrix = Market(real).covariance()
    assert set(matrix.index) == set(real.members.intersection(real.data.prices.columns))
    assert len(matrix) == 498
    assert is_positive_definite(matrix)
    assert 0.2 < matrix.at["HONA", "HONA"] ** 0.5 < 0.9


def test_two_classes_of_alphabet_are_one_risk(real):
    both = risk_of(real, pd.Series({"GOOG": 0.5, "GOOGL": 0.5}))
    one = risk_of(real, pd.Series({"GOOG": 1.0}))
    assert both.volatility_annual == pytest.approx(one.volatility_annual, rel=0.02)
    assert both.risk_by_factor["volatility_contribution"].sum() == pytest.approx(
        both.volatility_annual
    )


def test_replays_of_the_index_fund_match_what_it_did(real):
    replays = risk_of(real, pd.Series({"SPY": 1.0})).replays
    actual = [
        (1 + real.daily_returns.loc[each, "SPY"]).prod() - 1 for each in ("2008", "2020-03", "2022")
    ]
    assert replays["replay_return"].tolist() == pytest.approx(actual, abs=0.015)
    assert replays.at["2008", "replayed_with"] == "French's daily factors"


def test_known_bets_are_recognised(real):
    energy = risk_of(real, pd.Series({"XOM": 0.6, "CVX": 0.4}), shock="oil +20%")
    assert energy.largest_active_risk == "an overweight in Energy"
    assert energy.largest_active_holding == "XOM"
    assert energy.shocks.at["Oil", "effect_low"] > 0
    bonds = risk_of(real, pd.Series({"TLT": 1.0}), shock="rates +1 point")
    assert bonds.shock_effect == pytest.approx(-0.15, abs=0.025)


def test_the_minimodels_published_factor_returns_and_attribution(reference_data):
    stocks = pd.read_csv(reference_data / "published/minimodel/universe.csv", index_col="name")
    index = stocks["cap_bn"] / stocks["cap_bn"].sum()
    raw = pd.DataFrame(
        {
            "Value": stocks["book_to_price"],
            "Momentum": stocks["mom_12_1"],
            "Size": np.log(stocks["cap_bn"]),
        }
    )
    industries = pd.get_dummies(stocks["industry"], dtype=float)[["Tech", "Fin", "Cons"]]
    given = industries.join((raw - index @ raw) / raw.std(ddof=0))
    given.insert(0, "Market", 1.0)

    # Noise warms up the covariances. The published month is the last period.
    days, shape = pd.bdate_range("2020", periods=130), (130, len(stocks))
    returns = pd.DataFrame(np.random.default_rng(0).normal(0, 0.01, shape), days, stocks.index)
    returns.iloc[-1] = stocks["ret_month1_pct"] / 100
    caps = np.tile(stocks["cap_bn"].to_numpy(dtype=float), (130, 1))
    panel = Panel(
        returns,
        caps > 0,
        caps,
        caps * np.nan,
        stocks["industry"].to_frame(days[0]).T,
        stocks.index.to_series(),
    )
    known = Characteristics(
        {name: np.broadcast_to(given[name], shape) for name in given},
        pd.DataFrame(True, days, given.columns),
    )
    (section,) = walk_cross_sectional(panel, known, [129])
    month = section.model.factor_returns.iloc[-1:][given.columns]
    published = [1.821, 0.768, -1.282, 0.306, 0.548, 1.962, 0.046]
    assert (100 * month.iloc[0]).tolist() == pytest.approx(published, abs=0.0005)

    active = stocks["portfolio_weight"] - index
    total, explained = 100 * returns.iloc[-1] @ active, 100 * active @ given @ month.iloc[0]
    assert [total, explained, total - explained] == pytest.approx(
        [-0.641, -0.671, 0.030], abs=0.0005
    )
