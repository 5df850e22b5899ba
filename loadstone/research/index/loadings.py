"""One row of estimates for every stock in the universe, and a reason for each that has none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, cast

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.frequency import months_of
from loadstone.data.membership import labels, universe, universe_kind, universe_month
from loadstone.data.provenance import About, provenance
from loadstone.data.settings import Settings
from loadstone.data.window import NO_PRICES, Window, last_day, why_unfitted, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.conditions import select
from loadstone.display.figures.base import Chart
from loadstone.display.figures.distributions import histogram
from loadstone.display.measures.own import factor_measures
from loadstone.errors import MissingDataError
from loadstone.options import several
from loadstone.research.estimates import estimate_arrays
from loadstone.research.index import wording
from loadstone.research.index.fits import Fits, q_values, universe_fits
from loadstone.research.index.forecast import beta_forecasts
from loadstone.stats import multiple_testing
from loadstone.stats.beta import blume_beta, vasicek
from loadstone.stats.least_squares import Floats
from loadstone.store.market_data import FUND_RETURNS, LARGE_MOVE, POSSIBLE_SPLIT, STALE_TRADING
from loadstone.version import __version__


class TableOptions(Settings):
    where: Annotated[Sequence[str], several("TEST")] = Field(
        default=(), description="Keep the rows that pass a test, such as beta<0.8 or sector=Energy."
    )


class Loadings(Answer, words=wording.loadings, main_table="stocks", is_table=True):
    stocks: pd.DataFrame
    excluded: pd.DataFrame
    n_stocks: int = on_request()
    """How many were modelled, before any test picked among them."""

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        betas = [name for name in self.stocks if f"{name}_t" in self.stocks]
        columns = ["name", *betas, "beta_capm", "beta_forecast", "alpha_annual", "alpha_t", "r2"]
        return {"stocks": self.stocks[columns], "excluded": self.excluded}

    def chart(self) -> Chart | None:
        return histogram("beta", self.stocks["beta"]) if len(self.stocks) else None


def table(dataset: Dataset, options: TableOptions) -> Loadings:
    """One row of loadings for each modelled stock, and the reason for each that is left out."""
    whole = loadings(dataset, options.settings)
    where = [each for given in options.where for each in given.split(";") if each.strip()]
    if not where:
        return whole
    about = whole.about | {"where": "; ".join(where)}
    return replace(whole, about=about, stocks=select(whole.stocks, where))


@remembered
def loadings(dataset: Dataset, settings: Settings) -> Loadings:
    """By default the refresh's own fit, which spares a command the loading of all the prices."""
    manifest, tables = dataset.manifest, dataset.snapshot.tables
    is_published = manifest.product_version == __version__ and settings.model in tables
    if not (is_published and settings == Settings()):
        return _fitted(dataset, settings)
    reasons, stocks = pd.Series(manifest.excluded, dtype="str"), tables[settings.model]
    return Loadings(
        about=provenance(dataset) | cast(About, manifest.details.fit),
        stocks=stocks,
        excluded=tables["securities"].loc[list(reasons.index), ["name"]].assign(reason=reasons),
        n_stocks=len(stocks),
    )


def _fitted(dataset: Dataset, settings: Settings) -> Loadings:
    window, members = window_of(dataset, settings), universe(dataset, settings)
    fits = universe_fits(dataset, settings)
    excluded = _excluded(dataset, members, why_unfitted(dataset, window, fits.model))
    if len(excluded) == len(members):
        example = f" ({excluded.index[0]}: {excluded['reason'].iloc[0]})" if len(members) else ""
        raise MissingDataError(
            f"No stock can be modelled from {window.start} to {window.end}{example}."
        )
    stocks = _rows(dataset, settings, members, fits)
    stocks["alpha_q"] = q_values(fits.luck, settings)
    stocks["beta_vasicek"] = vasicek(stocks["beta_capm"], stocks["beta_capm_se"])
    stocks["alpha_shrunk"] = multiple_testing.shrunk_alphas(
        stocks["alpha_annual"].to_numpy(), stocks["alpha_se"].to_numpy()
    )
    about = provenance(dataset, window) | {"universe": universe_kind(dataset, settings)}
    return Loadings(
        about=about,
        own_measures=factor_measures(settings.factor_model),
        stocks=stocks,
        excluded=excluded,
        n_stocks=len(stocks),
    )


