"""What is offered for a ticker that the data lacks: to fetch it, or to use the one that was meant.

Drawn pages are shared between servers, so the stylesheet shows the button only on one that may
download, and the command on the others.
"""

from collections.abc import Iterable
from urllib.parse import unquote

from dash import html

from dashboard.components.layout import action, small
from dashboard.fetching import MOST_AT_ONCE
from dashboard.view import Content, View
from loadstone.errors import LoadstoneError, UnknownTickerError
from loadstone.store.market_data import is_ticker, yahoo_ticker

_NAMED = 3


def fetch_button(view: View, tickers: Iterable[str]) -> Content:
    """For the first of the ``tickers`` that have no prices. The page redraws when they land."""
    if not (wanted := _lacking(view, tickers)):
        return None
    them = "it" if len(wanted) == 1 else "them"
    command = small(f"`loadstone add {' '.join(wanted)}` fetches {them}.")
    otherwise = html.Div(command, className="unless-fetching")
    return html.Div([_offer(wanted), otherwise], className="no-print")


def fetch_remedy(view: View, error: LoadstoneError) -> Content:
    """Buttons alone, beside an error that already names the command and what may be meant."""
    if not isinstance(error, UnknownTickerError):
        return None
    links = [
        html.A(f"Use {each}", href=address, className="button")
        for each in error.meant
        if (address := _with_instead(view, error.ticker, each)) != view.here()
    ]
    offers = [*links, _offer(wanted)] if (wanted := _lacking(view, [error.ticker])) else links
    return html.Div(offers, className="toolbar level") if offers else None


def _with_instead(view: View, unknown: str, ticker: str) -> str:
    def swapped(text: str) -> str:
        return ticker if yahoo_ticker(unquote(text)) == unknown else text

    params = {name: [*map(swapped, values)] for name, values in view.params.items()}
    return view.link("/".join(map(swapped, view.path.split("/"))), **params)


def _lacking(view: View, tickers: Iterable[str]) -> list[str]:
    if view.dataset.manifest.is_demo:
        return []
    known = view.dataset.priced.union(view.dataset.former_members.index)
    unpriced = (each for each in dict.fromkeys(tickers) if each not in known)
    return list(filter(is_ticker, unpriced))[:MOST_AT_ONCE]


def _offer(tickers: list[str]) -> Content:
    named = ", ".join(tickers) if len(tickers) <= _NAMED else f"these {len(tickers)} tickers"
    consent = (
        "The ticker is sent to Yahoo, and this server remembers it."
        if len(tickers) == 1
        else "The tickers are sent to Yahoo, and this server remembers them, but never an amount."
    )
    button = action(f"Fetch {named}", "fetch", "primary", tickers=" ".join(tickers))
    return html.Div([button, small(consent)], className="if-fetching")
