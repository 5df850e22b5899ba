"""Any answer as text, JSON, CSV, Parquet, a workbook or a report."""

from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from loadstone.display.answer import Answer
from loadstone.display.report import report_html
from loadstone.display.text import flat
from loadstone.display.workbook import workbook
from loadstone.errors import InvalidInputError
from loadstone.options import choice
from loadstone.store.folders import write_atomically

FORMATS = {
    "text": "text/plain",
    "csv": "text/csv",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "parquet": "application/vnd.apache.parquet",
}
ENDINGS = ".csv, .json, .xlsx, .parquet, .html or .txt"
# Its entries are the answer's own figures; it is a Series only because they vary by model.
INLINED = "estimates"


def render(answer: Answer, kind: str, table: str | None = None, is_labelled: bool = False) -> bytes:
    """``table`` picks one of the answer's tables; a workbook and a report take no notice of it.

    A workbook that ``is_labelled`` has the pages' words in place of the names of fields.
    """
    kind = choice("format", kind, FORMATS)
    name = table or answer.main_table
    if kind == "text":
        return f"{answer.text(table=table)}\n".encode()
    if kind == "html":
        return report_html(answer.report(), answer.about).encode()
    if kind == "xlsx":
        return workbook(answer, _single_figures(answer), is_labelled)
    if kind == "json" and not (table or answer.is_table):
        return _json(_document(answer))
    rows = flat(answer.table(name)) if name else pd.DataFrame([_single_figures(answer)])
    if "notice" in answer.about:
        rows = rows.assign(notice=answer.about["notice"])
    if kind == "json":
        return _json(records(rows))
    if kind == "csv":
        return _as_inert_text(rows).to_csv(index=False, lineterminator="\n").encode()
    rows.attrs = dict(answer.about)
    return rows.to_parquet(index=False)


def save(
    answer: Answer, path: str | Path, kind: str | None = None, table: str | None = None
) -> None:
    """Write an answer to a file, whose ending gives the format unless ``kind`` does.

    JSON and .xlsx hold the whole answer. CSV and Parquet hold its main table, or the one named by
    ``table``. Returns stay decimals, and a missing value is empty or null. HTML is a report to
    read or print.
    """
    path = Path(path)
    ending = path.suffix.lower().lstrip(".").replace("txt", "text")
    if ending in ("xlsx", "parquet") or kind is None:
        kind = ending
    if kind not in FORMATS:
        raise InvalidInputError(f"Cannot tell the format of {path.name}: use {ENDINGS}.")
    content = render(answer, kind, table)
    try:
        # A device or a pipe must be written to, not replaced.
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise InvalidInputError(f"Could not write {path}: {error.strerror}.") from error


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    names = [str(name) for name in table.columns]
    columns = [column.tolist() for _, column in table.items()]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _document(answer: Answer) -> dict[str, Any]:
    document: dict[str, Any] = {"headline": answer.headline}
    for name, value in answer.figures().items():
        if isinstance(value, pd.Series):
            entries = {str(key): each for key, each in value.items()}
            document |= entries if name == INLINED else {name: entries}
        else:
            document[name] = value
    readings = {name: sentence for name, sentence in answer.readings.items() if sentence}
    tables = {name: records(flat(table)) for name, table in answer.tables().items()}
    return document | tables | {"notes": answer.notes, "readings": readings, "about": answer.about}


def _single_figures(answer: Answer) -> dict[str, Any]:
    singles: dict[str, Any] = {}
    for name, value in answer.figures().items():
        if isinstance(value, pd.Series):
            prefix = "" if name == INLINED else f"{name}."
            singles |= {f"{prefix}{key}": each for key, each in value.items()}
        else:
            singles[name] = " ".join(map(str, value)) if isinstance(value, tuple) else value
    return singles


def plain(value: Any) -> Any:
    """What JSON makes of a value that it has no type for."""
    if pd.isna(value):
        return None
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else str(value)


def _json(document: Any) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(document, default=plain, option=options)


def _as_inert_text(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""

    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    texts = {name: cells.map(inert) for name, cells in table.items() if cells.dtype.kind == "O"}
    return table.assign(**texts).rename(columns=inert)
