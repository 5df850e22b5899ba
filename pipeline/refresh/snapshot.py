"""From checked data to a snapshot: the default fits, and what changed since the last one."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from loadstone.research.answer import provenance
from loadstone.research.dataset import Dataset
from loadstone.research.loadings import loadings
from loadstone.research.models import MODELS
from loadstone.research.settings import Settings
from loadstone.store.calendar import price_frequency
from loadstone.store.market_data import MEMBER, TABLE_NAMES, MarketData
from loadstone.store.snapshot import Snapshot, Tables
from pipeline.sources.contract import Fetched, Outcome

_LARGEST_MOVES = 10
_ROUNDING = 0.005


def build_snapshot(fetched: Fetched, source: str, previous: Snapshot | None) -> Snapshot:
    draft = Snapshot.of(fetched.data, source, french_vintage=fetched.french_vintage)
    dataset = Dataset(draft)
    has_carhart = set(MODELS["carhart"].columns.values()) <= set(fetched.data.factors_monthly)
    models = ["capm", "carhart"] if has_carhart else ["capm"]
    fits = {model: loadings(dataset, Settings(model=model)) for model in models}
    model, default = models[-1], fits[models[-1]]
    outcomes = fetched.outcomes or {source.capitalize(): Outcome(draft.manifest.created)}
    details = {
        "fit": {
            name: default.about[name] for name in default.about if name not in provenance(dataset)
        },
        "n_modelled": len(default.stocks),
        "price_frequency": price_frequency(fetched.data.prices),
        "sources": {name: asdict(outcome) for name, outcome in outcomes.items()},
        "unpriced": fetched.unpriced,
        "notes": fetched.notes,
        "changes": previous and _changes(previous, dataset, model, default.stocks),
    }
    excluded = {
        ticker: fetched.unpriced.get(ticker, reason)
        for ticker, reason in default.excluded["reason"].items()
    }
    tables = {**draft.tables, **fetched.memory, **{name: fit.stocks for name, fit in fits.items()}}
    # Newer prices of a fund, or of a few members, must not make the rest look fresh.
    n_priced = fetched.data.prices.filter(dataset.members).count(axis=1)
    through = n_priced.index[2 * n_priced >= n_priced.max()][-1]
    manifest = replace(
        draft.manifest, prices_through=f"{through:%Y-%m-%d}", excluded=excluded, details=details
    )
    return Snapshot(manifest, Tables(tables))


def rebuild_snapshot(before: Snapshot, data: MarketData) -> Snapshot:
    """``before`` with other data, and its record of the refresh that it came from."""
    manifest = before.manifest
    fetched = Fetched(
        data,
        manifest.french_vintage,
        {name: Outcome(**outcome) for name, outcome in manifest.details["sources"].items()},
        {
            ticker: why
            for ticker, why in manifest.details["unpriced"].items()
            if ticker not in data.prices
        },
        {name: before.tables[name] for name in before.tables if name not in TABLE_NAMES},
        manifest.details.get("notes", []),
    )
    snapshot = build_snapshot(fetched, manifest.source, None)
    snapshot.manifest.details["changes"] = manifest.details["changes"]
    return snapshot


def _changes(
    previous: Snapshot, dataset: Dataset, model: str, stocks: pd.DataFrame
) -> dict[str, Any]:
    securities = previous.tables["securities"]
    before, now = securities["name"][securities["role"] == MEMBER], dataset.members
    names = MODELS[model].loadings
    earlier = previous.tables.get(model, stocks.iloc[:0])
    both = pd.DataFrame({"before": earlier[names].stack(), "after": stocks[names].stack()}).dropna()
    size = (both["after"] - both["before"]).abs()
    largest = both.loc[size[size >= _ROUNDING].nlargest(_LARGEST_MOVES).index]
    return {
        "since": previous.manifest.created,
        "joined": dataset.data.securities["name"][now.difference(before.index)].to_dict(),
        "left": before[before.index.difference(now)].to_dict(),
        "moves": largest.rename_axis(["ticker", "loading"]).reset_index().to_dict("records"),
    }
