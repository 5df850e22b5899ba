from dataclasses import replace

from loadstone import Market
from loadstone.data.dataset import Dataset
from loadstone.store.snapshot import Snapshot


def market_of(data, **changes):
    return Market(Dataset(Snapshot.of(replace(data, **changes), "simulated")))
