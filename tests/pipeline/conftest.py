from functools import cache

import index_constitution
import pandas as pd
import pytest

from pipeline.refresh import refresh
from pipeline.sources.live import constituents, french_and_fred, holdings, roster
from pipeline.sources.live.prices import Harvester
from tests.pipeline.replay import MEMBERS, small_internet

# Nearly every night is served the same six files.
read_french_once = cache(french_and_fred.read_french_file)


@pytest.fixture
def packaged_history(monkeypatch):
    """Rows of symbol, name, joined and left, standing in for index-constitution's."""
    rows = [(symbol, f"{symbol}ware Inc.", "2001-05-01", None) for symbol in MEMBERS]

    def history(_):
        table = pd.DataFrame(rows, columns=["symbol", "name", "opt-in", "opt-out"])
        return table.astype(dict.fromkeys(("opt-in", "opt-out"), "datetime64[us]"))

    monkeypatch.setattr(index_constitution, "history", history)
    return rows


@pytest.fixture
def internet(monkeypatch, packaged_history, tmp_path):
    """An index of about ten members and one fund, so that a night takes a moment."""
    monkeypatch.setenv("LOADSTONE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constituents, "PLAUSIBLE_COUNT", range(9, 14))
    monkeypatch.setattr(roster, "FUNDS", {"SPY": roster.FUNDS["SPY"]})
    monkeypatch.setattr(french_and_fred, "read_french_file", read_french_once)
    monkeypatch.setattr(holdings, "FIRST_MONTH", pd.Period("2100-01"))
    return small_internet()


@pytest.fixture
def night_with_fundamentals(internet, tmp_path):
    def run(**options):
        return refresh("live", tmp_path / "data", world=internet.world, **options)

    return run


@pytest.fixture
def night(night_with_fundamentals, monkeypatch):
    monkeypatch.setattr(Harvester, "is_traded_stock", lambda *_: False)
    return night_with_fundamentals
