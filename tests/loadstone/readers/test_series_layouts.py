"""One fund's months, as vendors lay them out and in each form that returns come in."""

import numpy as np
import pandas as pd
import pytest

from loadstone.errors import UnreadableFileError
from loadstone.readers.history import read_history
from loadstone.readers.options import AmbiguousFileError, ReadOptions

MONTHS = pd.period_range("2023-01", periods=36, freq="M")
RETURNS = pd.Series(np.random.default_rng(4).normal(0.012, 0.04, 36).round(4), MONTHS)
ENDS = pd.date_range("2022-12-31", periods=37, freq="ME")
LEVEL = np.r_[100, 100 * (1 + RETURNS).cumprod()]
BARE = LEVEL * 0.997 ** np.arange(37)
PADDED = np.r_[np.nan, RETURNS]
YEARS = pd.DataFrame(
    100 * RETURNS.to_numpy().reshape(3, 12), [2023, 2024, 2025], MONTHS[:12].strftime("%b")
)
YIELDS = (4 + np.random.default_rng(1).normal(0, 0.15, 37).cumsum()).round(2)
OHL = {"Open": BARE, "High": BARE, "Low": BARE}


def dated(columns, date="Date", spelling="%Y-%m-%d", days=ENDS):
    return pd.DataFrame({date: days.strftime(spelling), **columns}).to_csv(index=False)


def read(text, **options):
    return read_history(text.encode(), options=ReadOptions(**options))


