"""Valuing a company from the Deep Dive."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

import loadstone
from loadstone.display.export import render


def test_the_section_opens_on_request_and_its_files_follow_the_controls(visit, small, tmp_path):
    page = visit(small).open("/stock/AX1")
    section = page.locator("#cost-of-equity + .card")
    expect(section).to_have_count(0)
    page.locator("#cost-of-equity").click()
    expect(section).to_contain_text("times a premium of 5.00%", timeout=20_000)
    expect(section).to_be_in_viewport()

    for typed, shown in [("lots", "must be from 0% to 20%"), ("6.5", "a premium of 6.50%")]:
        section.get_by_label("Equity premium").fill(typed)
        page.keyboard.press("Enter")
        expect(section).to_contain_text(shown, timeout=20_000)
    with page.expect_download() as download:
        section.get_by_text("Excel, with formulas").click()
    download.value.save_as(tmp_path / "cost.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "cost.xlsx").worksheets[0].values
    assert ("Equity premium", 0.065) in [row[:2] for row in rows]


@pytest.mark.parametrize("n_peers", [12, 50])
def test_the_exhibit_prints_on_one_page(visit, small, data_folder, n_peers):
    market, page = loadstone.open(data_folder), visit(small).open("/data")
    answer = market.cost_of_equity("AX1", peers=market.loadings().index[1 : n_peers + 1])
    printer = page.context.browser.new_page()
    printer.set_content(render(answer, "html").decode())
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", printer.pdf(format=paper))) == 1
    printer.close()
