"""Every link, row, bar, dot and tile leads to a page that answers."""

from urllib.parse import quote, urlsplit

import pytest

from dashboard.pages import PAGES, page_at
from tests.support.pages import draw, grid_rows, nodes, words

HOLDINGS = {"rows": [{"ticker": "AX1", "value": 7000}, {"ticker": "BX1", "value": 3000}]}
OPENED = [
    "/?open=sectors",
    "/industries?level=industry&factor=smb&weights=cap",
    "/industries?group=Energy&end=2024-06",
    "/stock/AX1?open=depth&open=cost-of-equity",
    "/fund?ticker=SIMS3&open=cheaper",
    "/portfolio?open=each-holding&open=history",
    "/risk?on=oil",
]


def filled(template, value):
    return template.replace("{}", quote(value, safe=""))


def leads(page):
    for node in nodes(page):
        if "href" in node:
            yield node["href"]
        if node.get("meta") and node["customdata"]:
            yield filled(node["meta"], node["customdata"][0])
        if node.get("type") == "Grid":
            grid = node["props"]["options"]["dashGridOptions"]["context"]
            first = node["props"]["cells"][grid["key"]][:1]
            yield from (filled(grid["link"], each) for each in first if grid["link"])
        if node.get("type") == "Table":
            yield from list(node["props"]["links"].values())[:1]
        if node.get("type") == "TileMap":
            links, stocks = node["props"]["links"], node["props"]["stocks"]
            yield filled(links["stock"], stocks["ticker"][0])
            yield filled(links["sector"], stocks["sector"][0])


@pytest.mark.parametrize("address", [*(each.path for each in PAGES), *OPENED])
def test_nothing_on_a_page_leads_to_a_refusal(client, address):
    def drawn(address):
        is_own = address.startswith("/portfolio")
        return draw(client, address.partition("#")[0], HOLDINGS if is_own else None)

    inside = {each for each in leads(drawn(address)) if page_at(urlsplit(each).path)}
    refusals = {
        each: words(node)
        for each in inside
        for node in nodes(drawn(each)["page"])
        if node.get("role") == "alert"
    }
    assert inside and refusals == {}


def test_a_groups_row_lists_its_stocks_under_the_same_weights(client):
    page = draw(client, "/industries?weights=cap&factor=smb")["page"]
    template = next(
        each["link"] for each in nodes(page) if each.get("name") == "groups" and "link" in each
    )
    row = grid_rows(page, "groups")[0]
    chosen = draw(client, filled(template, row["group"]).partition("#")[0])["page"]
    assert grid_rows(chosen, "groups") == [row]
    assert len(grid_rows(chosen, "member-grid")) == row["n_stocks"]


@pytest.mark.parametrize(
    ("ticker", "end", "label"),
    [
        ("IX3", "2023-01", "Try six months of daily returns"),
        ("IX3", "2022-03", "See its latest figures"),
        ("LX3", "2025-07", "See its latest six months"),
    ],
)
def test_a_stock_with_too_little_history_is_offered_a_view_that_answers(client, ticker, end, label):
    opening = draw(client, f"/stock/{ticker}?end={end}")["page"][0]
    way = next(each for each in nodes(opening) if "href" in each)
    assert words(way) == label
    assert f"{ticker} has a" in words(draw(client, way["href"])["page"])


def test_premia_follow_the_choice_of_all_history(client):
    def spans(address):
        page = draw(client, address)["page"]
        said = [words(each) for each in nodes(page) if each.get("className") == "reading"]
        return [each.split(".")[0] for each in said if each.startswith("This follows")]

    window, whole = spans("/factors?open=sorts"), spans("/factors?open=sorts&span=all")
    assert len(whole) == 2 and whole[0] == whole[1] != window[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/stock/simmx", "/stock/SIMX"),
        ("/fund?ticker=SIMMX&months=36", "/fund?months=36&ticker=SIMX"),
    ],
)
def test_a_mistyped_ticker_leads_to_the_one_that_was_meant(client, typed, meant):
    page = draw(client, typed)["page"]
    assert [each["href"] for each in nodes(page) if each.get("children") == "Use SIMX"] == [meant]


def test_a_choice_that_this_model_lacks_shows_what_was_used(client):
    for address, name in (("/?colour=hml", "colour"), ("/stock/AX1?factor=hml", "factor")):
        page = draw(client, f"{address}&model=capm")["page"]
        assert [each["chosen"] for each in nodes(page) if each.get("name") == name] == ["beta"]
