"""Phrases that several questions share."""

from collections.abc import Mapping

import pandas as pd

from loadstone.data.factors import MODELS
from loadstone.data.provenance import About
from loadstone.display.measures import Measure, show
from loadstone.phrases import first_few
from loadstone.store.market_data import UNCLASSIFIED

SIGNIFICANCE = 0.05


def beta_phrase(terms: pd.DataFrame, capm_beta: float, about: About) -> str:
    """Beta always names its model, and CAPM's stands beside a multi-factor one."""
    estimate, low, high = (show("beta", terms.loc["beta", n]) for n in ("estimate", "low", "high"))
    label = MODELS[about["model"]].label
    article = "an" if label.startswith("FF") else "a"
    capm = "" if len(terms) == 2 else f", against {show('beta', capm_beta)} under CAPM"
    return f"{article} {label} beta of {estimate} (95% interval {low} to {high}){capm}"


def tilt_sentence(
    terms: pd.DataFrame, measures: Mapping[str, Measure], opening: str = "It moves with"
) -> str:
    """With a space before it, or empty if no tilt is clear."""
    clear = [
        measures[name].sides[high < 0]
        for name, low, high in zip(terms.index, terms["low"], terms["high"], strict=True)
        if name not in ("alpha_annual", "beta") and (low > 0 or high < 0)
    ]
    return f" {opening} {joined(clear)}." if clear else ""


def unplaced_sentence(stocks: pd.DataFrame, level: str, about: About) -> str:
    """With a space before it, or empty if no group can have lost a member to hindsight."""
    if about.get("universe") != "then":
        return ""
    unplaced = stocks.index[stocks[level] == UNCLASSIFIED].unique()
    if len(unplaced) in (0, len(stocks)):
        return ""
    what = {"sector": "sector", "industry": "sub-industry"}[level]
    return (
        f" The data records no {what} for {len(unplaced):,} of the companies then in the index "
        f"({first_few(unplaced, 5)}), so they are shown apart, and the named groups mostly hold "
        "stocks that are still in the index."
    )


def share_explained(r2: float, spec: str = ".0%") -> str:
    """A constrained or out-of-sample fit can do worse than no fit, which is no share at all."""
    return "none" if r2 <= 0 else format(r2, spec)


def joined(parts: list[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
