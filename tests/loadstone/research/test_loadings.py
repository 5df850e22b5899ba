import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from statsmodels.stats.multitest import multipletests

import loadstone
from loadstone import Market
from loadstone.display.export import render
from loadstone.errors import InvalidInputError, MissingDataError
from tests.support.markets import market_of
from tests.support.oracle import statsmodels_row


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


@pytest.mark.parametrize(
    ("model", "months", "end", "frequency", "errors"),
    [
        ("capm", 60, "2026-05", "monthly", "ols"),
        ("ff3", 36, "2023-02", "monthly", "hc3"),
        ("carhart", 60, "2026-05", "monthly", "newey-west"),
        ("ff5", 84, "2025-12", "monthly", "ols"),
        ("ff6", 12, "2024-06", "daily", "hc3"),
        ("carhart", 24, "2026-05", "daily", "newey-west"),
    ],
)
def test_matches_statsmodels(market, simulation, model, months, end, frequency, errors):
    table = market.loadings(model, months, end=end, frequency=frequency, errors=errors)
    start = str(pd.Period(end) - months + 1)
    for ticker in [*table.index[:3], table["n_obs"].idxmin()]:
        expected = statsmodels_row(simulation.data, ticker, model, start, end, frequency, errors)
        assert_allclose(table.loc[ticker, expected.index].astype(float), expected, rtol=1e-8)


def test_recovers_the_simulated_loadings(market, simulation):
    table = market.loadings(frequency="daily")
    for name in ("beta", "smb", "hml", "wml"):
        misses = (table[name] - simulation.truth[name]) / table[f"{name}_se"]
        assert misses.std() == pytest.approx(1, abs=0.3)


def test_every_member_is_modelled_or_has_a_reason(simulation):
    prices = simulation.data.prices.drop(columns="AX1")
    prices.iloc[:-300, prices.columns.get_loc("BX1")] = np.nan
    prices["CX1"] = 10.0
    answer = market_of(simulation.data, prices=prices).table()
    assert len(answer.stocks) + len(answer.excluded) == 66
    reasons = answer.excluded["reason"]
    assert reasons["AX1"] == "no prices"
    assert reasons["BX1"].startswith("too little history: 13 of the 24")
    assert reasons["CX1"] == "its returns never vary"


def test_a_stock_that_is_the_market_levered_has_that_beta_and_no_alpha(simulation):
    data = simulation.data
    factors = data.factors_monthly
    growth = (1 + factors["rf"] + 1.5 * factors["mkt"]).cumprod()
    prices = data.prices.assign(AX1=growth.reindex(data.prices.index.to_period("M")).to_numpy())
    row = market_of(data, prices=prices).loadings().loc["AX1"]
    assert row[["beta", "smb", "alpha_annual"]].tolist() == pytest.approx([1.5, 0, 0], abs=1e-10)


def test_a_missing_month_leaves_two_gaps_and_an_unfinished_month_no_return(simulation):
    prices = simulation.data.prices.loc[:"2026-05-20"].copy()
    prices.loc["2024-03-20":"2024-03-31", "AX1"] = np.nan
    prices.loc["2024-03-28", "BX1"] = np.nan
    prices.loc["2025-01-07", "BX1"] = np.nan
    market = market_of(simulation.data, prices=prices)
    table = market.table()
    assert table.about["end"] == "2026-04"
    assert table.stocks.loc[["AX1", "BX1"], "n_obs"].tolist() == [58, 60]
    assert market.returns("daily").loc["2025-01-07":"2025-01-08", "BX1"].isna().all()


def test_q_values_cover_the_universe_whatever_the_filter(market):
    whole = market.loadings()
    assert_allclose(whole["alpha_q"], multipletests(whole["alpha_p"], method="fdr_bh")[1])
    chosen = market.table(["beta<0.9", "sector=energy", "sector=Utilities", "r2>=5%"]).stocks
    wanted = (whole["beta"] < 0.9) & whole["sector"].isin(["Energy", "Utilities"])
    assert_frame_equal(chosen, whole[wanted & (whole["r2"] >= 0.05)])
    assert len(chosen)


