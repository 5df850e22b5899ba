"""Fetch, check, fit and publish: the steps from any source to a snapshot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from loadstone.errors import LoadstoneError
from loadstone.store.manifest import DEMO_SOURCES
from loadstone.store.market_data import MarketData
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store
from pipeline.checks import check
from pipeline.checks.corrections import read_corrections
from pipeline.checks.losses import require_no_loss
from pipeline.progress import OnProgress, Progress, quietly
from pipeline.refresh.attempt import failure_sentence, recorded
from pipeline.refresh.snapshot import build_snapshot
from pipeline.refresh.summary import summary_lines
from pipeline.retention import current_snapshot, prune
from pipeline.sources import FOLDER, SOURCES, source_kind
from pipeline.sources.contract import REAL_WORLD, Fetched, Order, World
from pipeline.watchlist import read_watchlist, with_followed


@dataclass(frozen=True, eq=False)
class RefreshReport:
    store: Store
    snapshot: Snapshot
    summary: list[str]
    """What was modelled, what was left out and why, repairs, and sources that failed."""


class RiskStageError(LoadstoneError):
    """The snapshot stands, without its risk models."""


def refresh(
    source: str,
    folder: Path,
    progress: OnProgress = quietly,
    *,
    world: World = REAL_WORLD,
    published: Callable[[RefreshReport], None] | None = None,
    with_risk: bool = False,
    allow_less: bool = False,
) -> RefreshReport:
    """Publish a snapshot in the data ``folder`` from live, sample, simulated or a folder's path.

    ``published`` hears of the loadings at once, before a source's slow extras are fetched.
    """
    try:
        kind = source_kind(source)
    except LoadstoneError:
        # A nightly folder that has gone missing is a failed refresh like any other.
        if (store := Store(folder)).current_id():
            with recorded(store, quietly):
                raise
        raise
    order = Order(source, Store.for_source(folder, kind), progress, world)
    return _run(SOURCES[kind], kind, order, published, with_risk, allow_less)


def publish(
    data: MarketData, source: str, folder: Path, progress: OnProgress = quietly
) -> RefreshReport:
    """Check, fit and publish data that is already in hand, as having come from ``source``."""
    order = Order(source, Store.for_source(folder, source), progress, REAL_WORLD)
    return _run(lambda _: [Fetched(data)], source, order, allow_less=True)


def refresh_risk(source: str, folder: Path, progress: OnProgress = quietly) -> None:
    """Build the risk models of the current snapshot."""
    store = Store.for_source(folder, source_kind(source))
    with recorded(store, progress, builds_risk=True) as note:
        snapshot = store.latest()
        _add_risk_models(store, snapshot, note)
        note(_outcome(snapshot))


def _run(
    fetch: Callable[[Order], Iterable[Fetched]],
    kind: str,
    order: Order,
    published: Callable[[RefreshReport], None] | None = None,
    with_risk: bool = False,
    allow_less: bool = False,
) -> RefreshReport:
    store, is_demo = order.store, kind in DEMO_SOURCES
    with recorded(store, order.progress, with_risk) as note:
        previous = current_snapshot(store)
        # Before writing, so that pruning can free a disk that has filled.
        prune(store)
        followed = read_watchlist(store.folder)
        corrections = [] if is_demo else read_corrections(store.folder)
        now = None if is_demo else order.world.now()
        note(Progress(f"Reading the {kind} data"))
        for fetched in fetch(
            replace(order, progress=note, followed=followed, corrections=corrections)
        ):
            note(Progress("Checking prices"))
            data = check(
                fetched.data,
                now,
                corrections,
                is_users_own=kind == FOLDER,
                evidence=fetched.evidence,
            )
            if kind == FOLDER and followed and previous:
                data = check(with_followed(data, previous.data, followed), None, corrections)
            # Letting go of the unchecked prices makes room for the fits.
            fetched = replace(fetched, data=data)
            note(Progress("Fitting loadings"))
            snapshot = build_snapshot(fetched, kind, previous, corrections)
            if kind == FOLDER and previous and not allow_less:
                require_no_loss(snapshot.manifest, previous.manifest)
            store.publish(snapshot)
            report = RefreshReport(store, snapshot, summary_lines(snapshot))
            if published:
                published(report)
        prune(store)
        if with_risk:
            _add_risk_models(store, snapshot, note)
        note(_outcome(snapshot))
        return report


def _outcome(snapshot: Snapshot) -> Progress:
    if unfinished := snapshot.manifest.details.unfinished:
        return Progress(unfinished, outcome="unfinished")
    return Progress(summary_lines(snapshot)[0], outcome="done")


def _add_risk_models(store: Store, snapshot: Snapshot, note: OnProgress) -> None:
    try:
        from pipeline.risk import publish_risk

        publish_risk(store, snapshot, lambda message: note(Progress(message)))
        note(Progress("Risk models published."))
    except Exception as error:
        # Weekly or monthly prices can never have risk models, as the summary has said.
        if snapshot.manifest.details.price_frequency == "daily":
            reason = failure_sentence(error)
            raise RiskStageError(
                f"The loadings were published, but no risk models. {reason}"
            ) from error
