"""A former member of which the data holds nothing but its spell in the index."""

from dataclasses import replace

import pandas as pd


def with_leaver(data, ticker, name, left):
    spell = data.membership.head(1).assign(
        ticker=ticker, name=name, start=data.membership["start"].min(), end=pd.Timestamp(left)
    )
    return replace(data, membership=pd.concat([data.membership, spell], ignore_index=True))
