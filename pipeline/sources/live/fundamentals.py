"""Market caps and balance sheets. Yahoo keeps a few years, so each download adds to the last."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loadstone.store.calendar import last_finished_month
from loadstone.store.market_data import FORMER, MEMBER
from pipeline.sources.live.past import Past
from pipeline.sources.live.schedule import Schedule, Topic
from pipeline.sources.live.web import FetchError
from pipeline.sources.live.yahoo import MOST_FAILURES_IN_A_ROW, History, Yahoo

SOURCE = "Yahoo fundamentals"

_KEYS = {
    "shares": ["ticker", "date"],
    "balance_sheets": ["ticker", "period_end"],
    "market_caps": ["ticker", "date"],
}
_FIRST_COUNT = pd.Timestamp("2014-01-01")
_COUNT_LIFE = pd.Timedelta(days=400)
# For months around a split, Yahoo mixes counts from before and after it.
_SPLIT_CONFUSION, _TRUE_SPLIT = pd.Timedelta(days=120), np.log(1.5)
_COUNTED_TWICE = 1.4
_RETRY_DAYS = 5


@dataclass(eq=False)
class Fundamentals:
    tables: dict[str, pd.DataFrame]
    """Those of `_KEYS` that have any rows."""
    news: dict[Topic, list[pd.DataFrame]] = field(default_factory=dict)
    failures: dict[str, FetchError] = field(default_factory=dict)
    _failures_in_a_row: Counter[Topic] = field(default_factory=Counter)

    @classmethod
    def stored(cls, past: Past, renames: Mapping[str, str]) -> "Fundamentals":
        found = {name: table for name in _KEYS if (table := past.table(name)) is not None}
        return cls({name: table.replace({"ticker": renames}) for name, table in found.items()})

    def fetch(self, ticker: str, topic: Topic, yahoo: Yahoo, schedule: Schedule) -> None:
        """Raises only if Yahoo has been given up on, which leaves the ticker for later."""
        if self._failures_in_a_row[topic] >= MOST_FAILURES_IN_A_ROW:
            return
        try:
            if topic == Topic.SHARES:
                table = one_count_a_day(yahoo.shares(ticker, _FIRST_COUNT)).to_frame("shares")
            else:
                table = yahoo.balance_sheet(ticker).dropna(subset="book_equity")
        except FetchError as error:
            if error is yahoo.given_up:
                raise
            self.failures[ticker] = error
            self._failures_in_a_row[topic] += 1
            schedule.ask_again(ticker, topic, _RETRY_DAYS)
        else:
            self._failures_in_a_row[topic] = 0
            self.news.setdefault(topic, []).append(table.reset_index().assign(ticker=ticker))
            schedule.ask_again(ticker, topic)

    def take_in_news(self) -> None:
        self._add("shares", self.news.get(Topic.SHARES, []), keep="last")
        # A restatement was not known at the time, so the first figure seen stands.
        self._add("balance_sheets", self.news.get(Topic.BALANCE_SHEET, []), keep="first")

    def book_equity(self, securities: pd.DataFrame) -> pd.DataFrame | None:
        if (sheets := self.tables.get("balance_sheets")) is None:
            return None
        table = sheets.reindex(columns=["ticker", "period_end", "book_equity", "debt", "cash"])
        # Yahoo gives a company's own currency, and only the index's members surely use dollars.
        is_in_dollars = table["ticker"].map(securities["role"]).isin([MEMBER, FORMER])
        table.loc[~is_in_dollars, ["debt", "cash"]] = np.nan
        return table

    def market_caps(
        self, histories: Mapping[str, History], companies: pd.Series
    ) -> pd.DataFrame | None:
        """Month-end caps, brought up to tonight's closes."""
        counts = self.tables["shares"].groupby("ticker") if "shares" in self.tables else []
        months = [
            _month_ends(own.set_index("date")["shares"], histories[ticker].table).assign(
                ticker=ticker
            )
            for ticker, own in counts
            if ticker in histories
        ]
        if months:
            table = pd.concat(months).reset_index()
            shares = _counted_once(table, companies, self.tables.get("balance_sheets"))
            caps = table[["date", "ticker"]].assign(market_cap=shares * table["close"]).dropna()
            self._add("market_caps", [caps], keep="last")
        return self.tables.get("market_caps")

    def _add(self, name: str, new: list[pd.DataFrame], keep: str) -> None:
        parts = [part for part in (self.tables.get(name), *new) if part is not None and len(part)]
        if parts:
            # Figure by figure, so that a stored row gains one that it lacked.
            self.tables[name] = pd.concat(parts).groupby(_KEYS[name], as_index=False).agg(keep)


def one_count_a_day(counts: pd.Series) -> pd.Series:
    """Of a day's conflicting counts, the one nearest the day before's (at the start, after's)."""
    counts = counts[counts > 0].rename_axis("date")
    undisputed = counts[~counts.index.duplicated(keep=False)]
    neighbour = undisputed.reindex(counts.index.unique()).ffill().bfill().reindex(counts.index)
    order = np.argsort(np.abs(counts.to_numpy() - neighbour.to_numpy()), kind="stable")
    return counts.iloc[order].groupby(level=0).first()


def _month_ends(counts: pd.Series, prices: pd.DataFrame) -> pd.DataFrame:
    """Each finished month's `close` and `shares`, both in today's shares."""
    splits = prices["split"][prices["split"] > 0]
    counts = counts.copy()
    for day, ratio in splits.items():
        counts[counts.index < day] *= ratio
    for day, ratio in splits[np.abs(np.log(splits)) >= _TRUE_SPLIT].items():
        is_near = abs(counts.index - day) <= _SPLIT_CONFUSION
        settled = counts.mask(is_near).ffill().bfill()
        slip = np.round(np.log(counts / settled) / np.log(ratio)).fillna(0).clip(-1, 1)
        counts /= ratio**slip
    close = prices["close"][prices["close"] > 0]
    close = close[close.index.to_period("M") <= last_finished_month(close.index[-1])]
    close = close.groupby(close.index.to_period("M")).tail(1)
    shares = counts.reindex(close.index, method="ffill", tolerance=_COUNT_LIFE)
    return pd.DataFrame({"close": close, "shares": shares}).dropna()


def _counted_once(
    table: pd.DataFrame, companies: pd.Series, sheets: pd.DataFrame | None
) -> pd.Series:
    """Yahoo may give each share class the whole company's count, as its balance sheet shows."""
    company = table["ticker"].map(companies)
    if sheets is None:
        return table["shares"]
    whole = sheets.sort_values("period_end").groupby(sheets["ticker"].map(companies))
    stated = company.map(whole["company_shares"].last())
    classes = table.groupby([company, table["date"]])["shares"]
    n_classes = company.map(companies.value_counts())
    is_repeated = (n_classes > 1) & (
        classes.transform("mean") * n_classes > _COUNTED_TWICE * stated
    )
    return table["shares"].mask(is_repeated, table["shares"] / n_classes)
