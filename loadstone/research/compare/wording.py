"""A comparison, in words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.window import Window
from loadstone.display.answer import Wording
from loadstone.display.measures import MEASURES, Measure, show
from loadstone.research.portfolio.composition import Composition
from loadstone.research.portfolio.positions import Positions
from loadstone.research.portfolio.wording.behind import gaps
from loadstone.research.portfolio.wording.owned import coverage, inside_funds
from loadstone.research.portfolio.wording.phrases import (
    NEGLIGIBLE_EFFECT,
    are_far,
    money,
    naming,
    roughly,
)
from loadstone.research.subjects import Subject
from loadstone.research.wording import joined

if TYPE_CHECKING:
    from loadstone.research.compare.analysis import Comparison

_ASSUMED = ("near_matches", "warnings", "capital", "remainder", "renamed")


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
    sentences += _shock(both)
    if both.partial:
        sentences.append(f"For {joined(list(both.partial))}, this is the modelled part alone.")
    against = " A typical yearly gap is a forecast tracking error." * bool(both.risk_benchmark)
    summary = " ".join(sentences)
    return Wording(
        summary,
        {
            "base": f"Each one's percentages are of its own capital.{against} Returns are those "
            f"of today's shares, from {both.return_start} to {both.return_end}.",
            "trades": f"These trades would change {first} to have the weights of what it is "
            "compared with.",
        },
        {"summary": summary},
    )


def _shock(both: Comparison) -> list[str]:
    table = both.side_by_side
    if table["shock_effect"].isna().any():
        return []

    def move(name: str, figure: str) -> str:
        """An amount if every side has one, and otherwise a share of the capital."""
        effect, capital = table.loc[name, [figure, "capital"]]
        if abs(effect) < NEGLIGIBLE_EFFECT:
            return f"about no change for {name}"
        amount, share = roughly(abs(effect) * capital), show("weight", abs(effect))
        size = money(both, amount) if table["capital"].notna().all() else share
        return f"a {'loss' if effect < 0 else 'gain'} of {size} for {name}"

    moves = [move(name, "shock_effect") for name in table.index]
    sentences = [f"With {both.supposed}, expect {joined(moves)}."]
    past = table.dropna(subset="shock_effect_past")
    if any(map(are_far, past["beta_forecast"], past["beta_capm"])):
        betas = joined([show("beta", each) for each in past["beta_capm"]])
        moves = [move(name, "shock_effect_past") for name in past.index]
        sentences.append(f"At their past betas, of {betas}, it would be {joined(moves)}.")
    return sentences


def labels(
    measures: Mapping[str, Measure], first: str, shock: str, benchmark: str | None, model: str
) -> dict[str, Measure]:
    """Rows named so that a client needs no glossary."""
    plain = {
        "modelled_share": "Share that the figures cover",
        "volatility_realised": "Volatility over the last year",
        "tracking_error_annual": f"Typical yearly gap to {benchmark or 'the benchmark'}",
        "tracking_error_to_first": f"Typical yearly gap to {first}",
        "shock_effect": f"Return with {shock or 'the shock'}",
        "shock_low": "Low end of its likely range",
        "shock_high": "High end of its likely range",
        "shock_value": "That gain or loss, in money",
        "shock_effect_past": "That return, at the past beta",
        "total_return": "Past return of today's shares",
        "beta": f"Past beta in the {model} model",
        "beta_capm": "Past beta on the market alone",
    }
    known = MEASURES | dict(measures)
    return {name: replace(known[name], label=label) for name, label in plain.items()}


def caveats(
    name: str, book: Positions, inside: Composition, unlisted: tuple[str, ...], file_note: str
) -> str:
    """What one side leaves out or assumes."""
    of_funds = inside_funds(inside)
    said = [
        coverage(book),
        naming("Not modelled: {}.", book.unmodelled.index),
        *(book.remarks.get(each) for each in _ASSUMED),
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
