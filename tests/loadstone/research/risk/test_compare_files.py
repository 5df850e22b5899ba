"""A file of prices or returns as one side of a comparison."""

import numpy as np
import pytest

from loadstone import Market
from loadstone.errors import LoadstoneError
from loadstone.readers.options import AmbiguousFileError

BOOK = {"AX1": 5000, "BX1": 3000, "cash": 2000}


@pytest.fixture(scope="module")
def market(risky):
    return Market(risky)


@pytest.fixture(scope="module")
def prices(risky):
    return risky.data.prices["SIMS4"].rename("Adj Close")


def saved(series, folder, name="SIMS4"):
    series.to_csv(path := folder / f"{name}.csv")
    return path


def test_a_daily_file_has_the_figures_of_the_same_prices_in_the_data(market, prices, tmp_path):
    both = market.compare(BOOK, saved(prices, tmp_path), "SIMS4")
    _, file, ticker = both.side_by_side.drop(columns="expense_ratio").to_dict("records")
    assert file == pytest.approx(ticker, abs=1e-6)
    assert np.isnan(both.side_by_side.at["SIMS4", "expense_ratio"])
    assert "No fee is known for SIMS4 (file)" in both.readings["about_2"]
    assert both.trades.query("portfolio == 'SIMS4'").at["SIMS4 (file)", "value"] == 10_000
    without = market.compare(BOOK, "SIMS4").side_by_side.iloc[0]
    assert both.side_by_side.iloc[0].dropna().to_dict() == pytest.approx(without.dropna().to_dict())


@pytest.mark.parametrize(
    ("rule", "as_returns", "frequency"),
    [("ME", False, "monthly"), ("ME", True, "monthly"), ("W-FRI", False, "weekly")],
)
def test_a_coarser_file_has_a_past_and_no_forecast(market, prices, rule, as_returns, frequency):
    series = prices.resample(rule).last()[: prices.index[-1]]
    series = series.pct_change().dropna().rename("Return") if as_returns else series
    both = market.compare(series, "SIMS4", unit="decimal")
    file, ticker = (row for _, row in both.side_by_side.iterrows())
    assert both.about["frequency"] == frequency
    assert file[["beta", "total_return"]].tolist() == pytest.approx(
        ticker[["beta", "total_return"]].tolist()
    )
    assert file["beta"] == pytest.approx(market.fund(series, unit="decimal").estimates["beta"])
    assert file[["beta_forecast", "volatility_annual", "shock_effect"]].isna().all()
    assert np.isnan(ticker["tracking_error_to_first"])
    assert "no forecasts" in both.readings["about_1"]


def test_every_sides_return_covers_the_days_that_the_file_has(market, prices):
    both = market.compare("SIMS4", prices[:"2026-03-13"])
    assert (both.return_start, both.return_end) == ("2025-03-14", "2026-03-13")
    expected = prices["2026-03-13"] / prices["2025-03-13"] - 1
    assert both.side_by_side["total_return"].tolist() == pytest.approx([expected] * 2)


def test_the_move_across_an_empty_row_of_prices_counts(market, prices):
    both = market.compare("SIMS4", prices.mask(prices.index == "2026-06-10"))
    assert (both.return_start, both.return_end) == ("2025-07-01", "2026-06-30")
    assert both.differences["total_return"].item() == pytest.approx(0, abs=1e-9)


def test_a_missing_month_is_never_counted_as_flat(market, prices):
    months = prices.resample("ME").last()[: prices.index[-1]]
    both = market.compare("SIMS4", months.drop("2025-11-30"))
    assert both.return_start >= "2026-01"
    assert both.differences["total_return"].item() == pytest.approx(0, abs=1e-9)


def test_a_file_that_cannot_be_used_is_named(market, risky, prices, tmp_path):
    with pytest.raises(AmbiguousFileError, match="holds 2 series"):
        market.compare(BOOK, two := saved(risky.data.prices[["AX1", "BX1"]], tmp_path, "two"))
    assert market.compare("BX1", two, column="BX1").differences["beta"].item() == pytest.approx(0)
    with pytest.raises(LoadstoneError, match=r"^typo\.csv cannot be read: [^:]*$"):
        market.compare(BOOK, tmp_path / "typo.csv")
    with pytest.raises(LoadstoneError, match=r"^young\.csv runs from 2026.* of the 24 returns"):
        market.compare(BOOK, saved(prices.tail(100), tmp_path, "young"))
    with pytest.raises(LoadstoneError, match="is monthly, and this comparison uses daily"):
        market.compare(BOOK, prices.resample("ME").last(), frequency="daily")


def test_a_file_is_never_remembered(market, risky, prices):
    market.compare("AX1", "SIMS4")
    kept, tickers = set(risky._results.cache), risky.data.securities.index.copy()
    market.compare("AX1", prices)
    assert set(risky._results.cache) == kept
    assert risky.data.securities.index.equals(tickers)
