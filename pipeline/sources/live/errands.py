"""What to ask Yahoo for, in order of use, since the requests may run out at any point."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from loadstone.store.market_data import FUND, MEMBER, is_retired
from pipeline.progress import OnProgress, Progress
from pipeline.sources.live.fundamentals import Fundamentals
from pipeline.sources.live.funds import BENCHMARKS
from pipeline.sources.live.prices import Harvester
from pipeline.sources.live.roster import Roster
from pipeline.sources.live.schedule import Schedule, Topic
from pipeline.sources.live.web import Failure, FetchError
from pipeline.sources.live.yahoo import Yahoo

Errand = tuple[str, Topic]

_NAMES = {
    Topic.PRICES: "price histories",
    Topic.SHARES: "share counts",
    Topic.BALANCE_SHEET: "balance sheets",
}
# A former member's prices may be this much older than an added ticker's before they go first.
_FORMER_PATIENCE = pd.Timedelta(days=3)


@dataclass(eq=False)
class Errands:
    roster: Roster
    yahoo: Yahoo
    schedule: Schedule
    prices: Harvester
    figures: Fundamentals
    progress: OnProgress
    _left: Counter[Topic] = field(default_factory=Counter)

    def run_essential(self) -> None:
        """What a first snapshot needs."""
        self._run("Downloading the members' prices", _prices(self._essential()))

    def run_rest(self) -> None:
        """Funds, then what has never been downloaded, then what has waited longest."""
        roles = self.roster.securities["role"].drop(self._essential())
        others = [t for t in roles.index[roles != FUND] if not is_retired(t)]
        stored_through = {t: self.roster.stored_through(t) for t in others}
        new = [t for t in others if not stored_through[t] and not self._was_denied(t)]
        self._run("Downloading funds", _prices(roles.index[roles == FUND]))
        self._run("Downloading added tickers and former members", _prices(new))

        stocks = [t for t in self.roster.securities.index if self.prices.is_traded_stock(t)]
        figures = [(t, topic) for topic in (Topic.SHARES, Topic.BALANCE_SHEET) for t in stocks]
        waiting = {e: self.schedule.due_since(*e) for e in figures if self.schedule.has(*e)}
        self._run("Downloading fundamentals", [each for each in figures if each not in waiting])

        for ticker in others:
            if self._was_denied(ticker):
                waiting[ticker, Topic.PRICES] = self.schedule.due_since(ticker, Topic.PRICES)
            elif day := stored_through[ticker]:
                is_added = ticker in self.roster.followed
                waiting[ticker, Topic.PRICES] = day if is_added else day + _FORMER_PATIENCE
        due = {errand: day for errand, day in waiting.items() if day}
        self._run("Updating the rest", sorted(due, key=lambda each: due[each]), can_wait=True)

    def unfinished(self) -> str | None:
        """A sentence on what was left undone, and why."""
        if not self._left:
            return None
        left = ", ".join(f"{count:,} {_NAMES[topic]}" for topic, count in self._left.items())
        return f"Yahoo {self.yahoo.given_up}, so these are still to come: {left}."

    def _essential(self) -> list[str]:
        roles = self.roster.securities["role"]
        return list(roles.index[(roles == MEMBER) | roles.index.isin(BENCHMARKS)])

    def _was_denied(self, ticker: str) -> bool:
        return self.schedule.has(ticker, Topic.PRICES) and ticker not in self.roster.followed

    def _run(self, message: str, errands: list[Errand], can_wait: bool = False) -> None:
        # Even after Yahoo has been given up on, since checkpoints cost no request.
        for done, (ticker, topic) in enumerate(errands):
            if not self.yahoo.given_up:
                self.progress(Progress(message, done, len(errands)))
            try:
                if topic == Topic.PRICES:
                    self.prices.fetch(ticker)
                else:
                    self.figures.fetch(ticker, topic, self.yahoo, self.schedule)
            except FetchError as error:
                if not (can_wait and error.failure == Failure.ASKED_ENOUGH):
                    self._left[topic] += 1


def _prices(tickers: Iterable[str]) -> list[Errand]:
    return [(ticker, Topic.PRICES) for ticker in tickers]
