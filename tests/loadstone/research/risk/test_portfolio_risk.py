import numpy as np
import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.risk_forecasts import forecasts
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.research import EXAMPLE_SHOCK
from loadstone.research.index.forecast import beta_forecasts
from loadstone.research.portfolio.shock_request import parse_shocks
from tests.support.risk import risk_of, with_the_models_betas

MIXED = pd.Series({"AX1": 0.3, "BX1": 0.25, "CX1": -0.1, "SIMS4": 0.2, "BOND": 0.1, "SIMX": 0.15})
FACTORS = ["Market", "Rates", "Oil", "Credit", "Information Technology"]


def holding(dataset, benchmark=None, **weights):
    return risk_of(dataset, pd.Series(weights, dtype=float), benchmark=benchmark)


@pytest.mark.parametrize("end", [None, "2024-06"])
def test_a_holding_has_the_forecast_beta_of_its_own_page(risky, end):
    market = Market(risky)
    answer = market.portfolio(MIXED, end=end)
    for ticker, beta in answer.holdings["beta_forecast"].items():
        assert beta == pytest.approx(market.stock(ticker, end=end).estimates["beta_forecast"])
    alone, beta = market.portfolio("AX1", end=end), market.loadings(end=end)["beta_forecast"]["AX1"]
    assert [alone.beta_forecast, alone.shock_effect] == pytest.approx([beta, -0.1 * beta])
    assert alone.volatility_annual == pytest.approx(
        market.exposures("AX1", end=end).volatility_annual
    )


def test_risk_is_the_quadratic_form_of_the_covariance_with_the_stocks_own_betas(risky):
    weights = pd.Series({"AX1": 0.5, "BX1": 0.3, "CX1": -0.1})
    answer = risk_of(risky, weights, benchmark="DX1", end="2024-06")
    matrix = Market(risky).covariance("2024-06")
    plain = with_the_models_betas(risky, weights, "2024-06")
    with_market = plain.coverage.covariances(plain.alone("SIMX"))
    variance, own = with_market["SIMX"], beta_forecasts(risky, plain.day)["beta_forecast"]
    models = with_market[matrix.index] / variance
    own = own[matrix.index].fillna(models)
    matrix += variance * (np.outer(own, own) - np.outer(models, models))
    held = weights.reindex(matrix.index, fill_value=0)
    active = held - (matrix.index == "DX1")
    assert answer.volatility_annual == pytest.approx((held @ matrix @ held) ** 0.5)
    assert answer.tracking_error_annual == pytest.approx((active @ matrix @ active) ** 0.5)
    marginal = (matrix @ held)["AX1"] / answer.volatility_annual
    assert answer.risk_by_holding.at["AX1", "volatility_contribution"] == pytest.approx(
        marginal / 2
    )


@pytest.mark.parametrize("benchmark", [None, "SIMEW", "AX1"])
def test_both_splits_add_up(risky, benchmark):
    answer = risk_of(risky, MIXED, benchmark=benchmark)
    for table in (answer.risk_by_factor, answer.risk_by_holding):
        assert table["volatility_contribution"].sum() == pytest.approx(answer.volatility_annual)
        assert table["tracking_error_contribution"].sum() == pytest.approx(
            answer.tracking_error_annual
        )
    assert set(answer.risk_by_holding.index) == {*MIXED.index, "Cash"}


def test_the_benchmark_tracks_itself_and_its_members_nearly_do(risky):
    itself = holding(risky, SIMX=1)
    assert itself.tracking_error_annual == 0
    assert itself.largest_active_risk is None
    stored = forecasts(risky)
    assert risk_of(risky, stored.index_weights(stored.day(None))).tracking_error_annual < 0.003


def test_cash_scales_risk_and_a_still_price_is_cash(risky):
    whole, half = holding(risky, AX1=1), holding(risky, AX1=0.5)
    assert half.volatility_annual == pytest.approx(whole.volatility_annual / 2)
    assert holding(risky, AX1=0.5, STILL=0.5).volatility_annual == half.volatility_annual
    empty = risk_of(risky, pd.Series(dtype=float), shock=EXAMPLE_SHOCK)
    assert (empty.volatility_annual, empty.shock_effect, empty.shock_low) == (0, 0, 0)
    assert empty.tracking_error_annual == pytest.approx(empty.benchmark_volatility)


def test_a_sector_fund_is_found_to_be_in_its_sector(risky):
    answer = holding(risky, SIMS4=1)
    assert answer.largest_active_risk == "an overweight in Energy"
    assert answer.largest_active_holding == "SIMS4"
    assert answer.risk_by_factor.query("family == 'style'")["exposure"].abs().max() < 0.05


def test_a_sector_fund_offsets_the_stocks_that_it_holds(risky):
    stored = forecasts(risky)
    energy = stored.index_weights(stored.day(None))[risky.data.securities["sector"] == "Energy"]
    answer = risk_of(risky, energy / energy.sum(), benchmark="SIMS4")
    assert answer.tracking_error_annual < 0.01


def test_one_stock_beside_the_benchmark_is_its_own_risk(risky):
    answer = holding(risky, SIMX=0.9, AX1=0.1)
    assert (answer.largest_active_risk, answer.largest_active_holding) == ("AX1's own risk", "AX1")


def test_a_holding_too_new_to_fit_counts_and_is_named(risky):
    answer = holding(risky, YOUNG=1)
    assert answer.volatility_annual > answer.benchmark_volatility
    assert answer.fund_r2.isna().to_dict() == {"YOUNG": True}
    with pytest.raises(MissingDataError, match="YOUNG cannot be the benchmark"):
        holding(risky, "YOUNG", AX1=1)