LAYOUTS = {
    "Alpha Vantage": dated(
        {**OHL, "close": BARE, "adjusted close": LEVEL, "dividend amount": 0}, "timestamp"
    ),
    "Nasdaq's indexes": dated({"Index Value": LEVEL, "Net Change": PADDED, **OHL}, "Trade Date"),
    "State Street": dated(
        {"NAV": LEVEL, "Shares Outstanding": 900, "Total Net Assets": 900 * LEVEL}
    ),
    "below another table": "Start,End,CumulativeReturn,Best,Worst,Fees\n100,120,20.5,3,-2,1\n\n"
    + dated({"Return": RETURNS}, days=ENDS[1:]),
    "October as a spreadsheet writes it": dated({"Close": LEVEL}, spelling="%Y.%m").replace(
        ".10,", ".1,"
    ),
    "with the fund's flows": dated({"Adj Close": LEVEL, "Flows": PADDED, "Invested": "Yes"}),
    "Tiingo": dated(
        {"close": BARE, **OHL, "adjClose": LEVEL, "adjOpen": LEVEL, "splitFactor": 1},
        spelling="%Y-%m-%dT00:00:00.000Z",
    ),
    "Quandl": dated(
        {**OHL, "Close": BARE, "Ex-Dividend": 0, "Adj. Open": BARE, "Adj. Close": LEVEL}
    ),
    "Stooq in bulk": dated(
        {"<TICKER>": "ZZZZ.US", "<PER>": "M", "<TIME>": "000000", "<CLOSE>": LEVEL},
        "<DATE>",
        "%Y%m%d",
    ),
    "Bloomberg": "Security,ZZZZ US Equity,\nStart Date,12/31/2022,\nCurrency,USD,\n,,\n"
    + dated({"PX_LAST": BARE, "TOT_RETURN_INDEX_GROSS_DVDS": LEVEL}, spelling="%m/%d/%Y"),
    "statistics above": "Price,,,Volume\nHigh,190,03-Dec-2025,Max\nLow,99,03-Jan-2023,Min\n\n"
    + dated({"Close": LEVEL, "Net": 0.1, "Volume": 9}, "Exchange Date", "%d-%b-%Y"),
    "CRSP": dated(
        {
            "PERMNO": 99999,
            "TICKER": ["OLD"] * 9 + ["NEW"] * 28,
            "PRC": -BARE,
            "RET": ["C", *RETURNS],
            "RETX": 0.01,
        },
        "date",
        "%Y%m%d",
    ),
    "CRSP's codes": dated({"RET": np.r_[-66, RETURNS]}, "date", "%Y%m%d"),
    "CRSP 2": dated(
        {"PERMNO": 99999, "MthPrc": BARE, "MthRet": PADDED, "MthRetx": 0.01, "vwretd": 0.01},
        "MthCalDt",
    ),
    "Compustat": dated(
        {"gvkey": 1690, "tic": "ZZZZ", "curcdm": "USD", "prccm": BARE, "trt1m": 100 * PADDED},
        "datadate",
    ),
    "ProShares": dated(
        {
            "ProShares Name": "Example",
            "Ticker": "ZZZZ",
            "NAV": LEVEL,
            "Prior NAV": np.r_[99, LEVEL[:-1]],
            "NAV Change (%)": 100 * PADDED,
            "Assets Under Management": 5000 * LEVEL,
        }
    ),
    "Barchart": dated({**OHL, "Latest": LEVEL, "%Change": "1%", "Open Int": 9}, "Time")
    + "Downloaded from Barchart.com as of 01-05-2026 09:15am CDT",
    "iShares": dated({"NAV per Share": LEVEL, "Ex-Dividends": "--", "Shares Outstanding": BARE}),
    "yfinance's funds": dated({**OHL, "Close": LEVEL, "Stock Splits": 0, "Capital Gains": 0}),
    "a close among its companions": dated(
        {"Close": LEVEL, "Bid": BARE, "Prev Close": BARE, "VWAP": BARE, "Market Cap": BARE}
    ),
    "reinvested price": dated({"Close": BARE, "Reinvested Price": LEVEL}),
    "total return index": dated({"Close": BARE, "Total Return Index": LEVEL}),
    "dollars beside euros": dated({"Price (USD)": LEVEL, "Local Currency": "EUR"}),
    "a European index in dollars": "Euro Stoxx 50 ETF\n" + dated({"NAV": LEVEL}),
    "a high-yield fund": dated({"High Yield": LEVEL / 20}),
    "a rate of return": dated({"Rate of Return": PADDED}),
    "returns of a yield factor": dated({"Dividend Yield": PADDED}),
    "event rows": dated({"Adj Close": LEVEL}, spelling="%Y-%m-01")
    + "2024-02-07,\n2024-05-08,0.24 Dividend",
    "years by months": "Net returns (%)\n" + YEARS.assign(YTD=25).to_csv(index_label="Year"),
    "months by years": YEARS.T.map("{:.2f}%".format).to_csv(index_label="Month") + "Total,1%,2%,3%",
    "year and month": pd.DataFrame(
        {"Year": MONTHS.year, "Month": MONTHS.month, "Return": RETURNS.to_numpy(), "Volume": 9}
    ).to_csv(index=False),
    "year and month's name": pd.DataFrame(
        {"Month": MONTHS.strftime("%B"), "Year": MONTHS.year, "Return": RETURNS.to_numpy()}
    ).to_csv(index=False),
    "numbered months": YEARS.set_axis(range(1, 13), axis=1).to_csv(index_label="Year"),
    "initials of months": YEARS.set_axis(list("JFMAMJJASOND"), axis=1).to_csv(index_label="Year"),
    "CRSP's funds": dated({"crsp_fundno": 31, "mret": PADDED, "mnav": BARE}, "caldt", "%Y%m%d"),
    "log prices": dated({"ln_close": np.log(LEVEL)}),
    "log prices in base ten": dated({"Log10 Price": np.log10(LEVEL)}),
    "log prices by title": "Natural log of the total return index\n" + dated({"F": np.log(LEVEL)}),
    "no logarithm": dated({"Logitech Price": LEVEL}),
    "changes in log prices": dated({"dlog_price": np.log1p(PADDED)}),
    "log in brackets": dated({"Return (log)": np.log1p(PADDED)}),
    "inception to date": dated({"ITD Return": [f"{n:.8f}%" for n in LEVEL - 100]}),
    "log": dated({"Log Return": np.log1p(PADDED)}),
    "log in one word": dated({"MonthlyLogReturn": np.log1p(PADDED)}),
    "above another table": dated({"Return": RETURNS}, "Month", "%Y%m", ENDS[1:])
    + dated({"Equities": 900 * BARE}),
    "log by title": "Continuously compounded returns\n" + dated({"Fund": np.log1p(PADDED)}),
    "cumulative": dated(
        {"Cumulative Return": [f"{n:.8f}%" for n in LEVEL[1:] - 100]}, days=ENDS[1:]
    ),
    "cumulative from zero": dated({"cum_ret": LEVEL / 100 - 1}),
    "growth of one": dated({"Cumulative Return": LEVEL / 100}),
    "a cumulative figure above": "Cumulative return since inception: 54%\n"
    + dated({"Fund": PADDED}),
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("spell", [str, str.upper, lambda text: text.replace(",", ";")])
def test_each_layout_gives_the_funds_returns(name, spell):
    history = read(spell(LAYOUTS[name]))
    history.check_single()
    found = history.monthly_returns.iloc[:, 0].dropna()
    assert list(found.index) == list(MONTHS)
    np.testing.assert_allclose(found, RETURNS, atol=1e-8)
    assert not history.excess


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (dated({"Excess Return": PADDED}), {}),
        (dated({"Return": PADDED}) + "\nReturns are in excess of bills.", {}),
        (dated({"Fund-RF": PADDED}), {}),
        (dated({"XS Return": PADDED}), {}),
        (dated({"xret": PADDED}), {}),
        (dated({"Risk premium": PADDED}), {}),
        ("Returns above the one-month Treasury bill\n" + dated({"Fund": PADDED}), {}),
        ("Returns net of the T-bill rate\n" + dated({"Fund": PADDED}), {}),
        (
            "This file contains monthly self-financing excess returns.\n\n"
            + dated({"USA": PADDED}),
            {},
        ),
        (dated({"Return": PADDED}), {"kind": "excess-returns"}),
    ],
)
def test_excess_returns_are_known_by_header_title_or_option(text, options):
    assert read(text, **options).excess
    assert not read(text, kind="returns").excess


