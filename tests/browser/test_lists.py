"""Lists do what they appear to, and what is wide fits a phone."""

import pytest
from playwright.sync_api import Locator, expect

from benchmarks.server import PAGE
from tests.browser.conftest import reply_for


def opened(page, label):
    page.locator(".field", has_text=label).first.locator("button.dash-dropdown").click()
    expect(page.locator(".dash-dropdown-content input:focus")).to_have_count(1)


def test_typing_searches_a_list_and_a_second_tick_keeps_the_market(visit, small):
    visitor = visit(small)
    page = visitor.open("/factors?open=residuals")
    card = page.locator(".card", has_text="Residualize a stock")
    opened(page, "And take out")
    page.keyboard.type("value")
    expect(page.locator(".dash-dropdown-search")).to_have_value("value")
    page.get_by_role("option", name="Value (HML)").click()
    expect(page).to_have_url(f"{small}/factors?open=residuals&on=market&on=hml")
    expect(card.locator(".reading").first).to_contain_text("Taking out Market, Value")
    expect(page.locator(".dash-dropdown-search")).to_have_value("")
    page.keyboard.press("Escape")

    opened(page, "Model")
    page.keyboard.type("ff5")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{small}/factors?open=residuals&on=market&on=hml&model=ff5")


def test_style_shows_which_indices_are_in_use(visit, small):
    visitor = visit(small)
    page = visitor.open("/fund?ticker=SIMS2&index=AX1")
    card = page.locator(".card", has_text="The mix that")
    expect(card).to_contain_text("One ticker makes no mix")
    visitor.open("/fund?ticker=SIMS2&index=AX1&index=BX1")
    expect(card.locator(".field")).to_have_count(1)
    expect(card).to_contain_text("Indices: your own tickers")
    card.get_by_role("link", name="Use a ready-made set").click()
    expect(card.locator(".field")).to_have_count(2)
    assert page.url == f"{small}/fund?ticker=SIMS2"


@pytest.mark.parametrize("width", [390, 1440])
def test_no_formula_is_cut_off(visit, small, width):
    page = visit(small, viewport={"width": width, "height": 800}).open("/methodology")
    expect(page.locator("#loadings pre")).to_contain_text("h: leverage")
    expect(page.locator("#loadings table")).to_be_visible()
    cut = "all => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator(".manual, .manual pre").evaluate_all(cut) == 0


@pytest.mark.parametrize(
    "aim",
    [Locator.hover, Locator.focus, lambda target: target.dispatch_event("pointerdown")],
    ids=["resting", "by keyboard", "pressing"],
)
def test_a_page_is_asked_for_on_the_way_to_it(visit, small, aim):
    visitor = visit(small)
    page = visitor.open("/methodology")

    def aim_then_click(target, query):
        with page.expect_response(reply_for(f"/alpha?{query}")):
            aim(target)
        assert page.url != f"{small}/alpha{query and '?'}{query}"
        target.click()
        visitor.drawn()

    aim_then_click(page.get_by_role("link", name="Alpha Screen"), "")
    expect(page.locator("h1")).to_have_text("Alpha Screen")
    opened(page, "Model")
    aim_then_click(page.get_by_role("option", name="FF5"), "model=ff5")
    expect(page.get_by_text("CAPM against FF5 alpha")).to_be_visible()


def test_the_other_core_views_are_ready_before_they_are_asked_for(visit, small):
    visitor = visit(small)
    with visitor.page.expect_response(reply_for("/industries?model=ff5")) as last:
        page = visitor.open("/?model=ff5")
    last.value.finished()
    page.route(f"**{PAGE}", lambda route: route.fulfill(body="null"))
    page.get_by_role("link", name="Alpha Screen").click()
    expect(page.get_by_text("CAPM against FF5 alpha")).to_be_visible()


def test_a_short_list_is_searched_and_chosen_from_by_keyboard_alone(visit, small):
    page = visit(small).open("/risk")
    page.locator(".field", has_text="Rank stocks by").locator("button").press("Enter")
    expect(page.locator(".dash-dropdown-content input:focus")).to_have_count(1)
    page.keyboard.type("oil")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{small}/risk?on=oil")
