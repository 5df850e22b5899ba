"""`loadings_history` against statsmodels' RollingOLS, on the same stocks and months."""

from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import loadstone
from benchmarks.timing import median_seconds, ms, print_table, seconds


@threadpool_limits.wrap(limits=1)
def run(folder: Path) -> None:
    import statsmodels.api as sm
    from statsmodels.regression.rolling import RollingOLS

    market = loadstone.open(folder)
    first = seconds(market.loadings_history)
    history, factors = market.loadings_history(), market.factor_returns()
    returns = market.returns().iloc[1:].loc[: factors.index[-1], history.index.unique("ticker")]
    factors = factors.loc[returns.index]
    excess, design = returns.sub(factors.pop("rf"), axis=0), sm.add_constant(factors)

    def theirs(own: pd.Series) -> tuple[pd.DataFrame, ...]:
        fit = RollingOLS(own, design, 60, min_nobs=24, expanding=True).fit()
        return fit.params, fit.bse, fit.tvalues, fit.rsquared, fit.rsquared_adj

    ours = history.xs(excess.columns[0], level="ticker")
    np.testing.assert_allclose(ours["beta_t"], theirs(excess.iloc[:, 0])[2]["beta"][ours.index])
    later = median_seconds(market.loadings_history, 11)
    peer = seconds(lambda: [theirs(own) for _, own in excess.items()])
    row = [f"{len(history):,}", ms(first), ms(later), f"{ms(peer)} ({peer / later:.0f}×)"]
    header = ["Rows", "With loading the prices", "Loadstone", "RollingOLS"]
    print_table("Every month's Carhart loadings and their errors, in ms", header, [row])
