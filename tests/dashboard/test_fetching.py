import pytest

from dashboard.app import create_app
from loadstone.store.store import Store
from tests.support.leavers import with_leaver
from tests.support.pages import draw, words
from tests.support.risk import without_risk


@pytest.fixture
def asked():
    return []


@pytest.fixture
def fetcher(data_folder, asked):
    def fetch(tickers):
        asked.append(tickers)
        yield {"message": "Downloading"}
        yield {"added": tickers}

    return create_app(Store(data_folder), fetch=fetch).server.test_client()


def test_only_a_short_list_of_tickers_from_this_site_is_fetched(fetcher, asked):
    for body in ([], "AAA", ["--help"], [1], ["AAA\nBBB"], [f"A{n}" for n in range(51)]):
        assert fetcher.post("/fetch", json=body).status_code == 400
    elsewhere = {"Origin": "https://example.com"}
    assert fetcher.post("/fetch", json=["AAA"], headers=elsewhere).status_code == 403
    assert asked == []


def test_one_fetch_runs_at_a_time_and_its_reports_are_not_held_back(fetcher, asked):
    with fetcher.post("/fetch", json=["brk.b"], headers={"Accept-Encoding": "gzip"}) as first:
        assert first.is_streamed
        assert fetcher.post("/fetch", json=["AAA"]).status_code == 409
        assert first.text.split("\n\n")[1] == 'data: {"added":["BRK-B"]}'
    assert fetcher.post("/fetch", json=["AAA"]).status_code == 200
    assert asked == [["BRK-B"], ["AAA"]]


def test_cash_is_never_offered_as_a_ticker(reference_folder):
    client = create_app(Store(reference_folder)).server.test_client()
    rows = [{"ticker": "QZQZ", "value": 900}, {"ticker": "CASH", "value": 100}]
    page = draw(client, "/portfolio", {"rows": rows})["page"]
    assert "loadstone add QZQZ fetches it" in words(page)


def test_a_former_member_is_never_offered(simulation, tmp_path):
    data = with_leaver(simulation.data, "GONE", "Gone Inc.", "2021-03-22")
    client = create_app(without_risk(data, tmp_path).store).server.test_client()
    gone, unknown, held = ({"ticker": each, "value": 100} for each in ("GONE", "QZQZ", "AX1"))
    for rows in ([gone, unknown, held], [gone, unknown]):
        page = words(draw(client, "/portfolio", {"rows": rows})["page"])
        assert "loadstone add QZQZ fetches it" in page
        assert "add GONE" not in page
    assert "Gone Inc. left the index on 2021-03-22" in page
