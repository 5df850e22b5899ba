from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import staleness
from loadstone.display.measures import MEASURES
from loadstone.errors import LoadstoneError
from loadstone.options import Options
from loadstone.research.status.health import status
from loadstone.store.manifest import Manifest, Outcome, RefreshRecord
from pipeline.checks.events import carried_over, event_table
from pipeline.refresh import publish

FRESH = Manifest("id", "2026-07-03T02:00:00+00:00", "live", "SPY", "2026-07-02", "2026-04")
TUESDAY = datetime(2026, 7, 7, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, None),
        ({"prices_through": "2026-06-30"}, "prices end on 2026-06-30, 7 days ago"),
        (
            {"prices_through": "2026-06-30", "details": RefreshRecord(price_frequency="monthly")},
            None,
        ),
        ({"factors_through": "2026-02"}, "French's factors end in 2026-02"),
        (
            {"details": RefreshRecord(sources={"Constituents": Outcome("2026-06-01T02:00:00")})},
            "the list of members dates from 2026-06-01",
        ),
        ({"source": "sample", "prices_through": "2022-12-28"}, None),
    ],
)
def test_staleness_goes_by_the_data_and_not_by_when_it_was_published(changes, cause):
    assert staleness(replace(FRESH, **changes), TUESDAY) == (
        cause and f"The data is stale: {cause}."
    )


def test_status_tells_what_changed_what_was_repaired_and_what_failed(simulation, tmp_path):
    data = simulation.data
    first = publish(data, "folder", tmp_path)
    prices, securities = data.prices.copy(), data.securities.copy()
    securities.loc["AX1", "role"] = "former"
    prices["BX1"] *= prices["SIMX"]
    prices.loc["2024-06-10", "CX1"] *= 100
    prices.loc["2026-06-26":, "DX1"] = float("nan")
    events = event_table([carried_over(prices["DX1"], "Yahoo could not be reached")])
    changed = replace(data, prices=prices, securities=securities, events=events)
    report = publish(changed, "folder", tmp_path)
    with pytest.raises(LoadstoneError):
        publish(replace(data, prices=prices[-9:]), "folder", tmp_path)

    dataset = Dataset(report.store.latest(), report.store)
    answer = status(dataset, Options(), datetime(2026, 7, 1, tzinfo=UTC))
    assert not answer.is_stale
    assert answer.last_attempt_state == "failed"
    assert answer.compared_with == first.snapshot.manifest.created
    assert answer.member_changes["index_change"].to_dict() == {"AX1": "left"}
    assert set(answer.loading_changes.index) == {"BX1"}
    assert answer.loading_changes["loading_name"].iloc[0] == "beta"
    assert answer.repairs.loc["CX1", ["kind", "date"]].tolist() == [
        "spike",
        pd.Timestamp("2024-06-10"),
    ]
    assert answer.carried_over["age_days"].to_dict() == {"DX1": 6}
    assert answer.excluded["reason"].to_dict() == report.snapshot.manifest.excluded
    assert status(dataset, Options(), datetime(2026, 8, 1, tzinfo=UTC)).is_stale
    columns = {name for table in answer.tables().values() for name in table.reset_index()}
    assert columns | set(answer.figures()) <= set(MEASURES)
