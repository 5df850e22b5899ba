"""Figures that others have printed, and brokers' files, on real data."""

import pandas as pd
import pytest

import loadstone
from loadstone import Market
from loadstone.readers.history import read_history
from loadstone.readers.options import ReadOptions
from tests.support.files import UPLOADS


def test_magellan_as_morningstar_gives_it(reference_data, reference_dataset):
    folder = reference_data / "published" / "magellan"
    prices = read_history(folder / "FMAGX_month_end.csv")
    capm, carhart = (
        loadstone.fund(prices, model=model, end="2013-03", start="2003-05", factors=folder)
        for model in ("capm", "carhart")
    )
    assert round(100 * capm.estimates["alpha_annual"] / 12, 2) == -0.35
    assert (round(capm.estimates["alpha_p"], 2), round(capm.estimates["beta"], 2)) == (0.01, 1.16)
    assert carhart.estimates["alpha_annual"] == pytest.approx(-0.0384, abs=5e-5)
    assert round(carhart.estimates["hml"], 2) == -0.20
    assert carhart.terms["p"][["alpha_annual", "smb", "wml"]].round(2).tolist() == [0.02, 0.67, 0.2]

    revised = Market(reference_dataset).fund(prices, end="2013-03", start="2003-05").estimates
    assert (round(revised["alpha_annual"], 4), round(revised["hml"], 2)) == (-0.0423, -0.23)


def test_berkshire_as_the_edhec_course_gives_it(reference_data):
    folder = reference_data / "published" / "berkshire"
    returns = read_history(folder / "brka_d_ret.csv")
    capm, three = (
        loadstone.fund(returns, model=model, end="2012-05", start="first", factors=folder).estimates
        for model in ("capm", "ff3")
    )
    assert (round(capm["beta"], 6), round(capm["beta_t"], 5)) == (0.540175, 6.96055)
    assert [round(three[name], 4) for name in ("beta", "hml", "smb")] == [0.6761, 0.3814, -0.5023]

    industries = read_history(folder / "ind30_m_vw_rets.csv")
    style = loadstone.fund(
        returns, model="capm", start="2000-01", factors=folder, styles=industries
    )
    published = {
        "Food": 41.35,
        "Fin": 17.61,
        "Meals": 12.11,
        "Other": 11.03,
        "Util": 7.19,
        "Clths": 5.99,
    }
    assert (100 * style.style_weights.nlargest(6)).to_dict() == pytest.approx(published, abs=0.4)


def test_msci_as_portfolio_optimizer_gives_it(reference_data):
    acwi, *parts = (
        read_history(reference_data / "published" / "msci" / f"MSCI_{name}_gross_usd.csv")
        for name in ("ACWI", "WORLD", "EM")
    )
    answer = Market(None).overlap(parts, end="2021-05", explain=acwi, start="2010-01")
    loadings = answer.loadings_by_version.round(2)
    assert loadings["original_loading"].tolist() == [0.88, 0.12]
    assert loadings["each_on_others_loading"].tolist() == [3.08, 2.17]
    assert round(answer.r2, 4) == 0.9999


@pytest.mark.parametrize(
    ("name", "total", "cash", "left_out"),
    [
        ("fidelity_positions", 10_000, 1000, 0.3),
        ("fidelity_positions_mixed", 10_000, 3830, 0.317),
        ("schwab_positions", 20_000, 3800, 0.01),
        ("schwab_all_accounts_older", 10_000, 1500, 0),
        ("vanguard_OfxDownload", 10_000, 1000, 0.6),
    ],
)
def test_brokers_files_on_the_real_market(
    reference_data, reference_dataset, name, total, cash, left_out
):
    answer = Market(reference_dataset).portfolio(UPLOADS / f"{name}.csv")
    assert (answer.total, answer.cash) == (total, cash)
    assert (answer.unmodelled["weight"].sum(), 1 - answer.modelled_share) == pytest.approx(
        [left_out] * 2
    )
    expected = pd.read_csv(reference_data / "expected" / "carhart.csv", index_col="ticker")
    mixed = (
        answer.holdings["weight"]
        @ expected.loc[answer.holdings["weight"].index, answer.loadings.index]
    )
    assert answer.loadings.to_dict() == pytest.approx(mixed.to_dict(), abs=1e-8)


def test_real_funds_are_recognised(reference_data, reference_dataset):
    def largest_style(ticker):
        file = read_history(reference_data / "funds" / f"{ticker}.csv", options=without_jumps)
        return Market(reference_dataset).fund(file, start="first").style_weights.idxmax()

    # VWUSX's prices fall 26% on a quiet day in 1987, which is asked about.
    without_jumps = ReadOptions(jumps="splits")
    assert [largest_style(each) for each in ("VBTLX", "VWUSX", "ARKK")] == ["AGG", "IWF", "IWO"]
