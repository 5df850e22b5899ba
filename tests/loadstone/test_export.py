import io
import json

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import loadstone
from loadstone.display.export import render
from loadstone.display.measures import show
from loadstone.errors import InvalidInputError
from tests.support.markets import market_of

AWKWARD = '=HYPERLINK("x") <b>\x1b[2J'


@pytest.fixture(scope="module")
def table(simulation):
    securities = simulation.data.securities.copy()
    securities.loc["AX1", "name"] = AWKWARD
    return market_of(simulation.data, securities=securities).table()


def test_machine_formats_keep_full_precision_and_say_that_data_is_simulated(table):
    read = {
        "csv": lambda content: pd.read_csv(io.BytesIO(content)),
        "json": lambda content: pd.DataFrame(json.loads(content)),
        "parquet": lambda content: pd.read_parquet(io.BytesIO(content)),
    }
    numbers = table.stocks.select_dtypes("number")
    for kind, reader in read.items():
        rows = reader(render(table, kind)).set_index("ticker")
        assert_frame_equal(rows[numbers.columns], numbers, check_exact=True)
        assert rows["notice"].str.startswith("Simulated data").all()


def test_a_workbook_has_number_formats_and_its_provenance(table):
    book = openpyxl.load_workbook(io.BytesIO(render(table, "xlsx")))
    header, first = list(book["stocks"].iter_rows(max_row=2))
    cells = {name.value: cell for name, cell in zip(header, first, strict=True)}
    assert cells["beta"].value == pytest.approx(table.stocks["beta"].iloc[0], rel=1e-14)
    assert (cells["beta"].number_format, cells["r2"].number_format) == ("0.00", "0.0%")
    assert cells["name"].data_type == "s"
    about = dict(book["About"].values)
    assert (about["model"], about["end"], about["source"]) == ("carhart", "2026-05", "simulated")


def test_a_labelled_workbook_has_the_pages_words_and_units(table):
    book = openpyxl.load_workbook(io.BytesIO(render(table, "xlsx", is_labelled=True)))
    header, first = list(book["Stocks"].iter_rows(max_row=2))
    formats = {name.value: cell.number_format for name, cell in zip(header, first, strict=True)}
    assert (formats["Carhart beta"], formats["Alpha a year"]) == ("0.00", "+0.0%;-0.0%")
    assert dict(book["About"].values)["Prices through"] == table.about["prices_through"]


@pytest.mark.parametrize("is_labelled", [False, True])
def test_a_workbooks_holdings_and_returns_are_read_back(simulation, is_labelled):
    market = market_of(simulation.data)
    own = market.portfolio("AX1 $6000, BX1 -$1500")
    again = market.portfolio(render(own, "xlsx", is_labelled=is_labelled), sheet="holdings")
    assert again.holdings["value"].to_dict() == {"AX1": 6000, "BX1": -1500}
    content = render(market.stock("AX1"), "xlsx", is_labelled=is_labelled)
    fund = market.fund(content, sheet="inputs", column="return", model="carhart")
    assert fund.estimates["beta"] == pytest.approx(market.stock("AX1").estimates["beta"])


def test_users_text_stays_text(table):
    assert pd.read_csv(io.BytesIO(render(table, "csv")))["name"][0] == f"'{AWKWARD}"
    assert json.loads(render(table, "json"))[0]["name"] == AWKWARD
    assert "\x1b" not in table.text()
    assert "&lt;b&gt;" in table._repr_html_()


def test_a_failed_save_leaves_nothing_behind(table, tmp_path):
    for path, message in [("no/such.csv", "Could not write"), ("table.pdf", "format of table.pdf")]:
        with pytest.raises(InvalidInputError, match=message):
            loadstone.save(table, tmp_path / path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("alpha_annual", 0.0123, "+1.2%"),
        ("alpha_annual", -0.0001, "0.0%"),
        ("beta", -1.274, "-1.27"),
        ("beta", float("nan"), "–"),
        ("alpha_p", 1e-7, "<0.001"),
        ("n_obs", 1255, "1,255"),
    ],
)
def test_how_figures_are_written(name, value, text):
    assert show(name, value) == text
