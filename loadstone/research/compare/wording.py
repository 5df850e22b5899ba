"""A comparison, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.window import Window
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.portfolio.composition import Composition
from loadstone.research.portfolio.positions import Positions
from loadstone.research.portfolio.wording.behind import gaps
from loadstone.research.portfolio.wording.owned import coverage, inside_funds
from loadstone.research.portfolio.wording.phrases import money, naming, roughly
from loadstone.research.subjects import Subject
from loadstone.research.wording import joined

if TYPE_CHECKING:
    from loadstone.research.compare.analysis import Comparison


def comparison(both: Comparison) -> Wording:
    table = both.side_by_side
    first, *others = table.index
    changes = {"beta_forecast": "a forecast beta", "volatility_annual": "a forecast volatility"}
    known = [name for name in changes if table[name].notna().all()] or ["beta"]

    def figures(name: str) -> str:
        return joined(
            [f"{changes.get(n, 'a past beta')} of {show(n, table.at[name, n])}" for n in known]
        )

    def briefly(name: str) -> str:
        return f"{name} has {joined([show(n, table.at[name, n]) for n in known])}"

    sentences = [f"{first} has {figures(first)}; {'; '.join(map(briefly, others))}."]
    if table["shock_effect"].notna().all():
        moves = [f"{_loss_or_gain(both, name)} for {name}" for name in table.index]
        sentences.append(f"With {both.shock}, expect {joined(moves)}.")
    against = f" Tracking error is against {both.risk_benchmark}." * bool(both.risk_benchmark)
    summary = " ".join(sentences)
    return Wording(
        summary,
        {
            "base": f"Each one's percentages are of its own capital.{against} Returns are those "
            f"of today's shares, from {both.return_start} to {both.return_end}.",
            "trades": f"The trades would give {first} the weights of the other.",
        },
        {"summary": summary},
    )


def _loss_or_gain(both: Comparison, name: str) -> str:
    """An amount if every side has one, and otherwise a share of the capital."""
    table = both.side_by_side
    effect, amount = table.loc[name, ["shock_effect", "shock_value"]]
    has_amounts = table["shock_value"].notna().all()
    size = money(both, roughly(abs(amount))) if has_amounts else show("weight", abs(effect))
    return f"a {'loss' if effect < 0 else 'gain'} of {size}"


def caveats(
    name: str, book: Positions, inside: Composition, unlisted: tuple[str, ...], file_note: str
) -> str:
    """What one side leaves out or assumes."""
    of_funds = inside_funds(inside)
    said = [
        coverage(book),
        naming("Not modelled: {}.", book.unmodelled.index),
        *(book.remarks.get(each) for each in ("warnings", "capital", "remainder", "renamed")),
        file_note,
        of_funds["fund_classes"],
        of_funds["unknown_fees"],
        gaps(unlisted),
    ]
    return f"{name}: {words}" if (words := " ".join(filter(None, said))) else ""


def file_note(file: Subject, window: Window, today: pd.Timestamp, is_forecast: bool) -> str:
    n_months = file.monthly.reindex(window.months).count()
    said = [
        file.how_read,
        file.findings(pd.period_range(window.start, today, freq="M")),
        "Dividends may be missing, in which case its return is too low by their yield."
        * (file.own is not None and not file.own.file.is_adjusted),
        f"It has returns for {n_months} of the window's {len(window.months)} months."
        * bool(n_months < len(window.months)),
        "It has no forecasts, which need recent daily prices." * (not is_forecast),
    ]
    return " ".join(filter(None, said))
