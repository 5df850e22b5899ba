import shutil

import pandas as pd
import pytest

from loadstone import Market
from loadstone.data.dataset import Dataset
from pipeline.refresh import refresh


@pytest.fixture(scope="session")
def reference_dataset(reference_data, tmp_path_factory):
    """The real market folder, refreshed, without its risk models."""
    report = refresh(str(reference_data / "market"), tmp_path_factory.mktemp("reference"))
    return Dataset(report.store.latest(), report.store)


@pytest.fixture(scope="session")
def with_funds(reference_data, tmp_path_factory):
    """The real market with 214 more funds and stocks, and no risk models."""
    folder = tmp_path_factory.mktemp("with-funds")
    market = shutil.copytree(
        reference_data / "market", folder / "market", ignore=shutil.ignore_patterns("prices.*")
    )
    market.chmod(0o700)
    prices = pd.read_parquet(reference_data / "market/prices.parquet")
    more = pd.read_parquet(reference_data / "funds/more_prices.parquet")
    prices.join(more[more.columns.difference(prices.columns)]).to_parquet(market / "prices.parquet")
    report = refresh(str(market), folder / "data")
    return Market(Dataset(report.store.latest(), report.store))
