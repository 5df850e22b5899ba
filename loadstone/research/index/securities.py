"""What the data holds."""

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import provenance
from loadstone.display.answer import Answer
from loadstone.options import Options
from loadstone.research.index import wording


class Securities(Answer, words=wording.securities, main_table="securities", is_table=True):
    securities: pd.DataFrame


def securities(dataset: Dataset, options: Options) -> Securities:
    """Every stock and fund in the data."""
    table = dataset.data.securities[["name", "sector", "industry", "role"]].sort_index()
    return Securities(about=provenance(dataset), securities=table)
