"""An answer must never replace the file that it was worked out from."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from loadstone.errors import InvalidInputError, LoadstoneError
from loadstone.readers.french import read_french_file


def require_not_an_input(output: Path | None, arguments: Iterable[Any]) -> None:
    """Any argument may name a file: by another path, through a link, or as a redirected ``-``."""
    if output is None or not os.path.isfile(output):  # noqa: PTH113 (pathlib can raise)
        return
    for value in arguments:
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, str | Path) and _reads(Path(each), output):
                raise InvalidInputError(
                    f"{output} is what this command reads: give --output another name."
                )


def _reads(argument: Path, output: Path) -> bool:
    with suppress(OSError, ValueError, RuntimeError, LoadstoneError):
        if str(argument) == "-":
            return os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat())
        path = argument.expanduser()
        if path.samefile(output.resolve().parent):
            # Of a folder, only French's files are read.
            return bool(read_french_file(output))
        return path.samefile(output)
    return False
