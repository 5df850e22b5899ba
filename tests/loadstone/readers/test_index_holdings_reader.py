import pandas as pd
import pytest

from loadstone.errors import UnreadableFileError
from loadstone.readers.grid import read_grid
from loadstone.readers.index_tables import read_index_holdings

CLEAN = """date,ticker,name,sector,asset_class,isin,cusip,shares,price
2024-01-31,AAAB,AAA INC CLASS B,Energy,Equity,US0000000001,00000000A,12000,10.5
2024-01-31,BBB*,BBB CORP,-,Equity,-,00000000B,300,2000.25
2024-01-31,-,USD CASH,Cash and/or Derivatives,Cash,-,-,-5000,1
2024-02-29,AAAB,AAA INC CLASS B,Energy,Equity,US0000000001,00000000A,12100,11
"""
AS_DOWNLOADED = """Some Index Fund

As Of Date;Ticker;Name;Sector;Asset Class;ISIN;CUSIP;Market Value;Quantity;Price
31.01.2024;aaab;AAA INC CLASS B;Energy;Equity;US0000000001;00000000A;126.000,00;12.000,00;10,50
31.01.2024;BBB*;BBB CORP;;Equity;;00000000B;600.075,00;300,00;2.000,25
31.01.2024;-;USD CASH;Cash and/or Derivatives;Cash;-;-;-5.000,00;-5.000,00;1,00

As Of Date;Ticker;Name;Sector;Asset Class;ISIN;CUSIP;Market Value;Quantity;Price
29.02.2024;AAAB;AAA INC CLASS B;Energy;Equity;US0000000001;00000000A;133.100,00;12.100,00;11,00
Holdings are subject to change.
"""


def read(tmp_path, text):
    (path := tmp_path / "index_holdings.csv").write_text(text)
    return read_index_holdings(read_grid(path))


def test_spellings_stay_and_dashes_are_missing(tmp_path):
    table = read(tmp_path, CLEAN)
    assert table["ticker"].fillna("").tolist() == ["AAAB", "BBB*", "", "AAAB"]
    assert table["isin"].isna().tolist() == [False, True, True, False]
    assert table["shares"].tolist() == [12000, 300, -5000, 12100]
    assert table["price"].tolist() == [10.5, 2000.25, 1, 11]


def test_joined_downloads_give_the_clean_files_table(tmp_path):
    pd.testing.assert_frame_equal(read(tmp_path, AS_DOWNLOADED), read(tmp_path, CLEAN))


def test_four_columns_are_enough(tmp_path):
    table = read(tmp_path, "Date,Symbol,Shares,Price\n2024-01-31,AAA,10,5\n")
    assert table.at[0, "asset_class"] == "Equity"
    assert table[["name", "sector", "isin", "cusip"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("shares", "weight"), "no column named shares"),
        (CLEAN.replace("2024-02-29", ""), "line 5.*not a date"),
        (CLEAN.replace("12100", "many"), "line 5.*'many'"),
        (CLEAN.splitlines()[0], "no holdings"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read(tmp_path, text)


def test_a_stock_without_its_shares_is_named_and_a_total_is_not(tmp_path):
    (path := tmp_path / "held.csv").write_text(CLEAN.replace("12100", "n/a") + "Total,,,,,,,9,9\n")
    assert len(read_index_holdings(grid := read_grid(path))) == 3
    assert grid.passed_over == [
        "held.csv, line 5: 'AAAB' lacks its shares or its price, so that row was left out."
    ]
