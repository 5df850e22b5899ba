"""The Python interface: open the data, and ask it questions."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from loadstone import own
from loadstone.readers.holdings import HoldingsLike, as_holdings
from loadstone.research import risk as risk_models
from loadstone.research.alpha import DEFAULT_RATE, AlphaScreen, alpha_screen
from loadstone.research.beta_backtest import BetaBacktest, beta_backtest
from loadstone.research.dataset import Dataset
from loadstone.research.factors import FactorReturns, Premia, factor_returns, premia
from loadstone.research.fund import Fund
from loadstone.research.industries import Industries, industries
from loadstone.research.loadings import Loadings, loadings
from loadstone.research.portfolio import portfolio
from loadstone.research.portfolio_report import PortfolioReport, with_risk
from loadstone.research.residualization import Overlap, Residualized, overlap
from loadstone.research.securities import Securities, securities
from loadstone.research.selection import select
from loadstone.research.settings import DEFAULT_MONTHS, Settings
from loadstone.research.status import Status, staleness, status
from loadstone.research.stock import Stock, stock
from loadstone.research.summary import Summary, summary
from loadstone.store.store import Store, data_folder


class WindowOptions(TypedDict, total=False):
    end: str | None
    frequency: str
    errors: str | None
    universe: str | None


class Options(WindowOptions, total=False):
    """The fields of `Settings`, which most questions take as keywords."""

    model: str
    months: int


def open(folder: str | Path | None = None) -> "Market":
    """The latest whole snapshot in ``folder``, else in ``LOADSTONE_DATA`` or your data folder."""
    store = Store.to_read(data_folder(folder))
    snapshot = store.latest()
    if stale := staleness(snapshot.manifest):
        logging.getLogger(__name__).warning("%s", stale)
    return Market(Dataset(snapshot, store))


class Market:
    """One snapshot, unaffected by later refreshes.

    Questions take ``model``, ``months``, ``end``, ``frequency``, ``errors`` and ``universe`` as
    keywords. An answer has a ``headline``, and its figures and DataFrames as attributes.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def __repr__(self) -> str:
        manifest = self.dataset.manifest
        return (
            f"<Market: {manifest.source} data, prices through {manifest.prices_through}, "
            f"factors through {manifest.factors_through}>"
        )

    def loadings(
        self, model: str = "carhart", months: int = DEFAULT_MONTHS, **options: Unpack[WindowOptions]
    ) -> pd.DataFrame:
        """One row per modelled stock, by ticker. ``attrs`` has the settings, dates and source."""
        table = self.table(model=model, months=months, **options)
        table.stocks.attrs = dict(table.about)
        return table.stocks

    def table(self, where: Sequence[str] = (), **options: Unpack[Options]) -> Loadings:
        """The loadings, and the stocks left out. ``where`` is like ``["beta<0.8", "hml>0.3"]``."""
        table = select(loadings(self.dataset, Settings(**options)), _listed(where))
        return replace(table, stocks=table.stocks.copy())

    def summary(self, **options: Unpack[Options]) -> Summary:
        """The universe as a whole, with the average alpha with and without hindsight."""
        return summary(self.dataset, Settings(**options))

    def alpha(
        self, rate: float = DEFAULT_RATE, correction: str = "bh", **options: Unpack[Options]
    ) -> AlphaScreen:
        """Which alphas are more than luck, by ``"bh"`` or ``"romano-wolf"``."""
        return alpha_screen(self.dataset, Settings(**options), rate, correction)

    def stock(self, ticker: str, **options: Unpack[Options]) -> Stock:
        """One stock in depth."""
        return stock(self.dataset, Settings(**options), ticker)

    def industries(
        self,
        factor: str = "beta",
        group: Sequence[str] = (),
        level: str = "sector",
        **options: Unpack[Options],
    ) -> Industries:
        """Named sectors and sub-industries, or every ``"sector"`` or ``"industry"``, compared."""
        return industries(self.dataset, Settings(**options), factor, _listed(group), level)

    def factors(self, span: str = "window", **options: Unpack[Options]) -> FactorReturns:
        """What the factors earned over the ``"window"``, or over ``"all"`` their history."""
        return factor_returns(self.dataset, Settings(**options), span)

    def premia(self, **options: Unpack[Options]) -> Premia:
        """Does beta pay? Portfolios sorted on prior beta, and Fama-MacBeth premia."""
        return premia(self.dataset, Settings(**options))

    def backtest_beta(self, **options: Unpack[Options]) -> BetaBacktest:
        """How well each estimator would have forecast the next year's beta."""
        return beta_backtest(self.dataset, Settings(**options))

    def portfolio(
        self,
        holdings: HoldingsLike | bytes,
        *,
        benchmark: str | None = None,
        start: str | None = None,
        through: str | None = None,
        since: str | None = None,
        target_beta: float = 0,
        hedge_with: str | None = None,
        shock: str | None = None,
        **options: Any,
    ) -> PortfolioReport:
        """The loadings, return, risk and hedge of what you own.

        ``holdings`` is a file, typed lines, a DataFrame, or weights or dollars by ticker. The
        return from ``start`` through ``through`` is split by French's factors, and the return
        ``since`` a month by the risk model's. Options also settle an ambiguous file.
        """
        settings, reading = own.split_options(options)
        loaded = portfolio(
            self.dataset,
            as_holdings(holdings, reading),
            settings,
            benchmark=benchmark,
            start=start,
            through=through,
            target_beta=target_beta,
            hedge_with=hedge_with,
        )
        return with_risk(self.dataset, loaded, settings.end, shock, since)

    def fund(self, ticker: own.Returns, **options: Any) -> Fund:
        """A fund's regression and style. It takes the options of `loadstone.fund`."""
        return own.fund(ticker, dataset=self.dataset, **options)

    def residualize(
        self,
        series: own.Returns,
        on: own.Returns | Sequence[own.Returns] = "market",
        **options: Any,
    ) -> Residualized:
        """What is left of a stock, fund or factor once others are taken out."""
        return own.residualize(series, on, dataset=self.dataset, **options)

    def overlap(
        self,
        series: Sequence[str] = (),
        explain: str | None = None,
        start: str | None = None,
        **options: Unpack[Options],
    ) -> Overlap:
        """Correlations, variance inflation, and uncorrelated versions of the factors."""
        return overlap(self.dataset, Settings(**options), series, explain=explain, start=start)

    def risk(self, **options: Unpack[Options]) -> risk_models.RiskOverview:
        """What the risk model's factors did, and what the models miss."""
        return risk_models.risk_overview(self.dataset, Settings(**options))

    def covariance(self, end: str | None = None, model: str | None = None) -> pd.DataFrame:
        """The members' annualised covariance, as forecast at that month's end or the last close.

        ``model`` is blend (the default), cross-sectional, statistical, hybrid, carhart or macro.
        """
        return risk_models.covariance(self.dataset, end, model)

    def exposures(self, ticker: str, **options: Unpack[Options]) -> risk_models.StockExposures:
        """A stock's exposures from its characteristics, and its forecast volatility."""
        return risk_models.stock_exposures(self.dataset, ticker, Settings(**options))

    def macro(
        self, ticker: str | None = None, **options: Unpack[Options]
    ) -> risk_models.MacroSensitivities:
        """A stock's sensitivities to macro surprises or, with no ticker, each sector's."""
        return risk_models.macro_sensitivities(self.dataset, ticker, Settings(**options))

    def backtest_risk(self, end: str | None = None) -> risk_models.RiskScoreboard:
        """How each risk model's past forecasts turned out."""
        return risk_models.risk_scoreboard(self.dataset, end)

    def status(self) -> Status:
        """How fresh the data is, what was repaired, and what changed."""
        return status(self.dataset)

    def securities(self) -> Securities:
        """Every stock and fund in the data."""
        return securities(self.dataset)

    def returns(self, frequency: str = "monthly") -> pd.DataFrame:
        """Simple returns, by month or day and ticker."""
        return self.dataset.returns(Settings(frequency=frequency).frequency).copy()

    def factor_returns(self, model: str = "carhart", frequency: str = "monthly") -> pd.DataFrame:
        """A model's factors, named after their loadings, and the risk-free rate ``rf``."""
        settings = Settings(model=model, frequency=frequency)
        table = self.dataset.factors(settings.frequency)
        return settings.factor_model.factors(table).join(table["rf"])


def _listed(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
