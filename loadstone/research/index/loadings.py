"""One row of estimates for every stock in the universe, and a reason for each that has none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, cast

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.factors import FACTOR_LABELS
from loadstone.data.membership import labels, universe, universe_kind, universe_month
from loadstone.data.provenance import About, provenance
from loadstone.data.settings import Settings
from loadstone.data.window import NO_PRICES, Window, last_day, why_unfitted, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.conditions import select
from loadstone.display.figures.base import Chart
from loadstone.display.figures.distributions import histogram
from loadstone.errors import MissingDataError
from loadstone.options import several
from loadstone.research.estimates import estimate_columns
from loadstone.research.index import wording
from loadstone.research.index.fits import excess_returns, q_values, universe_luck
from loadstone.research.index.forecast import beta_forecasts
from loadstone.stats import multiple_testing
from loadstone.stats.beta import blume_beta, vasicek
from loadstone.stats.regression import Regression
from loadstone.store.market_data import FUND_RETURNS, LARGE_MOVE, STALE_TRADING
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
        betas = [name for name in self.stocks if name in FACTOR_LABELS]
        columns = ["name", *betas, "beta_capm", "beta_forecast", "alpha_annual", "alpha_t", "r2"]
        return {"stocks": self.stocks[columns], "excluded": self.excluded}

    def chart(self) -> Chart | None:
        return histogram("beta", self.stocks["beta"]) if len(self.stocks) else None


def table(dataset: Dataset, options: TableOptions) -> Loadings:
    """One row of loadings for each modelled stock, and the reason for each that is left out."""
    whole = loadings(dataset, options.settings)
    if not (
        where := [each for given in options.where for each in given.split(";") if each.strip()]
    ):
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
    members = members.assign(
        joined=members["joined"].where(members["joined"] > window.start.start_time)
    )
    excess, luck = excess_returns(dataset, settings), universe_luck(dataset, settings)
    fit = luck.fit
    excluded = _excluded(dataset, members, why_unfitted(dataset, window, fit))
    if len(excluded) == len(members):
        example = f" ({excluded.index[0]}: {excluded['reason'].iloc[0]})" if len(members) else ""
        raise MissingDataError(
            f"No stock can be modelled from {window.start} to {window.end}{example}."
        )
    stocks = _rows(dataset, settings, members, excess, fit)
    stocks["alpha_q"] = q_values(luck, settings)
    stocks["beta_vasicek"] = vasicek(stocks["beta_capm"], stocks["beta_capm_se"])
    stocks["alpha_shrunk"] = multiple_testing.shrunk_alphas(
        stocks["alpha_annual"], stocks["alpha_se"]
    )
    about = provenance(dataset, window) | {"universe": universe_kind(dataset, settings)}
    return Loadings(about=about, stocks=stocks, excluded=excluded, n_stocks=len(stocks))


def row_for(dataset: Dataset, settings: Settings, ticker: str) -> pd.Series:
    """A ticker's row. Outside the universe it lacks what only the cross-section can give."""
    stocks, window = loadings(dataset, settings).stocks, window_of(dataset, settings)
    if ticker not in stocks.index:
        identity = labels(dataset, universe_month(dataset, settings)).loc[[ticker]]
        excess = window.excess(dataset.returns(settings.sampling), [ticker])
        stocks = _rows(
            dataset, settings, identity.assign(joined=pd.NaT), excess, window.fit(excess)
        )
    return stocks.loc[ticker]


def _rows(
    dataset: Dataset,
    settings: Settings,
    members: pd.DataFrame,
    excess: pd.DataFrame,
    fit: Regression,
) -> pd.DataFrame:
    window, modelled = window_of(dataset, settings), np.isfinite(fit.batch.r2)
    members, excess = members[modelled], excess.loc[:, modelled]
    own = estimate_columns(fit, window.per_year)[modelled]
    own.insert(own.columns.get_loc("alpha_p") + 1, "alpha_q", np.nan)
    capm = estimate_columns(window.fit_capm(excess), window.per_year)
    forecasts = beta_forecasts(dataset, last_day(dataset, settings))
    beside = {
        **forecasts.reindex(own.index),
        "beta_capm": capm["beta"],
        "beta_capm_se": capm["beta_se"],
        "beta_blume": blume_beta(capm["beta"]),
        "beta_vasicek": np.nan,
        "alpha_capm": capm["alpha_annual"],
        "r2_capm": capm["r2"],
        "adj_r2_capm": capm["adj_r2"],
        "alpha_shrunk": np.nan,
        "joined": members["joined"],
        "alpha_since_joining": _alpha_since_joining(window, excess, members["joined"]),
        "flag": _flags(dataset, window).reindex(own.index),
    }
    rows = pd.concat([members.drop(columns="joined"), own, pd.DataFrame(beside)], axis=1)
    return rows.rename_axis("ticker")


def _excluded(dataset: Dataset, members: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    causes = pd.Series(dataset.manifest.details.unpriced, reasons.index, dtype="str")
    reasons = causes.where(reasons == NO_PRICES).fillna(reasons)
    table = {"name": members["name"][reasons.index], "reason": reasons}
    return pd.DataFrame(table).rename_axis("ticker")


def since_joining(window: Window, excess: pd.DataFrame, joined: pd.Series) -> pd.DataFrame:
    """Returns with the months that began before each stock joined taken out."""
    first_days = window.period_months.to_timestamp().to_numpy()[:, None]
    is_outside = first_days < joined.reindex(excess.columns).to_numpy()
    return pd.DataFrame(np.where(is_outside, np.nan, excess), *excess.axes)


def _alpha_since_joining(window: Window, excess: pd.DataFrame, joined: pd.Series) -> pd.Series:
    fit = window.fit(since_joining(window, excess.loc[:, joined.notna()], joined))
    return (fit.coefficients["alpha"] * window.per_year).reindex(excess.columns)


def events_inside(dataset: Dataset, window: Window) -> pd.DataFrame:
    events = dataset.data.events
    last_days = events["end"].fillna(events["date"])
    return events[(events["date"] <= window.end.end_time) & (last_days >= window.start.start_time)]


def _flags(dataset: Dataset, window: Window) -> pd.Series:
    events, kinds = events_inside(dataset, window), defaultdict(set)
    for ticker, kind in zip(events["ticker"].tolist(), events["kind"].tolist(), strict=True):
        if kind in (LARGE_MOVE, STALE_TRADING):
            kinds[ticker].add(kind)
    from_fund = dataset.fund_returns(window.settings.sampling).reindex(window.months).notna().any()
    for ticker in from_fund.index[from_fund]:
        kinds[ticker].add(FUND_RETURNS)
    return pd.Series({ticker: ", ".join(sorted(own)) for ticker, own in kinds.items()}, dtype="str")
