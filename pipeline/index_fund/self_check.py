"""If members, caps and returns are all right, together they give the benchmark's return."""

import pandas as pd

from loadstone.store.index_fund import by_month


def against_benchmark(months: pd.DataFrame, priced: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """`IndexFund.check`, for each month that follows a month-end of the fund's and ends in one."""
    caps = by_month(months, "cap")
    weights = caps.set_axis(caps.index + 1)
    weights = weights[weights.index.isin(caps.index)]
    own, funds = (each.reindex_like(weights) for each in (priced, by_month(months, "return")))
    returns = own.where(own.notna(), funds)
    covered = weights.where(returns.notna()).sum(axis=1)
    table = pd.DataFrame(
        {
            "members_return": (weights * returns).sum(axis=1) / covered,
            "benchmark_return": priced.reindex(columns=[benchmark])[benchmark],
        }
    )
    return table.dropna().rename_axis("month")
