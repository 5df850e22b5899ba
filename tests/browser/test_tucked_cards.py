"""On a phone, a page's lesser cards wait under their titles."""

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def opener(page, title):
    return page.locator(f'.opener[aria-label*="{title}"]')


def test_a_card_opens_by_touch_and_keyboard_and_outlasts_a_change_of_title(visit, small):
    visitor = visit(small, **PHONE)
    page = visitor.open("/alpha")
    card = page.locator(".card", has=opener(page, "CAPM against"))
    chart = card.locator(".main-svg").first
    expect(chart).to_be_hidden()
    opener(page, "CAPM against").tap()
    expect(chart).to_be_visible()
    assert chart.bounding_box()["width"] == card.locator(".card-top").bounding_box()["width"]

    visitor.choose("Model", "FF5")
    expect(card.locator("h2")).to_have_text("CAPM against FF5 alpha")
    expect(chart).to_be_visible()
    opener(page, "CAPM against").press("Enter")
    expect(chart).to_be_hidden()
    expect(opener(page, "CAPM against")).to_have_attribute("aria-expanded", "false")


def test_a_link_down_the_page_opens_its_card_every_time(visit, small):
    page = visit(small, **PHONE).open("/")
    row = page.locator("#stocks .ag-center-cols-container .ag-row").first
    for _ in range(2):
        expect(row).to_be_hidden()
        page.get_by_role("link", name="Screen ↓").tap()
        expect(row).to_be_visible()
        expect(row).to_be_in_viewport()
        opener(page, "Stocks").press("Enter")


@pytest.mark.parametrize(
    ("address", "part"),
    [
        ("/#changes", "#changes h3"),
        ("/?filter.stock-grid.beta=above:1", "#stocks .ag-header"),
        ("/stock/AX1#conventions", "#conventions table"),
        ("/fund?ticker=SIMS2#another", "#another .toolbar"),
    ],
)
def test_an_address_shows_the_card_that_it_leads_into(visit, small, address, part):
    shown = visit(small, **PHONE).open(address).locator(part).first
    expect(shown).to_be_visible()
    expect(shown.locator("xpath=ancestor::section[1]//h2")).to_be_in_viewport()


def test_a_card_that_the_address_asks_something_of_starts_open(visit, small):
    page = visit(small, **PHONE).open("/stock/AX1?vs=BX1")
    expect(opener(page, "Price against")).to_have_attribute("aria-expanded", "true")
    expect(opener(page, "Returns against")).to_have_attribute("aria-expanded", "false")


def test_an_edit_keeps_the_editor_open_and_shows_the_comparison(visit, small):
    page = visit(small, **PHONE).open("/portfolio")
    page.get_by_role("button", name="Try an example").tap()
    opener(page, "Edit the holdings").tap()
    page.locator('#editor [row-index="0"] [col-id="value"]').click()
    page.keyboard.type("123")
    page.keyboard.press("Enter")
    expect(page.locator("#compare table")).to_be_visible()
    expect(page.get_by_role("button", name="Undo the edits")).to_be_visible()


def test_paper_and_a_wide_screen_show_every_card(visit, small):
    page = visit(small, **PHONE).open("/stock/AX1")
    table = page.locator("#conventions table")
    page.emulate_media(media="print")
    expect(table).to_be_visible()
    page.emulate_media(media="screen")
    expect(table).to_be_hidden()
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(table).to_be_visible()
    expect(opener(page, "Why Yahoo")).to_be_hidden()


def test_a_finger_reaches_a_sector_by_its_name_and_a_stock_by_its_dot(visit, small):
    visitor = visit(small, **PHONE, is_mobile=True)
    page = visitor.open("/industries")
    page.locator(".ytick text", has_text="Energy").tap()
    expect(page).to_have_url(f"{small}/?where=sector%3DEnergy#stocks")
    expect(page.locator("#stocks")).to_contain_text("stocks match")

    visitor.open("/industries")
    dot = page.locator(".chart").first.locator(".scatterlayer .point").last
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    assert page.evaluate("scrollY") > 0
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".headline")).to_contain_text("has a Carhart beta")
    expect(page.locator("h1")).to_be_in_viewport()
