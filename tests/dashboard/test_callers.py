"""Who may ask, and what they may send."""

import pytest

from benchmarks.server import CALLBACKS, PAGE, page_request
from dashboard.app import create_app
from loadstone.store.store import Store

HOLDINGS = {"path": "/api/v1/portfolio", "data": "AX1 100%"}


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/v1/table.csv", "/_dash-layout"])
@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8050", "127.0.0.1.io"])
def test_a_strange_name_gets_no_answer(client, path, host):
    reply = client.get(path, headers={"Host": host})
    assert reply.status_code == 403
    assert "LOADSTONE_ALLOWED_HOSTS" in reply.json["error"]


@pytest.mark.parametrize("host", ["localhost:8050", "127.0.0.1:8050", "[::1]:80", "192.0.2.7"])
def test_this_machine_and_its_addresses_are_answered(client, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert client.get("/healthz", headers={"Host": host}).status_code == 200
    assert client.post(**HOLDINGS, headers=headers).status_code == 200


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://localhost:3000"])
def test_another_sites_page_cannot_post(client, origin):
    headers = {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
    assert client.post(**HOLDINGS, headers=headers).status_code == 403
    assert client.post(PAGE, json=page_request("/"), headers=headers).status_code == 403


def test_a_proxy_that_rewrites_the_host_needs_no_setting(client):
    headers = {"Origin": "https://factors.example", "Sec-Fetch-Site": "same-origin"}
    assert client.post(**HOLDINGS, headers=headers).status_code == 200


@pytest.mark.parametrize(
    "setting", ["factors.example", "a.example, https://Factors.example:8443/", "*.example", "*"]
)
def test_a_proxys_name_is_allowed_however_it_is_written(data_folder, monkeypatch, setting):
    monkeypatch.setenv("LOADSTONE_ALLOWED_HOSTS", setting)
    client = create_app(Store.to_read(data_folder)).server.test_client()
    for origin, status in (("https://factors.example", 200), ("https://other.example", 403)):
        headers = {"Host": "factors.example", "Origin": origin}
        assert client.post(**HOLDINGS, headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/api/v1/portfolio", PAGE, CALLBACKS])
@pytest.mark.parametrize(
    "body",
    ['{"\\ud800": 1}', '[{"ticker": "A\\udfff", "value": 1}]', "[" * 10**5, "[" * 900 + "]" * 900],
    ids=["half a key", "half a value", "endless", "deep"],
)
def test_malformed_json_is_the_senders_fault(client, path, body):
    assert client.post(path, data=body, content_type="application/json").status_code == 400
