import base64
import gzip
import io
import re

import pandas as pd
import pytest
from openapi_spec_validator import validate

from dashboard.app import create_app
from dashboard.http import MAX_REQUEST_BYTES
from loadstone.readers.options import UPLOAD
from loadstone.store.store import Store
from tests.support.capped import needs_a_cap, run_capped


def test_every_described_route_answers_in_every_format(client):
    description = client.get("/api/v1/openapi.json").json
    validate(description)
    paths = [path for path, methods in description["paths"].items() if "get" in methods]
    assert len(paths) > 15
    for path in paths:
        taken = description["paths"][path]["get"]["parameters"]
        needed = "".join(f"&{n['name']}=BX1" for n in taken if n["required"] and n["in"] == "query")
        for kind in ("json", "csv", "xlsx", "parquet", "html", "text"):
            reply = client.get(f"{re.sub(r'{.*}', 'AX1', path)}?format={kind}{needed}")
            assert (path, kind, reply.status_code) == (path, kind, 200)


def test_a_csv_address_works_as_a_source(client):
    reply = client.get("/api/v1/table.csv?model=ff3&where=beta<1&where=sector!=Energy")
    rows = pd.read_csv(io.BytesIO(reply.data))
    assert reply.mimetype == "text/csv"
    assert len(rows) > 5
    assert (rows["beta"] < 1).all()
    assert "wml" not in rows


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("table?model=apt", 400, "choose from capm"),
        ("table?months=-1", 400, "from 24 to 1200"),
        ("table?modle=capm", 400, "Unknown parameter 'modle'"),
        ("table?format=pdf", 400, "Unknown format"),
        ("summary?table=nothing", 400, "Unknown table 'nothing': choose from"),
        ("alpha?rate=nan", 400, "from 0.01"),
        ("fund/AX1?style_window=1", 400, "from 12 to 240"),
        ("fund/AX1?factors=/tmp", 400, "Unknown parameter 'factors'"),
        ("fund/prices.csv.json", 404, "PRICES.CSV is not in this data"),
        ("stock/NOPE", 404, "NOPE is not in this data"),
        ("stock", 404, "Put the ticker in the path"),
        ("nothing", 404, "no such route"),
        ("portfolio", 405, "POST the holdings"),
        ("table?snapshot=../x", 410, "replaced"),
        ("table?end=2018-01", 422, "No stock can be modelled"),
    ],
)
def test_a_bad_request_gets_its_status_and_a_sentence(client, address, status, message):
    reply = client.get(f"/api/v1/{address}")
    assert (reply.status_code, message in reply.json["error"]) == (status, True), reply.json


def test_holdings_come_in_the_body_and_text_is_never_a_path(client, tmp_path):
    as_file = client.post("/api/v1/portfolio", data="ticker,value\nAX1,600\nBX1,400")
    as_json = client.post("/api/v1/portfolio", json={"AX1": 600, "BX1": 400})
    assert as_file.json["loadings"] == as_json.json["loadings"]
    assert "no-store" in as_file.headers["Cache-Control"]
    (path := tmp_path / "mine.csv").write_text("ticker,value\nAX1,600")
    assert client.post("/api/v1/portfolio", json=str(path)).status_code == 400
    assert client.post("/api/v1/portfolio", data=str(path)).status_code in (400, 422)
    assert client.post("/api/v1/table").status_code == 405
    assert client.post("/api/v1/portfolio", data=b"x" * (MAX_REQUEST_BYTES + 1)).status_code == 413


def test_etags_follow_the_question(client):
    tag = client.get("/api/v1/table").headers["ETag"]
    assert client.get("/api/v1/table", headers={"If-None-Match": tag}).status_code == 304
    assert client.get("/api/v1/table?months=36", headers={"If-None-Match": tag}).status_code == 200


