"""What a notebook shows, and the example's own cells."""

import ast
import json
from pathlib import Path
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest

import loadstone
from tests.test_questions import ask

TOUR = Path(__file__).parents[1] / "examples/tour.ipynb"
CHARTED = [
    "table", "summary", "alpha", "stock", "history", "prices", "industries", "cost-of-equity",
    "fund", "factors", "premia", "sorts", "residualize", "risk", "macro-screen", "backtest/beta",
]  # fmt: skip


@pytest.fixture(scope="module")
def market(data_folder):
    return loadstone.open(data_folder)


def picture_in(html):
    return ElementTree.fromstring(html[html.index("<svg") : html.index("</svg>") + len("</svg>")])


@pytest.mark.parametrize("name", CHARTED)
def test_an_answer_draws_its_chart_with_no_script(market, name):
    answer = ask(market, name)
    html = answer._repr_html_()
    picture = picture_in(html)
    assert picture.get("aria-label") == answer.chart().description
    assert not any("nan" in value for shape in picture for value in shape.attrib.values())
    assert "<script" not in html
    interactive = json.loads(json.dumps(answer.chart()._repr_mimebundle_()))
    sent = interactive["application/vnd.plotly.v1+json"]
    assert len(sent["data"]) == len(go.Figure(answer.chart().figure).data)


def test_the_picture_has_a_mark_for_each_stock(market):
    screen = market.alpha()
    dots = picture_in(screen._repr_html_()).findall("circle[@r='2.5']")
    assert len(dots) == screen.n_stocks


def test_an_answer_with_nothing_to_draw_still_shows(market):
    assert "<svg" not in market.table(where="beta>99")._repr_html_()


def test_the_example_runs_on_the_sample():
    names, shown = {}, []
    for cell in json.loads(TOUR.read_text())["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = ast.parse("".join(cell["source"])).body
            exec(compile(ast.Module(steps, []), TOUR.name, "exec"), names)
            value = eval(compile(ast.Expression(last.value), TOUR.name, "eval"), names)
            shown.append(getattr(value, "_repr_html_", value.__repr__)())
    names["folder"].cleanup()
    assert sum("<svg" in each for each in shown) == 4
    weights = names["fund"].style_weights
    assert weights[["Energy", "Health Care"]].tolist() == pytest.approx([0.57, 0.38], abs=0.005)
