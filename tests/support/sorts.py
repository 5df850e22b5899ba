"""A sort done the slow, obvious way, with pandas and statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.multivariate.manova import MANOVA
from statsmodels.regression.rolling import RollingOLS


def prior_estimates(excess, factors, on):
    """Months by tickers, each from the 60 months up to the one before."""
    if on == "volatility":
        return excess.rolling(60, min_periods=24).std().shift() * 12**0.5
    design = sm.add_constant(factors)
    fits = {
        ticker: RollingOLS(own, design, 60, min_nobs=24, expanding=True).fit(params_only=True)
        for ticker, own in excess.items()
        if own.count() >= 24
    }
    term = on.replace("alpha", "const")
    estimates = pd.DataFrame({ticker: fit.params[term] for ticker, fit in fits.items()})
    return estimates.where(excess.notna().rolling(60, min_periods=1).sum() >= 24).shift()


def members_on(spells, day):
    return set(spells["ticker"][~(spells["start"] > day) & ~(spells["end"] <= day)])


def slow_sort(market, on, model, months, n_groups, caps=None):
    """The groups' monthly returns, their fits, and the joint test. ``caps`` are month-end ones."""
    spells, factors = market.dataset.data.membership, market.factor_returns(model)
    returns = market.returns().iloc[1:].loc[: months[-1]]
    factors = factors.loc[returns.index]
    excess = returns.filter(sorted(set(spells["ticker"]))).sub(factors.pop("rf"), axis=0)
    prior, rows = prior_estimates(excess, factors, on), {}
    for month in months:
        days = month.start_time - pd.Timedelta(days=1), month.start_time
        held = set.intersection(*(members_on(spells, day) for day in days))
        weight = 1.0 if caps is None else caps.loc[month - 1]
        stocks = pd.DataFrame({"key": prior.loc[month], "weight": weight}).dropna()
        stocks = stocks[stocks.index.isin(held)].sort_values("key")
        stocks["group"] = np.arange(len(stocks)) * n_groups // len(stocks)
        stocks = stocks.assign(later=excess.loc[month]).dropna()
        rows[month] = stocks.groupby("group").apply(
            lambda own: np.average(own["later"], weights=own["weight"])
        )
    groups, design = pd.DataFrame(rows).T, sm.add_constant(factors.loc[months])
    fits = [sm.OLS(own, design).fit() for _, own in groups.items()]
    # Wilks' test of the intercepts is exactly the GRS test, by other algebra.
    joint = MANOVA(groups.to_numpy(), design.to_numpy()).mv_test().results["x0"]["stat"]
    return groups, fits, joint.loc["Wilks' lambda"]


def assert_same_sort(answer, groups, fits, joint):
    spread = groups.iloc[:, -1] - groups.iloc[:, 0]
    np.testing.assert_allclose(answer.group_returns, groups, atol=1e-12)
    np.testing.assert_allclose(
        [answer.spread_annual, answer.spread_t, answer.grs, answer.grs_p],
        [
            12 * spread.mean(),
            sm.OLS(spread, np.ones(len(spread))).fit().tvalues.iloc[0],
            joint["F Value"],
            joint["Pr > F"],
        ],
    )
    expected = [(12 * fit.params["const"], fit.tvalues["const"]) for fit in fits]
    np.testing.assert_allclose(answer.groups[["alpha_annual", "alpha_t"]], expected)
