"""Measures for a user's own factors, whose names are known only when they are read."""

import re
from dataclasses import replace

from loadstone.data.factors import HML, Factor, FactorSet
from loadstone.display.measures import MEASURES, Measure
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
    """The factor that a column's header names. A name that is taken is marked as the user's."""
    name = re.sub(r"[^a-z0-9]+", "_", header.lower())[:30].strip("_")
    name = name if name[:1].isalpha() else f"factor_{name}".strip("_")
    words = name.replace("_", " ")
    label = words.upper() if len(words) <= _LONGEST_ACRONYM else words.capitalize()
    if any(pattern.format(name) in _BUILT_IN for pattern in _PATTERNS):
        name, label = f"{name}_own", f"{label} (yours)"
    return Factor(name, name, label, GREY, (label, f"the opposite of {label}"), file="")


def factor_measures(model: FactorSet) -> dict[str, Measure]:
    """For an answer's ``own_measures``: those of each factor that only the user has."""
    added = [each for each in model.supplied if each.loading not in MEASURES]
    return {name: each for factor in added for name, each in measures_of(factor).items()}


def measures_of(factor: Factor) -> dict[str, Measure]:
    def renamed(like: Measure) -> Measure:
        label, explanation = (
            re.sub(f"{re.escape(HML.label)}|HML", factor.label, words, flags=re.IGNORECASE)
            for words in (like.label, like.explanation)
        )
        return replace(like, label=label, explanation=explanation, colour=like.colour and GREY)

    measures = {
        pattern.format(factor.loading): renamed(like) for pattern, like in _PATTERNS.items()
    }
    return measures | {factor.loading: loading_on(factor)}
