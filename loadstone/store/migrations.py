"""What an earlier release stored, as this one stores it. Nothing on disk is rewritten."""

from collections.abc import Callable

import pandas as pd

from loadstone.store.folders import FORMAT_VERSION, decode

Contents = dict[str, bytes | pd.DataFrame]


def _with_sectors_by_month(contents: Contents) -> Contents:
    """Format 2 adds the index fund's optional tables, and dates the risk models' sectors.

    Format 1's risk models gave each stock one sector, which therefore holds at every forecast.
    """
    if "standing" not in contents:
        return contents
    stocks, standing = (_table(contents[name]) for name in ("stocks", "standing"))
    sectors = pd.concat([stocks["sector"]] * (len(standing) // len(stocks)), ignore_index=True)
    return contents | {
        "stocks": stocks.drop(columns="sector"),
        "standing": standing.assign(sector=sectors),
    }


_TO_THE_NEXT_FORMAT: dict[int, Callable[[Contents], Contents]] = {1: _with_sectors_by_month}


def migrated(contents: Contents, version: int) -> Contents:
    """The tables of a snapshot, or of its risk models, that were written in format ``version``."""
    for step in range(version, FORMAT_VERSION):
        contents = _TO_THE_NEXT_FORMAT[step](contents)
    return contents


def _table(content: bytes | pd.DataFrame) -> pd.DataFrame:
    return decode(content) if isinstance(content, bytes) else content
