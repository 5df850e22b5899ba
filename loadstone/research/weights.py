"""How much each stock counts in its group."""

import pandas as pd

from loadstone.data.caps import monthly_caps
from loadstone.data.dataset import Dataset
from loadstone.errors import MissingDataError
from loadstone.options import one_of

WEIGHTS = one_of({"equal": "Equal weights", "cap": "By market value"})


def stock_weights(dataset: Dataset, kind: str) -> pd.DataFrame:
    """Months by tickers, as known at each month's end, in any one unit."""
    if kind == "equal":
        return pd.DataFrame(1.0, dataset.months, dataset.data.securities.index)
    if (caps := monthly_caps(dataset)).empty:
        raise MissingDataError(
            "This data has no market values: choose equal weights, or refresh from a source that "
            "has them."
        )
    return caps
