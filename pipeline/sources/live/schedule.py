"""Questions that Yahoo is not asked every night, and the day on which each is next due."""

import zlib
from enum import StrEnum

import pandas as pd

from pipeline.sources.live.past import Past

MONTH_DAYS = 30


class Topic(StrEnum):
    PRICES = "prices"
    """On the schedule only for a former member for which Yahoo had nothing new."""
    SHARES = "shares"
    BALANCE_SHEET = "balance sheet"


class Schedule:
    def __init__(self, past: Past) -> None:
        self.today = past.today
        self._due: dict[tuple[str, str], pd.Timestamp] = {}
        if (table := past.table("schedule")) is not None:
            self._due = {(t, topic): day for t, topic, day in table.itertuples(index=False)}
        elif (asked := past.table("asked")) is not None:
            self._due = _from_format_1(asked)

    def has(self, ticker: str, topic: Topic) -> bool:
        return (ticker, topic) in self._due

    def due_since(self, ticker: str, topic: Topic) -> pd.Timestamp | None:
        """None while a question on the schedule is not due."""
        day = self._due[ticker, topic]
        # Only a wrong clock can have set a day so far ahead.
        if day > self.today + pd.Timedelta(days=MONTH_DAYS):
            return self.today
        return day if day <= self.today else None

    def ask_again(self, ticker: str, topic: Topic, within_days: int = MONTH_DAYS) -> None:
        self._due[ticker, topic] = _next_turn(ticker, self.today, within_days)

    def note_no_prices(self, ticker: str) -> None:
        """Yahoo's denial can be a passing fault, so it is final only when it is repeated."""
        if not self.has(ticker, Topic.PRICES):
            self.ask_again(ticker, Topic.PRICES)
        elif self.due_since(ticker, Topic.PRICES):
            self._due[ticker, Topic.PRICES] = pd.NaT

    def note_prices(self, ticker: str) -> None:
        self._due.pop((ticker, Topic.PRICES), None)

    def table(self) -> pd.DataFrame:
        """A question with no `due` day is never asked again."""
        rows = [(ticker, str(topic), day) for (ticker, topic), day in self._due.items()]
        table = pd.DataFrame(rows, columns=["ticker", "topic", "due"])
        return table.astype({"due": "datetime64[us]"})


def _from_format_1(asked: pd.DataFrame) -> dict[tuple[str, str], pd.Timestamp]:
    """That format kept the day of asking, and had one topic for both fundamentals."""
    return {
        (ticker, each): _next_turn(ticker, day, MONTH_DAYS)
        for ticker, topic, day in asked.itertuples(index=False)
        for each in ([Topic.SHARES, Topic.BALANCE_SHEET] if topic == "fundamentals" else [topic])
    }


def _next_turn(ticker: str, after: pd.Timestamp, cycle_days: int) -> pd.Timestamp:
    """Each ticker has its own day of the cycle, so that every night gets an equal share."""
    wait = (zlib.crc32(ticker.encode()) - after.toordinal() - 1) % cycle_days + 1
    return after + pd.Timedelta(days=wait)
