"""Throwaway bytes on this host: download checkpoints and computed views."""

import logging
import os
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

import diskcache
from diskcache.core import DBNAME, MODE_BINARY, MODE_RAW
from platformdirs import user_cache_path

log = logging.getLogger(__name__)

_FAILURES = (OSError, ValueError, sqlite3.Error, diskcache.Timeout)


def cache_folder(name: str) -> Path:
    """A folder that only this user can enter, under ``LOADSTONE_CACHE`` or the user's cache."""
    root = Path(os.environ.get("LOADSTONE_CACHE") or user_cache_path("loadstone"))
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / name).mkdir(mode=0o700, exist_ok=True)
    return root / name


class _BytesOnly(diskcache.Disk):
    """diskcache unpickles whatever a row tells it to, which would run a stranger's code."""

    def fetch(self, mode: int, filename: str, value: object, read: bool) -> object:
        if mode not in (MODE_RAW, MODE_BINARY):
            raise ValueError("the cache holds something other than bytes")
        return super().fetch(mode, filename, value, read)


class ByteCache:
    """A cache whose every failure is a miss: damaged, full or unwritable, it only costs time."""

    def __init__(self, name: str, size_limit: int) -> None:
        self._name = name
        self._options = {"disk": _BytesOnly, "size_limit": size_limit, "timeout": 1}
        self._cache: diskcache.Cache | None = None
        try:
            self._open()
        except _FAILURES as error:
            log.warning("Running without the %s cache: %s", name, error)

    def _open(self) -> diskcache.Cache:
        folder = cache_folder(self._name)
        try:
            cache = diskcache.Cache(folder, **self._options)
        except sqlite3.DatabaseError:
            # Only diskcache's own files: the folder may have been the user's first.
            for file in (*folder.glob(f"{DBNAME}*"), *folder.glob("??/??/*.val")):
                file.unlink(missing_ok=True)
            cache = diskcache.Cache(folder, **self._options)
        self._database, self._inode = folder / DBNAME, (folder / DBNAME).stat().st_ino
        self._cache = cache
        return cache

    def get(self, key: str) -> bytes | None:
        try:
            stored = None if self._cache is None else self._cache.get(key)
        except _FAILURES:
            return None
        if isinstance(stored, bytes) and stored[:4] == _checksum(stored[4:]):
            return stored[4:]
        return None

    def set(self, key: str, value: bytes, expire_seconds: float | None = None) -> None:
        try:
            if (cache := self._cache) is None:
                return
            # Left to itself, diskcache would make a deleted folder again, for anyone to read.
            if not self._database.exists() or self._database.stat().st_ino != self._inode:
                cache = self._open()
            cache.set(key, _checksum(value) + value, expire=expire_seconds)
        except _FAILURES as error:
            log.debug("Not cached: %s", error)

    def delete(self, key: str) -> None:
        with suppress(*_FAILURES):
            if self._cache is not None:
                self._cache.delete(key)


def _checksum(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(4)
