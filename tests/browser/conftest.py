import os
import warnings

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, find_chromium
from benchmarks.server import LOADSTONE, PAGE, page_request, running
from tests.conftest import skip_or_fail
from tests.support.stores import refreshed_once

expect.set_options(timeout=60_000)

_DRAWN = """() => document.querySelector("h1") && !document.querySelector(".waiting, .loading")
  && [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector(".main-svg"))
  && [...document.querySelectorAll(".grid")].every((grid) => grid.querySelector(".ag-cell"))
  && !document.querySelector(".ag-delay-render, .map > div:empty")"""


def reply_for(address):
    """Tells one page's reply from those of the pages that are fetched ahead."""

    def is_wanted(reply):
        sent = reply.url.endswith(PAGE) and reply.request.post_data_json
        return sent and sent | {"own": {}} == page_request(address)

    return is_wanted


class Visitor:
    """A browser tab that notes every console error and every request to another host."""

    def __init__(self, browser, url, **options):
        self.url, self.problems, self.requests = url, [], []
        self.page = browser.new_page(**{"viewport": {"width": 1440, "height": 900}} | options)
        self.page.set_default_timeout(40_000)
        self.page.on(
            "console", lambda said: said.type == "error" and self.problems.append(said.text)
        )
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def open(self, address):
        self.page.goto(self.url + address)
        return self.drawn()

    def drawn(self):
        # The page's own policy forbids the eval that wait_for_function uses.
        for _ in range(1200):
            if self.page.evaluate(_DRAWN):
                return self.page
            self.page.wait_for_timeout(50)
        raise AssertionError(f"{self.page.url} was never drawn: {self.problems}")

    def choose(self, label, *options):
        field = self.page.locator(".field", has_text=label).first
        if field.evaluate("field => Boolean(field.closest('details.more:not([open])'))"):
            self.page.locator("details.more > summary").click()
        field.locator("button.dash-dropdown").click()
        for option in options:
            if (search := self.page.locator(".dash-dropdown-search")).count():
                search.fill(option)
            self.page.get_by_role("option", name=option).first.click()
            self.drawn()
        self.page.keyboard.press("Escape")

    def close(self):
        self.page.close()
        elsewhere = [
            url for url in self.requests if not url.startswith((self.url, "data:", "blob:"))
        ]
        assert (self.problems, elsewhere) == ([], [])


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        reason = "BROWSER TESTS DID NOT RUN: install Chromium or Chrome"
        warnings.warn(reason, stacklevel=1)
        skip_or_fail(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    visitors = []

    def new_visitor(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.close()


def serve(folder):
    with running([*LOADSTONE, "serve", "--data", folder], os.environ) as server:
        yield server.url
        assert "Traceback" not in server.log()


@pytest.fixture(scope="session")
def full_size(browser, request, tmp_path_factory):
    """The real market where it is to hand, and otherwise 500 simulated stocks."""
    if os.environ.get("LOADSTONE_REFERENCE_DATA"):
        yield from serve(request.getfixturevalue("reference_folder"))
    else:
        yield from serve(refreshed_once(tmp_path_factory, "full-simulation", "simulated"))


@pytest.fixture(scope="session")
def sample(browser, tmp_path_factory):
    yield from serve(refreshed_once(tmp_path_factory, "sample", "sample"))


@pytest.fixture(scope="session")
def small(browser, data_folder):
    yield from serve(data_folder)
