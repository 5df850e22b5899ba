import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from loadstone.errors import InvalidInputError, MissingDataError, UnreadableFileError
from loadstone.readers.french import read_french, read_french_file, read_own_factors
from loadstone.readers.history import read_history
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from loadstone.store.calendar import sessions
from tests.support.files import UPLOADS, french_text, workbook, write_french

UP_AND_DOWN = {"2024-02": pytest.approx(0.1), "2024-03": pytest.approx(-0.1)}
MONTH_ENDS = ("2024-01-31", "2024-02-29", "2024-03-28")


def monthly(source, column=0, **options):
    content = source.encode() if isinstance(source, str) else source
    returns = read_history(content, options=ReadOptions(**options)).monthly_returns
    return {str(month): value for month, value in returns.iloc[:, column].dropna().items()}


def table(header, values, dates=MONTH_ENDS, separator=";"):
    rows = [f"{day}{separator}{value}" for day, value in zip(dates, values, strict=False)]
    return "\n".join([f"Date{separator}{header}", *rows])


@pytest.mark.parametrize(
    ("name", "warns_of_dividends"),
    [
        ("yahoo_prices", False),
        ("yfinance_download_to_csv", False),
        ("yfinance_history_to_csv", False),
        ("nasdaq_prices", True),
        ("investing_prices", True),
        ("stooq_prices", True),
        ("stooq_prices_polish", True),
    ],
)
def test_each_download_gives_ten_percent_up_then_down(name, warns_of_dividends):
    history = read_history(UPLOADS / f"{name}.csv")
    assert monthly(UPLOADS / f"{name}.csv") == UP_AND_DOWN
    assert bool(history.is_adjusted) != warns_of_dividends
    assert "2024-01-31 to 2024-03-28" in history.understood[-1]


def test_a_download_of_two_tickers_keeps_each_ones_own_months():
    path = UPLOADS / "yfinance_download_to_csv.csv"
    assert monthly(path, 1) == monthly(path, column=1) == {"2024-03": pytest.approx(0.02)}
    with pytest.raises(AmbiguousFileError) as raised:
        read_history(path).check_single()
    assert (raised.value.option, raised.value.choices) == ("column", ("AAA", "BBB"))
    assert list(read_history(path, options=ReadOptions(column="bbb")).values) == ["BBB"]


def test_a_web_page_is_called_one():
    with pytest.raises(UnreadableFileError, match="is a web page"):
        read_history(UPLOADS / "not_prices_web_page.csv")


@pytest.mark.parametrize(
    "dates",
    [
        ("31.01.2024", "29.02.2024", "28.03.2024"),
        ("1/31/24", "2/29/24", "3/28/24"),
        ("Jan 31, 2024", "February 29th, 2024", "Thu, Mar 28, 2024"),
        ("31-Jan-24", "29 FEB 2024", "28Mar2024"),
        ("20240131", "20240229", "20240328"),
        ("202401", "2024-02", "Mar 2024"),
        ("2024/1/31 16:00", "2024-02-29T23:00:00-05:00", "2024-03-28 00:00:00+09:00"),
        ("45322", "45351", "45379"),
        ("1706711400", "1709217000000", "1711632600"),
        ("2024-01-01", "2024-02-01", "2024-03-01"),
    ],
)
def test_the_usual_spellings_of_dates(dates):
    assert monthly(table("Close", [100, 110, 99], dates)) == UP_AND_DOWN


