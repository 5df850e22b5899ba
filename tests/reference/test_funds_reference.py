"""Real funds: their clones, and the models that suit them."""

import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.catalogue import catalogue
from loadstone.data.funds import asset_mix
from loadstone.data.settings import Settings
from loadstone.data.window import window_of
from loadstone.research.fund.style import PRESETS
from loadstone.research.suitability import suitable_model
from loadstone.stats.style import style_weights

# Those that pick their holdings, or follow a rule of their own: an index fund would be too easy.
ACTIVE = """FDGRX VWUSX SGENX AQMNX ARKK JEPI JEPQ QYLD CGDV CGGR AVUV AVUS AVDV DFAC DFAT DFAS DFSV
DFUV COWZ MOAT RPV RPG PRF FNDX FNDA FNDF DGRW BOND DBMF"""


def test_clones_track_the_following_year_better_than_the_broad_styles(with_funds):
    weekly, rows = with_funds.returns("weekly"), []
    styles = weekly[list(PRESETS["broad"].funds)]
    for ticker in ACTIVE.split():
        for year in range(2015, 2025):
            known = weekly[ticker].loc[: str(year)].tail(104)
            if known.isna().any():
                continue
            clone, later = with_funds.clone(ticker, end=f"{year}-12"), weekly.loc[str(year + 1)]
            mixes = clone.weights, style_weights(known, styles.loc[known.index])
            errors = [(later[ticker] - later[m.index] @ m).std() * 52**0.5 for m in mixes]
            rows.append([*errors, clone.tracking_error_annual, clone.tracking_error_fitted])
    errors = pd.DataFrame(rows, columns=["clone", "styles", "quoted", "fitted"])
    shares = errors.rdiv(errors["clone"], axis=0).median()
    print(len(errors), errors.median(), shares, sep="\n")
    assert len(errors) > 150
    assert errors["clone"].median() < 0.92 * errors["styles"].median()
    assert shares["styles"] < 0.92
    assert 0.9 < shares["quoted"] < 1.05 < shares["fitted"]


@pytest.mark.parametrize("ticker", ["BND", "VXUS"])
def test_an_index_fund_of_other_assets_has_no_alpha_by_default(with_funds, reference_data, ticker):
    # As a file too, of which nothing is known but its returns.
    for given in (ticker, with_funds.dataset.data.prices[ticker].dropna().rename("Adj Close")):
        answer = with_funds.fund(given)
        assert answer.about["model"] == "multi-asset"
        assert abs(answer.estimates["alpha_annual"]) < 0.01 and answer.estimates["r2"] > 0.95
    named = with_funds.fund(ticker, model="carhart")
    assert not named.model_fits and "luck" not in named.headline + named.readings["luck"]


def test_us_stock_funds_keep_their_figures(with_funds, reference_data):
    published = reference_data / "published"
    magellan = pd.read_csv(published / "magellan/FMAGX_month_end.csv", index_col=0)["adj_close"]
    for given, options in [
        ("FDGRX", {}),
        (reference_data / "funds/FDGRX.csv", {}),
        (reference_data / "funds/FDGRX.csv", {"start": "first"}),
        (magellan, {"start": "2003-05", "end": "2013-03"}),
        (magellan, {}),
        ("BRK-B", {}),
        (with_funds.dataset.data.prices["BRK-B"].rename("Adj Close"), {}),
    ]:
        answer, named = (with_funds.fund(given, model=m, **options) for m in (None, "carhart"))
        assert answer.model_fits
        pd.testing.assert_series_equal(answer.estimates, named.estimates)


@pytest.mark.parametrize("end", ["2019-04", "2026-04"])
def test_returns_alone_tell_most_funds_apart(with_funds, end):
    dataset = with_funds.dataset
    window = window_of(dataset, Settings(end=end))
    returns = with_funds.returns().filter(catalogue().index).loc[window.months].dropna(axis=1)
    mix = asset_mix(dataset, returns.columns)
    models = returns.apply(lambda own: suitable_model(dataset, window, own, False).model)
    is_chosen = models == "multi-asset"
    others = is_chosen[(mix[["Bonds", "Foreign stocks"]] == 1).any(axis=1)]
    us = is_chosen[mix["US stocks"] == 1]
    print(end, others.sum(), len(others), us.sum(), len(us), list(us.index[us]))
    assert others.mean() > 0.85 and us.mean() < 0.12
    assert not is_chosen[["SPY", "VTI", "VTSAX", "FSKAX", "QQQ", "IWM", "FDGRX"]].any()


def test_data_without_the_six_funds_gives_a_bond_fund_no_verdict(reference_dataset):
    answer = Market(reference_dataset).fund("AGG")
    assert not answer.model_fits and "`loadstone add DBC GLD`" in answer.headline


def test_an_ordinary_account_is_covered(with_funds, reference_data):
    answer = with_funds.portfolio(reference_data / "misread/ordinary_account.csv")
    assert answer.unmodelled.empty and answer.modelled_share == pytest.approx(1)


@pytest.mark.parametrize("model", ["carhart", "ff6"])
@pytest.mark.parametrize("frequency", ["monthly", "weekly", "daily"])
def test_frenchs_files_as_the_users_give_the_built_in_model(
    with_funds, reference_data, model, frequency
):
    options = {"model": model, "frequency": frequency}
    own = with_funds.loadings(factors=reference_data / "market/french", **options)
    pd.testing.assert_frame_equal(own, with_funds.loadings(**options), check_exact=True)
