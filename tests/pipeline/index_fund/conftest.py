import pytest

from loadstone.data.dataset import Dataset
from loadstone.store.snapshot import Snapshot
from pipeline.sources.simulated import simulate
from tests.support.index_fund import with_holdings


@pytest.fixture(scope="session")
def data():
    """From 2022-06 to 2026-06, with every price known to both sources."""
    return with_holdings(simulate(n_stocks=110, years=4, seed=11).data)


@pytest.fixture(scope="session")
def truth(data):
    return Dataset(Snapshot.of(data, "simulated")).monthly_returns
