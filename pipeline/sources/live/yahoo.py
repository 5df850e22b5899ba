"""Yahoo through yfinance: paced, retried, checkpointed, and given up on when it stops answering."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
import yfinance as yf
from yfinance import exceptions

from loadstone.store.cache import ByteCache
from loadstone.store.calendar import last_finished_session
from loadstone.store.folders import decode, encode
from pipeline.sources.contract import World
from pipeline.sources.live.web import Failure, FetchError, Pauses, retried
from pipeline.sources.live.yahoo_session import DENIALS, YahooSession

Result = TypeVar("Result")

PACE_SECONDS = 0.25
_PAUSES: Pauses = {
    Failure.RATE_LIMITED: (5, 20, 60, 120),
    **dict.fromkeys((Failure.UNREACHABLE, Failure.BROKEN, Failure.GARBLED), (2, 8)),
}
_DOUBTED_DENIAL: Pauses = {Failure.UNKNOWN: (5,)}
# Fundamentals come from another service of Yahoo's, which can break while prices do not.
_OWN_FAULTS = (Failure.UNKNOWN, Failure.BROKEN, Failure.GARBLED)
MOST_FAILURES_IN_A_ROW = 5
_LONGEST_RUN = pd.Timedelta(hours=1)
# The closing auction's price takes some minutes to replace the last trade's.
_SETTLING = pd.Timedelta(minutes=30)
# Long enough for a long weekend, after which there is a new close to download.
_CHECKPOINT_BYTES, _CHECKPOINT_SECONDS = 500_000_000, 4 * 86_400
_SHEET = {
    "StockholdersEquity": "book_equity",
    "OrdinarySharesNumber": "company_shares",
    "TotalDebt": "debt",
    "CashCashEquivalentsAndShortTermInvestments": "cash",
    "CashAndCashEquivalents": "cash_alone",
}
_COLUMNS = {
    "Adj Close": "adjusted",
    "Close": "close",
    "Dividends": "dividend",
    "Capital Gains": "gain",
    "Stock Splits": "split",
}


@dataclass(frozen=True, eq=False)
class History:
    table: pd.DataFrame
    """By finished day: `adjusted`, `close` (adjusted for splits alone), `split`, and what a share
    was paid as a `dividend` and as a fund's capital `gain`.
    """
    name: str
    instrument: str
    currency: str

    @property
    def is_in_dollars(self) -> bool:
        """French's factors are dollar returns, so exchange rates would end up in the alpha."""
        return self.currency in ("USD", "")


