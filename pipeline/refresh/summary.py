"""What a refresh tells its user when it has published."""

from collections.abc import Sequence

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MODELS
from loadstone.phrases import first_few
from loadstone.research.status import wording
from loadstone.research.status.self_check import self_check
from loadstone.store.snapshot import Snapshot

_MOST_NAMED = 30


def summary_lines(snapshot: Snapshot) -> list[str]:
    manifest, details = snapshot.manifest, snapshot.manifest.details
    model, start, end = (str(details.fit[name]) for name in ("model", "start", "end"))
    lines = [
        f"Modelled {details.n_modelled:,} of {manifest.n_members:,} stocks "
        f"({MODELS[model].label}, {start} to {end}).",
        f"Prices through {manifest.prices_through}, factors through {manifest.factors_through}.",
    ]
    if model != "carhart":
        lines.append("Only CAPM was fitted: Carhart needs French's F-F_Momentum_Factor file.")
    if details.price_frequency == "weekly":
        lines.append("The prices are weekly, so each month ends at its last weekly close.")
    if details.price_frequency != "daily":
        lines.append("There will be no risk models, which need daily prices.")
    if check := self_check(Dataset(snapshot)):
        lines += [wording.holdings(check), wording.self_check(check)]
    lines += details.notes
    if manifest.excluded:
        lines.append(f"Left out {len(manifest.excluded):,}:")
        reasons = [f"{ticker}: {reason}" for ticker, reason in sorted(manifest.excluded.items())]
        lines += [f"  {line}" for line in _first(reasons)]
    events = snapshot.tables["events"]
    if len(events):
        lines.append("Price checks:")
    for (kind, action), found in events.groupby(["kind", "action"]):
        tickers = first_few(found["ticker"].unique())
        lines.append(f"  {kind}, {action} ({len(found):,}): {tickers}")
    for name, outcome in details.sources.items():
        if outcome.problem:
            age = f"last fetched {outcome.fetched[:10]}" if outcome.fetched else "no data yet"
            lines.append(f"{name}: {outcome.problem} ({age}).")
    return lines


def _first(items: Sequence[str]) -> list[str]:
    rest = len(items) - _MOST_NAMED
    return [*items[:_MOST_NAMED], f"and {rest:,} more"] if rest > 1 else list(items)
