"""Text with commas, semicolons, tabs or bars between its cells."""

import re
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from loadstone.errors import UnreadableFileError
from loadstone.readers.options import Limits

CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
"""Characters that would steer a terminal. Every way in drops them."""
# A comma is last, and so loses a tie, because it also turns up inside numbers.
_SEPARATORS = "\t;|,"
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_SAMPLE_CHARACTERS = 200_000
_ORDINARY = bytes(range(32, 127)) + b"\t\r\n"
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body|script|meta|table|\?xml)", re.IGNORECASE)


def decode(name: str, content: bytes) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content or b" ", user_encodings=_ENCODINGS).unicode_markup or ""
    if _WEB_PAGE.match(text) or text[:1000].count("\0") > 2:
        kind = "a web page, not a table" if _WEB_PAGE.match(text) else "not a table"
        raise UnreadableFileError(f"{name} is {kind}: get the data itself, as CSV or xlsx.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if not content.translate(None, _ORDINARY):
        return text
    return pc.replace_substring_regex(pa.scalar(text, pa.large_string()), CONTROL, "").as_py()


def check_extent(name: str, stream: IO[bytes], size: int, limits: Limits) -> None:
    """A piece at a time, so that text past a limit is refused before it fills the memory."""
    longest, separator, rest, n_rows, width = 100_000 + 100 * limits.columns, "", b"", 0, 1
    if size <= longest:
        # So little text can do no harm, and `split_cells` checks its shape.
        return
    while piece := stream.read(_SAMPLE_CHARACTERS):
        separator = separator or find_separator(piece.decode("latin-1"))
        lines = (rest + piece.replace(b"\0", b"")).splitlines(keepends=True) or [b""]
        if max(map(len, lines)) > longest:
            raise UnreadableFileError(f"{name} has a line over the limit of {longest:,} bytes.")
        widest = max(lines, key=lambda line: line.count(separator.encode())).decode("latin-1")
        width = max(width, re.sub(r'"[^"]*"?', "", widest).count(separator) + 1)
        rest, n_rows = lines.pop(), n_rows + len(lines)
        limits.check_shape(name, n_rows, width)


def find_separator(text: str) -> str:
    """The one that splits the most lines."""
    top = "\n".join(text[:_SAMPLE_CHARACTERS].split("\n", 300)[:300])
    lines = re.sub(r'"[^"\n]*"', "", top).split("\n")
    marks = [mark for mark in _SEPARATORS if mark in top or mark == ","]
    return max(marks, key=lambda mark: sum(mark in line for line in lines) or -(mark != ","))


def split_cells(name: str, text: str, separator: str, limits: Limits) -> list[pa.Array]:
    """Columns of text, with a row for every line, however ragged."""
    text = bare = text if text.endswith("\n") else text + "\n"
    if '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
        opening = f'"(?<![^{separator}\\n]")'
        bare = re.sub(opening + r'[^"]*+(?:""[^"]*+)*+"', "x", text)
        if unclosed := re.search(opening, bare):
            line = bare.count("\n", 0, unclosed.start()) + 1
            raise UnreadableFileError(f"{name}, line {line}: a quotation mark is never closed.")
    content = text.encode()
    others = bytes(range(256)).translate(None, f"\n{separator}".encode())
    cell_ends = (content if bare is text else bare.encode()).translate(None, others)
    line_ends = np.flatnonzero(np.frombuffer(cell_ends, np.uint8) == ord("\n"))
    width = int(np.diff(line_ends, prepend=-1).max())
    limits.check_shape(name, len(line_ends) - 1, width)
    names = [str(position) for position in range(width)]
    reading = csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False)
    parsing = csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, pad_short_rows=True
    )
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    table = csv.read_csv(pa.BufferReader(content), reading, parsing, as_text)
    return [column.chunk(0) for column in table.combine_chunks().columns]
