import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from loadstone import Market
from loadstone.errors import InvalidInputError, MissingDataError, UnknownTickerError
from loadstone.store.market_data import FALSE_MOVE, LARGE_MOVE, STALE_TRADING, no_events
from tests.support.markets import market_of


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


def alpha_of(returns, market):
    factors = market.factor_returns().tail(60)
    fit = sm.OLS(returns[factors.index] - factors.pop("rf"), sm.add_constant(factors)).fit()
    return 12 * fit.params["const"]


def events(*rows):
    table = pd.DataFrame(rows, columns=["ticker", "date", "end", "kind"])
    return table.assign(action="", detail="").astype(no_events().dtypes)


def test_point_in_time_alpha_is_that_of_the_members_as_each_month_began(market, simulation):
    returns, spells = market.returns(), simulation.data.membership

    def held_return(month):
        first = month.start_time
        held = spells["ticker"][(spells["start"] <= first) & ~(spells["end"] <= first)]
        return returns.loc[month, held].mean()

    summary = market.summary()
    then = pd.Series({month: held_return(month) for month in returns.index})
    today = returns[market.dataset.members].mean(axis=1)
    assert summary.alpha_annual_point_in_time == pytest.approx(alpha_of(then, market))
    assert summary.alpha_annual_current_members == pytest.approx(alpha_of(today, market))
    assert summary.alpha_annual_point_in_time == pytest.approx(
        summary.alpha_annual_equal_weight_fund, abs=0.0075
    )
    assert summary.sectors["n_stocks"].sum() == summary.n_stocks


def test_alpha_since_joining_counts_todays_members_from_their_first_whole_month(market, simulation):
    returns, spells = market.returns()[market.dataset.members], simulation.data.membership
    for spell in spells[spells["end"].isna()].itertuples():
        returns.loc[returns.index.start_time < spell.start, spell.ticker] = np.nan
    summary = market.summary()
    assert summary.alpha_annual_since_joining == pytest.approx(
        alpha_of(returns.mean(axis=1), market)
    )
    assert summary.alpha_annual_since_joining != pytest.approx(summary.alpha_annual_current_members)


def test_coverage_counts_members_without_prices(simulation):
    spells = simulation.data.membership
    lost = spells.iloc[:1].assign(ticker="GONE")
    before = market_of(simulation.data).summary().coverage
    after = market_of(simulation.data, membership=pd.concat([spells, lost])).summary().coverage
    assert after == pytest.approx(before * 66 / 67)


@pytest.mark.parametrize("errors", ["ols", "hc3", "newey-west"])
@pytest.mark.parametrize("correction", ["bh", "romano-wolf"])
def test_the_screen_finds_a_planted_alpha_and_says_what_it_takes(simulation, errors, correction):
    prices = simulation.data.prices
    drift = np.exp(np.arange(len(prices)) * 0.9 / 252)
    market = market_of(simulation.data, prices=prices.assign(AX1=prices["AX1"] * drift))
    screen = market.alpha(correction=correction, errors=errors)
    stocks = screen.stocks
    assert stocks.loc["AX1", "discovery"]
    sizes = stocks["alpha_t"].abs()
    if errors == "newey-west":
        sizes = np.minimum(sizes, market.loadings()["alpha_t"].abs()[sizes.index])
    assert stocks["discovery"][sizes > 1.01 * screen.t_needed].all()
    assert not stocks["discovery"][stocks["alpha_t"].abs() < 2.5].any()
    assert 3 < screen.t_needed < 5.5
    assert screen.n_luck_low <= screen.n_expected <= screen.n_luck_high


def test_capm_alpha_splits_exactly_even_with_gaps(market):
    stocks = market.alpha(model="ff6", months=96).stocks
    assert stocks["n_obs"].nunique() > 1
    parts = stocks.filter(like="alpha_from_").sum(axis=1) + stocks["alpha_annual"]
    assert_allclose(parts, stocks["alpha_capm"], atol=1e-12)


def test_industries_mix_sectors_and_sub_industries(market):
    table = market.loadings()
    groups = market.industries("hml", ["energy", "Semiconductors"]).groups
    assert groups.index.tolist() == ["Energy", "Semiconductors"]
    semiconductors = table["hml"][table["industry"] == "Semiconductors"]
    assert groups.loc["Semiconductors", ["n_stocks", "hml", "highest"]].tolist() == pytest.approx(
        [len(semiconductors), semiconductors.mean(), semiconductors.max()]
    )
    with pytest.raises(InvalidInputError, match="No modelled stock is in 'Alchemy'"):
        market.industries(group="Alchemy")


def test_a_stocks_parts_add_up(market):
    stock = market.stock("ax1")
    growth = (1 + market.returns()["AX1"].loc["2021-06":"2026-05"]).prod()
    assert stock.return_split.sum() == pytest.approx(growth - 1, abs=1e-12)
    assert stock.r2_shares.sum() == pytest.approx(stock.estimates["r2"])
    inputs = stock.inputs
    refit = sm.OLS(inputs["excess_return"], sm.add_constant(inputs.loc[:, "mkt_rf":])).fit()
    assert_allclose(stock.terms.loc["beta", ["low", "high"]], refit.conf_int().loc["mkt_rf"])
    recent = market.loadings(months=36).loc["AX1", ["beta", "smb", "hml", "wml"]]
    assert_allclose(market.history(stock.ticker, months=36).path.iloc[-1, :4], recent.astype(float))
    table = market.loadings()
    peers = table["beta"][table["sector"] == table.at["AX1", "sector"]].drop("AX1")
    assert stock.sector_place.loc["beta"].tolist()[1:] == pytest.approx(
        [peers.median(), (peers < table.at["AX1", "beta"]).mean()]
    )


