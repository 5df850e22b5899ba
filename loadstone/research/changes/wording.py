"""What moved lately, in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from loadstone.display.answer import Wording
from loadstone.display.measures import Measure, show
from loadstone.phrases import first_few

if TYPE_CHECKING:
    from loadstone.research.changes.recent import Changes


def changes(moved: Changes) -> Wording:
    shifts = _shifts(moved)
    return Wording(
        " ".join(filter(None, [_day(moved), _largest(moved)])),
        {
            "shifts": shifts,
            "members": _members(moved),
            "moves": "Sectors are weighted by market value. Factors are compounded from daily "
            "returns, and the market's includes interest on cash.",
        },
    )


def _day(moved: Changes) -> str:
    factors, sectors = (
        each["return_day"].dropna() for each in (moved.factor_moves, moved.sector_moves)
    )
    parts = [f"the market returned {show('return_day', each)}" for each in factors.iloc[:1]]
    if len(sectors) > 1:
        best, worst = (
            f"{name} ({show('return_day', sectors[name])})" for name in sectors.index[[0, -1]]
        )
        parts.append(f"the best sector was {best}, and the worst was {worst}")
    return f"On {moved.about['end']}, {', '.join(parts)}." if parts else ""


def _largest(moved: Changes) -> str:
    if not moved.n_tested:
        return f"There are too few daily returns to compare loadings with those of {moved.since}."
    if moved.shifts.empty:
        return (
            f"Since {moved.since}, no stock's loadings have moved by more than luck would explain."
        )
    row = moved.shifts.iloc[0]
    before, now = (show(name, row[name]) for name in ("before", "now"))
    return (
        f"The largest shift since {moved.since} is in {row.name}'s "
        f"{loading_words(row['loading'], moved.measures)}, from {before} to {now}."
    )


def loading_words(name: str, measures: Mapping[str, Measure]) -> str:
    """As in "forecast beta", "momentum loading" and "QMJ loading"."""
    label = measures[name].label.partition(" (")[0]
    label = label if label.isupper() else label.lower()
    return label if name in ("beta", "beta_forecast") else f"{label} loading"


def _shifts(moved: Changes) -> str:
    return (
        f"{len(moved.shifts):,} of {moved.n_tested:,} estimates moved by three standard errors or "
        f"more, where luck alone would move up to about {moved.n_expected:.0f}. The loadings are "
        "fitted on a year of daily returns."
    ) * bool(moved.n_tested)


def _members(moved: Changes) -> str:
    if not moved.has_membership:
        return "This data has no history of who joined or left the index."
    events = moved.member_changes["event"]
    said = [f"{first_few(each.index, 8)} {event}" for event, each in events.groupby(events)]
    return f"Since {moved.since}, {', and '.join(said) or 'no company joined or left'} the index."
