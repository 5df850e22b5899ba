"""What the risk models could not include."""

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import forecasts
from loadstone.phrases import first_few


def left_out_at(dataset: Dataset, day: pd.Timestamp) -> str:
    """What the data could not support, and the members that the models lack at that close."""
    sentences, fund = list(forecasts(dataset).left_out), dataset.index_fund
    if fund is not None:
        known = fund.months[(fund.months["date"] <= day) & fund.months["cap"].notna()]
        caps = known[known["month"] == known["month"].max()].set_index("ticker")["cap"]
        if len(lacking := caps[~caps.index.isin(dataset.priced)]):
            sentences.append(
                f"The risk models need daily prices, so on {day:%Y-%m-%d} they lack "
                f"{len(lacking):,} of the members, with {lacking.sum() / caps.sum():.1%} of the "
                f"index's weight: {first_few(lacking.index, 5)}."
            )
    return " ".join(sentences)
