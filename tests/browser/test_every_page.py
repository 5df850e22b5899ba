import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dashboard.pages import PAGES


def tour(visitor):
    """Each page in turn, with a portfolio and a fund filled in."""
    page = visitor.open("/")
    for each in PAGES:
        page.get_by_role("navigation").get_by_role("link", name=each.title).click()
        expect(page.locator("nav [aria-current=page]")).to_have_text(each.title)
        visitor.drawn()
        if each.path == "/portfolio":
            page.get_by_role("button", name="Try an example").click()
            expect(page.locator(".headline")).to_contain_text("The portfolio of", timeout=30_000)
        if each.path == "/fund":
            visitor.choose("One that is followed", "A")
            expect(page.locator(".headline")).to_contain_text("alpha of", timeout=30_000)
        yield each, visitor.drawn()


def test_every_page_at_full_size(visit, full_size):
    for each, page in tour(visit(full_size)):
        expect(page.locator(".headline")).not_to_be_empty()
        expect(page.locator(".dates")).to_contain_text("Factors through")
        assert page.locator(".message.error, .modebar-btn").count() == 0, each.path
        assert page.locator(".chart").count() or each.path in ("/data", "/methodology")


def test_every_page_of_the_sample_on_a_phone_in_the_dark(visit, sample):
    visitor = visit(sample, viewport={"width": 390, "height": 800}, color_scheme="dark")
    for each, page in tour(visitor):
        expect(page.locator(".banner.demo")).to_contain_text("Sample data")
        assert page.locator(".message.error").count() == 0, each.path
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 390, each.path


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_serious_accessibility_finding(visit, small, scheme):
    found = []
    for each, page in tour(visit(small, color_scheme=scheme, bypass_csp=True)):
        # Colour is all that the second theme changes.
        only = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
        violations = (
            Axe().run(page, options={"resultTypes": ["violations"], **only}).response["violations"]
        )
        found += [
            (each.path, violation["id"], violation["nodes"][0]["html"][:200])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]
    assert found == []
