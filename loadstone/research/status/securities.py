"""What the data holds."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.provenance import provenance
from loadstone.data.symbols import old_symbols, other_names
from loadstone.display.answer import Answer, on_request
from loadstone.options import Options
from loadstone.research.status import wording
from loadstone.store.market_data import FORMER


class Securities(Answer, words=wording.securities, main_table="securities", is_table=True):
    securities: pd.DataFrame
    directory: pd.DataFrame = on_request()
    """All that a search can find, former members too, the likeliest to be wanted first."""


def securities(dataset: Dataset, options: Options) -> Securities:
    """Every stock and fund in the data."""
    table = dataset.data.securities[["name", "sector", "industry", "role"]].sort_index()
    return Securities(about=provenance(dataset), securities=table, directory=_directory(dataset))


@remembered
def _directory(dataset: Dataset) -> pd.DataFrame:
    held, former = dataset.data.securities[["name", "sector", "role"]], dataset.former_members
    gone = former.loc[former.index.difference(held.index), ["name", "sector"]].assign(role=FORMER)
    listed = pd.concat([held, gone]).sort_index().rename_axis("ticker")
    tickers, caps = listed.index, dataset.data.market_caps
    sizes = {} if caps is None else caps.sort_values("date").groupby("ticker")["market_cap"].last()
    listed = listed.assign(
        left_index=former["end"],
        has_returns=tickers.isin(dataset.priced.union(dataset.monthly_only)),
        old_symbols=[", ".join(old_symbols(each)) or None for each in tickers],
        other_names=[", ".join(other_names(each)) or None for each in tickers],
        is_current=listed["role"] != FORMER,
        size=pd.Series(sizes, dtype=float),
    )
    ranked = listed.sort_values(["has_returns", "is_current", "size"], ascending=False)
    return ranked.drop(columns=["is_current", "size"])
