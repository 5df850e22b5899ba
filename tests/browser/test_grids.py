"""A grid's filters and sorting belong to the view: links, Back and Excel all keep to them."""

import re

import pandas as pd
from playwright.sync_api import expect

from loadstone.market import Market

_WIDTHS = "cells => cells.map((cell) => cell.offsetWidth)"


def filter_on(grid, column, text):
    grid.locator(f'[col-id="{column}"] .ag-header-cell-filter-button').click()
    grid.page.locator(".ag-filter-body input").first.fill(text)
    expect(grid.locator(".count")).to_have_attribute("data-filters", re.compile(text))
    grid.page.keyboard.press("Escape")


def test_a_link_and_excel_hold_the_rows_that_the_sender_saw(visit, small, dataset):
    stocks = Market(dataset).alpha().stocks
    wanted = stocks[stocks["alpha_annual"] > 0.02].sort_values("name").index.tolist()
    sender = visit(small)
    page = sender.open("/alpha")
    card = page.locator(".card", has_text="Every stock")
    filter_on(card, "alpha_annual", "2")
    card.get_by_text("Name", exact=True).click()
    address = "/alpha?filter.alpha-grid.alpha_annual=above:2&sort.alpha-grid=name"
    expect(page).to_have_url(small + address)

    headline = page.locator(".headline").inner_text()
    page = visit(small).open(address)
    card = page.locator(".card", has_text="Every stock")
    expect(card.locator(".count")).to_be_in_viewport()
    expect(card.locator(".count")).to_have_attribute("data-shown", f"{len(wanted)} of ")
    expect(card.locator('[row-index="0"] [col-id="ticker"]')).to_have_text(wanted[0])
    with page.expect_download() as saved:
        card.get_by_role("link", name="Excel").click()
    sheets = pd.read_excel(saved.value.path(), None, header=None, engine="openpyxl")
    assert sheets["Stocks"][0].tolist() == ["Ticker", *wanted]
    about = dict(sheets["About"].to_numpy())
    left = f"The page's filters leave {len(wanted)} of the {len(stocks)} rows."
    assert about["Answer"] == f"{headline} {left}"
    assert about["Where"].endswith(" above 2%")

    card.get_by_role("button", name="Clear the filters").click()
    expect(page).to_have_url(f"{small}/alpha?sort.alpha-grid=name")
    expect(card.locator(".count")).to_have_attribute("data-shown", "")


def test_filters_last_through_a_control_but_not_into_another_view(visit, small):
    visitor = visit(small)
    either = "filter.stock-grid.sector=contains:Energy&filter.stock-grid.sector=or:is:Utilities"
    senseless = "filter.stock-grid.beta=above:x&filter.stock-grid.name=below:1&sort.stock-grid=no"
    page = visitor.open(f"/?open=sectors&{either}&{senseless}&filter.stock-grid.hml=between:-9:9")
    count = page.locator("#stocks .count")
    both = " Sector contains “Energy” or is “Utilities”"
    expect(count).to_have_attribute("data-filters", f"{both}; Value (HML) between -9 and 9.")
    visitor.choose("Model", "CAPM")
    expect(count).to_have_attribute("data-filters", re.compile(f"^{both}. One filter is not"))
    page.locator(".grid:not(#stocks *) .ag-cell a").first.click()
    expect(page).to_have_url(re.compile("where=sector"))
    expect(count).to_have_attribute("data-filters", "")
    page.go_back()
    expect(count).to_have_attribute("data-filters", re.compile(f"^{both}. One filter is not"))


def test_back_returns_to_the_same_widths_and_the_same_place(visit, small):
    visitor = visit(small)
    page = visitor.open("/")
    stocks = page.locator("#stocks")
    stocks.scroll_into_view_if_needed()
    stocks.get_by_text("Carhart beta", exact=True).click()
    edge = stocks.locator('[col-id="name"] .ag-header-cell-resize')
    edge.drag_to(stocks.locator('.ag-header-cell[col-id="sector"]'))
    stocks.locator(".ag-body-viewport").evaluate("rows => { rows.scrollTop = 600 }")
    page.wait_for_timeout(500)
    cell = stocks.locator('[row-index="25"] [col-id="name"]')
    cell.hover()

    def seen():
        return stocks.locator(".ag-header-cell").evaluate_all(_WIDTHS)[:6], cell.bounding_box()

    before, name = seen(), cell.inner_text()
    cell.click()
    expect(page.locator("h1")).to_contain_text(name)
    page.go_back()
    visitor.drawn()
    expect(cell).to_have_text(name)
    page.wait_for_timeout(500)
    assert seen() == before


def test_a_filter_on_holdings_stays_out_of_the_address(visit, small):
    visitor = visit(small)
    page = visitor.open("/portfolio?open=each-holding")
    page.locator("#holdings-text").fill("AX1 60%\nBX1 40%")
    page.get_by_role("button", name="Analyse").click()
    grid = page.locator(".grid", has=page.locator("#holdings-grid"))
    filter_on(grid, "ticker", "AX1")
    assert page.url == f"{small}/portfolio?open=each-holding"


def test_each_filter_icon_is_nearer_its_own_heading_than_any_other(visit, small):
    gaps = """cells => cells.map((cell) => {
      const words = document.createRange();
      words.selectNodeContents(cell.querySelector(".ag-header-cell-text"));
      const icon = cell.querySelector(".ag-header-cell-filter-button").getBoundingClientRect();
      return icon.left - words.getBoundingClientRect().right;
    })"""
    page = visit(small).open("/")
    found = page.locator("#stocks .ag-header-cell").evaluate_all(gaps)
    assert len(found) > 8
    assert all(0 <= gap < 8 for gap in found), found


def test_a_filter_on_a_column_that_the_model_lacks_is_named_and_can_be_cleared(visit, small):
    page = visit(small).open("/?model=capm&filter.stock-grid.hml=above:0.5")
    expect(page.locator("#stocks .count")).to_have_attribute(
        "data-filters", re.compile("not applied")
    )
    page.get_by_role("button", name="Clear the filters").click()
    expect(page).to_have_url(f"{small}/?model=capm")
    expect(page.locator("#stocks .count")).to_have_attribute("data-filters", "")
