"""What a portfolio holds once its funds are looked through: asset classes, sectors and fees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data import funds
from loadstone.data.caps import monthly_caps
from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import universe
from loadstone.data.settings import Settings
from loadstone.data.window import last_day
from loadstone.display.answer import on_request
from loadstone.research.portfolio.held import HeldAtClose
from loadstone.research.portfolio.positions import Positions
from loadstone.stats.regression import regress
from loadstone.stats.risk.characteristics import STYLES
from loadstone.stats.risk.model import MIN_DAYS, WINDOW_DAYS
from loadstone.stats.risk.panel import INDEX
from loadstone.stats.style import style_weights
from loadstone.store.market_data import UNCLASSIFIED

NOT_MODELLED, UNSEEN = "Not modelled", "Funds, sector unknown"
_STAND_INS = {
    "EFA": funds.FOREIGN_STOCKS,
    "EEM": funds.FOREIGN_STOCKS,
    "IEF": funds.BONDS,
    "TLT": funds.BONDS,
    "HYG": funds.BONDS,
    "BIL": funds.CASH,
    "GLD": funds.COMMODITIES,
    "DBC": funds.COMMODITIES,
}
_WELL_TRACKED, _MOSTLY, _NEGLIGIBLE = 0.8, 0.85, 1e-9


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Composition:
    expense_ratio: float
    """The funds' known fees, over the capital. NaN if no holding's is known."""
    asset_classes: pd.DataFrame
    """The weights sum to 1."""
    sector_weights: pd.DataFrame
    """Of the US stocks, beside the same money held as the index."""
    estimated_classes: tuple[str, ...] = on_request()
    estimated_sectors: tuple[str, ...] = on_request()
    """The funds for which each was estimated from returns."""
    unknown_fees: tuple[str, ...] = on_request()


def composition(
    dataset: Dataset, positions: Positions, held: HeldAtClose | None, settings: Settings
) -> Composition:
    """Without a risk model there are no returns of sectors to look through to."""
    weights, look = positions.weights, _LookThrough(held) if held else None
    mix, inferred = funds.asset_mix(dataset, weights.index), []
    for ticker in mix.index[mix[UNCLASSIFIED] > 0]:
        if look and (found := look.asset_classes(ticker)) is not None:
            mix.loc[ticker] = found.reindex(mix.columns, fill_value=0)
            inferred.append(ticker)
    classes = weights @ mix
    classes[funds.CASH] += positions.cash_weight
    classes[NOT_MODELLED] = positions.unmodelled["weight"].sum()
    classes = classes[classes.abs() > _NEGLIGIBLE].sort_values(ascending=False)
    by_class = pd.DataFrame({"value": classes * positions.capital, "weight": classes})

    index = _index_by_sector(dataset, settings)
    is_fund = weights.index.isin(funds.fund_facts(dataset).index)
    sectors = weights[~is_fund].groupby(positions.holdings["sector"]).sum()
    in_stocks = mix.loc[is_fund & (mix[funds.US_STOCKS] > 0), funds.US_STOCKS]
    estimated = in_stocks.index.drop(dataset.data.benchmark, errors="ignore")
    for ticker, share in in_stocks.items():
        inside = index
        # A mixed fund's returns cannot tell its US sectors from its other assets.
        if ticker in estimated and share >= _MOSTLY:
            inside = look.sectors(ticker, index) if look else None
        inside = pd.Series({UNSEEN: 1.0}) if inside is None else inside
        sectors = sectors.add(weights[ticker] * share * inside, fill_value=0)

    fees = funds.fees(dataset, weights.index)
    return Composition(
        expense_ratio=float((fees * weights.clip(lower=0)).sum(min_count=1)),
        asset_classes=by_class.rename_axis("asset_class"),
        sector_weights=_beside_the_index(sectors, index).rename_axis("sector"),
        estimated_classes=tuple(inferred),
        estimated_sectors=tuple(estimated if look else ()),
        unknown_fees=tuple(fees.index[fees.isna()]),
    )


def _beside_the_index(sectors: pd.Series, index: pd.Series | None) -> pd.DataFrame:
    table = sectors.to_frame("weight")
    if index is not None and len(sectors):
        same_money = index * sectors.drop(UNSEEN, errors="ignore").sum()
        table = table.join(same_money.rename("index_weight"), how="outer").fillna(0)
        table.loc[table.index == UNSEEN, "index_weight"] = np.nan
        table["active_weight"] = table["weight"] - table["index_weight"]
    return table.sort_values("weight", ascending=False, kind="stable")


class _LookThrough:
    """Long-only mixes that track a fund's last two years of daily returns."""

    def __init__(self, held: HeldAtClose) -> None:
        self._held, self._days = held, held.factor_returns.index[-WINDOW_DAYS:]
        market = self._own(held.market)
        self._baskets = held.stored.index_returns.reindex(self._days).assign(**{INDEX: market})
        self._baskets = self._baskets.dropna(axis=1, thresh=MIN_DAYS)

    def _own(self, ticker: str) -> pd.Series:
        return self._held.own_returns(pd.Index([ticker]), self._days)[ticker]

    def asset_classes(self, ticker: str) -> pd.Series | None:
        """None unless they track it well: a foreign company's shares are no mix of anything."""
        others = self._held.own_returns(pd.Index(list(_STAND_INS)), self._days)
        table = self._baskets.join(others.dropna(axis=1, thresh=MIN_DAYS))
        table = table.assign(fund=self._own(ticker)).dropna()
        if len(table) < MIN_DAYS:
            return None
        weights = style_weights(fund := table.pop("fund"), table)
        if not (fund - table @ weights).var() <= (1 - _WELL_TRACKED) * fund.var():
            return None
        return weights.groupby(lambda name: _STAND_INS.get(name, funds.US_STOCKS)).sum()

    def sectors(self, ticker: str, index: pd.Series | None) -> pd.Series | None:
        table = self._baskets.assign(fund=self._own(ticker)).dropna()
        if index is None or len(table) < MIN_DAYS:
            return None
        weights = style_weights(table["fund"], table.drop(columns="fund"))
        styles = self._held.factor_returns.filter(STYLES).reindex(table.index).dropna(axis=1)
        # Otherwise a fund of calm stocks would pass for one of utilities.
        if styles.shape[1] and weights.drop(INDEX).max() < _MOSTLY:
            table = regress(table, styles).residuals
            weights = style_weights(table.pop("fund"), table)
        return weights.drop(INDEX).add(weights[INDEX] * index, fill_value=0)


@remembered
def _index_by_sector(dataset: Dataset, settings: Settings) -> pd.Series | None:
    """By the last caps that were known at the time, if any were."""
    caps = monthly_caps(dataset).loc[: last_day(dataset, settings).to_period("M")]
    latest = caps.dropna(how="all").tail(1).sum()
    by_sector = latest.groupby(universe(dataset, settings)["sector"]).sum()
    return by_sector / by_sector.sum() if by_sector.sum() > 0 else None
