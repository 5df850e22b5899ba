"""Headings, cards, tiles and messages."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from dash import dcc, html

from dashboard.view import Content, View, component
from loadstone.display.measures import show
from loadstone.errors import LoadstoneError

_FILE_LABELS = {"xlsx": "Excel", "csv": "CSV", "html": "Report"}
_COMMAND_OR_DATE = re.compile(r"`([^`]*)`|\b(\d{4}-\d\d(?:-\d\d)?)\b")


def opening(title: str, headline: str, *aside: Content, welcome: str = "") -> html.Header:
    """Every page opens with its answer, and the front page first says what this is."""
    first = [html.P(welcome, className="welcome")] if welcome else []
    answer = html.P(_marked_up(headline), className="headline")
    words = html.Div([html.H1(title), *first, answer])
    return html.Header([words, html.Div(aside, className="actions")], className="opening")


def card(
    title: str,
    *body: Content,
    reading: str | None = None,
    actions: Sequence[Content] = (),
    span: int = 6,
    anchor: str | None = None,
    tucked: str | None = None,
    is_asked: bool = False,
) -> html.Section:
    """``span`` is in twelfths of a wide screen.

    A phone shows only the title of a card that is ``tucked``, until it is tapped. The browser
    remembers it by that name, which no other card may have. It starts open if it ``is_asked`` for,
    or if a link leads into it.
    """
    top = [html.H2(title), *([html.Div(actions, className="actions")] if actions else [])]
    parts = [html.Div(top, className="card-top"), *([small(reading)] if reading else []), *body]
    if tucked:
        parts.insert(0, component("Opener", name=tucked, label=title, isAsked=is_asked))
    kind = f"card span-{span}" + " tucked" * bool(tucked)
    return html.Section(parts, className=kind, **attributes(id=anchor))


def cards(*children: Content) -> html.Div:
    """A child may be a list of cards, or None."""
    listed = (
        each for child in children for each in (child if isinstance(child, list) else [child])
    )
    return html.Div([each for each in listed if each is not None], className="cards")


def heading(text: str, anchor: str | None = None) -> html.H2:
    return html.H2(text, className="divider span-12", **attributes(id=anchor))


def _marked_up(text: object) -> list[Content]:
    """Backticks mark the commands that a sentence names. A date is kept on one line."""
    parts = zip(_COMMAND_OR_DATE.split(str(text)), cycle((str, html.Code, html.Time)))
    return [kind(part) for part, kind in parts if part]


def small(text: str) -> html.P:
    return html.P(_marked_up(text), className="reading")


def notes(sentences: Sequence[str]) -> Content:
    """Small print, folded away when there is much of it."""
    if sum(map(len, sentences)) < 320:
        return small(" ".join(sentences)) if sentences else None
    return html.Details([html.Summary("Notes"), *map(small, sentences)], className="reading")


def tile(label: str, value: str, detail: Content = "") -> html.Div:
    figure = html.Strong(value, className="words" if len(value) > 12 else "")
    return html.Div([html.Span(label), figure, html.Small(detail)], className="tile")


def estimate_tile(label: str, terms: pd.DataFrame, name: str) -> html.Div:
    value, low, high = (show(name, terms.at[name, each]) for each in ("estimate", "low", "high"))
    return tile(label, value, f"95% interval {low} to {high}")


def tiles(*children: Content) -> html.Div:
    return html.Div([child for child in children if child is not None], className="tiles")


def message(text: object, *more: Content, kind: str = "note") -> html.Div:
    role = "alert" if kind == "error" else "status"
    return html.Div([html.P(_marked_up(text)), *more], className=f"message {kind}", role=role)


def explained(build: Callable[[], Content], title: str | None = None, span: int = 6) -> Content:
    """The content or, where the data cannot give it, what is missing and how to get it."""
    try:
        return build()
    except LoadstoneError as error:
        refusal = message(error, kind="note refusal")
        return card(title, refusal, span=span) if title else refusal


def later(name: str, view: View, span: int = 12, anchor: str | None = None) -> html.Div:
    """A place for one of the page's slow `sections`. Links to its ``anchor`` work meanwhile."""
    named = attributes(id=anchor, role="status")
    waiting = html.Div("Working it out…", className=f"card span-{span} waiting", **named)
    return html.Div(
        [
            dcc.Store(id={"section": name, "part": "context"}, data=view.context),
            html.Div(waiting, id={"section": name, "part": "body"}, className="contents"),
        ],
        className="contents",
    )


def formula(view: View, anchor: str) -> html.A:
    return html.A("Method", href=f"{view.link('/methodology')}#{anchor}", className="button quiet")


def jump(view: View, anchor: str, label: str) -> html.A:
    """A link to further down this page."""
    query = f"?{view.query}" if view.query else ""
    return html.A(f"{label} ↓", href=f"{view.path}{query}#{anchor}", className="button no-print")


def capm_beside(view: View, name: str, value: float) -> str:
    return "" if view.settings.model == "capm" else f"CAPM {show(name, value)}"


def listed(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def downloads(view: View, method: Callable, **stated: Any) -> list[html.A]:
    return [download_link(view, method, kind, **stated) for kind in ("xlsx", "csv")]


def download_button(name: str, kind: str) -> html.Button:
    """For one of the page's own `downloads`."""
    return html.Button(_FILE_LABELS[kind], id={"download": f"{name}.{kind}"}, className="button")


def download_link(
    view: View, method: Callable, kind: str, label: str = "", /, **stated: Any
) -> html.A:
    address = view.download(method, kind, **stated, headings="labels" if kind == "xlsx" else None)
    return html.A(label or _FILE_LABELS[kind], href=address, className="button", download="")


def action(label: str, name: str, style: str = "", **data: str) -> html.Button:
    """A button that runs one of the `actions` in assets/buttons.js."""
    named = attributes(data_action=name, **{f"data_{key}": value for key, value in data.items()})
    return html.Button(label, className=f"button {style}", **named)


def attributes(**values: object) -> dict[str, Any]:
    """Keywords for attributes with a dash in their name. None leaves one out."""
    return {name.replace("_", "-"): value for name, value in values.items() if value is not None}
