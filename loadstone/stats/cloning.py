"""A few candidates that together track a series, and how they would have done on later returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import Floats
from loadstone.stats.style import least_variance_mix

# Another fund must be worth the trouble of holding it.
_LEAST_GAIN, _LEAST_WEIGHT = 0.02, 0.01


@dataclass(frozen=True, eq=False)
class Trial:
    weights: pd.Series
    returns: pd.Series
    """The mix's, on the periods after those that chose it."""


def choose_mix(target: pd.Series, candidates: pd.DataFrame, most: int) -> pd.Series:
    """Long-only weights that sum to 1, largest first, among the candidates that have no gap.

    Each step adds the candidate that most lowers the tracking error.
    """
    whole = candidates.dropna(axis=1)
    gaps = whole.to_numpy() - target.to_numpy()[:, None]
    chosen: list[int] = []
    weights: Floats = np.empty(0)
    error = np.inf
    while len(chosen) < most:
        trials = [[*chosen, n] for n in range(gaps.shape[1]) if n not in chosen]
        mixes = [least_variance_mix(gaps[:, columns]) for columns in trials]
        errors = [
            (gaps[:, columns] @ mix).std() for columns, mix in zip(trials, mixes, strict=True)
        ]
        if not errors or min(errors) >= (1 - _LEAST_GAIN) * error:
            break
        best = int(np.argmin(errors))
        if mixes[best][-1] < _LEAST_WEIGHT:
            break
        # A newcomer can take the place of an earlier choice.
        chosen = np.array(trials[best])[mixes[best] >= _LEAST_WEIGHT].tolist()
        weights, error = least_variance_mix(gaps[:, chosen]), errors[best]
    return pd.Series(weights, whole.columns[chosen]).sort_values(ascending=False)


def walk_forward(
    target: pd.Series, candidates: pd.DataFrame, most: int, fitted: int, held: int, n_trials: int
) -> list[Trial]:
    """The last runs of ``held`` rows, oldest first, each with a mix from the ``fitted`` before it.

    Where history is short, a fit may have half of its rows, and the first run half of its own.
    """
    trials = []
    for end in range(len(target), 0, -held)[:n_trials]:
        start = max(end - held, fitted // 2)
        known, later = slice(max(start - fitted, 0), start), slice(start, end)
        if end - start < held // 2:
            break
        if (weights := choose_mix(target.iloc[known], candidates.iloc[known], most)).empty:
            break
        trials.append(Trial(weights, candidates.iloc[later][weights.index].dot(weights).dropna()))
    return trials[::-1]
