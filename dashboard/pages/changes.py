"""The Overview's strip of what changed."""

from dash import html

from dashboard.components.controls import switch
from dashboard.components.folds import mentions
from dashboard.components.layout import card, download_link, formula, small
from dashboard.components.tables import table
from dashboard.view import Content, View
from loadstone.data.factors import ASSET_FACTORS
from loadstone.data.settings import TODAY
from loadstone.display.measures import measure
from loadstone.market import Market

_SINCE = {name: name.capitalize() for name in ("week", "month", "quarter", "year")}
_SHIFTS_SHOWN = 4
_ASSETS = [each.label for each in ASSET_FACTORS]


def strip(view: View) -> Content:
    answer = view.ask(Market.changes)
    sectors, is_asset = answer.sector_moves, answer.factor_moves.index.isin(_ASSETS)
    factors, assets = answer.factor_moves[~is_asset], answer.factor_moves[is_asset]
    shifts = answer.shifts.assign(loading=[measure(n).label for n in answer.shifts["loading"]])
    # The largest of each kind come first, so that one loading cannot fill the list.
    rank = shifts.groupby("loading").cumcount().to_numpy()
    leading = shifts.iloc[sorted(rank.argsort(kind="stable")[:_SHIFTS_SHOWN])]
    members = answer.member_changes
    links = {ticker: view.stock_link(ticker) for ticker in members.index}
    # A stock's largest shift comes first, and must be the one that its link keeps.
    links |= {t: _fit_behind(view, t, name) for t, name in answer.shifts["loading"][::-1].items()}
    more = [
        table(assets) if len(assets) else None,
        table(sectors) if len(sectors) else None,
        small(answer.readings["moves"]),
        table(members, links) if len(members) else None,
        table(shifts.drop(columns="name"), links) if len(shifts) else None,
        *map(small, answer.said("shifts")),
    ]
    since = [html.H3("Largest shifts in the last"), switch(view, Market.changes, "since", _SINCE)]
    return card(
        "What changed",
        table(factors) if len(factors) else None,
        html.Div(since, className="toolbar level"),
        table(leading.drop(columns=["name", "t"]), links, loading="From daily returns")
        if len(leading)
        else None,
        small(" ".join(answer.said("members", "no_factors", "no_sectors", "no_forecasts"))),
        html.Details([html.Summary("Every sector, new member and shift"), *more]),
        reading=answer.headline,
        actions=[download_link(view, Market.changes, "xlsx"), formula(view, "what-changed")],
        anchor="changes",
        tucked="changes",
        is_asked=mentions(view, "since"),
    )


def _fit_behind(view: View, ticker: str, loading: str) -> str:
    """The stock's page, with the settings that give the figure in the strip."""
    if loading == "beta_forecast":
        return view.stock_link(ticker)
    recent = {"frequency": "daily", "months": "12", "end": view.get("end", TODAY)}
    return view.link(f"/stock/{ticker}", **recent, factor=loading, back="3")
