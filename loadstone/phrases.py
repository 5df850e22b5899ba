"""Lists inside sentences."""

from collections.abc import Iterable


def first_few(names: Iterable[str], most: int = 8) -> str:
    """``A, B, C and 12 more``."""
    every = list(names)
    rest = len(every) - most
    return ", ".join(every[:most]) + f" and {rest:,} more" * (rest > 0)
