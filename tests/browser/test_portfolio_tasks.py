"""From an upload to a decision."""

import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

UPLOADS = Path(__file__).parents[1] / "loadstone/readers/uploads"


def analyse(page, typed):
    page.locator("#holdings-text").fill(typed)
    page.get_by_role("button", name="Analyse").click()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_a_broker_file_is_read_edited_and_kept_private(visit, sample):
    visitor = visit(sample)
    page = visitor.open("/portfolio")
    page.set_input_files("#holdings-file input", UPLOADS / "fidelity_positions.csv")
    expect(page.locator(".tiles")).to_contain_text("$10,000")
    expect(page.locator(".headline")).to_contain_text("60.0% of the value")
    expect(page.locator("#left-out")).to_contain_text("loadstone add VTI")
    assert "Z00000001" not in page.content() + page.evaluate("() => JSON.stringify(sessionStorage)")

    page.locator("#editor .ag-row", has_text="AAPL").locator('[col-id="value"]').click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("13000")
    page.keyboard.press("Enter")
    expect(page.locator(".edits")).to_contain_text("leave -$9,000 in cash")
    expect(page.locator("#compare")).to_contain_text("Original has a forecast beta")
    page.get_by_role("button", name="Count them as deposits").click()
    expect(page.locator(".tiles")).to_contain_text("$20,000")
    # Replies to one edit arrive while the next is being typed.
    page.locator('#editor .ag-row [col-id="ticker"]').last.click()
    page.keyboard.type("xom")
    page.keyboard.press("Tab")
    expect(page.locator('#editor [col-id="value"] input')).to_be_focused()
    page.keyboard.type("1")
    # The grid does this from a timer, which a busy machine runs after the first key.
    page.evaluate("() => dash_ag_grid.getApi('editor').getCellEditorInstances()[0].focusIn()")
    page.keyboard.type("234567", delay=150)
    page.keyboard.press("Enter")
    expect(page.locator(".tiles")).to_contain_text("$1,254,567")
    enter(page, "Capital", "$2M")
    expect(page.locator(".tiles")).to_contain_text("$2,000,000")
    with page.expect_download() as workbook:
        page.locator(".opening").get_by_role("button", name="Excel").click()
    holdings = pd.read_excel(workbook.value.path(), "Holdings", engine="openpyxl")
    assert holdings[["Ticker", "Value ($)", "Weight"]].values.tolist() == [
        ["XOM", 1234567, 1234567 / 2e6],
        ["AAPL", 13000, 0.0065],
        ["MSFT", 2000, 0.001],
    ]
    assert not [url for url in [page.url, *visitor.requests] if re.search("AAPL|capital", url)]
    page.get_by_text("Start from other holdings").click()
    page.get_by_role("button", name="Forget them").click()
    expect(page.locator(".headline")).to_contain_text("See what you own")
    assert "AAPL" not in page.evaluate("() => JSON.stringify([sessionStorage, localStorage])")


def test_ambiguous_holdings_are_asked_about_and_text_stays_text(visit, small):
    page = visit(small).open("/portfolio")
    analyse(page, "ticker,name,amount\nAX1,,10\nBX1,,25\n,<img src=x onerror=alert(1)>,5")
    page.locator("#intake-reply").get_by_text("values", exact=True).click()
    expect(page.locator(".tiles")).to_contain_text("$40")
    expect(page.locator("#left-out")).to_contain_text("<img src=x")


