"""Everything about one stock's regression."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.factors import MODELS
from loadstone.data.frequency import MONTHLY
from loadstone.data.membership import universe_month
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
from loadstone.research.index.fits import fit_tickers
from loadstone.research.index.loadings import loadings, row_for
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
from loadstone.store.market_data import LARGE_MOVE, POSSIBLE_SPLIT

_FINDINGS = {
    "Jarque-Bera": ("Residuals follow a bell curve.", "Residuals are lopsided or often extreme."),
    "Ljung-Box": ("Residuals do not trend.", "One residual helps to predict the next."),
    "Breusch-Pagan": (
        "Their size is steady.",
        "Their size follows the factors: choose HC3 errors.",
    ),
}
_WITHOUT = {LARGE_MOVE: "Without its moves over 50%", POSSIBLE_SPLIT: wording.WITHOUT_SPLITS}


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
    left_index: pd.Timestamp | None = on_request()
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
        return interval_plot(f"{self.ticker}'s loadings and their intervals", fits, self.measures)


@remembered
def stock(dataset: Dataset, options: StockOptions) -> Stock:
    """One stock in depth: its loadings, its beta by each convention, its peers and its fit."""
    ticker, settings = dataset.ticker(options.ticker), options.settings
    if ended := end_of_history(dataset, ticker, settings):
        settings = settings.but(end=ended)
    if _is_cut_short(dataset, ticker, settings):
        settings = Lenient.among(settings)
    window, fits = window_of(dataset, settings), fit_tickers(dataset, settings, pd.Index([ticker]))
    fit, excess = fits.model, fits.excess_returns[ticker]
    if np.isnan(fit.batch.r2[0]):
        reason = why_unfitted(dataset, window, fit)[ticker]
        reason = "there are no prices for it" if reason == NO_PRICES else reason
        raise MissingDataError(
            f"{ticker} cannot be modelled from {window.start} to {window.end}: {reason}."
        )
    table, names = loadings(dataset, settings), settings.factor_model.loadings
    own = row_for(dataset, settings, fits)
    terms = intervals(fit, ticker, window.per_year)
    peers = table.stocks[(table.stocks["sector"] == own["sector"]) & (table.stocks.index != ticker)]
    tests = residual_tests(fit.residuals[ticker], window.factors)
    findings = [_FINDINGS[name][p < 0.05] for name, p in tests["p"].items()]
    influential = cooks_distance(fit)[ticker].idxmax()
    from_fund = window.excess(dataset.fund_returns(settings.sampling), [ticker])[ticker].notna()
    events = stock_events(dataset, ticker, last_day(dataset, options.settings))
    left = dataset.former_members["end"].get(ticker)
    return Stock(
        about=table.about,
        own_measures=table.own_measures,
        ticker=ticker,
        estimates=own,
        n_fund_returns=int(from_fund.sum()),
        left_index=left if left and left <= last_day(dataset, options.settings) else None,
        has_ended=bool(ended),
        terms=terms,
        capm_terms=intervals(fits.capm, ticker, window.per_year),
        betas=other_betas(dataset, settings, ticker, own),
        return_split=_return_split(window, fit, excess),
        r2_shares=r2_shares(excess, window.factors),
        sector_place=place_among(peers, own, [*names, "alpha_annual"]),
        hedges=best_hedges(
            dataset, ticker, last_day(dataset, settings), universe_month(dataset, settings)
        ),
        diagnostics=tests.assign(finding=findings).rename_axis("test"),
        influential_period=str(influential)[:10],
        sensitivity=_sensitivity(window, excess, influential, events),
        events=events,
        inputs=_inputs(window, excess, from_fund),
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
    explained = window.factors.to_numpy() * fit.batch.coefficients[1:, 0]
    parts = np.c_[explained, window.risk_free, excess.to_numpy() - explained.sum(axis=1)]
    return link(pd.DataFrame(parts, columns=[*window.factors, "risk_free", "rest"]).dropna())


def _sensitivity(
    window: Window, excess: pd.Series, influential: pd.Period | pd.Timestamp, events: pd.DataFrame
) -> pd.DataFrame:
    periods = excess.index
    left_out = {"As fitted": False, f"Without {str(influential)[:10]}": periods == influential}
    for kind, case in _WITHOUT.items():
        days = pd.DatetimeIndex(events["date"][events["kind"] == kind])
        if (marked := periods.isin(window.settings.sampling.periods_of(days))).any():
            left_out[case] = marked
    cases = {name: np.where(each, np.nan, excess.to_numpy()) for name, each in left_out.items()}
    alpha, *estimates = window.fit(pd.DataFrame(cases, periods)).batch.coefficients
    table = dict(zip(window.factors, estimates, strict=True))
    return pd.DataFrame(
        table | {"alpha_annual": alpha * window.per_year}, pd.Index(cases, name="case")
    )


def _inputs(window: Window, excess: pd.Series, from_fund: pd.Series) -> pd.DataFrame:
    inputs = {"return": excess + window.risk_free, "rf": window.risk_free, "excess_return": excess}
    inputs |= {"mkt_rf" if name == "beta" else name: each for name, each in window.factors.items()}
    if from_fund.any():
        inputs["return_source"] = np.where(from_fund, "index fund", "prices")
    return pd.DataFrame(inputs)[excess.notna()]
