"""A machine whose clock was wrong for a night."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from loadstone.errors import LoadstoneError
from loadstone.store import snapshot
from pipeline import retention


@contextmanager
def clock_fast_by(years):
    error = timedelta(days=365 * years)

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "datetime", Clock)
        yield


def test_a_snapshot_from_the_future_is_built_on_once_and_then_pruned(internet, night):
    night()
    with clock_fast_by(years=5):
        future = night().snapshot.manifest.id
    internet.next_night(7)
    latest = night().snapshot.data.prices["AAA"]
    internet.next_night()
    internet.faults["chart/AAA"] = (500, b"")
    report = night()
    assert report.snapshot.data.prices["AAA"].last_valid_index() == latest.last_valid_index()

    (report.store.folder / "current").write_text("damaged")
    assert report.store.current_id() == report.snapshot.manifest.id
    night(), night()
    retention.prune(report.store, datetime.now(UTC) + 2 * retention.GRACE)
    assert future not in report.store.ids()


def test_a_clock_that_is_behind_the_data_publishes_nothing(internet, night):
    first = night()
    internet.now -= pd.Timedelta(days=30)
    with pytest.raises(LoadstoneError, match="clock says 2025-02-09"):
        night()
    assert first.store.current_id() == first.snapshot.manifest.id
