"""Methodology: the manual's pages on methods, after this snapshot's own dates and counts."""

import re

from dash import dcc, html

from dashboard.components.layout import card, cards, opening
from dashboard.components.tables import table
from dashboard.files import DOCS
from dashboard.view import Content, Page, View
from loadstone.data.settings import Settings
from loadstone.market import Market
from loadstone.research import Loadings

_PAGES = ("methods.md", "methods-index-fund.md", "methods-portfolio.md", "methods-risk.md")
_SOURCES = {
    "live": "Prices come from Yahoo Finance, factors from Kenneth French's data library, and "
    "members from Wikipedia's list.",
    "folder": "Prices, members and French's factors come from a folder of files.",
    "sample": "Prices are skfolio's 20-stock sample, whose index leaves out dividends. Factors are "
    "the French series that linearmodels ships.",
    "simulated": "Every price and factor is simulated from a fixed seed.",
}


def render(view: View) -> Content:
    answer = view.ask(Market.table)
    about, model = answer.about, view.settings.factor_model
    errors = Settings.rules()["errors"].choices[about["errors"]].replace("Classical", "classical")
    headline = (
        f"Each of {len(answer.stocks):,} stocks is regressed on the {model.label} factors over "
        f"{about['months']} months, {about['start']} to {about['end']}, with "
        f"{about['frequency']} returns and {errors} errors."
    )
    own = [_data(view, answer), _universe(view, answer)]
    return [opening("Methodology", headline), cards(*own, *_manual())]


def _manual() -> list[Content]:
    """A card for each section. Links between the manual's pages become plain text."""
    text = "\n".join((DOCS / name).read_text(encoding="utf-8") for name in _PAGES)
    parts = re.split(r"(?m)^##? (.+)$", re.sub(r"\[([^]]+)\]\((?!http)[^)]+\)", r"\1", text))
    return [
        card(title, _section(body), anchor=_anchor(title), span=12)
        for title, body in zip(parts[1::2], parts[2::2], strict=True)
        if body.strip()
    ]


def _section(text: str) -> Content:
    parts = enumerate(re.split(r"(?m)^```.*\n?", text))
    drawn = [
        _formulas(part) if i % 2 else dcc.Markdown(part, className="prose manual")
        for i, part in parts
        if part.strip()
    ]
    return html.Div(drawn, className="prose manual")


def _formulas(block: str) -> Content:
    """A line's columns wrap whole, so that a narrow screen does not run them together."""
    lines = (re.split(r"(?<=  )(?=[^ =])", line) for line in block.splitlines())
    return html.Pre([html.Div([html.Span(piece) for piece in line]) for line in lines])


def _anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def _data(view: View, answer: Loadings) -> Content:
    manifest, prices = view.dataset.manifest, view.dataset.data.prices
    origin = _SOURCES.get(manifest.source, f"The data comes from {manifest.source}.")
    vintage = f" (French's {manifest.french_vintage} release)" if manifest.french_vintage else ""
    if view.dataset.index_fund is not None:
        origin += " An index fund's holdings add the members that those prices lack."
    ticker, own = answer.stocks.index[0], answer.stocks.iloc[0]
    inputs = view.download(Market.stock, "csv", ticker=ticker, table="inputs")
    dates: Content = [
        f"{origin} This snapshot has {prices.shape[1]:,} price series from "
        f"{prices.index[0]:%Y-%m-%d} to {manifest.prices_through}, and factors to "
        f"{manifest.factors_through}{vintage}. Every repair to the prices is listed under ",
        html.A("Data", href=view.link("/data")),
        ".",
    ]
    check: Content = [
        "To check a number, download ",
        html.A(f"{ticker}'s inputs", href=inputs, download=""),
        " and regress excess_return on the factor columns with an intercept, as with Excel's "
        f"LINEST. You should get a beta of {own['beta']:.6f} and an R² of {own['r2']:.6f}.",
    ]
    return card("This data", html.P(dates), html.P(check), anchor="data")


def _universe(view: View, answer: Loadings) -> Content:
    excluded, about = answer.excluded, answer.about
    listed = html.Details(
        [html.Summary(f"The {len(excluded)} left out, and why"), table(excluded.head(200))]
    )
    chosen = html.P(
        f"{Settings.rules()['universe'].choices[about['universe']]}: "
        f"{len(answer.stocks) + len(excluded):,} stocks. The window is the last {about['months']} "
        f"months to {about['end']} that prices and factors share, and a stock needs "
        f"{view.settings.min_obs} returns in it. A past end month uses no later prices, and by "
        "default the companies that were in the index then."
    )
    left_out = listed if len(excluded) else html.P("None is left out.")
    return card("Universe and window", chosen, left_out, anchor="universe")


PAGE = Page("/methodology", "Methodology", render)
