"""How a fund gets into the page: a followed ticker, or files that stay in the browser."""

from dash import ClientsideFunction, Dash, Input, Output, State, html

from dashboard.components.controls import pick, pick_one, ticker_labels, toolbar
from dashboard.components.layout import card, message, small
from dashboard.components.upload import drop_zone, uploaded_bytes
from dashboard.library import Library
from dashboard.view import UPLOAD, Content, View
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.readers import options
from loadstone.readers.history import History, read_history
from loadstone.readers.options import AmbiguousFileError, ReadOptions, SeriesReading

_MOST_CHOICES = 60


def fund_file(view: View) -> History:
    stated = ReadOptions.among({name: view.get(name) for name in view.params})
    return read_history(uploaded_bytes(view.own["file"]), str(view.own.get("name"))[:80], stated)


def index_file(view: View) -> bytes | None:
    return uploaded_bytes(view.own["indices"]) if "indices" in view.own else None


def problem(view: View, error: LoadstoneError) -> Content:
    if not isinstance(error, AmbiguousFileError):
        reset = html.A("Reset the options", href=view.path, className="button")
        return message(error, reset if view.query else None, kind="error")
    choices = [
        html.A(each, href=view.here(**{error.option: each}), className="button")
        for each in error.choices[:_MOST_CHOICES]
    ]
    return message(f"{error.doubt}. Which is it?", *choices)


def chooser(view: View) -> Content:
    stated = [
        pick(view, Market.fund, name, {"": "Work it out", **rule.choices})
        for name, rule in SeriesReading.rules().items()
        if rule.choices
    ]
    tickers = {"": "Choose…", **ticker_labels(view, funds_first=True)}
    indices = drop_zone("index-file", "Drop a file with a column for each index", options.UPLOAD)
    forget = html.Button(
        "Forget my files", id="forget-files", className="button", hidden=not view.own
    )
    body = card(
        "Choose a fund",
        toolbar(pick_one(view, "ticker", "One that is followed", tickers, "", wide=True)),
        drop_zone("fund-file", "Or drop a file of its prices or returns", options.UPLOAD),
        toolbar(*(stated if view.own else []), forget),
        html.Details([html.Summary("Use your own indices for its style"), indices]),
        small("The server keeps no file. `loadstone add TICKER` follows another fund."),
        span=12,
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
