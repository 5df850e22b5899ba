"""Input past a limit is refused before it is unpacked: each is read with 100 MB to spare."""

import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.capped import needs_a_cap, run_capped
from tests.support.files import workbook

READ_EACH = """
import pandas as pd
from loadstone.errors import UnreadableFileError
from loadstone.readers.history import read_history
from loadstone.readers.holdings import read_holdings

for small in (b"Symbol,Value\\nF,1", pd.DataFrame({"Symbol": ["F"], "Value": 1}).to_parquet()):
    read_holdings(small)
cap_memory()
for path in sorted(Path(sys.argv[1]).iterdir()):
    for read in (read_history, read_holdings):
        try:
            read(path)
        except UnreadableFileError as error:
            print(path.name, error)
"""


def zipped(members):
    with zipfile.ZipFile(
        content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def parquet(column, **options):
    pq.write_table(pa.table({"Symbol": column}), content := io.BytesIO(), **options)
    return content.getvalue()


def sheet(rows):
    book = zipfile.ZipFile(io.BytesIO(workbook([["Date"]])))
    members = {name: book.read(name) for name in book.namelist()}
    return zipped(members | {"xl/worksheets/sheet1.xml": b"<sheetData>" + rows + b"</sheetData>"})


def repeated(value, kind, **options):
    return parquet(pa.chunked_array([pa.array([value] * 100, kind)] * 190), **options)


OVERSIZE = {
    "fixed_width": lambda: repeated(b"x" * 20_000, pa.binary(20_000)),
    "repeated_text": lambda: repeated("x" * 20_000, pa.string()),
    "differences": lambda: repeated(
        "x" * 20_000, pa.string(), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "wide_headers": lambda: zipped({"a.csv": ("\ufdfa" * 20_000 + ",") * 900}),
    "commas": lambda: zipped({"a.csv": b"," * 59_000_000}),
    "short_lines": lambda: zipped({"a.csv": b"\n" * 29_000_000}),
    "wide_last": lambda: zipped({"a.csv": (b"x" * 3_000 + b",\n") * 9_000 + b"," * 1_001}),
    "plain_commas": lambda: (b"," * 900 + b"\n") * 20_000,
    "many_files": lambda: zipped(dict.fromkeys(map(str, range(20_000)), "")),
    "sheet_rows": lambda: sheet(b"<row></row>" * 2_500_000),
    "sheet_row": lambda: sheet(b"<row>" + b"<c></c>" * 4_000_000 + b"</row>"),
}


@needs_a_cap
def test_each_oversize_file_is_refused_under_a_memory_cap(tmp_path):
    for name, make in OVERSIZE.items():
        (tmp_path / name).write_bytes(make())
    said = run_capped(READ_EACH, tmp_path)
    assert [line.split()[0] for line in said] == sorted(2 * list(OVERSIZE))
    assert [
        line for line in said if "limit" not in line and "unusual compression" not in line
    ] == []
