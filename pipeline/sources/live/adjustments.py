"""Splits and payouts that Yahoo lists, but did not apply or applied twice."""

from dataclasses import replace

import numpy as np
import pandas as pd

from loadstone.store.market_data import FALSE_MOVE
from pipeline.checks.events import Event
from pipeline.sources.live.yahoo import History

# A smaller split cannot be told from an ordinary day, and a larger one even when misdated.
_SMALLEST_SPLIT, _OBVIOUS_SPLIT, _MISDATED_DAYS = np.log(1.2), np.log(1.9), 2
_LEFT_OVER = 0.3
_BELIEVABLE_MOVE = 0.25
# In standard deviations of the fund's own daily moves, over the surrounding half year.
_UNUSUAL_MOVE, _NEARBY_DAYS = 2, 63


def mended(
    ticker: str, history: History, market: pd.Series | None = None
) -> tuple[History, list[Event]]:
    """``market`` holds the benchmark's prices, which show how much of a move was the market's."""
    table = history.table.copy()
    events = _apply_splits(ticker, table) + _apply_dividends(ticker, table)
    events += _count_gains_once(ticker, table, market)
    return replace(history, table=table), events


def _apply_splits(ticker: str, table: pd.DataFrame) -> list[Event]:
    events = []
    for day, ratio in table["split"][table["split"] > 0].items():
        size, priced = np.log(ratio), table["adjusted"][table["adjusted"] > 0]
        reach = _MISDATED_DAYS if abs(size) >= _OBVIOUS_SPLIT else 0
        at = priced.index.searchsorted(day)
        steps = np.log(priced).diff().iloc[max(at - reach, 1) : at + reach + 1]
        if abs(size) < _SMALLEST_SPLIT or steps.empty:
            continue
        jump_day = steps.abs().idxmax()
        # Left out, a split shows as a jump one way; applied twice, as a jump the other way.
        error = np.copysign(size, steps[jump_day])
        rest = steps[jump_day] - error
        # A spike is not a split: it leaves the level where it was.
        if abs(rest) > _LEFT_OVER * abs(size) or abs(steps.sum()) < abs(size) / 2:
            continue
        is_believable = abs(np.expm1(rest)) <= _BELIEVABLE_MOVE
        scale = np.exp(error if is_believable else steps[jump_day])
        table.loc[table.index < jump_day, ["adjusted", "close"]] *= scale
        detail = (
            f"Prices moved {np.expm1(steps[jump_day]):+,.0%} across a listed split "
            f"of {ratio:.4g} new shares for each old one."
        )
        kind, action = (
            ("split not applied", "repaired") if is_believable else (FALSE_MOVE, "return set aside")
        )
        events.append(Event(ticker, jump_day, None, kind, action, detail))
    return events


def _apply_dividends(ticker: str, table: pd.DataFrame) -> list[Event]:
    """When Yahoo omits adjusted prices, yfinance silently puts the plain closes in their place."""
    close = table["close"].where(table["close"] > 0)
    yields = ((table["dividend"] + table["gain"]) / close.ffill().shift()).where(
        lambda own: own.between(0, 1, "neither")
    )
    if yields.count() == 0 or not table["adjusted"].equals(table["close"]):
        return []
    kept_after = (1 - yields.fillna(0))[::-1].cumprod()[::-1].shift(-1, fill_value=1)
    table["adjusted"] = table["close"] * kept_after
    paid = yields.dropna().index
    detail = "Yahoo sent no adjusted prices, so they were rebuilt from its list of dividends."
    return [Event(ticker, paid[0], paid[-1], "dividends not applied", "repaired", detail)]


def _count_gains_once(ticker: str, table: pd.DataFrame, market: pd.Series | None) -> list[Event]:
    """Yahoo may add a fund's capital gain to its dividend, and then adjust for both."""
    suspects = table.index[(table["gain"] > 0) & (table["dividend"] >= 0.99 * table["gain"])]
    if suspects.empty:
        return []
    priced = table[(table["adjusted"] > 0) & (table["close"] > 0)]
    reported, previous = np.log(priced["adjusted"]).diff(), priced["close"].shift()
    # As Yahoo itself adjusts: by the close before, less the payout.
    once, twice = (
        np.log(priced["close"] / (previous - paid).where(previous > paid))
        for paid in (priced["dividend"], priced["dividend"] + priced["gain"])
    )
    was_added = (reported - once).abs() > (reported - twice).abs().fillna(0)
    events = []
    for day in suspects.intersection(priced.index[was_added]):
        expected, spread = _expected_move(reported, market, day)
        surprise = reported[day] - expected
        is_copy = np.isclose(priced.at[day, "dividend"], priced.at[day, "gain"], rtol=0.01)
        is_likelier = abs(once[day] - expected) < surprise and surprise > _UNUSUAL_MOVE * spread
        if is_copy or is_likelier:
            table.loc[table.index < day, "adjusted"] *= np.exp(reported[day] - once[day])
            table.at[day, "dividend"] = max(0, table.at[day, "dividend"] - table.at[day, "gain"])
            detail = (
                f"Yahoo counted a capital gain twice, which made a return of "
                f"{np.expm1(once[day]):+.1%} into {np.expm1(reported[day]):+.1%}."
            )
            events.append(Event(ticker, day, None, "gain counted twice", "repaired", detail))
    return events


def _expected_move(
    steps: pd.Series, market: pd.Series | None, day: pd.Timestamp
) -> tuple[float, float]:
    """The log return that the market's move implies, and the usual distance from that."""
    at = steps.index.get_loc(day)
    nearby = steps.iloc[max(at - _NEARBY_DAYS, 0) : at + _NEARBY_DAYS].drop(day)
    if market is not None:
        moves = np.log(market[market > 0].reindex(steps.index)).diff()
        beta = nearby.cov(moves) / moves[nearby.index].var()
        if np.isfinite(expected := beta * moves[day]):
            return expected, (nearby - beta * moves).std()
    return 0, nearby.std()
