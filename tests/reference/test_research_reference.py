"""The research kit on the real index."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from loadstone import Market
from tests.support.sorts import assert_same_sort, slow_sort


@pytest.fixture(scope="module")
def market(reference_dataset):
    return Market(reference_dataset)


def test_the_history_is_each_months_table(market):
    history = market.loadings_history(model="ff3")
    for month in ("2008-01", "2011-12", "2016-07", "2020-03", "2026-04"):
        table = market.loadings("ff3", end=month, universe="then")[history.columns]
        assert_frame_equal(history.loc[pd.Period(month)], table.sort_index(), rtol=1e-7)


def test_the_size_sort_matches_pandas_and_statsmodels(market):
    answer = market.sorts("smb", start="2011-01", end="2026-04")
    assert_same_sort(answer, *slow_sort(market, "smb", "carhart", answer.group_returns.index, 5))


def test_small_stocks_pay_only_with_hindsight(market):
    asked = {"on": "smb", "start": "2011-01", "end": "2026-04"}
    then, today = market.sorts(**asked), market.sorts(**asked, universe="current")
    assert then.spread_t < 1.2 < 2 < today.spread_t
