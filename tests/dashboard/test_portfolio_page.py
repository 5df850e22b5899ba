import base64
import json

import pytest

from benchmarks.server import CALLBACKS
from dashboard.app import create_app
from loadstone.store.store import Store
from tests.support.pages import draw, nodes, words

ROWS = [{"ticker": "AX1", "value": 6000}, {"ticker": "BX1", "value": 4000}]
ORIGINAL = {"rows": ROWS, "settled": ROWS, "capital": 10_000}
LONG_SHORT = [{"ticker": "AX1", "value": 6000}, {"ticker": "BX1", "value": -5000}]
CARDS = ["What you own", "What it could do", "Hedge", "Compare", "Where the return"]


def page_of(client, query="", **own):
    return draw(client, f"/portfolio?{query}", {"rows": ROWS} | own)["page"]


def with_class(page, name):
    return [each for each in nodes(page) if name in str(each.get("className")).split()]


def card_titled(page, title):
    return next(each for each in with_class(page, "card") if words(each).startswith(title))


def alerts(tree):
    return [words(each) for each in nodes(tree) if each.get("role") == "alert"]


@pytest.mark.parametrize(
    ("query", "own", "spoilt"),
    [
        ("shock=gold+5%25", {}, ["What it could do"]),
        ("benchmark=NOPE", {}, ["What it could do"]),
        ("since=2999-01", {}, ["Where the return"]),
        ("target=luck%3D1", {}, ["Hedge"]),
        ("target=0,5", {}, []),
        ("target=wml%3D0,+5", {}, ["Hedge"]),
        ("target_beta=half", {}, ["Hedge"]),
        ("vs=NOPE", {}, ["Compare"]),
        ("vs=AX1&vs=BX1&vs=CX1&vs=DX1", {}, ["Compare"]),
        ("", {"capital": "lots"}, ["What you own"]),
        ("hedge_with=NOPE&through=soon&vs=SIMX", {}, ["Hedge", "Where the return"]),
    ],
)
def test_a_bad_option_spoils_only_its_own_card(client, query, own, spoilt):
    page = page_of(client, query, **own)
    assert [title for title in CARDS if alerts(card_titled(page, title))] == spoilt
    assert words(with_class(page, "tiles")) == words(with_class(page_of(client), "tiles"))


@pytest.mark.parametrize(
    ("added", "own", "tile"),
    [
        ({"ticker": "SIMX", "value": -2000}, {}, "$10,000100.0% is modelled; cash is $2,000"),
        ({"ticker": "CX1", "value": 500}, {}, "$10,000100.0% is modelled; cash is -$500"),
        ({"ticker": "cash", "value": 700}, {}, "$10,700100.0% is modelled; cash is $700"),
        (
            {"ticker": "CX1", "value": 500},
            {"is_deposit": True},
            "$10,500100.0% is modelled; cash is $0",
        ),
    ],
)
def test_an_edit_is_a_trade_unless_it_is_to_cash_or_called_a_deposit(client, added, own, tile):
    page = page_of(client, rows=[*ROWS, added], original=ORIGINAL, **own)
    assert words(with_class(page, "tile")[0]) == f"Capital{tile}"
    table = next(each for each in nodes(card_titled(page, "Compare")) if "columns" in each)
    assert [each["label"] for each in table["columns"][1:]] == ["Original", "Edited", "Difference"]
    assert table["rows"][0][:3] == ["Capital", "$10,000", tile[:7]]


@pytest.mark.parametrize(
    "rows",
    [
        [{"ticker": "AX1", "value": "70%"}, {"ticker": "SIMX", "value": "10%"}],
        [{"ticker": "AX1", "value": "40 shares"}, {"ticker": "SIMX", "value": "2 shares"}],
        [
            {"ticker": "AX1", "value": 900, "unit": "CAD"},
            {"ticker": "BX1", "value": -800, "unit": "CAD"},
        ],
    ],
)
def test_applying_the_hedge_leaves_no_beta_whatever_the_amounts_are_in(client, rows):
    before = page_of(client, rows=rows)
    state = next(each["state"] for each in nodes(before) if "state" in each)
    button = next(each for each in nodes(before) if each.get("data-action") == "edit-book")
    after = page_of(client, original={"rows": rows, **state}, **json.loads(button["data-changes"]))
    assert "forecast beta is 0.00" in words(with_class(after, "headline"))
    capitals = {words(with_class(each, "tile")[0]["children"][1]) for each in (before, after)}
    assert len(capitals) == 1
    assert not alerts(after)


def hedged(client, rows, **own):
    """What the tab holds once the hedge's button is pressed."""
    before = page_of(client, rows=rows, **own)
    state = next(each["state"] for each in nodes(before) if "state" in each)
    button = next(each for each in nodes(before) if each.get("data-action") == "edit-book")
    return {"original": {"rows": rows, **state}} | own | json.loads(button["data-changes"])


