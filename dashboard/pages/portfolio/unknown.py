"""What can be done about holdings that the data does not know: correct them, or fetch them."""

from collections.abc import Mapping

import orjson
from dash import html

from dashboard.components.fetching import fetch_button
from dashboard.components.layout import action, small
from dashboard.view import Content, View
from loadstone.readers.holdings.model import is_cash, is_ticker

_MOST_TRIED, _MOST_OFFERED = 100, 8


def remedies(view: View, names: Mapping[str, str]) -> list[Content]:
    """``names`` is by ticker, or by whatever a line has in its place."""
    unknown = [each for each in names if each not in view.dataset.priced]
    unknown = [each for each in unknown if not is_cash(each, names[each])][:_MOST_TRIED]
    meant = {each: view.dataset.meant(each, names[each]) for each in unknown}
    # The rest are offered once these have been put right.
    meant = dict([each for each in meant.items() if each[1]][:_MOST_OFFERED])
    buttons = [
        _correction(f"Use {ticker} for {typed[:30]}", {typed: ticker})
        for typed, tickers in meant.items()
        for ticker in tickers
    ]
    sure = {typed: tickers[0] for typed, tickers in meant.items() if len(tickers) == 1}
    if len(sure) > 1:
        label = "Use them all" if len(sure) == len(buttons) else "Use all that have one match"
        buttons.append(_correction(label, sure, "primary"))
    fetch = fetch_button(view, filter(is_ticker, unknown))
    if not buttons:
        return [fetch]
    otherwise = fetch and html.Div([small("Or, for a ticker that is right as it is:"), fetch])
    return [html.Div(buttons, className="toolbar no-print"), otherwise]


def _correction(label: str, tickers: Mapping[str, str], style: str = "") -> Content:
    return action(label, "correct-tickers", style, tickers=orjson.dumps(tickers).decode())
