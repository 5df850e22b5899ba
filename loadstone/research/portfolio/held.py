"""A portfolio and its benchmark under one close's forecast. Nothing here may be cached."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import Forecasts, forecast_at, forecasts
from loadstone.errors import MissingDataError
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.model import WINDOW_DAYS
from loadstone.stats.risk.panel import INDEX
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS, Coverage, Position, fit_funds

OWN_RISK = "Holdings' own"


@dataclass(frozen=True, eq=False)
class HeldAtClose:
    dataset: Dataset
    stored: Forecasts
    day: pd.Timestamp
    weights: pd.Series
    benchmark: str
    """A ticker, or `INDEX`."""
    coverage: Coverage
    factor_returns: pd.DataFrame
    """Of the market, sectors and styles, up to `day`."""

    @cached_property
    def sides(self) -> dict[str, pd.Series]:
        return {"portfolio": self.weights, "benchmark": pd.Series({self.benchmark: 1.0})}

    @cached_property
    def positions(self) -> dict[str, Position]:
        active = self.weights.sub(self.sides["benchmark"], fill_value=0)
        return {
            side: self.coverage.position(weights)
            for side, weights in {**self.sides, "active": active}.items()
        }

    def own_returns(self, tickers: pd.Index, days: pd.DatetimeIndex) -> pd.DataFrame:
        returns = self.dataset.daily_returns.reindex(index=days, columns=tickers)
        if INDEX in tickers:
            returns[INDEX] = self.stored.index_returns[INDEX]
        return returns

    def implied_returns(self, position: Position) -> pd.Series:
        """What today's exposures would have made of each day's factor returns."""
        named = self.factor_returns
        return named.fillna(0) @ position.exposures[: named.shape[1]]


def holdings_at(
    dataset: Dataset, weights: pd.Series, benchmark: str | None, end: str | None
) -> HeldAtClose:
    stored = forecasts(dataset)
    day = stored.day(end)
    model = forecast_at(dataset, day)
    named = stored.named_returns(model, day)

    chosen = dataset.ticker(benchmark) if benchmark else dataset.data.benchmark
    recent = dataset.daily_returns.loc[:day].iloc[-WINDOW_DAYS:]
    if chosen not in recent or recent[chosen].count() < MIN_FUND_DAYS:
        if benchmark:
            raise MissingDataError(
                f"{chosen} cannot be the benchmark: it has under {MIN_FUND_DAYS} recent returns."
            )
        chosen = INDEX
    others = weights.index.union([chosen]).difference(model.tickers).drop(INDEX, errors="ignore")
    index_weights = stored.index_weights(day)
    typical = model.specific_variance[index_weights.index].median()
    families = named.columns.map(family)
    shares = index_weights @ model.exposures.loc[index_weights.index, named.columns]
    smaller_sectors = shares[families == "sector"].sort_values().index[:-1]
    baskets = stored.index_returns[[INDEX, *smaller_sectors]]
    styles = named.loc[:, families == "style"]
    funds = fit_funds(recent.reindex(columns=others), baskets, styles, typical)
    coverage = Coverage(model, named.columns, index_weights, funds)
    return HeldAtClose(dataset, stored, day, weights, chosen, coverage, named)
