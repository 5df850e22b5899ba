"""Any table that people bring, as rows and columns with no meaning yet."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import IO, TypeAlias
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loadstone.errors import UnreadableFileError
from loadstone.readers import delimited, workbook
from loadstone.readers.options import UNSTATED, UPLOAD, AmbiguousFileError, Limits, ReadOptions

Source: TypeAlias = Path | str | bytes | pd.DataFrame
"""A file's path or content, or a table that has its types already."""
Rows = NDArray[np.intp]

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".zip")
_TOP_ROWS, _MOST_MEMBERS, _MOST_SENTENCES = 60, 2_000, 25
UNNAMED, HIDDEN = "The file", "•••"
_TRIM = pc.TrimOptions(" \0\t\n\u00a0\u200b\u202f\ufeff")
# Whole or masked, and not part of a longer code such as an option's symbol.
_ACCOUNT_NUMBER = re.compile(
    r"\b[A-Za-z]{0,3}\d(?:-?\d){5,20}\b|\b\d{4}(?: \d{4}){1,4}\b"
    r"|(?:[.*xX#]{2,12}|…|ending in )-?\d{3,}"
)
hide_account_numbers = partial(_ACCOUNT_NUMBER.sub, HIDDEN)
# Without full-width letters, odd spaces and the like.
plain = partial(unicodedata.normalize, "NFKC")


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows count from 0. Columns hold text, unless typed: then their names come first as rows."""

    name: str
    options: ReadOptions
    limits: Limits
    columns: list[pa.Array] = field(default_factory=list)
    labels: list[list[str]] = field(default_factory=list)
    separator: str | None = None
    understood: list[str] = field(default_factory=list)
    """Each step of reading adds what it decided."""
    passed_over: list[str] = field(default_factory=list)
    """Sentences on rows that held data and were not read."""

    @property
    def height(self) -> int:
        return len(self.labels) + len(self.columns[0])

    @property
    def stem(self) -> str:
        """What to call a series that has no name of its own."""
        return "Fund" if self.name == UNNAMED else Path(self.name).stem

    @cached_property
    def top(self) -> list[list[str]]:
        """The rows among which to look for a header."""
        return self.rows(_TOP_ROWS)

    def rows(self, count: int) -> list[list[str]]:
        """With each cell on one line, since a spreadsheet's header may be wrapped."""
        rows = zip(*(_as_text(column[:count]).to_pylist() for column in self.columns), strict=True)
        return [[cell.replace("\n", " ") for cell in row] for row in (*self.labels, *rows)]

    def cells(self, column: int, rows: Rows) -> pa.Array:
        cells, rows = self.columns[column], rows - len(self.labels)
        is_one_run = len(rows) and (rows[1:] - rows[:-1] == 1).all()
        return cells.slice(rows[0], len(rows)) if is_one_run else cells.take(rows)

    def text(self, column: int, rows: Rows) -> pa.Array:
        return _as_text(self.cells(column, rows))

    def quote(self, text: str) -> str:
        return repr((hide_account_numbers(text) if self.limits.is_private else text)[:40])

    def at(self, row: int, column: int) -> str:
        """The opening of a message about one cell."""
        text = self.text(column, np.array([row]))[0].as_py()
        return f"{self.name}, line {row + 1}: {self.quote(text)}"

    def wrong(self, row: int, column: int, problem: str) -> UnreadableFileError:
        return UnreadableFileError(f"{self.at(row, column)} {problem}.")

    def error(self, problem: str, line: int | None = None) -> UnreadableFileError:
        return UnreadableFileError(f"{self.name}{f', line {line}' if line else ''} {problem}.")

    def which_column(self, doubt: str, names: list[str], remedy: str = "keep one") -> Exception:
        error = self.error(f"{doubt}: {remedy}")
        return AmbiguousFileError(f"{self.name} {doubt}", "column", names) if names else error

    def say(self, sentence: str) -> None:
        if len(self.understood) < _MOST_SENTENCES and sentence not in self.understood:
            self.understood.append(sentence)


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pa.array(map(workbook.cell_text, cells.to_pylist()), pa.string())
    if cells.type != pa.string() or cells.null_count:
        cells = cells.cast(pa.string()).fill_null("")
    return pc.utf8_trim(cells, options=_TRIM)


def tables_in(folder: Path) -> list[Path]:
    """The files that could hold a table, without hidden ones and Excel's lock files."""
    paths = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$")))
    return [path for path in paths if path.suffix.lower() in _TABLE_SUFFIXES and path.is_file()]


