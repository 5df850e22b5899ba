"""What picking today's members with hindsight does to the average alpha."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import members, monthly_membership, monthly_sectors
from loadstone.data.settings import Settings
from loadstone.data.window import Window, window_of
from loadstone.display.answer import on_request
from loadstone.research.index.loadings import since_joining
from loadstone.store.market_data import UNCLASSIFIED

_FEW_UNPLACED, _FEW_UNPLACED_RETURNS = 0.01, 0.002
_EQUAL_WEIGHT_FUNDS = ("RSP", "SIMEW")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Survivorship:
    """Annual alphas of equal-weighted portfolios; NaN where the data cannot give one."""

    alpha_annual_current_members: float
    alpha_annual_since_joining: float
    alpha_annual_point_in_time: float
    coverage: float
    """The share of the members of the time that have a return, averaged over the window."""
    equal_weight_fund: str | None
    alpha_annual_equal_weight_fund: float
    by_sector: pd.DataFrame = on_request()
    """`alpha_annual_point_in_time` and `coverage` for each sector; none if leavers' are unknown."""


@remembered
def survivorship(dataset: Dataset, settings: Settings) -> Survivorship:
    window = window_of(dataset, settings)
    excess = window.excess(dataset.returns(settings.sampling))
    today = excess.reindex(columns=dataset.members)
    fund = next((ticker for ticker in _EQUAL_WEIGHT_FUNDS if ticker in excess), None)
    portfolios = {"today": today.mean(axis=1), "fund": excess.get(fund, np.nan)}
    then, coverage = pd.DataFrame(), pd.Series(dtype=float)
    if (held := monthly_membership(dataset)) is not None:
        joined = members(dataset, None)["joined"]
        portfolios["joined"] = since_joining(window, today, joined).mean(axis=1)
        then, coverage = _members_of_the_time(window, excess, held, monthly_sectors(dataset))
    fit = window.fit(pd.concat([pd.DataFrame(portfolios), then], axis=1).loc[excess.index])
    alphas = fit.coefficients["alpha"] * window.per_year
    by_sector = pd.DataFrame({"alpha_annual_point_in_time": alphas, "coverage": coverage})
    return Survivorship(
        alpha_annual_current_members=alphas["today"],
        alpha_annual_since_joining=alphas.get("joined", np.nan),
        alpha_annual_point_in_time=alphas.get("then", np.nan),
        coverage=coverage.get("then", np.nan),
        equal_weight_fund=fund,
        alpha_annual_equal_weight_fund=alphas["fund"],
        by_sector=by_sector.loc[coverage.index.drop("then", errors="ignore")].rename_axis("sector"),
    )


def _members_of_the_time(
    window: Window, excess: pd.DataFrame, held: pd.DataFrame, sectors: pd.DataFrame
) -> tuple[pd.DataFrame, pd.Series]:
    """The returns and coverage of whoever was a member as each month began: all, and by sector."""
    is_member = held.loc[window.period_months].to_numpy()
    returns = excess.reindex(columns=held.columns).to_numpy()
    is_priced = is_member & np.isfinite(returns)
    opening = (sectors.index.get_indexer(window.period_months) - 1).clip(0)
    codes, names = pd.factorize(sectors[held.columns].to_numpy().ravel(), sort=True)
    codes = codes.reshape(len(sectors), -1)[opening] + len(names) * np.arange(len(opening))[:, None]
    groups = pd.Index([*names, "then"])

    def totals(values: np.ndarray) -> pd.DataFrame:
        sums = np.bincount(codes.ravel(), values.ravel(), len(names) * len(codes))
        sums = sums.reshape(len(codes), -1)
        return pd.DataFrame(np.c_[sums, sums.sum(axis=1)], excess.index, groups)

    means = totals(np.where(is_priced, returns, 0)) / totals(is_priced)
    n_priced, n_members = totals(is_priced).sum(), totals(is_member).sum()
    # A member of unknown sector could be missing from any of them.
    n_unplaced, is_sector = n_members.get(UNCLASSIFIED, 0), groups != "then"
    coverage = n_priced / (n_members + n_unplaced * is_sector)
    are_known = (
        n_unplaced <= _FEW_UNPLACED * n_members["then"]
        and n_priced.get(UNCLASSIFIED, 0) <= _FEW_UNPLACED_RETURNS * n_members["then"]
    )
    known = groups.drop(UNCLASSIFIED, errors="ignore") if are_known else ["then"]
    return means[known], coverage[known]
