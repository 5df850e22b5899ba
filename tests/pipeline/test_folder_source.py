import numpy as np
import pandas as pd
import pytest

from loadstone.errors import LoadstoneError
from loadstone.readers.grid import read_grid
from loadstone.readers.index_tables import BOOK, read_figures
from pipeline.sources.folder import read_market_folder
from tests.support.files import write_french

TICKERS = ["AX1", "BRK-B", "OLD", "SPY"]


@pytest.fixture
def prices(simulation):
    table = simulation.data.prices.iloc[-70:, :4].set_axis(TICKERS, axis=1).copy()
    table.iloc[:20, 1] = np.nan
    return table


@pytest.fixture
def folder(tmp_path, simulation, prices):
    (tmp_path / "Constituents.CSV").write_text("symbol\nax1\nBRK.B\nNA\n")
    prices.to_csv(tmp_path / "prices.csv")
    write_french(tmp_path / "French", simulation.data.factors_monthly.tail(12))
    return tmp_path


def long(prices):
    return prices.rename_axis(columns="Symbol").stack().dropna().rename("Adj Close").reset_index()


def one_file_each(prices, folder):
    (folder / "PRICES").mkdir()
    for ticker, own in prices.items():
        table = pd.DataFrame({"Close": 1.0, "Adj Close": own.dropna()}).iloc[::-1]
        table.to_csv(folder / "PRICES" / f"{ticker.lower().replace('-', '.')}.csv")


def two_header_rows(prices, folder):
    levels = {"Adj Close": prices[["SPY"]] * np.nan, "Close": prices, "Volume": prices * 0}
    pd.concat(levels, axis=1, names=["Price", "Ticker"]).to_parquet(folder / "prices.parquet")


@pytest.mark.parametrize(
    "write",
    [
        lambda prices, to: prices.to_csv(to / "prices.tsv", sep="\t", decimal=","),
        lambda prices, to: prices.to_parquet(to / "Prices.parquet"),
        lambda prices, to: prices.to_excel(to / "prices.xlsx", startrow=2),
        lambda prices, to: long(prices).to_csv(to / "prices.csv", date_format="%m/%d/%Y"),
        lambda prices, to: long(prices).iloc[::-1].to_parquet(to / "prices.parquet"),
        one_file_each,
        two_header_rows,
    ],
)
def test_every_layout_gives_the_same_prices(folder, prices, write):
    (folder / "prices.csv").unlink()
    write(prices, folder)
    fetched = read_market_folder(folder)
    pd.testing.assert_frame_equal(
        fetched.data.prices[TICKERS], prices, check_freq=False, rtol=1e-14
    )
    assert fetched.french_vintage == "202605"


def test_only_symbols_prices_and_monthly_factors_are_required(folder):
    data = read_market_folder(folder).data
    assert set(data.tables()) == {"securities", "prices", "factors_monthly", "events"}
    assert data.securities["role"].to_dict() == {
        **dict.fromkeys(["AX1", "BRK-B", "NA"], "member"),
        **dict.fromkeys(["OLD", "SPY"], "fund"),
    }
    assert data.securities.loc["NA"].tolist() == ["NA", *["Unclassified"] * 2, "member", "NA"]


def test_the_optional_tables(folder):
    files = {
        "Constituents.CSV": "Members\nSymbol;Security;GICS Sector;CIK\nAX1;A;Energy;0042\n"
        "BRK.B;B;ENERGY;42\nC;;Energy;\n\nTotal;;;3",
        "membership.csv": "ticker,name,start,end,sector\nOLD,Old Co,31/01/2001,2020-05-04,Energy",
        "Market Caps.csv": 'Date,Ticker,Market Cap\n2024-01-31,BRK.B,"$1,000"\n2024-01-31,-,5',
        "book_equity.csv": "ticker,period_end,book_equity\nAX1,2023-12-31,(7)\nAX1,2024-12-31,",
        "fred/gs10.csv": "DATE,VALUE\n2024-01-01,4.06\n2024-02-01,.",
    }
    (folder / "fred").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    data = read_market_folder(folder).data
    securities = data.securities
    assert securities.loc["OLD"].tolist() == ["Old Co", "Energy", "Unclassified", "former", "OLD"]
    assert securities["company"].iloc[:3].tolist() == ["42", "42", "C"]
    assert set(securities["sector"]) == {"Energy", "Fund"}
    assert data.membership["start"].tolist() == [pd.Timestamp("2001-01-31")]
    assert data.market_caps.to_numpy().tolist() == [[pd.Timestamp("2024-01-31"), "BRK-B", 1000]]
    assert data.book_equity["book_equity"].tolist() == [-7]
    assert data.macro["GS10"].dropna().to_dict() == {pd.Timestamp("2024-01-01"): 4.06}


@pytest.mark.parametrize(("label", "is_doubted"), [("Close", True), ("Adj Close", False)])
def test_prices_that_may_lack_dividends_are_named(folder, prices, label, is_doubted):
    (folder / "prices").mkdir()
    (folder / "prices.csv").unlink()
    prices["AX1"].to_frame(label).assign(Dividends=0.5).to_csv(folder / "prices/AX1.csv")
    notes = read_market_folder(folder).record.notes
    assert ["AX1.csv are not labelled Adj Close" in note for note in notes] == [True] * is_doubted


