"""Rolling loadings of stocks and groups, and prices on a common scale."""

import numpy as np
import pytest

from loadstone.errors import InvalidInputError, MissingDataError
from tests.support.markets import market_of
from tests.support.oracle import statsmodels_row

SETTINGS = [
    {},
    {"months": 36, "model": "ff5", "end": "2023-05"},
    {"frequency": "weekly", "months": 24},
    {"frequency": "daily", "months": 6, "model": "capm", "end": "today"},
]


@pytest.fixture(scope="module")
def market(simulation):
    return market_of(simulation.data, prices=simulation.data.prices.loc[:"2026-06-10"])


@pytest.mark.parametrize("settings", SETTINGS)
def test_each_line_ends_at_its_own_headline(market, settings):
    table = market.loadings(**settings)
    ticker, other = table.index[[0, 5]]
    answer = market.history(ticker, vs=[other, "industry", "Sector"], **settings)
    own = table.loc[ticker]
    assert answer.compared.iloc[-1].to_dict() == pytest.approx(
        {
            ticker: own["beta"],
            other: table.at[other, "beta"],
            own["industry"]: table["beta"][table["industry"] == own["industry"]].mean(),
            own["sector"]: table["beta"][table["sector"] == own["sector"]].mean(),
        }
    )


def test_a_rolling_line_has_no_point_while_the_price_stood_still(simulation):
    prices = simulation.data.prices.copy()
    prices.loc[:"2022-12", "AX1"] = prices.loc["2023-01", "AX1"].iloc[0]
    path = market_of(simulation.data, prices=prices).history("AX1", months=24).path
    assert str(path.index[0]) == "2023-01"


@pytest.mark.parametrize("frequency", ["weekly", "daily"])
def test_the_interval_reaches_today_too(market, frequency):
    asked = {"frequency": frequency, "months": 12, "end": "today"}
    beta = market.stock("AX1", errors="ols", **asked).terms.loc["beta"]
    margin = market.history("AX1", **asked).path["beta_margin"].iloc[-1]
    assert margin == pytest.approx(beta["high"] - beta["estimate"])


def test_a_fund_has_no_sector_to_compare_with(market):
    with pytest.raises(MissingDataError, match="no sector for SIMX"):
        market.history("SIMX", vs="sector")


def test_an_earlier_point_is_the_fit_of_its_own_window(market, simulation):
    answer = market.history("AX1", factor="hml", vs="SIMS3", months=36)
    for ticker in ("AX1", "SIMS3"):
        expected = statsmodels_row(simulation.data, ticker, "carhart", "2020-07", "2023-06")
        assert answer.compared.at["2023-06", ticker] == pytest.approx(expected["hml"])


@pytest.mark.parametrize("path", ["rolling", "expanding", "weighted"])
def test_one_with_too_few_returns_is_named_and_not_drawn(simulation, path):
    prices = simulation.data.prices.copy()
    prices.loc[:"2025-12", "BX1"] = np.nan
    answer = market_of(simulation.data, prices=prices).history("AX1", path, vs=["BX1", "CX1"])
    assert list(answer.compared) == ["AX1", "CX1"]
    assert answer.notes == ("These months have too few returns for BX1.",)


@pytest.mark.parametrize("weights", ["equal", "cap"])
def test_a_groups_past_is_what_the_explorer_showed_then(market, weights):
    trends = market.trends(factor="smb", weights=weights).trends
    for end in ("2020-03", "2023-11", None):
        then = market.industries(factor="smb", weights=weights, end=end).groups["smb"]
        assert trends.loc[end or "2026-05"].to_dict() == pytest.approx(then.to_dict())


def test_cap_weights_are_the_market_values_at_the_windows_end(market, simulation):
    caps = simulation.data.market_caps
    caps = caps[caps["date"].dt.to_period("M") == "2026-05"].set_index("ticker")["market_cap"]
    answer = market.industries(group="Energy", weights="cap")
    expected = np.average(answer.members["beta"], weights=caps[answer.members.index])
    assert answer.groups.at["Energy", "beta"] == pytest.approx(expected)


def test_cap_weights_are_refused_for_alpha_and_without_market_values(market, simulation):
    assert "alpha_annual" not in market.industries(weights="cap").groups
    with pytest.raises(InvalidInputError, match="flatter"):
        market.industries(factor="alpha", weights="cap")
    with pytest.raises(MissingDataError, match="no market values"):
        market_of(simulation.data, market_caps=None).industries(weights="cap")


def test_prices_reach_back_and_say_who_shortened_them_or_has_none(simulation):
    prices = simulation.data.prices.copy()
    prices.loc[:"2023", "BX1"] = prices.loc["2020":, "CX1"] = np.nan
    market = market_of(simulation.data, prices=prices)
    whole = market.prices("AX1", years=100)
    assert (whole.prices.index[0], whole.notes) == (prices.index[0], ())
    answer = market.prices("AX1", vs=["BX1", "CX1"], years=100)
    assert list(answer.prices) == ["AX1", "SIMX", "BX1"]
    assert answer.notes == (
        "It starts on 2024-01-02, when the prices of BX1 begin.",
        "There are no prices for CX1 on these days.",
    )


@pytest.mark.parametrize("question", ["history", "prices"])
def test_six_others_are_too_many(market, question):
    with pytest.raises(InvalidInputError, match="up to 5"):
        getattr(market, question)("AX1", vs=list(market.loadings().index[1:7]))
