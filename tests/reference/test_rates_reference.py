"""Real yields and real prices, each in a file with nothing but a date and a close.

Run with -s for the figures in docs/files.md.
"""

import numpy as np
import pandas as pd
import pytest

from loadstone.readers.french import read_french
from loadstone.readers.history import read_history
from loadstone.research.rates import sign_of_a_rate

MONTHS = 61


@pytest.fixture(scope="module")
def share_asked(reference_data):
    factors = read_french(reference_data / "market/french")["monthly"].table

    def share(label, histories):
        files = [read_history(each.tail(MONTHS).round(2).rename("Close")) for each in histories]
        found = np.mean([bool(sign_of_a_rate(each, factors)) for each in files])
        print(f"{label}: {found:.1%} of {len(files)}")
        return found

    return share


@pytest.mark.parametrize(("first", "least"), [(1990, 0.6), (2023, 0.9)])
def test_most_yields_are_asked_about(reference_data, share_asked, first, least):
    paths = (reference_data / f"market/fred/{name}.csv" for name in ("GS2", "GS10", "AAA", "BAA"))
    yields = [pd.read_csv(path, index_col=0, parse_dates=True).iloc[:, 0] for path in paths]
    windows = [each[: f"{year}-04"] for each in yields for year in range(first, 2027)]
    assert share_asked(f"Yields to each April since {first}", windows) >= least


@pytest.mark.parametrize(("last", "most"), [(None, 0.005), (2, 0.02), (4, 0.02), (8, 0.08)])
def test_few_prices_are_asked_about(reference_data, share_asked, last, most):
    paths = reference_data / "market/prices.parquet", reference_data / "funds/more_prices.parquet"
    prices = pd.concat(map(pd.read_parquet, paths), axis=1, sort=True).astype(float)
    prices = prices.loc[:"2026-04", ~prices.columns.duplicated()].resample("ME").last()
    prices = prices.tail(MONTHS).dropna(axis=1)
    prices = prices * last / prices.iloc[-1] if last else prices
    assert share_asked(f"Prices that end at {last}", [own for _, own in prices.items()]) <= most
