"""On the real index, each label says what its figure is."""

import numpy as np
import pandas as pd
import pytest

import loadstone


@pytest.fixture(scope="module")
def market(reference_folder):
    return loadstone.open(reference_folder)


def test_a_reused_symbol_is_named_for_the_company_of_the_time(market):
    assert market.securities().securities.at["AN", "name"] == "AutoNation"
    assert market.table(end="2010-12").excluded.at["Q", "name"] == "Qwest Communications"


def test_a_return_over_cash_is_called_that(market):
    answer = market.residualize("MTUM")
    assert "return over cash from +9.6% a year" in answer.headline
    assert "Return over cash" in answer.text()
    assert "over cash" not in market.residualize("hml").text()


@pytest.mark.parametrize("months", [24, 60])
def test_a_macro_window_holds_the_months_asked_for(market, months):
    answer = market.macro("XOM", months=months)
    assert answer.about["months"] == months
    assert f"{months} months with data, from {answer.about['start']} to 2026-04" in answer.headline


def test_daily_factors_are_named_and_stand_beside_the_monthly_ones(market):
    answer = market.factors(frequency="daily", months=12)
    momentum = answer.performance.loc["Momentum (WML)", ["return_annual", "monthly_return_annual"]]
    assert momentum.tolist() == pytest.approx([0.193, 0.131], abs=0.0005)
    assert "daily factors" in answer.headline


def test_the_spread_of_alphas_is_in_percent_like_their_mean(market):
    text = market.industries(factor="alpha", group="Information Technology").text(table="groups")
    row = next(line for line in text.splitlines() if line.startswith("Information Technology  "))
    assert all(cell.endswith("%") for cell in row.split()[-8:])


def test_one_share_class_against_another_has_the_risk_that_it_realised(market):
    forecast = market.portfolio("GOOG 100%", benchmark="GOOGL").tracking_error_annual
    assert 0.022 < forecast < 0.031
    daily, ratios = market.returns("daily"), []
    for end in pd.period_range("2020-03", "2026-03", freq="M")[::6]:
        covariance = market.covariance(str(end))
        for pair in (["GOOG", "GOOGL"], ["FOX", "FOXA"], ["NWS", "NWSA"]):
            later = (daily.loc[end.end_time :, pair].head(63) @ [1, -1]).var() * 252
            ratios.append(later / (covariance.loc[pair, pair] @ [1, -1] @ [1, -1]))
    assert 0.85 < np.median(ratios) ** 0.5 < 1.15
