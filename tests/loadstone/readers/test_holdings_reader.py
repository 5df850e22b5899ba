import json

import pandas as pd
import pytest

from loadstone.errors import InvalidInputError, UnreadableFileError
from loadstone.readers.holdings import (
    as_holdings,
    holdings_from_rows,
    parse_holdings,
    read_holdings,
)
from loadstone.readers.options import AmbiguousFileError, ReadOptions
from tests.support.files import UPLOADS, workbook

EXPORTS = {
    "fidelity_positions": {"AAPL": 3000, "MSFT": 2000, "BRK-B": 1000, "VTI": 3000, "CASH": 1000},
    "fidelity_positions_mixed": {
        "AAPL": 4000,
        "TSLA": -1000,
        "CASH": 3830,
        "-AAPL270115C220": 200,
        "912797ZZ0": 2970,
    },
    "schwab_positions": {
        "AAPL": 3000,
        "BRK-B": 1000,
        "F": 12000,
        "CASH": 3800,
        "AAPL 01/15/2027 220.00 C": 200,
    },
    "schwab_all_accounts_older": {"AAPL": 6500, "MSFT": 2000, "CASH": 1500},
    "vanguard_OfxDownload": {"AAPL": 2000, "BRK-B": 1000, "VTI": 6000, "CASH": 1000},
}
ACCOUNTS = ("00000001", "00000002", "00000003", "10000001", "10000002", "...001", "12345678")
SIGNS = {"dollars": "${:g}", "percent": "{:g}%", "shares": "{:g} shares"}


def values(holdings):
    return {each.ticker or each.name: each.value for each in holdings.positions}


def written(holdings):
    return ", ".join(
        f"{each.ticker or each.name} "
        + ("?" if each.value is None else SIGNS[each.unit].format(each.value))
        for each in holdings.positions
    )


@pytest.mark.parametrize("name", EXPORTS)
def test_a_brokers_export_gives_its_positions_however_it_was_saved(name):
    content = (UPLOADS / f"{name}.csv").read_bytes()
    text = content.decode("utf-8-sig")
    holdings = read_holdings(UPLOADS / f"{name}.csv")
    assert values(holdings) == EXPORTS[name]
    assert holdings.warnings == ()
    assert not any(account in repr(holdings) for account in ACCOUNTS)
    for saved in (
        text.replace("\r\n", "\n").encode(),
        text.encode("utf-16"),
        text.lower().encode(),
    ):
        assert list(values(read_holdings(saved)).values()) == list(values(holdings).values())
    assert holdings_from_rows(json.loads(json.dumps(holdings.to_rows()))) == holdings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AAPL 40%\nmsft 60 %", "AAPL 40%, MSFT 60%"),
        ("AAPL 40%, MSFT 60%", "AAPL 40%, MSFT 60%"),
        ("AAPL, 10 shares\nMSFT $2,000\ncash 500", "AAPL 10 shares, MSFT $2000, CASH $500"),
        ("aapl msft\nbrk.b, BF B", "AAPL 25%, MSFT 25%, BRK-B 25%, BF-B 25%"),
        ("AAPL 0.6\nMSFT .4", "AAPL 60%, MSFT 40%"),
        ("10 shares of AAPL\n$500 in F\nshort TSLA $100", "AAPL 10 shares, F $500, TSLA $-100"),
        ("AAPL -10 shares\nTSLA 4 shares short", "AAPL -10 shares, TSLA -4 shares"),
        ("- AAPL: 40,5%\n- MSFT - 59,5%", "AAPL 40.5%, MSFT 59.5%"),
        ("AAPL 1,200 shares\nF 3", "AAPL 1200 shares, F 3 shares"),
        ("Ticker Weight\nAAPL 60\nMSFT 40", "AAPL 60%, MSFT 40%"),
        ("Portfolio 2026\nAAPL\tApple\t$20\nMMM\t3M\t($5)\nTotal\t\t$15", "AAPL $20, MMM $-5"),
        ("AAPL, MSFT 40%\nko", "AAPL ?, MSFT 40%, KO ?"),
        ("Berkshire Hathaway 20%\nAAPL Apple Inc 80%", "Berkshire Hathaway 20%, AAPL 80%"),
        ("**AAPL** $5\n$MSFT $6\nNASDAQ:NVDA $7", "AAPL $5, MSFT $6, NVDA $7"),
        ("Symbol\nAAPL\nmsft", "AAPL 50%, MSFT 50%"),
        ("ticker;weight\nAAPL;0,6\nMSFT;0,4", "AAPL 60%, MSFT 40%"),
        ("Symbol;Wert\nAAPL;1.234,50\nF;1.000", "AAPL $1234.5, F $1000"),
        ("Qty,Ticker,Last\n10,AAPL,200\n-2,F,10", "AAPL $2000, F $-20"),
        ("Symbol,Side,Value\nAAPL,Long,5\nF,Short,3", "AAPL $5, F $-3"),
        ("Symbol,Shares,Value\nAAPL,-1,5\nF,3,--\nTotal,2,", "AAPL $-5, F 3 shares"),
        ("Symbol,Name,Value\nCASH,Pathward Financial,5\nCOWZ,Cash Cows,6", "CASH $5, COWZ $6"),
        ("Symbol,Name,Value\nF,,5\n,Total Bond Fund,7\n,,12", "F $5, Total Bond Fund $7"),
        ("Symbol,Asset type,Value\nF,Stock,5\nF,Option,1", "F $5, F derivative $1"),
        (
            "Symbol,Name,Value\nF,F JAN 15 $9 CALL,1\nXYLD,500 Covered Call,2",
            "F derivative $1, XYLD $2",
        ),
    ],
)
def test_typed_lines_and_unseen_layouts(text, expected):
    holdings = parse_holdings(text)
    assert written(holdings) == expected
    assert holdings_from_rows(holdings.to_rows()) == holdings


