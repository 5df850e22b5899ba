"""Tonight's history against the stored one. Splits and dividends change levels, never returns."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from loadstone.store.market_data import FALSE_MOVE
from pipeline.checks.corrections import CORRECTIONS_FILE, TRUE_REVISION
from pipeline.checks.events import Event, runs

# Above the rounding of prices, and below most dividends.
_SAME_RETURN = 0.0025
# A jump this large that a revision removes was a lost split, spin-off or decimal point.
_SUSPECT_JUMP = 0.1
_ANOTHER_COMPANY = 0.25


def is_same_history(fresh: pd.Series, stored: pd.Series) -> bool:
    new, old = _shared_steps(fresh, stored)
    return len(new) > 0 and bool(((new - old).abs() > _SAME_RETURN).mean() < _ANOTHER_COMPANY)


def reconciled(
    table: pd.DataFrame,
    stored: pd.Series,
    corrected: Collection[pd.Timestamp],
    vouched: Collection[pd.Timestamp],
) -> tuple[pd.Series, list[Event]]:
    """Tonight's adjusted prices, less unexplained changes, plus the days that Yahoo withdrew.

    ``corrected`` days differ because of our own corrections, which are applied again later.
    A change whose first day is ``vouched`` for by the user is accepted whole.
    """
    ticker, fresh = str(stored.name), table["adjusted"].rename(stored.name)
    new, old = _shared_steps(fresh, stored)
    differs = ((new - old).abs() > _SAME_RETURN) & ~new.index.isin(list(corrected))
    refused = pd.Series(False, new.index)
    for first, last in runs(differs.to_numpy()):
        span = slice(first, last + 1)
        refused.iloc[span] = not _is_explained(new.iloc[span], old.iloc[span], table, stored)
    if refused.any() and refused.idxmax() in vouched:
        refused[:] = False
    events = []
    for days, action in ((refused, "kept the stored returns"), (differs & ~refused, "accepted")):
        if days.any():
            worst = (new - old)[days].abs().idxmax()
            detail = (
                f"Yahoo changed {days.sum():,} past return{'s' * int(days.sum() > 1)}; on "
                f"{worst:%Y-%m-%d}, from {np.expm1(old[worst]):+.1%} "
                f"to {np.expm1(new[worst]):+.1%}."
            )
            first_day, last_day = new.index[days][[0, -1]]
            if days is refused:
                row = f"{ticker},{first_day:%Y-%m-%d},{TRUE_REVISION}"
                detail += f" If Yahoo is right, add the row {row} to {CORRECTIONS_FILE}."
            events.append(Event(ticker, first_day, last_day, "history changed", action, detail))
    if refused.any():
        undone = (new - old).where(refused, 0).reindex(fresh.index, fill_value=0)
        fresh = fresh * np.exp(undone.sum() - undone.cumsum())
    return _with_withdrawn_days(fresh, stored, events), events


def _shared_steps(fresh: pd.Series, stored: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Log returns between the days on which both have a price."""
    both = pd.concat([fresh[fresh > 0], stored.dropna()], axis=1, join="inner")
    steps = np.log(both).diff().iloc[1:]
    return steps.iloc[:, 0], steps.iloc[:, 1]


def _is_explained(new: pd.Series, old: pd.Series, table: pd.DataFrame, stored: pd.Series) -> bool:
    actions = table.loc[new.index]
    is_smoother = (new**2).sum() < (old**2).sum()
    if is_smoother and (old.abs().max() > _SUSPECT_JUMP or (actions["split"] > 0).any()):
        return True
    payout = actions["dividend"] + actions["gain"]
    for late in (payout, actions["dividend"], actions["gain"]):
        if ((new - old - np.log1p(late / actions["close"])).abs() <= _SAME_RETURN).all():
            return True
    # A payout that was counted twice: the return is now the one that the listed payouts give.
    previous = table["close"].ffill().shift()[new.index]
    implied = np.log(actions["close"] / (previous - payout).where(previous > payout))
    is_implied = (payout > 0) & ((new - implied).abs() <= _SAME_RETURN)
    if is_implied.all() and (is_smoother or (actions["gain"] > 0).all()):
        return True
    # The newest close is provisional until the next night.
    return new.index[0] == stored.last_valid_index() and new.abs().max() < _SUSPECT_JUMP


def _with_withdrawn_days(fresh: pd.Series, stored: pd.Series, events: list[Event]) -> pd.Series:
    """Stored prices on tonight's scale, wherever tonight has none."""
    stored = stored.dropna()
    scale = (fresh[fresh > 0].reindex(stored.index) / stored).bfill().ffill()
    withdrawn = stored.index[fresh.where(fresh > 0).reindex(stored.index).isna()]
    if withdrawn.empty:
        return fresh
    detail = f"Yahoo no longer has {len(withdrawn):,} of the stored prices."
    ticker, first, last = str(stored.name), withdrawn[0], withdrawn[-1]
    events.append(Event(ticker, first, last, "history withdrawn", "kept the stored prices", detail))
    if scale.isna().any():
        # With no day in common, a split or a dividend may lie between the two.
        resumed = fresh[(fresh > 0) & (fresh.index > last)]
        if resumed.empty:
            return stored
        scale = resumed.iloc[0] / stored.iloc[-1]
        detail = "Yahoo's history no longer overlaps the stored one, so this return is unknown."
        events.append(Event(ticker, resumed.index[0], None, FALSE_MOVE, "return set aside", detail))
    return (stored * scale)[withdrawn].combine_first(fresh).rename(stored.name)
