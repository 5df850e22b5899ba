"""The research kit's tables: who was a member, their returns, and their loadings through time."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from loadstone import Market
from loadstone.data.settings import Settings
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.research.index.panel import rolling_panel
from tests.support.markets import market_of


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


def assert_month_is_the_table(market, history, month, **options):
    table = market.loadings(end=str(month), universe="then", **options)
    assert_frame_equal(history.loc[month], table[history.columns].sort_index(), rtol=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "ff6", "months": 30},
        {"model": "capm", "frequency": "weekly", "months": 24},
        {"frequency": "daily", "months": 6},
    ],
    ids=str,
)
def test_a_month_of_the_history_is_that_months_table(market, options):
    history = market.loadings_history(**options)
    months = history.index.unique("month")
    assert ("beta_se" in history) == ("frequency" not in options)
    for month in [months[0], months[1], *months[9::17], months[-1]]:
        assert_month_is_the_table(market, history, month, **options)
    with pytest.raises((MissingDataError, InvalidInputError)):
        market.loadings(end=str(months[0] - 1), **options)


def test_a_price_that_stops_moving_loses_its_estimate_as_in_the_table(simulation):
    prices = simulation.data.prices.copy()
    prices.loc["2021":, "AX1"] = 50.0
    market = market_of(simulation.data, prices=prices)
    history = market.loadings_history(months=24)
    assert history.xs("AX1", level="ticker").index[-1] == pd.Period("2022-12")
    for month in ("2022-12", "2023-01"):
        assert_month_is_the_table(market, history, pd.Period(month), months=24)


def test_an_end_month_only_cuts_the_history_short(market):
    whole, cut = market.loadings_history(), market.loadings_history(end="2023-06")
    assert_frame_equal(cut, whole.loc[: pd.Period("2023-06")], rtol=1e-7)
    assert (cut.attrs["end"], cut.attrs["universe"]) == ("2023-06", "then")
    with pytest.raises(InvalidInputError, match="does not use the 'errors' option"):
        market.loadings_history(errors="hc3")


def test_the_last_months_alone_are_those_of_the_whole(dataset):
    whole, last = (rolling_panel(dataset, Settings(), n_months=n)["hml"] for n in (1200, 7))
    assert_frame_equal(last.dropna(how="all"), whole.tail(7), rtol=1e-7)


def test_volatility_is_that_of_the_windows_excess_returns(market, dataset):
    excess = market.returns()["AX1"] - market.factor_returns()["rf"]
    found = rolling_panel(dataset, Settings(), pd.Index(["AX1"]))["volatility"]["AX1"].dropna()
    expected = excess.rolling(60, min_periods=24).std() * 12**0.5
    np.testing.assert_allclose(found, expected[found.index])


@pytest.mark.parametrize("frequency", ["monthly", "weekly", "daily"])
def test_returns_of_the_time_have_no_funds_and_nobody_early_or_late(market, simulation, frequency):
    spells = simulation.data.membership.set_index("ticker")
    then, every = market.returns(frequency, "then"), market.returns(frequency)
    assert set(then) == set(spells.index) < set(every)
    begins = {
        "monthly": lambda index: index.to_timestamp(),
        "weekly": lambda index: index.to_period("W-SUN").to_timestamp(),
        "daily": lambda index: index,
    }[frequency](then.index)
    for ticker, spell in spells.iterrows():
        is_in = (begins >= spell["start"]) & ~(begins >= spell["end"])
        assert then[ticker].equals(every[ticker].where(is_in))


def test_membership_is_where_returns_of_the_time_may_be(market):
    held = market.membership()
    assert set(held.iloc[1:].sum(axis=1)) == {66}
    assert_frame_equal(market.returns(universe="then"), market.returns()[held.columns].where(held))


def test_data_with_no_history_of_members_says_so(simulation):
    market = market_of(simulation.data, membership=None)
    for ask in (market.membership, lambda: market.returns(universe="then")):
        with pytest.raises(MissingDataError, match="no history of index membership"):
            ask()
    assert market.loadings_history().attrs["universe"] == "current"
    assert set(market.returns(universe="current")) == set(market.dataset.members)
