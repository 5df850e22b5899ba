"""Comparing and showing the names that different sources give a company."""

import re

_FILLER = {"the", "inc", "corp", "corporation", "co", "company", "plc", "ltd", "and", "of"}
_CAPITALS = re.compile(
    r"\b(?:Reit|Plc|Nv|Usa?|Ii|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3})\b(?<!Ltd)"
)


def name_words(name: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", re.sub(r"[.'’]", "", name.lower()))
    return [word for word in words if word not in _FILLER]


def are_named_alike(one: list[str], other: list[str]) -> bool:
    """Whether the `name_words` of one begin the other's, as far as their second word."""
    shared = min(len(one), len(other), 2)
    return shared > 0 and one[:shared] == other[:shared]


def readable(name: str) -> str:
    """``SVB FINANCIAL GROUP`` as ``SVB Financial Group``: a word with no vowel is initials."""
    if not name.isupper():
        return name
    return _CAPITALS.sub(
        lambda word: word[0].upper(), name.title().replace("'S", "'s")
    ).removesuffix(" Class")
