"""A cost of equity by CAPM, from the company's own beta and from its peers'."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import provenance
from loadstone.data.window import last_day
from loadstone.data.yields import ten_year_yield
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.measures import named
from loadstone.display.measures.measure import SMALL_PERCENT
from loadstone.display.report import Report, Tile
from loadstone.display.sheets import Sheet
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.research.stock.conventions import CONVENTIONS, Convention
from loadstone.research.valuation import exhibit, sheets, wording
from loadstone.research.valuation.companies import AMOUNTS, described, peers_of, shared_noise
from loadstone.research.valuation.options import BASES, CostOptions
from loadstone.stats.beta import blume_beta
from loadstone.stats.leverage import NORMAL_95, levering, median_error
from loadstone.stats.regression import Regression, regress
from loadstone.store.calendar import price_frequency

_TAX_CUT = pd.Timestamp("2018-01-01")
_LONG_WEEKEND = pd.Timedelta(days=4)


class CostOfEquity(Answer, words=wording.cost_of_equity):
    ticker: str
    valuation_date: str
    convention: str
    beta_raw: float
    beta_se: float
    r2: float
    n_obs: int
    beta_adjusted: float
    beta_unlevered: float
    beta_unlevered_peers: float
    debt_ratio: float
    beta_relevered: float
    risk_free: float
    premium: float
    tax: float
    basis: str
    beta_used: float
    cost_of_equity: float
    cost_of_equity_low: float
    cost_of_equity_high: float
    costs: pd.DataFrame
    """By `basis`: each beta that the data can give, and the cost that follows from it."""
    company: pd.DataFrame
    """One row, in the columns of `peers`."""
    peers: pd.DataFrame
    period_returns: pd.DataFrame = on_request()
    """The benchmark's, the company's and each peer's."""
    given: CostOptions = on_request()
    industry: str = on_request()
    yield_date: str = on_request()
    shared_noise: float = on_request()

    def brief_figures(self) -> dict[str, Any]:
        names = ("beta_raw", "beta_se", "r2", "debt_ratio", "risk_free", "premium", "tax")
        return {name: value for name in names if pd.notna(value := getattr(self, name))}

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {"costs": exhibit.brief_costs(self), "companies": exhibit.brief_companies(self)}

    def chart(self) -> Chart:
        return exhibit.regression_chart(self)

    def tiles(self) -> list[Tile]:
        return exhibit.tiles(self)

    def report(self) -> Report:
        return exhibit.report(self)

    def sheets(self) -> list[Sheet]:
        return sheets.sheets(self)


