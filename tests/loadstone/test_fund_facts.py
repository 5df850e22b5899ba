"""Funds' names, fees and asset classes: the catalogue, and a folder's own table."""

import numpy as np
import pytest

from loadstone.data.catalogue import catalogue
from loadstone.data.dataset import Dataset
from loadstone.data.funds import HOLDS, asset_mix, fees, fund_facts
from loadstone.errors import UnreadableFileError
from loadstone.store.market_data import is_ticker
from pipeline.refresh import refresh
from pipeline.sources.folder import read_market_folder
from tests.support.files import write_french


@pytest.fixture
def folder(tmp_path, simulation):
    prices = simulation.data.prices[["SIMX", "SIMEW", "SIMS1", "SIMS2", "SIMS3"]].tail(800)
    prices.set_axis(["AAA", "BND", "AOA", "MINE", "ODD"], axis=1).to_csv(tmp_path / "prices.csv")
    (tmp_path / "constituents.csv").write_text("symbol\nAAA\n")
    write_french(tmp_path / "french", simulation.data.factors_monthly.tail(40))
    return tmp_path


def test_the_catalogue_is_whole():
    funds = catalogue()
    assert funds.index.is_unique and all(map(is_ticker, funds.index))
    assert funds.notna().all(axis=None) and funds["expense_ratio"].between(0, 0.01).all()
    assert funds["expense_ratio"][funds["for_clones"]].max() <= 0.002
    for words in funds["holds"].str.split():
        assert set(words[::2]) <= set(HOLDS)
        assert sum(map(int, words[1::2])) == (100 if len(words) > 1 else 0)


def test_a_folders_table_adds_to_the_catalogue_and_what_neither_knows_is_unknown(folder, tmp_path):
    (folder / "funds.csv").write_text(
        "ticker,name,expense_ratio,asset class\nmine,My Fund,0.0075,BONDS\nBND,,0.0002,\n"
    )
    dataset = Dataset(refresh(str(folder), tmp_path / "data").store.latest())
    names = ["Vanguard Total Bond Market ETF", "My Fund", "ODD"]
    assert dataset.data.securities["name"][["BND", "MINE", "ODD"]].tolist() == names
    assert fund_facts(dataset).query("for_clones").index.tolist() == ["BND"]
    tickers = ["AAA", "BND", "AOA", "MINE", "ODD", "ABSENT"]
    np.testing.assert_allclose(fees(dataset, tickers), [0, 0.0002, 0.0015, 0.0075, np.nan, np.nan])
    mix = asset_mix(dataset, tickers)
    assert mix["Bonds"].tolist() == [0, 1, 0.2, 1, 0, 0]
    assert mix["Unclassified"].tolist() == [0, 0, 0, 0, 1, 1]
    np.testing.assert_allclose(mix.sum(axis=1), 1)


@pytest.mark.parametrize(
    "text",
    [
        "ticker,expense_ratio\nMINE,0.0075\nODD,0.0003\n",
        "ticker,expense_ratio\nMINE,0.75\nODD,0.03\n",
        "Our funds\n\nSymbol;Fee\nMINE;0,75%\n\nODD;0,03 %\n",
        "Ticker,Expense Ratio (%)\nMINE,0.75\nODD,0.03\n",
    ],
)
def test_fees_are_read_in_either_unit(folder, text):
    (folder / "Funds.csv").write_text(text)
    read = read_market_folder(folder).data.funds["expense_ratio"]
    assert read.to_dict() == pytest.approx({"MINE": 0.0075, "ODD": 0.0003})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("MINE,0.03,", "decimals or percent"), ("MINE,-1%,", "negative"), ("MINE,1%,art", "Bonds")],
)
def test_a_doubtful_table_is_refused(folder, rows, cause):
    (folder / "funds.csv").write_text(f"ticker,expense_ratio,asset_class\n{rows}\n")
    with pytest.raises(UnreadableFileError, match=cause):
        read_market_folder(folder)
