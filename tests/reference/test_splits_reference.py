"""Splits put into real prices, in the half of the tickers that the odds were not fitted on.

Run with -s for the table in docs/files.md.
"""

from dataclasses import replace
from zlib import crc32

import numpy as np
import pytest

from loadstone import Market
from loadstone.stats import breaks, splits
from loadstone.store.market_data import FALSE_MOVE, POSSIBLE_SPLIT
from pipeline.checks import check

# Percent set aside, and percent set aside or marked: from prices alone, and with market caps.
LEAST = {
    ("daily", 1.25): (0, 15, 60, 85),
    ("daily", 1.5): (35, 80, 90, 95),
    ("daily", 2): (80, 95, 95, 95),
    ("daily", 0.1): (95, 95, 95, 95),
    ("monthly", 1.25): (0, 0, 0, 45),
    ("monthly", 1.5): (0, 15, 80, 90),
    ("monthly", 2): (20, 80, 90, 95),
    ("monthly", 0.1): (95, 95, 95, 95),
}


def own_rates_only(odds, owners, years):
    return splits.rates_of_splits(odds, owners, years) * (len(years) > 1)


@pytest.mark.parametrize(("frequency", "ratio"), LEAST)
def test_a_lone_split_is_caught(reference_dataset, monkeypatch, frequency, ratio):
    # Each is judged as if it were the only one in a large folder.
    monkeypatch.setattr(splits, "_CLEAN_YEARS", 1)
    monkeypatch.setattr(breaks, "rates_of_splits", own_rates_only)
    data = reference_dataset.data
    first_caps = data.market_caps.groupby("ticker")["date"].min()
    prices = data.prices.loc["2014":"2026-04"].dropna(axis=1)
    members = data.securities.index[data.securities["role"] == "member"]
    tickers = prices.columns.intersection(first_caps.index[first_caps < "2018"]).intersection(
        members
    )
    prices = prices[[ticker for ticker in tickers if crc32(ticker.encode()) % 2]]
    days = np.random.default_rng(5).choice(prices.loc["2018":].index, prices.shape[1])
    prices = prices * np.where(prices.index.to_numpy()[:, None] < days, ratio, 1)
    prices = prices if frequency == "daily" else prices.resample("BME").last()
    months = dict(zip(prices, days.astype("M8[M]"), strict=True))
    caught = []
    for caps in (None, data.market_caps):
        given = replace(data, prices=prices, market_caps=caps, events=data.events[:0])
        events = check(given, None, is_users_own=True).events
        is_split = events["date"].to_numpy("M8[M]") == events["ticker"].map(months).to_numpy(
            "M8[M]"
        )
        for kinds in ([FALSE_MOVE], [FALSE_MOVE, POSSIBLE_SPLIT]):
            found = events["ticker"][is_split & events["kind"].isin(kinds)]
            caught.append(round(100 * found.nunique() / len(months)))
    print(frequency, ratio, len(months), caught)
    assert (np.array(caught) >= LEAST[frequency, ratio]).all()


@pytest.mark.parametrize("frequency", ["daily", "monthly"])
def test_no_true_crash_is_set_aside_without_caps_either(reference_dataset, frequency):
    data = reference_dataset.data
    prices = data.prices.loc[:"2026-07"]
    prices = prices if frequency == "daily" else prices.resample("BME").last()
    given = replace(data, prices=prices, market_caps=None, events=data.events[:0])
    kinds = check(given, None, is_users_own=True).events["kind"]
    print(frequency, (kinds == POSSIBLE_SPLIT).sum())
    assert FALSE_MOVE not in set(kinds)
    assert (kinds == POSSIBLE_SPLIT).sum() < 15


def test_a_stock_in_doubt_says_so_and_gets_no_verdict(reference_dataset):
    market = Market(reference_dataset)
    doubted, cleared = market.stock("TTD"), market.stock("GL")
    assert "Its move on 2025-02-13 could be a split" in doubted.headline
    assert "no verdict on its alpha" in doubted.readings["alpha"]
    assert POSSIBLE_SPLIT in doubted.estimates["flag"]
    assert "split" not in cleared.headline + cleared.estimates["flag"]