def test_a_past_date_defaults_to_the_members_of_the_time(market, simulation):
    spells, day = simulation.data.membership, pd.Timestamp("2022-06-30")
    members = set(spells["ticker"][(spells["start"] <= day) & ~(spells["end"] <= day)])
    then = market.table(end="2022-06")
    assert {*then.stocks.index, *then.excluded.index} == members != set(market.dataset.members)
    today = market.table(end="2022-06", universe="current")
    assert {*today.stocks.index, *today.excluded.index} == set(market.dataset.members)


@pytest.mark.parametrize("frequency", ["monthly", "daily"])
def test_later_prices_change_nothing_reported_for_a_date(market, simulation, frequency):
    prices = simulation.data.prices.copy()
    later = prices.loc["2025-01-01":]
    prices.loc["2025-01-01":] = later * np.random.default_rng(0).uniform(0.7, 1.3, later.shape)
    changed, options = (
        market_of(simulation.data, prices=prices),
        {"end": "2024-12", "frequency": frequency},
    )
    for question in ("table", "summary", "alpha", "industries"):
        before, after = (getattr(each, question)(**options) for each in (market, changed))
        assert (before.headline, before.notes) == (after.headline, after.notes)
        for name, table in before.tables().items():
            assert_frame_equal(table, after.tables()[name])
    before, after = (each.stock("AX1", **options) for each in (market, changed))
    for name in before.tables():
        assert render(before, "csv", name) == render(after, "csv", name)
    before, after = (each.history("AX1", "weighted", **options) for each in (market, changed))
    assert_frame_equal(before.path, after.path)


def test_joiners_get_an_alpha_from_their_time_as_members(market, simulation):
    table = market.loadings(months=96).dropna(subset="alpha_since_joining")
    ticker, row = next(table.iterrows())
    first = str((row["joined"] - pd.Timedelta(days=1)).to_period("M") + 1)
    expected = statsmodels_row(simulation.data, ticker, "carhart", first, "2026-05")
    assert row["alpha_since_joining"] == pytest.approx(expected["alpha_annual"])


def test_changing_a_returned_table_changes_no_later_answer(market):
    table = market.loadings()
    table["beta"] = 0.0
    assert market.loadings()["beta"].median() > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "apt"}, "choose from capm, ff3, carhart, ff5, ff6"),
        ({"months": 12}, "from 24 to 1200"),
        ({"months": "1e9"}, "whole number"),
        ({"end": "June"}, "YYYY-MM"),
        ({"end": "2017-01"}, "from 2017-07 to 2026-05"),
        ({"where": ["beta~1"]}, "like beta<0.8"),
        ({"where": ["beta<low"]}, "with a number"),
        ({"where": ["height>1"]}, "Unknown column"),
    ],
)
def test_nonsense_is_refused_in_a_sentence(market, options, message):
    with pytest.raises(InvalidInputError, match=message):
        market.table(**options)


def test_missing_optional_data_is_named_and_the_rest_works(simulation):
    data = simulation.data
    bare = market_of(
        data,
        prices=data.prices.drop(columns=["SIMX", "SIMEW"]),
        factors_monthly=data.factors_monthly.drop(columns=["smb5", "rmw", "cma"]),
        factors_daily=None,
        membership=None,
    )
    assert bare.loadings()["beta_forecast"].isna().all()
    assert "no history of membership" in bare.summary().notes[0]
    assert bare.stock("AX1").betas["beta"].isna().sum() == 3
    for options, missing in [
        ({"model": "ff5"}, "5_Factors"),
        ({"frequency": "daily"}, "daily factors"),
        ({"universe": "then"}, "membership"),
        ({"end": "2018-01"}, "No stock can be modelled"),
    ]:
        with pytest.raises(MissingDataError, match=missing):
            bare.table(**options)


def test_the_published_table_is_the_one_that_fitting_gives(data_folder):
    market = loadstone.open(data_folder)
    published, fitted = market.table(), market.table(errors="ols")
    assert (published.headline, published.about) == (fitted.headline, fitted.about)
    # The last digits of a matrix product depend on how many threads share it.
    for name in ("stocks", "excluded"):
        assert_frame_equal(getattr(published, name), getattr(fitted, name), rtol=1e-11)
