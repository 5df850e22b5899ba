"""Everything about one stock's regression."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.factors import MODELS
from loadstone.data.frequency import MONTHLY, last_days_of
from loadstone.data.settings import Lenient, Settings
from loadstone.data.window import (
    NO_PRICES,
    Window,
    end_of_history,
    last_day,
    why_unfitted,
    window_of,
)
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import interval_plot
from loadstone.display.figures.base import Chart
from loadstone.display.report import Report
from loadstone.errors import MissingDataError
from loadstone.research.estimates import intervals
from loadstone.research.index.loadings import events_inside, loadings, row_for
from loadstone.research.stock import wording
from loadstone.research.stock.conventions import other_betas
from loadstone.research.stock.peers import best_hedges, place_among
from loadstone.research.stock.prices import stock_events
from loadstone.research.stock.report import stock_report
from loadstone.research.subjects import Ticker
from loadstone.stats.diagnostics import cooks_distance, residual_tests
from loadstone.stats.linking import link
from loadstone.stats.orthogonal import r2_shares
from loadstone.stats.regression import Regression
from loadstone.store.market_data import LARGE_MOVE

_FINDINGS = {
    "Jarque-Bera": ("Residuals look normal.", "Residuals are skewed or fat-tailed."),
    "Ljung-Box": ("Residuals do not trend.", "Residuals are serially correlated."),
    "Breusch-Pagan": ("Their size is steady.", "Their size varies with the factors: prefer HC3."),
}


class StockOptions(Settings, Ticker):
    """The universe supplies its peers, and the q-value of its alpha."""


class Stock(Answer, words=wording.stock):
    ticker: str
    estimates: pd.Series
    """The stock's row of the loadings table."""
    n_fund_returns: int
    """How many of the returns fitted come from an index fund's holdings, for lack of prices."""
    terms: pd.DataFrame
    capm_terms: pd.DataFrame
    betas: pd.DataFrame
    return_split: pd.Series
    """The compounded return over the window, in parts that sum to it."""
    r2_shares: pd.Series
    sector_place: pd.DataFrame
    hedges: pd.DataFrame
    """Funds and members, by the share of its volatility that one trade in each would remove."""
    diagnostics: pd.DataFrame
    influential_period: str
    sensitivity: pd.DataFrame
    """Estimates as fitted, without the most influential period, and without any marked move."""
    events: pd.DataFrame
    inputs: pd.DataFrame
    """What the regression was given, period by period."""
    peers: pd.DataFrame = on_request()
    """The other modelled stocks of its sector."""
    has_ended: bool = on_request()
    """Whether the window was moved back, to end when a former member's returns do."""

    def brief_figures(self) -> dict[str, Any]:
        identity = self.estimates[["name", "sector", "industry", "n_obs", "r2", "adj_r2"]]
        return {**identity, "return_split": self.return_split, "r2_shares": self.r2_shares}

    def report(self) -> Report:
        return stock_report(self)

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in self.tables().items() if name != "inputs"}

    def chart(self) -> Chart:
        fits = {MODELS[self.about["model"]].label: self.terms, "CAPM": self.capm_terms}
        return interval_plot(f"{self.ticker}'s loadings and their intervals", fits)


@remembered
def stock(dataset: Dataset, options: StockOptions) -> Stock:
    """One stock in depth: its loadings, its beta by each convention, its peers and its fit."""
    ticker, settings = dataset.ticker(options.ticker), options.settings
    if ended := end_of_history(dataset, ticker, settings):
        settings = settings.but(end=ended)
    if _is_cut_short(dataset, ticker, settings):
        settings = Lenient.among(settings)
    window = window_of(dataset, settings)
    excess = window.excess(dataset.returns(settings.sampling), [ticker])
    fit = window.fit(excess)
    if len(fit.reasons):
        reason = (
            why_unfitted(dataset, window, fit)
            .replace(NO_PRICES, "there are no prices for it")
            .iloc[0]
        )
        raise MissingDataError(
            f"{ticker} cannot be modelled from {window.start} to {window.end}: {reason}."
        )
    table, names = loadings(dataset, settings), settings.factor_model.loadings
    own = row_for(dataset, settings, ticker)
    terms = intervals(fit, ticker, window.per_year)
    peers = table.stocks[table.stocks["sector"] == own["sector"]].drop(ticker, errors="ignore")
    tests = residual_tests(fit.residuals[ticker], window.factors)
    findings = [_FINDINGS[name][p < 0.05] for name, p in tests["p"].items()]
    influential = cooks_distance(fit)[ticker].idxmax()
    from_fund = window.excess(dataset.fund_returns(settings.sampling), [ticker])[ticker].notna()
    return Stock(
        about=table.about,
        ticker=ticker,
        estimates=own,
        n_fund_returns=int(from_fund.sum()),
        has_ended=bool(ended),
        terms=terms,
        capm_terms=intervals(window.fit_capm(excess), ticker, window.per_year),
        betas=other_betas(dataset, settings, ticker, own),
        return_split=_return_split(window, fit, excess[ticker]),
        r2_shares=r2_shares(excess[ticker], window.factors),
        sector_place=place_among(peers, own, [*names, "alpha_annual"]),
        hedges=best_hedges(dataset, ticker, settings),
        diagnostics=tests.assign(finding=findings).rename_axis("test"),
        influential_period=str(influential)[:10],
        sensitivity=_sensitivity(dataset, window, excess[ticker], influential),
        events=stock_events(dataset, ticker, last_day(dataset, options.settings)),
        inputs=_inputs(window, excess[ticker], from_fund),
        peers=peers,
    )


def _is_cut_short(dataset: Dataset, ticker: str, settings: Settings) -> bool:
    """Whether its whole history is over, and falls a little short of what a monthly fit needs."""
    last = end_of_history(dataset, ticker, settings.but(end=None))
    if last is None or settings.sampling is not MONTHLY:
        return False
    n_returns = dataset.monthly_returns.loc[:last, ticker].count()
    return Lenient.among(settings).min_obs <= n_returns < settings.min_obs


def _return_split(window: Window, fit: Regression, excess: pd.Series) -> pd.Series:
    explained = window.factors * fit.coefficients.iloc[0].drop("alpha")
    parts = explained.assign(risk_free=window.risk_free, rest=excess - explained.sum(axis=1))
    return link(parts.dropna())


def _sensitivity(
    dataset: Dataset, window: Window, excess: pd.Series, influential: pd.Period | pd.Timestamp
) -> pd.DataFrame:
    events = events_inside(dataset, window)
    days = events.loc[(events["ticker"] == excess.name) & (events["kind"] == LARGE_MOVE), "date"]
    marked = excess.index[last_days_of(excess.index).searchsorted(days).clip(max=len(excess) - 1)]
    cases = {
        "As fitted": excess,
        f"Without {str(influential)[:10]}": excess.mask(excess.index == influential),
    }
    if len(marked):
        cases["Without its moves over 50%"] = excess.mask(excess.index.isin(marked))
    estimates = window.fit(pd.DataFrame(cases)).coefficients
    estimates["alpha_annual"] = estimates.pop("alpha") * window.per_year
    return estimates.rename_axis("case")


def _inputs(window: Window, excess: pd.Series, from_fund: pd.Series) -> pd.DataFrame:
    own = {"return": excess + window.risk_free, "rf": window.risk_free, "excess_return": excess}
    factors = window.factors.rename(columns={"beta": "mkt_rf"})
    inputs = pd.concat([pd.DataFrame(own), factors], axis=1)
    if from_fund.any():
        inputs["return_source"] = np.where(from_fund, "index fund", "prices")
    return inputs[np.isfinite(excess)]