@pytest.mark.parametrize(
    "text",
    [
        table("Return", ["", "10%", "(10%)"]),
        table("Fund", ["", "10,0", "10,0-"]),
        table("Fund", ["", "0.1", "−0.1"]),
        table("NAV", ["1.000,00 $", "1 100", "990"]),
        table("Close", ["1,000", "1,100", "990.0"]),
        table("Close;Return", ["100;", "110;5", "99;5"]),
        table("Close\n;USD", [100, 110, 99]) + "\n\nTotal;309\nSource: somewhere",
        "Report;2024-04-02\n\n" + table("Close;Remark", ["100;a", "110;b", "99;c"]),
        "2024-03-28,99\n2024-02-29,110\n2024-01-31,100",
        ",0\n2024-01-31,100\n2024-02-29,110\n2024-03-28,99",
        ",Date,Fund\n0,2024-01-31,100\n1,2024-02-29,110\n2,2024-03-28,99",
        "Fund,\n100,2024-01-31\n110,2024-02-29\n99,2024-03-28",
        table("LOW;SYM;DAY", ["100;8;9", "110;8;9", "99;8;9"]),
        table("Ticker;Close", ["a;100", "A;110", "A;99"]),
        table("Close", [100, 110, 98, 99], (*MONTH_ENDS, MONTH_ENDS[-1])),
        table("Close", [100, 110, 99, 120], (*MONTH_ENDS, "2024-04-22")),
    ],
)
def test_layouts_and_spellings_of_numbers(text):
    assert monthly(text) == UP_AND_DOWN


def test_workbooks_parquet_and_pandas_give_the_same():
    prices = pd.Series([100, 110, 99.0], pd.to_datetime(MONTH_ENDS), name="Fund")
    rows = [["A title"], [], [None, "Date", "Close"], *([None, *row] for row in prices.items())]
    zoned = prices.tz_localize("Asia/Tokyo").to_frame().to_parquet()
    for source in (workbook(rows), zoned, prices, prices.to_period("M").to_frame()):
        assert monthly(source) == UP_AND_DOWN


