"""Walk every model through the month-ends, scoring each forecast on the month that followed."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import model_tables
from loadstone.data.risk_models import (
    BLEND,
    CARHART,
    CROSS_SECTIONAL,
    HYBRID,
    LEDOIT_WOLF,
    MACRO,
    MISSED,
    RISK_MODELS,
    STATISTICAL,
    Conditions,
    assemble,
)
from loadstone.stats.risk import scoring
from loadstone.stats.risk.characteristics import characteristics
from loadstone.stats.risk.combined import recent_variance
from loadstone.stats.risk.cross_sectional import CrossSection, walk_cross_sectional
from loadstone.stats.risk.model import MIN_DAYS, WINDOW_DAYS, RiskModel, with_peers_standing_in
from loadstone.stats.risk.panel import INDEX, Panel
from loadstone.stats.risk.statistical import principal_components, with_recent_covariance
from loadstone.store.calendar import last_finished_month
from loadstone.store.market_data import UNCLASSIFIED
from pipeline.risk import time_series
from pipeline.risk.components import SCREE_COLUMNS, scree
from pipeline.risk.left_out import left_out
from pipeline.risk.panel import build_panel, first_forecast_day, in_index

_MIN_SCORED_STOCKS = 4
# Ledoit-Wolf has no answer for a short history, so every model is scored without those stocks.
_SCORED_HISTORY = 0.9


def build_part(
    dataset: Dataset, progress: Callable[[str], None]
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """The tables and the manifest that `Forecasts` reads."""
    progress("Risk: measuring characteristics")
    panel = build_panel(dataset)
    rows = _forecast_rows(panel, first_forecast_day(dataset))
    days = panel.days[rows]
    is_followed = days.to_period("M") < last_finished_month(panel.days[-1])

    history: dict[str, dict[pd.Timestamp, RiskModel]] = defaultdict(dict)
    screes, scores, conditions = [], [], []
    walk = walk_cross_sectional(panel, characteristics(panel), rows)
    for step, (row, day, section) in enumerate(zip(rows, days, walk, strict=True)):
        if step == 0 or day.month == 1:
            progress(f"Risk: forecasts for {day.year}")
        fitted, found = _fit_at(dataset, panel, row, section)
        screes += found
        conditions.append(
            {
                "index_variance": recent_variance(panel.index_returns[INDEX][:day]),
                "specific_regime": section.specific_regime,
            }
        )
        if is_followed[step]:
            now = Conditions(
                panel.index_weights(row), _window(panel, row), panel.companies, **conditions[-1]
            )
            scores.append(_score(panel, row, rows[step + 1], fitted, now))
        for name, model in fitted.items():
            history[name][day] = model

    progress("Risk: saving")
    manifest = {
        "days": {name: [f"{day:%Y-%m-%d}" for day in own] for name, own in history.items()},
        "left_out": left_out(dataset, panel, section.model.factors, fitted),
    }
    tables = {
        "stocks": pd.DataFrame({"company": panel.companies}),
        "standing": _standing(dataset, panel, rows),
        "index_returns": panel.index_returns,
        "conditions": pd.DataFrame(conditions, days),
        "screes": pd.DataFrame(screes, columns=["day", "model", *SCREE_COLUMNS]),
    }
    if any(each is not None for each in scores):
        tables["scores"] = pd.concat(scores, ignore_index=True)
    while history:
        tables |= model_tables(*history.popitem())
    return tables, manifest


def _forecast_rows(panel: Panel, first: pd.Timestamp) -> list[int]:
    months = panel.days.to_period("M")
    is_wanted = np.r_[months[1:] != months[:-1], True]
    is_wanted[:-1] &= panel.days[:-1] >= first
    is_wanted[:MIN_DAYS] = False
    return np.flatnonzero(is_wanted).tolist()


def _window(panel: Panel, row: int) -> pd.DataFrame:
    return panel.returns.iloc[max(0, row + 1 - WINDOW_DAYS) : row + 1]


def _fit_at(
    dataset: Dataset, panel: Panel, row: int, section: CrossSection
) -> tuple[dict[str, RiskModel], list[tuple[Any, ...]]]:
    """Each fitted model for all of the panel's stocks, and the screes behind them."""
    day, members = panel.days[row], panel.tickers[panel.members[row]]
    found = {
        STATISTICAL: principal_components(_window(panel, row), members, "Component", at_least=1),
        CROSS_SECTIONAL: principal_components(section.residuals, members, "Missed"),
    }
    models = {STATISTICAL: with_recent_covariance(found[STATISTICAL].model)}
    if french := time_series.carhart(dataset, day, panel.tickers):
        models[CARHART], fit = french
        # No forecast uses these components, so the last close's are enough.
        if day == panel.days[-1] and isinstance(fit.periods, pd.DatetimeIndex):
            found[CARHART] = principal_components(fit.residuals, members, "Missed")
    if macro := time_series.macro(dataset, day, panel.tickers):
        models[MACRO] = macro

    fitted = {
        name: with_peers_standing_in(model, panel.sectors_at(row), members)
        for name, model in models.items()
        if (members.get_indexer(model.tickers) >= 0).any()
    }
    industries = dataset.data.securities["industry"].replace(UNCLASSIFIED, None)
    screes = [
        (day, name, *component)
        for name, each in found.items()
        for component in scree(each, section.model.factor_returns, members, industries)
    ]
    missed = found[CROSS_SECTIONAL].model.of(panel.tickers)
    return {CROSS_SECTIONAL: section.model, MISSED: missed, **fitted}, screes


def _score(
    panel: Panel, row: int, next_row: int, fitted: dict[str, RiskModel], now: Conditions
) -> pd.DataFrame | None:
    weights, window = now.index_weights, _window(panel, row)
    realised = panel.returns.iloc[row + 1 : next_row + 1][weights.index].dropna(axis=1)
    realised = realised.loc[:, window[realised.columns].notna().mean() >= _SCORED_HISTORY]
    if realised.shape[1] < _MIN_SCORED_STOCKS:
        return None
    models = {
        name: assemble(name, fitted.__getitem__, now)
        for name in RISK_MODELS
        if name in fitted or name in (BLEND, HYBRID)
    }
    models[LEDOIT_WOLF] = scoring.ledoit_wolf(window[realised.columns])
    day = panel.days[row]
    portfolios = scoring.trial_portfolios(weights[realised.columns], panel.sectors_at(row), day)
    return scoring.score_month(models, portfolios, realised).assign(day=day)


def _standing(dataset: Dataset, panel: Panel, rows: list[int]) -> pd.DataFrame:
    days, caps = panel.days[rows], panel.caps[rows] * panel.members[rows]
    is_priced = dataset.data.prices[panel.tickers].notna().cummax().loc[days]
    return pd.DataFrame(
        {
            "weight": (caps / caps.sum(axis=1, keepdims=True)).ravel(),
            "is_member": in_index(dataset, days, panel.tickers).ravel(),
            "is_priced": is_priced.to_numpy().ravel(),
            "sector": pd.concat([panel.sectors_at(row) for row in rows], ignore_index=True),
        }
    )
