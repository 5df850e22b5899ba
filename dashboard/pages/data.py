"""Data: how fresh it is, what was repaired, and what changed."""

import pandas as pd

from dashboard.components.layout import (
    card,
    cards,
    download_link,
    formula,
    message,
    opening,
    small,
    tile,
    tiles,
)
from dashboard.components.tables import grid, table
from dashboard.view import Content, Page, View
from loadstone.data.dataset import Dataset
from loadstone.display.figures.base import axis, dates, rule
from loadstone.display.figures.series import line, over_time
from loadstone.display.measures import show
from loadstone.market import Market
from loadstone.palette import BLUE
from loadstone.research import Status
from loadstone.store.activity import read_activity

_FEW = 8


def render(view: View) -> Content:
    answer = view.ask(Market.status)
    vintage = f"French's {answer.french_vintage} release" if answer.french_vintage else ""
    fetched = answer.sources["fetched"].astype("str").str[:16].str.replace("T", " ") + " UTC"
    sources = answer.sources.assign(fetched=fetched)
    return [
        opening("Data", answer.headline, download_link(view, Market.status, "xlsx")),
        *(message(note) for note in answer.notes if note != answer.readings.get("self_check")),
        tiles(
            tile("Prices through", answer.prices_through, f"Source: {answer.about['source']}"),
            tile("Factors through", answer.factors_through, vintage),
            tile("Published", answer.refreshed[:10], f"At {answer.refreshed[11:16]} UTC"),
            *_last_refresh(answer),
            tile(
                "Stocks modelled",
                show("n_stocks", answer.n_modelled),
                f"{answer.n_excluded} left out",
            ),
        ),
        cards(
            card(
                "Sources",
                _rows(
                    view,
                    "sources",
                    sources,
                    "This data was not downloaded.",
                    is_stocks=False,
                ),
                reading="This says when each source was last read, and not how old its data is. "
                "French publishes a month or two late, so on most nights no loading changes.",
            ),
            _changes(view, answer),
            _self_check(view, answer),
            card(
                "Members left out",
                _rows(view, "excluded", answer.excluded, "None."),
                tucked="left-out",
            ),
            card(
                "Prices that stop early",
                _rows(view, "carried-over", answer.carried_over, "None."),
                reading="When a download fails, a stock keeps its last good prices.",
                tucked="stopped",
            ),
            card(
                "Repairs and doubts",
                _rows(view, "repairs", answer.repairs, "None was needed."),
                span=12,
                tucked="repairs",
            ),
            card(
                "Daily moves over 50%",
                _rows(view, "large-moves", answer.large_moves, "None."),
                reading="These moves are kept in the fits. Each stock's page also shows its "
                "estimates without them.",
                span=12,
                tucked="large-moves",
            ),
        ),
    ]


def attempt_mark(dataset: Dataset) -> str:
    """Changes when a refresh starts or ends."""
    attempt = dataset.store and read_activity(dataset.store.folder)
    return (
        f"/{attempt.state}/{attempt.state == 'running' or attempt.updated}" if attempt else "/none"
    )


def _last_refresh(answer: Status) -> list[Content]:
    if not (heard := answer.last_attempt):
        return []
    state = str(answer.last_attempt_state)
    when = "" if state == "running" else f"On {heard[:10]} at {heard[11:16]} UTC"
    return [tile("Last refresh", state.capitalize(), when)]


def _self_check(view: View, answer: Status) -> Content:
    if answer.check is None:
        return None
    title, gaps = f"Self-check: the members against {answer.check.benchmark}", answer.self_check
    gaps = gaps["return_gap"].resample("M").mean() if len(gaps) else gaps["return_gap"]
    traces = [line(dates(gaps.index), gaps, "Members less benchmark", BLUE) | {"showlegend": False}]
    y = axis("return_gap", "Gap in the month")
    return card(
        title,
        over_time(title, traces, y, [rule("y", 0)], height=220) if len(gaps) else None,
        small(answer.readings["holdings"]),
        reading=answer.readings["self_check"],
        actions=[formula(view, "the-self-check")],
        span=12,
    )


def _changes(view: View, answer: Status) -> Content:
    body = [small("This is the first snapshot, so there is none to compare.")]
    if earlier := answer.compared_with:
        body = [
            small(f"Since the snapshot of {earlier[:16].replace('T', ' ')} UTC."),
            _rows(view, "member-changes", answer.member_changes, "No member joined or left."),
            _rows(view, "loading-changes", answer.loading_changes, "No loading moved."),
        ]
    return card("What changed", *body, tucked="new-in-snapshot")


def _rows(view: View, name: str, rows: pd.DataFrame, empty: str, is_stocks: bool = True) -> Content:
    if rows.empty:
        return small(empty)
    if len(rows) > _FEW:
        return grid(view, name, rows, view.stock_links if is_stocks else None, rows_shown=_FEW)
    return table(
        rows, {ticker: view.stock_link(ticker) for ticker in rows.index} if is_stocks else None
    )


# Ages change by the day, and the last attempt by the second.
PAGE = Page("/data", "Data", render, is_cached=False, settings=(), needs=None)
