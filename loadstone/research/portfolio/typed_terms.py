"""A list of terms as someone typed it, such as the parts of a shock or a hedge's targets."""

import re
from collections.abc import Iterator

from loadstone.errors import InvalidInputError

TERM_END = r"(?:[,; ]+(?:and )?|$)"
"""What every pattern of a term ends with."""


def terms_in(
    typed: str, pattern: re.Pattern[str], noun: str, advice: str
) -> Iterator[re.Match[str]]:
    """One or more, in lower case. The first text that is no term is refused, with the advice."""
    rest = " ".join(re.sub("[−–—]", "-", typed.lower()).replace("\n", "; ").split()).strip(",; ")
    while term := pattern.match(rest):
        yield term
        if not (rest := rest[term.end() :]):
            return
    raise InvalidInputError(f"Cannot read the {noun} {rest[:40]!r}: {advice}.")
