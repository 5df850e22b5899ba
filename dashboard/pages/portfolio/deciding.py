"""What a trade would change: the hedge, and the comparison with other portfolios."""

import orjson
import pandas as pd
from dash import html

from dashboard.components.controls import pick_many, ticker_labels, toolbar, typed
from dashboard.components.fetching import fetch_remedy
from dashboard.components.folds import mentions
from dashboard.components.layout import (
    action,
    card,
    download_button,
    formula,
    message,
    notes,
    small,
)
from dashboard.components.tables import grid, side_by_side, table
from dashboard.pages.portfolio import intake
from dashboard.pages.portfolio.book import Book
from dashboard.pages.portfolio.overview import problem
from dashboard.view import Content
from loadstone.errors import LoadstoneError
from loadstone.research import Comparison

_LISTED = 5


def change(label: str, changes: dict, style: str = "", name: str = "change-book") -> Content:
    """A button that merges ``changes`` into what the tab holds."""
    text = orjson.dumps(changes, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return action(label, name, style, changes=text)


def edits(book: Book) -> Content:
    """Under the editor: how the edits are paid for, and the way back."""
    if not book.original:
        return None
    own, money = book.answer, book.answer.measures["value"].format
    words, other_way = "", None
    if book.is_paid_from_cash or book.is_capital_stated:
        words = f"Edits count as trades, which leave {money(own.cash)} in cash."
        if book.is_paid_from_cash:
            other_way = change("Count them as deposits", {"is_deposit": True}, "quiet")
    elif book.view.own.get("is_deposit"):
        words = "Edits count as deposits and withdrawals."
        other_way = change("Count them as trades", {"is_deposit": False}, "quiet")
    return html.Div(
        [small(words), other_way, action("Undo the edits", "undo-edits")], className="toolbar edits"
    )


def hedge(book: Book) -> Content:
    own, view = book.answer, book.view
    controls = toolbar(
        typed(view, "target", "Targets", "beta=0, momentum=0", wide=True),
        typed(view, "hedge_with", "Using", f"{view.dataset.data.benchmark}, and a fund for each"),
    )
    body = [problem(book, "hedge") or html.P(own.readings["hedge"])]
    if len(own.trades) > 1 and "hedge" not in book.problems:
        trades = table(own.trades.dropna(axis=1, how="all"), measures=own.measures)
        targets = table(_worth_listing(own.targets), term="Forecast loading")
        costs = "The trades are paid from cash. Their costs, and any for borrowing, are left out."
        apply = change("Apply these trades", book.after_trades(), "primary", "edit-book")
        body += [html.Div([trades, targets], className="pair"), toolbar(apply, small(costs))]
    return card(
        "Hedge",
        controls,
        *body,
        actions=[formula(view, "hedge")],
        anchor="hedge",
        tucked="hedge",
        is_asked=mentions(view, "target", "target_beta", "hedge_with"),
    )


def _worth_listing(targets: pd.DataFrame) -> pd.DataFrame:
    """Every target, and then the largest of a long model's other loadings."""
    is_aimed = targets["loading_target"].notna()
    sizes = targets[["loading_now", "loading_after"]].abs().max(axis=1).mask(is_aimed, float("inf"))
    return targets[targets.index.isin(sizes.nlargest(max(_LISTED, is_aimed.sum())).index)]


def comparison(book: Book) -> list[Content]:
    """With the kept portfolios, which stand beside it until it has something to show."""
    view, actions = book.view, []
    kept = view.own.get("compared", [])
    chosen = [
        change(f"{each['name']} ✕", {"compared": [other for other in kept if other is not each]})
        for each in kept
    ]
    choice = pick_many(view, "vs", "Compare with", ticker_labels(view, True), "A fund or a stock")
    try:
        both = book.comparison()
    except LoadstoneError as error:
        body: list[Content] = [message(error, fetch_remedy(view, error), kind="error")]
    else:
        body = [small("Pick something above, edit a holding, or keep a portfolio to compare it.")]
        if both is not None:
            body = _sides(book, both)
            actions = [download_button("compare", kind) for kind in ("html", "xlsx")]
    span = 12 if actions else 6
    whole = card(
        "Compare",
        toolbar(choice, *chosen),
        *body,
        actions=actions,
        span=span,
        anchor="compare",
        tucked="compare",
        is_asked=bool(book.original or kept) or mentions(view, "vs"),
    )
    return [whole, intake.kept(book.state, span)]


def _sides(book: Book, both: Comparison) -> list[Content]:
    is_pair = len(both.differences) == 1
    gaps = both.differences.rename(lambda name: "Difference" if is_pair else f"{name}: difference")
    trades = both.trades.dropna(axis=1, how="all").drop(columns=["portfolio"] * is_pair)
    listed = [
        small(both.readings["trades"]),
        grid(book.view, "trades", trades, measures=both.measures),
    ]
    figures = side_by_side(pd.concat([both.side_by_side, gaps]), both.measures)
    caveats = [each for each in both.notes if each != both.readings["trades"]]
    return [
        html.P(both.readings["summary"]),
        html.Div([figures, html.Div(listed)], className="halves"),
        notes(caveats),
    ]
