"""Monthly returns from holdings, for stocks whose prices are hidden."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from loadstone.store.market_data import FAILURE
from pipeline.checks.corrections import Correction
from pipeline.index_fund import reconcile
from tests.support.index_fund import (
    DIVIDEND,
    as_yahoo_has_it,
    edited,
    events_of,
    reconciled,
    rows_of,
    spun_off,
    unpriced,
)

STOCK, MONTH = "AX1", "2024-05"


def return_of(data, ticker=STOCK, month=MONTH, corrections=()):
    return reconciled(unpriced(data, ticker), corrections).monthly_returns.at[month, ticker]


def test_leavers_get_their_returns_with_dividends_and_nothing_else_changes(data, truth):
    lacking = as_yahoo_has_it(data)
    dataset = reconciled(lacking)
    found, gone = dataset.monthly_returns, truth.columns.difference(lacking.prices.columns)
    pd.testing.assert_frame_equal(found[lacking.prices.columns], truth[lacking.prices.columns])
    errors = (found[gone] - truth[gone]).stack().dropna()
    assert len(errors) > 300
    assert errors.abs().max() < 0.002
    assert abs(errors.mean()) < 0.0001
    assert set(dataset.index_fund.returns.columns) == set(gone)
    assert dataset.data.securities["sector"][gone].equals(data.securities["sector"][gone])


def test_a_leaver_has_no_return_for_the_month_in_which_it_left(data):
    returns = reconciled(as_yahoo_has_it(data)).monthly_returns
    for spell in data.membership.dropna(subset="end").itertuples():
        assert returns[spell.ticker].last_valid_index() == spell.end.to_period("M") - 1


@pytest.mark.parametrize("ratio", [5 / 4, 3 / 2, 2, 3, 7, 1 / 2, 1 / 10])
def test_a_split_is_not_a_return(data, truth, ratio):
    split = edited(edited(data, STOCK, price=8), STOCK, MONTH, shares=ratio, price=1 / ratio)
    assert return_of(split) == pytest.approx(truth.at[MONTH, STOCK], abs=0.001)


def test_a_cheap_stocks_split_is_found_by_its_exact_ratio(data, truth):
    price = data.index_holdings["price"][rows_of(data.index_holdings, STOCK, MONTH, MONTH)].item()
    split = edited(edited(data, STOCK, price=20 / price), STOCK, MONTH, shares=2, price=0.5)
    assert return_of(split) == pytest.approx(truth.at[MONTH, STOCK], abs=0.001)


def test_a_reverse_split_is_found_when_a_merger_adds_shares(data, truth):
    month = (truth[STOCK] - truth.median(axis=1)).abs().idxmin()
    merged = edited(data, STOCK, str(month), shares=1.58 / 3, price=3, isin="USNEW0000000")
    assert return_of(merged, month=month) == pytest.approx(truth.at[month, STOCK], abs=0.001)


@pytest.mark.parametrize(("shares", "level"), [(1.23, 1), (1.32, 1), (1.5, 0.03), (2, 0.03)])
def test_a_crash_with_a_sale_of_shares_stays_a_crash(data, truth, shares, level):
    crashed = edited(edited(data, STOCK, price=level), STOCK, MONTH, shares=shares, price=0.6)
    assert return_of(crashed) == pytest.approx(0.6 * (1 + truth.at[MONTH, STOCK]) - 1, abs=0.003)


@pytest.mark.parametrize(
    ("share", "ratio", "child"),
    [(0.7, 1, {}), (0.35, 1 / 3, {}), (0.5, 1 / 2, {"sector": "Utilities"})],
)
def test_a_spin_off_is_not_a_loss(data, truth, share, ratio, child):
    dataset = reconciled(unpriced(spun_off(data, STOCK, MONTH, share, ratio, **child), STOCK))
    assert dataset.monthly_returns.at[MONTH, STOCK] == pytest.approx(
        truth.at[MONTH, STOCK], abs=0.001
    )
    assert "With the shares of Offspring Inc" in events_of(dataset, STOCK)["detail"].item()


def test_a_spin_off_is_found_behind_a_reverse_split(data, truth):
    both = edited(spun_off(data, STOCK, MONTH, 0.5, 1 / 2), STOCK, MONTH, shares=0.5, price=2)
    assert return_of(both) == pytest.approx(truth.at[MONTH, STOCK], abs=0.001)


def test_a_reorganisation_of_unknown_value_has_no_return(data):
    dataset = reconciled(unpriced(edited(data, STOCK, MONTH, price=0.6, isin="USNEW"), STOCK))
    assert np.isnan(dataset.monthly_returns.at[MONTH, STOCK])
    assert events_of(dataset, STOCK)["kind"].item() == "unclear month"


def test_a_crash_is_not_put_down_to_a_newcomer_that_was_already_listed(data, truth):
    listed = replace(data, prices=data.prices.assign(KID=data.prices["SIMX"]))
    crashed = spun_off(listed, STOCK, MONTH, 0.5, 1 / 2, sector="Utilities")
    assert return_of(crashed) == pytest.approx(0.5 * (1 + truth.at[MONTH, STOCK]) - 1, abs=0.003)


def test_a_collapsed_member_is_not_taken_for_a_crumb(data):
    dataset = reconciled(unpriced(edited(data, STOCK, MONTH, price=0.0005), STOCK))
    assert dataset.monthly_returns.at[MONTH, STOCK] < -0.99
    assert dataset.monthly_returns[STOCK][MONTH:].notna().all()


def test_a_users_false_move_applies_to_the_funds_returns(data):
    paid_out = edited(data, STOCK, MONTH, price=0.7)
    correction = Correction(STOCK, pd.Timestamp("2024-05-14"), "false move", None, "")
    assert return_of(paid_out) < -0.1
    assert np.isnan(return_of(paid_out, corrections=[correction]))


def test_a_known_spin_off_that_the_fund_sold_has_no_return_unless_prices_give_one(data, truth):
    sold = edited(data, STOCK, MONTH, price=0.7)
    known = [Correction("USAX10000000", pd.Timestamp(MONTH), "false move", None, "It split up.")]
    dataset = reconciled(unpriced(sold, STOCK), known)
    assert np.isnan(dataset.monthly_returns.at[MONTH, STOCK])
    assert events_of(dataset, STOCK)["detail"].item().endswith("holders made. It split up.")
    priced = reconciled(sold, known)
    assert priced.monthly_returns.at[MONTH, STOCK] == truth.at[MONTH, STOCK]
    assert events_of(priced, STOCK)["detail"].item().endswith("do not show them. It split up.")


def test_a_true_move_gives_an_unclear_month_its_return(data, truth):
    fallen = edited(data, STOCK, MONTH, shares=0.1, price=8, isin="USNEW0000000")
    known = [Correction(STOCK, pd.Timestamp("2024-05-14"), "true move", None, "")]
    assert np.isnan(return_of(fallen))
    expected = 0.8 * (1 + truth.at[MONTH, STOCK]) - 1
    assert return_of(fallen, corrections=known) == pytest.approx(expected, abs=0.003)


def test_a_small_stock_is_given_the_dividends_of_small_stocks(data, truth):
    holdings = data.index_holdings
    sizes = (holdings["shares"] * holdings["price"]).groupby(holdings["ticker"]).median()
    small = sizes.index[sizes < sizes.median()]
    # These pay nothing, so their quoted prices keep up with their returns. They are kept small.
    is_small, age = holdings["ticker"].isin(small), holdings["date"].rank(method="dense")
    holdings = holdings.assign(
        price=holdings["price"].mask(is_small, holdings["price"] * (1 + DIVIDEND) ** age),
        shares=holdings["shares"].mask(is_small, holdings["shares"] / 5),
    )
    smallest = sizes[sizes.index.isin(data.members)].idxmin()
    dataset = reconciled(unpriced(replace(data, index_holdings=holdings), smallest))
    error = (dataset.monthly_returns[smallest] - truth[smallest]).mean()
    # Its sector's mean would be half a dividend too much.
    assert abs(error) < DIVIDEND / 6


@pytest.mark.parametrize("name", [STOCK, "USAX10000000"])
def test_a_known_failure_is_a_total_loss_only_where_no_price_says_otherwise(data, truth, name):
    failure = [Correction(name, pd.Timestamp("2024-05-14"), FAILURE, None, "It was closed.")]
    sold = replace(
        data, index_holdings=data.index_holdings[~rows_of(data.index_holdings, STOCK, MONTH)]
    )
    sold = replace(sold, securities=sold.securities.drop(STOCK))
    assert np.isnan(return_of(sold))
    assert return_of(sold, corrections=failure) == -1
    assert return_of(data, corrections=failure) == pytest.approx(truth.at[MONTH, STOCK], abs=0.001)


def test_a_gap_in_the_holdings_is_never_bridged(data):
    holdings = data.index_holdings
    gapped = holdings[~holdings["date"].between("2024-01-01", "2024-03-31")]
    dataset = reconciled(unpriced(replace(data, index_holdings=gapped), STOCK))
    lacking = dataset.monthly_returns[STOCK]["2022-07":].isna()
    assert list(lacking.index[lacking].astype(str)) == ["2024-01", "2024-02", "2024-03", "2024-04"]
    assert (dataset.data.membership["ticker"] == STOCK).sum() == 1


@pytest.mark.parametrize("month", ["2022-06", "2024-05", "2026-06"])
def test_a_month_end_with_another_days_prices_is_not_used(data, month):
    holdings = data.index_holdings.copy()
    rows = holdings["date"].dt.to_period("M") == month
    holdings.loc[rows, "price"] *= np.random.default_rng(0).lognormal(0, 0.015, rows.sum())
    fund, notes = reconcile(replace(data, index_holdings=holdings))
    assert notes == [
        f"The index fund's holdings of {month} are not used: their prices are another day's."
    ]
    assert fund.months["month"].nunique() == 48


def test_mid_month_and_partial_holdings_are_named_and_not_used(data):
    holdings = data.index_holdings.replace(pd.Timestamp("2023-02-28"), pd.Timestamp("2023-02-15"))
    holdings = holdings.drop(holdings.index[holdings["date"] == "2023-05-31"][20:])
    fund, notes = reconcile(replace(data, index_holdings=holdings))
    assert "2023-02 are not used: they are not dated on the month's last" in notes[0]
    assert "2023-05 are not used: they have too few stocks" in notes[1]
    assert len(fund.membership) == len(data.membership)


def test_weekly_prices_are_filled_but_not_second_guessed(data, truth):
    weekly = data.prices.groupby(data.prices.index.to_period("W")).tail(1)
    fund, notes = reconcile(unpriced(replace(data, prices=weekly), STOCK))
    assert fund.events.empty
    assert fund.returns.at[MONTH, STOCK] == pytest.approx(truth.at[MONTH, STOCK], abs=0.005)
    assert "lack dividends" in notes[0]
