"""The answers about sectors and sub-industries, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.factors import MODELS
from loadstone.data.provenance import About
from loadstone.display.answer import Wording
from loadstone.phrases import first_few
from loadstone.research.index.wording import GOOD_COVERAGE, hindsight_sentences
from loadstone.research.industries.unplaced import named_groups
from loadstone.research.wording import unplaced_sentence

if TYPE_CHECKING:
    from loadstone.research.industries.comparison import Industries
    from loadstone.research.industries.trends import Trends


def industries(compared: Industries) -> Wording:
    about, factor = compared.about, compared.about["factor"]
    means = named_groups(compared.groups[factor])
    shown = compared.measures[factor].format
    what, means = _group_mean(compared), means.dropna()
    if means.empty:
        return Wording(f"These stocks have no market values for {about['end']}.")
    top, bottom = (f"{means.index[i]} ({shown(means.iloc[i])})" for i in (0, -1))
    headline = f"Of {len(means)} groups, the {what} is highest in {top} and lowest in {bottom}."
    if len(means) == 1:
        headline = f"The {what} of {means.index[0]} is {shown(means.iloc[0])}."
    finest = "sector" if (compared.groups["level"] == "Sector").all() else "industry"
    return Wording(
        headline + unplaced_sentence(compared.members, finest, about),
        {
            "unweighted": f"{first_few(compared.unweighted, 5)} had no market value, and so no "
            "weight." * bool(compared.unweighted),
            "hindsight": hindsight_sentences(compared.hindsight) * (about["weights"] == "equal"),
        },
    )


def _group_mean(answer: Industries | Trends) -> str:
    about, factor = answer.about, answer.about["factor"]
    loading = f"loading on {answer.measures[factor].label}"
    what = {"beta": "beta", "alpha_annual": "alpha"}.get(factor, loading)
    mean = "mean" if about["weights"] == "equal" else "value-weighted"
    return f"{mean} {MODELS[about['model']].label} {what}"


def trends(moved: Trends) -> Wording:
    about = moved.about
    whose = (
        "those of its stocks that were then in the index"
        if about["universe"] == "then"
        else "the stocks that it has today"
    )
    return Wording(
        f"Each point is a group's {_group_mean(moved)} over up to {about['months']} months "
        f"before, among {whose}.",
        {
            "survivors": "The data records no sub-industry for most companies that have left the "
            "index, so a sub-industry's line leaves them out." * moved.lacks_leavers,
            "coverage": _thin_months(moved.coverage, about),
        },
    )


def _thin_months(coverage: pd.Series, about: About) -> str:
    if (thin := coverage[coverage < GOOD_COVERAGE]).empty:
        return ""
    return (
        f"In {len(thin):,} of the months, a point rests on under {GOOD_COVERAGE:.0%} of these "
        f"stocks, since the rest had too few {about['frequency']} returns. The last such month is "
        f"{thin.index[-1]}, and the thinnest is {thin.idxmin()}, with {thin.min():.0%}."
    )
