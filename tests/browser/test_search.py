"""Finding a company by whatever one calls it, by keyboard and by touch."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.server import LOADSTONE, running
from loadstone.data.symbols import old_symbols, other_names
from pipeline.refresh import publish
from tests.support.leavers import with_leaver

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
NAMES = {
    "MSFT": "Microsoft",
    "AAPL": "Apple Inc.",
    "AMZN": "Amazon",
    "GOOGL": "Alphabet Inc. (Class A)",
    "META": "Meta Platforms",
    "BRK-B": "Berkshire Hathaway",
    "JPM": "JPMorgan Chase",
    "LLY": "Lilly (Eli)",
    "KO": "Coca-Cola Company (The)",
    "MCD": "McDonald's",
    "HD": "Home Depot (The)",
    "PG": "Procter & Gamble",
    "JNJ": "Johnson & Johnson",
    "T": "AT&T",
    "XOM": "ExxonMobil",
    "CSCO": "Cisco",
    "LOW": "Lowe's",
    "L": "Loews Corporation",
    "MU": "Micron Technology",
    "ORLY": "O’Reilly Automotive",
    "EL": "Estée Lauder Companies (The)",
    "BF-B": "Brown–Forman",
    "USB": "U.S. Bancorp",
    "TMUS": "T-Mobile US",
    "SPY": "SPDR S&P 500 ETF",
}
SPELLINGS = {
    "KO": ["coca cola", "cocacola", "The Coca-Cola Co.", "coke"],
    "JPM": ["jp morgan", "J.P. Morgan", "chase", "JPMorgan Chase & Co."],
    "MCD": ["mcdonalds", "McDonald’s", "mc donalds"],
    "LOW": ["lowes"],
    "GOOGL": ["google", "alphabet"],
    "META": ["facebook", "FB", "$fb"],
    "BRK-B": ["brkb", "BRK.B", "brk b", "BRK/B", "berkshire hathway"],
    "AAPL": ["$AAPL", " aapl ", "NASDAQ:AAPL", "AAPL US Equity", "apple stock", "aapl stock"],
    "AMZN": ["amazon.com"],
    "LLY": ["eli lilly", "Eli Lilly and Company"],
    "HD": ["the home depot"],
    "PG": ["procter and gamble", "P&G", "proctor & gamble"],
    "JNJ": ["j&j", "johnson and johnson"],
    "T": ["t", "att", "AT&T", "at and t"],
    "XOM": ["exxon mobil"],
    "CSCO": ["Cisco Systems, Inc."],
    "MSFT": ["micro", "mircosoft"],
    "ORLY": ["oreilly", "o'reilly"],
    "EL": ["estee lauder"],
    "BF-B": ["brown forman"],
    "USB": ["us bancorp", "us bank"],
    "TMUS": ["tmobile"],
    "SPY": ["s&p 500", "sp500"],
    None: ["zzzzz", "$", "&&", "(.*", "日本"],
}


def test_a_company_is_found_however_it_is_spelled(visit, small):
    entries = [
        {"ticker": ticker, "name": name}
        | {"old_symbols": ", ".join(old_symbols(ticker)) or None}
        | {"other_names": ", ".join(other_names(ticker)) or None}
        for ticker, name in NAMES.items()
    ]
    wanted = {typed: ticker for ticker, spellings in SPELLINGS.items() for typed in spellings}
    first = """([entries, typed]) => typed.map(
      (each) => matching.find(entries.map(matching.prepare), each).found[0]?.ticker ?? null)"""
    found = visit(small).open("/data").evaluate(first, [entries, list(wanted)])
    assert dict(zip(wanted, found, strict=True)) == wanted


def test_a_list_of_stocks_matches_as_the_search_does(visit, small):
    def with_old_names(route):
        known = {"name": "Coca-Cola", "old_symbols": "FB", "other_names": "Facebook, Google"}
        entries = route.fetch().json()
        route.fulfill(json=[each | known if each["ticker"] == "BX1" else each for each in entries])

    visitor = visit(small)
    visitor.page.route("**/securities?table=directory", with_old_names)
    page = visitor.open("/stock/AX1?over=sector")
    field = page.locator(".field", has_text="Compare").first
    field.locator("button.dash-dropdown").click()
    box, options = page.locator(".dash-dropdown-search"), page.get_by_role("option")
    for typed in ("facebook", "FB", "google", "coca cola", "$bx1"):
        box.fill("its sub")
        expect(options).to_have_text(["Its sub-industry"])
        box.fill(typed)
        expect(options.first).to_contain_text("BX1")
    expect(field).to_contain_text("Its sector")
    options.first.click()
    expect(page).to_have_url(f"{small}/stock/AX1?over=sector&over=BX1")


@pytest.mark.parametrize("position", [0, 1])
def test_a_tap_opens_the_result_and_not_the_link_beneath_it(visit, small, position):
    page = visit(small, **PHONE).open("/data")
    page.locator("#search").tap()
    page.keyboard.type("bx")
    result = page.locator("#matches li").nth(position)
    ticker = result.locator("b").inner_text()
    result.tap()
    expect(page.locator(".headline")).to_contain_text(f"{ticker} has a")
    assert page.url == f"{small}/stock/{ticker}"
    expect(page.locator("#matches")).to_be_hidden()


def test_a_former_member_is_found_with_its_date_and_never_offered(
    visit, simulation, tmp_path, offline
):
    ticker, left = "LEH", "2020-09-16"
    publish(with_leaver(simulation.data, ticker, "Lehman Brothers", left), "folder", tmp_path)
    command = [*LOADSTONE, "serve", "--data", tmp_path, "--allow-fetch"]
    with running(command, os.environ | offline) as server:
        page = visit(server.url).open("/data")
        page.locator("#search").fill(ticker.lower())
        expect(page.locator("#matches")).to_contain_text(f"Left the index on {left}. No returns")
        expect(page.locator("#matches")).not_to_contain_text("Fetch")
        page.keyboard.press("Enter")
        expect(page.locator(".headline")).to_contain_text(f"left the index on {left}")
        expect(page.locator("#page")).not_to_contain_text("Fetch")
        page.goto("about:blank")
