"""From what the tab holds to answers: the holdings, their edits, and what they are compared with.

The tab keeps `rows` and any stated `capital`. From the first edit it also keeps the `original`,
and `compared` lists the kept portfolios that were chosen. assets/portfolio.js writes all of these.
"""

import math
import uuid
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dashboard.view import View
from loadstone.errors import LoadstoneError
from loadstone.market import Market
from loadstone.readers.holdings import holdings_from_rows
from loadstone.readers.holdings.model import CASH, DOLLARS, PERCENT, Holdings
from loadstone.research import Comparison, Portfolio, with_guessed_capital

Rows = list[dict[str, Any]]

MOST_COMPARED = 4
_CONTROLS = {
    "capital": ("capital",),
    "benchmark": ("benchmark",),
    "shock": ("shock",),
    "period": ("since", "through"),
    "hedge": ("target", "target_beta", "hedge_with"),
}
"""The options that one bad value can spoil, by where the page shows the problem."""


@dataclass(frozen=True)
class Book:
    view: View
    holdings: Holdings
    answer: Portfolio
    options: dict[str, Any]
    """What was asked, besides the address's options or in place of them."""
    problems: dict[str, LoadstoneError]

    @property
    def original(self) -> dict[str, Any] | None:
        return self.view.own.get("original")

    @property
    def is_paid_from_cash(self) -> bool:
        is_kept = _capital_before_edits(self.view, self.holdings) is not None
        return is_kept and not self.is_capital_stated

    @property
    def is_capital_stated(self) -> bool:
        return bool(self.view.own.get("capital")) and "capital" not in self.problems

    @property
    def is_capital_guessed(self) -> bool:
        if self.original and self.is_paid_from_cash:
            return bool(self.original.get("is_guess"))
        return not self.is_capital_stated and bool(self.answer.said("capital"))

    @property
    def state(self) -> dict[str, Any]:
        """What the tab needs in order to keep this portfolio, or to remember it as the original."""
        capital = self.answer.capital if math.isfinite(self.answer.capital) else None
        return {
            "settled": self.settled,
            "capital": capital,
            "is_guess": self.is_capital_guessed,
            "unmodelled": self.answer.unmodelled.index.tolist(),
        }

    @cached_property
    def settled(self) -> Rows:
        """Rows that have this capital without being told it."""
        rows, own = self.holdings.to_rows(), self.answer
        if not math.isfinite(own.capital):
            return rows
        if self.holdings.is_weights:
            scale = own.capital / 100
            rows = [
                row | {"value": row["value"] and row["value"] * scale, "unit": DOLLARS}
                for row in rows
            ]
        is_cash = [each.is_cash for each in self.holdings.positions]
        held = [row for row, is_so in zip(rows, is_cash, strict=True) if not is_so]
        return [*held, {"ticker": CASH, "name": "Cash", "value": own.cash, "unit": self._money}]

    @property
    def _money(self) -> str:
        return DOLLARS if self.answer.currency == "USD" else self.answer.currency

    def after_trades(self) -> dict[str, Any]:
        """The changes to the tab that apply the hedge."""
        own, is_weights = self.answer, self.holdings.is_weights
        unit, rows = PERCENT if is_weights else self._money, self.holdings.to_rows()
        amounts = (
            (100 * own.trades["weight"]).round(4) if is_weights else own.trades["value"].round(2)
        )
        trades = amounts.iloc[:-1].to_dict()
        if self.view.own.get("is_deposit") and not is_weights:
            # Nothing else holds the capital still, so the cash line must pay for the trades.
            rows, trades[CASH] = [dict(row) for row in self.settled], amounts.iloc[-1]
        for ticker, amount in trades.items():
            same = next((r for r in rows if (r["ticker"], r["unit"]) == (ticker, unit)), None)
            if same is None:
                rows.append({"ticker": ticker, "name": "", "value": amount, "unit": unit})
            else:
                same["value"] = (same["value"] or 0) + amount
        return {"rows": rows, "reading": uuid.uuid4().hex}

    def comparison(self) -> Comparison | None:
        """The original leads, so that differences and trades are what the edits did."""
        sides: list[tuple[str, Any]] = [("Edited" if self.original else "Yours", self.settled)]
        if self.original:
            sides.insert(0, ("Original", self._settled_original(self.original)))
        sides += [(each["name"], each["rows"]) for each in self.view.own.get("compared", ())]
        sides += [(ticker, ticker) for ticker in self.view.all("vs")]
        if len(sides) < 2:
            return None
        if len(sides) > MOST_COMPARED:
            raise LoadstoneError(f"At most {MOST_COMPARED} can be compared at once: remove one.")
        names, subjects = zip(*sides, strict=True)
        places = dict(
            zip(("first", "second", "third", "fourth"), (*subjects, None, None), strict=False)
        )
        spoilt = {name: None for name in self.options if name not in _CONTROLS["hedge"]}
        stated = spoilt | places | {"names": names, "model": self.answer.about["model"]}
        both = self.view.ask(Market.compare, **stated)
        return with_guessed_capital(both, self.answer.capital) if self.is_capital_guessed else both

    def _settled_original(self, original: dict[str, Any]) -> Rows:
        """A stated capital is the account's, before the edits as after them."""
        if not self.is_capital_stated or original["capital"] == self.answer.capital:
            return original["settled"]
        holdings = holdings_from_rows(original["rows"])
        options = self.options | dict.fromkeys(_CONTROLS["hedge"])
        answer = self.view.ask(Market.portfolio, holdings=holdings, **options)
        return replace(self, holdings=holdings, answer=answer).settled


def open_book(view: View) -> Book:
    """A bad option is left out, and its problem kept for the card that it belongs to."""
    view, holdings = _with_original(view), holdings_from_rows(view.own["rows"])
    stated, kept = view.own.get("capital"), _capital_before_edits(view, holdings)
    given = {
        place: names
        for place, names in _CONTROLS.items()
        if (stated if place == "capital" else any(map(view.get, names)))
    }

    def ask(*left_out: str) -> Book:
        options: dict[str, Any] = {name: None for place in left_out for name in given[place]}
        options["capital"] = options.get("capital", stated) or kept
        answer = view.ask(Market.portfolio, holdings=holdings, **options)
        book = Book(view, holdings, answer, options, problems)
        if book.is_paid_from_cash and book.is_capital_guessed:
            return replace(book, answer=with_guessed_capital(answer, answer.capital))
        return book

    problems: dict[str, LoadstoneError] = {}
    try:
        return ask()
    except LoadstoneError:
        ask(*given)
    for place in given:
        try:
            ask(*(given.keys() - {place}))
        except LoadstoneError as error:
            problems[place] = error
    return ask(*problems)


def _with_original(view: View) -> View:
    """A correction leaves the tab with the original's rows alone, so the rest is worked out."""
    original = view.own.get("original")
    if not original or "settled" in original:
        return view
    book = open_book(replace(view, own={"rows": original["rows"]}))
    return replace(view, own={**view.own, "original": original | book.state})


def _capital_before_edits(view: View, holdings: Holdings) -> float | None:
    """An edit is a trade, which leaves the capital alone, unless it is the cash that was edited."""
    original = view.own.get("original") or {}
    if view.own.get("is_deposit") or holdings.is_weights or not original.get("capital"):
        return None
    capital = original["capital"] + _cash(holdings) - _cash(holdings_from_rows(original["rows"]))
    return capital if capital > 0 else None


def _cash(holdings: Holdings) -> float:
    return sum(each.value or 0 for each in holdings.positions if each.is_cash)
