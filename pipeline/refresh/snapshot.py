"""From checked data to a snapshot: the default fits, and what changed since the last one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MODELS
from loadstone.data.provenance import provenance
from loadstone.data.settings import Settings
from loadstone.research.index.loadings import loadings
from loadstone.store.calendar import price_frequency
from loadstone.store.index_fund import IndexFund
from loadstone.store.manifest import Changes, LoadingMove, Outcome
from loadstone.store.market_data import MEMBER, TABLE_NAMES, MarketData
from loadstone.store.snapshot import Snapshot, Tables
from pipeline.checks.corrections import Correction
from pipeline.index_fund import reconcile
from pipeline.sources.contract import Fetched

_LARGEST_MOVES = 10
_ROUNDING = 0.005


def build_snapshot(
    fetched: Fetched, source: str, previous: Snapshot | None, corrections: Sequence[Correction]
) -> Snapshot:
    fund, notes = reconcile(fetched.data, corrections)
    draft = Snapshot.of(fetched.data, source, fund, french_vintage=fetched.french_vintage)
    dataset = Dataset(draft)
    has_carhart = not MODELS["carhart"].missing_from(fetched.data.factors_monthly)
    models = ["capm", "carhart"] if has_carhart else ["capm"]
    fits = {model: loadings(dataset, Settings(model=model)) for model in models}
    model, default = models[-1], fits[models[-1]]
    record, about = fetched.record, provenance(dataset)
    fitted: dict[str, Any] = dict(default.about)
    details = replace(
        record,
        fit={name: value for name, value in fitted.items() if name not in about},
        n_modelled=len(default.stocks),
        price_frequency=price_frequency(fetched.data.prices),
        sources=record.sources or {source.capitalize(): Outcome(draft.manifest.created)},
        unpriced={t: why for t, why in record.unpriced.items() if t not in dataset.priced},
        notes=list(dict.fromkeys([*record.notes, *notes])),
        changes=_changes(previous, dataset, model, default.stocks) if previous else record.changes,
    )
    excluded = {t: details.unpriced.get(t, why) for t, why in default.excluded["reason"].items()}
    tables = {**draft.tables, **fetched.memory, **{name: fit.stocks for name, fit in fits.items()}}
    through = _last_full_day(fetched.data.prices, dataset.members)
    manifest = replace(
        draft.manifest, prices_through=f"{through:%Y-%m-%d}", excluded=excluded, details=details
    )
    return Snapshot(manifest, Tables(tables))


def _last_full_day(prices: pd.DataFrame, members: pd.Index) -> pd.Timestamp:
    """Newer prices of a fund, or of a few members, must not make the rest look fresh."""
    columns, n_priced = prices.to_numpy().T, np.zeros(len(prices), dtype=np.int32)
    for position in np.flatnonzero(prices.columns.isin(members)):
        n_priced += ~np.isnan(columns[position])
    return prices.index[2 * n_priced >= n_priced.max()][-1]


def rebuild_snapshot(
    before: Snapshot, data: MarketData, corrections: Sequence[Correction]
) -> Snapshot:
    """``before`` with other data, and its record of the refresh that it came from."""
    manifest = before.manifest
    derived = (*TABLE_NAMES, *IndexFund.table_names())
    memory = {name: before.tables[name] for name in before.tables if name not in derived}
    fetched = Fetched(data, manifest.french_vintage, manifest.details, memory)
    return build_snapshot(fetched, manifest.source, None, corrections)


def _changes(previous: Snapshot, dataset: Dataset, model: str, stocks: pd.DataFrame) -> Changes:
    securities = previous.tables["securities"]
    before, now = securities["name"][securities["role"] == MEMBER], dataset.members
    names = MODELS[model].loadings
    earlier = previous.tables.get(model, stocks.iloc[:0])
    both = pd.DataFrame({"before": earlier[names].stack(), "after": stocks[names].stack()}).dropna()
    size = (both["after"] - both["before"]).abs()
    largest = both.loc[size[size >= _ROUNDING].nlargest(_LARGEST_MOVES).index]
    return Changes(
        since=previous.manifest.created,
        joined=dataset.data.securities["name"][now.difference(before.index)].to_dict(),
        left=before[before.index.difference(now)].to_dict(),
        moves=[LoadingMove(*row) for row in largest.reset_index().itertuples(index=False)],
    )
