"""Following loadings through time, up to the last close."""

import re

from playwright.sync_api import expect


def last_points(card):
    return card.locator(".chart").evaluate(
        "chart => chart.data.filter(each => each.name).map(each => [each.name, each.y.at(-1)])"
    )


def test_the_rolling_line_is_on_the_first_screen_and_ends_at_the_headline(visit, small):
    visitor = visit(small)
    page = visitor.open("/stock/AX1?months=36")
    card = page.locator(".card").first
    expect(card.locator(".chart .scatterlayer")).to_be_in_viewport()
    ((_, beta),) = last_points(card)
    expect(page.locator(".headline")).to_contain_text(f"beta of {beta:.2f}")
    visitor.choose("Compare", "Its sector", "BX1")
    visitor.choose("Loading", "Value (HML)")
    visitor.choose("Each point fits", "24 months")
    expect(card).to_contain_text(re.compile("Value .* up to 24 months before.* BX1"))
    expect(card.locator(".legendtext")).to_have_count(3)
    visitor.choose("Show", "3 years")
    page.get_by_role("link", name="Reset").click()
    expect(page).to_have_url(f"{small}/stock/AX1?over=sector&over=BX1&factor=hml&window=24&back=3")
    expect(page.locator("#controls")).not_to_contain_text("Reset")
    assert visitor.drawn().evaluate("() => document.querySelector('.chart').data[0].x.length") == 37


def test_each_groups_line_ends_at_its_bar(visit, small):
    page = visit(small).open("/industries?group=Energy&group=Utilities")
    page.get_by_role("link", name="By market value").click()
    through_time = page.locator(".card", has_text="Through time")
    expect(through_time).to_contain_text("value-weighted")
    expect(through_time.locator(".legendtext")).to_have_count(2)
    for group, beta in last_points(through_time):
        expect(page.locator(".headline")).to_contain_text(f"{group} ({beta:.2f})")
    page.get_by_role("link", name="Alpha", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("mean Carhart alpha")


def test_today_is_marked_as_estimated_and_the_overview_says_what_changed(visit, small):
    visitor = visit(small)
    page = visitor.open("/?model=capm")
    expect(page.locator(".headline")).not_to_contain_text("estimates")
    visitor.choose("Ending", "Today")
    expect(page.locator(".headline")).to_contain_text("from 2026-06 on are Loadstone's estimates")
    expect(page.locator("#changes")).to_contain_text("On 2026-06-30, the market returned")
    page.locator("#changes").get_by_role("link", name="Year").click()
    expect(page.locator("#changes")).to_contain_text("Since 2025-06")
