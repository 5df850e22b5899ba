"""Every ticker's prices tonight: downloaded and reconciled, or carried over from last time."""

from dataclasses import dataclass, field, replace

import pandas as pd

from loadstone.store.market_data import (
    FALSE_MOVE,
    FOLLOWED,
    FORMER,
    MEMBER,
    is_retired,
    retired_symbol,
)
from pipeline.checks.corrections import TRUE_REVISION, Correction
from pipeline.checks.events import Event, carried_over, lasting_events
from pipeline.sources.live.adjustments import mended
from pipeline.sources.live.funds import BENCHMARK
from pipeline.sources.live.revisions import is_same_history, reconciled
from pipeline.sources.live.roster import Roster, outsiders
from pipeline.sources.live.schedule import Schedule, Topic
from pipeline.sources.live.symbols import is_same_company
from pipeline.sources.live.web import Failure, FetchError
from pipeline.sources.live.yahoo import History, Yahoo

_LONGEST_SILENCE = pd.Timedelta(days=7)
_REUSED = "its symbol now belongs to another company"


@dataclass(eq=False)
class Harvest:
    securities: pd.DataFrame
    prices: dict[str, pd.Series] = field(default_factory=dict)
    histories: dict[str, History] = field(default_factory=dict)
    """Of the tickers that were downloaded tonight."""
    events: list[Event] = field(default_factory=list)
    failures: dict[str, FetchError] = field(default_factory=dict)


def followed_row(ticker: str, history: History) -> pd.DataFrame:
    row = outsiders({ticker: history.name or ticker}, FOLLOWED)
    return row if history.instrument == "EQUITY" else row.assign(sector="Fund", industry="Fund")


def is_former_member(spell: pd.Series, history: History) -> bool:
    first_priced = history.table["adjusted"].first_valid_index()
    is_stock = history.instrument == "EQUITY"
    return is_stock and is_same_company(spell, history.name, first_priced)


