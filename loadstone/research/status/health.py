"""How fresh and how whole the data is."""

from dataclasses import astuple
from datetime import datetime
from typing import Any

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import age_in_days, provenance, staleness
from loadstone.data.risk_forecasts import FAILED, risk_state
from loadstone.display.answer import Answer, on_request
from loadstone.options import Options
from loadstone.research.status import wording
from loadstone.research.status.self_check import SelfCheck, self_check
from loadstone.store.activity import read_activity
from loadstone.store.manifest import Changes, Outcome
from loadstone.store.market_data import CARRIED_OVER, FORMER, LARGE_MOVE, SOURCES_DIFFER


class Status(Answer, words=wording.status, main_table="sources"):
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
    still_to_come: str | None
    """A sentence, while the download is unfinished."""
    risk_models: str
    """``ready``, ``pending`` while a refresh builds them, or ``failed`` if there are none."""
    self_check_tracking_error: float | None
    """Of the members' cap-weighted return against the benchmark's, over the last 60 months."""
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
    self_check: pd.DataFrame = on_request()
    """Those returns, month by month. It needs an index fund's holdings."""
    check: SelfCheck | None = on_request()
    staleness: str | None = on_request()


def status(dataset: Dataset, options: Options, now: datetime | None = None) -> Status:
    """How fresh the data is, and what changed. The command exits with 1 if it is stale."""
    manifest, details = dataset.manifest, dataset.manifest.details
    securities, events = dataset.snapshot.tables["securities"], dataset.snapshot.tables["events"]
    check = self_check(dataset)
    if (fund := dataset.index_fund) is not None:
        # Where the prices were kept, only the stock's own page mentions the difference.
        events = pd.concat(
            [events, fund.events[fund.events["kind"] != SOURCES_DIFFER]], ignore_index=True
        )
    store, stale = dataset.store, staleness(manifest, now)
    attempt = read_activity(store.folder, now) if store else None
    changes = details.changes or Changes()
    is_carried, is_large = events["kind"] == CARRIED_OVER, events["kind"] == LARGE_MOVE
    is_former = events["ticker"].map(securities["role"]) == FORMER
    risk, is_behind = risk_state(dataset), store and store.current_id() not in (None, manifest.id)
    return Status(
        about=provenance(dataset),
        remarks={
            **{f"source_{number}": note for number, note in enumerate(details.notes, start=1)},
            "risk_models": risk.message if store and risk.status == FAILED else "",
            "snapshot": wording.NOT_THE_NEWEST if is_behind else "",
        },
        staleness=stale,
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
        still_to_come=details.unfinished,
        risk_models=risk.status,
        check=check,
        self_check=check.months if check else pd.DataFrame(),
        self_check_tracking_error=check.tracking_error if check else None,
        sources=_sources(details.sources, now),
        excluded=_table(
            [(t, securities["name"].get(t), why) for t, why in sorted(manifest.excluded.items())],
            ["ticker", "name", "reason"],
        ),
        carried_over=_table(
            [
                (each.ticker, each.date, age_in_days(each.date, now), each.detail)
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


def _sources(outcomes: dict[str, Outcome], now: datetime | None) -> pd.DataFrame:
    rows = [
        (name, each.fetched, age_in_days(each.fetched, now), each.problem or "ok")
        if each.fetched
        else (name, None, None, each.problem or "not fetched yet")
        for name, each in outcomes.items()
    ]
    return _table(rows, ["data_source", "fetched", "age_days", "outcome"])


def _table(rows: list[Any], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns).set_index(columns[0])


def _newest_first(events: pd.DataFrame) -> pd.DataFrame:
    return events.sort_values("date", ascending=False, kind="stable").set_index("ticker")
