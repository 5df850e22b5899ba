"""Click to finished chart in Chromium, and the bytes that a visit costs."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.server import Server

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


class Manner(NamedTuple):
    """How long a pointer rests on its target, and then how long it is held down."""

    rest_ms: int = 0
    press_ms: int = 0


MANNERS = {
    "At once": Manner(),
    "A tap of 0.08 s": Manner(press_ms=80),
    "After 0.2 s of aiming": Manner(rest_ms=200),
}
_WALK = {"Alpha Screen": "FF5", "Deep Dive": "FF6", "Industries": "CAPM", "Overview": "FF3"}
_NO_CALLS_HOME = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# From the click to the frame after the last change to a chart on screen.
_WATCH = """() => {
  window.timing = { clicked: 0, changed: 0 };
  addEventListener("pointerup", () => (timing.clicked ||= performance.now()), true);
  const isOnScreen = (node) => {
    const box = node.closest?.(".chart, .map")?.getBoundingClientRect();
    return box && box.top < innerHeight && box.bottom > 0;
  };
  new MutationObserver((changes) => {
    if (!changes.some(({ target }) => isOnScreen(target))) return;
    requestAnimationFrame(() => (timing.changed = performance.now()));
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["d"] });
}"""
_SETTLED = """() => timing.changed > timing.clicked && performance.now() - timing.changed > 700
  && !document.documentElement.classList.contains("loading")"""
_WATCH_FIRST = """console.timeStamp("start");
const wanted = { words: "#page h1", chart: ".chart .main-svg" };
new MutationObserver(() => {
  for (const name in wanted) {
    if (!document.querySelector(wanted[name])) continue;
    delete wanted[name];
    requestAnimationFrame(() => console.timeStamp(name));
  }
}).observe(document, { subtree: true, childList: true });"""


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, (*_NAMES, _MAC_CHROME))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_NO_CALLS_HOME)


def open_page(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    page.wait_for_selector(".chart .main-svg")
    page.wait_for_timeout(1500)
    page.evaluate(_WATCH)
    return page


def click_time(page: Page, target: Locator, manner: Manner) -> float:
    """From the moment that the pointer is lifted."""
    page.evaluate("() => { timing.clicked = timing.changed = 0; }")
    if manner.rest_ms:
        target.hover()
        page.wait_for_timeout(manner.rest_ms)
    target.click(delay=manner.press_ms)
    page.wait_for_function(_SETTLED, polling=100)
    return page.evaluate("() => timing.changed - timing.clicked") / 1000


def click_times(page: Page, month: str, manner: Manner) -> dict[str, float]:
    """Moving between the four core views, and changing the model on each to an unseen one."""
    page.evaluate("end => loadstone.go(`/?end=${end}`)", month)
    page.wait_for_timeout(2000)
    times = {}
    for title, model in _WALK.items():
        link = page.get_by_role("navigation").get_by_role("link", name=title)
        times[f"Go to {title}"] = click_time(page, link, manner)
        page.locator("#controls button.dash-dropdown").nth(0).click()
        page.wait_for_timeout(300)
        # The sample has fewer models, and goes back to one that it has fitted.
        others = page.get_by_role("option", selected=False)
        option = own if (own := others.filter(has_text=model)).count() else others.first
        times[f"Change the model on {title}"] = click_time(page, option, manner)
    page.wait_for_timeout(1000)
    return times


@contextmanager
def _stamps(browser: Browser, page: Page) -> Iterator[dict[str, float]]:
    """Afterwards, the CPU seconds of the page's main thread from "start" to each other stamp."""
    stamps: dict[str, float] = {}
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    yield stamps
    events = json.loads(browser.stop_tracing())["traceEvents"]
    stamped = (each for each in events if each["name"] == "TimeStamp")
    in_order = sorted(stamped, key=lambda each: each["ts"])
    last = {each["args"]["data"]["message"]: each["tts"] / 1e6 for each in in_order}
    stamps |= {name: spent - last["start"] for name, spent in last.items()}


def first_visit(browser: Browser, server: Server) -> dict[str, float]:
    """The browser's CPU seconds, with an empty cache."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(_WATCH_FIRST)
    with _stamps(browser, page) as stamps:
        page.goto(server.url)
        page.wait_for_selector(".chart .main-svg")
        page.evaluate("() => new Promise(requestAnimationFrame)")
    page.close()
    return {"First visit, to its words, s": stamps["words"], "To its charts, s": stamps["chart"]}


def visit_bytes(browser: Browser, base: str) -> tuple[int, int]:
    """On the wire, for a first visit to the overview and for a second."""
    page, sizes = browser.new_page(viewport={"width": 1440, "height": 900}), []
    for _ in range(2):
        page.goto("about:blank")
        page.goto(base)
        page.wait_for_selector(".chart .main-svg")
        page.mouse.wheel(0, 3000)
        page.wait_for_selector(".ag-row")
        page.wait_for_timeout(500)
        entries = (
            "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"
        )
        sizes.append(page.evaluate(f"() => {entries}"))
    page.close()
    return sizes[0], sizes[1]
