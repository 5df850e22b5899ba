"""Where the prices and the fund disagree, which one is believed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pipeline.checks import check
from pipeline.checks.corrections import Correction
from tests.support.index_fund import edited, events_of, reconciled, spun_off

STOCK, MONTH, DAY = "AX1", "2024-05", pd.Timestamp("2024-05-14")


def jumped(data, factor):
    prices = data.prices.copy()
    prices.loc[DAY:, STOCK] *= factor
    return replace(data, prices=prices)


def test_sources_that_agree_leave_no_event(data):
    assert reconciled(data).data.events.empty


@pytest.mark.parametrize(
    ("in_the_fund", "jump", "reason"),
    [
        (lambda d: edited(d, STOCK, MONTH, shares=1.5, price=1 / 1.5), 1 / 1.5, "show a split"),
        (lambda d: spun_off(d, STOCK, MONTH, 0.4, 1), 0.6, "spin-off of Offspring Inc as a loss"),
        (lambda d: spun_off(d, STOCK, MONTH, 0.4, 1), 1.45, "misvalue the spin-off"),
        (lambda d: d, 1.45, "Nothing in the holdings"),
        (lambda d: d, 0.7, "Nothing in the holdings"),
    ],
)
def test_a_false_jump_gives_way_to_the_fund(data, truth, in_the_fund, jump, reason):
    dataset = reconciled(jumped(in_the_fund(data), jump))
    event = events_of(dataset, STOCK).iloc[0]
    assert (event["kind"], event["date"]) == ("false move", DAY)
    assert reason in event["detail"]
    assert np.isnan(dataset.daily_returns.at[DAY, STOCK])
    assert dataset.monthly_returns.at[MONTH, STOCK] == pytest.approx(
        truth.at[MONTH, STOCK], abs=0.001
    )


@pytest.mark.parametrize("left", [0.95, 0.45])
def test_a_payout_that_the_fund_cannot_see_leaves_the_prices_alone(data, truth, left):
    dataset = reconciled(edited(data, STOCK, MONTH, price=left))
    assert dataset.monthly_returns[STOCK].equals(truth[STOCK])
    assert events_of(dataset, STOCK)["action"].item() == "prices kept"


def test_a_spin_off_that_both_sources_get_wrong_has_no_return(data):
    dataset = reconciled(jumped(edited(data, STOCK, MONTH, price=0.7), 0.55))
    assert np.isnan(dataset.monthly_returns.at[MONTH, STOCK])


def test_a_users_corrections_outrank_the_fund(data):
    def corrected(changed, action):
        corrections = [Correction(STOCK, DAY, action, None, "")]
        return reconciled(check(changed, None, corrections), corrections).monthly_returns

    assert corrected(jumped(data, 1.6), "true move").at[MONTH, STOCK] > 0.4
    unseen_spin_off = jumped(edited(data, STOCK, MONTH, price=0.6), 0.6)
    assert np.isnan(corrected(unseen_spin_off, "false move").at[MONTH, STOCK])
