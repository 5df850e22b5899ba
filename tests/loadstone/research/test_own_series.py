"""A user's series beside the market: what it is, what is false in it, and weekly fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import loadstone
from loadstone import Market
from loadstone.data import weeks
from loadstone.errors import LoadstoneError, MissingDataError
from loadstone.readers.history import read_history
from loadstone.readers.options import AmbiguousFileError
from loadstone.research.own_series import checked
from loadstone.store.calendar import sessions

RULES = {"daily": "B", "weekly": "W-FRI", "monthly": "ME"}
every_frequency = pytest.mark.parametrize("frequency", RULES)


@pytest.fixture(scope="module")
def market(dataset):
    return Market(dataset)


@pytest.fixture(scope="module")
def prices(simulation):
    """A fund that follows the market closely."""
    total = simulation.data.factors_daily.eval("mkt + rf").loc["2020-12-31":"2025-12-31"]
    noise = np.random.default_rng(3).normal(0, 0.002, len(total))
    return (100 * (1 + total + noise).cumprod()).rename("Adj Close")


def every(frequency, prices):
    return prices.resample(RULES[frequency]).last().dropna()


def figures(answer):
    return answer.estimates[["n_obs", "alpha_annual", "beta"]].astype(float).to_dict()


@every_frequency
def test_excess_returns_lose_the_risk_free_rate_only_once(market, prices, frequency):
    returns = every(frequency, prices).pct_change().dropna().rename("Return")
    bills = market.factor_returns(frequency=frequency)["rf"]
    rates = bills.reindex(returns.index.to_period("M") if frequency == "monthly" else returns.index)
    excess = (returns - rates.to_numpy()).rename("Excess return")
    right, found = (market.fund(each, frequency=frequency) for each in (returns, excess))
    assert figures(found) == pytest.approx(figures(right))


@every_frequency
@pytest.mark.parametrize("ratio", [10, 1 / 2, 2 / 3])
def test_a_split_is_set_aside_unless_the_user_calls_it_real(market, prices, frequency, ratio):
    whole = market.fund(every(frequency, prices), frequency=frequency)
    split = every(frequency, prices * np.where(prices.index >= "2024-06-12", ratio, 1))
    found = market.fund(split, frequency=frequency)
    assert found.estimates["n_obs"] == whole.estimates["n_obs"] - 1
    assert found.estimates["alpha_annual"] == pytest.approx(
        whole.estimates["alpha_annual"], abs=0.004
    )
    assert "set aside 1 of its returns" in found.headline
    assert "split" in found.readings["checks"]
    assert market.fund(split, frequency=frequency, jumps="real").gaps.equals(whole.gaps)


def test_a_split_in_the_last_month_is_reported(market, prices):
    found = market.fund(every("monthly", prices * np.where(prices.index >= "2025-12-12", 0.5, 1)))
    assert (found.n_set_aside, found.gaps.astype(str).tolist()) == (1, ["2025-12"])


def test_a_doubtful_jump_is_asked_about_only_in_the_window_and_in_bare_prices(market, prices):
    noise = np.exp(np.random.default_rng(2).normal(0, 0.004, len(prices)).cumsum() * 4)
    fallen = every("monthly", prices * noise * np.where(prices.index >= "2021-06-12", 0.5, 1))
    with pytest.raises(AmbiguousFileError, match=r"2021-06 could be a split.*real or splits"):
        market.fund(fallen.rename("Close"))
    assert not market.fund(fallen.rename("Close"), months=36).readings["checks"]
    assert market.fund(fallen.rename("Close"), jumps="splits").n_set_aside == 1
    assert "It was kept" in market.fund(fallen).readings["checks"]


def test_a_days_volume_answers_the_question(market, prices):
    noise = np.exp(np.random.default_rng(2).normal(0, 0.014, len(prices)).cumsum())
    fallen = (prices * noise * np.where(prices.index >= "2024-06-12", 0.75, 1)).to_frame("Close")
    is_the_day, usual = fallen.index == "2024-06-12", 1 + 20 * fallen["Close"].pct_change().abs()
    for volume, n_set_aside in {1: 1, 8: 0}.items():
        traded = fallen.assign(Volume=np.where(is_the_day, volume, usual))
        assert market.fund(traded).n_set_aside == n_set_aside
    # Volume that never answers to news is no evidence.
    with pytest.raises(AmbiguousFileError, match="2024-06-12 could be a split"):
        market.fund(fallen.assign(Volume=1000))


def test_ordinary_volume_alone_does_not_make_a_fall_a_split(market, prices):
    lively = prices * np.exp(np.random.default_rng(2).normal(0, 0.025, len(prices)).cumsum())
    fallen = lively * np.where(prices.index >= "2024-06-12", 0.8, 1)
    volume = (1 + 20 * lively.pct_change().abs()).mask(prices.index == "2024-06-12", 1)
    found = market.fund(pd.DataFrame({"Close": fallen, "Volume": volume}))
    assert (found.n_set_aside, found.readings["checks"]) == (0, "")


def test_unlabelled_logarithms_are_asked_about(market, prices):
    logs = np.log(every("monthly", prices)).rename("Fund")
    with pytest.raises(AmbiguousFileError, match="prices or log-prices"):
        market.fund(logs)
    assert figures(market.fund(logs, kind="log-prices")) == pytest.approx(
        figures(market.fund(prices))
    )
    assert market.fund(logs.round(2)).estimates["beta"] < 0.3


def test_an_excess_return_index_loses_the_risk_free_rate_only_once(market, prices):
    returns = every("monthly", prices).pct_change()
    bills = market.factor_returns()["rf"].reindex(returns.index.to_period("M")).to_numpy()
    index = (100 * (1 + (returns - bills).fillna(0)).cumprod()).rename("Excess Return Index")
    assert figures(market.fund(index)) == pytest.approx(figures(market.fund(prices)))


def test_a_crash_that_is_no_splits_size_stays(market, prices):
    fallen = prices.rename("Close") * np.where(prices.index >= "2024-06-12", 0.58, 1)
    found = market.fund(fallen)
    assert found.gaps.empty
    assert "far beyond what the market explains. It was kept" in found.readings["checks"]


def test_a_late_distribution_is_set_aside_for_funds_indices_and_residuals(market, prices):
    monthly = every("monthly", prices)
    late = monthly.mask(monthly.index == "2024-05-31", 0.85 * monthly)
    assert market.fund(late).gaps.astype(str).tolist() == ["2024-05", "2024-06"]
    assert "booked late" in market.residualize(late, on="market").readings["checks"]
    indices = pd.DataFrame({"Stocks": late, "Cash": 100 + np.arange(len(late)) / 5})
    assert market.fund(monthly, styles=indices).style_r2 > 0.999


@every_frequency
@pytest.mark.parametrize("late", [1, -1])
def test_dates_one_period_off_are_moved(market, prices, frequency, late):
    own = every(frequency, prices)
    found = market.fund(own.shift(late).dropna(), frequency=frequency)
    assert found.estimates["beta"] == pytest.approx(1, abs=0.05)
    assert ("late" if late > 0 else "early") in found.readings["checks"]


@pytest.mark.parametrize(("label", "words"), [("^SPX", "look"), ("Close", "may be")])
def test_the_verdict_says_when_dividends_are_in_doubt(market, prices, label, words):
    answer, said = market.fund(prices.rename(label)), f"Dividends {words} missing"
    assert answer.may_lack_dividends
    assert said in answer.headline
    assert said in answer.readings["luck"]
    assert "Dividends" not in market.fund(prices).headline


def test_a_constant_gets_a_reason(market):
    constant = pd.Series("1%", pd.period_range("2021-01", "2025-12", freq="M"), name="Return")
    with pytest.raises(MissingDataError, match="never vary"):
        market.fund(constant)


def test_weekly_loadings_match_statsmodels_on_resampled_data(market, simulation):
    daily, bills = simulation.data.factors_daily, market.factor_returns(frequency="daily")["rf"]
    total = daily[["mkt", "smb", "hml", "wml"]].assign(mkt=daily["mkt"] + bills, rf=bills)
    factors = ((1 + total).resample("W-FRI").prod() - 1).loc["2023-01":"2024-12"]
    own = simulation.data.prices["AX1"].resample("W-FRI").last().pct_change()[factors.index]
    bills = factors.pop("rf")
    design = sm.add_constant(factors.assign(mkt=factors["mkt"] - bills))
    expected = sm.OLS(own - bills, design).fit(cov_type="HC3")
    row = market.loadings(frequency="weekly", months=24, end="2024-12").loc["AX1"]
    found = row[["n_obs", "alpha_annual", "beta", "wml", "beta_se"]].tolist()
    alpha, beta, _, _, momentum = expected.params
    assert found == pytest.approx([104, 52 * alpha, beta, momentum, expected.bse["mkt"]])


@pytest.mark.parametrize("label_days", [0, -4, -5, 1])
def test_a_weekly_file_gets_the_weekly_fit_of_its_daily_prices(market, prices, label_days):
    bars = every("weekly", prices).iloc[:-1].shift(label_days, "D")
    found, right = (
        market.fund(bars, end="2025-11"),
        market.fund(prices, frequency="weekly", end="2025-11"),
    )
    assert found.about["frequency"] == "weekly"
    assert figures(found) == pytest.approx(figures(right), abs=0.01, rel=0.01)
    assert "weeks do not add up to months" in found.readings["indices"]
    assert (
        loadstone.residualize(bars, on=[2 * bars.rename("B") + 50]).about["frequency"] == "weekly"
    )


def test_weeks_that_cannot_line_up_are_refused(market, prices):
    with pytest.raises(LoadstoneError, match="end before Friday"):
        market.fund(prices[prices.index.day_of_week == 2])
    with pytest.raises(MissingDataError, match="not weekly: choose monthly"):
        market.fund(every("monthly", prices), frequency="weekly")


@pytest.mark.parametrize(
    ("last", "friday"),
    [("2024-03-28", "2024-03-29"), ("2024-04-04", "2024-03-29"), ("2024-04-05", "2024-04-05")],
)
def test_a_week_is_finished_by_its_last_session(last, friday):
    days = sessions(pd.Timestamp("2024-03-13"), pd.Timestamp(last))
    table = pd.DataFrame({"a": 0.01}, days)
    assert weeks.closes(table).index[-1] == pd.Timestamp(friday)
    compounded = weeks.compounded(table)["a"]
    assert compounded.iloc[:2].tolist() == pytest.approx([1.01**5 - 1, 1.01**4 - 1])


@pytest.fixture(scope="module")
def yields(prices):
    walk = np.random.default_rng(5).normal(0, 0.04, len(prices)).cumsum()
    return pd.Series(5 + walk, prices.index).round(3)


def download(close, spread, volume):
    columns = {"High": close + spread, "Low": close - spread, "Close": close, "Adj Close": close}
    return pd.DataFrame(columns).assign(Volume=volume).to_csv(index_label="Date").encode()


def test_a_low_close_that_has_a_range_and_no_volume_is_asked_about(market, yields):
    with pytest.raises(AmbiguousFileError, match=r"yield or a rate.*nothing is traded"):
        market.fund(download(yields, 0.02, 0))
    stated = market.fund(download(yields, 0.02, 0), kind="prices")
    stock, mutual_fund, index = (yields, 0.02, 900), (yields, 0, 0), (100 * yields, 2, 0)
    for each in (stock, mutual_fund, index):
        assert figures(market.fund(download(*each))) == pytest.approx(figures(stated))


def test_a_bare_close_that_follows_bills_is_asked_about(prices, yields):
    close = every("monthly", yields).rename("Close")
    market = every("monthly", prices).pct_change()
    factors = pd.DataFrame({"mkt": market, "rf": (close - 1) / 1200}).to_period("M"), None
    with pytest.raises(AmbiguousFileError, match="near the rate on Treasury bills"):
        checked(read_history(close), "Close", factors)
    for price in (close.rename("NAV"), 12 - close, every("monthly", prices).rename("Close") / 30):
        file = read_history(price)
        assert len(checked(file, price.name, factors).file.values) == len(price)
