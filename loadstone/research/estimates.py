"""A regression in the names and units that users see."""

import numpy as np
import pandas as pd

from loadstone.stats.least_squares import ALPHA, Floats, two_sided_p
from loadstone.stats.regression import Regression


def estimate_columns(fit: Regression, periods_per_year: int) -> pd.DataFrame:
    """One row per series, from ``n_obs`` to ``adj_r2``. Alpha and its error are annual."""
    return pd.DataFrame(estimate_arrays(fit, periods_per_year), index=fit.series)


def estimate_arrays(fit: Regression, periods_per_year: int) -> dict[str, Floats]:
    values, errors, t_stats = (
        table.to_numpy().T for table in (fit.coefficients, fit.std_errors, fit.t_stats)
    )
    columns = {
        "n_obs": fit.n_obs.to_numpy(),
        "alpha_annual": values[0] * periods_per_year,
        "alpha_se": errors[0] * periods_per_year,
        "alpha_t": t_stats[0],
        "alpha_p": two_sided_p(t_stats[0], fit.batch.degrees_of_freedom),
    }
    for row, term in enumerate(fit.terms[1:], start=1):
        columns |= {term: values[row], f"{term}_se": errors[row], f"{term}_t": t_stats[row]}
    columns["residual_volatility"] = fit.residual_std.to_numpy() * np.sqrt(periods_per_year)
    return columns | {"r2": fit.batch.r2, "adj_r2": fit.adj_r2.to_numpy()}


def intervals(fit: Regression, series: str, periods_per_year: int) -> pd.DataFrame:
    """One row per term: the estimate, its 95% interval, standard error, t and p."""
    row, is_alpha = fit.series.get_loc(series), fit.terms == ALPHA
    estimate, margin, error, t_stat, p_value = (
        table.to_numpy()[row]
        for table in (fit.coefficients, fit.margins(), fit.std_errors, fit.t_stats, fit.p_values)
    )
    scale = np.where(is_alpha, periods_per_year, 1)
    scaled = {
        "estimate": estimate,
        "low": estimate - margin,
        "high": estimate + margin,
        "se": error,
    }
    terms = pd.Index(["alpha_annual", *fit.terms[1:]], name="term")
    columns = {name: values * scale for name, values in scaled.items()}
    return pd.DataFrame(columns | {"t": t_stat, "p": p_value}, terms)


def performance(returns: pd.DataFrame, periods_per_year: int) -> pd.DataFrame:
    """Each column's annual mean and volatility, and their ratio."""
    mean, volatility = returns.mean() * periods_per_year, returns.std() * periods_per_year**0.5
    return pd.DataFrame(
        {"return_annual": mean, "factor_volatility": volatility, "sharpe": mean / volatility}
    )
