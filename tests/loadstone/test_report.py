import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from loadstone import Market, save
from loadstone.display.figures.bars import bars, correlation_map, interval_plot
from loadstone.display.figures.base import axis
from loadstone.display.figures.series import lines, over_time
from loadstone.display.figures.svg import as_svg
from loadstone.display.report import Report, Section, Tile, report_html
from loadstone.display.text import Block


def shapes(chart, kind):
    return ElementTree.fromstring(as_svg(chart, 400)).findall(f".//{kind}")


def test_bars_are_as_long_as_their_values_and_meet_at_zero():
    chart = bars("Parts", pd.Series({"Up": 0.3, "Down": -0.1}), "weight")
    (up_x, up), (down_x, down) = (
        (float(each.get("x")), float(each.get("width"))) for each in shapes(chart, "rect")
    )
    assert (up / down, down_x + down) == pytest.approx((3, up_x), abs=0.1)
    assert [each.text for each in shapes(chart, "text")] == ["Up", "Down", "30.0%", "-10.0%"]


def test_a_line_rises_with_its_values_and_breaks_at_a_gap():
    table = pd.DataFrame({"A": [1, 2, None, 4, 5]}, pd.date_range("2020", periods=5, freq="ME"))
    path = shapes(over_time("Growth", lines(table), axis("beta")), "path")[-1].get("d")
    steps = re.findall(r"([ML])\S+ ([\d.]+)", path)
    assert [step for step, _ in steps] == ["M", "L", "M", "L"]
    assert (heights := [float(y) for _, y in steps]) == sorted(heights, reverse=True)


def test_each_interval_has_a_dot_and_a_heat_map_has_no_picture(dataset):
    terms = Market(dataset).stock("AX1").terms
    assert len(shapes(interval_plot("Loadings", {"AX1": terms}), "circle")) == 4
    assert as_svg(correlation_map(pd.DataFrame({"beta": [1.0]}, ["beta"])), 400) == ""


def test_users_text_stays_text():
    odd = '"><img src=x>'
    parts = [odd, Block("", [], [odd], [[odd]], [False]), bars(odd, pd.Series({odd: 1}), "weight")]
    report = Report(odd, odd, [Section(odd, parts)], [Tile(odd, odd, odd)], [odd])
    assert "<img" not in report_html(report, {"source": "folder"})


def test_any_answer_is_a_file_that_needs_nothing_else(dataset, tmp_path):
    save(Market(dataset).summary(), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|<link|src=|href=|url\(", page)
    assert "Prices run through 2026-06-30" in page
    assert "every company and every return is fictional" in page
