"""The company and its peers: who they are, their betas, and those betas without debt or cash."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from loadstone.data.capital import capital_on, companies_of
from loadstone.data.dataset import Dataset
from loadstone.data.membership import held_on
from loadstone.data.settings import Settings
from loadstone.errors import InvalidInputError
from loadstone.stats.leverage import unlevering
from loadstone.stats.regression import Regression
from loadstone.store.market_data import UNCLASSIFIED

MOST_PEERS = 50
AMOUNTS = {"debt": "debt", "cash": "cash", "equity": "market value"}
LENDER = "a bank or insurer"
_LENDERS = (
    r"(?i)bank|thrift|insurance(?! brokers)|(?:consumer|mortgage|specialized) finance"
    r"|multi-sector holdings|diversified (?:capital|financial)"
)
# Sums that differ by more than this are surely not in one unit.
_OUT_OF_SCALE = 1e5


def peers_of(dataset: Dataset, ticker: str, typed: Sequence[str], day: pd.Timestamp) -> pd.Index:
    """One share class of each other company: those typed, or that day's in the sub-industry."""
    industries, companies = dataset.data.securities["industry"], companies_of(dataset)
    named = [each for given in typed for each in str(given).replace(";", ",").split(",")]
    if len(named := [each for each in named if each.strip()]) > MOST_PEERS:
        raise InvalidInputError(f"Name at most {MOST_PEERS} peers, not {len(named):,}.")
    if named:
        chosen = pd.Index([dataset.ticker(each) for each in named])
    else:
        held = held_on(dataset, Settings(), pd.DatetimeIndex([day])).iloc[0]
        is_alike = (industries == industries[ticker]) & (industries != UNCLASSIFIED)
        chosen = industries.index[is_alike].intersection(held.index[held]).sort_values()
    own = companies[chosen]
    return chosen[~own.duplicated() & (own != companies[ticker])].rename("ticker")


def described(
    dataset: Dataset,
    fit: Regression,
    day: pd.Timestamp,
    typed: Mapping[str, Mapping[str, float]],
    tax: float,
) -> pd.DataFrame:
    """A row for each series of the fit, of which the first is the company."""
    tickers = fit.series.rename("ticker")
    known, capital = dataset.data.securities.loc[tickers], capital_on(dataset, tickers, day)
    capital = _with_typed(dataset, capital, typed)
    # With no sub-industry to say otherwise, a financial company may well be a bank.
    is_lender = known["industry"].str.contains(_LENDERS) | (
        (known["industry"] == UNCLASSIFIED) & known["sector"].str.match("(?i)financ")
    )
    debt, cash, equity = (capital[name].to_numpy() for name in AMOUNTS)
    divisor = np.where(is_lender, np.nan, unlevering(debt, cash, equity, tax))
    beta, error = fit.coefficients.iloc[:, 1], fit.std_errors.iloc[:, 1]
    lacking = capital[list(AMOUNTS)].rename(columns=AMOUNTS).isna()
    why = [
        fit.reasons.get(ticker)
        or (LENDER if is_lender[ticker] else "")
        or (f"no {' or '.join(lacking.columns[lacks])}" if lacks.any() else "")
        or ("its cash is worth more than the firm" if np.isnan(divisor[row]) else None)
        for row, (ticker, lacks) in enumerate(zip(tickers, lacking.to_numpy(), strict=True))
    ]
    columns = {
        "name": known["name"],
        "n_obs": fit.n_obs,
        "beta_raw": beta,
        "beta_se": error,
        "r2": fit.r2,
        **{name: capital[name] for name in ("period_end", *AMOUNTS)},
        "debt_ratio": debt / equity,
        "is_lender": is_lender,
        "beta_unlevered": beta / divisor,
        "beta_unlevered_se": error / divisor,
        "not_unlevered": pd.Series(why, tickers, dtype="str"),
    }
    return pd.DataFrame(columns, tickers)


def _with_typed(
    dataset: Dataset, capital: pd.DataFrame, typed: Mapping[str, Mapping[str, float]]
) -> pd.DataFrame:
    amounts = list(AMOUNTS)
    capital[amounts] = capital[amounts].where(capital[amounts] >= 0)
    changed = set()
    for name, by_symbol in typed.items():
        for symbol, amount in by_symbol.items():
            ticker = dataset.ticker(symbol) if symbol else capital.index[0]
            if ticker not in capital.index:
                raise InvalidInputError(
                    f"{ticker} is given a {AMOUNTS[name]} figure, but is not among the peers."
                )
            capital.loc[ticker, name] = amount
            changed.add(ticker)
    for ticker in sorted(changed):
        sums = capital.loc[ticker, amounts]
        if sums["equity"] == 0:
            raise InvalidInputError(f"{ticker}'s market value must be above zero.")
        if sums.max() > _OUT_OF_SCALE * sums[sums > 0].min():
            raise InvalidInputError(
                f"{ticker}'s debt, cash and market value are too far apart to be all in dollars: "
                "write millions as 450m and billions as 45bn, or next to nothing as 0."
            )
    return capital


def shared_noise(fit: Regression) -> float:
    """The mean correlation of the peers' residuals, which their betas' errors share."""
    matrix = fit.residuals.iloc[:, 1:].corr(min_periods=fit.min_obs).to_numpy()
    pairs = matrix[np.triu(np.isfinite(matrix), 1)]
    return max(float(pairs.mean()), 0.0) if len(pairs) else 0.0