@pytest.mark.parametrize(
    ("text", "option", "choice"),
    [
        (dated({"Partners LP": PADDED, "Total Return": PADDED / 2}), "column", "Partners LP"),
        (dated({"Partners LP": PADDED / 2, "Total Return": PADDED}), "column", "Total Return"),
        (dated({"Return": [f"{n:.8f}%" for n in LEVEL - 100]}), "kind", "cumulative-returns"),
        (dated({"Close": BARE, "Total Return": PADDED}), "column", "Total Return"),
        (dated({"Close": BARE, "TRI": LEVEL}), "column", "TRI"),
        (dated({"Close": BARE, "Fund TR Index": LEVEL}), "column", "Fund TR Index"),
        (dated({"Ticker": "ZZZZ", "Close": BARE, "TRI": LEVEL}), "column", "TRI"),
        (dated({**OHL, "Close": LEVEL, "Other Fund": BARE}), "column", "Close"),
        (dated({"Index Level": BARE, "NAV per Share": LEVEL}), "column", "NAV per Share"),
        (
            dated({"Close": BARE, "Return with dividends": PADDED}),
            "column",
            "Return with dividends",
        ),
        (dated({"permno": 99999, "gain": PADDED, "me": BARE}), "column", "gain"),
        (dated({"SP500": LEVEL, "Long Interest Rate": YIELDS}), "column", "SP500"),
        (
            ",Comp.,Dividend,Earnings,Real,Return\n"
            + dated({"P": LEVEL, "D": 2, "E": 5, "Price": BARE, "Twin": BARE}).replace(
                "Twin", "Price"
            ),
            "column",
            "P",
        ),
        (dated({"G Fund": BARE, "C Fund": LEVEL}), "column", "C Fund"),
        (dated({"Fund": PADDED, "Risk-free rate": 0.003}), "column", "Fund"),
    ],
)
def test_a_doubt_about_the_series_is_asked(text, option, choice):
    with pytest.raises(AmbiguousFileError) as raised:
        read(text).check_single()
    assert (raised.value.option, choice in raised.value.choices) == (option, True)
    found = read(text, **{option: choice}).monthly_returns.dropna()
    np.testing.assert_allclose(found.iloc[:, 0], RETURNS, atol=1e-8)


def test_a_grid_with_a_benchmark_under_each_year_holds_two_series():
    both = pd.concat({"Fund": YEARS, "Index": YEARS / 2}).swaplevel().sort_index()
    found = read(both.to_csv(), column="fund").monthly_returns
    np.testing.assert_allclose(found.iloc[:, 0], RETURNS)
    with pytest.raises(AmbiguousFileError, match="2 series"):
        read(both.to_csv()).check_single()


def test_prices_can_be_said_to_be_really_of_the_first():
    text = dated({"NAV": LEVEL}, days=ENDS + pd.Timedelta(days=1))
    found = read(text, first_of_month="as-dated").monthly_returns.iloc[:, 0].dropna()
    assert found.to_dict() == pytest.approx(RETURNS.to_dict())


@pytest.mark.parametrize(
    ("columns", "is_adjusted"),
    [
        ({"Close": BARE, "Adj Close": LEVEL}, True),
        ({"Close": BARE, "Adj Close": BARE}, False),
        ({"Price Return": PADDED}, False),
    ],
)
def test_an_adjusted_close_that_equals_the_close_shows_no_dividends(columns, is_adjusted):
    assert read(dated(columns)).is_adjusted == is_adjusted


def test_quarters_growth_factors_and_twin_columns_are_refused_for_what_they_are():
    with pytest.raises(UnreadableFileError, match="quarterly dates"):
        read(dated({"Close": LEVEL[::3]}, days=ENDS[::3]))
    with pytest.raises(UnreadableFileError, match="1 plus returns"):
        read(dated({"Return": 1 + PADDED}))
    with pytest.raises(UnreadableFileError, match="2 columns named"):
        read(dated({"Close": LEVEL, "Twin": BARE}).replace("Twin", "Close"))


def test_a_summer_midnight_at_the_winters_offset_keeps_its_day():
    text = "Date,Close\n2024-03-08 00:00:00-05:00,5\n2024-03-10 23:00:00-05:00,6\n"
    assert read(text).values.index.day.tolist() == [8, 11]


