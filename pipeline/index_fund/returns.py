"""Which of the fund's monthly returns are published, and what its pages say of them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from pipeline.checks.events import Event
from pipeline.index_fund.actions import SPIN_OFF, UNCLEAR

_SET_ASIDE = "return set aside"
_ORDINARY_SPREADS = 2


def published(
    months: pd.DataFrame, false_months: Collection[tuple[str, pd.Period]]
) -> tuple[pd.Series, list[Event]]:
    """The fund's return where the prices have none, and the events behind those returns."""
    was_false = pd.MultiIndex.from_frame(months[["ticker", "month"]]).isin(list(false_months))
    is_lacking = months["prices"].isna() | was_false
    is_paid_out = months["payout"].notna() & months["quoted"].notna()
    # A false move in the prices is often a spin-off, which the fund may have missed as well.
    has_fallen = -np.log(months["growth"] / months["usual"]) >= _ORDINARY_SPREADS * months["spread"]
    is_whole = (months["action"] == SPIN_OFF) | ~(is_paid_out | (was_false & has_fallen))
    is_remarkable = is_paid_out | months["action"].isin([SPIN_OFF, UNCLEAR])
    events = [_event(month) for month in months[is_lacking & is_remarkable].itertuples()]
    return months["fund"].where(is_lacking & is_whole), events


def _event(month: Any) -> Event:
    moved = f"The fund's price moved {month.quoted - 1:+.0%} in {month.month}"
    if month.action == SPIN_OFF:
        kind, action = SPIN_OFF, "counted in the return"
        detail = f"{moved}. With the shares of {month.children}, holders made {month.fund:+.1%}."
    elif pd.notna(month.payout):
        kind, action = "payout", _SET_ASIDE
        detail = f"{moved}, which is not what holders made. {month.payout}".strip()
    else:
        kind, action = "unclear month", _SET_ASIDE
        detail = f"{moved}, with signs of a merger or a spin-off whose value it does not show."
    return Event(month.ticker, month.date, None, kind, action, detail)
