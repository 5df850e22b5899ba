"""Controls whose state is the address. The browser's `writeAddress` keeps the two in step."""

from collections.abc import Callable, Mapping

import pandas as pd
from dash import dcc, html

from dashboard.components.layout import attributes
from dashboard.view import Content, View, question_of
from loadstone.data.settings import Settings
from loadstone.store.market_data import FORMER, MEMBER

_WINDOWS = (6, 12, 24, 36, 60, 120, 240)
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
    view: View, name: str, label: str, labels: Mapping[str, str], placeholder: str, usual: str = ""
) -> html.Label:
    """``usual`` is ticked while the address has none, so that a second tick adds to it."""
    chosen = view.all(name)
    if usual and not chosen:
        chosen = [f"{_DEFAULT}:{usual}"]
        labels = {chosen[0] if value == usual else value: text for value, text in labels.items()}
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


def _declared(
    method: Callable,
    name: str,
    labels: Mapping[str, str] | None,
    default: str | None,
) -> tuple[str, Mapping[str, str], str]:
    """The title, choices and default of a `Market` method's option, unless they are given."""
    options = question_of(method).options
    field = options.model_fields[name]
    usual = str(field.default or "") if default is None else default
    return str(field.title), labels or options.rules()[name].choices, usual


def pick(
    view: View,
    method: Callable,
    name: str,
    labels: Mapping[str, str] | None = None,
    default: str | None = None,
) -> html.Label:
    """A list for a declared option."""
    return pick_one(view, name, *_declared(method, name, labels, default))


def switch(
    view: View, method: Callable, name: str, labels: Mapping[str, str] | None = None
) -> html.Div:
    """A declared option's few choices side by side, as links."""
    _, labels, default = _declared(method, name, labels, None)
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
        known = view.dataset.data.securities.loc[
            view.dataset.priced.union(view.dataset.monthly_only)
        ].sort_index()
        if funds_first:
            known = known.sort_values(
                "role", key=lambda role: role.isin([MEMBER, FORMER]), kind="stable"
            )
        names = known["name"].to_dict().items()
        return {
            ticker: ticker if name == ticker else f"{ticker} · {name}" for ticker, name in names
        }

    return view.dataset.remember(("ticker labels", funds_first), labels)


def window_labels(settings: Settings) -> dict[str, str]:
    return {str(n): f"{n} months" for n in _WINDOWS if n >= settings.sampling.least_months}