def row_for(dataset: Dataset, settings: Settings, fits: Fits) -> pd.Series:
    """The row of one fitted ticker. Outside the universe it lacks what only that can give."""
    stocks, ticker = loadings(dataset, settings).stocks, fits.model.series[0]
    if ticker not in stocks.index:
        identity = labels(dataset, universe_month(dataset, settings)).loc[[ticker]]
        stocks = _rows(dataset, settings, identity.assign(joined=pd.NaT), fits)
    return stocks.loc[ticker]


def _rows(dataset: Dataset, settings: Settings, members: pd.DataFrame, fits: Fits) -> pd.DataFrame:
    """For those of the ``members`` that have estimates. The ``fits`` are in the same order."""
    window = window_of(dataset, settings)
    joined = members["joined"].where(members["joined"] > window.start.start_time)
    own, capm = (estimate_arrays(each, window.per_year) for each in (fits.model, fits.capm))
    forecasts = beta_forecasts(dataset, last_day(dataset, settings)).reindex(members.index)
    columns = {
        **{name: members[name] for name in ("name", "sector", "industry")},
        **{name: own[name] for name in ("n_obs", "alpha_annual", "alpha_se", "alpha_t", "alpha_p")},
        "alpha_q": np.nan,
        **own,
        **forecasts,
        "beta_capm": capm["beta"],
        "beta_capm_se": capm["beta_se"],
        "beta_blume": blume_beta(capm["beta"]),
        "beta_vasicek": np.nan,
        "alpha_capm": capm["alpha_annual"],
        "r2_capm": capm["r2"],
        "adj_r2_capm": capm["adj_r2"],
        "alpha_shrunk": np.nan,
        "joined": joined,
        "alpha_since_joining": _alpha_since_joining(window, fits.excess_returns, joined),
        "flag": _flags(dataset, window, members.index),
    }
    return pd.DataFrame(columns, members.index)[np.isfinite(own["r2"])].rename_axis("ticker")


def _excluded(dataset: Dataset, members: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    causes = dataset.manifest.details.unpriced
    told = [causes.get(ticker, why) if why == NO_PRICES else why for ticker, why in reasons.items()]
    table = {"name": members["name"].reindex(reasons.index).array, "reason": told}
    return pd.DataFrame(table, reasons.index.rename("ticker"), dtype="str")


def since_joining(returns: pd.DataFrame, joined: pd.Series) -> pd.DataFrame:
    """Without the months that began before each column's stock ``joined``, in the same order."""
    is_outside = months_of(returns.index).to_timestamp().to_numpy()[:, None] < joined.to_numpy()
    return pd.DataFrame(np.where(is_outside, np.nan, returns.to_numpy()), *returns.axes)


def _alpha_since_joining(window: Window, excess: pd.DataFrame, joined: pd.Series) -> Floats:
    alphas, is_joiner = np.full(len(joined), np.nan), joined.notna().to_numpy()
    fit = window.fit(since_joining(excess.loc[:, is_joiner], joined[is_joiner]))
    alphas[is_joiner] = fit.batch.coefficients[0] * window.per_year
    return alphas


def _flags(dataset: Dataset, window: Window, tickers: pd.Index) -> pd.Series:
    opening, closing, kinds = window.start.start_time, window.end.end_time, defaultdict(set)
    for ticker, kind, first, last in _flagged_events(dataset):
        if first <= closing and last >= opening:
            kinds[ticker].add(kind)
    from_fund = dataset.fund_returns(window.settings.sampling).reindex(window.months)
    for ticker in from_fund.columns[np.isfinite(from_fund.to_numpy()).any(axis=0)].tolist():
        kinds[ticker].add(FUND_RETURNS)
    flags = {ticker: ", ".join(sorted(own)) for ticker, own in kinds.items()}
    return pd.Series([flags.get(ticker) for ticker in tickers.tolist()], tickers, dtype="str")


@remembered
def _flagged_events(dataset: Dataset) -> list[tuple[str, str, pd.Timestamp, pd.Timestamp]]:
    """Each one's ticker, kind, first day and last day."""
    events = dataset.data.events
    own = events[events["kind"].isin([LARGE_MOVE, POSSIBLE_SPLIT, STALE_TRADING])]
    last_days = own["end"].fillna(own["date"])
    return list(zip(own["ticker"], own["kind"], own["date"], last_days, strict=True))
