from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from loadstone import Market
from loadstone.errors import LoadstoneError
from loadstone.stats.cloning import choose_mix, walk_forward

LAYOUTS = Path(__file__).parents[1] / "readers/layouts"


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


@pytest.fixture(scope="module")
def mixed(dataset):
    """Prices of 70% SIMS1 and 30% SIMS4, rebalanced every Friday, that lose 1% a year more."""
    weekly = Market(dataset).returns("weekly")[["SIMS1", "SIMS4"]].dropna()
    return (100 * (1 + weekly @ [0.7, 0.3] - 0.01 / 52).cumprod()).rename("Adj Close")


def test_a_known_mix_is_found_with_its_drag_and_no_needless_fund(market, mixed):
    answer = market.clone(mixed, fee="1.1%")
    assert answer.weights.to_dict() == pytest.approx({"SIMS1": 0.7, "SIMS4": 0.3})
    assert answer.tracking_error_annual == pytest.approx(0, abs=1e-8)
    assert answer.fee_saved == pytest.approx(0.01)
    assert answer.lead_annual == pytest.approx(-0.01, abs=1e-4)
    assert "whether the fee is worth paying" in answer.readings["yardstick"]
    assert "70% SIMS1, 30% SIMS4" in answer.headline and "saves 1.00%" in answer.headline
    assert market.clone(mixed, funds=1).weights.to_dict() == {"SIMS1": 1}


def test_each_step_is_the_best_that_a_general_optimiser_finds():
    random = np.random.default_rng(3)
    candidates = pd.DataFrame(random.normal(0, 0.02, (104, 6)) + random.normal(0, 0.02, (104, 1)))
    target = candidates @ [0.5, 0.3, 0.2, 0, 0, 0] + random.normal(0, 0.004, 104)

    def best(columns):
        return minimize(
            lambda w: 1e4 * np.var(candidates[list(columns)] @ w - target),
            np.full(3, 1 / 3),
            bounds=[(0, 1)] * 3,
            constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
            tol=1e-12,
        )

    columns = min(combinations(candidates, 3), key=lambda each: best(each).fun)
    expected = dict(zip(columns, best(columns).x, strict=True))
    assert choose_mix(target, candidates, 3).to_dict() == pytest.approx(expected, abs=1e-4)


def test_the_quoted_error_is_the_true_one_where_the_fitted_one_flatters():
    random, tested, fitted = np.random.default_rng(5), [], []
    for _ in range(12):
        candidates = pd.DataFrame(random.normal(0, 0.01, (156, 30)))
        target = pd.Series(random.normal(0, 0.02, 156))
        (trial,) = walk_forward(target, candidates, 4, 104, 52, 1)
        truth = 0.02**2 + 0.01**2 * (trial.weights**2).sum()
        lead = target - candidates[trial.weights.index] @ trial.weights
        tested.append((target - trial.returns).var() / truth)
        fitted.append(lead[:104].var() / truth)
    assert np.mean(tested) == pytest.approx(1, abs=0.1)
    assert np.mean(fitted) < 0.9


def test_each_trial_is_the_clone_that_was_made_at_the_time(market):
    answer, weekly = market.clone("AX1"), market.returns("weekly")
    leads = []
    for trial in answer.clone_trials.itertuples():
        known = weekly[weekly.index < trial.held_from].tail(104)
        weights = choose_mix(known["AX1"], known.filter(like="SIM"), 4)
        later = weekly.loc[trial.held_from : trial.held_to]
        leads += list(later["AX1"] - later[weights.index] @ weights)
    assert len(leads) == 156
    assert answer.tracking_error_annual == pytest.approx(np.std(leads, ddof=1) * 52**0.5)


def test_a_fund_is_no_candidate_for_its_own_clone_and_a_menu_limits_the_choice(market):
    assert "SIMX" not in market.clone("simx").weights
    assert set(market.clone("SIMX", candidates="sims2, SIMS3").weights.index) == {"SIMS2", "SIMS3"}


def test_a_portfolio_is_cloned_in_dollars_without_what_cannot_be_modelled(market):
    answer = market.clone("SIMS1 $6000\nSIMS2 $2000\nQZQZ $2000", fee=0.011)
    assert answer.clone_funds["value"].to_dict() == pytest.approx({"SIMS1": 6000, "SIMS2": 2000})
    assert answer.fee_saved_value == pytest.approx(80)
    assert "QZQZ" in answer.readings["left_out"]


def test_a_short_history_gets_no_tracking_error_and_a_monthly_one_is_monthly(market, mixed):
    short = market.clone(mixed.tail(60))
    assert np.isnan(short.tracking_error_annual) and "too short to test" in short.headline
    assert short.chart() is None
    monthly = market.clone(market.returns()["SIMS3"].dropna().rename("Return"))
    assert (monthly.about["frequency"], monthly.weights.idxmax()) == ("monthly", "SIMS3")


def test_what_cannot_be_cloned_gets_a_sentence(market, mixed):
    for given, options, cause in [
        (mixed.tail(40), {}, "39 of the 52 weekly"),
        ("AX1 $1000\nBX1 -$1000", {"amounts": "values"}, "only buys|not well cloned"),
        ("AX1", {"fee": "0.05"}, "with a % sign"),
        ("AX1", {"funds": 5}, "from 1 to 4"),
        ("AX1", {"candidates": "AX1"}, "no index funds"),
        (b"<html></html>", {}, "web page"),
        # Read as holdings, although it has dates.
        (LAYOUTS / "etrade_lots.csv", {}, "no holding to model"),
    ]:
        with pytest.raises(LoadstoneError, match=cause):
            raise LoadstoneError(market.clone(given, **options).headline)


def test_the_lead_is_what_the_chart_shows_and_swings_alone_give_none(market, mixed):
    swings = np.resize([1.1, 1], len(mixed))
    answer = market.clone(mixed * swings, candidates="SIMS1,SIMS4")
    grown, years = answer.growth.iloc[-1], (len(answer.growth) - 1) / 52
    assert (1 + answer.lead_annual) ** years == pytest.approx(grown["fund"] / grown["clone"])
    assert abs(answer.lead_annual) < 0.05
