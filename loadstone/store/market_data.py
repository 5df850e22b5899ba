"""The tables that every source yields and every snapshot holds."""

import re
from dataclasses import dataclass, field, fields

import pandas as pd

# The `role` column of `MarketData.securities`. Only members and former members enter the index.
MEMBER, FORMER, FUND, FOLLOWED = "member", "former", "fund", "followed"
UNCLASSIFIED = "Unclassified"

HOLDINGS_COLUMNS = (
    "date", "ticker", "name", "sector", "asset_class", "isin", "cusip", "shares", "price",
)  # fmt: skip
SPELL_COLUMNS = ["ticker", "name", "start", "end", "sector"]
EVENT_COLUMNS = ("ticker", "date", "end", "kind", "action", "detail")

# The kinds of event that change which returns are used. Any other kind is only reported.
FALSE_MOVE = "false move"
"""The return on `date` is not real: that day and its month have no return."""
LARGE_MOVE = "large move"
"""The return on `date` is kept, and estimates are also shown without it."""
POSSIBLE_SPLIT = "possible split"
"""As `LARGE_MOVE`, for a return that nothing in the source tells from an unapplied split."""
STALE_TRADING = "stale trading"
"""From `date` to `end`, unchanged days and the move after each stay out of daily fits."""
FAILURE = "failure"
"""Its shareholders were wiped out on `date`, in a month for which there is no closing price."""
CARRIED_OVER = "carried over"
"""Only reported: there were no new prices, and the last good ones end on `date`."""
SOURCES_DIFFER = "sources differ"
"""Only reported: an index fund's holdings give another return for the month of `date`."""
FUND_RETURNS = "returns from index fund"
"""Not an event, but a flag beside them: some of a window's returns come from `index_holdings`."""


def no_events() -> pd.DataFrame:
    dtypes = dict.fromkeys(EVENT_COLUMNS, "str") | dict.fromkeys(("date", "end"), "datetime64[us]")
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})


@dataclass(frozen=True, eq=False)
class MarketData:
    """Returns are decimals, dates carry no time zone, and tickers use Yahoo's spelling."""

    securities: pd.DataFrame
    """By `ticker`: `name`, `sector`, `industry`, `role`, and `company` (shared by share classes).

    Every member is here, with or without prices, and so is every column of `prices`.
    """
    prices: pd.DataFrame
    """Adjusted closes as float64: trading days (`date`) by tickers. A gap is NaN."""
    factors_monthly: pd.DataFrame
    """By monthly period (`month`): the factors that the source has, and `rf`.

    `mkt` is the market less `rf`; `smb5` is the five-factor file's SMB.
    """
    factors_daily: pd.DataFrame | None = None
    """The same columns, by `date`."""
    membership: pd.DataFrame | None = None
    """Spells in the index: `ticker`, `name`, `start`, `end` (first day out, or NaT), `sector`."""
    market_caps: pd.DataFrame | None = None
    """`date`, `ticker`, `market_cap`: dollars, per share class."""
    book_equity: pd.DataFrame | None = None
    """`ticker`, `period_end`, `book_equity`, and maybe `debt` and `cash`: dollars, per company."""
    funds: pd.DataFrame | None = None
    """By `ticker`, where the source knows: `name`, `expense_ratio`, `holds` and `for_clones`."""
    macro: pd.DataFrame | None = None
    """FRED's series under their own ids, by `date`."""
    index_holdings: pd.DataFrame | None = None
    """An index fund's rows at month-ends, in `HOLDINGS_COLUMNS` and the fund's own spellings."""
    events: pd.DataFrame = field(default_factory=no_events)
    """What the price checks found and did, in `EVENT_COLUMNS`."""
    benchmark: str = "SPY"
    """The column of `prices` that stands for the market. A user's folder may lack it."""

    @property
    def members(self) -> pd.Index:
        """Today's members, with or without prices."""
        return self.securities.index[self.securities["role"] == MEMBER]

    @property
    def priced(self) -> pd.Index:
        """The tickers that have any price."""
        return self.prices.columns[self.prices.notna().any()]

    def tables(self) -> dict[str, pd.DataFrame]:
        values = {name: getattr(self, name) for name in TABLE_NAMES}
        return {name: table for name, table in values.items() if table is not None}


TABLE_NAMES = tuple(each.name for each in fields(MarketData) if each.name != "benchmark")


def is_ticker(text: str, *, surely: bool = False) -> bool:
    """Whether it can name a series. ``surely`` rules out long words, CUSIPs and numbers."""
    usual = r"[A-Z][A-Z0-9]{0,4}([.-][A-Z]{1,3}){0,2}|\d{4,5}\.[A-Z]{1,2}"
    return bool(re.fullmatch(usual if surely else r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,19}", text))


def yahoo_ticker(symbol: str) -> str:
    """``brk.b``, ``BRK/B`` and ``BRK B`` are all ``BRK-B``; an exchange suffix (``.TO``) stays."""
    return re.sub(r"^([A-Z]+)[./ ]([ABC])$", r"\1-\2", symbol.strip().upper())


def retired_symbol(ticker: str, year: int) -> str:
    """What a former member is called once its symbol means another company: ``Q-2011``."""
    return f"{ticker}-{year}"


def is_retired(ticker: str) -> bool:
    return bool(re.fullmatch(r".+-\d{4}", ticker))


def tidy_holdings(holdings: pd.DataFrame) -> pd.DataFrame:
    """Any source's rows in the stored types. A row with no asset class is taken for a stock."""
    texts = holdings.columns.difference(["date", "shares", "price"])
    table = holdings.astype({"date": "datetime64[us]"} | dict.fromkeys(texts, "str"))
    table = table.assign(**{name: table[name].str.upper() for name in ("ticker", "isin", "cusip")})
    return table.fillna({"asset_class": "Equity"})[list(HOLDINGS_COLUMNS)].reset_index(drop=True)