def test_the_bank_named_cash_is_a_stock():
    (bank,) = parse_holdings("Symbol,Name,Value\nCASH,Pathward Financial,5").positions
    assert not bank.is_cash


@pytest.mark.parametrize(
    ("text", "option", "choice", "expected"),
    [
        ("AAPL 60\nMSFT 40", "amounts", "shares", "AAPL 60 shares, MSFT 40 shares"),
        ("AAPL 60\nMSFT 40", "amounts", "weights", "AAPL 60%, MSFT 40%"),
        ("Ticker,Foo\nAAPL,60", "amounts", "values", "AAPL $60"),
        ("Ticker,Weight\nAAPL,5\nF,3", "unit", "percent", "AAPL 5%, F 3%"),
        ("Ticker;Value\nAAPL;1.200", "decimal_mark", "comma", "AAPL $1200"),
        ("Ticker;Value\nAAPL;1.200", "decimal_mark", "point", "AAPL $1.2"),
    ],
)
def test_a_doubt_names_its_line_and_the_option_that_settles_it(text, option, choice, expected):
    with pytest.raises(AmbiguousFileError, match=r"line \d: '[\d.]+'") as raised:
        parse_holdings(text)
    assert (raised.value.option, choice in raised.value.choices) == (option, True)
    assert written(parse_holdings(text, ReadOptions(**{option: choice}))) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("Symbol,Value\n", "lists no holdings"),
        ("AAPL $2x\nMSFT $300", "line 1 has 'AAPL \\$2x', which is not a ticker with an amount"),
        ("AAPL,10,200", "add a header"),
        ("12345678,AAPL,10", "add a header"),
        ("Ticker,Value\nMSFT,$2,000", "line 2 has more cells than the header"),
        ("AAPL 40%\ncash $5", "mixes weights with dollars"),
        ("Symbol,Value\nF,1\nAAPL,Z12345678", "line 3: the number is not an amount"),
        ("Symbol,Value\nF,1e999", "is not an amount"),
        ('Symbol,Value\n"F,1\nAAPL,2', "line 2: a quotation mark is never closed"),
        ("Symbol,Action,Shares\nF,Buy,3", "a list of trades"),
        ("Symbol,Currency,Value\nF,USD,3\nSAP,EUR,4", "several currencies"),
        ("Symbol,Foo,Bar\nF,3,4", "several columns of numbers"),
        ("F $1\n" * 20_002, "the limit is 20,000"),
        ('"' + "F," * 30_000 + '"', "limit of 25,000 words"),
        ("a,b,c,d\n" * 3_000, "limit of 10,000 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause_and_no_account(text, cause):
    with pytest.raises(UnreadableFileError, match=cause) as raised:
        parse_holdings(text)
    assert "12345678" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "Account 12345678\nAAPL $5",
        "Roth IRA 12345678\nAAPL $5",
        "Z12345678,AAPL,$5",
        "Symbol,Value\nAccount Z12345678,5\nAAPL,5",
        "Symbol,Value\n12345678,5\nAAPL,5",
        "Symbol,Name,Value\nAAPL,Held in 1234-5678,5",
        "Account,Symbol,Name,Value\nAB12C34,AAPL,Held in AB12C34,5",
    ],
)
def test_account_numbers_are_discarded_wherever_they_stand(text):
    holdings = parse_holdings(text)
    assert written(holdings) == "AAPL $5"
    assert not any(part in repr(holdings) for part in ("5678", "AB12C34"))


