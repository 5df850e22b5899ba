"""A portfolio's loadings, what drives them, and how they differ from a benchmark's."""

from dataclasses import fields
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from loadstone.data.caps import index_caps
from loadstone.data.dataset import Dataset
from loadstone.data.membership import universe
from loadstone.data.provenance import provenance
from loadstone.data.settings import Fit, Settings
from loadstone.data.window import Window, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.measures import amounts_in
from loadstone.errors import MissingDataError
from loadstone.options import Rule, month, text
from loadstone.readers.holdings import CASH, HoldingsLike, as_holdings
from loadstone.readers.options import HoldingsReading, ReadOptions
from loadstone.research.portfolio import wording
from loadstone.research.portfolio.attribution import attribute
from loadstone.research.portfolio.hedge import Hedge, HedgeOptions, size_hedge
from loadstone.research.portfolio.positions import Positions, resolve
from loadstone.research.portfolio.risk import PortfolioRisk, RiskOptions, portfolio_risk
from loadstone.stats.combination import combine, combined_excess
from loadstone.stats.least_squares import ALPHA
from loadstone.stats.linking import growth
from loadstone.stats.orthogonal import r2_shares
from loadstone.stats.regression import Regression


class PortfolioOptions(HoldingsReading, RiskOptions, HedgeOptions, Fit):
    holdings: Annotated[HoldingsLike | bytes, Rule("FILE", schema=None, takes_files=True)] = Field(
        kw_only=False,
        description="A broker's export or your own list; in Python also typed lines, a DataFrame, "
        "or weights or dollars by ticker.",
    )
    benchmark: Annotated[str | None, text("TICKER")] = Field(
        default=None, description="What to compare with; by default SPY."
    )
    start: Annotated[str | None, month()] = Field(
        default=None, description="The first month whose return is split by French's factors."
    )
    through: Annotated[str | None, month()] = Field(
        default=None, description="The last month whose return is split."
    )


class Portfolio(Answer, PortfolioRisk, Hedge, words=wording.portfolio, main_table="every_line"):
    """Results cover the modelled holdings plus cash. With weights alone, dollars are NaN."""

    currency: str
    total: float
    cash: float
    cash_weight: float
    modelled_share: float
    loadings: pd.Series
    beta_capm: float
    r2: float
    r2_shares: pd.Series
    benchmark: str | None
    """None if the data has no benchmark; `active_terms` is then empty."""
    return_start: str
    return_end: str
    total_return: float
    wiped_out: str | None
    """The month in which these weights lost everything, and where the return therefore stops."""
    return_split: pd.Series
    """The parts of `total_return`; `unpublished` is there only if some month has no factors."""
    cash_return_contribution: float
    holdings: pd.DataFrame
    """Each `_contribution` column sums to the portfolio's figure."""
    unmodelled: pd.DataFrame
    terms: pd.DataFrame
    active_terms: pd.DataFrame
    """The portfolio less the benchmark."""
    sector_weights: pd.DataFrame
    monthly_split: pd.DataFrame
    """Each month's return and its parts, not linked."""
    every_line: pd.DataFrame
    """The holdings with the unmodelled ones and cash, so that a CSV file drops none."""
    missing_months: pd.Series = on_request()
    """By holding: how many of the split's months it has no return for."""
    n_periods: int = on_request()

    def brief_figures(self) -> dict[str, Any]:
        shown = ["total", "cash", "modelled_share", "r2", "total_return", "return_split"]
        shown += [each.name for each in fields(PortfolioRisk)]
        figures = {name: value for name, value in self.figures().items() if name in shown}
        return {name: v for name, v in figures.items() if isinstance(v, pd.Series) or pd.notna(v)}

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        columns = ["name", "value", "weight", *self.loadings.index, "return_contribution"]
        tables = {"holdings": self.holdings[columns].dropna(axis=1, how="all")}
        hidden = ("holdings", "monthly_split", "every_line")
        return tables | {name: each for name, each in self.tables().items() if name not in hidden}


