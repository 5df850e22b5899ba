from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import forecast_at, forecasts, risk_state
from loadstone.data.risk_models import RISK_MODELS
from loadstone.errors import LoadstoneError, MissingDataError
from loadstone.research.risk.covariance import covariance
from loadstone.stats.risk.characteristics import STYLES, characteristics
from loadstone.stats.risk.cross_sectional import walk_cross_sectional
from loadstone.stats.risk.panel import INDEX
from loadstone.store.snapshot import Snapshot
from pipeline.progress import quietly
from pipeline.refresh.attempt import recorded
from pipeline.risk import publish_risk, time_series
from pipeline.risk.panel import build_panel
from pipeline.sources.sample import read_sample
from pipeline.sources.simulated import simulate
from tests.support.risk import bare, is_positive_definite, risk_of, with_risk, without_risk


@pytest.fixture(scope="module")
def data():
    return simulate(n_stocks=55, years=2, seed=3).data


def panel_of(data, **changes):
    return build_panel(Dataset(Snapshot.of(replace(data, **changes), "folder")))


def publish(dataset):
    publish_risk(dataset.store, dataset.snapshot, lambda message: None)


def test_walking_forward_gives_what_one_fit_of_skfolio_does(data):
    from skfolio.containers import AssetPanel
    from skfolio.descriptor import Passthrough
    from skfolio.factor_exposure import FixedWeightedFactor, GlobalFactor, OneHotCategoricalFactors

    from loadstone.stats.risk._skfolio import new_estimator

    panel = panel_of(data, book_equity=None)
    known, last = characteristics(panel), len(panel.days) - 1
    *_, ours = walk_cross_sectional(panel, known, [last - 30, last - 9, last])
    rows = slice(-len(ours.residuals) - 1, None)
    styles = [name for name in STYLES if name != "Value"]
    fields = {name.split()[0]: known.exposures[name][rows].astype(float) for name in styles}
    assets = AssetPanel(
        fields={
            "returns": panel.returns.to_numpy()[rows],
            "market_cap": panel.caps[rows],
            **fields,
        },
        observations=panel.days[rows].to_numpy(),
        asset_names=panel.tickers.to_numpy(dtype=str),
        estimation_mask=panel.members[rows].copy(),
    )
    codes, levels = pd.factorize(panel.sectors_at(-1), sort=True)
    assets.add_categorical_field(
        name="sector", values=np.tile(codes, (len(assets), 1)), levels=levels.to_numpy(dtype=str)
    )
    as_given = {"outlier_transformer": "passthrough", "scoring_transformer": "passthrough"}
    largest = panel.index_weights(last - 30).groupby(panel.sectors_at(-1)).sum().idxmax()
    theirs = new_estimator(["Market"], largest).set_params(
        factors=[
            ("market", GlobalFactor()),
            ("sectors", OneHotCategoricalFactors(category="sector", family="sector")),
            *(
                (name, FixedWeightedFactor(descriptors=[("raw", Passthrough(name))], **as_given))
                for name in fields
            ),
        ]
    )
    theirs.fit(characteristics=assets)
    expected = theirs.return_distribution_.covariance * 252
    is_forecast = np.isfinite(expected)
    assert is_forecast.mean() > 0.9
    assert_allclose(ours.model.covariance().to_numpy()[is_forecast], expected[is_forecast])
    assert_allclose(ours.residuals, theirs.factor_model_.idio_returns, atol=1e-12)


def test_changing_or_removing_later_data_leaves_a_forecast_alone(data, tmp_path):
    cut = pd.Timestamp("2025-10-31")
    caps, books, spells = data.market_caps, data.book_equity, data.membership
    prices = data.prices[:"2025-12-10"].copy()
    prices[prices.index > cut] *= np.random.default_rng(0).uniform(0.8, 1.2, prices.shape[1])
    changed = replace(
        data,
        prices=prices,
        market_caps=caps.assign(market_cap=caps["market_cap"].mask(caps["date"] > cut, 1e9)),
        book_equity=books[books["period_end"] <= cut - pd.Timedelta(days=90)],
        membership=spells.assign(end=spells["end"].mask(spells["end"] > cut)),
        factors_daily=data.factors_daily[:cut],
    )
    before, after = with_risk(data, tmp_path / "before"), with_risk(changed, tmp_path / "after")
    for model in RISK_MODELS.keys() - {"macro"}:
        pd.testing.assert_frame_equal(
            covariance(before, "2025-10", model), covariance(after, "2025-10", model), rtol=1e-6
        )
    assert not np.allclose(covariance(before, "2025-11").sum().sum(), covariance(after).sum().sum())

    # A forecast is scored on the month after it, and on no other.
    old, new = (
        forecasts(each).tables["scores"].groupby("day")["realised"].sum()
        for each in (before, after)
    )
    assert new["2025-09-30"] == pytest.approx(old["2025-09-30"])
    assert new[cut] != pytest.approx(old[cut])


