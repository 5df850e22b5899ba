"""The fund's rows as positions in stocks, each linked to the same holding a month-end earlier."""

from itertools import pairwise

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats

Pairs = tuple[np.ndarray, np.ndarray]

NONE = -1
"""In a column of row numbers: there is no such row."""

_SMALLEST_WEIGHT = 2e-5
_NOT_A_STOCK = r"(?i)\b(?:warran\w*|rights?|when[ -]issued|dummy|accrual|escrow)\b"
_WHEN_ISSUED = ("-W", " WI", " WS")
# iShares has had three names for the sector that GICS widened and renamed in 2018.
_SECTORS = dict.fromkeys(
    ("Communication", "Telecommunications", "Telecommunication Services"), "Communication Services"
) | dict.fromkeys(("Other", "Cash and/or Derivatives", "S-T Securities"))
_SAME_SHARES = 0.01
_SAME_PRICE = 0.25
_STILL_HELD = 0.5


def is_stock(holdings: pd.DataFrame) -> pd.Series:
    is_held = (holdings["price"] > 0) & (holdings["shares"] > 0)
    return is_held & holdings["asset_class"].str.contains("equit|stock", case=False)


def positions(holdings: pd.DataFrame) -> pd.DataFrame:
    """One row for each stock at each month-end, oldest first, with these columns added.

    - `month`, and `key`: the security's ISIN, or else its CUSIP, or its ticker and initial letters.
    - `before`: the row of the same holding at the previous month-end that the fund has.
    - `units`: shares, as if no money had entered or left the fund since its first month.
    - `is_member`: not a crumb left over from a spin-off or a sale.
    """
    rows = _stocks(holdings)
    names = pd.Series(rows["name"].dropna().unique(), dtype="str")
    is_ordinary = ~rows["name"].isin(names[names.str.contains(_NOT_A_STOCK)]).to_numpy()
    is_ordinary &= ~rows["ticker"].str.endswith(_WHEN_ISSUED).to_numpy()
    weights = rows["value"] / rows.groupby("month")["value"].transform("sum")
    is_member = is_ordinary & (weights >= _SMALLEST_WEIGHT).to_numpy()

    keys, sectors, *labels = (
        pd.factorize(rows[name])[0] for name in ("key", "sector", "cusip", "ticker", "name")
    )
    prices = rows["price"].to_numpy()
    units, before = rows["shares"].to_numpy(dtype=float, copy=True), np.full(len(rows), NONE)
    month_ends = list(rows.groupby("month").indices.values())
    for earlier, later in pairwise(month_ends):
        old, new = earlier[is_member[earlier]], later[is_ordinary[later]]
        old, new = _link(before, old, new, _same_label(keys[old], keys[new]))
        kept, new = later[before[later] != NONE], new[is_member[new]]
        for codes in labels:
            old, new = _link(before, old, new, _same_label(codes[old], codes[new]))
        if len(linked := later[before[later] != NONE]):
            units[later] /= np.median(units[linked] / units[before[linked]])
        # A company that changes its name, ticker and ISIN at once is still the same holding.
        is_alike = (
            (np.abs(np.log(units[old, None] / units[new])) < _SAME_SHARES)
            & (np.abs(np.log(prices[old, None] / prices[new])) < _SAME_PRICE)
            & (sectors[old, None] == sectors[new])
        )
        _link(before, old, new, _only_pairs(is_alike))
        # A member whose price has collapsed weighs as little as a crumb.
        is_member[kept] |= units[kept] > _STILL_HELD * units[before[kept]]
    return rows.assign(before=before, units=units, is_member=is_member)


def _stocks(holdings: pd.DataFrame) -> pd.DataFrame:
    """Each security once a month, the largest first."""
    rows = holdings[is_stock(holdings)]
    return (
        rows.assign(
            month=rows["date"].dt.to_period("M"),
            key=rows["isin"]
            .fillna(rows["cusip"])
            .fillna(rows["ticker"] + rows["name"].fillna("").str[:3]),
            sector=rows["sector"].replace(_SECTORS),
            value=rows["shares"] * rows["price"],
        )
        .dropna(subset="key")
        .sort_values(["month", "value"], ascending=[True, False])
        .drop_duplicates(["month", "key"], ignore_index=True)
    )


def looked_up(returns: pd.DataFrame, months: pd.Series, tickers: pd.Series) -> Floats:
    """The return of each month and ticker, or NaN."""
    rows, columns = returns.index.get_indexer(months), returns.columns.get_indexer(tickers)
    # What is not there has position -1, which is the padding.
    return np.pad(returns.to_numpy(), (0, 1), constant_values=np.nan)[rows, columns]


def _link(before: np.ndarray, old: np.ndarray, new: np.ndarray, pairs: Pairs) -> Pairs:
    """Record the pairs, and return the rows on each side that are still without a partner."""
    before[new[pairs[1]]] = old[pairs[0]]
    return np.delete(old, pairs[0]), np.delete(new, pairs[1])


def _same_label(old: np.ndarray, new: np.ndarray) -> Pairs:
    return _only_pairs((old[:, None] == new) & (new != NONE))


def _only_pairs(matches: np.ndarray) -> Pairs:
    """The matches in which neither side has another."""
    old, new = np.divmod(np.flatnonzero(matches), max(1, matches.shape[1]))
    is_only = (np.bincount(old)[old] == 1) & (np.bincount(new)[new] == 1)
    return old[is_only], new[is_only]
