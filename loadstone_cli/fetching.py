"""The server's side of the fetch button. A child process downloads, so the server only reads."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

SETTING = "LOADSTONE_ALLOW_FETCH"


def is_allowed() -> bool:
    return os.environ.get(SETTING, "").strip().lower() in ("1", "true", "yes", "on")


def fetch_tickers(folder: Path, tickers: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The child's reports. It finishes its work even if nobody is left to read them."""
    command = [sys.executable, "-P", "-m", "pipeline.watchlist", str(folder)]
    # Yahoo's client logs the tickers that fail, and those may be somebody's holdings.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdin and child.stdout
        with child.stdin:
            child.stdin.write("\n".join(tickers))
        yield from (json.loads(line) for line in child.stdout if line.startswith("{"))
