"""Corrections for having looked at hundreds of alphas."""

import numpy as np

from loadstone.stats.least_squares import Floats, Mask

# Sign flips erase skew, which thins the null's tails. Testing at half the rate makes up for it.
SKEW_ALLOWANCE = 2


def benjamini_hochberg(p_values: Floats) -> Floats:
    """The smallest false-discovery rate at which each test is a discovery."""
    order = np.argsort(p_values)[::-1]
    ranks = np.arange(len(order), 0, -1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(p_values[order] * len(order) / ranks)
    return q_values


def pooled_p_values(t_stats: Floats, null_t: Floats) -> Floats:
    """The share of all null draws, of any stock, that are as far from zero."""
    pooled = np.sort(np.abs(null_t), axis=None)
    return (1 + len(pooled) - np.searchsorted(pooled, np.abs(t_stats).astype(pooled.dtype))) / (
        1 + len(pooled)
    )


def calibrated_q_values(t_stats: Floats, null_t: Floats) -> Floats:
    return np.minimum(1, SKEW_ALLOWANCE * benjamini_hochberg(pooled_p_values(t_stats, null_t)))


def romano_wolf(t_stats: Floats, null_t: Floats) -> Floats:
    """Step-down p-values, which bound the chance of even one false discovery."""
    order = np.argsort(np.abs(t_stats))
    largest_so_far = np.maximum.accumulate(np.abs(null_t[:, order]), axis=1)
    beaten = (1 + (largest_so_far >= np.abs(t_stats[order])).sum(axis=0)) / (1 + len(null_t))
    p_values = np.empty(len(order))
    p_values[order] = np.maximum.accumulate(beaten[::-1])[::-1]
    return np.minimum(1, SKEW_ALLOWANCE * p_values)


def pooled_bar(null_t: Floats, rate: float, n_found: int) -> float:
    """The size of t beyond which lie exactly the ``n_found`` discoveries of `calibrated_q_values`.

    It is what one more stock would need.
    """
    return _critical(np.abs(null_t).ravel(), rate * (n_found + 1) / null_t.shape[1])


def romano_wolf_bar(null_t: Floats, rate: float, is_found: Mask) -> float:
    """The same for `romano_wolf`, whose next step looks only at the stocks not yet found."""
    return _critical(np.abs(null_t[:, ~is_found]).max(axis=1, initial=0), rate)


def _critical(sizes: Floats, level: float) -> float:
    rank = max(1, int(level / SKEW_ALLOWANCE * (1 + len(sizes)) + 1e-9))
    return float(np.partition(sizes, -rank)[-rank])


def joint_p_value(t_stats: Floats, null_t: Floats) -> float:
    """Tests that every alpha is zero, by the mean squared t-statistic."""
    as_large = (null_t**2).mean(axis=1) >= (t_stats**2).mean()
    return float((1 + as_large.sum()) / (1 + len(null_t)))


def true_alpha_variance(alphas: Floats, std_errors: Floats) -> float:
    """How much of the alphas' spread is left once their noise is taken out."""
    if len(alphas) < 2:
        return 0.0
    return max(0.0, float(np.var(alphas, ddof=1) - np.mean(std_errors**2)))


def shrunk_alphas(alphas: Floats, std_errors: Floats) -> Floats:
    """Empirical Bayes estimates, with a prior centred on zero."""
    prior = true_alpha_variance(alphas, std_errors)
    return alphas * prior / (prior + std_errors**2) + 0.0
