import pandas as pd
import pytest

from loadstone.display.measures import MEASURES
from loadstone.market import Market
from loadstone.research.fund.wording import _replicating
from loadstone.research.wording import share_explained


def test_a_replica_has_no_negative_or_empty_amounts():
    short = pd.Series({"risk_free": 1.25, "beta": -0.25, "smb": -0.004, "hml": -0.3})
    assert _replicating(short, MEASURES) == (
        "A dollar in it behaved like $0.25 short of the market and $1.25 in Treasury bills, "
        "with long-short bets of $0.30 on growth stocks."
    )
    whole = pd.Series({"risk_free": -0.001, "beta": 1.001})
    assert _replicating(whole, MEASURES) == "A dollar in it behaved like $1.00 in the market."


@pytest.mark.parametrize(("r2", "said"), [(-0.006, "none"), (0, "none"), (0.62, "62%")])
def test_nothing_explains_a_negative_share(r2, said):
    assert share_explained(r2) == said


@pytest.mark.parametrize("holdings", ["AX1 $600\nBX1 $400", "AX1 60%\nBX1 40%"])
def test_a_trade_that_would_read_as_zero_is_not_advised(dataset, holdings):
    def hedged(beta):
        return Market(dataset).portfolio(holdings.encode(), target=f"beta={beta:.6f}")

    now = hedged(0).targets.at["beta", "loading_now"]
    assert "nothing to trade" in hedged(now + 0.0002).readings["hedge"]
    assert ", buy " in hedged(now + 0.1).readings["hedge"]
