"""A user's folder that was copied or saved in part must not replace data that is whole."""

import os
import re
from pathlib import Path
from typing import IO

from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.store.manifest import Manifest

_LEAST_KEPT = 0.9
_TAIL_BYTES, _LEAST_LINES = 2**18, 3
_NUMBER = re.compile(r"[\d.,/-]*")


def require_no_loss(new: Manifest, old: Manifest) -> None:
    """A download and a folder may differ in members and dates, so only their coverage compares."""
    modelled, modelled_before = new.details.n_modelled, old.details.n_modelled
    members, members_before = new.n_members, max(old.n_members, 1)
    is_alike = new.source == old.source
    losses = [
        f"its {what} end at {now}, and those in use at {before}"
        for what, now, before in (
            ("prices", new.prices_through, old.prices_through),
            ("factors", new.factors_through, old.factors_through),
            ("default fits", *(str(each.details.fit.get("end", "")) for each in (new, old))),
        )
        if is_alike and now < before
    ]
    if modelled < _LEAST_KEPT * modelled_before * (1 if is_alike else members / members_before):
        losses.append(
            f"{modelled:,} of its {members:,} members can be modelled, against "
            f"{modelled_before:,} of {members_before:,} in the data in use"
        )
    if losses:
        raise MissingDataError(
            f"Nothing was published, because the folder may be incomplete: {'; '.join(losses)} "
            "(if that is what you want, add --allow-less)."
        )


def require_whole_ending(file: Path, separator: str) -> None:
    """Refuse text that stops in mid-line, with fewer cells or decimals than any line above."""
    with file.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        if _text_from(stream, size - 4).endswith(("\n", "\r")):
            return
        tail = _text_from(stream, size - _TAIL_BYTES)
    *lines, last = re.split(r"[\r\n]+", tail)
    above, cells = [line.split(separator) for line in lines[1:]], last.split(separator)
    if not last or len(above) < _LEAST_LINES or not _NUMBER.fullmatch(cells[-1]):
        return
    # With a few lines to go by, a round number is no sign of anything.
    decimals = [_decimals(row[-1]) for row in above if row[-1]]
    is_rounder = len(decimals) >= 20 and cells[-1] and _decimals(cells[-1]) < min(decimals)
    if is_rounder or len(cells) < min(map(len, above)):
        raise UnreadableFileError(
            f"{file.name} seems to be cut off in its last line: save or copy it again "
            "(if it is whole, end it with a line break)."
        )


def _text_from(stream: IO[bytes], start: int) -> str:
    stream.seek(max(0, start))
    # Digits and separators are the same bytes in every encoding, apart from UTF-16's zeros.
    return stream.read().replace(b"\0", b"").decode("latin-1")


def _decimals(cell: str) -> int:
    return len(found[1]) if (found := re.search(r"[.,](\d*)$", cell)) else 0
