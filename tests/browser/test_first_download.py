"""Bare `loadstone` on an empty folder, through the real HTTP clients, at the index's full size."""

import os
import time

import psutil
import requests

from benchmarks.server import LOADSTONE, running
from loadstone.store.activity import read_activity
from loadstone.store.store import Store
from pipeline.sources.live.funds import FUNDS
from tests.browser.conftest import Visitor
from tests.stand_in.market import whole_index
from tests.stand_in.proxy import StandIn, serving


def test_the_sample_gives_way_to_the_index_which_is_whole_by_the_fourth_run(browser, tmp_path):
    internet, states = whole_index(), []
    stand_in, folder = StandIn(internet, tmp_path), tmp_path / "data"
    with serving(stand_in) as environment, running(LOADSTONE, os.environ | environment) as server:
        visitor = Visitor(browser, server.url)
        page = visitor.open("/")
        page.evaluate("window.isSameVisit = true")
        page.get_by_text("Downloading the S&P 500").wait_for()
        assert page.locator(".banner.demo").count() == 1
        page.locator(".banner.demo").wait_for(state="detached", timeout=300_000)
        page.get_by_text(f"{len(internet.members)} stocks").first.wait_for()
        page.get_by_text("The download is unfinished").wait_for()
        assert page.evaluate("window.isSameVisit")
        visitor.close()

        deadline = time.monotonic() + 900
        while "done" not in states and len(stand_in.runs) <= 4 and time.monotonic() < deadline:
            states.append(read_activity(folder).state)
            time.sleep(0.2)
        assert set(states) == {"running", "unfinished", "done"}, server.log()
        status = requests.get(f"{server.url}/api/v1/status", timeout=60).json()
        assert (status["n_modelled"], status["risk_models"]) == (len(internet.members), "ready")
        children = psutil.Process(server.process.pid).children()
    assert not any(child.is_running() for child in children)

    sent = [len(run) for run in stand_in.runs]
    print(f"{stand_in.n_before_publishing} requests before publishing; by run, {sent}")
    assert (stand_in.n_before_publishing <= 600, len(sent) <= 4, max(sent) <= 850) == (True,) * 3
    assert (stand_in.n_refused, stand_in.n_without_crumb) == (0, 0)
    data = Store(folder).latest().data
    roles = data.securities["role"]
    stocks = set(roles.index[roles.isin(["member", "former"])])
    assert {"WMT", "V", *FUNDS} <= set(data.prices)
    assert (roles == "former").sum() > 80
    assert set(data.market_caps["ticker"]) == set(data.book_equity["ticker"]) == stocks
