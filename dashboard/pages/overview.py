"""Market Overview: how the index's stocks load on the factors."""

import re

from dash import html

from dashboard.components.controls import pick_among, pick_many, toolbar
from dashboard.components.folds import folded, mentions
from dashboard.components.layout import (
    action,
    capm_beside,
    card,
    cards,
    downloads,
    explained,
    formula,
    jump,
    later,
    listed,
    message,
    opening,
    small,
    tile,
    tiles,
)
from dashboard.components.tables import grid
from dashboard.components.tile_map import tile_map
from dashboard.pages.changes import strip
from dashboard.view import Content, Page, View
from loadstone.data.factors import FACTOR_LABELS
from loadstone.display.conditions import describe
from loadstone.display.figures.distributions import histogram
from loadstone.display.figures.scatters import dots, scatter, straight_line
from loadstone.display.measures import measure, show
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.palette import GREY
from loadstone.research import Summary

_TILT = 0.3
_OPEN = 2
"""How many histograms a phone shows before any is tapped."""
_WELCOME = (
    "Loadstone shows what moves each large US stock, such as the market or company size, and "
    "whether the rest of its return is more than luck."
)


def render(view: View) -> Content:
    whole, model = view.ask(Market.summary), view.settings.factor_model
    assets = [each.loading for each in model.factors if each.fund]
    names = [*(each for each in model.loadings if each not in assets), "alpha_annual"]
    # With the card on R², these fill two rows.
    span = 4 if len(names) < 6 else 3
    histograms = [_histogram(view, whole, name, span, name in names[_OPEN:]) for name in names]
    other_assets = folded(
        view,
        "assets",
        "Loadings on other assets",
        "How the stocks move with bonds, foreign stocks and commodities.",
        lambda: [_histogram(view, whole, name, 4, is_tucked=False) for name in assets],
    )
    return [
        opening(
            "Market Overview",
            whole.headline,
            action("Look up a stock", "search", "primary"),
            html.A("Check your portfolio", href=view.link("/portfolio"), className="button"),
            jump(view, "changes", "What changed") if view.dataset.has_daily_prices else None,
            jump(view, "stocks", "Screen"),
            welcome=_WELCOME,
        ),
        *map(message, whole.said("monthly_only")),
        _tiles(view, whole),
        cards(*histograms, _fit_card(view, whole, span), other_assets if assets else None),
        cards(
            _map(view, whole),
            later("changes", view, span=6, anchor="changes")
            if view.dataset.has_daily_prices
            else None,
            _stocks_card(view, whole),
            folded(
                view,
                "sectors",
                "Sectors",
                "The mean of every estimate in each sector.",
                lambda: _sectors(view, whole),
            ),
        ),
    ]


def _histogram(view: View, whole: Summary, name: str, span: int, is_tucked: bool) -> Content:
    return card(
        f"{view.settings.factor_model.label} beta" if name == "beta" else measure(name).label,
        histogram(name, whole.stocks[name], view.stock_lists()),
        reading=whole.readings[name],
        span=span,
        tucked=name if is_tucked else None,
    )


def _map(view: View, whole: Summary) -> Content:
    if whole.index_shares.empty:
        return None
    labels = {name: measure(name).label for name in whole.medians.index}
    name = view.one_of("colour", labels, "beta")
    reading = (
        "A tile's size is the company's market value. Orange tiles are above "
        f"{measure(name).reference:g}, and blue ones are below."
    )
    if n_missing := whole.n_stocks - len(whole.index_shares):
        reading += f" The map leaves out {n_missing:,} whose market value the data lacks."
    return card(
        "The index, by company size",
        tile_map(view, whole.stocks, whole.index_shares, name),
        reading=reading,
        actions=[pick_among(view, "colour", "Colour by", labels, "beta")],
        tucked="map",
        is_asked=mentions(view, "colour"),
    )


def _sectors(view: View, whole: Summary) -> Content:
    rows = whole.sectors.loc[:, _wanted(view, whole.sectors)]
    return card(
        "Means by sector",
        grid(view, "sector-grid", rows, view.stock_lists("sector=")),
        reading=whole.readings["hindsight"],
        span=12,
    )


def _wanted(view: View, columns: Content) -> list[str]:
    """Under CAPM there is nothing to set CAPM beside."""
    is_capm = view.settings.model == "capm"
    return [name for name in columns if not (is_capm and name.endswith("_capm"))]


