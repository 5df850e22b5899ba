"""The built-in list of widely held funds."""

from functools import cache
from pathlib import Path

import pandas as pd


@cache
def catalogue() -> pd.DataFrame:
    """Widely held funds, which every download follows, in the columns of `MarketData.funds`."""
    table = pd.read_csv(Path(__file__).with_name("funds.csv"), index_col="ticker")
    table["expense_ratio"] = (table.pop("fee_percent") / 100).round(8)
    return table.assign(for_clones=table["for_clones"].notna())
