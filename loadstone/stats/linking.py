"""Contributions over many periods that still add up."""

import numpy as np
import pandas as pd


def growth(returns: pd.DataFrame) -> pd.DataFrame:
    """What 1 grows to. Once a loss has taken everything, nothing is left to compound."""
    return (1 + returns).clip(lower=0).cumprod()


def linked_paths(contributions: pd.DataFrame) -> pd.DataFrame:
    """Each part's contribution so far, after every period: rows sum to the compounded return.

    A period's contributions are scaled by the wealth at its start, so each part gets the money
    that it made per dollar first invested, and a later period never changes an earlier figure.
    A period that loses more than everything counts for just that, and later ones for nothing.
    A missing contribution counts as none.
    """
    values = np.nan_to_num(contributions.to_numpy(dtype=np.float64))
    returns = values.sum(axis=1)
    wealth_before = np.r_[1.0, np.cumprod((1 + returns).clip(0))][:-1]
    paths = np.cumsum(values * (wealth_before / np.maximum(-returns, 1))[:, None], axis=0)
    return pd.DataFrame(paths, contributions.index, contributions.columns)


def link(contributions: pd.DataFrame) -> pd.Series:
    """Parts that sum to the compounded return, from periods by parts whose rows sum to returns."""
    return linked_paths(contributions).iloc[-1:].sum()
