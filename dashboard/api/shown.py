"""An answer cut down to the rows that a grid shows, in the grid's order."""

from copy import copy

import pandas as pd
from pydantic import BaseModel, Field

from loadstone.display.answer import Answer
from loadstone.display.text import flat
from loadstone.errors import InvalidInputError


class Shown(BaseModel):
    """The browser names the rows, so that the grid's filters need no second implementation."""

    key: str
    """The column that tells the rows apart."""
    rows: list[str]
    filters: str = Field(max_length=2000)
    """In words, for the workbook's record of where it came from."""


def only(answer: Answer, shown: Shown) -> Answer:
    """Its sentences, figures and other tables still answer for the whole."""
    name = answer.main_table or ""
    table = answer.table(name)
    keys = flat(table).get(shown.key, pd.Series())
    order = pd.Index(shown.rows).unique().get_indexer(pd.Index(keys))
    if set(shown.rows) - set(keys):
        raise InvalidInputError("These rows are not in the answer: reload the page.")
    kept = pd.Series(order)[order >= 0].sort_values().index
    where = "; ".join(filter(None, [answer.about.get("where"), shown.filters]))
    # `replace` would word the answer again, as though these rows were all that was tested.
    part = copy(answer)
    left = f" The page's filters leave {len(kept):,} of the {len(table):,} rows." * bool(
        shown.filters
    )
    about, headline = answer.about | {"where": where}, answer.headline + left
    vars(part).update({name: table.iloc[kept], "about": about, "headline": headline})
    return part