def test_a_market_shock_is_the_lead_beta_times_its_size_in_dollars_too(risky):
    answer = Market(risky).portfolio(MIXED, shock="-20%", capital="$50k")
    assert answer.shock_effect == pytest.approx(-0.2 * answer.beta_forecast)
    assert answer.beta_forecast == pytest.approx(
        answer.holdings.eval("weight * beta_forecast").sum()
    )
    assert answer.shock_low < answer.shock_effect < answer.shock_high
    amounts = [answer.shock_value_low, answer.shock_value, answer.shock_value_high]
    shares = [answer.shock_low, answer.shock_effect, answer.shock_high]
    assert amounts == pytest.approx([50_000 * each for each in shares])
    itself = risk_of(risky, pd.Series({"SIMX": 1.0}))
    assert (itself.shock_low, itself.shock_high) == pytest.approx((-0.1, -0.1), abs=1e-6)


def test_no_shock_takes_more_than_was_invested(risky):
    answer = risk_of(risky, pd.Series({"AX1": 0.5}), shock="-100%")
    assert -0.5 == answer.shock_low <= answer.shock_effect <= answer.shock_high


def test_realised_risk_is_that_of_todays_weights_over_the_last_year(risky):
    year = risky.daily_returns.iloc[-252:]
    answer, mix = holding(risky, AX1=0.7, BX1=0.3), 0.7 * year["AX1"] + 0.3 * year["BX1"]
    assert answer.volatility_realised == pytest.approx(mix.std() * 252**0.5)
    assert answer.tracking_error_realised == pytest.approx((mix - year["SIMX"]).std() * 252**0.5)


def test_size_has_one_sign_and_small_is_positive(risky):
    stored = forecasts(risky)
    smallest = stored.index_weights(stored.day(None)).nsmallest(8).index
    answer = risk_of(risky, pd.Series(1 / 8, smallest), shock="market 0%, small caps +5%")
    assert "Size" not in answer.risk_by_factor.index
    assert answer.risk_by_factor.at["Small size", "active_exposure"] > 0.5
    assert answer.shock_effect > 0


def test_a_sectors_shock_is_its_funds_return(risky):
    sector = risk_of(risky, pd.Series({"SIMS4": 1.0}), shock="market 0%, energy -20%")
    assert sector.shock_effect == pytest.approx(-0.2, abs=0.01)


def test_a_rate_shock_finds_a_bond_funds_duration(risky):
    answer = risk_of(risky, pd.Series({"BOND": 0.5}), shock=EXAMPLE_SHOCK)
    assert answer.shocks.at["Rates", "effect"] == pytest.approx(-0.052, abs=0.003)
    assert answer.shock_effect == pytest.approx(answer.shocks["effect"].sum())


def test_replays_say_what_they_used(risky):
    replays = holding(risky, SIMX=0.5, BOND=0.5).replays
    assert replays["replayed_with"].tolist() == [
        *["no factors reach it"] * 2,
        "this model's factors",
    ]
    year = risky.daily_returns.loc["2022", ["SIMX", "BOND"]]
    actual = (1 + year.mean(axis=1)).prod() - 1
    assert replays.at["2022", "replay_return"] == pytest.approx(actual, abs=0.02)
    assert np.isnan(replays.at["2008", "replay_return"])


def test_a_replay_stands_beside_what_the_holdings_really_returned(risky):
    replays = holding(risky, SIMX=0.75, BOND=-0.25).replays
    prices = risky.data.prices[["SIMX", "BOND"]]
    gains = prices.loc["2022"].iloc[-1] / prices.loc["2021"].iloc[-1] - 1
    assert replays.at["2022", "return_then"] == pytest.approx(gains @ [0.75, -0.25])
    assert np.isnan(replays.at["2008", "return_then"])


def test_weights_are_never_remembered(risky):
    risk_of(risky, MIXED, shock=EXAMPLE_SHOCK)
    kept = set(risky._results.cache)
    risk_of(risky, pd.Series({"EX1": 0.4, "SIMS2": 0.6}), shock="oil -5%")
    assert set(risky._results.cache) == kept


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE_SHOCK,
        "Market −10 %; Rates +100bp; OIL 20%",
        "stocks down 10 percent and interest rates up 1% and crude rises by 20%.",
        "S&P 500 -10%\nrates: +1,0 points\noil = +20%\n",
        "a 10% fall, rates 1 point rise, oil up 20%",
        "market-10% rates+1pp oil+20%",
    ],
)
def test_a_shock_is_read_however_it_is_typed(text):
    sizes = {shock.factor: shock.size for shock in parse_shocks(text, FACTORS)}
    assert sizes == pytest.approx({"Market": -0.1, "Rates": 0.01, "Oil": 0.2})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shock": "market -10"}, "a size and a unit"),
        ({"shock": ","}, "a size and a unit"),
        ({"shock": "gold +5%"}, "no shock for 'gold'"),
        ({"shock": "oil +5%, crude -5%"}, "oil twice"),
        ({"shock": "market -150%"}, "from -100% to [+]300%"),
        ({"shock": "rates +50 points"}, "to [+]10 points"),
        ({"shock": "oil " * 1000}, "300 characters"),
        ({"shock": "-5%, stocks +1%"}, "market twice"),
    ],
)
def test_bad_options_name_their_cause(risky, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        risk_of(risky, MIXED, **options)


def test_a_month_with_no_forecast_leaves_the_rest_of_the_answer(risky):
    answer = Market(risky).portfolio("AX1 100%", end="2021-11", frequency="daily", months=4)
    assert np.isnan(answer.volatility_annual)
    assert "none for 2021-11" in answer.readings["no_risk"]
    assert np.isfinite(answer.loadings).all()
