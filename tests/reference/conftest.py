import pytest

from loadstone.data.dataset import Dataset
from pipeline.refresh import refresh


@pytest.fixture(scope="session")
def reference_dataset(reference_data, tmp_path_factory):
    """The real market folder, refreshed, without its risk models."""
    report = refresh(str(reference_data / "market"), tmp_path_factory.mktemp("reference"))
    return Dataset(report.store.latest(), report.store)
