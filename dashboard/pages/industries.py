"""Industry Explorer: any mix of sectors and sub-industries on one loading."""

from typing import Any

from dashboard.components.controls import pick_many, switch, toolbar
from dashboard.components.layout import (
    action,
    card,
    cards,
    downloads,
    formula,
    later,
    message,
    opening,
)
from dashboard.components.tables import grid
from dashboard.view import Content, Page, View, settings_of
from loadstone.data.caps import monthly_caps
from loadstone.data.factors import FACTOR_LABELS
from loadstone.display.figures.distributions import group_bars
from loadstone.display.measures import measure
from loadstone.market import Market
from loadstone.phrases import first_few


def render(view: View) -> Content:
    model, stocks = view.settings.factor_model, view.ask(Market.table, errors=None).stocks
    factors = {name: measure(name).label for name in model.loadings} | {"alpha": "Alpha"}
    stated = _stated(view)
    chosen = stated["group"]
    absent = [each[:60] for each in view.all("group") if each not in chosen]
    can_weigh = "weights" not in stated and monthly_caps(view.dataset).size
    answer = view.ask(Market.industries, **stated)
    column = answer.about["factor"]
    known = {name: f"{name} (sector)" for name in sorted(stocks["sector"].unique())}
    known |= {name: name for name in sorted(stocks["industry"].unique()) if name not in known}
    controls = toolbar(
        switch(view, Market.industries, "factor", factors),
        switch(view, Market.industries, "weights") if can_weigh else None,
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
        "Each bar is a group's mean, and each dot is a stock. The number of stocks is in brackets. "
        "Choose a group's name or bar to list its stocks, or a dot to open one."
    )
    groups = answer.groups.drop(columns=["level", "lowest", "highest"])
    members = answer.members[["name", "group", *model.loadings, "beta_capm", "alpha_annual", "r2"]]
    kept = stated | {"weights": answer.about["weights"]}
    to_group = view.link_to_fill("/industries", "group", **kept)
    share = action("Copy link", "copy-link")
    return [
        opening("Industry Explorer", answer.headline, share, formula(view, "loadings")),
        message(f"In this view, no stock is in {first_few(absent, 5)}.") if absent else None,
        cards(
            card(f"{title} by group", controls, plot, reading=reading, span=12),
            later("trends", view),
            card(
                "Groups",
                grid(
                    view,
                    "groups",
                    groups,
                    f"{to_group}#members",
                    measures=answer.measures,
                ),
                reading=f"This gives each group's mean loadings, and the quartiles of {title}. "
                f"{' '.join(answer.notes)}",
                actions=downloads(view, Market.industries, **stated),
                span=12,
                tucked="groups",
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


def _stated(view: View) -> dict[str, Any]:
    """The address may have kept a loading of another model, or a group of another date."""
    factor = view.get("factor", "beta")
    is_gone = factor in FACTOR_LABELS and factor not in view.settings.factor_model.loadings
    weights = {"weights": "equal"} if factor.startswith("alpha") else {}
    groups = view.all("group")
    if groups:
        every = view.ask(
            Market.industries, **dict.fromkeys(("factor", "group", "weights")), level="industry"
        )
        known = {name.casefold() for name in (*every.groups.index, *every.members["sector"])}
        groups = [each for each in groups if each.strip().casefold() in known]
    return {"factor": "beta" if is_gone else factor, "group": groups} | weights


def _trends(view: View) -> Content:
    answer = view.ask(Market.trends, **_stated(view))
    chart = answer.chart()
    n_drawn, n_groups = len(chart.figure["data"]), answer.trends.shape[1]
    fewer = f"These are the highest and lowest of {n_groups}; choose any others above."
    return card(
        "Through time",
        chart,
        reading=" ".join([answer.headline, *answer.notes, fewer * (n_drawn < n_groups)]),
        actions=downloads(view, Market.trends, **_stated(view)),
        span=12,
    )


PAGE = Page(
    "/industries",
    "Industries",
    render,
    rank="core",
    settings=settings_of(Market.industries),
    sections={"trends": _trends},
)
