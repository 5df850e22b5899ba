"""The same questions by Python, command, HTTP and page give the same numbers."""

import json
from urllib.parse import urlencode

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone
from dashboard.app import create_app
from loadstone.display.measures import show
from loadstone.store.store import Store
from tests.support.commands import run_command
from tests.support.pages import draw, grid_rows, words

HOLDINGS = [
    {"ticker": "AX1", "value": 6000},
    {"ticker": "HX2", "value": -1500},
    {"ticker": "CASH", "value": 900},
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "model": "ff5",
            "months": 36,
            "end": "2025-03",
            "frequency": "daily",
            "errors": "newey-west",
        },
    ],
)
def test_four_ways_in(data_folder, capsys, tmp_path, options):
    market = loadstone.open(data_folder)
    client = create_app(Store.to_read(data_folder)).server.test_client()
    query = urlencode(options)
    flags = [f"--{name}={value}" for name, value in options.items()]

    def ask(route, *command, body=None):
        outcome = run_command(capsys, *command, *flags, "--data", data_folder, "--format", "json")
        reply = client.open(f"/api/v1/{route}?{query}", method="POST" if body else "GET", json=body)
        by_command, by_http = json.loads(outcome.out), reply.json
        for answer in (by_command, by_http) if body else ():
            del answer["notes"], answer["readings"]["understood"]
        assert by_command == by_http
        return by_command

    table = market.loadings(**options)
    columns = ["beta", "hml", "alpha_annual", "alpha_t", "r2", "beta_forecast"]
    assert (pd.DataFrame(ask("table", "table")).set_index("ticker")[columns] == table[columns]).all(
        axis=None
    )
    on_page = pd.DataFrame(grid_rows(draw(client, f"/?{query}")["page"], "stock-grid"))
    assert_allclose(on_page[columns], table[columns], atol=1e-6)

    pd.DataFrame(HOLDINGS).to_csv(tmp_path / "mine.csv", index=False)
    portfolio = market.portfolio(HOLDINGS, **options)
    questions = [
        (market.summary(**options), ask("summary", "summary"), "/", "alpha_annual_point_in_time"),
        (market.alpha(**options), ask("alpha", "alpha"), "/alpha", "joint_p"),
        (
            market.fund("SIMS3", **options),
            ask("fund/SIMS3", "fund", "SIMS3"),
            "/fund?ticker=SIMS3",
            "selection_annual",
        ),
        (
            portfolio,
            ask("portfolio", "portfolio", tmp_path / "mine.csv", body=HOLDINGS),
            "/portfolio",
            "tracking_error_annual",
        ),
    ]
    for in_python, elsewhere, path, figure in questions:
        assert (elsewhere["headline"], elsewhere[figure]) == (
            in_python.headline,
            getattr(in_python, figure),
        )
        address = f"{path}{'&' if '?' in path else '?'}{query}"
        page = words(
            draw(client, address, {"rows": HOLDINGS} if path == "/portfolio" else None)["page"]
        )
        assert show(figure, getattr(in_python, figure)) in page
        assert in_python.headline[:80] in page

    stock = market.stock("AX1", **options)
    assert (
        ask("stock/AX1", "stock", "AX1")["beta"]
        == stock.estimates["beta"]
        == table.at["AX1", "beta"]
    )
    assert stock.headline in words(draw(client, f"/stock/AX1?{query}")["page"])
