"""Which mix of indices a fund behaves like, and how that has drifted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.settings import MIN_MONTHS
from loadstone.display.answer import on_request
from loadstone.errors import InvalidInputError
from loadstone.options import Options, between
from loadstone.readers.options import ReadOptions
from loadstone.research.own_series import FactorTables
from loadstone.research.subjects import (
    NAME_OR_FILE,
    Returns,
    Subject,
    read_indices,
    subject_of,
    subjects_in,
)
from loadstone.stats.style import rolling_style_weights, style_weights

MAX_STYLES = 60
_THIRDS, _DRIFT = 3, 0.15
_NO_MONTHS = "There is no style analysis, since that is monthly and weeks do not add up to months."


@dataclass(frozen=True)
class Preset:
    label: str
    funds: dict[str, str]
    """What each fund stands for; empty text takes the fund's own name."""


PRESETS = {
    "broad": Preset(
        "Size and value, with bonds and foreign stocks",
        {
            "IWD": "Large value",
            "IWF": "Large growth",
            "IWN": "Small value",
            "IWO": "Small growth",
            "EFA": "Developed markets",
            "EEM": "Emerging markets",
            "AGG": "Bonds",
            "BIL": "Treasury bills",
        },
    ),
    "sectors": Preset(
        "Sectors",
        {
            "XLC": "Communication Services",
            "XLY": "Consumer Discretionary",
            "XLP": "Consumer Staples",
            "XLE": "Energy",
            "XLF": "Financials",
            "XLV": "Health Care",
            "XLI": "Industrials",
            "XLK": "Information Technology",
            "XLB": "Materials",
            "XLRE": "Real Estate",
            "XLU": "Utilities",
            **{f"SIMS{number}": "" for number in range(1, 12)},
        },
    ),
}