def test_a_files_name_does_not_give_an_account_away(tmp_path):
    with pytest.raises(UnreadableFileError, match=r"^The holdings file cannot be read"):
        read_holdings(tmp_path / "Z12345678.csv")


def test_a_total_that_disagrees_is_reported():
    holdings = parse_holdings("Symbol,Value\nAAPL,500\nF,300\nTotal,1000")
    assert written(holdings) == "AAPL $500, F $300"
    assert "total on line 4 does not match" in holdings.warnings[0]


def test_a_workbooks_numbers_have_one_reading_and_its_sheet_can_be_chosen():
    first, second = [["Symbol", "Shares"], ["AAPL", 1.234]], [["Symbol", "Value"], ["F", 7]]
    assert written(read_holdings(workbook([["A cover note"]], first))) == "AAPL 1.234 shares"
    with pytest.raises(AmbiguousFileError) as raised:
        read_holdings(workbook(first, second))
    assert (raised.value.option, raised.value.choices) == ("sheet", ("1", "2"))
    assert written(read_holdings(workbook(first, second), ReadOptions(sheet="2"))) == "F $7"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"aapl": 0.4, "F": 0.5}, "AAPL 40%, F 50%"),
        (pd.Series({"AAPL": 4000, "cash": 5}), "AAPL $4000, CASH $5"),
        ({"AAPL": "10 shares", "F": 5}, "AAPL 10 shares, F $5"),
        (["AAPL", "F"], "AAPL 50%, F 50%"),
        (pd.DataFrame({"weight": [0.5, 0.5]}, ["A", "B"]), "A 50%, B 50%"),
        (pd.DataFrame({"Ticker": ["NA"], "Shares": [1.234]}), "NA 1.234 shares"),
        ([{"ticker": "F", "value": "5%"}, {"ticker": "A", "value": 1}, {}], "F 5%, A 1%"),
        ([{"ticker": "F", "value": "$1,200"}, {"ticker": "A", "value": None}], "F $1200, A ?"),
    ],
)
def test_holdings_from_python_and_from_an_edited_grid(given, expected):
    assert written(as_holdings(given)) == expected


@pytest.mark.parametrize("given", [None, 5, [5], [{"ticker": "F", "unit": "euros"}], "own.csv"])
def test_nonsense_is_refused_and_text_never_opens_a_file(given):
    with pytest.raises(InvalidInputError):
        as_holdings(given)
