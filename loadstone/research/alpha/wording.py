"""The alpha screen, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.index.wording import hindsight_sentences
from loadstone.research.wording import SIGNIFICANCE

if TYPE_CHECKING:
    from loadstone.research.alpha.screen import AlphaScreen

CORRECTIONS = {"bh": "Benjamini-Hochberg", "romano-wolf": "Romano-Wolf"}
TOP = 20


def alpha(screen: AlphaScreen) -> Wording:
    n_found, is_joint = screen.n_discoveries, screen.joint_p < SIGNIFICANCE
    finds = {0: "No single stock's alpha", 1: "One stock's alpha"}
    verdict = finds.get(n_found, f"{n_found} stocks' alphas") + " can be told from luck"
    joint = "Taken together, they " + ("are larger than luck" if is_joint else "could be luck")
    if is_joint and not n_found:
        verdict += ". Taken together they are larger than luck, as hindsight alone can make them"
    if n_found and screen.discovery_rate != SIGNIFICANCE:
        verdict += f", allowing {screen.discovery_rate:.0%} for error"
    if n_found and not is_joint:
        joint = "This test of the whole can miss a few large alphas"
    left_out = f" Another {screen.n_excluded:,} could not be modelled." * bool(screen.n_excluded)
    moved = (screen.stocks["alpha_capm"] - screen.stocks["alpha_annual"]).abs().median()
    return Wording(
        f"{verdict}. {screen.n_significant} of {screen.n_stocks:,} stocks look significant on "
        f"their own, and luck alone gives {screen.n_luck_low} to {screen.n_luck_high}.{left_out}",
        {
            "testing": _testing(screen),
            "power": "The screen finds only very large alphas: the typical stock would need "
            f"{screen.alpha_detectable:.0%} a year (a t of {screen.t_needed:.1f}) to be found. "
            "Finding none does not prove that there are none.",
            "hindsight": hindsight_sentences(screen.hindsight) + _joiners(screen.stocks),
        },
        {
            "joint": joint,
            "correction": f"{CORRECTIONS[screen.correction]} at {screen.discovery_rate:.0%}",
            "capm": "For a stock below the diagonal, other factors explain part of what CAPM calls "
            f"alpha. The typical stock's two alphas differ by {100 * moved:.1f} points.",
        },
    )


def _testing(screen: AlphaScreen) -> str:
    rate, is_bh = screen.discovery_rate, screen.correction == "bh"
    allowance = (
        f"allowing {rate:.0%} of its finds to be false"
        if is_bh
        else f"allowing a {rate:.0%} chance of any false find"
    )
    bootstrap = (
        " Under these settings the usual p-values make luck look too rare, so the screen measures "
        "it by the bootstrap."
    )
    return (
        f"One stock in twenty looks significant by luck, so among {screen.n_stocks:,} expect "
        f"about {screen.n_expected:.0f}. {CORRECTIONS[screen.correction]} corrects for that, "
        f"{allowance}. For the strongest stock to pass, it must allow "
        f"{screen.smallest_q:.1%} or more."
    ) + bootstrap * (is_bh and screen.is_calibrated)


def _joiners(stocks: pd.DataFrame) -> str:
    is_joiner, alphas = stocks["joined"].notna().to_numpy(), stocks["alpha_annual"].to_numpy()
    if is_joiner.all() or not is_joiner.any():
        return ""
    joiners, rest = (show("alpha_annual", alphas[each].mean()) for each in (is_joiner, ~is_joiner))
    top = is_joiner[np.argsort(-alphas)[:TOP]]
    return (
        f" The {is_joiner.sum()} stocks that joined after the window began have an average alpha "
        f"of {joiners}, against {rest} for the rest, and have {top.sum()} of the {len(top)} "
        "highest alphas."
    )
