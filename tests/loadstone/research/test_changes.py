"""What moved lately."""

import numpy as np
import pandas as pd
import pytest

import loadstone
from loadstone.errors import InvalidInputError
from loadstone.stats.shifts import shift_errors
from tests.support.markets import market_of

END = "2026-05"


@pytest.fixture(scope="module")
def market(data_folder):
    return loadstone.open(data_folder)


def test_moves_compound_the_last_days(market, simulation):
    answer, days = market.changes(end=END), simulation.data.factors_daily.loc[:END]
    for name, n_days in {"day": 1, "week": 5, "month": 21, "year": 252}.items():
        expected = (1 + days["hml"].tail(n_days)).prod() - 1
        assert answer.factor_moves.at["Value (HML)", f"return_{name}"] == pytest.approx(expected)
    assert len(answer.sector_moves) == 11
    assert answer.sector_moves["return_day"].is_monotonic_decreasing
    assert answer.sector_moves.index[0] in answer.headline


def test_a_planted_shift_is_found_and_agrees_with_the_tables(simulation):
    data = simulation.data
    prices = data.prices.copy()
    extra = 2 * data.factors_daily["mkt"].loc["2025-12":].reindex(prices.index).fillna(0)
    prices["AX1"] *= (1 + extra).cumprod()
    market = market_of(data, prices=prices)
    answer = market.changes(end=END, since="2025-11-28")
    own = answer.shifts.loc["AX1"].set_index("loading")
    assert answer.shifts.index[0] == "AX1"
    assert "AX1's" in answer.headline
    for side, end in {"before": "2025-11", "now": END}.items():
        row = market.loadings(end=end, frequency="daily", months=12, universe="current").loc["AX1"]
        assert own.at["beta_forecast", side] == pytest.approx(row["beta_forecast"])
        assert own.at["beta", side] == pytest.approx(row["beta"], abs=0.03)


@pytest.mark.parametrize("end", ["today", "2024-11", "2025-08"])
def test_a_shift_ends_at_the_figure_on_its_stocks_page(market, monkeypatch, end):
    monkeypatch.setattr("loadstone.research.changes.recent._LEAST_T", 0)
    shifts = market.changes(end=end, since="2024-03-07").shifts
    betas = shifts["now"][shifts["loading"] == "beta"]
    table = market.table(frequency="daily", months=12, end=end).stocks
    assert len(betas) > 30
    assert betas.to_dict() == pytest.approx(table["beta"][betas.index].to_dict())


@pytest.mark.parametrize("n_new", [5, 63, 252])
def test_when_nothing_has_changed_few_shifts_pass(n_new):
    random, n_days = np.random.default_rng(n_new), 252 + n_new
    factors = pd.DataFrame(random.standard_t(5, (n_days, 2)))
    returns = pd.DataFrame(random.standard_t(3, (n_days, 2000))).add(factors[0], axis=0)
    days = np.arange(n_days)[None]
    before, after, errors = shift_errors(
        returns, factors, 1.0 * (days < 252), 1.0 * (days >= n_new), 200
    )
    t = (after - before) / errors
    assert t.std() == pytest.approx(1, abs=0.07)
    assert (np.abs(t) >= 3).mean() < 0.004


def test_those_who_joined_and_left_are_named(market, simulation):
    answer, spells = market.changes(since="2024-01-02"), simulation.data.membership
    events = answer.member_changes["event"]
    for event, column in {"joined": "start", "left": "end"}.items():
        expected = set(spells.loc[spells[column] > "2024-01-02", "ticker"])
        assert expected
        assert set(events.index[events == event]) == expected


def test_what_the_data_cannot_give_is_named_and_the_rest_is_shown(simulation):
    answer = market_of(simulation.data, factors_daily=None, membership=None).changes()
    assert answer.factor_moves.empty
    assert answer.sector_moves.empty
    assert answer.n_tested == 66
    said = " ".join(answer.notes)
    assert all(each in said for each in ("daily factors", "risk models", "no history of who"))


@pytest.mark.parametrize("since", ["yesterday", "2026-13-01", "2030-01-01", "1990-01-01"])
def test_a_day_that_cannot_be_used_is_refused(market, since):
    with pytest.raises(InvalidInputError, match="since"):
        market.changes(since=since)
