import os
from pathlib import Path

import pytest

from benchmarks.server import free_port
from loadstone.data.dataset import Dataset
from loadstone.store.market_data import FORMER
from loadstone.store.snapshot import Snapshot
from pipeline.sources.simulated import simulate
from tests.support.index_fund import edited, unpriced, with_holdings
from tests.support.stores import published_once, refreshed_once

# Set in CI, where a test that cannot run must not pass for one that did.
STRICT = bool(os.environ.get("LOADSTONE_NO_SKIPS"))


def skip_or_fail(reason):
    (pytest.fail if STRICT else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep tests out of the user's own data and cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOADSTONE_DATA", str(tmp_path_factory.mktemp("default-data")))
        patch.setenv("LOADSTONE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("LOADSTONE_REFERENCE_DATA")
    if not folder:
        skip_or_fail("LOADSTONE_REFERENCE_DATA is not set, so there is no real data to check on")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def simulation():
    return simulate(n_stocks=66, years=9, seed=7)


@pytest.fixture(scope="session")
def dataset(simulation):
    return Dataset(Snapshot.of(simulation.data, "simulated"))


@pytest.fixture(scope="session")
def data_folder(simulation, tmp_path_factory):
    """The small simulation, published with its risk models."""
    return published_once(tmp_path_factory, "small-simulation", simulation.data)


@pytest.fixture(scope="session")
def fund_data(simulation):
    """With an index fund, which alone knows FX1 and most leavers. CX1 was in Energy once."""
    data = edited(with_holdings(simulation.data), "CX1", until="2024-12", sector="Energy")
    left = data.securities.index[data.securities["role"] == FORMER]
    return unpriced(data, *left[2:], "FX1")


@pytest.fixture(scope="session")
def fund_folder(fund_data, tmp_path_factory):
    return published_once(tmp_path_factory, "with-index-fund", fund_data)


@pytest.fixture(scope="session")
def reference_folder(reference_data, tmp_path_factory):
    """The real market folder, refreshed with its risk models."""
    return refreshed_once(tmp_path_factory, "real-market", reference_data / "market")


@pytest.fixture
def offline():
    """An environment whose every download goes to a closed port on this machine."""
    proxy = f"http://127.0.0.1:{free_port()}"
    names = ("http_proxy", "https_proxy", "all_proxy")
    proxies = {spelling: proxy for name in names for spelling in (name, name.upper())}
    return proxies | {"no_proxy": "", "NO_PROXY": ""}
