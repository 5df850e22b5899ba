"""What an analyst comes to do."""

import os
import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from benchmarks.server import LOADSTONE, running
from pipeline.refresh import publish

UPLOADS = Path(__file__).parents[1] / "loadstone/readers/uploads"


def test_search_by_keyboard_keeps_the_settings_and_back_works(visit, small):
    visitor = visit(small)
    page = visitor.open("/")
    visitor.choose("Model", "FF5")
    expect(page.locator(".headline")).to_contain_text("FF5 beta")
    page.keyboard.press("/")
    page.keyboard.type("bx1")
    page.keyboard.press("Enter")
    expect(page.locator(".headline")).to_contain_text("BX1 has an FF5 beta")
    assert page.url == f"{small}/stock/BX1?model=ff5"
    page.go_back()
    page.go_back()
    expect(page.locator(".headline")).to_contain_text("Carhart beta")
    expect(page.locator("#controls .field").first).to_contain_text("Carhart")


def test_a_bar_lists_its_stocks_and_a_row_opens_one(visit, small):
    page = visit(small).open("/")
    heights = page.locator(".chart").first.evaluate("chart => chart.data[0].y")
    tallest = page.locator(".chart").first.locator(".point").nth(heights.index(max(heights)))
    tallest.hover(force=True)
    tallest.click(force=True)
    expect(page.locator("#stocks")).to_contain_text(f"{max(heights)} of ")
    expect(page.locator("#stocks")).to_be_in_viewport()
    expect(page.locator("#stocks .ag-center-cols-container .ag-row")).to_have_count(max(heights))
    page.locator('#stocks .ag-cell[col-id="name"]').first.click()
    expect(page).to_have_url(re.compile("/stock/"))


def test_a_screen_opens_in_excel_and_a_grid_exports_what_it_shows(visit, small):
    visitor = visit(small)
    page = visitor.open("/")
    visitor.choose("Show only", "Low beta", "Outside Utilities")
    expect(page.locator("#stocks")).to_contain_text("Beta below 0.8; Sector is not Utilities")
    with page.expect_download() as workbook:
        page.locator("#stocks").get_by_role("link", name="Excel").click()
    rows = pd.read_excel(workbook.value.path(), engine="openpyxl")
    assert len(rows) > 3
    assert (rows["Carhart beta"] < 0.8).all()
    assert "Utilities" not in set(rows["Sector"])
    expect(page.locator("#stocks .count")).to_contain_text(f"{len(rows)} rows")
    page.locator("#stocks").get_by_text("Carhart beta", exact=True).click()
    with page.expect_download() as export:
        page.locator("#stocks").get_by_role("button", name="Export these rows").click()
    *shown, notice = pd.read_csv(export.value.path())["Ticker"]
    assert (shown, notice[:14]) == (
        rows.sort_values("Carhart beta")["Ticker"].tolist(),
        "Simulated data",
    )


def test_a_grid_keeps_its_filter_lets_tab_leave_and_prints_what_passes(visit, small):
    visitor = visit(small)
    page = visitor.open("/")
    stocks = page.locator("#stocks")
    stocks.locator('[col-id="sector"] .ag-header-cell-filter-button').click()
    page.locator(".ag-filter input").first.fill("Energy")
    expect(stocks.locator(".count")).to_have_attribute("data-shown", "6 of ")
    page.keyboard.press("Escape")
    stocks.locator('.ag-cell[col-id="name"]').first.click()
    expect(page.locator(".headline")).to_contain_text("has a Carhart beta")
    page.go_back()
    expect(stocks.locator(".count")).to_have_attribute("data-shown", "6 of ")

    stocks.locator('.ag-cell[col-id="name"]').first.focus()
    page.keyboard.press("Tab")
    expect(stocks.get_by_role("button", name="Clear the filters")).to_be_focused()
    page.evaluate("() => dispatchEvent(new Event('beforeprint'))")
    expect(stocks.locator("table tbody tr")).to_have_count(6)


def test_a_comparison_of_industries_is_a_link(visit, small):
    visitor = visit(small)
    page = visitor.open("/industries")
    visitor.choose("Compare", "Semiconductors", "Utilities (sector)")
    expect(page.locator(".headline")).to_contain_text("Of 2 groups")
    page.get_by_role("link", name="Value (HML)").click()
    expect(page.locator(".headline")).to_contain_text("Value (HML)")
    received = visit(small).open(page.url.removeprefix(small))
    expect(received.locator(".headline")).to_have_text(page.locator(".headline").inner_text())


def test_a_fund_file_is_read_and_a_web_page_refused(visit, small, dataset, tmp_path):
    returns = dataset.monthly_returns["SIMS2"].dropna().to_timestamp()
    (100 * returns).rename("Return %").to_csv(tmp_path / "mine.csv", date_format="%d/%m/%Y")
    page = visit(small).open("/fund")
    page.set_input_files("#fund-file input", tmp_path / "mine.csv")
    expect(page.locator("h1")).to_contain_text("Fund ·")
    expect(page.locator(".card", has_text="The mix that")).to_contain_text(
        "100% Fictional Consumer Disc"
    )
    (tmp_path / "page.csv").write_bytes((UPLOADS / "not_prices_web_page.csv").read_bytes())
    page.set_input_files("#fund-file input", tmp_path / "page.csv")
    expect(page.get_by_role("alert")).to_contain_text("web page")
    (tmp_path / "huge.csv").write_bytes(b"0" * 21_000_000)
    page.set_input_files("#fund-file input", tmp_path / "huge.csv")
    expect(page.locator("[data-refusal]")).to_have_attribute("data-refusal", re.compile("20 MB"))


def test_the_first_run_shows_the_failure_and_then_switches_over(
    visit, simulation, tmp_path, offline
):
    with running([*LOADSTONE, "--data", tmp_path], os.environ | offline) as server:
        visitor = visit(server.url)
        page = visitor.open("/")
        expect(page.locator(".banner.demo")).to_contain_text("Sample data")
        expect(page.locator("#banners")).to_contain_text("The download failed", timeout=90_000)
        publish(simulation.data, "folder", tmp_path)
        expect(page.locator(".dates")).to_contain_text("2026-06-30")
        expect(page.locator(".banner.demo")).to_have_count(0)
        expect(page.locator("#banners")).to_contain_text("The data is stale")
        page.goto("about:blank")


def test_tab_goes_on_from_where_a_link_jumped_to(visit, small):
    page = visit(small).open("/")
    page.get_by_role("link", name="Screen ↓").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("#stocks :focus")).to_have_count(1)


def test_a_card_with_no_answer_offers_no_download(visit, small):
    page = visit(small).open("/factors?open=residuals&series=nothing")
    card = page.locator(".card", has_text="Residualize a stock")
    expect(card).to_contain_text("NOTHING is not in this data")
    expect(card.get_by_text("Excel")).to_be_hidden()
