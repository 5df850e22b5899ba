"""Immutable folders of Parquet tables: written whole or not at all, and checked when read."""

import errno
import io
import json
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from loadstone.errors import NewerFormatError, SnapshotError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
UNFINISHED_PREFIX = ".unfinished-"
_DRAFT = re.compile(rf"{re.escape(UNFINISHED_PREFIX)}[0-9a-f]{{32}}")
_RENAME_PAUSES = (0.05, 0.1, 0.25, 0.5, 1, 2, 4)
_OWN_CHECKSUM = "manifest_checksum"


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, whenever the writer dies. Permissions stay."""
    path = path.resolve()
    draft = _draft_beside(path)
    try:
        if path.exists():
            _create_like(draft, path)
        _write_durably(draft, content)
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(
    folder: Path, tables: Mapping[str, pd.DataFrame], manifest: Mapping[str, Any]
) -> None:
    draft = _draft_beside(folder)
    try:
        folder.parent.mkdir(exist_ok=True)
        draft.mkdir()
        checksums = {}
        for name, table in tables.items():
            content = encode(table)
            _write_durably(draft / f"{name}.parquet", content)
            checksums[name] = zlib.crc32(content)
        described = {"format_version": FORMAT_VERSION, **manifest, "checksums": checksums}
        described[_OWN_CHECKSUM] = _checksum_of(described)
        _write_durably(draft / MANIFEST, json.dumps(described, indent=1).encode())
        _rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    """Readers find the folder whole or gone, whenever the remover dies."""
    doomed = _draft_beside(folder)
    with suppress(FileNotFoundError):
        _rename(folder, doomed)
    shutil.rmtree(doomed, ignore_errors=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    with _damage_named(folder):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise NewerFormatError(
                f"Snapshot {folder.name} has format version {version}, and this Loadstone reads "
                f"up to version {FORMAT_VERSION}: upgrade Loadstone."
            )
        if manifest.pop(_OWN_CHECKSUM, None) not in (None, _checksum_of(manifest)):
            raise ValueError(f"{MANIFEST} has changed")
    return manifest


def read_folder(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and each table's bytes, so that nothing later on disk can affect the reader."""
    manifest, contents = read_manifest(folder), {}
    with _damage_named(folder):
        for name, checksum in manifest.pop("checksums").items():
            contents[name] = (folder / f"{name}.parquet").read_bytes()
            if zlib.crc32(contents[name]) != checksum:
                raise ValueError(f"{name}.parquet has changed")
    return manifest, contents


@contextmanager
def _damage_named(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise SnapshotError(f"Snapshot {folder.name} is damaged ({error}).") from error


def _checksum_of(manifest: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())


def encode(table: pd.DataFrame) -> bytes:
    text_columns = [str(name) for name, dtype in table.dtypes.items() if dtype.kind == "O"]
    sink = io.BytesIO()
    # Prices neither repeat nor compress, and trying doubles the time to write and read them.
    pq.write_table(
        pa.Table.from_pandas(table),
        sink,
        use_dictionary=text_columns,
        write_statistics=False,
        compression="lz4",
    )
    return sink.getvalue()


def decode(content: bytes) -> pd.DataFrame:
    return pd.read_parquet(pa.BufferReader(content))


def drafts_in(folder: Path) -> list[Path]:
    """What writers have not finished, and never a user's file with a similar name."""
    return [path for path in folder.glob(f"{UNFINISHED_PREFIX}*") if _DRAFT.fullmatch(path.name)]


def _create_like(draft: Path, original: Path) -> None:
    """An empty file that nobody can read who could not read ``original``."""
    before = original.stat()
    if not before.st_mode & 0o200:
        raise PermissionError(errno.EACCES, "the file is read-only")
    draft.touch(0o600)
    if os.name == "posix":
        for owner in (-1, before.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, before.st_gid)
    # Some file systems have no permissions to set.
    with suppress(OSError):
        shutil.copystat(original, draft)
        if draft.stat().st_gid != before.st_gid:
            draft.chmod(before.st_mode & ~0o070)


def _rename(old: Path, new: Path) -> None:
    """Windows refuses while a virus scanner, or a reader, has one of the files open."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            old.replace(new)
            return
        time.sleep(pause)
    old.replace(new)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f"{UNFINISHED_PREFIX}{uuid.uuid4().hex}")


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
