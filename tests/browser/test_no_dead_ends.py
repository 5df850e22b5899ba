"""No choice that a control offers ends in an error, and no page is long or obscure at first."""

import itertools
import os
import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.server import LOADSTONE, running
from dashboard.pages import PAGES

# Whatever some data offers: settings follow a visitor from one page, and one link, to the next.
VALUES = {
    "model": ["capm", "ff6", "multi-asset"],
    "months": ["6", "240"],
    "end": ["", "today", "2008-01"],
    "frequency": ["monthly", "weekly", "daily"],
    "errors": ["", "newey-west"],
    "universe": ["current", "then"],
}


def every_pair():
    """A few sets of settings that between them hold every pair of values."""

    def pairs(row):
        return set(itertools.combinations(zip(VALUES, row, strict=True), 2))

    rows = list(itertools.product(*VALUES.values()))
    random.Random(0).shuffle(rows)
    left = set().union(*map(pairs, rows))
    while left:
        best = max(rows, key=lambda row: len(pairs(row) & left))
        left -= pairs(best)
        yield {name: value for name, value in zip(VALUES, best, strict=True) if value}


@pytest.mark.parametrize("data", ["sample", "small", "full_size"])
def test_every_pair_of_settings_on_every_page(visit, request, data):
    visitor = visit(request.getfixturevalue(data), viewport={"width": 1440, "height": 400})
    page = visitor.open("/portfolio")
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".tile").first).to_be_visible()
    fund = {"sample": "SP500", "small": "SIMS3"}.get(data, "QQQ" if is_real() else "SIMS3")
    for settings, each in itertools.product(every_pair(), (p for p in PAGES if p.settings)):
        own = {"ticker": fund} if each.path == "/fund" else {}
        address = f"{each.path}?{urlencode(settings | own)}"
        with page.expect_response(lambda reply: "page.children" in (reply.request.post_data or "")):
            page.evaluate("address => loadstone.go(address)", address)
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator(".message.error").all_inner_texts() == [], address
        assert page.locator(".headline").inner_text().endswith("."), address


def is_real():
    return bool(os.environ.get("LOADSTONE_REFERENCE_DATA"))


def test_a_window_too_short_for_monthly_returns_is_lengthened_and_comes_back(visit, small):
    visitor = visit(small)
    page = visitor.open("/?frequency=daily&months=6")
    visitor.choose("Returns", "Monthly")
    expect(page.locator(".headline")).to_contain_text("In the 24 months")
    expect(page.locator("main > .message")).to_contain_text("Window is set to “24 months” instead")
    expect(page.locator("#controls .field", has_text="Window")).to_contain_text("24 months")
    visitor.choose("Returns", "Daily")
    expect(page.locator(".headline")).to_contain_text("In the 6 months")


def test_the_sample_offers_only_what_it_can_answer(visit, sample):
    page = visit(sample).open("/")
    assert page.locator("#controls .field > span").all_text_contents()[:3] == [
        "Model",
        "Window",
        "Ending",
    ]
    expect(page.locator("#controls")).not_to_contain_text("Returns")
    page.locator("#controls button.dash-dropdown").first.click()
    assert page.get_by_role("option").all_inner_texts() == ["CAPM", "FF3", "Carhart"]


def test_no_page_but_the_manual_is_long_before_anything_is_opened(visit, full_size):
    visitor = visit(full_size)
    heights = {}
    for each in PAGES[:-1]:
        fund = "?ticker=QQQ" * is_real() if each.path == "/fund" else ""
        page = visitor.open(each.path + fund)
        heights[each.path] = page.evaluate("() => document.documentElement.scrollHeight")
    assert {path: height for path, height in heights.items() if height > 2400} == {}


def test_a_fold_opens_stays_in_the_address_and_closes(visit, small):
    visitor = visit(small)
    page = visitor.open("/stock/AX1")
    expect(page.get_by_text("Where the return came from")).to_have_count(0)
    page.locator("#depth").click()
    expect(page.get_by_text("Regression inputs")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Regression inputs")).to_be_visible()
    page.locator("#depth").click()
    expect(page.get_by_text("Regression inputs")).to_have_count(0)


def test_a_term_is_explained_by_touch_and_by_keyboard(visit, small):
    page = visit(small, viewport={"width": 390, "height": 800}, has_touch=True).open("/")
    meaning = page.locator("#meaning")
    page.get_by_role("button", name="alpha", exact=True).first.tap()
    expect(meaning).to_contain_text("usually luck")
    expect(meaning).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(meaning).to_be_hidden()
    page.get_by_role("button", name="beta", exact=True).first.press("Enter")
    expect(meaning).to_contain_text("when the whole market moves")


def test_a_tile_of_the_map_leads_to_its_stock(visit, small):
    visitor = visit(small)
    page = visitor.open("/")
    visitor.choose("Colour by", "Value (HML)")
    tile = page.locator(".slice", has_text="X").filter(has=page.locator(".line")).first
    ticker = tile.locator(".line").first.text_content()
    tile.scroll_into_view_if_needed()
    tile.click()
    expect(page.locator("h1")).to_contain_text(ticker)


def test_with_no_data_the_banner_switches_to_the_tour_and_back(visit, tmp_path):
    environment = os.environ | {"LOADSTONE_CACHE": str(tmp_path / "cache")}
    with running([*LOADSTONE, "serve", "--data", tmp_path / "empty"], environment) as server:
        visitor, other = visit(server.url), visit(server.url)
        page = visitor.open("/")
        page.get_by_role("button", name="Take the full-size tour").click()
        expect(page.locator(".banner.demo")).to_contain_text("fictional", timeout=90_000)
        expect(page.locator(".headline")).to_contain_text(re.compile(r"of [45]\d\d stocks"))
        expect(other.open("/").locator(".headline")).to_contain_text("of 20 stocks")
        page.get_by_role("button", name="Back to the sample").click()
        expect(page.locator(".headline")).to_contain_text("of 20 stocks")
        for each in (visitor, other):
            each.page.close()
