"""Industry Explorer: any mix of sectors and sub-industries on one loading."""

from dashboard.components.controls import pick_many, switch, toolbar
from dashboard.components.layout import action, card, cards, downloads, formula, opening
from dashboard.components.tables import grid
from dashboard.view import Content, Page, View, settings_of
from loadstone.data.factors import FACTOR_LABELS
from loadstone.display.figures.distributions import group_bars
from loadstone.display.measures import measure
from loadstone.market import Market


def render(view: View) -> Content:
    model, stocks = view.settings.factor_model, view.ask(Market.table, errors=None).stocks
    factors = {name: measure(name).label for name in model.loadings} | {"alpha": "Alpha"}
    factor, chosen = view.get("factor", "beta"), view.all("group")
    if factor in FACTOR_LABELS and factor not in factors:
        factor = "beta"
    answer = view.ask(Market.industries, factor=factor)
    column = answer.about["factor"]
    known = {name: f"{name} (sector)" for name in sorted(stocks["sector"].unique())}
    known |= {name: name for name in sorted(stocks["industry"].unique()) if name not in known}
    controls = toolbar(
        switch(view, Market.industries, "factor", factors),
        pick_many(view, "group", "Compare", known, "Any sectors or sub-industries"),
        None
        if chosen
        else switch(
            view,
            Market.industries,
            "level",
            {"sector": "All sectors", "industry": "All sub-industries"},
        ),
    )
    title = f"{model.label} beta" if column == "beta" else measure(column).label
    plot = group_bars(
        column, title, answer.groups, answer.members, view.stock_lists(), view.stock_links
    )
    reading = (
        "Bars are means, dots are stocks, and counts are in brackets. Click either to see more."
    )
    groups = answer.groups.drop(columns=["level", "lowest", "highest"])
    members = answer.members[["name", "group", *model.loadings, "beta_capm", "alpha_annual", "r2"]]
    share = action("Copy link", "copy-link")
    return [
        opening("Industry Explorer", answer.headline, share, formula(view, "loadings")),
        cards(
            card(f"{title} by group", controls, plot, reading=reading, span=12),
            card(
                "Groups",
                grid(
                    view,
                    "groups",
                    groups,
                    view.link("/industries", factor=factor, group="") + "{}#members",
                    measures=answer.measures,
                ),
                reading=f"Means of every loading, and the quartiles of {title}. "
                f"{answer.readings['hindsight']}",
                actions=downloads(view, Market.industries, factor=factor),
                span=12,
            ),
            card(
                "Their stocks",
                grid(
                    view,
                    "member-grid",
                    members.sort_values(column, ascending=False),
                    view.stock_links,
                ),
                span=12,
                anchor="members",
            )
            if chosen
            else None,
        ),
    ]


PAGE = Page(
    "/industries", "Industries", render, is_core=True, settings=settings_of(Market.industries)
)
