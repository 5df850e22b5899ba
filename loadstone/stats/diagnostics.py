"""Whether one series' residuals behave as classical errors assume.

Written out because importing statsmodels would triple the time of `loadstone stock`.
"""

import numpy as np
import pandas as pd

from loadstone.stats.regression import Regression, regress


def residual_tests(residuals: pd.Series, factors: pd.DataFrame) -> pd.DataFrame:
    """The `statistic` and `p` of Jarque-Bera, Ljung-Box (3 lags) and Breusch-Pagan."""
    from scipy.special import chdtrc

    residuals = residuals.dropna()
    n_obs = len(residuals)
    standard = (residuals / residuals.std(ddof=0)).to_numpy()
    jarque_bera = n_obs / 6 * (np.mean(standard**3) ** 2 + (np.mean(standard**4) - 3) ** 2 / 4)
    lags = range(1, 4)
    ljung_box = (
        (n_obs + 2)
        / n_obs
        * sum((standard[lag:] @ standard[:-lag]) ** 2 / (n_obs - lag) for lag in lags)
    )
    breusch_pagan = n_obs * regress(residuals**2, factors.loc[residuals.index]).r2.iloc[0]
    statistics = [jarque_bera, ljung_box, breusch_pagan]
    return pd.DataFrame(
        {"statistic": statistics, "p": chdtrc([2, len(lags), factors.shape[1]], statistics)},
        index=["Jarque-Bera", "Ljung-Box", "Breusch-Pagan"],
    )


def cooks_distance(fit: Regression) -> pd.DataFrame:
    """How far leaving out each period would move the fit: periods by series."""
    leverage = fit.batch.leverage()
    weight = leverage / (1 - leverage) ** 2 / len(fit.terms)
    standard = fit.residuals.to_numpy() / fit.residual_std.to_numpy()
    return pd.DataFrame(standard**2 * weight, fit.periods, fit.series)
