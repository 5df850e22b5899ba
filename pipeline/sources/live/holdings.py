"""The index fund's month-ends, each fetched once. Nothing waits for them, or fails with them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from loadstone.phrases import first_few
from loadstone.store.calendar import last_finished_month
from loadstone.store.manifest import Outcome
from pipeline.progress import Progress
from pipeline.retention import last_live_snapshot
from pipeline.sources.contract import Fetched, Order
from pipeline.sources.live import ishares
from pipeline.sources.live.past import Past
from pipeline.sources.live.web import CheckedSession, Failure, FetchError

SOURCE = "iShares holdings"
FIRST_MONTH = pd.Period("2006-10", "M")

_WAITS = "holdings_waits"
_PAUSE_SECONDS = 1.0
_LONGEST_DOWNLOAD = pd.Timedelta(minutes=20)
_MOST_GARBLED = 3
# Its longest known gap is six months, so this many in a row is where its history ends.
_MOST_LACKED = 12
_WAIT_IF_LACKED, _WAIT_IF_GARBLED = pd.Timedelta(days=180), pd.Timedelta(days=7)


def with_fund_holdings(downloads: Iterable[Fetched], order: Order) -> Iterator[Fetched]:
    """Each download with the stored holdings, and the last again if any months were due."""
    past = Past(last_live_snapshot(order.store), order.world.now())
    holdings = FundHoldings.stored(past)
    for fetched in downloads:
        yield holdings.added_to(fetched)
    data = fetched.data
    # Holdings come out a day late, and the prices say what day it is even if the clock is wrong.
    latest = last_finished_month(min(past.today - pd.Timedelta(days=1), data.prices.index[-1]))
    if due := holdings.due(latest, past.today):
        yield holdings.updated(due, len(data.members), order, past).added_to(fetched)


@dataclass(frozen=True, eq=False)
class FundHoldings:
    table: pd.DataFrame | None
    waits: Mapping[str, pd.Timestamp]
    """For each month that it did not give, the day on which to ask again."""
    outcome: Outcome

    @classmethod
    def stored(cls, past: Past) -> "FundHoldings":
        waits = past.table(_WAITS)
        return cls(
            past.table("index_holdings"),
            {} if waits is None else waits["until"].to_dict(),
            past.kept(SOURCE, None),
        )

    def added_to(self, fetched: Fetched) -> Fetched:
        record = fetched.record
        waits = pd.DataFrame({"until": pd.Series(self.waits, dtype="datetime64[us]")})
        return replace(
            fetched,
            data=replace(fetched.data, index_holdings=self.table),
            record=replace(record, sources=record.sources | {SOURCE: self.outcome}),
            memory=fetched.memory | {_WAITS: waits},
        )

    def due(self, latest: pd.Period, today: pd.Timestamp) -> list[pd.Period]:
        """Newest first. The latest may be late, so it is due every night until it comes."""
        held = set() if self.table is None else set(self.table["date"].dt.to_period("M").unique())
        waiting = {
            month for month, day in self.waits.items() if today < day <= today + _WAIT_IF_LACKED
        }
        return [
            month
            for month in pd.period_range(FIRST_MONTH, latest, freq="M")[::-1]
            if month not in held and (month == latest or str(month) not in waiting)
        ]

    def updated(
        self, due: list[pd.Period], n_members: int, order: Order, past: Past
    ) -> "FundHoldings":
        got = _download(due, n_members, order)
        waits = {
            **self.waits,
            **dict.fromkeys(got.lacked, past.today + _WAIT_IF_LACKED),
            **dict.fromkeys(got.garbled, past.today + _WAIT_IF_GARBLED),
        }
        if not got.tables:
            return FundHoldings(self.table, waits, past.kept(SOURCE, got.problem))
        table = pd.concat([self.table, *got.tables])
        table = table.sort_values("date", kind="stable", ignore_index=True)
        return FundHoldings(table, waits, past.fresh(got.problem))


@dataclass
class _Download:
    tables: list[pd.DataFrame] = field(default_factory=list)
    lacked: list[str] = field(default_factory=list)
    garbled: list[str] = field(default_factory=list)
    failure: str | None = None

    @property
    def problem(self) -> str | None:
        parts = [self.failure] if self.failure else []
        if self.lacked:
            months = first_few(self.lacked)
            parts.append(f"asked for {months}, it sent another day's holdings or none")
        return "; ".join(parts) or None


def _download(due: list[pd.Period], n_members: int, order: Order) -> _Download:
    """Every month that is due, or those that came before the site failed."""
    got, world, n_in_a_row = _Download(), order.world, 0
    deadline = world.now() + _LONGEST_DOWNLOAD
    with CheckedSession(world) as session:
        for done, month in enumerate(due):
            order.progress(Progress("Downloading the index fund's holdings", done, len(due)))
            if done:
                world.sleep(_PAUSE_SECONDS)
            n_in_a_row += 1
            try:
                if world.now() > deadline:
                    raise FetchError(Failure.TOO_SLOW)
                table = ishares.month_end(session, month, n_members)
            except FetchError as error:
                got.failure = f"asked for {month}, it {error}"
                if error.failure != Failure.GARBLED:
                    break
                got.garbled.append(str(month))
                if n_in_a_row >= _MOST_GARBLED:
                    break
                continue
            if table is not None:
                got.tables.append(table)
                n_in_a_row = 0
            elif n_in_a_row < _MOST_LACKED:
                got.lacked.append(str(month))
            else:
                got.lacked += map(str, due[done:])
                break
    return got
