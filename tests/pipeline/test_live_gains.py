"""A mutual fund's capital gain, which Yahoo may add to the dividend and then count again."""

import pandas as pd
import pytest

from pipeline.sources.live import adjustments, roster
from tests.pipeline.replay import Listing, events_of, returns_of, walk

DAY = pd.Timestamp("2024-12-17")


def fund(dividend, gain, move, is_doubled, lists_gain=True):
    """Payouts are shares of the price, and ``move`` is the day's true return."""
    truth = walk(5)
    truth[DAY:] *= (1 + move) / (1 + truth.pct_change()[DAY])
    close, before = truth.copy(), truth.index < DAY
    close[before] /= 1 - dividend - gain
    price, adjusted = close[before].iloc[-1], close.copy()
    adjusted[before] *= 1 - dividend - gain * (1 + is_doubled)
    listed = dividend + gain * (is_doubled or not lists_gain)
    paid = {"dividends": {DAY: listed * price}, "gains": {DAY: gain * price} if lists_gain else {}}
    return Listing(adjusted, "A Fund", "MUTUALFUND", close=close, **paid)


@pytest.fixture(autouse=True)
def _listed(internet, monkeypatch):
    monkeypatch.setitem(roster.FUNDS, "FUNDX", "A Fund")


@pytest.mark.parametrize(
    ("dividend", "gain", "move", "is_doubled"),
    [
        (0.004, 0.054, -0.008, True),
        (0, 0.054, -0.008, True),
        (0, 0.004, -0.02, True),
        (0.004, 0.054, -0.008, False),
        (0.04, 0.03, -0.008, False),
        (0.006, 0.002, 0.004, False),
    ],
)
def test_a_gain_is_counted_once(night, internet, dividend, gain, move, is_doubled):
    internet.listings["FUNDX"] = fund(dividend, gain, move, is_doubled)
    for report in (night(), night()):
        assert returns_of(report, "FUNDX")[DAY] == pytest.approx(move, abs=1e-6)
        assert events_of(report, "FUNDX")["kind"].tolist() == ["gain counted twice"] * is_doubled


def test_a_true_payout_on_a_day_when_the_market_leaps_is_left_alone(night, internet):
    internet.listings["SPY"].adjusted[DAY:] *= 1.05 / (1 + walk(99).pct_change()[DAY])
    internet.listings["FUNDX"] = fund(0.035, 0.03, 0.032, is_doubled=False)
    assert returns_of(night(), "FUNDX")[DAY] == pytest.approx(0.032, abs=1e-6)


@pytest.mark.parametrize(
    ("is_doubled", "lists_gain"), [(True, True), (False, True), (False, False)]
)
def test_a_stored_double_count_gives_way_to_our_repair_or_to_yahoos(
    night, internet, monkeypatch, is_doubled, lists_gain
):
    internet.listings["FUNDX"] = fund(0.004, 0.054, -0.008, is_doubled=True)
    with monkeypatch.context() as patch:
        patch.setattr(adjustments, "_count_gains_once", lambda *_: [])
        assert returns_of(night(), "FUNDX")[DAY] == pytest.approx(0.052, abs=1e-3)
    internet.next_night()
    internet.listings["FUNDX"] = fund(0.004, 0.054, -0.008, is_doubled, lists_gain)
    assert returns_of(night(), "FUNDX")[DAY] == pytest.approx(-0.008, abs=1e-6)
