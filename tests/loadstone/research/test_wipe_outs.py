"""Nothing compounds once a loss has taken everything."""

import numpy as np
import pandas as pd
import pytest

import loadstone
from loadstone.stats.linking import link
from tests.support.markets import market_of


def test_linking_stops_at_a_loss_of_everything():
    parts = pd.DataFrame({"market": [0.1, -0.3, 0.5], "rest": [0.0, -1.2, 0.1]})
    assert link(parts).tolist() == pytest.approx([0.1 - 1.1 * 0.2, -1.1 * 0.8])


@pytest.fixture(scope="module")
def squeezed(simulation):
    """AX1 rises seventeenfold in January 2024, as GameStop did in January 2021."""
    prices = simulation.data.prices.copy()
    prices.loc["2024-01-20":, "AX1"] *= 17
    return market_of(simulation.data, prices=prices)


def test_a_short_in_a_squeeze_never_loses_more_than_everything(squeezed):
    answer = squeezed.portfolio("HX2 100%, AX1 -60%", since="2024-01", end="2024-01")
    assert -1 < answer.total_return < -0.2
    assert answer.return_split.sum() == pytest.approx(answer.total_return)


def test_positions_that_were_once_worthless_have_a_gain_and_no_return(squeezed):
    answer = squeezed.portfolio("AX1 $3000, cash -$2000", since="2024-01", end="2024-01")
    assert np.isnan(answer.total_return)
    assert answer.total_gain > 2500
    assert "no percentage can be given" in answer.readings["return"]


def test_a_residual_that_loses_everything_stays_at_nothing():
    months = pd.period_range("2021-01", periods=40, freq="M")
    other = pd.Series(np.tile([0.05, -0.04], 20), months, name="other")
    other.iloc[20] = 0.9
    own = (3 * other).rename("own")
    own.iloc[20] = -0.5
    own.iloc[10], other.iloc[10] = 4.0, 1.3
    grown = loadstone.residualize(own, other, kind="returns", unit="decimal").growth["residual"]
    assert grown.min() == grown.iloc[-1] == 0