def test_figures_with_no_ticker_are_counted(folder):
    rows = ["A,1", "Ford Motor,2", "-,3", "Total,6"]
    for name, header in {"market_caps": "market_cap", "book_equity": "book_equity"}.items():
        lines = [f"date,ticker,{header}", *(f"2024-01-31,{row}" for row in rows)]
        (folder / f"{name}.csv").write_text("\n".join(lines))
    told = "line 3: 'Ford Motor' is not a ticker, so that row was left out, with 1 more like it."
    notes = read_market_folder(folder).record.notes
    assert notes[1:] == [f"market_caps.csv, {told}", f"book_equity.csv, {told}"]


def test_flaws_are_left_for_the_checks_and_one_tickers_repeat_spares_the_others(folder):
    rows = ["02,AX1,10", "02,SPY,0", "03,AX1,11", "03,AX1,12", "03,SPY,5", "06,AX1,13"]
    (folder / "prices.csv").write_text("date,ticker,close\n2024-01-" + "\n2024-01-".join(rows))
    read = read_market_folder(folder).data.prices
    assert read.index.day.tolist() == [2, 3, 3, 6]
    np.testing.assert_array_equal(read, [[10, 0], [11, np.nan], [12, 5], [13, np.nan]])


def test_monthly_prices_are_dated_on_the_months_last_session(folder):
    (folder / "prices.csv").write_text("Date,AX1\n2024-02-01,1\n2024-03-01,2\n2024-04-01,3")
    days = read_market_folder(folder).data.prices.index
    assert days.strftime("%m-%d").tolist() == ["02-29", "03-28", "04-30"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("Constituents.CSV", None, "has no constituents file"),
        ("prices.csv", None, "has no prices file"),
        ("Constituents.CSV", "Company\nApple", "Constituents.CSV has no column named symbol"),
        ("Constituents.CSV", "Symbol,Name,Sector\nA,B,C\n,D,E", "CSV, line 3: '' is not a ticker"),
        ("Constituents.CSV", "Symbol\nFord Motor\nA", "line 2: 'Ford Motor' is not a ticker"),
        ("prices.parquet", "PAR1", "both prices.csv and prices.parquet"),
        (
            "prices.csv",
            "Date,A\n01/02/2024,1\n01/03/2024,2",
            "line 2: .* write dates as YYYY-MM-DD",
        ),
        ("prices.csv", "Date,A\n2024-01-02,-0.1\n2024-01-03,-0.2", "prices.csv: 'A' holds returns"),
        ("prices.csv", "Date,Close\n2024-01-02,1", "'prices' is not a ticker"),
        ("prices.csv", "Date,BRK.B,BRK-B\n2024-01-02,1,2", "BRK-B has two sets of prices"),
        ("membership.csv", "ticker,start,end\nA,soon,", "line 2: 'soon' is not a date"),
        ("membership.csv", "ticker,start,end\nA,2020-01-01,2019-01-01", "before it starts"),
        ("market_caps.csv", "date,ticker\n2020-01-01,A", "no column named market_cap"),
    ],
)
def test_a_missing_or_malformed_file_is_named_with_the_cause(folder, name, text, message):
    if text is None:
        (folder / name).unlink()
    else:
        (folder / name).write_text(text)
    with pytest.raises(LoadstoneError, match=message):
        read_market_folder(folder)


@pytest.mark.parametrize(
    "content",
    [
        "ticker,period_end,book_equity,debt,cash\nAAA,2024-12-31,400,250,0\nBBB,2024-12-31,,,30\n",
        "Symbol;Total Debt;Date;Cash and Equivalents;Book Value\n"
        "aaa;250;31.12.2024;0;400\n;;;;\nbbb;n/a;31.12.2024;30;\n",
    ],
)
def test_a_blank_debt_is_unknown_and_a_zero_is_none(content):
    sheets = read_figures(read_grid(content.encode()), BOOK).set_index("ticker")
    assert sheets.loc["AAA", ["book_equity", "debt", "cash"]].tolist() == [400, 250, 0]
    assert sheets.loc["BBB", ["book_equity", "debt", "cash"]].isna().tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("name", "cause"), [("Currency", "is in EUR"), ("TRI", "keep one column of prices")]
)
def test_a_file_in_euros_or_with_two_prices_is_set_aside(folder, prices, name, cause):
    (folder / "prices").mkdir()
    beside = "EUR" if name == "Currency" else prices["SPY"]
    pd.DataFrame({"Close": prices["AX1"], name: beside}).to_csv(folder / "prices" / "ZZZ.csv")
    fetched = read_market_folder(folder)
    assert "ZZZ" not in fetched.data.prices
    assert any(cause in note for note in fetched.record.notes)


@pytest.mark.parametrize(("header", "name"), [("VALUE", "DGS10"), ("EUR3MTD156N", "EUR3MTD156N")])
def test_a_fred_series_is_named_by_its_header_or_else_its_file(folder, header, name):
    content = f"DATE,{header}\n2026-01-05,4.1\n2026-01-06,.\n2026-01-07,4.2\n".encode()
    (folder / "fred").mkdir()
    (folder / "fred" / "dgs10.csv").write_bytes(content)
    assert read_market_folder(folder).data.macro[name].dropna().tolist() == [4.1, 4.2]
