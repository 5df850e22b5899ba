import numpy as np
import pandas as pd
import pytest

from loadstone import Market
from loadstone.errors import MissingDataError
from loadstone.stats.flips import random_flips
from loadstone.stats.luck import null_t_stats
from loadstone.stats.regression import regress
from loadstone.stats.risk.macro import fit_sensitivities, margins, screened
from tests.support.markets import market_of


def test_each_row_is_that_stocks_own_sensitivity(dataset):
    market = Market(dataset)
    screen = market.macro_screen("oil")
    assert screen.stocks["effect"].is_monotonic_decreasing
    assert {*screen.stocks.index, *screen.excluded.index} == set(dataset.members)
    columns = ["effect", "effect_low", "effect_high"]
    for ticker in screen.stocks.index[[0, -1]]:
        own = market.macro(ticker).sensitivities.set_index("factor").loc["Oil", columns]
        assert screen.stocks.loc[ticker, columns].tolist() == pytest.approx(own.tolist())
    excludes_zero = screen.stocks["effect_low"] * screen.stocks["effect_high"] > 0
    assert excludes_zero.sum() == screen.n_significant


def test_it_finds_the_stock_that_follows_oil_and_no_other(simulation):
    data = simulation.data
    oil = data.macro["MCOILWTICO"].reindex(data.prices.index, method="ffill")
    market = market_of(data, prices=data.prices.assign(BX1=data.prices["BX1"] * oil**1.5))
    stocks = market.macro_screen("oil").stocks
    assert list(stocks.index[stocks["discovery"]]) == ["BX1"] == list(stocks.index[:1])


def test_a_surprise_that_the_data_lacks_is_named(simulation):
    market = market_of(simulation.data, macro=simulation.data.macro.drop(columns="MCOILWTICO"))
    with pytest.raises(MissingDataError, match="series for oil: choose from growth"):
        market.macro_screen("oil")


def test_the_draws_for_a_loading_are_refits_without_it():
    random = np.random.default_rng(0)
    factors = pd.DataFrame(random.normal(size=(40, 2)), columns=["a", "b"])
    returns, flips = pd.DataFrame(random.normal(size=(40, 3))), random_flips(40)
    signs = flips.sums(np.eye(40)).T[:4]
    without = regress(returns, factors[["a"]])
    scaled = without.residuals / np.sqrt(1 - without.batch.leverage())
    refits = [regress(scaled * each[:, None], factors).t_stats["b"] for each in signs]
    np.testing.assert_allclose(
        null_t_stats(regress(returns, factors), flips, "b")[0][:4], refits, atol=1e-4
    )


def stormy_fits(n_markets, is_averaged):
    """Of markets in which storms are all there is: no stock has any sensitivity."""
    random = np.random.default_rng(0)
    for _ in range(n_markets):
        storm = np.exp(random.normal(0, 0.5, (61, 1)))
        surprises = random.normal(size=(61, 6)) * storm
        returns = (0.7 * random.normal(size=(61, 1)) + random.normal(size=(61, 100))) * storm
        # A quarter of autocorrelation, as changes in averages have.
        both = (each[1:] + 0.268 * is_averaged * each[:-1] for each in (returns, surprises))
        returns, surprises = map(pd.DataFrame, both)
        yield fit_sensitivities(returns, surprises.add_prefix("s"), 24)


@pytest.mark.parametrize("is_averaged", [False, True])
def test_intervals_hold_the_truth_19_times_in_20_through_storms(is_averaged):
    is_inside = [
        [
            fit.coefficients["s0"].abs() < margins(each, is_averaged)["s0"]
            for each in (fit, fit.classical())
        ]
        for fit in stormy_fits(200, is_averaged)
    ]
    ours, classical = np.mean(is_inside, axis=(0, 2))
    assert ours == pytest.approx(0.95, abs=0.015)
    assert classical < 0.88


@pytest.mark.parametrize("is_averaged", [False, True])
def test_stormy_markets_with_no_sensitivity_seldom_give_a_find(is_averaged):
    tested = (screened(fit, "s0", is_averaged, 0.05)[0] for fit in stormy_fits(200, is_averaged))
    assert np.mean([each["q"].min() <= 0.05 for each in tested]) < 0.08