def test_replies_are_compressed_and_carry_security_headers(client):
    plain, packed = (
        client.get("/api/v1/table", headers=h) for h in ({}, {"Accept-Encoding": "gzip"})
    )
    assert gzip.decompress(packed.data) == plain.data
    page = client.get("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    assert (page.status_code, client.get("/nowhere").status_code) == (200, 404)


def test_health_tells_alive_from_ready(client, data_folder, tmp_path):
    assert client.get("/healthz?ready").json["age_seconds"] >= 0
    for stores in ([Store(tmp_path)], [Store(tmp_path), Store.to_read(data_folder)]):
        waiting = create_app(*stores).server.test_client()
        assert (waiting.get("/healthz").status_code, waiting.get("/healthz?ready").status_code) == (
            200,
            503,
        )
    assert create_app(Store(tmp_path)).server.test_client().get("/api/v1/table").status_code == 503
    assert not list(tmp_path.iterdir())


POST_EACH = """
from dashboard.app import create_app
from loadstone.store.store import Store

client = create_app(Store.to_read(Path(sys.argv[2]))).server.test_client()
client.post("/api/v1/portfolio", json={"AX1": 1})
cap_memory()
routes = "api/v1/portfolio shown/api/v1/table.csv fetch page _dash-update-component"
for path in sorted(Path(sys.argv[1]).iterdir()):
    for route in routes.split():
        with path.open("rb") as body:
            reply = client.post(f"/{route}", input_stream=body, content_type="application/json")
        print(path.name, route, reply.status_code, reply.text.replace("\\n", " ")[:300])
"""


@needs_a_cap
def test_json_past_a_limit_is_refused_under_a_memory_cap(data_folder, tmp_path):
    bodies = {
        "objects": b"[" + b"{}," * 19_000_000 + b"{}]",
        "fewer_objects": b"[" + b"{}," * 1_500_000 + b"{}]",
        "lists": b"[" * 4_000_000,
        "texts": b'{"rows":[' + b'"ab",' * 11_000_000 + b'""]}',
        "one_text": b'{"path":"' + b"x" * 59_000_000 + b'"}',
        "wide_text": '"\U0001f600'.encode() + b"x" * 9_000_000 + b'"',
        "quotation_marks": b'"' + b'\\"' * 29_000_000 + b'"',
        "fund_file": b'{"own":{"file":"data:text/csv;base64,' + b"A" * 59_000_000 + b'"}}',
        "holdings_file": b'{"value":"data:text/csv;base64,' + b"A" * 26_000_000 + b'"}',
        "past_every_limit": b" " * (MAX_REQUEST_BYTES + 1),
    }
    for name, body in bodies.items():
        (tmp_path / name).write_bytes(body)
    said = run_capped(POST_EACH, tmp_path, data_folder)
    assert len(said) == 5 * len(bodies)
    assert [line for line in said if line.split()[2] not in ("400", "403", "413")] == []
    assert all("limit" in line for line in said if " 400 " in line or "portfolio" in line)


def test_a_page_takes_a_funds_two_files_at_their_largest(client):
    def post(size):
        file = "data:text/csv;base64," + base64.b64encode(b"x" * size).decode()
        body = {"path": "/nowhere", "query": "", "own": {"file": file, "indices": file}}
        return client.post("/page", json=body).status_code

    assert (post(UPLOAD.size), post(UPLOAD.size + 1)) == (200, 413)


def test_a_file_of_shown_rows_has_those_rows_in_their_order(client):
    def post(path="table.csv", **changes):
        body = {"key": "ticker", "rows": ["BX1", "AX1"], "filters": ""} | changes
        return client.post(f"/shown/api/v1/{path}?model=ff3", json=body)

    whole = pd.read_csv(io.BytesIO(client.get("/api/v1/table.csv?model=ff3").data), index_col=0)
    shown = pd.read_csv(io.BytesIO(post().data), index_col=0)
    assert list(shown) == list(whole)
    assert shown["beta"].equals(whole["beta"][["BX1", "AX1"]])
    assert post(rows=[]).data.count(b"\n") == 1
    refused = [post(rows=["NOPE"]), post(key="no"), post(rows=3), post("no.csv"), post("stock.csv")]
    assert [each.status_code for each in refused] == [400] * 5