def test_other_sites_betas_follow_their_recipes(market, simulation):
    prices, betas = simulation.data.prices[["SIMX", "AX1"]], market.stock("AX1").betas["beta"]
    monthly = prices.resample("ME").last().pct_change().tail(60)
    weekly = prices.loc[:"2026-06-26"].resample("W-FRI").last().pct_change().tail(104)
    assert betas["As on Yahoo"] == pytest.approx(np.polyfit(*monthly.to_numpy().T, 1)[0])
    raw = np.polyfit(*weekly.to_numpy().T, 1)[0]
    assert betas["As on Bloomberg"] == pytest.approx(2 / 3 * raw + 1 / 3)


def test_recorded_events_change_only_what_they_should(simulation):
    prices = simulation.data.prices.copy()
    prices.loc["2024-05-14":, "AX1"] *= 1.7
    prices.loc["2024-05-07":"2024-05-09", "CX1"] = prices.loc["2024-05-06", "CX1"]
    recorded = events(
        ("AX1", "2024-05-14", None, LARGE_MOVE),
        ("BX1", "2024-05-14", None, FALSE_MOVE),
        ("CX1", "2024-05-01", "2024-05-31", STALE_TRADING),
    )
    market = market_of(simulation.data, prices=prices, events=recorded)
    tickers, daily = ["AX1", "BX1", "CX1", "DX1"], market.loadings(frequency="daily")
    assert market.loadings().loc[tickers, "n_obs"].tolist() == [60, 59, 60, 60]
    assert (daily.loc["DX1", "n_obs"] - daily.loc[tickers, "n_obs"]).tolist() == [0, 1, 4, 0]
    assert daily.loc[["AX1", "CX1"], "flag"].tolist() == [LARGE_MOVE, STALE_TRADING]
    alphas = market.stock("AX1").sensitivity["alpha_annual"]
    assert alphas["Without its moves over 50%"] < alphas["As fitted"] - 0.05


def test_funds_have_a_page_but_stay_out_of_the_cross_section(market):
    assert market.stock("SIMX").estimates["r2"] > 0.8
    assert "SIMX" not in market.loadings().index
    with pytest.raises(UnknownTickerError, match="NOPE is not in this data"):
        market.stock("nope")


def test_prices_start_together_at_100(dataset):
    indexed = Market(dataset).prices("AX1", ["BX1"], years=1, end="2024-06").prices
    assert indexed.iloc[0].to_dict() == pytest.approx({"AX1": 100, "SIMX": 100, "BX1": 100})
    assert indexed.index[-1] == pd.Timestamp("2024-06-28")
    with pytest.raises(InvalidInputError, match="up to 5"):
        Market(dataset).prices("AX1", ["BX1"] * 6)


def test_factor_performance(market):
    market_factor = market.factor_returns()["beta"].tail(60)
    wealth = np.r_[1, (1 + market_factor).cumprod()]
    row = market.factors().performance.loc["Market"]
    assert row["return_annual"] == pytest.approx(12 * market_factor.mean())
    assert row["max_drawdown"] == pytest.approx((wealth / np.maximum.accumulate(wealth)).min() - 1)


def test_beta_pays_where_capm_holds(market):
    answer = market.premia(model="capm")
    portfolios = answer.beta_portfolios
    assert portfolios["prior_beta"].is_monotonic_increasing
    # Sorting on estimates overstates the spread, which only prior betas show.
    assert 0.3 < np.ptp(portfolios["later_beta"]) < np.ptp(portfolios["prior_beta"])
    premium = answer.premia.loc["Market"]
    assert abs(premium["premium_annual"] - answer.market_premium) < 2.5 * premium["premium_se"]


def test_daily_estimators_win_the_backtest_and_short_data_is_told_so(market, simulation):
    rmse = market.backtest_beta().scores["rmse"]
    assert rmse["The forecast"] < 0.7 * rmse["60-month OLS"]
    with pytest.raises(MissingDataError, match="seven years"):
        market_of(simulation.data, prices=simulation.data.prices.loc["2022":]).backtest_beta()


@pytest.mark.parametrize(
    ("options", "is_calibrated"),
    [
        ({}, False),
        ({"errors": "hc3", "months": 84}, False),
        ({"errors": "newey-west"}, True),
        ({"frequency": "daily"}, True),
        ({"months": 36}, True),
        ({"end": "2020-06"}, True),
    ],
)
def test_the_bootstrap_takes_over_where_students_t_over_rejects(market, options, is_calibrated):
    screen = market.alpha(**options)
    plain = multipletests(screen.stocks["alpha_p"], method="fdr_bh")[1]
    assert screen.is_calibrated == is_calibrated != np.allclose(screen.stocks["alpha_q"], plain)
