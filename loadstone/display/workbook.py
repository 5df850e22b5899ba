"""An answer as an Excel workbook, with number formats and a sheet that says where it came from."""

import io
from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd

from loadstone.display.answer import Answer
from loadstone.display.measures import Measure, measure
from loadstone.display.text import flat, unit_name
from loadstone.version import __version__


def workbook(answer: Answer, figures: Mapping[str, Any]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    # In memory, so that no part of a portfolio touches the disk.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book, answer.measures)
        if figures:
            writer.pairs("Figures", figures)
        for name, table in answer.tables().items():
            writer.table(name, flat(table))
        notes = {f"note {number}": note for number, note in enumerate(answer.notes, start=1)}
        about = {"answer": answer.headline, **answer.about, "loadstone": __version__, **notes}
        writer.pairs("About", {name: str(value or "") for name, value in about.items()})
    return content.getvalue()


class _Writer:
    def __init__(self, book: Any, measures: Mapping[str, Measure]) -> None:
        self._measures = measures
        self._book = book
        self._heading = book.add_format({"bold": True, "bottom": 1})
        self._format = cache(lambda pattern: book.add_format({"num_format": pattern}))

    def table(self, title: str, table: pd.DataFrame) -> None:
        sheet = self._book.add_worksheet(title[:31])
        terms = table["term"].tolist() if "term" in table else [None] * len(table)
        for position, (name, column) in enumerate(table.items()):
            sheet.write_string(0, position, str(name), self._heading)
            sheet.set_column(position, position, 28 if column.dtype.kind == "O" else 14)
            for row, (value, term) in enumerate(zip(column.tolist(), terms, strict=True), start=1):
                self._cell(sheet, row, position, value, unit_name(str(name), term))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), max(len(table.columns) - 1, 0))

    def pairs(self, title: str, values: Mapping[str, Any]) -> None:
        sheet = self._book.add_worksheet(title)
        sheet.set_column(0, 1, 34)
        for row, (name, value) in enumerate(values.items()):
            sheet.write_string(row, 0, name)
            whole, _, part = name.partition(".")
            self._cell(
                sheet, row, 1, value, part if part and not measure(whole).is_split else whole
            )

    def _cell(self, sheet: Any, row: int, column: int, value: Any, name: str) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif pd.isna(value) or value in (float("inf"), float("-inf")):
            return
        elif pd.api.types.is_number(value):
            pattern = self._measures[name].unit.spreadsheet
            sheet.write_number(row, column, value, self._format(pattern))
        elif isinstance(value, pd.Timestamp):
            sheet.write_datetime(row, column, value.tz_localize(None), self._format("yyyy-mm-dd"))
        else:
            sheet.write_string(row, column, str(value))
