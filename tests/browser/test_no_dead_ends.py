"""No choice that a control offers ends in an error, and no page is long or obscure at first."""

import itertools
import os
import random
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.server import LOADSTONE, PAGE, page_request, running
from dashboard.pages import PAGES
from tests.browser.conftest import reply_for
from tests.support.pages import nodes

# Whatever some data offers: settings follow a visitor from one page, and one link, to the next.
VALUES = {
    "model": ["capm", "ff6", "multi-asset"],
    "months": ["6", "240"],
    "end": ["", "today", "2008-01"],
    "frequency": ["monthly", "weekly", "daily"],
    "errors": ["", "newey-west"],
    "universe": ["current", "then"],
}


def every_pair(values):
    """A few choices for all the controls that between them hold every pair of values."""

    def pairs(row):
        return set(itertools.combinations(row.items(), 2))

    chance = random.Random(0)
    left = {
        pair
        for names in itertools.combinations(values, 2)
        for pair in itertools.product(*([(name, each) for each in values[name]] for name in names))
    }
    while left:
        rows = (
            {name: chance.choice(offered) for name, offered in values.items()} | dict(min(left))
            for _ in range(200)
        )
        best = max(rows, key=lambda row: len(pairs(row) & left))
        left -= pairs(best)
        yield {name: value for name, value in best.items() if value}


def own_controls(reply):
    """The first, the middle and the last value of each list and switch inside a page."""
    offered = {}
    for each in nodes(reply["page"]):
        if each.get("type") == "Choice":
            offered[each["props"]["name"]] = [one["value"] for one in each["props"]["options"]]
        if each.get("className") == "switch":
            queries = [
                dict(parse_qsl(urlsplit(a["props"]["href"]).query)) for a in each["children"]
            ]
            for name in set().union(*queries):
                if len(values := {query.get(name, "") for query in queries}) > 1:
                    offered[name] = sorted(values)
    return {
        name: sorted({values[0], values[len(values) // 2], values[-1]})
        for name, values in offered.items()
    }


@pytest.mark.parametrize("data", ["sample", "small", "full_size"])
def test_every_pair_of_control_values_on_every_page(visit, request, data):
    visitor = visit(request.getfixturevalue(data), viewport={"width": 1440, "height": 400})
    page = visitor.open("/portfolio")
    with page.expect_response(reply_for("/portfolio")) as example:
        page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".tile").first).to_be_visible()
    brought = {"/portfolio": example.value.request.post_data_json["own"]}
    fund = {"sample": "SP500", "small": "SIMS3"}.get(data, "QQQ" if is_real() else "SIMS3")

    def go(address):
        page.evaluate("address => loadstone.go(address)", address)
        expect(page.locator(".loading")).to_have_count(0)
        # A card may say that it has no answer, since its controls stay with it.
        assert page.locator(".message.error:not(.card *)").all_inner_texts() == [], address
        assert page.locator(".headline").inner_text().endswith("."), address

    for each in (p for p in PAGES if p.settings):
        subject = {"ticker": fund} if each.path == "/fund" else {}
        first = page_request(f"{each.path}?{urlencode(subject)}", brought.get(each.path))
        own = own_controls(page.request.post(visitor.url + PAGE, data=first).json())
        assert own or each.rank == "more"
        for chosen in every_pair(own | VALUES):
            go(f"{each.path}?{urlencode(chosen | subject)}")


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


@pytest.mark.parametrize("width", [390, 1440])
def test_no_page_but_the_manual_is_long_before_anything_is_opened(visit, full_size, width):
    visitor = visit(full_size, viewport={"width": width, "height": 800})
    visitor.open("/portfolio").get_by_role("button", name="Try an example").click()
    expect(visitor.page.locator(".tile").first).to_be_visible()
    heights = {}
    for each in PAGES[:-1]:
        fund = f"?ticker={'QQQ' if is_real() else 'SIMS3'}" if each.path == "/fund" else ""
        page = visitor.open(each.path + fund)
        assert page.locator(".chart").count() or each.path == "/data", each.path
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
    tile = page.locator(".map .stock", has_text="X").first
    ticker, figure = tile.inner_text().split()
    tile.hover()
    expect(page.locator(".map .tip")).to_contain_text(f": {figure}, and ")
    tile.click()
    expect(page.locator("h1")).to_contain_text(ticker)
    page = visitor.open("/")
    sector = page.locator(".map .sector").first.text_content()
    page.locator(".map .sector").first.click()
    expect(page.locator("#stocks .dash-dropdown-value")).to_contain_text(f"In {sector}")


@pytest.mark.parametrize("width", [1440, 390])
def test_the_maps_tiles_are_in_proportion_and_never_overlap(visit, full_size, width):
    page = visit(full_size).open("/")
    page.set_viewport_size({"width": width, "height": 900})
    frame = page.locator(".map > div")
    expect(frame).to_have_js_property("drawnWidth", frame.evaluate("own => own.clientWidth"))
    tiles = page.locator(".map .stock").evaluate_all(
        "tiles => tiles.map((n) => [n.offsetLeft, n.offsetTop, n.offsetWidth, n.offsetHeight,"
        " parseFloat(n.leads.said.split('and ').pop())])"
    )
    cover = np.zeros((450, frame.evaluate("own => own.clientWidth") + 10), dtype=int)
    for x, y, across, down, _ in tiles:
        cover[y : y + down, x : x + across] += 1
    areas, shares = np.array([(n[2] * n[3], n[4]) for n in tiles]).T
    assert len(tiles) > 450
    # A tile of under a pixel still has its border.
    assert (cover > 1).sum() < 30
    assert cover.mean() > 0.7
    assert np.corrcoef(areas, shares)[0, 1] > 0.98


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
