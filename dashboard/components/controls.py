"""Controls whose state is the address. The browser's `writeAddress` keeps the two in step."""

from collections.abc import Mapping

import pandas as pd
from dash import dcc, html

from dashboard.components.layout import attributes
from dashboard.view import Content, View
from loadstone.errors import LoadstoneError
from loadstone.research.models import MODELS
from loadstone.research.settings import DEFAULT_MONTHS, MIN_MONTHS, UNIVERSES, Settings
from loadstone.research.universe import usual_universe
from loadstone.research.window import window_of
from loadstone.stats.standard_errors import ERRORS
from loadstone.store.market_data import FORMER, MEMBER

# The value that stands for "not in the address"; loadstone.js knows it too.
_DEFAULT = "default"


def _options(view: View, name: str, labels: Mapping[str, str], default: str) -> tuple[list, str]:
    """The control's value is the address's, even a wrong one, so drawing never navigates."""
    chosen = view.get(name, _DEFAULT)
    options = [
        {"label": label, "value": _DEFAULT if value == default != chosen else value}
        for value, label in labels.items()
    ]
    if chosen != _DEFAULT and chosen not in labels:
        options.append({"label": chosen[:20], "value": chosen})
    return options, chosen


def field(label: str, control: Content, wide: bool = False) -> html.Label:
    return html.Label([html.Span(label), control], className="field wide" if wide else "field")


def pick_one(
    view: View, name: str, label: str, labels: Mapping[str, str], default: str, wide: bool = False
) -> html.Label:
    options, chosen = _options(view, name, labels, default)
    dropdown = dcc.Dropdown(
        options, chosen, id={"param": name}, clearable=False, searchable=len(options) > 15
    )
    return field(label, dropdown, wide)


def pick_many(
    view: View, name: str, label: str, labels: Mapping[str, str], placeholder: str
) -> html.Label:
    chosen = view.all(name)
    known = {**labels, **{value: value[:40] for value in chosen if value not in labels}}
    options = [{"label": text, "value": value} for value, text in known.items()]
    dropdown = dcc.Dropdown(
        options, chosen, id={"param": name}, multi=True, placeholder=placeholder
    )
    return field(label, dropdown, wide=True)


def typed(view: View, name: str, label: str, placeholder: str, wide: bool = False) -> html.Label:
    """Takes effect on Enter, or on leaving the box."""
    box = dcc.Input(view.get(name), id={"param": name}, placeholder=placeholder, debounce=True)
    return field(label, box, wide)


def month_labels(months: pd.PeriodIndex, default: str) -> dict[str, str]:
    return {"": default, **{month: month for month in months.astype(str)[::-1]}}


def switch(view: View, name: str, labels: Mapping[str, str], default: str) -> html.Div:
    """A few choices side by side, as links."""
    chosen = view.get(name) if view.get(name) in labels else default
    links = [
        html.A(
            label,
            href=view.here(**{name: [] if value == default else [value]}),
            **attributes(aria_current=str(value == chosen).lower()),
        )
        for value, label in labels.items()
    ]
    return html.Div(links, className="switch", role="group")


def toolbar(*controls: Content) -> html.Div:
    return html.Div(controls, className="toolbar")


def ticker_labels(view: View, funds_first: bool = False) -> dict[str, str]:
    def labels() -> dict[str, str]:
        known = view.dataset.data.securities.loc[view.dataset.priced].sort_index()
        if funds_first:
            known = known.sort_values(
                "role", key=lambda role: role.isin([MEMBER, FORMER]), kind="stable"
            )
        names = known["name"].to_dict().items()
        return {
            ticker: ticker if name == ticker else f"{ticker} · {name}" for ticker, name in names
        }

    return view.dataset.remember(("ticker labels", funds_first), labels)


def control_bar(view: View, has_own_universe: bool) -> list[Content]:
    dataset = view.dataset
    try:
        settings = view.settings
        members = usual_universe(dataset, settings)
    except LoadstoneError:
        settings, members = Settings(), "current"
    latest = window_of(dataset, Settings(model="capm")).latest
    months = dataset.member_months[dataset.member_months <= latest][MIN_MONTHS - 1 :]
    lengths = [*([6, 12] if settings.is_daily else []), 24, 36, 60, 120, 240]
    usual_errors = Settings(frequency=settings.frequency).error_kind
    return [
        pick_one(view, "model", "Model", {k: m.label for k, m in MODELS.items()}, Settings.model),
        pick_one(
            view, "months", "Window", {str(n): f"{n} months" for n in lengths}, str(DEFAULT_MONTHS)
        ),
        pick_one(view, "end", "Ending", month_labels(months, "Latest"), ""),
        pick_one(view, "frequency", "Returns", {"monthly": "Monthly", "daily": "Daily"}, "monthly"),
        pick_one(view, "errors", "Errors", ERRORS, usual_errors),
        None if has_own_universe else pick_one(view, "universe", "Stocks", UNIVERSES, members),
    ]
