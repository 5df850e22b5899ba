"""Follow more stocks or funds, downloading only those."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from loadstone.errors import InvalidInputError, LoadstoneError, MissingDataError, UnknownTickerError
from loadstone.store.market_data import CARRIED_OVER, FORMER, MarketData
from loadstone.store.store import Store
from pipeline.checks import check
from pipeline.checks.corrections import read_corrections
from pipeline.checks.events import event_table
from pipeline.progress import OnProgress, Progress, quietly
from pipeline.refresh import RefreshReport
from pipeline.refresh.lock import sole_writer
from pipeline.refresh.snapshot import rebuild_snapshot
from pipeline.retention import copy_parts, current_snapshot, prune
from pipeline.sources.contract import REAL_WORLD, World
from pipeline.sources.live.adjustments import mended
from pipeline.sources.live.prices import followed_row, is_former_member
from pipeline.sources.live.roster import WHOLE_HISTORY
from pipeline.sources.live.web import Failure, FetchError
from pipeline.sources.live.yahoo import History, Yahoo
from pipeline.watchlist import add_to_watchlist, joined, parse_tickers, read_watchlist

OnFailure = Callable[[str, LoadstoneError], None]


def _give_up(ticker: str, error: LoadstoneError) -> None:
    raise error from None


def add_tickers(
    tickers: Iterable[str],
    folder: Path,
    progress: OnProgress = quietly,
    *,
    world: World = REAL_WORLD,
    on_failure: OnFailure = _give_up,
) -> RefreshReport:
    """Publish the current data with ``tickers`` too.

    If one fails, none is added, unless ``on_failure`` takes note of it and returns.
    """
    store, wanted = Store(folder), parse_tickers(tickers)
    if not wanted:
        raise InvalidInputError("Name at least one ticker to add.")
    with sole_writer(store):
        if (before := current_snapshot(store)) is None or before.manifest.is_demo:
            raise MissingDataError(
                f"There is no data in {folder} to add to, and the sample and the simulation take "
                "no tickers: run `loadstone refresh` first."
            )
        data, followed = before.data, read_watchlist(folder)
        lagging = set(data.events["ticker"][data.events["kind"] == CARRIED_OVER]) & set(followed)
        priced = set(data.priced) - lagging
        new = [ticker for ticker in wanted if ticker not in priced]
        summary = [f"{ticker} is already in the data." for ticker in wanted if ticker in priced]
        # Too many are refused before any is asked for.
        parse_tickers([*followed, *new])
        yahoo, histories = Yahoo(world, f"{folder} {before.manifest.id}"), {}
        for done, ticker in enumerate(new):
            progress(Progress("Downloading prices", done, len(new)))
            try:
                histories[ticker] = _download(ticker, yahoo, data.prices.index)
            except LoadstoneError as error:
                on_failure(ticker, error)
        if not (new := list(histories)):
            return RefreshReport(store, before, summary)
        progress(Progress("Checking the prices, and publishing them"))
        corrections = read_corrections(folder)
        added = check(_as_data(histories, data), world.now(), corrections)
        data = joined(replace(data, events=data.events[~data.events["ticker"].isin(new)]), added)
        for ticker in new:
            if (own := data.prices[ticker].dropna()).empty:
                raise _too_new(ticker)
            name, first, last = data.securities.at[ticker, "name"], own.index[0], own.index[-1]
            summary.append(f"Added {ticker} ({name}), {first:%Y-%m-%d} to {last:%Y-%m-%d}.")
        snapshot = rebuild_snapshot(before, data, corrections)
        add_to_watchlist(folder, new)
        copy_parts(store, before.manifest.id, snapshot.manifest.id)
        store.publish(snapshot)
        prune(store)
        return RefreshReport(store, snapshot, summary)


def _download(ticker: str, yahoo: Yahoo, days: pd.DatetimeIndex) -> History:
    try:
        history = yahoo.history(ticker, WHOLE_HISTORY)
    except FetchError as error:
        if error.failure == Failure.UNKNOWN:
            raise UnknownTickerError(f"Yahoo has no prices for {ticker}.") from None
        raise LoadstoneError(f"{ticker} was not added: Yahoo {error}.") from None
    if not history.is_in_dollars:
        raise InvalidInputError(
            f"{ticker} is priced in {history.currency}, but the factors are dollar returns: "
            "add its US listing."
        )
    if history.table.index[0] > days[-1]:
        raise _too_new(ticker)
    return history


def _too_new(ticker: str) -> MissingDataError:
    return MissingDataError(f"{ticker} has no prices on this data's dates: refresh first.")


def _as_data(histories: dict[str, History], data: MarketData) -> MarketData:
    rows, prices, events = [], {}, []
    for ticker, downloaded in histories.items():
        history, repairs = mended(ticker, downloaded, data.prices.get(data.benchmark))
        prices[ticker], row = history.table["adjusted"], followed_row(ticker, history)
        if data.membership is not None:
            spells = data.membership[data.membership["ticker"] == ticker].dropna(subset="end")
            if len(spells) and is_former_member(spells.sort_values("end").iloc[-1], history):
                row = row.assign(role=FORMER, sector=spells["sector"].iloc[-1])
        rows.append(row)
        events += repairs
    table = pd.concat(prices, axis=1, sort=True)
    return replace(data, securities=pd.concat(rows), prices=table, events=event_table(events))
