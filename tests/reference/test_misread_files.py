"""Files that were once misread, on the real data."""

import shutil

import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.display.export import render
from loadstone.errors import LoadstoneError
from loadstone.readers.holdings import read_holdings
from pipeline.refresh import refresh


@pytest.fixture(scope="module")
def market(reference_dataset):
    return Market(reference_dataset)


@pytest.fixture(scope="module")
def files(reference_data):
    return reference_data / "misread"


@pytest.mark.parametrize(
    ("name", "n_obs"),
    {
        "excess_returns": 36,
        "cumulative_returns": 36,
        "bloomberg_bdh": 36,
        "late_distribution": 34,
        "first_of_month_prices": 36,
        "monthly_with_event_rows": 36,
        "returns_grid": 36,
        "lseg_price_history": 36,
        "crsp_prc_ret": 36,
        "crsp_ret_codes": 35,
    }.items(),
)
def test_one_fund_in_ten_layouts(market, files, name, n_obs):
    own = market.fund(files / f"{name}.csv").estimates
    assert (own["n_obs"], round(own["beta"], 2), round(own["r2"], 2)) == (n_obs, 0.97, 0.99)
    assert own["alpha_annual"] == pytest.approx(0.0092, abs=0.0006)


def test_series_that_need_a_word(market, files):
    assert (
        "Dividends look missing" in market.fund(files / "price_index_adj_equals_close.csv").headline
    )
    assert round(market.fund(files / "two_splits.csv").estimates["alpha_annual"], 3) == 0.002
    assert market.fund(files / "weekly.csv").estimates["n_obs"] == 156
    chosen = market.fund(files / "two_series.csv", column="Alpha Partners LP")
    assert round(chosen.estimates["beta"], 2) == -0.25
    for name, cause in {"two_series": "holds 2 series", "constant": "never vary"}.items():
        with pytest.raises(LoadstoneError, match=cause):
            market.fund(files / f"{name}.csv")


@pytest.mark.parametrize("name", ["position_column", "short_section"])
def test_shorts_however_they_are_marked(files, name):
    assert read_holdings(files / f"{name}.csv") == read_holdings(files / "long_short.csv")


def test_old_symbols_are_read_as_todays_unless_the_name_is_anothers(market, files):
    own = market.portfolio(files / "renamed.csv")
    assert own.holdings["value"].to_dict() == {"META": 4000, "XYZ": 3000, "KO": 3000}
    assert "FB is now META, SQ is now XYZ" in own.readings["renamed"]
    reused = market.portfolio("Symbol,Name,Value\nFB,ProShares Dynamic Buffer ETF,5\nKO,,5")
    assert list(reused.unmodelled.index) == ["FB"]


def test_a_name_alone_can_show_another_company(market):
    lines = [
        "MRK,MERCK & CO INC",
        "MRK,MERCK KGAA",
        "TSCO,TESCO PLC",
        "IBM,INTL BUSINESS MACHS CORP",
    ]
    own = market.portfolio("Symbol,Name,Value\n" + "".join(f"{each},5\n" for each in lines))
    assert own.holdings["value"].to_dict() == {"MRK": 5, "IBM": 5}
    assert own.unmodelled["name"].tolist() == ["MERCK KGAA", "TESCO PLC"]


def test_an_account_in_another_currency_shows_no_dollars(market, files):
    own = market.portfolio(files / "all_in_cad.csv")
    assert (own.currency, own.holdings["weight"].tolist()) == ("CAD", [0.6, 0.4])
    assert "CAD 10,000" in own.text()
    assert "$" not in own.text()
    assert render(own, "xlsx")


def test_no_true_move_of_the_real_index_is_taken_for_a_split(reference_dataset):
    events = reference_dataset.data.events
    assert events.loc[events["kind"] == "false move", "ticker"].tolist() == ["DHR", "JCI"]
    assert "shifted dates" not in set(events["kind"])


def test_folders(files, reference_data, tmp_path):
    def refreshed(name):
        folder = shutil.copytree(files / name, tmp_path / name, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        (folder / "french").symlink_to(reference_data / "market" / "french")
        return Dataset(refresh(str(folder), tmp_path / f"{name}-data").snapshot)

    mixed = Market(refreshed("folder_mixed")).loadings().loc["MMM"]
    assert (mixed["n_obs"], round(mixed["alpha_annual"], 3)) == (60, 0.101)
    assert Market(refreshed("folder_event_row")).loadings()["n_obs"].tolist() == [60, 60]
    events = refreshed("folder_duplicate").data.events
    assert events[["ticker", "date"]].to_numpy().tolist() == [["BBB", pd.Timestamp("2025-12-31")]]


def test_a_plain_name_counts_where_the_other_lines_have_companies_names(market):
    lines = ["AAPL,Apple", "KO,Coke", "ADM,Admiral Group", "DTE,Deutsche Telekom"]
    own = market.portfolio("Ticker,Name,Value\n" + "".join(f"{each},10\n" for each in lines))
    assert list(own.unmodelled.index) == ["ADM", "DTE"]
    remarks = "Ticker,Description,Value\nAAPL,Core position,10\nKO,For income,10\n"
    assert market.portfolio(remarks).unmodelled.empty
