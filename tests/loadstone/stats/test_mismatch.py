"""The public regressions refuse tables that do not belong together, and only those."""

import numpy as np
import pandas as pd
import pytest

from loadstone import regress, rolling_regress
from loadstone.errors import InvalidInputError

RANDOM = np.random.default_rng(5)
DAYS = pd.bdate_range("2010-01-01", "2021-12-31")
MARKET = pd.Series(RANDOM.normal(0.0004, 0.012, len(DAYS)), DAYS, name="Mkt-RF")
FUND = (1.1 * MARKET + RANDOM.normal(0, 0.003, len(DAYS))).rename("fund")
RULES = {"daily": "B", "weekly": "W-FRI", "monthly": "ME", "quarterly": "QE", "yearly": "YE"}


def every(frequency, daily):
    return (1 + daily).resample(RULES.get(frequency, frequency)).prod() - 1


def beta(returns, factors, **options):
    return regress(returns, factors, **options).coefficients.iloc[0, 1]


@pytest.mark.parametrize("own", RULES)
@pytest.mark.parametrize("theirs", RULES)
def test_only_equal_frequencies_are_fitted(own, theirs):
    returns, factors = every(own, FUND), every(theirs, MARKET)
    if own == theirs:
        assert beta(returns.iloc[1:], factors) == pytest.approx(1.1, abs=0.15)
        return
    for fit in (regress, rolling_regress):
        with pytest.raises(InvalidInputError, match=f"are {own} and the factors are {theirs}"):
            fit(returns, factors)


@pytest.mark.parametrize(
    ("returns", "factors", "cause"),
    [
        (every("weekly", FUND) - 0 * MARKET, MARKET, "are weekly"),
        (pd.DataFrame({"a": FUND, "b": every("weekly", FUND)}), MARKET, "of b are weekly"),
        (FUND, every("weekly", MARKET).reindex(DAYS), "factors are weekly"),
        (every("2W-FRI", FUND), every("weekly", MARKET), "are irregular"),
        (every("quarterly", FUND).to_period("M"), every("monthly", MARKET), "are quarterly"),
        (every("monthly", FUND).shift(-15, "D"), every("monthly", MARKET), "mid-month"),
    ],
)
def test_a_mismatch_is_seen_through_padding_and_labels(returns, factors, cause):
    with pytest.raises(InvalidInputError, match=cause):
        regress(returns, factors)


@pytest.mark.parametrize("frequency", ["daily", "weekly", "monthly"])
@pytest.mark.parametrize("name", ["Mkt-RF", "my index"])
def test_percent_beside_decimals_is_refused_either_way(frequency, name):
    returns, factors = every(frequency, FUND), every(frequency, MARKET).rename(name)
    for fit in (regress, rolling_regress):
        with pytest.raises(InvalidInputError, match="100 times too small"):
            fit(returns, 100 * factors)
        with pytest.raises(InvalidInputError, match="100 times too large"):
            fit(100 * returns, factors)
    assert beta(100 * returns, 100 * factors) == pytest.approx(beta(returns, factors))


def test_a_caller_can_say_that_it_is_meant():
    assert beta(FUND, 100 * MARKET, check=False) == pytest.approx(0.011, abs=0.0002)
    mondays = FUND[DAYS.day_of_week == 0]
    assert beta(mondays, MARKET, check=False) == pytest.approx(1.1, abs=0.03)


@pytest.mark.parametrize("frequency", ["daily", "monthly"])
def test_low_betas_and_other_kinds_of_regressor_are_fitted(frequency):
    fund, market = every(frequency, FUND), every(frequency, MARKET)
    noise = pd.Series(np.random.default_rng(1).normal(size=len(market)), market.index)
    bills = 0.0001 + market.std() * noise / 200
    for returns, factors in [
        (bills, market),
        (bills + market / 100, market),
        (100 * bills, 100 * market),
        (fund, (noise - 110 * market).rename("change in the VIX")),
        (fund, ((market - market.mean()) / market.std()).rename("score")),
        (fund, (20 + noise.cumsum()).rename("level")),
        (1e6 * fund, market),
    ]:
        assert beta(returns, factors) == pytest.approx(np.polyfit(factors, returns, 1)[0])
