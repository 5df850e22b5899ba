"""Real books, and how the portfolio's forecasts would have fared."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import loadstone
from loadstone.data.frequency import DAILY
from loadstone.data.risk_forecasts import forecasts
from loadstone.data.settings import Settings
from loadstone.research.portfolio.held import holdings_at
from loadstone.research.portfolio.outlook import outlook
from loadstone.research.portfolio.shocks import shock_effects
from tests.support.risk import with_the_models_betas

BOOKS = {"one stock": [1.0], "twenty": [0.05] * 20, "ten against ten": [0.1] * 10 + [-0.1] * 10}


@pytest.fixture(scope="module")
def market(reference_folder):
    return loadstone.open(reference_folder)


@pytest.mark.parametrize(
    ("name", "capital"),
    [("long_short.csv", 10e6), ("momentum_book.txt", 40e6), ("no_cash_line.txt", 33e6)],
)
def test_a_hedged_book_loses_nothing_to_the_market(market, reference_data, name, capital):
    before = market.portfolio(reference_data / "misread" / name, target="beta=0, wml=0")
    assert list(before.trades.index) == ["SPY", "MTUM", "cash"]
    book = before.every_line["value"].rename({"CASH": "cash"})
    after = market.portfolio(book.add(before.trades["value"], fill_value=0))
    assert after.forecast_loadings[["beta", "wml"]].abs().max() < 1e-6
    assert abs(after.shock_effect) < 1e-6
    assert [before.capital, after.capital] == pytest.approx([capital] * 2)
    assert 0 < before.total_return < 1


def test_a_target_for_momentum_alone_leaves_beta_where_it_is(market):
    targets = market.portfolio("NVDA 50%, KO 50%", target="momentum=0").targets
    assert targets.at["beta", "loading_after"] == pytest.approx(targets.at["beta", "loading_now"])


def test_real_funds_are_looked_through(market):
    def sectors(fund):
        return market.portfolio(fund).sector_weights

    assert sectors("SPY")["active_weight"].abs().max() < 1e-12
    assert sectors("XLK").at["Information Technology", "weight"] > 0.95
    assert 0.45 < sectors("QQQ").at["Information Technology", "weight"] < 0.65
    assert market.portfolio("SPY 60%, AGG 40%", benchmark="60/40").tracking_error_annual == 0


def test_nvidias_hedges_all_move_with_it(market):
    assert market.stock("NVDA").hedges["correlation"].min() > 0.45


def test_the_shocks_range_holds_four_in_five_falling_months(market):
    dataset, rng, is_inside = market.dataset, np.random.default_rng(0), []
    stored, returns = forecasts(dataset), dataset.monthly_returns.loc["2016-02":]
    funds = ["QQQ", "IWM", "EFA", "EEM", "AGG", "TLT", "HYG", "XLE", "XLK"]
    for month, moves in returns[returns["SPY"] < 0].iterrows():
        end = str(month - 1)
        members = moves[stored.index_weights(stored.day(end)).index].dropna().index
        held = holdings_at(dataset, pd.Series(1.0, funds), None, end)
        for _ in range(8):
            for weights, among in (
                ([0.05] * 20, members),
                ([0.2] * 5, members),
                ([0.1] * 10 + [-0.1] * 10, members),
                (rng.dirichlet([1] * 4), funds),
            ):
                book = pd.Series(weights, rng.choice(among, len(weights), replace=False))
                outcome = shock_effects(replace(held, weights=book), f"{moves['SPY']:.3%}")
                miss = moves[book.index] @ book - outcome.by_factor["effect"].sum()
                is_inside.append(abs(miss) < outcome.margin)
    print(f"{np.mean(is_inside):.1%} of {len(is_inside)} outcomes")
    assert 0.76 < np.mean(is_inside) < 0.85


def test_a_portfolio_of_one_stock_has_that_stocks_forecast_beta(market):
    alone, own = market.portfolio("KO"), market.stock("KO").estimates["beta_forecast"]
    assert alone.beta_forecast == pytest.approx(own)
    assert [own, alone.shock_effect] == pytest.approx([-0.10, 0.010], abs=0.005)


def test_the_stocks_own_betas_forecast_better_than_the_models_at_little_cost(market):
    dataset, rng, rows = market.dataset, np.random.default_rng(0), []
    returns, stored = dataset.daily_returns, forecasts(dataset)
    for day in stored.days[stored.days <= returns.index[-253]]:
        year = returns[returns.index > day].iloc[:252]
        year, spy = year[stored.index_weights(day).index].dropna(axis=1), year["SPY"]
        later, end = loadstone.regress(year, spy).coefficients["SPY"], f"{day:%Y-%m}"
        both = {"own": holdings_at(dataset, later, None, end)}
        both["model"] = with_the_models_betas(dataset, later, end)
        for kind, weights in BOOKS.items():
            book = np.pad(weights, (0, len(later) - len(weights)))
            books = np.array([rng.permutation(book) for _ in range(100)])
            realised = ((year.iloc[:21].to_numpy() @ books.T) ** 2).mean(axis=0) * 252
            for source, held in both.items():
                with_spy = held.coverage.covariances(held.alone("SPY"))
                miss = books @ (with_spy[later.index] / with_spy["SPY"] - later)
                z = realised / [held.volatility(pd.Series(w, later.index)) ** 2 for w in books]
                rows.append((source, kind, (miss**2).mean(), (z - np.log(z) - 1).mean()))
    scores = pd.DataFrame(rows, columns=["betas", "book", "rmse", "loss"])
    scores = scores.groupby(["betas", "book"]).mean() ** [0.5, 1]
    print(end, scores.unstack("betas").round(3))
    assert (scores.loc["own"] / scores.loc["model"] < [0.95, 1.04]).all(axis=None)


def test_forecast_loadings_beat_the_windows_over_the_next_quarter(market):
    dataset, rng, tilts, errors = (
        market.dataset,
        np.random.default_rng(0),
        ["smb", "hml", "wml"],
        [],
    )
    factors = dataset.factors(DAILY)[["mkt", *tilts]]
    for end in pd.period_range("2017-06", "2025-06", freq="M")[::6]:
        past = market.loadings(end=str(end))
        past = past[past.index.isin(dataset.priced)]
        ahead = outlook(dataset, pd.Series(1.0, past.index), None, Settings(end=str(end))).loadings
        quarter = factors[factors.index > end.end_time].iloc[:63]
        returns = dataset.daily_returns.loc[quarter.index, past.index]
        later = loadstone.regress(returns, quarter, min_obs=50).coefficients[tilts].dropna()
        book = [0.1] * 10 + [-0.1] * 10 + [0] * (len(later) - 20)
        books = np.array([rng.permutation(book) for _ in range(200)])
        misses = (books @ (each.loc[later.index, tilts] - later) for each in (ahead, past))
        errors.append([(each**2).mean() for each in misses])
    forecast, window = np.sqrt(np.mean(errors, axis=0))
    print(f"RMSE of {tilts}: forecast {forecast.round(2)}, window {window.round(2)}")
    assert (forecast < 0.95 * window).all()
