"""The Overview's strip of what changed."""

from dash import html

from dashboard.components.controls import switch
from dashboard.components.layout import card, downloads, formula, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.display.measures import measure
from loadstone.market import Market

_SINCE = {name: name.capitalize() for name in ("week", "month", "quarter", "year")}
_SHIFTS_SHOWN = 6


def strip(view: View) -> Content:
    if not view.dataset.has_daily_prices:
        return None
    answer = view.ask(Market.changes)
    sectors = answer.sector_moves
    shifts = answer.shifts.assign(loading=[measure(n).label for n in answer.shifts["loading"]])
    # The largest of each kind come first, so that one loading cannot fill the list.
    rank = shifts.groupby("loading").cumcount().to_numpy()
    leading = shifts.iloc[sorted(rank.argsort(kind="stable")[:_SHIFTS_SHOWN])]
    members = answer.member_changes
    links = {ticker: view.stock_link(ticker) for ticker in (*shifts.index, *members.index)}
    moves = [
        table(answer.factor_moves) if len(answer.factor_moves) else None,
        _folded(f"All {len(sectors)} sectors", sectors, {}),
        *map(small, answer.said("no_factors", "no_sectors", "moves", "members")),
        _folded("Who joined and left", members, links),
    ]
    shifted = [
        table(leading.drop(columns=["name", "t"]), links) if len(leading) else None,
        *map(small, answer.said("shifts", "no_forecasts")),
        _folded(f"All {len(shifts):,} shifts", shifts if len(shifts) > len(leading) else [], links),
    ]
    actions = [
        small("Shifts over the last"),
        switch(view, Market.changes, "since", _SINCE),
        *downloads(view, Market.changes)[:1],
    ]
    return card(
        "What changed",
        html.Div([html.Div(moves), html.Div(shifted)], className="halves"),
        reading=answer.headline,
        actions=[*actions, formula(view, "what-changed")],
        span=12,
        anchor="changes",
    )


def _folded(title: str, rows: Content, links: dict[str, str]) -> Content:
    return html.Details([html.Summary(title), table(rows, links)]) if len(rows) else None
