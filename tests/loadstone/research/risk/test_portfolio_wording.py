"""No figure may pass for more than it is."""

from dataclasses import replace

import numpy as np
import pytest

from loadstone import Market
from loadstone.display.export import render
from loadstone.research import leading_figures

MOSTLY_UNKNOWN = "AX1 $1000\nSIMX $1000\nQZQZ $8000"


@pytest.fixture(scope="module")
def market(risky):
    return Market(risky)


def test_figures_for_a_part_say_so_and_the_gap_is_named(market):
    answer = market.portfolio(MOSTLY_UNKNOWN)
    assert "would cost that part about" in answer.headline
    for name in ("shock", "hedge", "return", "history", "replays", "partial"):
        assert "modelled" in answer.readings[name]
    assert all("modelled part" in str(each).lower() for each in leading_figures(answer)[1:])
    assert answer.readings["largest_risk"].endswith("the holdings that are not modelled.")
    both = market.compare("SIMX", MOSTLY_UNKNOWN, names=["Index", "Mine"])
    assert "For Mine, this is the modelled part alone." in both.headline
    whole = market.portfolio("AX1 $1000\nSIMX $1000")
    assert "modelled" not in " ".join([whole.headline, *whole.readings.values()])


@pytest.mark.parametrize(
    ("holdings", "ending"),
    [
        ("SIMX 20%", "than the benchmark."),
        ("SIMX 20%, QZQZ 5%", "than the benchmark."),
        ("SIMX 20%, BOND 80%", "led by BOND."),
        ("SIMX 60%, AX1 5%, SIMEW -60%", "led by the short sale of SIMEW."),
    ],
)
def test_only_what_keeps_money_out_of_stocks_leads_that_risk(market, holdings, ending):
    said = market.portfolio(holdings).readings["largest_risk"]
    assert "less invested in stocks" in said
    assert said.endswith(ending)


def test_a_shock_is_given_at_the_past_beta_too_when_that_is_far(market):
    answer = market.portfolio("AX1 $8000\ncash $2000", shock="-20%")
    assert answer.shock_effect_past == pytest.approx(-0.2 * answer.beta_capm)
    assert "past beta" not in replace(answer, beta_capm=answer.beta_forecast + 0.1).headline
    far = replace(answer, beta_capm=2.5, shock_effect_past=-0.5)
    assert "or about $5,000 at its past beta of 2.50" in render(far, "html").decode()
    assert "(-50.0% at its past beta)" in far.readings["shock"]
    assert np.isnan(market.portfolio("AX1", shock="oil +5%").shock_effect_past)


def test_a_comparison_gives_the_past_betas_loss_in_plain_words(market):
    both = market.compare("SIMX $10000", "AX1 $10000", names=["Now", "New"], shock="s&p falls 20%")
    table = both.side_by_side
    assert table["shock_effect_past"].tolist() == pytest.approx(list(-0.2 * table["beta_capm"]))
    far = table.assign(beta_capm=[1, 3], shock_effect_past=[-0.2, -0.6])
    report = render(replace(both, side_by_side=far), "html").decode()
    assert "With a 20% fall in the market, expect a loss of $2,000 for Now" in report
    assert "it would be a loss of $2,000 for Now and a loss of $6,000 for New" in report
    assert "Typical yearly gap to Now" in report
    assert "Gain from" not in report


def test_a_return_names_the_value_that_it_is_a_share_of(market):
    answer = market.portfolio("AX1 $8000\nBX1 -$1000\ncash $3000")
    assert answer.starting_value == pytest.approx(10_000 - answer.total_gain)
    assert answer.total_return == pytest.approx(answer.total_gain / answer.starting_value)
    assert f"starting value of ${answer.starting_value:,.0f}" in answer.readings["return"]
