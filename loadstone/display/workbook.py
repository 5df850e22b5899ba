"""An answer as an Excel workbook, with number formats and a sheet that says where it came from."""

import io
from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd

from loadstone.display.answer import Answer
from loadstone.display.headings import Fields, Labels
from loadstone.display.measures import Measure
from loadstone.display.sheets import Cell, Heading, Sheet, column_letter
from loadstone.display.text import flat, unit_name
from loadstone.version import __version__

_INPUT = {"font_color": "#0000ff", "bg_color": "#eef3fb"}
_FILTER_WIDTH = 4


def workbook(answer: Answer, figures: Mapping[str, Any], is_labelled: bool) -> bytes:
    import xlsxwriter

    content, names = io.BytesIO(), Labels(answer) if is_labelled else Fields()
    # In memory, so that no part of a portfolio touches the disk.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book, answer.measures, names)
        if laid_out := answer.sheets():
            for sheet in laid_out:
                writer.laid_out(sheet)
        else:
            if figures:
                writer.pairs("Figures", figures, names.headings(figures))
            for name, table in answer.tables().items():
                writer.table(name, flat(table))
        notes = {f"note {number}": note for number, note in enumerate(answer.notes, start=1)}
        about = {"answer": answer.headline, **answer.about, "loadstone": __version__, **notes}
        facts = {name: str(value or "") for name, value in about.items()}
        writer.pairs("About", facts, [names.fact(name) for name in facts])
    return content.getvalue()


class _Writer:
    def __init__(self, book: Any, measures: Mapping[str, Measure], names: Fields) -> None:
        self._measures = measures
        self._names = names
        self._book = book
        self._heading = book.add_format({"bold": True, "bottom": 1})
        self._format = cache(
            lambda pattern, **look: book.add_format({"num_format": pattern} | look)
        )

    def laid_out(self, layout: Sheet) -> None:
        sheet = self._book.add_worksheet(layout.title)
        for position, width in enumerate(layout.widths):
            sheet.set_column(position, position, width)
        for row, cells in enumerate(layout.rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, Cell):
                    self._live_cell(sheet, row, column, cell)
                elif isinstance(cell, Heading):
                    sheet.write_string(row, column, cell.text, self._heading)
                else:
                    sheet.write_string(row, column, cell)

    def _live_cell(self, sheet: Any, row: int, column: int, cell: Cell) -> None:
        pattern = self._measures[cell.measure].unit.spreadsheet
        look = _INPUT if cell.is_input else {}
        style = self._format("General" if pattern == "@" else pattern, **look)
        if cell.formula:
            result = "" if pd.isna(cell.value) else cell.value
            sheet.write_formula(row, column, f"={cell.formula}", style, result)
        else:
            value = "n/a" if cell.is_input and pd.isna(cell.value) else cell.value
            self._cell(sheet, row, column, value, cell.measure, style if look else None)
        if cell.name:
            self._book.define_name(cell.name, f"='{sheet.name}'!${column_letter(column)}${row + 1}")

    def table(self, title: str, table: pd.DataFrame) -> None:
        sheet = self._book.add_worksheet(self._names.sheet(title))
        terms = table["term"].tolist() if "term" in table else [None] * len(table)
        headings = self._names.headings([str(name) for name in table])
        for position, (name, column) in enumerate(table.items()):
            sheet.write_string(0, position, headings[position], self._heading)
            least = 28 if column.dtype.kind == "O" else 14
            sheet.set_column(
                position, position, max(least, len(headings[position]) + _FILTER_WIDTH)
            )
            for row, (value, term) in enumerate(zip(column.tolist(), terms, strict=True), start=1):
                shown = self._names.cell(str(name), value)
                self._cell(sheet, row, position, shown, unit_name(str(name), term))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), max(len(table.columns) - 1, 0))

    def pairs(self, title: str, values: Mapping[str, Any], headings: list[str]) -> None:
        sheet = self._book.add_worksheet(title)
        sheet.set_column(0, 0, max(map(len, headings)) + 2)
        sheet.set_column(1, 1, 34)
        for row, (name, value) in enumerate(values.items()):
            sheet.write_string(row, 0, headings[row])
            whole, _, part = name.partition(".")
            has_own_unit = part and not self._measures[whole].is_split
            self._cell(sheet, row, 1, value, part if has_own_unit else whole)

    def _cell(
        self, sheet: Any, row: int, column: int, value: Any, name: str, style: Any = None
    ) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value, style)
        elif pd.isna(value) or value in (float("inf"), float("-inf")):
            return
        elif pd.api.types.is_number(value):
            pattern = self._measures[name].unit.spreadsheet
            sheet.write_number(row, column, value, style or self._format(pattern))
        elif isinstance(value, pd.Timestamp):
            sheet.write_datetime(row, column, value.tz_localize(None), self._format("yyyy-mm-dd"))
        else:
            sheet.write_string(row, column, str(value), style)
