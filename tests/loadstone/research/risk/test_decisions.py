"""Hedges, benchmarks, comparisons and looking through funds, under one risk model."""

import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from loadstone import Market
from loadstone.display.export import render
from loadstone.errors import InvalidInputError, LoadstoneError
from loadstone.stats.hedging import single_hedges, smallest_trades

BOOK = {"AX1": 5000, "BX1": 3000, "CX1": -1000, "SIMS4": 2000, "cash": 1000}
INSTRUMENTS = "SIMX, SIMEW, SIMS1, SIMS2, SIMS4, SIMS7"


@pytest.fixture(scope="module")
def market(risky):
    return Market(risky)


def traded(book, trades):
    return pd.Series(book).add(trades["value"], fill_value=0)


@pytest.mark.parametrize("seed", range(4))
def test_the_trades_reach_every_target_and_keep_the_capital(market, seed):
    rng = np.random.default_rng(seed)
    tickers = rng.choice(market.loadings().index, 12, replace=False)
    book = dict(zip(tickers, rng.uniform(-4000, 9000, 12).round(), strict=True))
    book |= {"QZQZ": 3000, "cash": 20_000}
    wanted = {"beta": 0, "wml": 0.1, "smb": -0.2}
    before = market.portfolio(book, target=wanted, hedge_with=INSTRUMENTS)
    after = market.portfolio(traded(book, before.trades))
    assert after.forecast_loadings[list(wanted)].to_dict() == pytest.approx(wanted, abs=1e-6)
    assert after.forecast_loadings.tolist() == pytest.approx(
        before.targets["loading_after"].tolist(), abs=1e-6
    )
    assert after.shock_effect == pytest.approx(0, abs=1e-6)
    assert after.volatility_annual == pytest.approx(before.hedged_volatility)
    assert after.capital == pytest.approx(before.capital)


def test_no_other_choice_of_instruments_trades_less():
    rng = np.random.default_rng(0)
    exposures, change = rng.normal(size=(7, 3)), rng.normal(size=3)
    trades = smallest_trades(exposures, change)
    assert trades @ exposures == pytest.approx(change)
    exact = (np.linalg.solve(exposures[list(n)].T, change) for n in combinations(range(7), 3))
    assert np.abs(trades).sum() == pytest.approx(min(np.abs(each).sum() for each in exact))


@pytest.mark.parametrize(
    "typed",
    ["beta=0.5, wml=0", "beta=0,5,wml=0", "Market: .5; momentum 0", "MOM to 0 and beta = +0.5"],
)
def test_targets_are_read_however_they_are_typed(market, typed):
    targets = market.portfolio(BOOK, target=typed, hedge_with=INSTRUMENTS).targets
    assert targets["loading_target"].dropna().to_dict() == {"beta": 0.5, "wml": 0}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "beta=0, wml=0", "hedge_with": "SIMX"}, "one instrument for each target"),
        ({"hedge_with": "STILL"}, "STILL cannot be used in a hedge"),
        ({"target": "rmw=0"}, "no loading called 'rmw'"),
        ({"target": "beta"}, "Cannot read the target"),
        ({"target": "beta=0, market=1"}, "twice"),
        ({"target": "beta=1.2.3"}, "must be a number"),
        ({"target": "beta=0", "target_beta": 1}, "two different targets"),
        ({"benchmark": "SIMX 70%, BOND 40%"}, "up to 100%"),
        ({"benchmark": "SIMX $70"}, "a ticker, or weights"),
        ({"benchmark": "60/40"}, "AGG is not in this data"),
    ],
)
def test_what_cannot_be_done_says_why(market, options, cause):
    with pytest.raises(LoadstoneError, match=cause):
        market.portfolio(BOOK, **options)


def test_a_portfolio_tracks_the_mix_that_it_holds(market):
    answer = market.portfolio("SIMX 60%, BOND 30%", benchmark="simx 60 / bond 30")
    assert answer.benchmark == answer.risk_benchmark == "60% SIMX + 30% BOND + 10% cash"
    assert answer.tracking_error_annual == answer.tracking_error_realised == 0
    assert answer.total_return == pytest.approx(answer.benchmark_return)
    assert answer.active_terms["estimate"].abs().max() == 0
    other = market.portfolio(BOOK, benchmark=answer.benchmark)
    for table in (other.risk_by_factor, other.risk_by_holding):
        assert table["tracking_error_contribution"].sum() == pytest.approx(
            other.tracking_error_annual
        )


def test_funds_are_looked_through_to_their_sectors(market):
    assert market.portfolio("SIMX").sector_weights["active_weight"].abs().max() < 1e-12
    answer = market.portfolio("SIMS4 50%, BOND 20%, QZQZ 10%")
    assert answer.sector_weights.at["Energy", "weight"] == pytest.approx(0.5, abs=0.02)
    classes = {"US stocks": 0.5, "Unclassified": 0.2, "Cash": 0.2, "Not modelled": 0.1}
    assert answer.asset_classes["weight"].to_dict() == pytest.approx(classes)


