"""Holdings do not show dividends, so each stock is given those of priced stocks like it."""

import numpy as np
import pandas as pd

_FEWEST_PAYERS = 8
_ORDINARY_DIVIDEND = (-0.005, 0.04)
_VOLATILITY_MONTHS, _FEWEST_MONTHS = 24, 3
_LARGEST_MULTIPLE = 2


def usual_dividends(months: pd.DataFrame) -> pd.Series:
    """What the prices' returns add to the fund's among each row's peers. NaN if too few have both.

    Small and volatile companies pay less than their sector, and are the likeliest to lack prices.
    """
    month, sector = months["month"], months["sector"]
    paid = months["prices"] - (months["growth"] - 1)
    paid = paid.where(paid.between(*_ORDINARY_DIVIDEND) & (months["action"] == ""))
    usual = _mean(paid, [month, sector]).fillna(_mean(paid, [month])).clip(0)
    size = months["value"] / months["quoted"]
    for trait in (size, _volatility(months)):
        peers = [month, np.ceil(3 * trait.groupby([month, sector]).rank(pct=True))]
        multiple = _mean(paid, peers) / _mean(usual.where(paid.notna()), peers)
        usual *= multiple.fillna(1).clip(0, _LARGEST_MULTIPLE)
    return usual


def _mean(values: pd.Series, by: list[pd.Series]) -> pd.Series:
    groups = values.groupby(by)
    return groups.transform("mean").where(groups.transform("count") >= _FEWEST_PAYERS)


def _volatility(months: pd.DataFrame) -> pd.Series:
    """How far each stock strayed from its sector in earlier months, beside how far most did."""
    strayed = np.log(months["growth"] / months["usual"]).abs() / months["spread"]
    earlier = strayed.groupby(months["ticker"]).shift().groupby(months["ticker"])
    return earlier.rolling(_VOLATILITY_MONTHS, _FEWEST_MONTHS).mean().droplevel(0).sort_index()