def _tiles(view: View, whole: Summary) -> Content:
    about, model = whole.about, view.settings.factor_model.label
    left_out = html.A(f"{whole.n_excluded} left out", href=f"{view.link('/methodology')}#universe")
    return tiles(
        tile(
            "Stocks modelled",
            f"{whole.n_stocks:,}",
            [f"{about['start']} to {about['end']}; ", left_out],
        ),
        tile(
            f"Median {model} beta",
            show("beta", whole.medians["beta"]),
            capm_beside(view, "beta", whole.spread.at["beta_capm", "median"]),
        ),
        tile(
            "Alphas beyond luck",
            str(whole.n_discoveries),
            html.A(
                f"{whole.n_significant} look significant; luck gives about {whole.n_expected:.0f}",
                href=view.link("/alpha"),
            ),
        ),
        _hindsight_tile(whole),
    )


def _hindsight_tile(whole: Summary) -> Content:
    today = show("alpha_annual", whole.alpha_annual_current_members)
    if not whole.coverage > 0:
        return tile("Average alpha, with hindsight", today, "This data lacks the past members")
    fund = whole.equal_weight_fund
    details = listed(
        f"Today's members {today}",
        f"{fund} {show('alpha_annual', whole.alpha_annual_equal_weight_fund)}" if fund else "",
        whole.readings["coverage"],
    )
    then = show("alpha_annual", whole.alpha_annual_point_in_time)
    return tile("Average alpha, without hindsight", then, details)


def _fit_card(view: View, whole: Summary, span: int) -> Content:
    stocks, model = whole.stocks, view.settings.factor_model.label
    if view.settings.model == "capm":
        title, plot = "CAPM R²", histogram("r2", stocks["r2"], view.stock_lists())
    else:
        points = dots(stocks["r2_capm"], stocks["r2"], GREY, link=view.stock_links, size=4.5)
        traces, title = [straight_line(stocks["r2_capm"]), points], f"CAPM against {model} R²"
        plot = scatter(traces, ("r2", "CAPM R²"), ("r2", f"{model} R²"), height=190)
    return card(title, plot, reading=whole.readings["fit"], span=span, tucked="fit")


def _stocks_card(view: View, whole: Summary) -> Content:
    names = view.settings.factor_model.loadings
    columns = ["name", "sector", *names, "beta_capm", "beta_forecast", "alpha_annual", "alpha_t"]
    columns += ["r2", "r2_capm", "industry", "beta_blume", "beta_vasicek"]
    columns += ["n_obs", "joined", "flag"]

    # A condition on a loading waits in the address while the model lacks that loading.
    idle = [each for each in view.all("where") if _loadings_in(each) - set(names)]
    where = [each for each in view.all("where") if each not in idle]

    def screened() -> Content:
        chosen = view.ask(Market.table, where=where)
        waiting = f" This model has nothing for: {describe(';'.join(idle))}." if idle else ""
        rows = grid(view, "stock-grid", chosen.stocks[_wanted(view, columns)], view.stock_links, 8)
        return html.Div([small(chosen.headline + waiting), rows])

    screens = pick_many(
        view, "where", "Show only", _screens(view, whole), "Low beta, value, a sector…"
    )
    return card(
        "Stocks",
        toolbar(screens),
        explained(screened),
        reading="The forecast beta comes from recent daily returns, so it can be far from betas "
        "over the window. Its median is "
        f"{show('beta', whole.spread.at['beta_forecast', 'median'])}.",
        actions=[*downloads(view, Market.table, where=where), formula(view, "loadings")],
        span=12,
        anchor="stocks",
        tucked="stocks",
        is_asked=mentions(view, "where"),
    )


def _loadings_in(conditions: str) -> set[str]:
    return set(re.findall(r"(?:^|;)\s*([a-z]+)(?:_se|_t)?\s*[<>=!]", conditions)) & set(
        FACTOR_LABELS
    )


def _screens(view: View, whole: Summary) -> dict[str, str]:
    screens = {"beta<0.8": "Low beta (below 0.8)", "beta>1.2": "High beta (above 1.2)"}
    for name in view.settings.factor_model.loadings[1:]:
        above, below = (side.capitalize() for side in measure(name).sides)
        screens[f"{name}>{_TILT}"] = f"{above} ({name.upper()} above {_TILT})"
        screens[f"{name}<-{_TILT}"] = f"{below} ({name.upper()} below -{_TILT})"
    sectors = sorted(whole.stocks["sector"].unique())
    screens |= {f"sector={sector}": f"In {sector}" for sector in sectors}
    screens |= {f"sector!={sector}": f"Outside {sector}" for sector in sectors}
    try:
        return screens | {each: describe(each) for each in view.all("where") if each not in screens}
    except LoadstoneError:
        return screens


PAGE = Page("/", "Overview", render, rank="core", sections={"changes": strip})