def portfolio(dataset: Dataset, options: PortfolioOptions) -> Portfolio:
    """The loadings, return, risk and hedge of what you own."""
    given, settings = as_holdings(options.holdings, ReadOptions.among(options)), options.settings
    positions, window = resolve(dataset, given, settings), window_of(dataset, settings)
    weights, names = positions.weights, settings.factor_model.loadings
    against = _benchmark(dataset, window, options.benchmark)
    tickers = weights.index.union([against] if against else [], sort=False)
    excess = window.excess(dataset.returns(settings.sampling), tickers)
    fit = window.fit(excess)
    terms = _terms(fit, weights, settings)
    active = terms.iloc[:0]
    if against:
        active = _terms(fit, weights.sub(pd.Series({against: 1.0}), fill_value=0), settings)
    beta_capm = window.fit_capm(excess[weights.index]).coefficients["beta"] @ weights
    shares = r2_shares(combined_excess(fit, weights, window.factors), window.factors)

    own = fit.coefficients.loc[weights.index, names]
    earned = attribute(dataset, positions, own, window, options.start, options.through)
    paths, by_month = earned.paths, earned.by_month
    table = pd.concat(
        [
            positions.holdings,
            fit.n_obs[weights.index],
            own,
            own.mul(weights, axis=0).add_suffix("_contribution"),
            earned.by_holding.rename("return_contribution"),
        ],
        axis=1,
    )
    risk, risk_remarks = portfolio_risk(dataset, weights, against, options)
    cash = pd.DataFrame(
        {"name": "Cash", "value": positions.cash, "weight": positions.cash_weight}, [CASH]
    )
    return Portfolio(
        **vars(size_hedge(dataset, positions, options)),
        **vars(risk),
        about=provenance(dataset, window),
        remarks={**positions.remarks, **risk_remarks, "understood": " ".join(given.understood)},
        own_measures=amounts_in(positions.currency),
        currency=positions.currency,
        total=positions.total,
        cash=positions.cash,
        cash_weight=positions.cash_weight,
        modelled_share=positions.modelled_share,
        loadings=terms.loc[names, "estimate"].rename(None).rename_axis(None),
        beta_capm=beta_capm,
        r2=shares.sum(skipna=False),
        r2_shares=shares,
        benchmark=against,
        return_start=str(paths.index[0]),
        return_end=str(paths.index[-1]),
        total_return=growth(by_month.sum(axis=1)).iloc[-1] - 1,
        wiped_out=earned.wiped_out and str(earned.wiped_out),
        return_split=paths.iloc[-1].rename(None),
        cash_return_contribution=earned.cash,
        holdings=table.rename_axis("ticker"),
        unmodelled=positions.unmodelled,
        terms=terms,
        active_terms=active,
        sector_weights=_sector_weights(dataset, positions, settings),
        monthly_split=by_month.add_suffix("_return").assign(total_return=by_month.sum(axis=1)),
        every_line=pd.concat([table, positions.unmodelled, cash]).rename_axis("ticker"),
        missing_months=earned.missing,
        n_periods=len(window.factors),
    )


def _benchmark(dataset: Dataset, window: Window, chosen: str | None) -> str | None:
    ticker = dataset.ticker(chosen) if chosen else dataset.data.benchmark
    returns = dataset.returns(window.settings.sampling)
    reasons = window.fit(window.excess(returns, [ticker])).reasons
    if len(reasons) and chosen:
        raise MissingDataError(f"{ticker} cannot be the benchmark: {reasons.iloc[0]}.")
    return None if len(reasons) else ticker


def _terms(fit: Regression, weights: pd.Series, settings: Settings) -> pd.DataFrame:
    table = combine(fit, weights)
    table.loc[ALPHA, ["estimate", "low", "high", "se"]] *= settings.sampling.per_year
    return table.rename(index={ALPHA: "alpha_annual"}).rename_axis("term")


def _sector_weights(dataset: Dataset, positions: Positions, settings: Settings) -> pd.DataFrame:
    """Against the index's caps at the time, where the data has them. Funds count as such."""
    own = positions.holdings.groupby("sector")["weight"].sum()
    if positions.cash_weight:
        own["Cash"] = positions.cash_weight
    table, caps = own.to_frame(), index_caps(dataset)
    if caps is not None:
        if settings.end_month:
            caps = caps[caps["date"] <= settings.end_month.end_time]
        recent = caps[caps["date"] > caps["date"].max() - pd.DateOffset(years=1)]
        latest = recent.sort_values("date").groupby("ticker")["market_cap"].last()
        by_sector = latest.groupby(universe(dataset, settings)["sector"]).sum()
        if by_sector.sum() > 0:
            table = pd.DataFrame({"weight": own, "index_weight": by_sector / by_sector.sum()})
            table = table.fillna(0).assign(active_weight=lambda t: t["weight"] - t["index_weight"])
    return table.sort_values("weight", ascending=False, kind="stable").rename_axis("sector")
