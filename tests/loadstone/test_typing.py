"""Rates and tickers, as people type them."""

import pytest

from loadstone import Market
from loadstone.data.symbols import name_key, near_matches, tickers_by_name
from loadstone.errors import InvalidInputError
from loadstone.research.clone.analysis import CloneOptions
from loadstone.research.valuation.options import CostOptions

RULES = CloneOptions.rules() | CostOptions.rules()
KNOWN = {"AAPL", "APP", "AMZN", "BRK-B", "JNJ", "KO", "MSFT", "NVDA", "TSN", "VTR", "VTSAX"}


@pytest.mark.parametrize(
    ("name", "rate", "spellings"),
    [
        ("fee", 0.0052, ["0.52", "0,52", ",52", "0,52 %", "0.0052", 0.0052]),
        ("fee", 0.03, ["3", "3%", 0.03]),
        ("fee", 0, ["0", "0%"]),
        ("premium", 0.045, ["4.5", "4,5", "4,5%", "0.045", "0,045", 4.5]),
        ("risk_free", 0.0052, ["0.52", "0.52%"]),
        ("tax", 0.21, ["21", "0,21"]),
        ("debt_ratio", 0.3, ["30", "0.3", "30%"]),
        ("debt_ratio", 1.5, ["150", "1,5"]),
    ],
)
def test_a_rate_is_read_in_the_one_way_that_makes_sense(name, rate, spellings):
    for typed in spellings:
        read = RULES[name].check(name, typed)
        assert read == pytest.approx(rate)
        assert RULES[name].check(name, read) == read


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("fee", "0.03", "could be 0.03% or 3%"),
        ("debt_ratio", "10", "could be 10% or 1000%"),
        ("debt_ratio", "1,500%", "from 0% to 2000%"),
        *(("fee", each, "from 0% to 10%") for each in ("52", "-1", "nan", "1%%", "1,2,3", "%")),
    ],
)
def test_a_rate_with_two_readings_or_none_is_refused(name, typed, message):
    with pytest.raises(InvalidInputError, match=message):
        RULES[name].check(name, typed)


def test_a_slip_has_a_near_match_and_a_real_fund_has_none():
    slips = {"JNJJ": "JNJ", "APPL": "AAPL", "MSTF": "MSFT", "NVDIA": "NVDA", "AMZM": "AMZN"}
    slips |= {"KOO": "KO", "BRKB": "BRK-B"} | dict.fromkeys(["VTI", "VTIAX", "TSM", "QZQZ"], "")
    assert {typed: "".join(near_matches(typed, KNOWN)) for typed in slips} == slips


def test_a_name_or_its_first_words_give_its_ticker_unless_they_could_be_another_symbol():
    names = {"KO": "Coca-Cola Company (The)", "JPM": "JPMorgan Chase", "SNA": "Snap-on"}
    names |= {"GOOG": "Alphabet Inc. (Class C)", "GOOGL": "Alphabet Inc. (Class A)"}
    names |= {"GD": "General Dynamics", "GIS": "General Mills", "GM": "General Motors"}
    found = tickers_by_name(names)
    meant = {"coca cola": ["KO"], "Coke": ["KO"], "JP Morgan": ["JPM"], "General Mills": ["GIS"]}
    meant |= {"Google": ["GOOG", "GOOGL"], "SNAP": None, "General": None, "The Company": None}
    assert {typed: found.get(name_key(typed)) for typed in meant} == meant


def test_the_near_match_comes_before_the_download(dataset):
    market, said = Market(dataset), "did you mean SIMX? If not, `loadstone add SIMMX` fetches it"
    assert market.portfolio("AX1 $5, SIMMX $5").unmodelled["reason"].tolist() == [said]
    assert (
        "near_matches" not in market.portfolio(b"ticker,name,value\nAX1,,5\nSIMMX,A Co,5").readings
    )
