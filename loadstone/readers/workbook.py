"""One sheet of an xlsx workbook, as text."""

import io
import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any
from zipfile import ZipFile

import pyarrow as pa

from loadstone.errors import UnreadableFileError
from loadstone.readers.delimited import CONTROL
from loadstone.readers.options import AmbiguousFileError, Limits

_PIECE = 1_000_000
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_CELL_END = re.compile(rb"</(?:\w+:)?c>")
_ROW_NUMBER = re.compile(rb"""\br\s*=\s*["'][A-Za-z]*(\d{1,12})["'][^<>]{0,500}(?<!/)>""")
_COLUMN_LETTERS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{1,8})\d+["'][^<>]{0,500}(?<!/)>""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>")
_SHARED_CELL = re.compile(rb"""\bt\s*=\s*["']s["']""")


def check_extent(name: str, archive: ZipFile, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so two far-apart cells could fill the memory."""
    longest_shared = n_shared = 0
    for member in archive.infolist():
        stream, rest, n_rows, last_row, width = archive.open(member), b"", 0, 0, 1
        while piece := stream.read(_PIECE):
            *rows, rest = _ROW_END.split(xml := rest + piece)
            if b"sheetData" in xml or rows or n_rows:
                n_rows, n_shared = n_rows + len(rows), n_shared + len(_SHARED_CELL.findall(piece))
                last_row = max([last_row, *map(int, set(_ROW_NUMBER.findall(xml)))])
                widths = [_column_number(each) for each in set(_COLUMN_LETTERS.findall(xml))]
                width = max(width, *widths, *(len(_CELL_END.findall(n)) for n in (*rows, rest)))
                limits.check_shape(name, max(last_row, n_rows), width)
            else:
                *texts, rest = _SHARED_TEXT_END.split(xml)
                longest_shared = max([longest_shared, *map(len, texts)])
            if len(rest) > 4 * _PIECE and re.search(rb"<(?:\w+:)?(row|si)\b", rest):
                raise UnreadableFileError(f"{name} has a row or a text over the limit of 4 MB.")
            rest = rest[-5 * _PIECE :]
    # Every cell gets its own copy of a shared text; few of them hold the longest.
    limits.check_size(name, longest_shared * n_shared // 10, is_unpacked=True)


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[::-1]))


def read_sheet(
    name: str, archive: ZipFile, wanted: str | None, quote: Callable[[str], str]
) -> tuple[list[pa.Array], list[str]]:
    """The sheet's columns, and a sentence naming it if the workbook has others."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    # Packed afresh, so that the library sees exactly what was checked.
    with ZipFile(content := io.BytesIO(), "w") as repacked:
        for path, member in archive.NameToInfo.items():
            repacked.writestr(path, archive.open(member).read(member.file_size))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue()))
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    ordinary = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    titles = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == ordinary]
    if wanted is None:
        sizes = [min(sheet.height, sheet.width, 2) for sheet in map(load, titles)]
        if not (found := [n for n, size in enumerate(sizes) if size == max(sizes) > 0]):
            return [], []
    else:
        found = [n for n, t in enumerate(titles) if wanted.lower() in (str(n + 1), t.lower())][:1]
    if len(found) != 1:
        choices = found or range(len(titles))
        listed = ", ".join(f"{n + 1} is {quote(titles[n])}" for n in choices[:8])
        doubt = f"{name} has {'tables on several sheets' if found else 'no such sheet'} ({listed})"
        raise AmbiguousFileError(doubt, "sheet", [str(n + 1) for n in choices])
    title = titles[found[0]]
    rows = load(title).to_python(skip_empty_area=False, preserve_errors=True)
    columns = [pa.array(map(cell_text, cells), pa.string()) for cells in zip(*rows, strict=True)]
    return columns, [f"Read the sheet {quote(title)}."] * (len(titles) > 1)


def cell_text(value: Any) -> str:
    """A typed cell, spelled so that it has one reading."""
    if isinstance(value, float):
        text = repr(float(value)).removesuffix(".0")
        # 1.234 could be taken for thousands, and 1.2340 cannot.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, date):
        return value.isoformat()[:10]
    return "" if value is None else re.sub(CONTROL, "", str(getattr(value, "value", value)))