class StyleOptions(Options):
    styles: Annotated[Returns | Sequence[str] | None, NAME_OR_FILE] = Field(
        default=None,
        description=f"A preset ({', '.join(PRESETS)}), tickers with commas, or a file of indices.",
    )
    style_window: Annotated[int, between(12, 240)] = Field(
        default=36, title="Window", description="The months in each fit of the style's drift."
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Style:
    """Empty where there is nothing to fit, and a note then says why."""

    style_weights: pd.Series = field(default_factory=lambda: pd.Series(dtype=np.float64))
    style_r2: float = np.nan
    selection_annual: float = np.nan
    selection_se: float = np.nan
    style_start: str | None = None
    style_end: str | None = None
    has_drifted: bool | None = None
    """Whether a weight moved by 15 points from the first third of its history to the last."""
    drift_index: str | None = None
    drift_early: float = np.nan
    drift_late: float = np.nan
    styles: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By index, largest first: its `name` and `weight`."""
    style_drift: pd.DataFrame = on_request(default_factory=pd.DataFrame)
    """Months by indices: the weights over the sliding window that ends with each month."""
    presets: dict[str, str] = on_request()
    """The labels of those that this data has funds for."""


def style_presets(dataset: Dataset | None) -> dict[str, list[str]]:
    """The presets of which this data has at least two funds, each with those funds."""
    priced = () if dataset is None else dataset.data.prices.columns
    held = {name: [t for t in each.funds if t in priced] for name, each in PRESETS.items()}
    return {name: tickers for name, tickers in held.items() if len(tickers) > 1}


def analyse_style(
    dataset: Dataset | None,
    fund: Subject,
    months: pd.PeriodIndex,
    options: StyleOptions,
    factors: FactorTables | None,
) -> tuple[Style, dict[str, str]]:
    """On those of ``months`` that the fund and every index have, with remarks on what was used.

    Drift takes the whole history: five years hold too few windows to tell it from noise.
    """
    indices, names, remark = _indices(dataset, options, factors, months)
    presets = {name: PRESETS[name].label for name in style_presets(dataset)}
    said = {"indices": remark}
    if indices.empty:
        return Style(presets=presets), said
    if fund.is_weekly:
        return Style(presets=presets), {"indices": _NO_MONTHS}
    history = fund.monthly.loc[: months[-1]].dropna()
    in_window = indices.reindex(history.index.intersection(months))
    shared = in_window.dropna()
    shortest = in_window.count().idxmin() if len(shared) < len(in_window) else None
    if len(shared) < MIN_MONTHS:
        cause = f"; {shortest} has the fewest" if shortest else ""
        shortfall = f"the fund and the indices share {len(shared)}{cause}"
        said["style_months"] = f"Style analysis needs {MIN_MONTHS} months, and {shortfall}."
        return Style(presets=presets), said
    if shortest:
        said["style_months"] = (
            f"Style uses {len(shared)} of the {len(in_window)} months, {shared.index[0]} to "
            f"{shared.index[-1]}: those that every index has. {shortest} has the fewest."
        )
    own, always = history[shared.index], indices.reindex(history.index).dropna()
    weights = style_weights(own, shared)
    selection = own - shared @ weights
    drift = rolling_style_weights(history[always.index], always, options.style_window)
    table = pd.DataFrame({"name": pd.Series(names, dtype="str"), "weight": weights})
    return Style(
        style_weights=weights,
        style_r2=1 - selection.var() / own.var(),
        selection_annual=12 * selection.mean(),
        selection_se=12 * selection.sem(),
        style_start=str(shared.index[0]),
        style_end=str(shared.index[-1]),
        styles=table.sort_values("weight", ascending=False, kind="stable").rename_axis("style"),
        style_drift=drift.rename_axis("month"),
        presets=presets,
        **_largest_shift(drift),
    ), said


def _largest_shift(drift: pd.DataFrame) -> dict[str, Any]:
    if not (third := len(drift) // _THIRDS):
        return {}
    early, late = drift.head(third).mean(), drift.tail(third).mean()
    shifts = (late - early).abs()
    index = shifts.idxmax()
    shift = {"drift_index": index, "drift_early": early[index], "drift_late": late[index]}
    return shift | {"has_drifted": bool(shifts[index] >= _DRIFT)}


def _indices(
    dataset: Dataset | None,
    options: StyleOptions,
    factors: FactorTables | None,
    months: pd.PeriodIndex,
) -> tuple[pd.DataFrame, dict[str, str], str]:
    """Monthly returns by index, what to call each, and a remark."""
    styles, available, remark = options.styles, style_presets(dataset), ""
    if not isinstance(styles, str | list | tuple | None):
        file = read_indices(styles, ReadOptions.among(options))
        _check_count(file.values.columns)
        indices = subjects_in(file, factors)
        if any(each.is_weekly for each in indices):
            return pd.DataFrame(), {}, _NO_MONTHS
        found = list(filter(None, (each.findings(months) for each in indices)))
        if not file.is_adjusted:
            found.append("They may lack dividends.")
        remark = f"Style indices: {' '.join((*file.understood, *file.warnings, *found))}"
        returns = {each.name: each.monthly for each in indices}
        return pd.DataFrame(returns), {name: name for name in returns}, remark
    chosen = styles or next(iter(available), "broad")
    known = {ticker: name for each in PRESETS.values() for ticker, name in each.funds.items()}
    if isinstance(chosen, str) and (preset := chosen.strip().lower()) in PRESETS:
        tickers = available.get(preset, [])
        absent = [t for t, name in PRESETS[preset].funds.items() if name and t not in tickers]
        if not tickers:
            remedy = f"give a file of them, or run `loadstone add {' '.join(absent)}`"
            return pd.DataFrame(), {}, f"There is no style analysis, for lack of indices: {remedy}."
        if absent and all(known[ticker] for ticker in tickers):
            remark = f"The style mix lacks {', '.join(absent)}: `loadstone add` fetches them."
    else:
        tickers = re.findall(r"[^\s,;]+", chosen) if isinstance(chosen, str) else list(chosen)
        _check_count(tickers)
    returns = {each.name: each.monthly for each in (subject_of(dataset, t) for t in tickers)}
    _check_count(list(returns))
    assert dataset is not None
    names = {
        ticker: known.get(ticker) or dataset.data.securities.at[ticker, "name"]
        for ticker in returns
    }
    return pd.DataFrame(returns), names, remark


def _check_count(indices: Sequence[str]) -> None:
    if not 2 <= len(indices) <= MAX_STYLES:
        raise InvalidInputError(
            f"Style analysis takes a preset ({', '.join(PRESETS)}) or from 2 to {MAX_STYLES} "
            f"indices, not {len(indices):,}."
        )
