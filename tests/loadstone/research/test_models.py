"""The multi-asset model, the choice of a model, and users' own factors."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pandas.testing import assert_frame_equal

import loadstone
from loadstone import Market
from loadstone.data.factors import MODELS
from loadstone.display.export import FORMATS, render
from loadstone.errors import LoadstoneError
from loadstone.questions import QUESTIONS
from loadstone.store.market_data import FUND
from tests.support.commands import run_command
from tests.support.files import write_french
from tests.support.markets import market_of
from tests.test_questions import ASKED

FUNDS = MODELS["multi-asset"].funds
WITH_A_MODEL = [
    name
    for name, each in QUESTIONS.items()
    if "factors" in each.options.model_fields and name != "backtest/factors"
]


@pytest.fixture(scope="module")
def market(simulation):
    """The six funds, and MIX: 60% of the index and 40% of IEF, less 0.5% a year."""
    data, random = simulation.data, np.random.default_rng(11)
    index = data.prices["SIMX"].pct_change().fillna(0)
    returns = pd.DataFrame({t: 0.3 * index + random.normal(0, 0.006, len(index)) for t in FUNDS})
    noise = random.normal(-0.005 / 252, 0.0002, len(index))
    returns["MIX"] = 0.6 * (data.factors_daily["mkt"] + data.factors_daily["rf"]).reindex(
        index.index
    ).fillna(0)
    returns["MIX"] += 0.4 * returns["IEF"] + noise
    rows = {"name": returns.columns, "sector": "Fund", "industry": "Fund", "role": FUND}
    added = pd.DataFrame(rows | {"company": returns.columns}, returns.columns.rename("ticker"))
    securities, prices = (
        pd.concat([data.securities, added]),
        data.prices.join((1 + returns).cumprod()),
    )
    return market_of(replace(data, securities=securities, prices=prices))


@pytest.fixture(scope="module")
def qmj(market):
    days = market.factor_returns(frequency="daily").index
    daily = pd.Series(np.random.default_rng(2).normal(0, 0.004, len(days)), days, name="QMJ")
    return {"daily": daily, "monthly": daily.groupby(days.to_period("M")).sum()}


def ols(market, ticker, factors):
    factors = factors.tail(60)
    excess = market.returns()[ticker].loc[factors.index] - factors["rf"]
    return sm.OLS(excess, sm.add_constant(factors.drop(columns="rf"))).fit()


def test_netting_changes_neither_alpha_nor_r2_nor_carharts_loadings(market):
    answer, carhart = market.fund("MIX"), market.fund("MIX", model="carhart")
    gross = ols(market, "MIX", market.factor_returns("multi-asset"))
    own = answer.estimates
    assert (own["alpha_annual"], own["alpha_p"], own["r2"]) == pytest.approx(
        (12 * gross.params["const"], gross.pvalues["const"], gross.rsquared)
    )
    names = MODELS["carhart"].loadings
    assert list(own[names]) == pytest.approx(list(carhart.estimates[names]))
    nested = ols(market, "MIX", market.factor_returns("multi-asset")[[*names, "duration", "rf"]])
    assert own["duration"] == pytest.approx(nested.params["duration"])
    assert list(answer.replication[1:]) == pytest.approx(list(gross.params[1:]))
    assert answer.replication[["risk_free", "beta", "duration"]].tolist() == pytest.approx(
        [0, 0.6, 0.4], abs=0.03
    )


def test_the_model_that_suits_is_chosen_and_a_named_one_gives_no_verdict(market):
    chosen, named = market.fund("MIX"), market.fund("MIX", model="ff3")
    assert (chosen.about["model"], chosen.model_fits) == ("multi-asset", True)
    assert "multi-asset model was chosen" in chosen.readings["model"]
    assert (named.about["model"], named.model_fits) == ("ff3", False)
    assert "says nothing of skill" in named.headline and "luck" not in named.readings["luck"]
    assert market.fund("SIMS3").about["model"] == "carhart"


def test_a_portfolio_gets_the_model_that_suits_it(market):
    mixed, stocks = "MIX 50%, IEF 50%", "AX1 50%, BX1 50%"
    chosen, named = market.portfolio(mixed), market.portfolio(mixed, model="carhart")
    assert chosen.about["model"] == "multi-asset" and "was chosen" in chosen.readings["model"]
    assert chosen.loadings["duration"] == pytest.approx(0.7, abs=0.02)
    assert not named.model_fits and "does not fit" in named.readings["model"]
    assert market.portfolio(stocks).about["model"] == "carhart"
    assert market.portfolio(stocks, target="term=0").about["model"] == "multi-asset"
    assert market.compare(stocks, mixed).about["model"] == "multi-asset"


@pytest.mark.parametrize("months", [24, 60])
def test_noise_seldom_gets_the_larger_model(market, months):
    random, index = np.random.default_rng(months), market.returns()["SIMX"].dropna()
    funds = ((index + random.normal(0, 0.02, len(index))).rename("Return") for _ in range(25))
    models = [market.fund(each, months=months, styles="SIMX,IEF").about["model"] for each in funds]
    assert models.count("multi-asset") <= 1


def test_the_panel_nets_each_month_over_its_own_window(market):
    panel = market.loadings_history("multi-asset", months=36)
    for month in ("2021-03", "2025-11"):
        own, table = panel.loc[month], market.loadings("multi-asset", 36, end=month)
        assert_frame_equal(own, table.loc[own.index, own.columns], check_dtype=False, rtol=1e-7)


def test_a_fund_that_defines_a_factor_has_no_alpha(market):
    answer = market.fund("HYG")
    assert np.isnan(answer.estimates["alpha_annual"]) and "has no alpha" in answer.headline
    assert all(render(answer, kind) for kind in FORMATS)


def test_data_without_the_funds_says_how_to_get_them(dataset):
    with pytest.raises(LoadstoneError, match="needs the prices of IEF HYG EFA EEM DBC GLD"):
        Market(dataset).table(model="multi-asset")


@pytest.mark.parametrize("frequency", ["monthly", "weekly", "daily"])
@pytest.mark.parametrize("model", ["capm", "carhart", "ff5"])
def test_frenchs_factors_as_a_table_give_the_built_in_model(market, model, frequency):
    own = market.loadings(factors=market.factor_returns(model, frequency))
    assert_frame_equal(own, market.loadings(model, frequency=frequency), check_exact=True)
    assert (own.attrs["model"], own.attrs["frequency"]) == (model, frequency)


def test_they_do_so_under_other_names_alone_or_added(market):
    table, expected = market.factor_returns(), market.loadings()
    names = {"smb": "tiny", "hml": "cheap", "wml": "trend"}
    renamed = table.rename(columns=names)
    for options in (
        {"factors": renamed.rename(columns={"beta": "MKT"})},
        {"factors": renamed.drop(columns="rf")},
        {"factors": renamed[list(names.values())], "model": "capm"},
    ):
        own = market.loadings(**options)
        for theirs, ours in {"beta": "beta", **names}.items():
            assert own[f"{ours}_t"].tolist() == pytest.approx(expected[f"{theirs}_t"].tolist())
        assert own["alpha_annual"].tolist() == pytest.approx(expected["alpha_annual"].tolist())


def test_an_extra_column_is_fitted_from_a_file_a_folder_or_a_table(market, qmj, tmp_path):
    table = market.factor_returns().join(qmj["monthly"])
    expected = ols(market, "AX1", table)
    text = (
        (100 * qmj["monthly"])
        .to_timestamp(how="end")
        .to_csv(sep=";", decimal=",", date_format="%d.%m.%Y")
    )
    (tmp_path / "qmj.csv").write_text(f"Quality minus junk\n\n{text}")
    (folder := tmp_path / "french").mkdir()
    (100 * table).rename(columns={"beta": "Mkt-RF"}).to_csv(folder / "mine.csv")
    for factors in (qmj["monthly"], table, tmp_path / "qmj.csv", str(folder)):
        answer = market.fund("AX1", factors=factors)
        assert answer.estimates["qmj"] == pytest.approx(expected.params["QMJ"])
        assert answer.estimates["alpha_t"] == pytest.approx(expected.tvalues["const"])
        assert "QMJ" in answer.about["own_factors"] and "your own factors" in answer.headline
    alone = loadstone.fund(market.returns()["AX1"].dropna().rename("Return"), factors=table)
    assert alone.estimates["qmj"] == pytest.approx(expected.params["QMJ"])


def test_other_returns_under_the_same_name_are_not_remembered(market, qmj):
    first, second = (market.loadings(factors=scale * qmj["monthly"])["qmj"] for scale in (1, 2))
    assert first.tolist() == pytest.approx((2 * second).tolist())


def test_a_name_that_means_something_else_is_marked_as_the_users(market, qmj):
    answer = market.table(factors=qmj["monthly"].rename("Value"), where="value_own>0")
    assert answer.measures["value_own"].label == "Value (yours)"
    assert answer.measures["value"].label == "Value"


def test_a_users_labels_stay_on_their_own_answer(market, qmj):
    answer = market.alpha(factors=qmj["monthly"])
    assert answer.measures["qmj_t"].label == "QMJ t"
    assert answer.measures["alpha_from_qmj"].label == "From QMJ"
    assert "qmj" not in market.alpha().measures


def test_the_market_with_a_users_factor_is_not_called_capm(market, qmj):
    given = {"model": "capm", "factors": qmj["monthly"]}
    answer, whole = market.stock("AX1", **given), market.summary(**given)
    expected = ols(market, "AX1", market.factor_returns("capm").join(qmj["monthly"]))
    assert answer.betas.at["Custom", "beta"] == pytest.approx(expected.params["beta"])
    assert answer.betas.at["CAPM", "beta"] == pytest.approx(market.loadings("capm").beta["AX1"])
    assert "QMJ" in str(answer.chart().figure) and "a Custom beta" in answer.headline
    assert f"{whole.mean_r2_capm:.0%}" in whole.readings["fit"]


def test_a_factor_named_as_anothers_t_is_refused(market, qmj):
    both = pd.DataFrame({"QMJ": qmj["monthly"], "QMJ t": qmj["monthly"].shift()}).dropna()
    with pytest.raises(LoadstoneError, match="almost the same name"):
        market.table(factors=both)


def test_a_factor_that_matters_is_named_in_sentences_and_charts(market):
    mine = market.returns()["AX1"].add(market.returns()["BX1"]).dropna().rename("Twin")
    for answer in (
        market.stock("AX1", factors=mine),
        market.fund("AX1", factors=mine),
        market.portfolio("AX1 100%", factors=mine, target="twin=0", hedge_with="BX1"),
        market.history("AX1", factors=mine, factor="twin"),
    ):
        assert "TWIN" in render(answer, "html").decode().replace("own factors: TWIN", "")


@pytest.mark.parametrize("name", WITH_A_MODEL)
@pytest.mark.parametrize("kind", ["own", "multi-asset"])
def test_every_question_that_fits_a_model_takes_both(market, qmj, name, kind):
    frequency = "daily" if name == "changes" else "monthly"
    options = {"factors": qmj[frequency]} if kind == "own" else {"model": kind}
    factor = "qmj" if kind == "own" else "gold"
    options |= {
        "residualize": {"on": factor},
        "industries": {"factor": factor},
        "trends": {"factor": factor},
        "sorts": {"on": factor},
        "portfolio": {"shock": None},
    }.get(name, {})
    answer = QUESTIONS[name].ask(market.dataset, ASKED.get(name, {}) | options)
    rendered = {each: render(answer, each) for each in FORMATS}
    assert answer._repr_html_() and "nan" not in answer.headline
    assert ("QMJ" in answer.headline) == (kind == "own")
    assert name == "alpha" or factor in answer.headline.lower() + rendered["json"].decode().lower()


def test_the_command_takes_a_file(capsys, data_folder, qmj, simulation, tmp_path):
    qmj["monthly"].to_csv(tmp_path / "qmj.csv")
    given = ("--data", data_folder, "--factors", tmp_path / "qmj.csv")
    assert "QMJ" in run_command(capsys, "stock", "AX1", *given).out
    french = write_french(tmp_path / "french", simulation.data.factors_monthly)
    outcome = run_command(capsys, "table", "--data", tmp_path / "none", "--factors", french)
    assert outcome.status == 1 and "loadstone refresh" in outcome.err


def test_factors_that_cannot_be_used_get_a_sentence(market, qmj):
    monthly, table = qmj["monthly"], market.factor_returns()
    for options, cause in [
        ({"factors": monthly, "model": "own"}, "needs factors with a Mkt-RF"),
        ({"model": "own"}, "needs factors with a Mkt-RF"),
        ({"factors": monthly, "frequency": "daily"}, "yours are monthly"),
        ({"factors": table[["beta", "smb", "rf"]], "model": "ff3"}, "which your factors lack"),
        ({"factors": 100 * (1 + monthly).cumprod()}, "never negative"),
        ({"factors": table.rename(columns={"beta": "Market"})}, "name it Mkt-RF"),
        ({"factors": table.assign(QMJ=100 * monthly)}, "in percent and"),
        ({"factors": monthly.head(5).set_axis(monthly.index[:5] - 600)}, "no finished month"),
        ({"factors": table["hml"].rename("Copy")}, "collinear|overlap|depend"),
        ({"factors": pd.DataFrame({f"f{n}": monthly for n in range(21)})}, "20 of your own"),
        ({"factors": 3}, "a file, a folder or a pandas table"),
    ]:
        with pytest.raises(LoadstoneError, match=cause):
            market.table(**options)
