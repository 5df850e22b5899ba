"""A clone, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.funds import FEES_AS_OF
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.phrases import first_few
from loadstone.research.wording import share_explained

if TYPE_CHECKING:
    from loadstone.research.clone.analysis import Clone

_CLOSE_R2 = 0.8
_CLEAR_T = 2
_COSTS = "The clone is rebalanced to its weights. Taxes and trading costs are left out."
_YARDSTICK = (
    "To judge whether the fee is worth paying, go by this gap and not by alpha. The clone is made "
    "of funds that you could hold instead, while alpha is measured against factors that cannot be "
    "bought, and often over other years."
)
_DATED = f"Built-in fees are as of {FEES_AS_OF}: check them before you trade."


def mix(weights: pd.Series) -> str:
    return ", ".join(f"{weight:.0%} {ticker}" for ticker, weight in weights.items())


def clone(own: Clone) -> Wording:
    is_tested = pd.notna(own.tracking_error_annual)
    is_far = own.tracking_r2 < _CLOSE_R2
    verb = "is not well cloned: the nearest is" if is_far else "behaves like"
    saving = "" if is_far else _saving(own)
    return Wording(
        f"{own.name} {verb} {mix(own.weights)}. "
        f"{_tracking(own) if is_tested else _untested(own)} {saving}".strip(),
        {
            "lead": _lead(own) if is_tested else "",
            "yardstick": _YARDSTICK * is_tested,
            "fees": _fees(own),
            "costs": _COSTS,
        },
    )


def _tracking(own: Clone) -> str:
    return (
        "Clones that were made this way in the past, and then held for a year, strayed from it by "
        f"{show('tracking_error_annual', own.tracking_error_annual)} a year, and explained "
        f"{share_explained(own.tracking_r2)} of its variance."
    )


def _untested(own: Clone) -> str:
    return (
        "Its history is too short to test that on later returns, so expect it to stray by more "
        f"than the {show('tracking_error_fitted', own.tracking_error_fitted)} a year that it did "
        "in the fit."
    )


def _saving(own: Clone) -> str:
    if pd.isna(own.fee_saved):
        return (
            ""
            if pd.isna(own.clone_fee)
            else f"The clone costs {show('fee', own.clone_fee)} a year."
        )
    at_least = "at least " * bool(own.unknown_fees)
    costs = (
        f"The clone costs {show('fee', own.clone_fee)} a year, against "
        f"{at_least}{show('fee', own.original_fee)}"
    )
    if round(own.fee_saved, 4) <= 0:
        return f"{costs}." if at_least else f"{costs}, so it saves nothing."
    amount = own.measures["fee_saved_value"].format(own.fee_saved_value)
    saved = show("fee", own.fee_saved) if pd.isna(own.fee_saved_value) else amount
    return f"{costs}, which saves {at_least}{saved} a year."


def _lead(own: Clone) -> str:
    trials = own.clone_trials
    is_clear = abs(own.lead_annual) > _CLEAR_T * own.lead_se
    verdict = "is more than luck usually gives" if is_clear else "could be luck"
    return (
        f"From {trials['held_from'].iloc[0]} to {trials['held_to'].iloc[-1]}, the original "
        f"{'beat' if own.lead_annual > 0 else 'trailed'} those clones by "
        f"{abs(own.lead_annual):.1%} a year after fees, which {verdict}."
    )


def _fees(own: Clone) -> str:
    if own.unknown_fees:
        return f"No fee is known for {first_few(own.unknown_fees)}. {_DATED}"
    return _DATED