class Harvester:
    def __init__(
        self, roster: Roster, yahoo: Yahoo, schedule: Schedule, corrections: list[Correction]
    ) -> None:
        self._roster, self._yahoo, self._schedule = roster, yahoo, schedule
        self._true_revisions = [each for each in corrections if each.action == TRUE_REVISION]
        self._harvest = Harvest(roster.securities.copy())
        self._settled: set[str] = set()

    def fetch(self, ticker: str) -> None:
        """Raises only if Yahoo has been given up on, which leaves the ticker for later."""
        role, stored = self._role(ticker), self._roster.stored_prices(ticker)
        is_listed = role == MEMBER or ticker == BENCHMARK
        try:
            downloaded = self._yahoo.history(ticker, self._roster.start(ticker), is_listed)
            if not downloaded.is_in_dollars:
                raise FetchError(Failure.GARBLED, f"prices in {downloaded.currency}")
        except FetchError as error:
            is_given_up = error is self._yahoo.given_up
            # A former member that was not reached only waits its turn, which is no failure.
            if not (is_given_up and role == FORMER):
                self._do_without(ticker, role, stored, error)
            if is_given_up:
                raise
        else:
            self._take(ticker, role, stored, downloaded)

    def harvest(self) -> Harvest:
        """What has come so far, and the stored prices of every other ticker."""
        so_far = self._harvest
        harvest = replace(so_far, prices=dict(so_far.prices), events=list(so_far.events))
        for ticker in self._roster.securities.index.drop(list(self._settled)):
            why = "its turn comes in a later refresh"
            if is_retired(ticker):
                why = _REUSED
            elif self._schedule.has(ticker, Topic.PRICES):
                why = "Yahoo no longer has this company"
            self._carry(self._roster.stored_prices(ticker), why, harvest)
        return harvest

    def is_traded_stock(self, ticker: str) -> bool:
        """Whether it is a present or former member for which Yahoo still has prices."""
        if self._harvest.securities.at[ticker, "role"] not in (MEMBER, FORMER):
            return False
        is_priced = ticker in self._harvest.prices or self._roster.stored_through(ticker)
        has_ended = is_retired(ticker) or self._schedule.has(ticker, Topic.PRICES)
        return bool(is_priced) and not has_ended

    def _role(self, ticker: str) -> str:
        return self._roster.securities.at[ticker, "role"]

    def _take(self, ticker: str, role: str, stored: pd.Series | None, downloaded: History) -> None:
        self._settled.add(ticker)
        history, repairs = mended(ticker, downloaded, self._harvest.prices.get(BENCHMARK))
        is_continued = stored is not None and is_same_history(history.table["adjusted"], stored)
        is_stranger = role == FORMER and not (
            is_continued
            or (stored is None and is_former_member(self._roster.last_spell(ticker), history))
        )
        if is_stranger and ticker not in self._roster.followed:
            self._schedule.note_no_prices(ticker)
            self._carry(stored, _REUSED)
            return
        if stored is not None and not is_continued and (is_stranger or self._is_back(ticker, role)):
            self._retire(stored)
            stored = None
        if is_stranger or role == FOLLOWED:
            self._harvest.securities.loc[ticker] = followed_row(ticker, history).loc[ticker]
        self._accept(ticker, history, repairs, stored)

    def _do_without(
        self, ticker: str, role: str, stored: pd.Series | None, error: FetchError
    ) -> None:
        self._settled.add(ticker)
        if role == FORMER and error.failure == Failure.UNKNOWN:
            if stored is None or self._has_stopped(stored):
                self._schedule.note_no_prices(ticker)
        else:
            self._harvest.failures[ticker] = error
        if stored is not None and self._is_back(ticker, role) and self._has_stopped(stored):
            self._retire(stored)
        else:
            self._carry(stored, f"Yahoo {error}")

    def _is_back(self, ticker: str, role: str) -> bool:
        """Whether a former member's symbol is in the index again, as whichever company."""
        return role == MEMBER and self._roster.stored_roles.get(ticker) == FORMER

    def _has_stopped(self, prices: pd.Series) -> bool:
        return bool(prices.last_valid_index() < self._yahoo.last_close - _LONGEST_SILENCE)

    def _accept(
        self, ticker: str, history: History, repairs: list[Event], stored: pd.Series | None
    ) -> None:
        harvest, prices = self._harvest, history.table["adjusted"].rename(ticker)
        harvest.events += repairs
        if stored is not None:
            earlier = lasting_events(self._roster.stored_events, [ticker])
            corrected = [event.date for event in earlier if event.kind == FALSE_MOVE]
            vouched = [each.date for each in self._true_revisions if each.ticker == ticker]
            prices, changes = reconciled(history.table, stored, corrected, vouched)
            harvest.events += changes + _still_inside(earlier, history)
        if has_stopped := self._has_stopped(prices):
            harvest.events.append(carried_over(prices, "Yahoo's history ends there"))
        if has_stopped and self._role(ticker) == FORMER:
            self._schedule.note_no_prices(ticker)
        else:
            self._schedule.note_prices(ticker)
        harvest.prices[ticker], harvest.histories[ticker] = prices, history

    def _carry(self, stored: pd.Series | None, why: str, into: Harvest | None = None) -> None:
        if stored is not None:
            ticker, harvest = str(stored.name), into or self._harvest
            harvest.prices[ticker] = stored
            harvest.events += lasting_events(self._roster.stored_events, [ticker])
            harvest.events.append(carried_over(stored, why))

    def _retire(self, stored: pd.Series) -> None:
        """Keep a former member's prices under another name, now that its symbol is taken."""
        ticker, spells = str(stored.name), self._roster.spells
        own = spells[(spells["ticker"] == ticker) & spells["end"].notna()].sort_values("end")
        if own.empty:
            return
        spell = own.iloc[-1]
        symbol = retired_symbol(ticker, spell["end"].year)
        spells.loc[own.index, "ticker"] = symbol
        row = outsiders({symbol: spell["name"]}, FORMER).assign(sector=spell["sector"])
        self._harvest.securities.loc[symbol] = row.loc[symbol]
        self._harvest.prices[symbol] = stored.rename(symbol)
        earlier = lasting_events(self._roster.stored_events, [ticker])
        self._harvest.events += [event._replace(ticker=symbol) for event in earlier]
        self._harvest.events.append(carried_over(stored.rename(symbol), _REUSED))


def _still_inside(earlier: list[Event], history: History) -> list[Event]:
    """Earlier repairs on days that Yahoo has withdrawn, and that so live on in stored prices."""
    return [
        event
        for event in earlier
        if event.kind == FALSE_MOVE and event.date <= history.table.index[0]
    ]
