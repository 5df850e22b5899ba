"""However a table is saved, it gives the clean file's result or a question, never another."""

import contextlib
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loadstone.errors import LoadstoneError
from loadstone.readers.french import read_french_file
from loadstone.readers.grid import read_grid
from loadstone.readers.history import read_history
from loadstone.readers.holdings import holdings_from_rows, parse_holdings, read_holdings
from loadstone.readers.index_tables import CAPS, read_constituents, read_figures
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from tests.support.files import UPLOADS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d"]
styles = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "decimal_mark": st.sampled_from(["point", "comma"]),
        "thousands": st.booleans(),
        "decimals": st.integers(0, 4),
        "currency": st.sampled_from(["{}", "${}", "{} USD"]),
        "negative": st.sampled_from(["-{}", "({})", "−{}"]),
        "case": st.sampled_from([str, str.upper, str.lower]),
        "title": st.sampled_from([[], [["A report, made today"], []]]),
        "footer": st.sampled_from([[], [[], ["Some small print follows; read it."]]]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "reverse_columns": st.booleans(),
    }
)


def spell(value, style):
    text = f"{abs(value):{',' * style['thousands']}.{style['decimals']}f}"
    if style["decimal_mark"] == "comma":
        text = text.translate(str.maketrans(",.", ".,"))
    text = style["currency"].format(text)
    return style["negative"].format(text) if value < 0 else text


def save(rows, style):
    rows = [[style["case"](cell) for cell in row] for row in rows]
    rows = [row[::-1] for row in rows] if style["reverse_columns"] else rows
    writer = csv.writer(
        text := io.StringIO(), delimiter=style["separator"], lineterminator=style["line_end"]
    )
    writer.writerows([*style["title"], *rows, *style["footer"]])
    return text.getvalue().encode(style["encoding"])


def read_and_answer(read, content, truths, style):
    """Only what the reader asks about is stated."""
    stated = {}
    if style["separator"] == "," or "$" in style["currency"]:
        # There, 1,234 with nothing else to go by is read as Americans write it.
        stated = {"decimal_mark": "comma"} if style["decimal_mark"] == "comma" else {}
    for _ in range(len(truths) + 1):
        try:
            return read(content, options=ReadOptions(**stated))
        except AmbiguousFileError as doubt:
            stated[doubt.option] = truths[doubt.option]
    pytest.fail("An answer did not settle its question")


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["AAPL", "F", "BRK-B", "NA", "LOW", "ALL", "TRUE", "KEY", "E", "INF"]),
        st.floats(1, 5e6) | st.floats(-5e4, -1),
        min_size=1,
    ),
    styles,
)
def test_holdings_survive_any_way_of_saving(held, style):
    rows = [[ticker, "Some Co., Inc.", spell(value, style)] for ticker, value in held.items()]
    content = save([["Symbol", "Description", "Market Value"], *rows], style)
    holdings = read_and_answer(read_holdings, content, style, style)
    expected = {ticker: round(value, style["decimals"]) for ticker, value in held.items()}
    assert {each.ticker: each.value for each in holdings.positions} == pytest.approx(expected)
    assert holdings_from_rows(holdings.to_rows()) == holdings


@seeded
@given(
    st.lists(st.floats(1, 5e4), min_size=3, max_size=30),
    st.dates(pd.Timestamp("1990-01-01").date(), pd.Timestamp("2025-01-01").date()),
    st.sampled_from(DATE_FORMATS),
    st.booleans(),
    styles,
)
def test_prices_survive_any_way_of_saving(prices, first, spelling, newest_first, style):
    days = pd.bdate_range(first, periods=len(prices))
    rows = [
        [f"{day:{spelling}}", "7", spell(p, style)] for day, p in zip(days, prices, strict=True)
    ]
    content = save([["Date", "Volume", "Adj Close"], *rows[:: -1 if newest_first else 1]], style)
    order = "month-first" if spelling.startswith("%m") else "day-first"
    read = read_and_answer(read_history, content, style | {"date_order": order}, style).values
    assert list(read.index) == list(days)
    np.testing.assert_allclose(read.iloc[:, 0], [round(p, style["decimals"]) for p in prices])


WORDS = [*"-,\n\t (0é", "AAPL", "cash", "short", "10", "40%", "$5", "shares", "of", "1,200"]
WORDS += ["Total", "Ticker", "Value"]
READERS = [
    read_holdings,
    read_history,
    read_french_file,
    lambda content: read_constituents(read_grid(content)),
    lambda content: read_figures(read_grid(content), CAPS),
]
SCRAPS = [
    b"",
    b",",
    b"\n",
    b'"',
    b";",
    b"-",
    b"%",
    b"$",
    b"(",
    b"0",
    b" ",
    b"Total",
    b"\xff",
    b"Date",
]


@seeded
@given(
    st.sampled_from(sorted(UPLOADS.glob("*.csv"))),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 60), st.sampled_from(SCRAPS)), max_size=5),
)
def test_a_mangled_file_is_read_or_refused_in_one_sentence(path, edits):
    content = path.read_bytes()
    for place, length, scrap in edits:
        start = int(place * len(content))
        content = content[:start] + scrap + content[start + length :]
    for read in READERS:
        try:
            read(content)
        except LoadstoneError as error:
            assert "\n" not in str(error)
            assert "damaged" not in str(error)


@seeded
@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_whatever_typed_text_gives_survives_the_grid(words):
    with contextlib.suppress(LoadstoneError):
        holdings = parse_holdings(" ".join(words))
        assert holdings.positions
        assert holdings_from_rows(holdings.to_rows()) == holdings
