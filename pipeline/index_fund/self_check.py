"""If members, caps and returns are all right, together they give the benchmark's return."""

import pandas as pd


def against_benchmark(caps: pd.DataFrame, returns: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """For each month that follows a month-end of the fund's and ends in one. Both are by month."""
    weights = caps.set_axis(caps.index + 1)
    weights = weights[weights.index.isin(caps.index)]
    own = returns.reindex(index=weights.index, columns=[*weights.columns])
    covered = weights.where(own.notna()).sum(axis=1)
    table = pd.DataFrame(
        {
            "members_return": (weights * own).sum(axis=1) / covered,
            "benchmark_return": returns.reindex(columns=[benchmark])[benchmark],
        }
    )
    return table.dropna().rename_axis("month")