def test_one_click_applies_a_hedge_and_another_undoes_it(visit, small):
    page = visit(small).open("/portfolio")
    analyse(page, "AX1 $6000, BX1 $4000")
    enter(page, "Using", "SIMX SIMS1 SIMS2")
    expect(page).to_have_url(re.compile("hedge_with"))
    enter(page, "Targets", "beta=0, value=0")
    expect(page.locator("#hedge")).to_contain_text("and value (HML) from")
    before = page.locator(".headline").inner_text()
    page.get_by_role("button", name="Apply these trades").click()
    expect(page.locator(".headline")).to_contain_text(re.compile(r"\$10,000 .* next to nothing"))
    expect(page.locator("#hedge")).to_contain_text("nothing to trade")
    expect(page.locator("#editor")).to_contain_text("SIM")
    expect(page.locator("#compare")).to_contain_text("Edited has 0.00")
    enter(page, "Capital", "20k")
    expect(page.locator("#compare")).to_contain_text("$20,000$20,000$0")
    page.get_by_role("button", name="Undo the edits").click()
    expect(page.locator(".edits")).to_have_count(0)
    expect(page.locator(".headline")).to_contain_text("$20,000")
    enter(page, "Capital", "")
    expect(page.locator(".headline")).to_have_text(before)
    expect(page.locator("#editor")).not_to_contain_text("SIM")


def test_a_kept_portfolio_outlasts_its_tab_until_it_is_deleted(visit, small):
    visitor = visit(small)
    page = visitor.open("/portfolio")
    analyse(page, "AX1 $6000, BX1 $4000")
    expect(page.locator("#kept")).to_contain_text("A name for this portfolio")
    assert page.evaluate("() => localStorage.length") == 0
    enter(page, "A name for this portfolio", "Client A")
    page.evaluate("() => sessionStorage.clear()")
    page = visitor.open("/portfolio")
    analyse(page, "SIMX 100%")
    page.get_by_role("button", name="Compare Client A").click()
    expect(page.locator("#compare")).to_contain_text("Client A has")
    page.get_by_role("button", name="Open Client A").click()
    expect(page.locator(".headline")).to_contain_text("$10,000")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete Client A").click()
    expect(page.locator("#kept")).to_contain_text("None is kept")
    assert page.evaluate("() => localStorage.length") == 0


def test_the_first_screen_answers_the_page_is_short_and_paper_gets_the_report(visit, full_size):
    visitor = visit(full_size)
    page = visitor.open("/portfolio?model=ff6")
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator("#at-risk")).to_contain_text("Four times in five")
    visitor.drawn()
    for answer in ("#owned", "#at-risk"):
        expect(page.locator(answer)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("() => document.documentElement.scrollHeight") <= 2400
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) <= 2
    page.emulate_media(media="print")
    assert page.locator(".paper").bounding_box()["height"] > 500
    expect(page.locator("#hedge")).to_be_hidden()


def test_names_are_offered_their_tickers_and_putting_one_right_is_no_trade(visit, sample):
    page = visit(sample).open("/portfolio")
    analyse(page, "Apple $6,000\nMicrosoft $4,000")
    expect(page.get_by_role("alert")).to_contain_text("AAPL for APPLE, MSFT for Microsoft?")
    page.get_by_role("button", name="Use them all").click()
    expect(page.locator(".headline")).to_contain_text("$10,000 is 100% US stocks")
    expect(page.locator("#editor")).to_contain_text("Microsoft")
    expect(page.locator(".edits")).to_have_count(0)


def test_a_correction_after_a_trade_changes_the_original_too(visit, small):
    page = visit(small).open("/portfolio")

    def retype(row, column, text):
        page.locator("#editor .ag-row", has_text=row).locator(f'[col-id="{column}"]').click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(text)
        page.keyboard.press("Enter")

    analyse(page, "BX1 $5,000\nQZQZ 10 shares")
    retype("BX1", "value", "4000")
    expect(page.locator(".edits")).to_contain_text("leave $1,000 in cash")
    retype("QZQZ", "ticker", "AX1")
    expect(page.locator("#left-out")).to_have_count(0)
    expect(page.locator(".edits")).to_contain_text("leave $1,000 in cash")
    page.get_by_role("button", name="Undo the edits").click()
    expect(page.locator(".headline")).to_contain_text("is 100% US stocks")
    expect(page.locator("#left-out")).to_have_count(0)
