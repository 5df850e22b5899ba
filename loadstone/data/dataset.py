"""A snapshot with the series that every question derives from it, computed once."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar

import pandas as pd
from cachetools import LRUCache, cached

from loadstone.data.frequency import DAILY, MONTHLY, Frequency
from loadstone.data.symbols import name_key, near_matches, successor, tickers_by_name
from loadstone.errors import FormerMemberError, UnknownTickerError
from loadstone.store.calendar import price_frequency
from loadstone.store.index_fund import IndexFund
from loadstone.store.market_data import FORMER, MEMBER, MarketData, is_ticker, yahoo_ticker
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store

Given = ParamSpec("Given")
Result = TypeVar("Result")

_REMEMBERED = 128


def _memory(size: float) -> Callable[[Hashable, Callable[[], Result]], Result]:
    """Threads that want the same result at once wait for one of them to compute it."""
    keep = cached(LRUCache(size), key=lambda key, compute: key, condition=threading.Condition())
    return keep(lambda key, compute: compute())


class Dataset:
    """Treat its tables as read-only: many threads share them."""

    def __init__(self, snapshot: Snapshot, store: Store | None = None) -> None:
        self.snapshot = snapshot
        self.manifest = snapshot.manifest
        self.store = store
        self._tables, self._results = _memory(float("inf")), _memory(_REMEMBERED)

    @cached_property
    def data(self) -> MarketData:
        """The source's tables, with the members and findings that an index fund adds."""
        data = self.snapshot.data
        return data if self.index_fund is None else self.index_fund.completing(data)

    @cached_property
    def index_fund(self) -> IndexFund | None:
        return IndexFund.among(self.snapshot.tables)

    @cached_property
    def members(self) -> pd.Index:
        """Today's members, with or without prices."""
        return self.data.members

    @cached_property
    def former_members(self) -> pd.DataFrame:
        """The last spell, by ticker, of each that has left, unless another now has its symbol."""
        spells, roles = self.data.membership, self.data.securities["role"]
        if spells is None:
            return pd.DataFrame({"name": [], "sector": [], "end": pd.to_datetime([])})
        last = spells.sort_values("end").drop_duplicates("ticker", keep="last").set_index("ticker")
        return last[last["end"].notna() & ~last.index.isin(roles.index[roles != FORMER])]

    @cached_property
    def priced(self) -> pd.Index:
        """The tickers that have any price."""
        return self.data.priced

    @cached_property
    def monthly_only(self) -> pd.Index:
        """The tickers that have no prices, but have returns from the index fund's holdings."""
        return self.fund_returns(MONTHLY).columns.difference(self.priced)

    @property
    def monthly_returns(self) -> pd.DataFrame:
        return self.returns(MONTHLY)

    @property
    def daily_returns(self) -> pd.DataFrame:
        return self.returns(DAILY)

    @cached_property
    def months(self) -> pd.PeriodIndex:
        """Every month from the first price to the last, whether it has finished or not."""
        return pd.period_range(*self.data.prices.index[[0, -1]], freq="M", name="month")

    @cached_property
    def latest_month(self) -> pd.Period:
        """The last month that both prices and French's factors have."""
        return min(self.monthly_returns.index[-1], self.factors(MONTHLY)["mkt"].last_valid_index())

    @cached_property
    def member_months(self) -> pd.PeriodIndex:
        """The months in which some member has a return. Funds' prices can go back further."""
        returns = self.monthly_returns
        return returns.index[returns.reindex(columns=self.members).notna().any(axis=1)]

    @cached_property
    def has_daily_prices(self) -> bool:
        return price_frequency(self.data.prices) == DAILY.name

    def returns(self, frequency: Frequency) -> pd.DataFrame:
        """Simple returns as decimals, by period and ticker; NaN where a stock has none."""
        return self._tables(frequency, lambda: self._returns(frequency))

    def _returns(self, frequency: Frequency) -> pd.DataFrame:
        priced, fund = frequency.returns(self.data.prices, self.data.events), self.index_fund
        return fund.filling(priced) if fund and frequency is MONTHLY else priced

    def fund_returns(self, frequency: Frequency) -> pd.DataFrame:
        """Those of `returns` that come from the index fund's holdings, which are all monthly."""
        fund = self.index_fund
        return fund.returns if fund and frequency is MONTHLY else pd.DataFrame()

    def factors(self, frequency: Frequency) -> pd.DataFrame:
        """French's factors and ``rf`` as decimals, by period, under their `Factor.column` names."""
        tables = self.data.factors_monthly, self.data.factors_daily
        return self._tables(("factors", frequency), lambda: frequency.factors(*tables))

    def last_closes(self, months: pd.PeriodIndex) -> pd.DatetimeIndex:
        days = self.data.prices.index
        return days[days.searchsorted(months.to_timestamp(how="end")) - 1]

    def ticker(self, symbol: str) -> str:
        """The symbol as this data spells it."""
        ticker = yahoo_ticker(symbol)
        known = self.data.securities.index
        if ticker in known:
            return ticker
        self.refuse_former(ticker)
        shown, now = ticker[:20], successor(ticker)
        meant = [now] if now and now in known else self.meant(ticker)
        if now in known:
            remedy = f"the company that had that symbol is now {now}"
        elif self.manifest.is_demo:
            remedy = "real data needs `loadstone refresh`"
        else:
            remedy = unknown_ticker_remedy(shown, meant)
        raise UnknownTickerError(f"{shown} is not in this data: {remedy}.", ticker, meant)

    def meant(self, symbol: str, name: str = "") -> list[str]:
        """The tickers that an unknown symbol may stand for, as a company's name or as a slip.

        A symbol that comes with a ``name`` was not typed, so it is no slip. The two may be the
        words of one name, though, as in "JP Morgan".
        """
        if symbol in self.data.securities.index or symbol in self.former_members.index:
            return []
        name = "" if name == symbol else name
        named = self._by_name.get(name_key(f"{symbol} {name}"), [])
        return named if named or name else near_matches(symbol, self.data.securities.index)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Companies come first, since many funds begin with the name of the one that runs them."""
        known = self.data.securities.loc[self.priced]
        groups = known, known[known["role"].isin([MEMBER, FORMER])]
        every, companies = (tickers_by_name(each["name"].to_dict()) for each in groups)
        return every | companies

    def refuse_former(self, ticker: str) -> None:
        """For a ticker with no returns. A download would bring none, or another company's."""
        if ticker in self.former_members.index:
            name, end = (self.former_members.at[ticker, each] for each in ("name", "end"))
            raise FormerMemberError(
                f"{name} ({ticker}) left the index on {end:%Y-%m-%d}, and this data has no returns "
                "for it."
            )

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self._results(key, compute)


def unknown_ticker_remedy(ticker: str, meant: list[str]) -> str:
    # A long word that is known as a name is no symbol.
    is_symbol = is_ticker(ticker, surely=bool(meant))
    otherwise = f"`loadstone add {ticker}` fetches it" if is_symbol else "give its ticker"
    return f"did you mean {' or '.join(meant)}? If not, {otherwise}" if meant else otherwise


def remembered(
    question: Callable[Concatenate[Dataset, Given], Result],
) -> Callable[Concatenate[Dataset, Given], Result]:
    """Keep a question's latest answers in memory. Never use it on holdings or uploads."""

    @wraps(question)
    def ask(dataset: Dataset, /, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        key = (question, args, tuple(kwargs.items()))
        return dataset.remember(key, lambda: question(dataset, *args, **kwargs))

    return ask
