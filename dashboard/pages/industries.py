"""Industry Explorer: any mix of sectors and sub-industries on one loading."""

from dashboard.components.controls import pick_many, switch, toolbar
from dashboard.components.layout import action, card, cards, downloads, formula, opening
from dashboard.components.tables import grid
from dashboard.figures.distributions import group_bars
from dashboard.view import Content, Page, View
from loadstone.research.industries import industries
from loadstone.research.loadings import loadings
from loadstone.research.measures import measure
from loadstone.research.measures.loadings import LOADINGS


def render(view: View) -> Content:
    model, stocks = view.settings.factor_model, loadings(view.dataset, view.settings).stocks
    factors = {name: measure(name).label for name in model.loadings} | {"alpha": "Alpha"}
    factor, level, chosen = (
        view.get("factor", "beta"),
        view.get("level", "sector"),
        view.all("group"),
    )
    if factor in LOADINGS and factor not in factors:
        factor = "beta"
    answer = industries(view.dataset, view.settings, factor, chosen, level)
    known = {name: f"{name} (sector)" for name in sorted(stocks["sector"].unique())}
    known |= {name: name for name in sorted(stocks["industry"].unique()) if name not in known}
    controls = toolbar(
        switch(view, "factor", factors, "beta"),
        pick_many(view, "group", "Compare", known, "Any sectors or sub-industries"),
        None
        if chosen
        else switch(
            view, "level", {"sector": "All sectors", "industry": "All sub-industries"}, "sector"
        ),
    )
    title = f"{model.label} beta" if answer.factor == "beta" else measure(answer.factor).label
    plot = group_bars(
        answer.factor, title, answer.groups, answer.members, view.stock_lists(), view.stock_links
    )
    reading = (
        "Bars are means, dots are stocks, and counts are in brackets. Click either to see more."
    )
    groups = answer.groups.drop(columns=["level", "lowest", "highest"])
    members = answer.members[["name", "group", *model.loadings, "beta_capm", "alpha_annual", "r2"]]
    share = action("Copy link", "copy-link")
    return [
        opening("Industry Explorer", answer.headline, share, formula(view, "regression")),
        cards(
            card(f"{title} by group", controls, plot, reading=reading, span=12),
            card(
                "Groups",
                grid(
                    view,
                    "groups",
                    groups,
                    view.link("/industries", factor=factor, group="") + "{}#members",
                    own=answer.own_measures,
                ),
                reading=f"Means of every loading, and the quartiles of {title}. {answer.notes[0]}",
                actions=downloads(view, "industries", factor=factor, level=level, group=chosen),
                span=12,
            ),
            card(
                "Their stocks",
                grid(
                    view,
                    "member-grid",
                    members.sort_values(answer.factor, ascending=False),
                    view.stock_links,
                ),
                span=12,
                anchor="members",
            )
            if chosen
            else None,
        ),
    ]


PAGE = Page("/industries", "Industries", render, is_core=True)
