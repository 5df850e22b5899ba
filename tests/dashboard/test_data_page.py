"""The page about the data, left open while a refresh fails."""

import json
import re

import pytest

from benchmarks.server import CALLBACKS
from dashboard.app import create_app
from loadstone.errors import LoadstoneError
from pipeline.refresh import publish, refresh
from tests.support.pages import draw, words


def is_redrawn(client, page):
    outputs = [("banners", "children"), ("watch", "interval"), ("watch", "disabled")]
    body = {
        "output": f"..{'...'.join(map('.'.join, outputs))}..",
        "outputs": [{"id": name, "property": part} for name, part in outputs],
        "inputs": [
            {"id": "watch", "property": "n_intervals", "value": 1},
            {"id": "watched", "property": "data", "value": ""},
        ],
        "state": [{"id": "context", "property": "data", "value": page["context"]}],
        "changedPropIds": ["watch.n_intervals"],
    }
    return "revision" in client.post(CALLBACKS, json=body).json.get("sideUpdate", {})


@pytest.mark.parametrize("source", [".", "unmounted"])
def test_an_open_page_shows_a_failed_refresh_with_its_own_time(simulation, tmp_path, source):
    store = publish(simulation.data, "folder", tmp_path).store
    client = create_app(store).server.test_client()
    page, overview = draw(client, "/data"), draw(client, "/")
    assert not is_redrawn(client, page)
    with pytest.raises(LoadstoneError):
        refresh(str(tmp_path / source), tmp_path)
    assert (is_redrawn(client, page), is_redrawn(client, overview)) == (True, False)

    record = json.loads((path := tmp_path / "activity.json").read_text())
    path.write_text(json.dumps(record | {"updated": "2031-02-03T04:05:06+00:00"}))
    assert re.search("Failed.{0,3}2031-02-03 at 04:05", words(draw(client, "/data")["page"]))
