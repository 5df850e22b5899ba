"""The fetch button, through the real HTTP client, against a stand-in for Yahoo."""

import os
import re
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect

from benchmarks.server import LOADSTONE, running
from loadstone.store.store import Store
from pipeline.refresh import publish
from pipeline.refresh.attempt import recorded
from tests.pipeline.replay import Listing, small_internet
from tests.stand_in.proxy import StandIn, serving


@pytest.fixture
def yahoo(simulation, tmp_path):
    internet, prices = small_internet(), simulation.data.prices
    internet.now = internet.now.replace(year=2026, month=7, day=1)
    internet.listings = {
        "NEWF": Listing(prices["SIMS1"], "New Fund", "MUTUALFUND"),
        "NEWCO": Listing(prices["BX1"].dropna(), "New Company"),
        "OTHER": Listing(prices["SIMS2"], "Other Fund", "ETF"),
    }
    publish(simulation.data, "folder", tmp_path / "data")
    return StandIn(internet, tmp_path)


@contextmanager
def served(yahoo, *command):
    with serving(yahoo) as found, running([*LOADSTONE, *command], os.environ | found) as server:
        yield server
        assert "Traceback" not in server.log()


def followed(yahoo):
    return (yahoo.folder / "data/followed.txt").read_text().split()


def test_bare_loadstone_fetches_from_the_fund_page_and_from_search(visit, yahoo):
    with served(yahoo) as server:
        page = visit(server.url).open("/fund")
        page.get_by_label("Or any ticker").fill("newf")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("sent to Yahoo, and this server remem")
        assert yahoo.runs == []
        page.get_by_role("button", name="Fetch NEWF").click()
        expect(page.locator("#fetching progress")).to_be_visible()
        expect(page.locator("h1")).to_contain_text("Fund · NEWF")
        expect(page.locator("#fetching")).to_contain_text("Added NEWF (New Fund)")

        page.locator("#search").fill("newco")
        expect(page.locator("#matches")).to_contain_text("Fetch NEWCO")
        page.keyboard.press("Enter")
        expect(page.locator("#fetching")).to_contain_text("Added NEWF")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("NEWCO · New Company")

        page.locator("#search").fill("nope")
        page.locator("#matches").get_by_text("Fetch NOPE").click()
        expect(page.locator("#fetching")).to_contain_text("Yahoo has no prices for NOPE.")
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#fetching")).to_be_hidden()

        with recorded(Store(yahoo.folder / "data"), print):
            page.goto(f"{server.url}/stock/OTHER")
            page.get_by_role("button", name="Fetch OTHER").click()
            expect(page.locator("#fetching")).to_contain_text("A refresh is running")
        yahoo.patience = 0
        page.get_by_role("button", name="Fetch OTHER").click()
        expect(page.locator("#fetching")).to_contain_text("OTHER was not added: Yahoo is limiting")
        page.goto("about:blank")
    assert followed(yahoo) == ["NEWF", "NEWCO"]


def test_a_portfolio_gets_what_yahoo_has_and_no_amount_is_kept(visit, yahoo):
    with served(yahoo, "serve", "--allow-fetch") as server:
        page = visit(server.url).open("/portfolio")
        page.locator("#holdings-text").fill("AX1 $7654321\nNEWF $3456789\nNOPE $1234567")
        page.get_by_role("button", name="Analyse").click()
        page.get_by_role("button", name=re.compile("Fetch (NEWF, NOPE|NOPE, NEWF)")).click()
        expect(page.locator("#fetching")).to_contain_text("no prices for NOPE. Added NEWF")
        expect(page.get_by_role("button", name="Fetch NOPE", exact=True)).to_be_visible()
        page.goto("about:blank")
        log = server.log()
    assert followed(yahoo) == ["NEWF"]
    assert not re.search("NEWF|NOPE|AX1", log)
    assert not re.search("AX1|3456789", " ".join(yahoo.runs[0]))
    for path in filter(lambda each: each.is_file(), yahoo.folder.rglob("*")):
        assert not re.search(rb"7,?654,?321|3,?456,?789|NOPE", path.read_bytes()), path


def test_serve_downloads_nothing_unless_it_is_allowed(visit, yahoo):
    with served(yahoo, "serve") as server:
        page = visit(server.url).open("/fund?ticker=NEWF")
        expect(page.get_by_role("alert")).to_contain_text("loadstone add NEWF")
        expect(page.get_by_role("button", name="Fetch NEWF")).to_be_hidden()
        page.locator("#search").fill("newf")
        expect(page.locator("#matches")).to_have_text("No such stock or fund in this data.")
        refusal = requests.post(f"{server.url}/fetch", json=["NEWF"], timeout=60)
        assert (refusal.status_code, yahoo.runs) == (403, [])
        page.goto("about:blank")
