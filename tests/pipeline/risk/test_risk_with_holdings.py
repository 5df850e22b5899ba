"""The risk models on an index fund's sectors and caps."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from loadstone.data.risk_forecasts import forecast_at, forecasts
from loadstone.research.risk.covariance import covariance
from pipeline.risk import panel as panel_module
from pipeline.risk.panel import build_panel
from pipeline.sources.simulated import simulate
from tests.support.index_fund import reconciled, rows_of, with_holdings
from tests.support.risk import with_risk

NEW_SECTOR_FROM = "2025-03"


@pytest.fixture(scope="module")
def data():
    """No caps but the fund's, and Real Estate is part of Financials until 2025-03."""
    data = with_holdings(simulate(n_stocks=55, years=3, seed=3).data)
    holdings = data.index_holdings.copy()
    is_early = (holdings["sector"] == "Real Estate") & (holdings["date"] < NEW_SECTOR_FROM)
    holdings.loc[is_early, "sector"] = "Financials"
    return replace(data, index_holdings=holdings, market_caps=None, book_equity=None)


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    return with_risk(data, tmp_path_factory.mktemp("with-holdings"))


def test_index_weights_are_the_funds_without_any_share_counts(data, built):
    day = pd.Timestamp("2025-06-30")
    held = data.index_holdings.query("date == @day and asset_class == 'Equity'").set_index("ticker")
    values = held["shares"] * held["price"]
    weights = forecasts(built).index_weights(day)
    assert weights.to_dict() == pytest.approx((values / values.sum()).to_dict())
    assert "Size" in forecast_at(built, day).factors


def test_a_new_sector_has_a_factor_and_a_history_from_its_first_month(built):
    stored = forecasts(built)
    before, after = stored.day("2025-02"), stored.day(NEW_SECTOR_FROM)
    landlords = stored.standing(after).query("sector == 'Real Estate' and weight > 0").index
    assert set(stored.standing(before)["sector"][landlords]) == {"Financials"}
    assert "Real Estate" not in forecast_at(built, before).factors
    assert (
        forecast_at(built, after, "cross-sectional").exposures["Real Estate"][landlords] == 1
    ).all()
    assert stored.index_returns["Real Estate"].notna().all()


def test_later_holdings_leave_a_forecast_alone(data, built, tmp_path):
    cut = pd.Timestamp("2025-01-31")
    holdings = data.index_holdings
    earlier = replace(
        data, index_holdings=holdings[holdings["date"] <= cut], prices=data.prices[:cut]
    )
    now, then = covariance(built, "2025-01"), covariance(with_risk(earlier, tmp_path), "2025-01")
    pd.testing.assert_frame_equal(now, then, rtol=1e-5)


def test_a_stock_outside_the_fund_has_its_own_cap_in_the_funds_unit(data):
    holdings = data.index_holdings
    caps = holdings.assign(market_cap=holdings["shares"] * holdings["price"] * 1e4).dropna(
        subset="ticker"
    )
    caps = caps[["date", "ticker", "market_cap"]]
    whole = build_panel(reconciled(data))
    outside = replace(data, index_holdings=holdings[~rows_of(holdings, "AX1")], market_caps=caps)
    found, column = build_panel(reconciled(outside)), whole.tickers.get_loc("AX1")
    shares = [each.caps[-1, column] / each.caps[-1].sum() for each in (found, whole)]
    assert shares[0] == pytest.approx(shares[1], rel=0.01)
    assert np.ptp(found.caps[-1]) > 0


def test_forecasts_begin_as_soon_as_the_holdings_give_half_a_year_of_caps(data, monkeypatch):
    monkeypatch.setattr(panel_module, "FIRST_FORECAST", pd.Timestamp("2026-01-01"))
    assert panel_module.first_forecast_day(reconciled(data)).to_period("M") == pd.Period("2024-01")