@pytest.mark.parametrize("is_averaged", [True, False])
def test_what_was_not_yet_published_leaves_a_macro_forecast_alone(simulation, is_averaged):
    data, day = simulation.data, pd.Timestamp("2024-10-31")
    daily = {
        "GS10": "DGS10",
        "GS2": "DGS2",
        "AAA": "DAAA",
        "BAA": "DBAA",
        "MCOILWTICO": "DCOILWTICO",
    }
    series = data.macro if is_averaged else data.macro.rename(columns=daily)
    known = series[:day].copy()
    known.loc["2024-10", ["INDPRO", "CPIAUCSL"]] = np.nan
    later, then = (
        time_series.macro(Dataset(Snapshot.of(each, "folder")), day, data.prices.columns)
        for each in (
            replace(data, macro=series),
            replace(data, macro=known, prices=data.prices[:day]),
        )
    )
    assert (len(then.factors), str(then.factor_returns.index[-1])) == (6, "2024-10")
    pd.testing.assert_frame_equal(later.covariance(), then.covariance())


def test_book_equity_is_known_after_90_days_and_counted_once_per_company(data):
    one, other = data.prices.columns[:2]
    day = pd.Timestamp("2025-01-31")
    panel = panel_of(
        data,
        securities=data.securities.replace({"company": {other: one}}),
        market_caps=pd.DataFrame({"date": day, "ticker": [one, other], "market_cap": [600, 400]}),
        book_equity=pd.DataFrame(
            {"ticker": [one, other], "period_end": pd.Timestamp("2024-12-31"), "book_equity": 200}
        ),
    )
    ratios = pd.DataFrame(panel.book_to_price, panel.days, panel.tickers)[[one, other]]
    assert ratios.first_valid_index() == pd.Timestamp("2025-03-31")
    prices = data.prices[[one, other]]
    cap = prices.loc["2025-03-31"] / prices.loc[day] @ [600, 400]
    assert ratios.loc["2025-03-31"].tolist() == pytest.approx([200 / cap] * 2)


def test_the_index_earns_what_holding_its_members_at_their_caps_does(data):
    few = bare(data, 3)
    caps = pd.DataFrame(
        {"date": few.prices.index[0], "ticker": few.prices.columns, "market_cap": [1, 2, 7]}
    )
    worth = few.prices / few.prices.iloc[0] @ [1, 2, 7]
    earned = panel_of(few, market_caps=caps).index_returns[INDEX]
    assert_allclose(earned, worth.pct_change()[earned.index], atol=1e-12)


def test_a_new_listing_gets_its_true_beta_not_half_of_it(data):
    steady = data.prices.columns[0]
    late = data.prices.columns[1]
    panel = panel_of(data, prices=data.prices.assign(**{late: data.prices[steady].iloc[-70:]}))
    betas = pd.Series(characteristics(panel).exposures["Beta"][-1], panel.tickers)
    assert betas[late] == pytest.approx(betas[steady], abs=0.7)


def test_awkward_stocks_are_all_covered(data, tmp_path):
    prices = data.prices.iloc[-280:].copy()
    prices.iloc[:-1, 0] = np.nan  # listed today
    prices.iloc[:-5, 1] = np.nan
    prices.iloc[-100:, 2] = np.nan  # halted
    prices.iloc[:, 3] = 5.0
    prices.iloc[:, 4] = prices.iloc[:, 5]
    prices.iloc[200, 3:] = np.nan  # a day that the source lost
    recent_caps = data.market_caps[data.market_caps["date"] > "2025-11-01"]
    recent_caps = recent_caps[recent_caps["ticker"] != prices.columns[6]]
    dataset = with_risk(replace(data, prices=prices, market_caps=recent_caps), tmp_path)
    for model in RISK_MODELS.keys() - {"macro"}:
        matrix = covariance(dataset, model=model)
        assert set(matrix.index) == set(dataset.members)
        assert is_positive_definite(matrix)
    assert 0.15 < covariance(dataset).at[prices.columns[0], prices.columns[0]] ** 0.5 < 0.5

    assert f"the median stands in for {prices.columns[6]}." in " ".join(forecasts(dataset).left_out)

    # Size joined only this month, and funds are still fitted on all of its history.
    assert "Size" not in forecast_at(dataset, forecasts(dataset).day("2026-05")).factors
    assert "Small size" in Market(dataset).risk().factor_moves.index
    assert risk_of(dataset, pd.Series({"SIMEW": 1.0})).fund_r2["SIMEW"] > 0.5


