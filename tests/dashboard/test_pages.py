import base64
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from dashboard.app import create_app
from dashboard.pages import PAGES
from loadstone.display.figures.distributions import bin_edges
from loadstone.store.store import Store
from pipeline.refresh import publish
from tests.support.pages import draw, grid_rows, nodes, words

HOLDINGS = {"rows": [{"ticker": "AX1", "value": 7351.25}, {"ticker": "QZQZ", "value": 100}]}
FAILURES = ("cannot be shown", "went wrong", "cannot be analysed")


@pytest.mark.parametrize("path", [*(page.path for page in PAGES), "/fund?ticker=SIMS3"])
@pytest.mark.parametrize(
    "query",
    [
        "",
        "model=capm&months=24",
        "frequency=weekly&months=12",
        "model=ff6&frequency=daily&months=6&errors=newey-west",
        "end=2024-06&universe=current&months=240&errors=hc3",
    ],
)
def test_every_page_answers_under_any_settings(client, path, query):
    address = f"{path}{'&' if '?' in path else '?'}{query}"
    page = draw(client, address, HOLDINGS if path == "/portfolio" else None)["page"]
    headline = next(each for each in nodes(page) if each.get("className") == "headline")
    assert words(headline).endswith(".")
    assert not any(failure in words(page) for failure in FAILURES)
    assert "nan" not in words(page).replace("inan", "").replace("enan", "")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/?months=99999999", "from 24 to 1200"),
        ("/alpha?rate=0.9", "from 0.01 to 0.2"),
        ("/?end=1999-01", "The end month must be from"),
        ("/?where=beta<<", "Compare beta with a number"),
        ("/stock/NOPE", "NOPE is not in this data"),
        ("/stock/AX1?years=900", "from 1 to 100"),
        ("/industries?factor=height&model=capm", "choose from beta, alpha"),
        ("/fund?ticker=/etc/passwd", "is not in this data"),
        ("/factors?series=nothing", "NOTHING is not in this data"),
        ("/nowhere", "no page at this address"),
        ("/?" + "x" * 5000, "too long"),
    ],
)
def test_a_wrong_address_gets_a_message(client, address, message):
    assert message in words(draw(client, address)["page"])


def test_each_bar_lists_exactly_its_stocks(client):
    page = draw(client, "/")["page"]
    bars = next(each for each in nodes(page) if each.get("type") == "bar")
    listed = [
        grid_rows(draw(client, f"/?where={quote(condition)}")["page"], "stock-grid")
        for condition in bars["customdata"]
    ]
    assert [len(rows) for rows in listed] == bars["y"]
    assert sum(bars["y"]) == len(grid_rows(page, "stock-grid"))


def test_one_outlier_does_not_flatten_a_histogram():
    values = pd.Series([*np.random.default_rng(0).normal(1, 0.3, 499), 80])
    assert bin_edges(values)[-1] < 2.5


def test_holdings_and_uploads_never_reach_the_disk_or_the_log(
    data_folder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path))
    client = create_app(Store.to_read(data_folder)).server.test_client()
    months = pd.period_range("2020-01", periods=60, freq="M")
    fund = pd.DataFrame(
        {"QZQZ": 100 * 1.01 ** np.arange(60) + np.arange(60) % 3}, months.rename("date")
    )
    upload = {"file": "data:," + base64.b64encode(fund.to_csv().encode()).decode(), "name": "a.csv"}
    assert "QZQZ had" in words(draw(client, "/fund", upload)["page"])
    assert "$7,451" in words(draw(client, "/portfolio", HOLDINGS)["page"])
    assert (
        client.post("/api/v1/portfolio", json=HOLDINGS["rows"]).json["unmodelled"][0]["ticker"]
        == "QZQZ"
    )
    draw(client, "/alpha")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Alpha Screen" in stored
    assert b"QZQZ" not in stored + caplog.text.encode()


def test_a_new_snapshot_is_picked_up_while_old_pages_keep_theirs(simulation, tmp_path):
    first = publish(simulation.data, "folder", tmp_path).snapshot.manifest.id
    client = create_app(Store(tmp_path)).server.test_client()
    before = client.get("/api/v1/table").json
    assert draw(client, "/")["context"]["snapshot"] == first
    assert "without its risk models" in words(draw(client, "/risk")["page"])

    second = publish(
        replace(simulation.data, prices=simulation.data.prices.loc[:"2025"]), "folder", tmp_path
    )
    reply = draw(client, "/")
    assert reply["context"]["snapshot"] == second.snapshot.manifest.id
    assert "2025-12-31" in words(reply["controls"])
    assert "to 2025-12" in words(reply["page"])
    assert (
        client.get(f"/api/v1/table?snapshot={first}").json
        == before
        != client.get("/api/v1/table").json
    )


def test_a_damaged_snapshot_or_cache_is_passed_over(simulation, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path / "cache"))
    whole, damaged = (
        publish(simulation.data, "folder", tmp_path).snapshot.manifest.id for _ in "12"
    )
    (tmp_path / "snapshots" / damaged / "prices.parquet").write_bytes(b"rot")
    pages = []
    for _ in range(2):
        reply = draw(create_app(Store(tmp_path)).server.test_client(), "/")
        assert reply["context"]["snapshot"] == whole
        pages.append(reply["page"])
        for path in Path(os.environ["LOADSTONE_CACHE"]).rglob("*.*"):
            path.write_bytes(b"rot" * 1000)
    assert pages[0] == pages[1]
    client = create_app(Store(tmp_path)).server.test_client()
    assert client.get(f"/api/v1/table?snapshot={damaged}").status_code == 410


def card_titled(page, title):
    return next(
        words(each)
        for each in nodes(page)
        if str(each.get("className")).startswith("card ") and words(each).startswith(title)
    )


def test_the_methodology_page_is_the_manual_and_every_method_link_lands_on_it(client):
    page = draw(client, "/methodology")["page"]
    assert all(each in words(page) for each in ("1 / (1 - R²)", "y - X b", "Baa corporate yield"))
    anchors = {each.get("id") for each in nodes(page) if isinstance(each.get("id"), str)}
    for path in [*(each.path for each in PAGES), "/fund?ticker=SIMS3"]:
        drawn = draw(client, path, HOLDINGS if path == "/portfolio" else None)["page"]
        links = (str(each.get("href")) for each in nodes(drawn))
        assert {each.partition("#")[2] for each in links if "/methodology" in each} <= anchors


def test_every_download_on_a_page_works(client):
    settings = "model=ff5&frequency=daily&months=12&errors=hc3&universe=then&end=2025-06"
    for path in ("/", "/alpha", "/stock/AX1", "/industries", "/factors", "/risk", "/fund"):
        page = draw(client, f"{path}?{settings}&ticker=SIMS3")["page"]
        links = [each["href"] for each in nodes(page) if each.get("download") == ""]
        assert links
        assert {link: client.get(link).status_code for link in links} == dict.fromkeys(links, 200)


def test_a_term_is_marked_once_however_often_its_page_is_drawn(client):
    for months in (31, 32):
        page = draw(client, f"/methodology?months={months}")["page"]
        terms = [each["children"] for each in nodes(page) if each.get("className") == "term"]
        assert terms and all(isinstance(each, str) for each in terms)