def read_grid(
    source: Source, name: str | None = "", options: ReadOptions = UNSTATED, limits: Limits = UPLOAD
) -> Grid:
    """CSV, TSV, xlsx, Parquet or a zip of one text file, told apart by content and not by name."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(Grid(name or "The table", options, limits), source)
    name = name or (UNNAMED if isinstance(source, bytes) else Path(source).name or str(source))
    grid = Grid(re.sub(delimited.CONTROL, "", name), options, limits)
    content = source if isinstance(source, bytes) else _read_file(grid, Path(source))
    limits.check_size(grid.name, len(content))
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise grid.error("is an old or password-protected workbook: save it as plain xlsx or CSV")
    unpack = {b"PK\x03\x04": _from_zip, b"PAR1": _from_parquet}.get(content[:4])
    try:
        grid = unpack(grid, content) if unpack else _from_text(grid, BytesIO(content), len(content))
    except UnreadableFileError:
        raise
    except Exception as error:  # The libraries raise a dozen kinds on a corrupt file.
        if "Not yet implemented" in str(error):
            raise grid.error("has an unusual compression: save it as CSV") from error
        raise grid.error("is damaged or cut short: save or download it again") from error
    if not grid.columns or not any(map(any, grid.top)):
        raise grid.error("is empty")
    return grid


def _read_file(grid: Grid, path: Path) -> bytes:
    try:
        grid.limits.check_size(grid.name, path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            return file.read() if path.is_file() else file.read(grid.limits.size + 1)
    except OSError as error:
        raise grid.error(f"cannot be read: {error.strerror}") from None


def _from_text(grid: Grid, stream: IO[bytes], size: int) -> Grid:
    delimited.check_extent(grid.name, stream, size, grid.limits)
    stream.seek(0)
    text = delimited.decode(grid.name, stream.read(size))
    separator = delimited.find_separator(text)
    columns = delimited.split_cells(grid.name, text, separator, grid.limits)
    return replace(grid, columns=columns, separator=separator)


def _from_zip(grid: Grid, content: bytes) -> Grid:
    if content.count(b"PK\x01\x02") > _MOST_MEMBERS:
        raise grid.error(f"holds over the limit of {_MOST_MEMBERS:,} files")
    archive = ZipFile(BytesIO(content))
    # No member is read past its declared size.
    grid.limits.check_size(grid.name, sum(n.file_size for n in archive.filelist), is_unpacked=True)
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in archive.infolist()):
        raise grid.error("has an unusual compression: unzip it first")
    if "xl/workbook.xml" in (members := archive.namelist()):
        workbook.check_extent(grid.name, archive, grid.limits)
        columns, said = workbook.read_sheet(grid.name, archive, grid.options.sheet, grid.quote)
        return replace(grid, columns=columns, understood=said)
    texts = [name for name in members if re.fullmatch(r"(?i)(?!__MACOSX).*\.(csv|tsv|txt)", name)]
    if len(texts) != 1:
        raise grid.error("is neither a workbook nor a zip of one CSV file")
    return _from_text(grid, archive.open(texts[0]), archive.getinfo(texts[0]).file_size)


def _from_parquet(grid: Grid, content: bytes) -> Grid:
    import pyarrow.parquet as pq

    facts = pq.read_metadata(pa.BufferReader(content))
    groups = [facts.row_group(n) for n in range(facts.num_row_groups)]
    n_rows = max(facts.num_rows, sum(group.num_rows for group in groups))
    grid.limits.check_shape(grid.name, n_rows, facts.num_columns)
    leaves = [facts.schema.column(n) for n in range(facts.num_columns)]
    size = max(n_rows * sum(n.length for n in leaves), sum(n.total_byte_size for n in groups))
    grid.limits.check_size(grid.name, size, is_unpacked=True)
    if any(leaf.max_repetition_level for leaf in leaves):
        raise grid.error("has lists in its cells, and so is no plain table")
    # Repeated text is stored once, and would be unpacked for every row.
    if texts := [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]:
        coded = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read(texts)
        chunks = (chunk.dictionary_encode() for column in coded.columns for chunk in column.chunks)
        sizes = (pc.binary_length(each.dictionary).take(each.indices).sum() for each in chunks)
        grid.limits.check_size(grid.name, sum(n.as_py() or 0 for n in sizes), is_unpacked=True)
    return _from_frame(grid, pd.read_parquet(pa.BufferReader(content)))


def _from_frame(grid: Grid, frame: pd.DataFrame) -> Grid:
    if frame.empty:
        raise grid.error("is empty")
    grid.limits.check_shape(grid.name, *frame.shape)
    series = list(frame.items())
    if not isinstance(frame.index, pd.RangeIndex):
        series = [*frame.index.to_frame(index=False).items(), *series]
    names = [n if isinstance(n, tuple) else (n,) * frame.columns.nlevels for n, _ in series]
    labels = [[workbook.cell_text(n).strip() for n in level] for level in zip(*names, strict=True)]
    columns = [_typed(values) for _, values in series]
    return replace(grid, columns=columns, labels=labels, separator=",")


def _typed(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.end_time
    if values.dtype.kind == "M":
        return pa.array(pd.DatetimeIndex(values).tz_localize(None).to_numpy("datetime64[D]"))
    if values.dtype.kind in "iuf":
        return pa.array(values.to_numpy(np.float64, na_value=np.nan), from_pandas=True)
    texts = pa.array(values.astype("str").str.replace(delimited.CONTROL, "", regex=True))
    texts.validate(full=True)
    return pa.chunked_array(texts).combine_chunks().cast(pa.string())
