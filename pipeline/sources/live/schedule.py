"""Questions that Yahoo is asked about once a month, and when each was last answered."""

import pandas as pd

from pipeline.sources.live.past import Past

_INTERVAL = pd.Timedelta(days=30)


class Schedule:
    def __init__(self, past: Past) -> None:
        self._today, table = past.today, past.table("asked")
        rows = [] if table is None else table.itertuples(index=False)
        self._asked = {(ticker, topic): day for ticker, topic, day in rows}

    def is_due(self, ticker: str, topic: str) -> bool:
        day = self._asked.get((ticker, topic))
        return day is None or not day <= self._today < day + _INTERVAL

    def mark(self, ticker: str, topic: str) -> None:
        self._asked[ticker, topic] = self._today

    def table(self) -> pd.DataFrame:
        rows = [(*question, day) for question, day in self._asked.items()]
        return pd.DataFrame(rows, columns=["ticker", "topic", "date"])
