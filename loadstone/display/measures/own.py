"""Measures for a user's own factors, whose names are known only when they are read."""

import re
from dataclasses import replace

from loadstone.data.factors import FACTOR_LABELS, HML, Factor
from loadstone.display.measures import MEASURES
from loadstone.display.measures.loadings import loading_on
from loadstone.palette import GREY

_BUILT_IN = frozenset({*MEASURES, "alpha", "mkt", "smb5", "is_estimated"})
# A user's factor gets every measure that one of French's has: its error, its t, its contribution.
_PATTERNS = {
    name.replace(HML.loading, "{}"): each
    for name, each in MEASURES.items()
    if HML.loading in name.split("_")
}
_LONGEST_ACRONYM = 4


def own_factor(header: str) -> Factor:
    """The factor that a column's header names, which every table and chart can then label.

    All of it follows from its name, so sharing it with the whole process misleads no other caller.
    """
    name = re.sub(r"[^a-z0-9]+", "_", header.lower())[:30].strip("_")
    name = name if name[:1].isalpha() else f"factor_{name}".strip("_")
    words = name.replace("_", " ")
    label = words.upper() if len(words) <= _LONGEST_ACRONYM else words.capitalize()
    if any(pattern.format(name) in _BUILT_IN for pattern in _PATTERNS):
        name, label = f"{name}_own", f"{label} (yours)"
    factor = Factor(name, name, label, GREY, (label, f"the opposite of {label}"), file="")
    for pattern, like in _PATTERNS.items():
        renamed = re.sub(re.escape(HML.label), label, like.label, flags=re.IGNORECASE)
        MEASURES[pattern.format(name)] = replace(like, label=renamed, colour=like.colour and GREY)
    MEASURES[name], FACTOR_LABELS[name] = loading_on(factor), label
    return factor
