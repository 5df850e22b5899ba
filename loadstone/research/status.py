"""How fresh and how whole the data is."""

from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, ClassVar

import pandas as pd

from loadstone.research.answer import Answer, provenance
from loadstone.research.dataset import Dataset
from loadstone.research.risk.stored import FAILED, risk_state
from loadstone.store.activity import read_activity
from loadstone.store.manifest import Changes, Manifest, Outcome
from loadstone.store.market_data import CARRIED_OVER, FORMER, LARGE_MOVE

# Daily prices may miss a long weekend and one failed night.
PRICE_DAYS = {"daily": 5, "weekly": 12, "monthly": 36}
# French publishes a month or two late, and sometimes three.
FACTOR_DAYS = 125
MEMBER_LIST_DAYS = 14
MEMBER_LIST = "Constituents"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Status(Answer):
    is_stale: bool
    refreshed: str
    """When the snapshot in use was published."""
    prices_through: str
    factors_through: str
    french_vintage: str | None
    n_modelled: int | None
    n_excluded: int
    last_attempt: str | None
    """When the latest refresh was last heard of, whether or not it published."""
    last_attempt_state: str | None
    last_attempt_message: str | None
    risk_models: str
    """``ready``, ``pending`` while a refresh builds them, or ``failed`` if there are none."""
    sources: pd.DataFrame
    excluded: pd.DataFrame
    carried_over: pd.DataFrame
    """Tickers whose prices stop early, apart from former members, whose prices often do."""
    repairs: pd.DataFrame
    large_moves: pd.DataFrame
    compared_with: str | None
    """When the snapshot was published that the last two tables compare this one with."""
    member_changes: pd.DataFrame
    loading_changes: pd.DataFrame

    main_table: ClassVar[str] = "sources"


def staleness(manifest: Manifest, now: datetime | None = None) -> str | None:
    """The banner's sentence, or None while the data is fresh. Demo data is never stale."""
    if manifest.is_demo:
        return None
    today, details = _today(now), manifest.details
    price_age = _age(manifest.prices_through, today)
    factors_end = pd.Period(manifest.factors_through, "M").end_time.date()
    listed = details.sources.get(MEMBER_LIST, Outcome(None)).fetched
    causes = []
    if price_age > PRICE_DAYS[details.price_frequency]:
        causes.append(f"prices end on {manifest.prices_through}, {price_age:,} days ago")
    if today - factors_end > timedelta(days=FACTOR_DAYS):
        causes.append(f"French's factors end in {manifest.factors_through}")
    if listed and _age(listed, today) > MEMBER_LIST_DAYS:
        causes.append(f"the list of members dates from {listed[:10]}")
    return f"The data is stale: {'; '.join(causes)}." if causes else None


def status(dataset: Dataset, now: datetime | None = None) -> Status:
    manifest, details, today = dataset.manifest, dataset.manifest.details, _today(now)
    securities, events = dataset.snapshot.tables["securities"], dataset.snapshot.tables["events"]
    store, stale = dataset.store, staleness(manifest, now)
    attempt = read_activity(store.folder, now) if store else None
    changes = details.changes or Changes()
    is_carried, is_large = events["kind"] == CARRIED_OVER, events["kind"] == LARGE_MOVE
    is_former = events["ticker"].map(securities["role"]) == FORMER
    sources = _sources(details.sources, today)
    notes = list(details.notes)
    risk, headline = risk_state(dataset), stale or _all_well(manifest, sources)
    if attempt and attempt.state == "failed":
        headline += " The last refresh failed."
        notes.append(
            f"The last refresh failed on {attempt.updated:%Y-%m-%d at %H:%M} UTC. {attempt.message}"
        )
    if store and risk.status == FAILED:
        notes.append(risk.message)
    if store and store.current_id() not in (None, manifest.id):
        notes.append(
            "The newest snapshot is not the one shown: it is damaged, or has just arrived."
        )
    return Status(
        headline=headline,
        about=provenance(dataset),
        notes=tuple(notes),
        is_stale=stale is not None,
        refreshed=manifest.created,
        prices_through=manifest.prices_through,
        factors_through=manifest.factors_through,
        french_vintage=manifest.french_vintage,
        n_modelled=details.n_modelled or None,
        n_excluded=len(manifest.excluded),
        last_attempt=attempt.updated.isoformat(timespec="seconds") if attempt else None,
        last_attempt_state=attempt.state if attempt else None,
        last_attempt_message=attempt.message if attempt else None,
        risk_models=risk.status,
        sources=sources,
        excluded=_table(
            [(t, securities["name"].get(t), why) for t, why in sorted(manifest.excluded.items())],
            ["ticker", "name", "reason"],
        ),
        carried_over=_table(
            [
                (each.ticker, each.date, (today - each.date.date()).days, each.detail)
                for each in events[is_carried & ~is_former].itertuples()
            ],
            ["ticker", "last_price_date", "age_days", "reason"],
        ),
        repairs=_newest_first(events[~is_carried & ~is_large]),
        large_moves=_newest_first(events[is_large])[["date", "detail"]],
        compared_with=changes.since,
        member_changes=_table(
            [(*each, way) for way in ("joined", "left") for each in getattr(changes, way).items()],
            ["ticker", "name", "index_change"],
        ),
        loading_changes=_table(
            [astuple(move) for move in changes.moves],
            ["ticker", "loading_name", "loading_before", "loading_after"],
        ),
    )


def _all_well(manifest: Manifest, sources: pd.DataFrame) -> str:
    dates = f"prices through {manifest.prices_through}, factors through {manifest.factors_through}"
    if manifest.is_demo:
        return f"This is {manifest.source} data, with {dates}."
    troubled = ", ".join(sources.index[sources["outcome"] != "ok"])
    return f"The data is fresh: {dates}{f'; not everything came from {troubled}' * bool(troubled)}."


def _sources(outcomes: dict[str, Outcome], today: date) -> pd.DataFrame:
    rows = [
        (name, each.fetched, _age(each.fetched, today), each.problem or "ok")
        if each.fetched
        else (name, None, None, each.problem or "not fetched yet")
        for name, each in outcomes.items()
    ]
    return _table(rows, ["data_source", "fetched", "age_days", "outcome"])


def _table(rows: list[Any], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns).set_index(columns[0])


def _newest_first(events: pd.DataFrame) -> pd.DataFrame:
    return events.sort_values("date", ascending=False, kind="stable").set_index("ticker")


def _today(now: datetime | None) -> date:
    return (now or datetime.now(UTC)).astimezone(UTC).date()


def _age(stamp: str, today: date) -> int:
    return (today - date.fromisoformat(stamp[:10])).days
