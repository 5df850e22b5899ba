from dataclasses import replace

import pandas as pd
import pytest

from loadstone.data.dataset import Dataset
from loadstone.errors import UnknownTickerError
from loadstone.market import Market
from loadstone.store.snapshot import Snapshot
from tests.support.leavers import with_leaver


def market_of(data):
    return Market(Dataset(Snapshot.of(data, "folder")))


@pytest.fixture(scope="module")
def market(simulation):
    data = with_leaver(simulation.data, "LEH", "Lehman Brothers", "2020-09-16")
    # AX1 left once and came back.
    data = with_leaver(data, "AX1", "An earlier AX1", "2018-01-05")
    meta = data.securities.loc[["AX1"]].rename({"AX1": "META"}).assign(role="followed")
    return market_of(replace(data, securities=pd.concat([data.securities, meta])))


def test_the_directory_has_former_members_and_old_symbols(market):
    answer = market.securities()
    listed = answer.directory
    assert listed.loc["LEH", ["name", "left_index", "has_returns"]].tolist() == [
        "Lehman Brothers",
        pd.Timestamp("2020-09-16"),
        False,
    ]
    assert listed["left_index"].notna().equals(listed["role"] == "former")
    assert listed.at["META", "old_symbols"] == "FB"
    assert "Facebook" in listed.at["META", "other_names"]
    assert listed["has_returns"].is_monotonic_decreasing
    assert "LEH" not in answer.securities.index


def test_data_with_no_history_of_members_has_a_directory(simulation):
    data = replace(simulation.data, membership=None, market_caps=None)
    listed = market_of(data).securities().directory
    assert set(listed.index) == set(data.securities.index)
    assert listed["left_index"].isna().all()


def test_a_mistyped_ticker_is_offered_its_near_match_first(market):
    with pytest.raises(UnknownTickerError, match=r"did you mean META\? If not, `loadstone add"):
        market.fund("metta")


@pytest.mark.parametrize("question", ["stock", "fund", "prices"])
@pytest.mark.parametrize(
    ("typed", "said"),
    [("leh", "Lehman Brothers .LEH. left the index on 2020-09-16"), ("fb", "now META")],
)
def test_neither_a_former_member_nor_an_old_symbol_is_sent_to_add(market, question, typed, said):
    with pytest.raises(UnknownTickerError, match=said) as refusal:
        getattr(market, question)(typed)
    assert "loadstone add" not in str(refusal.value)
