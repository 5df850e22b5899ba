"""A cost of equity's workbook, recomputed by a spreadsheet engine."""

import ironcalc
import numpy as np
import openpyxl
import pandas as pd

import loadstone

FIGURES = [
    "beta_raw", "beta_se", "beta_adjusted", "beta_unlevered", "beta_unlevered_peers", "debt_ratio",
    "beta_relevered", "beta_used", "cost_of_equity", "cost_of_equity_low", "cost_of_equity_high",
]  # fmt: skip


def recomputed(answer, folder, **inputs):
    """Inputs go by their names, or by their cell among the companies. No result is carried over."""
    loadstone.save(answer, folder / "ours.xlsx")
    book = openpyxl.load_workbook(folder / "ours.xlsx")
    for name, value in inputs.items():
        sheet, cell = place(book, name) if name in book.defined_names else ("Companies", name)
        book[sheet][cell] = value
    book.save(folder / "edited.xlsx")
    model = ironcalc.load_from_xlsx(str(folder / "edited.xlsx"), "en", "UTC", "en")
    model.evaluate()
    model.save_to_xlsx(str(path := folder / f"recomputed-{len(list(folder.iterdir()))}.xlsx"))
    return openpyxl.load_workbook(path, data_only=True)


def place(book, name):
    return next(book.defined_names[name].destinations)


def assert_recomputes(book, answer):
    def numbers(cells):
        return [np.nan if each in (None, "", "n/a") else each for each in cells]

    named = [book[sheet][cell].value for sheet, cell in (place(book, name) for name in FIGURES)]
    np.testing.assert_allclose(numbers(named), [getattr(answer, n) for n in FIGURES], rtol=1e-7)
    by_basis = {row[0]: numbers(row[1:7]) for row in list(book.worksheets[0].values)[-4:]}
    expected = answer.costs.reindex(by_basis)
    np.testing.assert_allclose(list(by_basis.values()), expected, rtol=1e-7)
    companies = pd.concat([answer.company, answer.peers])
    rows = [numbers([*row[2:6], row[10], *row[12:]]) for row in list(book["Companies"].values)[1:]]
    names = ["n_obs", "beta_raw", "beta_se", "r2", "debt_ratio", "beta_unlevered"]
    np.testing.assert_allclose(rows, companies[[*names, "beta_unlevered_se"]], rtol=1e-7)
