from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.data.frequency import DAILY
from loadstone.data.risk_forecasts import forecast_at, forecasts
from loadstone.data.risk_models import RISK_MODELS
from loadstone.data.surprises import surprise_window
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.research.size import resemblance_toward_small
from loadstone.store.snapshot import Snapshot
from tests.support.risk import is_positive_definite


def changed(dataset, **changes):
    return Dataset(Snapshot.of(replace(dataset.data, **changes), "folder"))


@pytest.mark.parametrize("model", RISK_MODELS)
def test_each_model_covers_the_members_of_its_day(risky, model):
    spells, day = risky.data.membership, pd.Timestamp("2024-06-28")
    then = spells.loc[(spells["start"] <= day) & ~(spells["end"] <= day), "ticker"]
    for end, members in (("2024-06", then), (None, risky.members)):
        matrix = Market(risky).covariance(end, model)
        assert set(matrix.index) == set(members)
        assert is_positive_definite(matrix)


def test_covariances_are_annual(risky):
    matrix = Market(risky).covariance()
    realised = risky.daily_returns[matrix.index].iloc[-126:].var() * 252
    assert np.median(np.diag(matrix) / realised) == pytest.approx(1, abs=0.25)


def test_carhart_gives_each_stock_its_variance_over_the_last_504_days(risky):
    factors = risky.factors(DAILY).iloc[-504:]
    excess = risky.daily_returns.loc[factors.index, "AX1"] - factors["rf"]
    forecast = Market(risky).covariance(model="carhart").at["AX1", "AX1"]
    assert forecast == pytest.approx(excess.var() * 252, rel=0.01)


def test_the_blend_averages_specific_risk_without_skfolios_multiplier(risky):
    stored = forecasts(risky)
    day = stored.days[-1]
    blend, core, statistical = (
        forecast_at(risky, day, name).specific_variance["AX1"]
        for name in ("blend", "cross-sectional", "statistical")
    )
    multiplier = stored.tables["conditions"].at[day, "specific_regime"]
    assert blend == pytest.approx((core / multiplier + statistical) / 2)


def test_unknown_models_and_months_are_refused(risky):
    with pytest.raises(InvalidInputError, match="choose from blend"):
        Market(risky).covariance(model="best")
    with pytest.raises(MissingDataError, match="2021-12 to 2026-06"):
        Market(risky).covariance("1999-01")


def test_the_overview_honours_the_end_month(risky):
    answer = Market(risky).risk(end="2024-06")
    assert answer.about["forecast_date"] == "2024-06-28"
    index = risky.daily_returns["SIMX"][:"2024-06"]
    market = answer.factor_moves.loc["Market"]
    assert market["return_month"] == pytest.approx((1 + index[-21:]).prod() - 1, abs=0.015)
    assert answer.factor_paths.iloc[-1]["Market"] == pytest.approx(market["return_year"])
    assert np.diag(answer.factor_correlations) == pytest.approx(1)
    scree = answer.scree
    assert (scree["eigenvalue"] > scree["noise_edge"]).sum() == answer.n_components
    assert scree.at[1, "resembles"].startswith("Market")


def test_carhart_is_seen_to_miss_the_simulated_sectors(risky):
    missed = Market(risky).risk().missed_components
    first = missed[missed["risk_model"] == "carhart"].iloc[0]
    assert first["resembles"].split(" with ")[0].split(" against ")[0] in set(
        risky.data.securities["sector"]
    )


def test_the_scoreboard_has_every_baseline_and_a_calibrated_default(risky):
    answer = Market(risky).backtest_risk()
    table = answer.scoreboard
    assert {"cross-sectional", "ledoit-wolf", "carhart"} <= set(table.index)
    assert table.loc["blend", ["total_bias", "active_bias"]].between(0.9, 1.1).all()
    assert answer.active_loss_ratio_low < answer.active_loss_ratio < answer.active_loss_ratio_high
    assert table.at["macro", "n_forecasts"] < table.at["blend", "n_forecasts"]
    assert "Macro covers only" in answer.readings["partial"]


def test_size_runs_the_way_that_smb_does(risky):
    answer, stored = Market(risky).risk(), forecasts(risky)
    model = forecast_at(risky, day := stored.day(None))
    large_less_small = stored.named_returns(model, day)["Size"].iloc[-1]
    assert answer.factor_moves.at["Small size", "return_day"] == pytest.approx(-large_less_small)
    assert answer.factor_moves.at["Small size", "family"] == "style"
    with_market = answer.factor_correlations.at["Small size", "Market"]
    assert with_market * model.factor_covariance.at["Size", "Market"] < 0
    assert answer.factor_correlations.at["Small size", "Small size"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Market against Size", "Market with Small size"),
        ("Size with Health Care", "Small size against Health Care"),
        ("Value against Utilities", "Value against Utilities"),
    ],
)
def test_a_component_that_resembles_size_keeps_its_meaning(stored, shown):
    assert resemblance_toward_small(stored) == shown


def test_a_stocks_exposures_follow_its_characteristics(risky):
    caps = risky.data.market_caps.groupby("ticker")["market_cap"].last()[risky.members]
    table = Market(risky).exposures(caps.idxmax().lower()).exposures
    assert table.at["Small size", "exposure"] < 0
    assert table.at["Small size", "percentile"] == pytest.approx(1 / len(caps), rel=0.1)
    assert table.at[risky.data.securities.at[caps.idxmax(), "sector"], "exposure"] == 1
    assert (table["family"] == "sector").sum() == 1
    assert "regression" in Market(risky).exposures("SIMEW").notes[0]
    with pytest.raises(MissingDataError, match="YOUNG has no exposures"):
        Market(risky).exposures("YOUNG")


def test_sensitivities_to_daily_series_match_statsmodels(risky):
    names = {"GS10": "DGS10", "GS2": "DGS2", "MCOILWTICO": "DCOILWTICO"}
    dataset = changed(risky, macro=risky.data.macro[list(names)].rename(columns=names))
    answer = Market(dataset).macro("AX1")
    window = surprise_window(dataset, pd.Period("2026-06"), 60)
    model = sm.OLS(dataset.monthly_returns["AX1"][window.index], sm.add_constant(window))
    fit = model.fit(cov_type="HC3", use_t=True)
    oil = answer.sensitivities.set_index("factor").loc["Oil"]
    assert oil["effect"] == pytest.approx(fit.params["Oil"] / 10)
    assert [oil["effect_low"], oil["effect_high"]] == pytest.approx(fit.conf_int().loc["Oil"] / 10)
    assert f"{fit.rsquared:.0%}" in answer.headline
    assert "growth, inflation, credit" in " ".join(answer.notes)


def test_month_end_prices_are_corrected_for_averaged_yields(risky):
    days = pd.bdate_range("1980", "2026-06-30")
    yields = pd.Series(np.random.default_rng(0).normal(0, 0.05, len(days)).cumsum(), days)
    dataset = changed(
        risky,
        prices=np.exp(-0.1 * yields).groupby(days.to_period("M")).tail(1).to_frame("BOND"),
        macro=yields.resample("MS").mean().to_frame("GS10"),
    )
    table = Market(dataset).macro("BOND", months=600).sensitivities
    assert table["effect"].item() == pytest.approx(-0.1, abs=0.01)


def test_sensitivities_cover_each_sector_and_say_what_is_missing(risky):
    assert Market(risky).macro().sensitivities["subject"].nunique() == 11
    with pytest.raises(MissingDataError, match="too little history"):
        Market(risky).macro("YOUNG")
    with pytest.raises(MissingDataError, match="FRED"):
        Market(changed(risky, macro=None)).macro()