class Yahoo:
    def __init__(self, world: World, run: str) -> None:
        """Downloads that are interrupted resume under the same ``run``, until the next close."""
        self._world, self._began = world, world.now()
        self.last_close = last_finished_session(self._began - _SETTLING)
        self._run = f"{run} {self.last_close:%Y-%m-%d}"
        self._checkpoints = ByteCache("downloads", _CHECKPOINT_BYTES)
        self._has_answered, self._failures_in_a_row = False, 0
        self.given_up: FetchError | None = None
        self._session = YahooSession(world)
        self._saved: list[str] = []

    def history(self, ticker: str, start: pd.Timestamp, is_listed: bool = False) -> History:
        """Always the whole history, since each split and dividend rewrites all of it.

        A denial is never remembered, and for a ticker that ``is_listed`` it is taken as a fault.
        """
        key = f"{self._run} {ticker} {start:%Y-%m-%d} {','.join(_COLUMNS.values())}"
        harmless = () if is_listed else (Failure.UNKNOWN,)
        if (saved := self._checkpoints.get(key)) is None:
            saved = encode(self._ask(ticker, lambda own: self._download(own, start), harmless))
            self._checkpoints.set(key, saved, _CHECKPOINT_SECONDS)
        # A resumed run asks only for what failed before, and those failures are not in a row.
        self._failures_in_a_row = 0
        self._saved.append(key)
        table = decode(saved)
        facts, table.attrs = table.attrs, {}
        return History(table, **facts)

    def drop_checkpoints(self) -> None:
        """When there is nothing to resume, the next refresh asks afresh."""
        for key in self._saved:
            self._checkpoints.delete(key)

    def shares(self, ticker: str, start: pd.Timestamp) -> pd.Series:
        """Counts as reported, so not adjusted for splits. A date may repeat."""

        def download(own: yf.Ticker) -> pd.Series:
            counts = own.get_shares_full(start=f"{start:%Y-%m-%d}")
            if counts is None:
                return pd.Series(index=pd.DatetimeIndex([]), dtype="float64")
            return counts.set_axis(_plain_dates(counts.index)).astype("float64")

        return self._ask(ticker, download, _OWN_FAULTS)

    def balance_sheet(self, ticker: str) -> pd.DataFrame:
        """By `period_end`: the whole company's `book_equity`, `company_shares`, `debt`, `cash`."""

        def download(own: yf.Ticker) -> pd.DataFrame:
            sheet = own.get_balance_sheet().reindex(list(_SHEET)).rename(_SHEET).T.astype("float64")
            sheet["cash"] = sheet["cash"].fillna(sheet.pop("cash_alone"))
            return sheet.set_axis(_plain_dates(sheet.index).rename("period_end"))

        return self._ask(ticker, download, _OWN_FAULTS)

    def _download(self, own: yf.Ticker, start: pd.Timestamp) -> pd.DataFrame:
        table = own.history(start=f"{start:%Y-%m-%d}", auto_adjust=False, actions=True)
        # Only funds have the column.
        table["Capital Gains"] = table.get("Capital Gains", 0)
        table = table[list(_COLUMNS)].rename(columns=_COLUMNS).astype("float64")
        table = table.set_axis(_plain_dates(table.index)).loc[: self.last_close]
        if not (table["adjusted"] > 0).any():
            raise FetchError(Failure.UNKNOWN)
        meta = own.history_metadata
        table.attrs = {
            "name": meta.get("longName") or meta.get("shortName") or "",
            "instrument": meta["instrumentType"],
            "currency": meta["currency"] or "",
        }
        return table

    def _ask(
        self, ticker: str, download: Callable[[yf.Ticker], Result], harmless: Collection[Failure]
    ) -> Result:
        """Once it has `given_up`, every question raises that same error.

        A ``harmless`` failure says nothing of how other questions would fare.
        """
        if self.given_up is None and self._world.now() - self._began > _LONGEST_RUN:
            self.given_up = FetchError(Failure.TOO_SLOW)
        if self.given_up:
            raise self.given_up
        pauses = {**_PAUSES, **({} if Failure.UNKNOWN in harmless else _DOUBTED_DENIAL)}
        if not self._has_answered:
            # With no network at all, waiting would only delay the news.
            del pauses[Failure.UNREACHABLE]
        try:
            result = retried(lambda: self._ask_once(ticker, download), pauses, self._world)
        except FetchError as error:
            self._count(None if error.failure in harmless else error)
            raise
        self._count(None)
        return result

    def _count(self, error: FetchError | None) -> None:
        if error is None:
            self._has_answered, self._failures_in_a_row = True, 0
            return
        self._failures_in_a_row += 1
        is_offline = error.failure == Failure.UNREACHABLE and not self._has_answered
        most = 2 if is_offline else MOST_FAILURES_IN_A_ROW
        if error.failure in (Failure.RATE_LIMITED, Failure.ASKED_ENOUGH):
            self.given_up = error
        elif self._failures_in_a_row >= most:
            # So many listed tickers are not delisted at once.
            is_denial = error.failure == Failure.UNKNOWN
            self.given_up = FetchError(Failure.BROKEN, DENIALS[0]) if is_denial else error

    def _ask_once(self, ticker: str, download: Callable[[yf.Ticker], Result]) -> Result:
        self._world.sleep(PACE_SECONDS)
        own = self._session.ticker(ticker)
        try:
            return download(own)
        except FetchError:
            raise
        except Exception as error:
            raise FetchError(_failure(error, own)) from error


def _failure(error: Exception, own: yf.Ticker) -> Failure:
    if isinstance(error, exceptions.YFRateLimitError):
        return Failure.RATE_LIMITED
    if isinstance(error, exceptions.YFPricesMissingError):
        reason = error.yahoo_reason or ""
        is_denied = reason.startswith(DENIALS)
        is_empty = not reason and "instrumentType" in own.history_metadata
        return Failure.UNKNOWN if is_denied or is_empty else Failure.BROKEN
    # The HTTP libraries' JSON errors are also OSErrors.
    is_network = isinstance(error, OSError) and not isinstance(error, ValueError)
    return Failure.UNREACHABLE if is_network else Failure.GARBLED


def _plain_dates(stamps: pd.Index) -> pd.DatetimeIndex:
    """The exchange's own dates: converting the zone would leave hours, or the wrong day."""
    return pd.DatetimeIndex(stamps, name="date").tz_localize(None).normalize().as_unit("us")