def cost_of_equity(dataset: Dataset, options: CostOptions) -> CostOfEquity:
    """A company's cost of equity, from its own beta and from its peers' without their debt."""
    ticker, day = dataset.ticker(options.ticker), _valuation_date(dataset, options)
    is_monthly = not dataset.has_daily_prices and price_frequency(dataset.data.prices) == "monthly"
    is_monthly |= ticker in dataset.monthly_only
    convention = options.convention or ("monthly" if is_monthly else "weekly")
    tickers = [ticker, *peers_of(dataset, ticker, options.peers, day)]
    returns, fit = _fitted(dataset, CONVENTIONS[convention], tickers, day)
    # Their rules have made numbers of the options, however they were typed.
    given: dict[str, Any] = dict(options)
    tax = (0.35 if day < _TAX_CUT else 0.21) if options.tax is None else given["tax"]
    risk_free, yield_date = (
        ten_year_yield(dataset, day) if options.risk_free is None else (given["risk_free"], "")
    )
    rows = described(dataset, fit, day, {name: given[name] or {} for name in AMOUNTS}, tax)
    own, peers, correlation = rows.iloc[0], rows.iloc[1:], shared_noise(fit)
    ratio = own["debt_ratio"] if options.debt_ratio is None else given["debt_ratio"]
    relevering = np.nan if own["is_lender"] else levering(ratio, tax)

    raw = own["beta_raw"] + np.array([0, -1, 1]) * fit.margins().iloc[0, 1]
    unlevered = _median(peers["beta_unlevered"], peers["beta_unlevered_se"], correlation)
    betas = {
        "raw": raw,
        "adjusted": blume_beta(raw),
        "peers": _median(peers["beta_raw"], peers["beta_se"], correlation),
        "relevered": unlevered * relevering,
    }
    costs = pd.DataFrame.from_dict(betas, "index", columns=["beta", "beta_low", "beta_high"])
    costs = costs.dropna().rename_axis("basis")
    for ending in ("", "_low", "_high"):
        costs[f"cost_of_equity{ending}"] = risk_free + given["premium"] * costs[f"beta{ending}"]
    is_sound = bool(options.peers) or peers["beta_unlevered"].count() >= wording.FEWEST_PEERS
    basis = options.basis or (
        "relevered" if "relevered" in costs.index and is_sound else "adjusted"
    )
    if basis not in costs.index:
        raise MissingDataError(
            f"{BASES[basis]} cannot be given for {ticker}. {wording.why_levered(own, peers, ratio)}"
        )
    first, last = (str(each)[:10] for each in returns.index[[0, -1]])
    return CostOfEquity(
        about=provenance(dataset)
        | {"start": first, "end": last, "frequency": convention}
        | {"valuation_date": f"{day:%Y-%m-%d}"},
        own_measures=named(returns.columns, SMALL_PERCENT) | exhibit.OWN_MEASURES,
        ticker=ticker,
        valuation_date=f"{day:%Y-%m-%d}",
        convention=convention,
        **own[["beta_raw", "beta_se", "r2", "beta_unlevered"]],
        n_obs=int(own["n_obs"]),
        beta_adjusted=betas["adjusted"][0],
        beta_unlevered_peers=unlevered[0],
        debt_ratio=ratio,
        beta_relevered=betas["relevered"][0],
        risk_free=risk_free,
        premium=given["premium"],
        tax=tax,
        basis=basis,
        beta_used=costs.at[basis, "beta"],
        **costs.loc[basis, "cost_of_equity":],
        costs=costs,
        company=rows.iloc[:1],
        peers=peers,
        period_returns=returns,
        given=options,
        industry=dataset.data.securities.at[ticker, "industry"],
        yield_date=yield_date,
        shared_noise=correlation,
    )


def _valuation_date(dataset: Dataset, options: CostOptions) -> pd.Timestamp:
    if options.date is None:
        close, month = last_day(dataset, options.settings), options.end_month
        is_over = month is not None and month in dataset.monthly_returns.index
        return month.end_time.normalize() if month and is_over else close
    first, last = dataset.data.prices.index[[0, -1]]
    if not f"{first:%Y-%m-%d}" <= options.date <= f"{last + _LONG_WEEKEND:%Y-%m-%d}":
        raise InvalidInputError(
            f"The valuation date must be from {first:%Y-%m-%d} to {last:%Y-%m-%d}, "
            f"the days that have prices, not {options.date}."
        )
    return pd.Timestamp(options.date)


def _fitted(
    dataset: Dataset, convention: Convention, tickers: list[str], day: pd.Timestamp
) -> tuple[pd.DataFrame, Regression]:
    benchmark, sampling = dataset.data.benchmark, convention.sampling
    returns = convention.returns(dataset, list(dict.fromkeys([benchmark, *tickers])), day)
    returns = returns.dropna(subset=benchmark).rename_axis(columns=None)
    if len(returns) < convention.min_obs:
        raise MissingDataError(
            f"This beta needs {convention.min_obs} {sampling.period}s of {benchmark}'s returns up "
            f"to {day:%Y-%m-%d}, and this data has {len(returns)}."
        )
    fit = regress(returns[tickers], returns[benchmark].rename("beta"), min_obs=convention.min_obs)
    if reason := fit.reasons.get(tickers[0]):
        raise MissingDataError(
            f"{tickers[0]} has no {sampling.name} beta on {day:%Y-%m-%d}: {reason}."
        )
    return returns, fit


def _median(betas: pd.Series, errors: pd.Series, correlation: float) -> np.ndarray:
    """With the two ends of its 95% interval."""
    if not betas.count():
        return np.full(3, np.nan)
    error = median_error(betas.dropna().to_numpy(), errors.dropna().to_numpy(), correlation)
    return betas.median() + np.array([0, -1, 1]) * NORMAL_95 * error
