"""From holdings as written to weights, with a reason for each holding that has none."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, unknown_ticker_remedy
from loadstone.data.membership import labels, universe_month
from loadstone.data.settings import Settings
from loadstone.data.symbols import is_called, other_companies, successor
from loadstone.data.window import NO_PRICES, last_day, why_unfitted, window_of
from loadstone.display.measures import show
from loadstone.errors import MissingDataError
from loadstone.phrases import first_few
from loadstone.readers.holdings.model import SHARES, Holding, Holdings, is_ticker
from loadstone.research.portfolio.capital import LEAST_WITHOUT_CASH, capital_of
from loadstone.store.market_data import FORMER, MEMBER

_RECENT_PRICE = pd.Timedelta(days=10)
_ROUNDING = 1e-9
_MOST_NAMED, _MOST_TYPED = 3, 100


@dataclass(frozen=True, eq=False)
class Positions:
    """Every weight is a share of the capital. With weights alone, every amount is NaN."""

    holdings: pd.DataFrame
    """The modelled ones, by ticker: `name`, `sector`, `value` and `weight`."""
    unmodelled: pd.DataFrame
    """By ticker, or by name where there is none: `name`, `value`, `weight` and `reason`."""
    capital: float
    total: float
    """The net value of what was listed."""
    cash: float
    """What the holdings leave of the capital."""
    cash_weight: float
    currency: str
    modelled_share: float
    remarks: dict[str, str]

    @property
    def weights(self) -> pd.Series:
        return self.holdings["weight"]


def resolve(
    dataset: Dataset, given: Holdings, settings: Settings, capital: float | None = None
) -> Positions:
    table, cash, remarks = _amounts(dataset, given, last_day(dataset, settings))
    meant = _meant(dataset, table)
    table["reason"] = _reasons(dataset, table, settings, meant)
    if meant:
        guesses = (f"{' or '.join(tickers)} for {typed}" for typed, tickers in meant.items())
        remarks["near_matches"] = f"Did you mean {first_few(guesses, _MOST_NAMED)}?"
    is_modelled = table["reason"].isna()
    modelled = table[is_modelled].groupby(level=0, sort=False)["value"].sum()
    left_out = table.loc[~is_modelled, ["name", "value", "reason"]]
    if not modelled.any():
        example = f"{left_out.index[0]}: {left_out['reason'].iloc[0]}." if len(left_out) else ""
        why = remarks.get("near_matches", example)
        raise MissingDataError(f"There is no holding to model. {why}".strip())

    total = modelled.sum() + left_out["value"].sum() + cash
    if given.is_weights:
        base, to_money = 100.0, (capital or np.nan) / 100
    else:
        gross = modelled.abs().sum() + left_out["value"].abs().sum()
        base, remarks["capital"] = capital_of(given, total, gross, capital)
        cash, to_money = cash + (base - total), 1.0
    identity = labels(dataset, universe_month(dataset, settings))[["name", "sector"]]
    listed = identity.loc[modelled.index].assign(value=modelled * to_money, weight=modelled / base)
    left_out.insert(2, "weight", left_out["value"] / base)
    covered = max(base - left_out["value"].sum(), LEAST_WITHOUT_CASH * modelled.abs().sum())
    return Positions(
        holdings=listed.sort_values("weight", key=abs, ascending=False, kind="stable"),
        unmodelled=left_out.assign(value=left_out["value"] * to_money),
        capital=base * to_money,
        total=total * to_money,
        cash=cash * to_money,
        cash_weight=cash / base,
        currency=given.currency,
        modelled_share=covered / (covered + left_out["value"].abs().sum()),
        remarks={"warnings": " ".join(given.warnings), **remarks},
    )


def last_prices(dataset: Dataset, tickers: pd.Index, day: pd.Timestamp) -> pd.Series:
    """NaN for a ticker that has stopped trading. The latest adjusted close is the real one."""
    recent = dataset.data.prices.loc[day - _RECENT_PRICE : day].reindex(columns=tickers.unique())
    return recent.ffill().iloc[-1].reindex(tickers)


def _amounts(
    dataset: Dataset, given: Holdings, day: pd.Timestamp
) -> tuple[pd.DataFrame, float, dict[str, str]]:
    """Everything but cash in one unit, dollars or percent; then the cash, and remarks."""
    held = [each for each in given.positions if not each.is_cash]
    cash = sum(each.value or 0.0 for each in given.positions if each.is_cash)
    renamed = _renamed(dataset, held)
    held = [replace(each, ticker=renamed.get(each, each.ticker)) for each in held]
    table = pd.DataFrame(
        {
            "name": pd.array([each.name for each in held], "str"),
            "value": np.array([each.value for each in held], np.float64),
            "has_ticker": np.array([is_ticker(each.ticker) for each in held], bool),
            "is_shares": np.array([each.unit == SHARES for each in held], bool),
            "has_amount": np.array([each.value is not None for each in held], bool),
        },
        pd.Index([each.ticker or each.name for each in held], "str", name="ticker"),
    )
    changes = dict.fromkeys(f"{each.ticker} is now {new}" for each, new in renamed.items())
    remarks = (
        {"renamed": f"Old symbols were read as today's: {first_few(changes)}."} if changes else {}
    )
    if table["is_shares"].any():
        table["value"] *= np.where(table["is_shares"], last_prices(dataset, table.index, day), 1)
        remarks["shares"] = f"Shares are valued at the close of {day:%Y-%m-%d}."
    if given.is_weights and abs(left := 100 - cash - table["value"].sum()) > _ROUNDING:
        cash += left
        if abs(left) >= 0.05:
            remarks["remainder"] = (
                f"The weights add up to {show('weight', 1 - left / 100)}, so the difference "
                f"counts as {'cash' if left > 0 else 'borrowed cash'}."
            )
    return table, float(cash), remarks


def _renamed(dataset: Dataset, held: list[Holding]) -> dict[Holding, str]:
    """An old symbol that the data has prices for, or that names another company, stays."""
    found = {}
    for each in held:
        new = successor(each.ticker)
        if new and new in dataset.priced and each.ticker not in dataset.priced:
            known = dataset.data.securities.at[new, "name"]
            if not each.name or is_called(each.name, new, known):
                found[each] = new
    return found


def _meant(dataset: Dataset, table: pd.DataFrame) -> dict[str, list[str]]:
    """What the first of the unknown lines may stand for."""
    unknown = table["name"][~table.index.isin(dataset.priced)].head(_MOST_TYPED)
    guesses = {str(each): dataset.meant(str(each), name) for each, name in unknown.items()}
    return {each: tickers for each, tickers in guesses.items() if tickers}


def _reasons(
    dataset: Dataset, table: pd.DataFrame, settings: Settings, meant: dict[str, list[str]]
) -> pd.Series:
    """Why each line cannot be modelled; missing where it can."""
    window, returns = window_of(dataset, settings), dataset.returns(settings.sampling)
    tickers = table.index[table.index.isin(dataset.monthly_returns.columns)].unique()
    fit = window.fit(window.excess(returns, tickers)) if len(tickers) else None
    unfitted = {} if fit is None else why_unfitted(dataset, window, fit).to_dict()
    is_priced = {ticker for ticker in tickers if unfitted.get(ticker) != NO_PRICES}

    securities = dataset.data.securities
    companies = securities.loc[securities["role"].isin([MEMBER, FORMER]), "name"].to_dict()
    others = other_companies(table["name"].items(), companies)

    gone = dataset.former_members[dataset.former_members["end"] <= last_day(dataset, settings)]
    departures = {each: _departure(dataset, each) for each in gone.index.intersection(table.index)}

    def reason(
        ticker: str, name: str, has_ticker: bool, value: float, has_amount: bool
    ) -> str | None:
        if ticker in meant:
            return unknown_ticker_remedy(ticker, meant[ticker])
        if ticker not in is_priced:
            return _why_unpriced(dataset, ticker, has_ticker)
        if (ticker, name) in others:
            return (
                f"{ticker} is {companies[ticker]} here: if you hold that, give it without this name"
            )
        if np.isnan(value):
            return "no recent price to value its shares" if has_amount else "no amount was given"
        if ticker in unfitted and ticker in departures:
            return f"{departures[ticker]} ({unfitted[ticker]})"
        return unfitted.get(ticker)

    lines = table[["name", "has_ticker", "value", "has_amount"]].itertuples()
    return pd.Series([reason(*line) for line in lines], table.index, dtype="str")


def _departure(dataset: Dataset, ticker: str) -> str:
    name, end = dataset.former_members.loc[ticker, ["name", "end"]]
    return f"{name} left the index on {end:%Y-%m-%d}"


def _why_unpriced(dataset: Dataset, ticker: str, has_ticker: bool) -> str:
    if ticker in dataset.former_members.index:
        # A download would bring nothing, or the prices of whoever has the symbol now.
        return f"{_departure(dataset, ticker)}, and this data has no prices for it"
    if has_ticker:
        return f"this data has no prices for it: `loadstone add {ticker}` fetches them"
    if ticker.endswith(" cryptoasset"):
        return "taken for a coin: if it is a stock or a fund, give its name too"
    if ticker.endswith(" foreign listing"):
        return "listed abroad: give Yahoo's symbol, such as SAP.DE, to model it"
    return "not the ticker of a stock or a fund"