def test_a_comparison_has_each_ones_own_figures(market, tmp_path):
    (file := tmp_path / "my_account.csv").write_text("ticker,value\nAX1,600\nQZQZ,100\ncash,300")
    subjects = [BOOK, file, "sims4", "SIMX 60%, BOND 40%"]
    both = market.compare(*subjects, shock="-20%")
    assert list(both.side_by_side.index) == ["Portfolio 1", "my account", "SIMS4", subjects[3]]
    for subject, (_, row) in zip(subjects, both.side_by_side.iterrows(), strict=True):
        alone = market.portfolio(subject, shock="-20%")
        for name in ("beta_forecast", "volatility_annual", "shock_low", "total_return"):
            assert row[name] == pytest.approx(getattr(alone, name)), name
    against = market.portfolio(BOOK, benchmark=subjects[3]).tracking_error_annual
    assert both.side_by_side["tracking_error_to_first"].iloc[3] == pytest.approx(against)
    assert both.differences["Cash"].tolist() == pytest.approx([0.2, -0.1, -0.1])
    assert "my account: The figures cover 90.0%" in " ".join(both.notes)


def test_the_trades_between_two_turn_the_first_into_the_second(market):
    both = market.compare(BOOK, "AX1 50%, DX1 20%, QZQZ 5%", names=["Now", "Now"])
    assert list(both.side_by_side.index) == ["Now", "Now (2)"]
    after = traded(BOOK, both.trades)
    assert after[after.abs() > 1e-9].to_dict() == pytest.approx(
        {"AX1": 5000, "DX1": 2000, "QZQZ": 500, "cash": 2500}
    )


def test_a_comparison_names_the_side_that_it_cannot_read(market):
    with pytest.raises(InvalidInputError, match=r"^Theirs: .*in CAD"):
        market.compare(BOOK, "AX1 CAD 500", names=["Mine", "Theirs"])


def test_a_report_advises_no_short_sale_unless_one_was_asked_for(market):
    long_only = {"AX1": 6000, "SIMS4": 4000}
    usual, asked = (
        render(market.portfolio(long_only, **each), "html").decode()
        for each in ({}, {"target_beta": 0})
    )
    assert not re.search("short|hedg", usual, re.IGNORECASE)
    assert usual.count("<svg") == 3
    assert "sell short" in asked


def test_a_stocks_report_has_its_figures_and_no_hedge(market):
    answer = market.stock("AX1")
    page = render(answer, "html").decode()
    assert f"<b>{answer.estimates['beta']:.2f}</b>" in page
    assert (page.count("<svg"), "Selling" in page) == (2, False)


def test_the_workbook_has_the_screens_tables(market):
    answer = market.portfolio(BOOK)
    sheets = pd.read_excel(io.BytesIO(render(answer, "xlsx")), None, engine="openpyxl")
    assert {"asset_classes", "sector_weights", "shocks", "replays", "attribution"} <= sheets.keys()
    assert sheets["trades"]["ticker"].tolist() == ["SIMX", "cash"]
    assert sheets["trades"]["value"].tolist() == pytest.approx(answer.trades["value"].tolist())


def test_a_single_hedge_removes_what_it_says():
    rng = np.random.default_rng(1)
    others = pd.DataFrame(rng.normal(size=(300, 3)), columns=["alike", "opposite", "new"])
    own = 2 * others["alike"] - others["opposite"] + rng.normal(size=300)
    others = others.assign(new=others["new"].iloc[-20:], still=0.0)
    found = single_hedges(own, others, half_life=np.inf, least=100)
    assert list(found.index) == ["alike", "opposite"]
    for name, hedge in found.iterrows():
        assert hedge["hedge_ratio"] == pytest.approx(-np.polyfit(others[name], own, 1)[0])
        left = (own + hedge["hedge_ratio"] * others[name]).std() / own.std()
        assert hedge["risk_removed"] == pytest.approx(1 - left)


def test_a_stocks_best_hedges_are_ranked_and_led_by_its_own_sector(market, risky):
    hedges, sectors = market.stock("AX1").hedges, risky.data.securities["sector"]
    assert hedges["risk_removed"].is_monotonic_decreasing
    assert "AX1" not in hedges.index
    members = hedges.index.intersection(risky.members)
    assert sectors["AX1"] in set(sectors[members])


def test_a_bare_target_is_a_beta_and_the_index_may_be_named(market):
    answer = market.portfolio(BOOK, target="0,5", benchmark="S&P 500 60%, cash 40%")
    assert answer.targets.at["beta", "loading_after"] == pytest.approx(0.5)
    assert answer.benchmark == "60% SIMX + 40% cash"


def test_a_hedge_that_adds_risk_says_so_unless_more_was_the_aim(market):
    def said(**options):
        return market.portfolio({"SIMX": 1000}, **options).readings["hedge"]

    calmest = market.loadings()["beta_forecast"].abs().idxmin()
    assert "a poor hedge" in said(hedge_with=calmest)
    assert "a poor hedge" not in said(target="beta=2")
