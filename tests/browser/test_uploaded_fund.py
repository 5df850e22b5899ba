import pandas as pd
from playwright.sync_api import expect


def test_an_upload_switches_series_survives_a_reload_and_exports(visit, small, dataset, tmp_path):
    prices = dataset.data.prices[["SIMS1", "SIMS2"]].set_axis(["Mine", "Theirs"], axis=1)
    prices.to_csv(tmp_path / "two.csv")
    visitor = visit(small)
    page = visitor.open("/fund")
    page.set_input_files("#fund-file input", tmp_path / "two.csv")
    page.get_by_role("link", name="Mine").click()
    expect(page.locator("h1")).to_have_text("Fund · Mine")
    visitor.choose("Series", "Theirs")
    expect(page.locator("h1")).to_have_text("Fund · Theirs")
    page.reload()
    expect(page.locator("h1")).to_have_text("Fund · Theirs")

    with page.expect_download() as workbook:
        page.get_by_role("button", name="Excel").click()
    styles = pd.read_excel(workbook.value.path(), "Style", engine="openpyxl")
    assert (styles.iat[0, 0], round(styles["Weight"][0], 6)) == ("SIMS2", 1)
    with page.expect_download() as report:
        page.get_by_role("button", name="Report").click()
    assert "Theirs" in report.value.path().read_text()

    page.get_by_role("button", name="Forget my files").click()
    expect(page.locator(".headline")).to_contain_text("See whether a fund")
    page.reload()
    expect(page.locator(".headline")).to_contain_text("See whether a fund")


def test_a_file_too_large_to_keep_is_still_analysed(visit, small, dataset, tmp_path):
    prices = dataset.data.prices["SIMS1"].rename("Adj Close").to_frame().assign(Note="x" * 1200)
    prices.to_csv(tmp_path / "large.csv")
    page = visit(small).open("/fund")
    page.set_input_files("#fund-file input", tmp_path / "large.csv")
    expect(page.locator("h1")).to_contain_text("Fund ·")
    expect(page.get_by_text("a reload will forget them")).to_be_visible()
