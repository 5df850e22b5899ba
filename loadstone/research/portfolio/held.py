"""A portfolio and its benchmark under one close's forecast. Nothing here may be cached."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import Forecasts, forecast_at, forecasts
from loadstone.errors import MissingDataError
from loadstone.research.index.forecast import beta_forecasts
from loadstone.research.portfolio.benchmark import Benchmark
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.model import WINDOW_DAYS
from loadstone.stats.risk.panel import INDEX
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS, Coverage, Position, fit_funds


@dataclass(frozen=True, eq=False)
class HeldAtClose:
    dataset: Dataset
    stored: Forecasts
    day: pd.Timestamp
    weights: pd.Series
    benchmark: Benchmark
    market: str
    """What beta and a shock to the market refer to: the data's benchmark, or else `INDEX`."""
    coverage: Coverage
    factor_returns: pd.DataFrame
    """Of the market, sectors and styles, up to `day`."""

    @cached_property
    def sides(self) -> dict[str, pd.Series]:
        return {"portfolio": self.weights, "benchmark": self.benchmark.weights}

    @cached_property
    def active(self) -> pd.Series:
        """The weights less the benchmark's."""
        return self.weights.sub(self.benchmark.weights, fill_value=0)

    @cached_property
    def positions(self) -> dict[str, Position]:
        return {
            side: self.coverage.position(weights)
            for side, weights in {**self.sides, "active": self.active}.items()
        }

    def alone(self, ticker: str) -> Position:
        return self.coverage.position(pd.Series({ticker: 1.0}))

    def volatility(self, weights: pd.Series) -> float:
        position = self.coverage.position(weights)
        return max(self.coverage.covariance(position, position), 0) ** 0.5

    def own_returns(self, tickers: pd.Index, days: pd.DatetimeIndex) -> pd.DataFrame:
        returns = self.dataset.daily_returns.reindex(index=days, columns=tickers)
        if INDEX in tickers:
            returns[INDEX] = self.stored.index_returns[INDEX]
        return returns

    def history(self, tickers: pd.Index, days: pd.DatetimeIndex) -> pd.DataFrame:
        """Daily returns. Exposures speak for a holding on days it has none."""
        named = self.factor_returns.loc[days].fillna(0)
        implied = named @ self.coverage.exposures.loc[tickers, named.columns].T
        returns = self.own_returns(tickers, days).astype(float)
        return returns.where(returns.notna().to_numpy(), implied.to_numpy())

    def implied_returns(self, position: Position) -> pd.Series:
        """What today's exposures would have made of each day's factor returns."""
        named = self.factor_returns
        return named.fillna(0) @ position.exposures[: named.shape[1]]


def holdings_at(
    dataset: Dataset,
    weights: pd.Series,
    benchmark: Benchmark | None,
    end: str | None,
    tickers: Iterable[str] = (),
    series: pd.DataFrame | None = None,
) -> HeldAtClose:
    """The forecast also covers ``tickers``, and any daily ``series`` as though they were funds."""
    stored = forecasts(dataset)
    day = stored.day(end)
    model = forecast_at(dataset, day)
    named = stored.named_returns(model, day)
    recent = dataset.daily_returns.loc[:day].iloc[-WINDOW_DAYS:]

    def is_trading(ticker: str) -> bool:
        return ticker in recent and recent[ticker].count() >= MIN_FUND_DAYS

    market = dataset.data.benchmark if is_trading(dataset.data.benchmark) else INDEX
    if benchmark is None or not benchmark.is_chosen:
        benchmark = Benchmark(pd.Series({market: 1.0}))
    elif idle := [each for each in benchmark.weights.index if not is_trading(each)]:
        raise MissingDataError(
            f"{idle[0]} cannot be the benchmark: it has under {MIN_FUND_DAYS} recent returns."
        )
    wanted = weights.index.union([*tickers, *benchmark.weights.index, market]).unique()
    others = recent.reindex(columns=wanted.difference([*model.tickers, INDEX]))
    index_weights = stored.index_weights(day)
    typical = model.specific_variance[index_weights.index].median()
    families = named.columns.map(family)
    shares = index_weights @ model.exposures.loc[index_weights.index, named.columns]
    smaller_sectors = shares[families == "sector"].sort_values().index[:-1]
    baskets = stored.index_returns[[INDEX, *smaller_sectors]]
    styles = named.loc[:, families == "style"]
    funds = fit_funds(others if series is None else others.join(series), baskets, styles, typical)
    betas = beta_forecasts(dataset, day)["beta_forecast"]
    coverage = Coverage(model, named.columns, index_weights, funds, market, betas)
    return HeldAtClose(dataset, stored, day, weights, benchmark, market, coverage, named)