@pytest.mark.parametrize("n_stocks", [1, 3])
def test_a_few_stocks_get_what_they_support_and_the_rest_is_named(data, n_stocks, tmp_path):
    dataset = with_risk(bare(data, n_stocks, n_days=200), tmp_path)
    assert is_positive_definite(covariance(dataset))
    answer = risk_of(dataset, pd.Series(1 / n_stocks, dataset.members))
    assert answer.risk_benchmark == "the index"
    assert answer.tracking_error_annual == pytest.approx(0, abs=1e-6)
    realised = dataset.daily_returns.mean(axis=1).std() * 252**0.5
    assert answer.volatility_annual == pytest.approx(realised, rel=0.35)
    for absent in ("market caps", "membership", "Sectors", "Styles", "Carhart", "macro"):
        assert absent in Market(dataset).risk().readings["left_out"]
    with pytest.raises(MissingDataError, match="at least four members"):
        Market(dataset).backtest_risk()
    with pytest.raises(MissingDataError, match="Macro forecast"):
        covariance(dataset, model="macro")


def test_the_sample_has_styles_without_fundamentals_and_replays_2008_monthly(tmp_path):
    sample = read_sample()
    dataset = with_risk(replace(sample, prices=sample.prices[:"2016-04"]), tmp_path)
    answer = risk_of(dataset, pd.Series(0.05, dataset.members))
    assert list(answer.risk_by_factor.index[:4]) == ["Market", *STYLES[2:]]
    assert answer.replays.at["2008", "replayed_with"] == "French's monthly factors"
    assert answer.replays.at["2008", "replay_benchmark_return"] == pytest.approx(-0.37, abs=0.05)
    assert answer.replays.at["2022", "replayed_with"] == "no factors reach it"
    assert is_positive_definite(covariance(dataset, model="carhart"))


def test_models_are_on_their_way_only_while_a_refresh_builds_them(data, tmp_path):
    dataset = without_risk(bare(data, 3, n_days=140), tmp_path)
    with recorded(dataset.store, quietly, builds_risk=True):
        assert risk_state(dataset).status == "pending"
        with pytest.raises(MissingDataError, match="on their way"):
            covariance(dataset)
    with recorded(dataset.store, quietly):
        state = risk_state(dataset)
    assert (state.status, "loadstone refresh" in state.message) == ("failed", True)
    assert risk_state(Dataset(dataset.snapshot)).status == "failed"
    publish(dataset)
    assert risk_state(dataset).status == "ready"


@pytest.mark.parametrize(
    ("rows", "cause"), [(slice(None, None, 21), "daily prices"), (slice(-90, None), "126 days")]
)
def test_data_that_supports_no_model_says_what_is_missing(data, rows, cause, tmp_path):
    dataset = without_risk(replace(data, prices=data.prices.iloc[rows]), tmp_path)
    with pytest.raises(LoadstoneError, match=cause):
        publish(dataset)
    assert risk_state(dataset).status == "failed"
    with pytest.raises(MissingDataError, match=cause):
        Market(dataset).risk()


def test_a_crash_is_recorded_and_a_failed_or_damaged_part_can_be_rebuilt(
    data, tmp_path, monkeypatch
):
    dataset = without_risk(bare(data, 3, n_days=140), tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.risk.build_part", lambda *_: 1 / 0)
        with pytest.raises(LoadstoneError, match="ZeroDivisionError"):
            publish(dataset)
    assert "ZeroDivisionError" in risk_state(dataset).message
    assert dataset.store.latest().manifest == dataset.manifest

    publish(dataset)
    (dataset.store.part_folder(dataset.manifest.id, "risk") / "standing.parquet").write_bytes(b"")
    assert risk_state(dataset).status == "failed"
    publish(dataset)
    assert covariance(dataset).shape == (3, 3)