def test_a_date_column_that_a_spreadsheet_mangled_is_named():
    with pytest.raises(UnreadableFileError, match=r"line 2: '2\.02402E\+07' is not a date"):
        read("Date,Close\n2.02402E+07,5\n2.02403E+07,6\n")


def test_basis_points_are_known_by_their_header():
    found = read(dated({"Return (bps)": 10_000 * PADDED})).monthly_returns.dropna()
    np.testing.assert_allclose(found.iloc[:, 0], RETURNS, atol=1e-8)


def test_returns_over_several_periods_are_refused_for_that_reason():
    with pytest.raises(UnreadableFileError, match="needs each period's own return"):
        read(dated({"YTD Return": PADDED}))
    with pytest.raises(UnreadableFileError, match="is net of a benchmark"):
        read(dated({"Excess Return vs Benchmark": PADDED}))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (dated({"NAV (EUR)": LEVEL}), "EUR"),
        (dated({"nav_chf": LEVEL}), "CHF"),
        (dated({"Price in euros": LEVEL}), "EUR"),
        (dated({"Return (GBP)": PADDED}), "GBP"),
        (dated({"Growth (EUR)": LEVEL, "Income (USD)": BARE}), "EUR"),
        (dated({"NAV": [f"£{n:.2f}" for n in LEVEL]}), "GBP"),
        (dated({"NAV": LEVEL, "Currency": "EUR"}), "EUR"),
        (dated({"Symbol": "ZZZZ", "Close": LEVEL, "CCY": ["USD"] * 36 + ["JPY"]}), "JPY"),
        ("Example Fund in Canadian dollars\n" + dated({"NAV": LEVEL}), "CAD"),
        ("Base currency USD,\nClass currency,EUR\n\n" + dated({"NAV": LEVEL}), "EUR"),
        (dated({"NAV": LEVEL}) + "\nAll prices are in euro.", "EUR"),
    ],
)
def test_a_series_in_another_currency_is_refused(text, code):
    with pytest.raises(UnreadableFileError, match=f"is in {code}, and the factors are in US"):
        read(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (dated({"Yield": YIELDS}), None),
        (dated({"YTM": YIELDS}), None),
        (dated({"SEC Yield": [f"{n}%" for n in YIELDS]}), None),
        (dated({"Interest rate (%)": YIELDS}), None),
        (dated({"DGS10": YIELDS}, "observation_date"), None),
        (dated({"1 Mo": YIELDS, "10 Yr": YIELDS + 1}), None),
        ("10-year Treasury yield\n" + dated({"Value": YIELDS}), None),
        (dated({"Price": YIELDS, "Open": YIELDS}), "10-Year Bond Yield Historical Data.csv"),
        (dated({"Close": YIELDS, "Adj Close": YIELDS}), "^TNX.csv"),
    ],
)
def test_yields_and_rates_are_refused_unless_the_kind_is_stated(text, name):
    with pytest.raises(UnreadableFileError, match="is a yield or a rate"):
        read_history(text.encode(), name)
    assert read_history(text.encode(), name, ReadOptions(kind="prices")).kind == "prices"


def test_unnamed_percentages_that_drift_are_not_taken_for_returns():
    with pytest.raises(AmbiguousFileError, match="drifts as returns do not"):
        read(dated({"Series": [f"{n:.2f}%" for n in np.linspace(3, 5, 37)]}))


@pytest.mark.parametrize(
    ("beside", "column"),
    [("Fees", "Ending Balance"), ("external_flow", "nav"), ("Invested", "Portfolio Value")],
)
def test_an_accounts_balance_is_not_a_price(beside, column):
    text = dated({beside: 500, column: LEVEL}, "Month", "%b %Y")
    with pytest.raises(UnreadableFileError, match="moves with deposits and withdrawals"):
        read(text, column=column)
    assert read(text, column=column, kind="prices").kind == "prices"


def test_returns_that_are_called_cumulative_and_do_not_build_up_are_asked_about():
    text = "Cumulative and monthly returns\n" + dated({"Fund": RETURNS}, days=ENDS[1:])
    with pytest.raises(AmbiguousFileError, match="too jumpy to be cumulative"):
        read(text)
    np.testing.assert_allclose(read(text, kind="returns").monthly_returns["Fund"], RETURNS)


def test_a_wrapped_header_is_named_and_chosen_on_one_line():
    text = dated({"First\nfund": LEVEL, "Second\nfund": BARE})
    with pytest.raises(AmbiguousFileError, match="First fund or Second fund"):
        read(text).check_single()
    np.testing.assert_allclose(read(text, column="First fund").values["First fund"], LEVEL)
