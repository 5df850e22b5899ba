"""The screen's chart, table, order, count and sentence follow one rule."""

from dataclasses import replace
from itertools import product
from urllib.parse import urlencode

import numpy as np
import pytest

import loadstone
from dashboard.app import create_app
from loadstone.store.store import Store
from pipeline.refresh import publish
from tests.support.pages import draw, grid_rows, nodes, words

MODELS, ERRORS = ("capm", "carhart", "ff5"), ("ols", "hc3", "newey-west")
WINDOWS = (
    {},
    {"months": 36},
    {"months": 96},
    {"months": 12, "frequency": "daily"},
    {"months": 24, "frequency": "weekly"},
)


@pytest.fixture(scope="module")
def planted(simulation, tmp_path_factory):
    """Alphas of either sign on both sides of every bar, and histories of every length."""
    random, prices = np.random.default_rng(11), simulation.data.prices.copy()
    stocks = prices.columns[simulation.data.securities["role"][prices.columns] == "member"]
    drift = random.normal(0, 0.0012, len(stocks)) * (random.random(len(stocks)) < 0.5)
    prices[stocks] *= np.exp(np.outer(np.arange(len(prices)), drift))
    for ticker in stocks[::4]:
        prices.loc[: prices.index[-random.integers(400, 1200)], ticker] = np.nan
    folder = tmp_path_factory.mktemp("planted")
    return publish(replace(simulation.data, prices=prices), "simulated", folder).store


def check_page(client, market, options):
    screen, page = market.alpha(**options), draw(client, f"/alpha?{urlencode(options)}")["page"]
    chart = next(each["figure"] for each in nodes(page) if "figure" in each)
    bar = max(line["x0"] for line in chart["layout"]["shapes"] if line["line"]["dash"] == "dot")
    dots = {
        t: x for each in chart["data"] for t, x in zip(each["customdata"], each["x"], strict=True)
    }
    beyond = {ticker for ticker, x in dots.items() if abs(x) > bar}
    rows = grid_rows(page, "alpha-grid")
    assert beyond == {row["ticker"] for row in rows if row["discovery"] == "yes"}, options
    assert beyond == {row["ticker"] for row in rows[: screen.n_discoveries]}, options
    corrected = "alpha_p_family" if options.get("correction") == "romano-wolf" else "alpha_q"
    assert (np.diff([row[corrected] for row in rows]) >= 0).all(), options
    assert len(beyond) == screen.n_discoveries
    assert screen.headline in words(page)
    assert screen.headline.startswith({0: "No ", 1: "One "}.get(len(beyond), f"{len(beyond)} "))
    if not beyond:
        assert ("Taken together" in screen.headline) == (screen.joint_p < 0.05)
    if n_left_out := len(market.table(**shared(options)).excluded):
        assert f"Another {n_left_out} could not be modelled" in screen.headline
    return screen


def shared(options):
    return {name: value for name, value in options.items() if name not in ("rate", "correction")}


def test_the_chart_table_and_count_agree_under_every_setting(planted):
    client, market = create_app(planted).server.test_client(), loadstone.open(planted.folder)
    random, counts = np.random.default_rng(0), set()
    for model, errors, correction in product(MODELS, ERRORS, ("bh", "romano-wolf")):
        for rate in (0.01, 0.05, round(random.uniform(0.06, 0.2), 3)):
            options = {"model": model, "errors": errors, "correction": correction, "rate": rate}
            counts.add(check_page(client, market, options | random.choice(WINDOWS)).n_discoveries)
    assert 0 in counts
    assert len(counts) > 6


@pytest.mark.parametrize(
    ("options", "ticker", "plain", "judged"),
    [
        ({"end": "2019-12", "errors": "newey-west"}, "TDG", 5.36, 3.63),
        ({}, "GEV", 4.24, 3.62),
    ],
)
def test_a_large_plain_t_that_is_no_discovery_is_drawn_inside_the_line(
    reference_folder, options, ticker, plain, judged
):
    client = create_app(Store(reference_folder)).server.test_client()
    options = {"model": "ff5", "months": 120, **options}
    screen = check_page(client, loadstone.open(reference_folder), options)
    assert screen.n_discoveries == 0
    shown = screen.stocks.loc[ticker, ["alpha_t", "alpha_t_screen"]].tolist()
    assert shown == pytest.approx([plain, judged], abs=0.005)