def compared(page):
    table = next(each for each in nodes(card_titled(page, "Compare")) if "columns" in each)
    return {label: figures for label, *figures in table["rows"]}


@pytest.mark.parametrize("first", [{}, {"capital": "20k"}])
@pytest.mark.parametrize("rows", [ROWS, LONG_SHORT, [{"ticker": "AX1", "value": "70%"}]])
def test_a_capital_stated_after_an_edit_is_the_originals_too(client, rows, first):
    both = compared(page_of(client, **hedged(client, rows, **first) | {"capital": "1m"}))
    assert both["Capital"] == ["$1,000,000", "$1,000,000", "$0"]
    alone = compared(page_of(client, "vs=SIMX", rows=rows, capital="1m"))
    assert both["Forecast beta"][0] == alone["Forecast beta"][0]


def test_a_guessed_capital_is_called_a_guess_until_one_is_stated(client):
    own = hedged(client, LONG_SHORT)
    for changes in ({}, {"capital": "lots"}):
        page = page_of(client, **own | changes)
        report = next(each["html"] for each in nodes(page) if "html" in each)
        for shown in (words(with_class(page, "message")), words(card_titled(page, "Comp")), report):
            assert "The capital of $5,500 is a guess" in shown
    assert "guess" not in words(page_of(client, **own, capital="1m"))
    assert "guess" not in words(page_of(client, **hedged(client, ROWS)))


def test_a_hedge_after_a_deposit_changes_neither_capital(client):
    rows = [*ROWS, {"ticker": "CX1", "value": 500}]
    page = page_of(client, **hedged(client, rows, original=ORIGINAL, is_deposit=True))
    assert compared(page)["Capital"] == ["$10,000", "$10,500", "$500"]
    assert compared(page)["Forecast beta"][1] == "0.00"


def test_the_largest_holdings_are_the_largest_whether_modelled_or_not(client):
    unknown = [{"ticker": "QZQZ", "value": 3500}] * 2 + [{"ticker": "SIMMX", "value": 10}]
    page = page_of(client, rows=[*ROWS, *unknown])
    table = next(each for each in nodes(card_titled(page, "What you own")) if "columns" in each)
    assert [row[0] for row in table["rows"]] == ["QZQZ (not modelled)", "AX1", "BX1"]
    assert "Did you mean SIMX for SIMMX?" in words(with_class(page, "left-out"))
    assert "Use SIMX for SIMMX" in words(with_class(page, "left-out"))


@pytest.mark.parametrize(
    ("part", "title"),
    [
        ("each-holding", "Largest first"),
        ("risk", "Risk by holding"),
        ("history", "Loadings over"),
        ("cheaper", "Could cheap"),
    ],
)
def test_the_depths_are_drawn_only_when_opened(client, part, title):
    assert card_titled(page_of(client, f"open={part}"), title)
    assert not [n for n in with_class(page_of(client), "card") if words(n).startswith(title)]


def test_nothing_of_a_comparison_or_a_download_reaches_the_disk_or_the_log(
    data_folder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path))
    caplog.set_level("DEBUG")
    client = create_app(Store.to_read(data_folder)).server.test_client()
    stored = {path: path.stat().st_mtime_ns for path in data_folder.rglob("*")}
    rows = [*ROWS, {"ticker": "QZQZ", "value": 1}]
    own = {"rows": rows, "capital": "7654321", "compared": [{"name": "Mrs Zq", "rows": rows}]}
    reply = draw(client, "/portfolio?open=risk", own)
    assert "Mrs Zq" in words(card_titled(reply["page"], "Compare"))
    assert not [n for n in nodes(reply) if "7654321" in str(n.get("href"))]
    for name in ("portfolio.html", "portfolio.xlsx", "compare.xlsx", "compare.html"):
        button = {"download": name}
        request = {
            "output": "..download.data...download-refusal.children..",
            "outputs": [
                {"id": "download", "property": "data"},
                {"id": "download-refusal", "property": "children"},
            ],
            "inputs": [[{"id": button, "property": "n_clicks", "value": 1}]],
            "changedPropIds": [f"{json.dumps(button, separators=(',', ':'))}.n_clicks"],
            "state": [
                {"id": "context", "property": "data", "value": reply["context"]},
                {"id": "request", "property": "data", "value": {"own": own}},
            ],
        }
        sent = client.post(CALLBACKS, json=request).json["response"]["download"]["data"]
        assert sent["filename"] == f"loadstone-{name}"
    assert b"$7,654,321" in base64.b64decode(sent["content"])
    draw(client, "/alpha")
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Alpha Screen" in kept
    for secret in (b"QZQZ", b"Mrs Zq", b"7654321", b"7,654,321"):
        assert secret not in kept + caplog.text.encode()
    assert stored == {path: path.stat().st_mtime_ns for path in data_folder.rglob("*")}
