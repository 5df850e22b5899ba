"""A portfolio through French's factors: its loadings, its return and its hedge."""

from collections.abc import Sequence

from dash import html

from dashboard.components import layout
from dashboard.components.controls import month_labels, pick_one, ticker_labels, toolbar, typed
from dashboard.components.layout import card, heading, message, notes, small, tile
from dashboard.components.tables import grid, table
from dashboard.view import Content, View
from loadstone.display.figures.bars import interval_plot, several_bars, split_bars
from loadstone.display.measures import show
from loadstone.research import Portfolio

_MOST_LISTED = 12


def reset_link(view: View) -> Content:
    return html.A("Reset the options", href=view.path, className="button")


def tiles(view: View, own: Portfolio, risk: Sequence[Content]) -> Content:
    low, high = (show("beta", each) for each in own.terms.loc["beta", ["low", "high"]])
    has_dollars = own.total > 0 or own.total < 0
    cash = (
        own.measures["cash"].format(own.cash)
        if has_dollars
        else show("cash_weight", own.cash_weight)
    )
    value = own.measures["total"].format(own.total) if has_dollars else "Weights only"
    betas = layout.listed(
        f"{low} to {high}",
        layout.capm_beside(view, "beta", own.beta_capm),
        f"forecast {show('beta', own.hedge_beta)}",
    )
    return layout.tiles(
        tile(
            "Total value",
            value,
            f"{show('modelled_share', own.modelled_share)} covered; cash {cash}",
        ),
        tile(f"{view.settings.factor_model.label} beta", show("beta", own.loadings["beta"]), betas),
        *risk,
    )


def unmodelled(own: Portfolio) -> Content:
    if own.unmodelled.empty:
        return None
    rows = own.unmodelled.assign(reason=own.unmodelled["reason"].str.replace("`", ""))
    listed = table(rows, measures=own.measures)
    if len(rows) > _MOST_LISTED:
        listed = html.Details([html.Summary(f"All {len(rows):,} of them"), listed])
    return card("Not modelled", listed, reading="The results below leave these out.", span=12)


def loadings(view: View, own: Portfolio) -> list[Content]:
    names = view.settings.factor_model.loadings
    fits = {"Portfolio": own.terms}
    if own.benchmark:
        fits[f"Less {own.benchmark}"] = own.active_terms
    default = view.dataset.data.benchmark
    benchmark = pick_one(view, "benchmark", "Benchmark", ticker_labels(view), default, wide=True)
    contributions = [f"{name}_contribution" for name in names]
    drivers = own.holdings[["name", "weight", *contributions, "return_contribution", *names]]
    sectors = own.sector_weights
    sides = {
        name: label
        for name, label in (("weight", "Portfolio"), ("index_weight", "Index"))
        if name in sectors
    }
    return [
        heading("Loadings", "loadings"),
        card(
            "Loadings with 95% intervals",
            toolbar(benchmark),
            interval_plot("The portfolio's loadings, and their gap to the benchmark's", fits),
            table(own.terms.drop(columns="se")),
            notes(own.said("short_histories", "shares")),
            reading=own.readings["benchmark"],
        ),
        card(
            "Sectors",
            several_bars(
                "Sector weights against the index's", sectors, "weight", sides, stacked=False
            ),
            html.H3("What explains its variance"),
            split_bars("Shares of R² by factor", own.r2_shares, "r2_shares"),
        ),
        card(
            "Which holdings drive each loading",
            grid(view, "drivers", drivers, view.stock_links, measures=own.measures),
            reading="A holding adds its weight times its loading, and those sum to the total.",
            span=12,
        ),
    ]


def returns(view: View, own: Portfolio, recent: Content) -> list[Content]:
    months = view.dataset.member_months
    period = toolbar(
        pick_one(view, "start", "From", month_labels(months, "Window's start"), ""),
        pick_one(view, "through", "Through", month_labels(months, "Latest"), ""),
    )
    return [
        heading("Return", "return"),
        recent,
        card(
            "Any period, by French's factors",
            period,
            split_bars("The period's return, by source", own.return_split, "return_split"),
            notes(own.said("hindsight", "unpublished", "gaps")),
            reading=f"From {own.return_start} to {own.return_end}, today's weights returned "
            f"{show('total_return', own.total_return)}"
            f"{', which wiped them out' * bool(own.wiped_out)}. The parts sum to it.",
        ),
    ]


def hedge(view: View, own: Portfolio) -> Content:
    controls = toolbar(
        typed(view, "target_beta", "Target beta", "0"),
        pick_one(
            view, "hedge_with", "With", ticker_labels(view), view.dataset.data.benchmark, wide=True
        ),
    )
    why = (
        "A hedge is for the months ahead, so it uses the forecast beta, from recent daily returns. "
        "That can be far from the loadings above."
    )
    if abs(own.hedge_shares) >= 2:
        why = f"That is about {abs(own.hedge_shares):,.0f} shares at the last close. {why}"
    if len(own.unmodelled):
        why += " It leaves the unmodelled holdings unhedged."
    return card(
        "Hedge", controls, message(own.readings["hedge"]), small(why), span=4, anchor="hedge"
    )
