"""A seeded, fictional market whose loadings, alphas, listings and removals are known."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from loadstone.store.calendar import sessions
from loadstone.store.market_data import FORMER, FUND, MEMBER, MarketData

LAST_DAY = pd.Timestamp("2026-06-30")

# Each sector's sub-industries, and its typical beta and value loading.
_SECTORS = {
    "Communication Services": (("Media", "Telecoms"), 1.0, -0.1),
    "Consumer Discretionary": (("Carmakers", "Hotels", "Retailers"), 1.2, 0.1),
    "Consumer Staples": (("Beverages", "Packaged Foods"), 0.6, 0.1),
    "Energy": (("Oil Producers", "Oil Services"), 1.0, 0.9),
    "Financials": (("Asset Managers", "Insurers", "Regional Banks"), 1.05, 0.7),
    "Health Care": (("Biotechnology", "Medical Devices", "Pharmaceuticals"), 0.8, -0.1),
    "Industrials": (("Aerospace", "Machinery", "Railways"), 1.1, 0.3),
    "Information Technology": (("Hardware", "Semiconductors", "Software"), 1.3, -0.3),
    "Materials": (("Chemicals", "Metals"), 1.05, 0.4),
    "Real Estate": (("Office REITs", "Residential REITs"), 0.95, 0.2),
    "Utilities": (("Electric Utilities", "Water Utilities"), 0.55, 0.2),
}
# Annual mean and volatility.
_FACTORS = {
    "mkt": (0.08, 0.17),
    "smb": (0.01, 0.09),
    "hml": (0.02, 0.11),
    "wml": (0.04, 0.13),
    "rmw": (0.03, 0.07),
    "cma": (0.02, 0.06),
}
_ALPHA_SHARE, _ALPHA_SIZE = 0.01, 0.6
_TURNOVER = 0.15
_FUND_FEE = 0.001
_RISK_FREE_DAILY = 0.02 / 252


@dataclass(frozen=True, eq=False)
class Simulation:
    data: MarketData
    truth: pd.DataFrame
    """By ticker: the `alpha_annual`, `beta`, `smb`, `hml` and `wml` that made the returns."""


def simulate(n_stocks: int = 500, years: int = 12, seed: int = 0) -> Simulation:
    """Members, former members, and funds: the benchmark SIMX, SIMEW and one per sector."""
    random = np.random.default_rng(seed)
    days = sessions(LAST_DAY - pd.DateOffset(years=years), LAST_DAY)
    n_former = int(n_stocks * _TURNOVER)
    stocks = _stocks(random, n_stocks, n_former)
    truth = _true_loadings(random, stocks)
    factors = _daily_factors(random, days)
    returns = _returns(random, stocks, truth, factors)

    # Each former member left on the day that one of today's joined.
    swap_days = days[random.integers(len(days) // 10, len(days) - 30, n_former)]
    membership = stocks[["name", "sector"]].assign(start=days[0], end=pd.NaT).reset_index()
    membership["end"] = membership["end"].astype(days.dtype)
    membership.loc[n_stocks - n_former : n_stocks - 1, "start"] = swap_days
    membership.loc[n_stocks:, "end"] = swap_days
    prices = (1 + returns).cumprod() * random.uniform(20, 200, len(stocks))
    for position in range(0, n_former, 3):
        prices.iloc[
            days < swap_days[position] - pd.Timedelta(days=30), n_stocks - n_former + position
        ] = np.nan
        prices.iloc[days > swap_days[position], n_stocks + position] = np.nan

    caps = prices * random.lognormal(19, 1, len(stocks)) * np.exp(-2 * truth["smb"])
    funds, fund_prices = _funds(stocks, membership, returns, caps)
    data = MarketData(
        securities=pd.concat([stocks, funds]).assign(company=lambda table: table.index),
        prices=pd.concat([prices, fund_prices], axis=1).rename_axis(columns=None),
        factors_monthly=_monthly_factors(factors),
        factors_daily=factors,
        membership=membership[["ticker", "name", "start", "end", "sector"]],
        market_caps=_long(caps.groupby(days.to_period("M")).tail(1), "date", "market_cap"),
        book_equity=_balance_sheets(caps.groupby(days.year).tail(1).iloc[:-1], truth),
        funds=funds[["name"]].assign(expense_ratio=_FUND_FEE, holds="us", for_clones=True),
        macro=_macro(random, days),
        benchmark="SIMX",
    )
    return Simulation(data, truth)


def _stocks(random: np.random.Generator, n_members: int, n_former: int) -> pd.DataFrame:
    count = n_members + n_former
    # A digit keeps these apart from every real ticker.
    tickers = [f"{ascii_uppercase[number % 26]}X{number // 26 + 1}" for number in range(count)]
    sectors = [list(_SECTORS)[number % len(_SECTORS)] for number in range(count)]
    industries = [str(random.choice(_SECTORS[sector][0])) for sector in sectors]
    return pd.DataFrame(
        {
            "name": [f"Fictional {kind} {t}" for kind, t in zip(industries, tickers, strict=True)],
            "sector": sectors,
            "industry": industries,
            "role": [MEMBER] * n_members + [FORMER] * n_former,
        },
        index=pd.Index(tickers, name="ticker"),
    )


def _true_loadings(random: np.random.Generator, stocks: pd.DataFrame) -> pd.DataFrame:
    count = len(stocks)
    typical = np.array([_SECTORS[sector][1:] for sector in stocks["sector"]])
    gifted = random.random(count) < _ALPHA_SHARE
    return pd.DataFrame(
        {
            "alpha_annual": gifted * random.choice([-_ALPHA_SIZE / 2, _ALPHA_SIZE], count),
            "beta": random.normal(typical[:, 0], 0.22),
            "smb": random.normal(0.05, 0.3, count),
            "hml": random.normal(typical[:, 1], 0.25),
            "wml": random.normal(-0.05, 0.18, count),
        },
        index=stocks.index,
    )


def _daily_factors(random: np.random.Generator, days: pd.DatetimeIndex) -> pd.DataFrame:
    means, volatilities = np.array(list(_FACTORS.values())).T
    # Calm and stormy spells, so that risk models have something to forecast.
    storm = pd.Series(random.standard_normal(len(days))).ewm(halflife=40, adjust=False).mean()
    scale = np.exp(0.3 * (storm / storm.std()).clip(-3, 3).to_numpy() - 0.09)[:, None]
    shocks = random.standard_normal((len(days), len(_FACTORS))) * scale
    factors = pd.DataFrame(means / 252 + shocks * volatilities / 252**0.5, days, list(_FACTORS))
    return factors.assign(smb5=factors["smb"] + 0.1 * factors["rmw"], rf=_RISK_FREE_DAILY)


def _monthly_factors(daily: pd.DataFrame) -> pd.DataFrame:
    total = daily.assign(mkt=daily["mkt"] + daily["rf"])
    monthly = (1 + total).groupby(daily.index.to_period("M").rename("month")).prod() - 1
    # The first month is partial, and French publishes late.
    return monthly.assign(mkt=monthly["mkt"] - monthly["rf"]).iloc[1:-1]


def _returns(
    random: np.random.Generator, stocks: pd.DataFrame, truth: pd.DataFrame, factors: pd.DataFrame
) -> pd.DataFrame:
    n_days, n_stocks = len(factors), len(stocks)
    returns = random.standard_t(6, (n_days, n_stocks))
    returns *= random.uniform(0.12, 0.3, n_stocks) / (252 * 1.5) ** 0.5
    sector = pd.factorize(stocks["sector"])[0]
    returns += random.normal(0, 0.08 / 252**0.5, (n_days, len(_SECTORS)))[:, sector]
    loadings = truth[["beta", "smb", "hml", "wml"]].to_numpy()
    returns += factors[["mkt", "smb", "hml", "wml"]].to_numpy() @ loadings.T
    returns += truth["alpha_annual"].to_numpy() / 252 + _RISK_FREE_DAILY
    return pd.DataFrame(returns.clip(-0.45, 0.45), factors.index, stocks.index, copy=False)


def _funds(
    stocks: pd.DataFrame, membership: pd.DataFrame, returns: pd.DataFrame, caps: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    days = returns.index.to_numpy()[:, None]
    held = (days >= membership["start"].to_numpy()) & ~(days >= membership["end"].to_numpy())
    by_cap = np.nan_to_num(caps.shift().bfill(limit=1).to_numpy()) * held
    weights = {
        ("SIMX", "Fictional Index Fund"): (by_cap, slice(None)),
        ("SIMEW", "Fictional Equal Weight Fund"): (held, slice(None)),
    }
    for number, sector in enumerate(stocks["sector"].unique(), start=1):
        in_sector = (stocks["sector"] == sector).to_numpy()
        weights[f"SIMS{number}", f"Fictional {sector} Fund"] = (by_cap, in_sector)
    prices = {}
    for (ticker, _), (weight, among) in weights.items():
        gains = np.einsum("tn,tn->t", weight[:, among], returns.to_numpy()[:, among])
        prices[ticker] = 100 * np.cumprod(1 + gains / np.maximum(weight[:, among].sum(axis=1), 1))
    funds = pd.DataFrame(
        {"name": [name for _, name in weights], "sector": "Fund", "industry": "Fund", "role": FUND},
        index=pd.Index(list(prices), name="ticker"),
    )
    return funds, pd.DataFrame(prices, returns.index)


def _balance_sheets(caps: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Value stocks have more book equity and debt for their price, and growth stocks more cash."""
    book = _long(caps * 0.35 * np.exp(truth["hml"]), "period_end", "book_equity")
    tilt = np.exp(book["ticker"].map(truth["hml"]))
    return book.assign(
        debt=0.6 * book["book_equity"] * tilt, cash=book["book_equity"] / 7 / tilt**3
    )


def _long(table: pd.DataFrame, date_name: str, value_name: str) -> pd.DataFrame:
    return table.rename_axis(date_name).stack().dropna().rename(value_name).reset_index()


def _macro(random: np.random.Generator, days: pd.DatetimeIndex) -> pd.DataFrame:
    months = pd.date_range(days[0] - pd.DateOffset(years=10), days[-1], freq="MS", name="date")

    def walk(drift: float, volatility: float) -> np.ndarray:
        return np.cumsum(random.normal(drift, volatility, len(months)))

    ten_year = 4 * np.exp(walk(0, 0.04))
    top_grade = ten_year + 1
    return pd.DataFrame(
        {
            "INDPRO": 90 * np.exp(walk(0.001, 0.006)),
            "CPIAUCSL": 200 * np.exp(walk(0.002, 0.002)),
            "GS10": ten_year,
            "GS2": ten_year * 0.8 * np.exp(walk(0, 0.02)),
            "AAA": top_grade,
            "BAA": top_grade + np.exp(walk(0, 0.05)),
            "MCOILWTICO": 60 * np.exp(walk(0, 0.06)),
        },
        index=months,
    )
