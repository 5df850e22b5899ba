"""Controls whose state is the address. They are drawn by assets/controls.js."""

from collections.abc import Callable, Mapping

import pandas as pd
from dash import html

from dashboard.components.layout import attributes
from dashboard.view import Content, View, component, question_of
from loadstone.data.settings import Settings
from loadstone.store.market_data import FORMER, MEMBER

_WINDOWS = (6, 12, 24, 36, 60, 120, 240)


def _choice(
    name: str, label: str, labels: Mapping[str, str], chosen: str | list[str], **more: object
) -> Content:
    """A wrong value in the address is listed too, so that it can be seen and changed."""
    values = [chosen] if isinstance(chosen, str) else chosen
    known = {**labels, **{value: value[:40] for value in values if value and value not in labels}}
    options = [{"label": text, "value": value} for value, text in known.items()]
    return component("Choice", name=name, label=label, options=options, chosen=chosen, **more)


def pick_one(
    view: View, name: str, label: str, labels: Mapping[str, str], default: str, wide: bool = False
) -> Content:
    return _choice(name, label, labels, view.get(name, default), usual=default, isWide=wide)


def pick_among(
    view: View, name: str, label: str, labels: Mapping[str, str], default: str
) -> Content:
    """For a list that changes with the settings, where the page falls back on the default."""
    return _choice(name, label, labels, view.one_of(name, labels, default), usual=default)


def pick_many(
    view: View, name: str, label: str, labels: Mapping[str, str], placeholder: str, usual: str = ""
) -> Content:
    """``usual`` is ticked while the address has none, so that a second tick adds to it."""
    ticked = [usual] if usual else []
    chosen = view.all(name) or ticked
    return _choice(name, label, labels, chosen, usual=ticked, placeholder=placeholder, isWide=True)


def typed(view: View, name: str, label: str, placeholder: str, wide: bool = False) -> Content:
    text = view.get(name)
    return component(
        "Typed", name=name, label=label, text=text, placeholder=placeholder, isWide=wide
    )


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
) -> Content:
    """A list for a declared option."""
    return pick_one(view, name, *_declared(method, name, labels, default))


def switch(
    view: View, method: Callable, name: str, labels: Mapping[str, str] | None = None
) -> html.Div:
    """A declared option's few choices side by side, as links."""
    _, labels, default = _declared(method, name, labels, None)
    return shortcuts(view, name, labels, view.one_of(name, labels, default), default)


def shortcuts(
    view: View, name: str, labels: Mapping[str, str], chosen: str, default: str = ""
) -> html.Div:
    """A link for each value. ``chosen`` may be none of them."""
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
