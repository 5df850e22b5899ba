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


def test_a_small_short_in_a_squeeze_ends_the_return(squeezed):
    answer = squeezed.portfolio("HX2 100%, AX1 -10%")
    assert (answer.total_return, answer.wiped_out, answer.return_end) == (-1, "2024-01", "2024-01")
    assert answer.return_split.sum() == pytest.approx(-1)
    by_holding = answer.holdings["return_contribution"].sum() + answer.cash_return_contribution
    assert by_holding == pytest.approx(-1)
    assert "wiped out in 2024-01" in answer.headline
    assert squeezed.portfolio("HX2 100%, AX1 -10%", start="2024-02").wiped_out is None


def test_a_residual_that_loses_everything_stays_at_nothing():
    months = pd.period_range("2021-01", periods=40, freq="M")
    other = pd.Series(np.tile([0.05, -0.04], 20), months, name="other")
    other.iloc[20] = 0.9
    own = (3 * other).rename("own")
    own.iloc[20] = -0.5
    own.iloc[10], other.iloc[10] = 4.0, 1.3
    grown = loadstone.residualize(own, other, kind="returns", unit="decimal").growth["residual"]
    assert grown.min() == grown.iloc[-1] == 0


def test_three_times_tesla_is_wiped_out_in_december_2022(reference_folder):
    answer = loadstone.open(reference_folder).portfolio("TSLA 300%")
    assert (answer.total_return, answer.return_end) == (-1, "2022-12")