@pytest.mark.parametrize(
    ("text", "option", "choice", "last"),
    [
        (
            table("Close", [1, 2, 3], ["01/02/24", "01/03/24", "01/04/24"]),
            "date_order",
            "day-first",
            0.5,
        ),
        (table("Close", ["1.000", "1.100", "990"]), "decimal_mark", "comma", -0.1),
        (table("Fund", [0.4, 0.5, 0.6]), "kind", "prices", 0.2),
        (table("Total return", [100, 110, 99]), "kind", "prices", -0.1),
        (table("Return", [0.3, -0.2, 0.25]), "unit", "percent", 0.0025),
        (table("Return", [0.01, 0.02, 0.01]), "unit", "decimal", 0.01),
        (table("Return %", [0.01, -0.02, 0.01]), "unit", "percent", 0.0001),
    ],
)
def test_a_doubt_is_asked_about_and_then_settled(text, option, choice, last):
    with pytest.raises(AmbiguousFileError, match=option.replace("_", "-")) as raised:
        monthly(text)
    assert (raised.value.option, choice in raised.value.choices) == (option, True)
    assert list(monthly(text, **{option: choice}).values())[-1] == pytest.approx(last)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("Close", [100, "about 110", 99]), "line 3: 'about 110' is not a number"),
        (table("Close", [1, 2, 3], ["2024-01-31", "2024-02-30", "2024-03-28"]), "line 3: .* date"),
        (table("Close", [1, 2, 3], ["", "2024-02-29", "2024-03-28"]), "line 2: '' is not a date"),
        (table("Close", [1, 2, 3], ["2024-01-05", "2024-01-19", "2024-02-02"]), "irregular dates"),
        (table("Close", [1, 2, 3], ["2024-01-15", "2024-02-15", "2024-03-15"]), "ends of two"),
        (table("Close", [1, 2, 3], [MONTH_ENDS[0], *MONTH_ENDS]), "different numbers for 2024-01"),
        (table("Close", ["1,000.5", "1,100.5"], separator=","), "more cells than the header"),
        (table("Close", [0, 0, 0]), "needs prices on at least two dates"),
        (table("Cum. return", [0.1, 0.1], MONTH_ENDS[:1] * 2), "on at least two dates"),
        (table("Open;High", ["1;2", "1;2"]), "no column named Close"),
        (table("Return", ["5%", "-150%"]), "loses over all"),
        ("2024-01-31,1,2\n2024-02-29,3,4", "needs a header"),
        ("Name,Age\nAnn,3", "no column of dates"),
        ("Date,Open,High,Low,Close,Adj Close,Volume\n", "no rows of numbers under its header"),
        ("Price,Close,High\nTicker,A,A\nDate,,\n", "no rows of numbers under its header"),
        ("Date,Close\n31-Jan,5\n29-Feb,6", "line 2: '31-Jan' is not a date"),
        ("As at,Close\n####,5\n####,6", "line 2: '####' is not a date"),
        ("2.02E+07,5\n2.02E+07,6", "line 1: .* is not a date"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        monthly(text)


def test_an_unknown_option_lists_the_known():
    with pytest.raises(InvalidInputError, match="choose from percent, decimal"):
        ReadOptions(unit="bps")


def test_only_whole_months_of_daily_data_have_a_return():
    days = sessions(pd.Timestamp("2023-01-04"), pd.Timestamp("2023-08-30"))
    returns = pd.Series(np.random.default_rng(0).normal(0, 0.01, len(days)), days, name="Return")
    whole = (1 + returns).groupby(days.strftime("%Y-%m")).prod() - 1
    returns["2023-03-15"] = np.nan
    returns = returns.drop(returns.loc["2023-05-10":"2023-05-31"].index)
    returns[pd.Timestamp("2023-07-04")] = np.nan
    expected = whole[["2023-02", "2023-04", "2023-06", "2023-07"]].to_dict()
    assert monthly(returns.sort_index()) == pytest.approx(expected)


def test_a_gap_in_prices_is_not_bridged():
    dates = ["2023-10-31", "2023-11-30", *MONTH_ENDS, "2024-04-30"]
    history = read_history(table("Adj Close", [400, 400, 100, 110, 0, 50], dates).encode())
    assert history.monthly_returns.iloc[:, 0].dropna().tolist() == pytest.approx([0, 0.1])
    assert "zero or less" in history.warnings[0]


def test_frenchs_files_are_known_by_their_columns_whatever_their_names(simulation, tmp_path):
    data = simulation.data
    write_french(tmp_path, data.factors_monthly, data.factors_daily)
    for number, path in enumerate(sorted(tmp_path.iterdir())):
        with zipfile.ZipFile(tmp_path / f"{number}.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, "inside.CSV")
        path.unlink()
    (tmp_path / "fund.csv").write_text(table("Close", [100, 110, 99]))
    french = read_french(tmp_path)
    assert french["monthly"].vintage == "202605"
    pd.testing.assert_frame_equal(
        french["monthly"].table, data.factors_monthly, check_like=True, atol=1e-10
    )
    np.testing.assert_allclose(
        french["daily"].table[data.factors_daily.columns], data.factors_daily, atol=1e-10
    )


def test_frenchs_missing_codes_and_a_copy_in_decimals(simulation):
    factors = simulation.data.factors_monthly[["mkt", "rf"]].copy()
    np.testing.assert_allclose(
        read_french_file(french_text(factors / 100).encode()).table, factors, atol=1e-8
    )
    factors.iloc[:2, 0] = [-0.9999, -9.99]
    assert read_french_file(french_text(factors).encode()).table["mkt"].isna().sum() == 2


@pytest.mark.parametrize("n_rows", [3, 24, 59, 60])
@pytest.mark.parametrize("frequency", ["monthly", "daily"])
@pytest.mark.parametrize("divisor", [1, 100])
def test_a_factor_files_unit_does_not_depend_on_its_length(simulation, n_rows, frequency, divisor):
    factors = getattr(simulation.data, f"factors_{frequency}")[["mkt", "smb", "rf"]].tail(n_rows)
    read = read_french_file(french_text(factors / divisor).encode())
    np.testing.assert_allclose(read.table, factors, atol=1e-8)


def test_calm_days_in_percent_are_not_taken_for_decimals():
    calm = pd.DataFrame({"wml": [0.004, -0.003] * 40}, pd.bdate_range("2017-01-02", periods=80))
    np.testing.assert_allclose(read_french_file(french_text(calm).encode()).table, calm)


@pytest.mark.parametrize(
    ("scales", "cause"),
    [([1, 0.01, 1], "mkt in percent and smb in decimals"), ([0.01, 0.01, 1], "risk-free rate of")],
)
def test_a_factor_file_in_two_units_is_refused(simulation, scales, cause):
    factors = simulation.data.factors_monthly[["mkt", "smb"]].assign(rf=0.001)
    with pytest.raises(UnreadableFileError, match=cause):
        read_french_file(french_text(factors * scales).encode())


@pytest.mark.parametrize("frequency", ["monthly", "daily"])
@pytest.mark.parametrize("scale", [1, 100])
def test_factors_can_be_a_table_named_as_the_loadings_are(simulation, frequency, scale):
    own = getattr(simulation.data, f"factors_{frequency}")[["mkt", "smb5", "rmw", "wml", "rf"]]
    read = read_own_factors(scale * own.rename(columns={"mkt": "beta", "smb5": "smb"}))
    pd.testing.assert_frame_equal(read[frequency].table, own, check_like=True, check_freq=False)


def test_a_typed_table_keeps_its_names_and_every_digit():
    values = np.random.default_rng(2).normal(0, 0.04, (30, 3))
    own = pd.DataFrame(values, pd.period_range("2020-01", periods=30, freq="M"), [2030, 10107, 0])
    read = read_history(own).monthly_returns
    assert list(read) == ["2030", "10107", "0"]
    np.testing.assert_array_equal(read, values)
    with pytest.raises(UnreadableFileError):
        read_history(own.iloc[:0])


def test_french_folders_that_cannot_serve_say_why(simulation, tmp_path):
    factors = simulation.data.factors_monthly
    with pytest.raises(MissingDataError, match="lacks French's monthly"):
        read_french(tmp_path)
    write_french(tmp_path, factors)
    (tmp_path / "older.csv").write_text(french_text(factors[["wml"]].iloc[:-3]))
    with pytest.raises(UnreadableFileError, match="different versions"):
        read_french(tmp_path)
    (tmp_path / "F-F_Momentum_Factor.csv").write_text("<html>Sign in</html>")
    with pytest.raises(UnreadableFileError, match=r"F-F_Momentum_Factor\.csv is a web page"):
        read_french(tmp_path)


def test_only_the_first_of_several_tables_is_read():
    rows = "\n202401, 1.5, 2\n202402, -2.5, 3\n202403, 4, -5\n"
    text = f"Value weighted\n,Food,Beer{rows}\nEqual weighted\n,Food,Beer{rows.replace('5', '6')}"
    assert list(monthly(text).values()) == pytest.approx([0.015, -0.025, 0.04])


def _edited_workbook(old, new):
    original = zipfile.ZipFile(io.BytesIO(workbook([["Date", "Close"], [MONTH_ENDS[0], 100]])))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(old, new))
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"x" * 20_000_001, "larger than the limit of 20 MB"),
        (lambda: b"1\n" * 200_002, "200,001 rows"),
        (lambda: b"1," * 1_001, "columns or more, and the limit is 1,000"),
        (lambda: b"," * 900 + b"\n1" * 9_000, "cells or more, and the limit is 2,000,000"),
        (lambda: _edited_workbook(b"<sheetData>", b" " * 61_000_000), "unpacks to more"),
        (lambda: _edited_workbook(b'r="B2"', b'r="XFD1048576"'), "1,048,576 rows"),
        (lambda: _edited_workbook(b'r="B2"', b'r="ZZ100000"'), "cells or more, and the limit"),
        (lambda: pd.DataFrame({"a": np.zeros(200_001)}).to_parquet(), "200,001 rows"),
        (
            lambda: pd.DataFrame({"a": pd.Categorical(["x" * 9_000] * 9_000)}).to_parquet(),
            "unpacks",
        ),
        (lambda: workbook([["Date"]])[:-40], "damaged or cut short"),
        (
            lambda: (
                pd.DataFrame({"a": ["QZQ"]}).to_parquet(compression=None).replace(b"QZQ", b"Q\xffQ")
            ),
            "damaged or cut short",
        ),
        (lambda: b"PAR1 and no more", "damaged or cut short"),
        (lambda: b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (lambda: b"\x89PNG\0\0\0\0", "is not a table"),
    ],
)
def test_files_past_a_limit_or_damaged_are_refused(make, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read_history(make())


def test_a_workbook_that_only_claims_a_huge_range_is_read_for_what_it_holds():
    with pytest.raises(UnreadableFileError, match="at least two dates"):
        read_history(_edited_workbook(b'ref="A1:B2"', b'ref="A1:XFD1048576"'))
