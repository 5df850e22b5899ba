"""How a fund gets into the page: a followed ticker, or files that stay in the browser."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, html

from dashboard.components.controls import pick, pick_one, ticker_labels, toolbar, typed
from dashboard.components.fetching import fetch_remedy
from dashboard.components.layout import card, message, small
from dashboard.components.upload import drop_zone, uploaded_bytes
from dashboard.library import Library
from dashboard.view import UPLOAD, Content, View
from loadstone.errors import LoadstoneError, UnreadableFileError
from loadstone.market import Market
from loadstone.readers import options
from loadstone.readers.grid import read_grid
from loadstone.readers.history import History, read_history
from loadstone.readers.options import AmbiguousFileError, ReadOptions, SeriesReading
from loadstone.readers.series import read_series

_MOST_CHOICES = 60
_EXAMPLE = "FMAGX"
_NOT_KEPT = "These files are too large for the browser to keep, so a reload will forget them."


def given(view: View) -> dict[str, Any]:
    """The options that the address alone cannot give: names, or else the visitor's files."""
    chosen = view.all("index")
    styles = ",".join(chosen) if len(chosen) > 1 else view.get("styles")
    return {
        "ticker": view.get("ticker") or _fund_file(view),
        "styles": styles or _file(view, "indices"),
    }


def _fund_file(view: View) -> History:
    name = str(view.own.get("name"))[:80]
    return read_history(uploaded_bytes(view.own["file"]), name, _stated(view))


def _stated(view: View) -> ReadOptions:
    return ReadOptions.among({name: view.get(name) for name in view.params})


def _file(view: View, name: str) -> bytes | None:
    return uploaded_bytes(view.own[name]) if name in view.own else None


def series_picker(view: View) -> Content:
    """A file of several series cannot be read until the address names one."""
    if view.get("ticker") or not view.get("column"):
        return None
    try:
        grid = read_grid(uploaded_bytes(view.own["file"]), None, _stated(view).but(column=None))
        *_, names = read_series(grid).figures
    except UnreadableFileError:
        # The file only reads with the column that was named.
        return None
    return toolbar(pick_one(view, "column", "Series", {n: n for n in names}, "", wide=True))


def problem(view: View, error: LoadstoneError) -> Content:
    if not isinstance(error, AmbiguousFileError):
        reset = html.A("Reset the options", href=view.path, className="button")
        return message(
            error, fetch_remedy(view, error), reset if view.query else None, kind="error"
        )
    choices = [
        html.A(each, href=view.here(**{error.option: each}), className="button")
        for each in error.choices[:_MOST_CHOICES]
    ]
    return message(f"{error.doubt}. Which is it?", *choices)


def chooser(view: View, is_answered: bool = False) -> Content:
    stated = [
        pick(view, Market.fund, name, {"": "Work it out", **rule.choices})
        for name, rule in SeriesReading.rules().items()
        if rule.choices
    ]
    known = ticker_labels(view, funds_first=True)
    tickers = {"": "Choose…", **known}
    example = _EXAMPLE if _EXAMPLE in known else next(iter(known), "")
    indices = drop_zone("index-file", "Drop a file with a column for each index", options.UPLOAD)
    forget = html.Button(
        "Forget my files", id="forget-files", className="button", hidden=not view.own
    )
    body = card(
        "Choose a fund",
        toolbar(
            pick_one(view, "ticker", "One that is followed", tickers, "", wide=True),
            typed(view, "ticker", "Or any ticker", example),
        ),
        drop_zone("fund-file", "Or drop a file of its prices or returns", options.UPLOAD),
        toolbar(*(stated if view.own else []), forget),
        html.Details([html.Summary("Use your own indices for its style"), indices]),
        message(_NOT_KEPT) if view.own.get("is_too_large") else None,
        small("Files stay in this tab until you close it. The server keeps none."),
        span=12,
        anchor="another",
        tucked="another" if is_answered else None,
    )
    return html.Div(body, className="contents no-print")


def register(app: Dash, _: Library) -> None:
    app.clientside_callback(
        ClientsideFunction("own", "keepFundFile"),
        Output(UPLOAD, "data"),
        Input("fund-file", "contents"),
        Input("index-file", "contents"),
        Input("forget-files", "n_clicks"),
        State("fund-file", "filename"),
        State(UPLOAD, "data"),
        prevent_initial_call=True,
    )
