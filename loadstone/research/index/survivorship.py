"""What picking today's members with hindsight does to the average alpha."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import MONTHLY, Frequency, months_of
from loadstone.data.membership import members, monthly_membership, monthly_sectors
from loadstone.data.settings import Settings
from loadstone.data.window import Window, window_of
from loadstone.display.answer import on_request
from loadstone.research.index.loadings import since_joining
from loadstone.store.market_data import UNCLASSIFIED

_FEW_UNPLACED, _FEW_UNPLACED_RETURNS = 0.01, 0.002
_EQUAL_WEIGHT_FUNDS = ("RSP", "SIMEW")
_WHOLE = "whole index"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Survivorship:
    """Annual alphas of equal-weighted portfolios; NaN where the data cannot give one."""

    alpha_annual_current_members: float
    alpha_annual_since_joining: float
    alpha_annual_point_in_time: float
    coverage: float
    """The share of each month's members that have a return, averaged over the window."""
    months_without_holdings: pd.PeriodIndex = on_request()
    """Those of the window for which an index fund's holdings would add returns, but are missing."""
    equal_weight_fund: str | None
    alpha_annual_equal_weight_fund: float
    by_sector: pd.DataFrame = on_request()
    """`alpha_annual_point_in_time` and `coverage` for each sector; none if leavers' are unknown."""


@dataclass(frozen=True, eq=False)
class _Portfolios:
    """Equal-weighted, over all of history, so that every window and model can share them."""

    returns: pd.DataFrame
    fund: str | None
    n_members: pd.DataFrame
    """Periods by sectors, and by `_WHOLE` for the index, as each month began."""
    n_priced: pd.DataFrame


@remembered
def survivorship(dataset: Dataset, settings: Settings) -> Survivorship:
    window, held = window_of(dataset, settings), _portfolios(dataset, settings.sampling)
    fit = window.fit(window.excess(held.returns))
    alphas = (fit.coefficients["alpha"] * window.per_year).to_dict()
    coverage = _coverage(held, window.factors.index)
    sectors = [name for name in coverage if name != _WHOLE]
    by_sector = {
        "alpha_annual_point_in_time": [alphas[name] for name in sectors],
        "coverage": [coverage[name] for name in sectors],
    }
    return Survivorship(
        alpha_annual_current_members=alphas["today"],
        alpha_annual_since_joining=alphas.get("joined", np.nan),
        alpha_annual_point_in_time=alphas.get(_WHOLE, np.nan),
        coverage=coverage.get(_WHOLE, np.nan),
        months_without_holdings=_months_without_holdings(dataset, window),
        equal_weight_fund=held.fund,
        alpha_annual_equal_weight_fund=alphas["fund"],
        by_sector=pd.DataFrame(by_sector, pd.Index(sectors, dtype="str", name="sector")),
    )


def _months_without_holdings(dataset: Dataset, window: Window) -> pd.PeriodIndex:
    if dataset.index_fund is None or window.settings.sampling is not MONTHLY:
        return window.months[:0]
    return dataset.index_fund.without_returns(window.months)


@remembered
def _portfolios(dataset: Dataset, frequency: Frequency) -> _Portfolios:
    returns = dataset.returns(frequency)
    today = returns.reindex(columns=dataset.members)
    fund = next((ticker for ticker in _EQUAL_WEIGHT_FUNDS if ticker in returns), None)
    means = pd.DataFrame({"today": today.mean(axis=1), "fund": returns.get(fund, np.nan)})
    if (held := monthly_membership(dataset)) is None:
        return _Portfolios(means, fund, means[[]], means[[]])
    means["joined"] = since_joining(today, members(dataset, None)["joined"]).mean(axis=1)
    sums, n_members, n_priced = _sector_totals(returns, held, monthly_sectors(dataset))
    return _Portfolios(means.join(sums / n_priced), fund, n_members, n_priced)


def _sector_totals(
    returns: pd.DataFrame, held: pd.DataFrame, sectors: pd.DataFrame
) -> list[pd.DataFrame]:
    """Of those in the index as each month began: their returns, their count, and those priced."""
    month = held.index.get_indexer(months_of(returns.index), method="ffill")
    codes, names = pd.factorize(sectors[held.columns].to_numpy().ravel(), sort=True)
    codes, is_member = codes.reshape(held.shape), held.to_numpy()
    own, of_code = returns.reindex(columns=held.columns).to_numpy(), np.eye(len(names))
    totals = np.zeros((3, len(returns), len(names)))
    for each in np.unique(month):
        rows = slice(*month.searchsorted([each, each + 1]))
        inside = own[rows][:, is_member[each]]
        by_sector = of_code[codes[max(each - 1, 0), is_member[each]]]
        is_priced = np.isfinite(inside)
        totals[0, rows] = np.where(is_priced, inside, 0) @ by_sector
        totals[1, rows], totals[2, rows] = by_sector.sum(axis=0), is_priced @ by_sector
    columns = [*names, _WHOLE]
    return [pd.DataFrame(np.c_[t, t.sum(axis=1)], returns.index, columns) for t in totals]


def _coverage(held: _Portfolios, periods: pd.Index) -> dict[str, float]:
    """The share of members with a return: in all, and in each sector if leavers' are known."""
    if held.n_members.empty:
        return {}
    is_inside = held.returns.index.isin(periods)
    n_members, n_priced = (
        dict(zip(counts, is_inside @ counts.to_numpy(), strict=True))
        for counts in (held.n_members, held.n_priced)
    )
    n_all, n_unplaced = n_members.pop(_WHOLE), n_members.pop(UNCLASSIFIED, 0)
    are_known = (
        n_unplaced <= _FEW_UNPLACED * n_all
        and n_priced.get(UNCLASSIFIED, 0) <= _FEW_UNPLACED_RETURNS * n_all
    )
    # A member of unknown sector could be missing from any of them.
    most = {name: n + n_unplaced for name, n in n_members.items() if are_known} | {_WHOLE: n_all}
    return {name: n_priced[name] / n if n else np.nan for name, n in most.items()}
