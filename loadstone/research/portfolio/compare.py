"""Two to four portfolios, funds or stocks side by side, under one forecast."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.settings import Period, SuitedModel
from loadstone.data.window import window_of
from loadstone.display.answer import Answer
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.display.measures import Measure, amounts_in, named
from loadstone.display.measures.measure import PERCENT
from loadstone.display.measures.own import factor_measures
from loadstone.display.report import Report
from loadstone.display.text import Block, side_by_side_block
from loadstone.errors import InvalidInputError, LoadstoneError
from loadstone.options import Rule, several
from loadstone.readers.holdings import PERCENT as IN_PERCENT
from loadstone.readers.holdings import Holding, Holdings, HoldingsLike, as_holdings
from loadstone.readers.holdings.model import tidy
from loadstone.readers.options import HoldingsReading, ReadOptions
from loadstone.research.portfolio import report, wording
from loadstone.research.portfolio.analysis import sources
from loadstone.research.portfolio.attribution import ReturnOptions, stretch
from loadstone.research.portfolio.benchmark import BenchmarkOptions, benchmark_of
from loadstone.research.portfolio.composition import composition
from loadstone.research.portfolio.hedge import CASH_TRADE
from loadstone.research.portfolio.model_choice import model_for
from loadstone.research.portfolio.outlook import outlook
from loadstone.research.portfolio.past import past
from loadstone.research.portfolio.positions import CapitalOptions, Positions, resolve
from loadstone.research.portfolio.risk import ShockOptions, risk_figures
from loadstone.store.market_data import is_ticker, yahoo_ticker

_SUBJECT = Rule("FILE|TICKER", takes_files=True)
_RISKS = (
    *("volatility_annual", "volatility_realised", "tracking_error_annual"),
    *("shock_effect", "shock_low", "shock_high", "shock_value"),
)
_LONGEST_NAME, _SMALLEST_TRADE = 40, 1e-9
Subject = HoldingsLike | bytes


class Subjects(HoldingsReading):
    first: Annotated[Subject, _SUBJECT] = Field(
        kw_only=False,
        description="A file of holdings, a ticker, or typed holdings such as 'VTI 60%, BND 40%'.",
    )
    second: Annotated[Subject, _SUBJECT] = Field(
        kw_only=False, description="What to compare it with, in any of the same forms."
    )
    third: Annotated[Subject | None, _SUBJECT] = Field(
        default=None, kw_only=False, description="Another."
    )
    fourth: Annotated[Subject | None, _SUBJECT] = Field(
        default=None, kw_only=False, description="And another."
    )


class CompareOptions(
    Subjects, ReturnOptions, ShockOptions, BenchmarkOptions, CapitalOptions, SuitedModel, Period
):
    names: Annotated[tuple[str, ...], several("NAME")] = Field(
        default=(), description="What to call each, in order."
    )


class Comparison(Answer, words=wording.comparison, main_table="side_by_side"):
    """Each one's percentages are of its own capital. One given as weights takes the first's."""

    risk_benchmark: str | None
    shock: str
    return_start: str
    return_end: str
    side_by_side: pd.DataFrame
    differences: pd.DataFrame
    """Each of the others less the first."""
    trades: pd.DataFrame
    """What would give the first each other's weights. Each set sums to nothing, with its cash."""

    def brief_figures(self) -> dict[str, Any]:
        return {}

    def _block(self, name: str, table: pd.DataFrame, rows: int | None = None) -> Block:
        if name == "trades":
            return super()._block(name, table.dropna(axis=1, how="all"), rows)
        return side_by_side_block(self.measures[name].label, table, self.measures)

    def chart(self) -> Chart | None:
        risks = self.side_by_side["volatility_annual"].dropna()
        return bars("Forecast volatility", risks, "volatility_annual") if len(risks) else None

    def report(self) -> Report:
        return report.comparison(self)


def compare(dataset: Dataset, options: CompareOptions) -> Comparison:
    """Two to four portfolios, funds or stocks side by side, with the trades between them."""
    books, is_named = _books(dataset, options), options.model is not None
    suited = model_for(
        dataset, (each.weights for each in books.values()), options.settings, is_named
    )
    settings = options.settings.but(model=suited.model)
    window, first = window_of(dataset, settings), next(iter(books.values()))
    benchmark = benchmark_of(dataset, window, options.benchmark)
    tickers = pd.concat([each.weights for each in books.values()]).index.unique()
    ahead = outlook(dataset, first.weights, benchmark, settings, tickers)
    period = stretch(dataset, tickers, settings, options)
    rows, classes = {}, {}
    for name, book in books.items():
        held = ahead.held and replace(ahead.held, weights=book.weights)
        risk = risk_figures(held, options.shock, book.capital)
        inside, _ = composition(dataset, book, held, settings)
        forecast, gap = ahead.of(book.weights), book.weights.sub(first.weights, fill_value=0)
        classes[name] = inside.asset_classes["weight"]
        rows[name] = {
            "capital": book.capital,
            "modelled_share": book.modelled_share,
            "expense_ratio": inside.expense_ratio,
            **forecast.add_suffix("_forecast"),
            **{figure: getattr(risk, figure) for figure in _RISKS},
            "tracking_error_to_first": held.volatility(gap) if held else np.nan,
            "total_return": period.earned(book.weights, book.cash_weight).total_return,
            "beta": past(dataset, book.weights, None, window)[0].loadings["beta"],
        }
    by_class = pd.DataFrame(classes).fillna(0).T
    table = pd.DataFrame(rows).T
    table = pd.concat([table.iloc[:, :2], by_class, table.iloc[:, 2:]], axis=1)
    table = table.rename_axis("portfolio")
    gaps = table.drop(columns=["shock_low", "shock_high", "tracking_error_to_first"])
    remarks = {
        f"about_{place}": wording.caveats(name, book)
        for place, (name, book) in enumerate(books.items(), start=1)
    }
    history = Measure(f"{settings.factor_model.label} beta over the window")
    return Comparison(
        about=sources(dataset, window, ahead, period),
        remarks={**remarks, **ahead.remarks, "cut_short": wording.cut_short(period)},
        own_measures=amounts_in(first.currency)
        | factor_measures(settings.factor_model)
        | named(by_class, PERCENT)
        | {"beta": history},
        risk_benchmark=ahead.held.benchmark.name if ahead.held else None,
        shock=options.shock,
        return_start=period.dates[0],
        return_end=period.dates[1],
        side_by_side=table,
        differences=(gaps - gaps.iloc[0]).iloc[1:],
        trades=pd.concat([_trades(first, *each) for each in list(books.items())[1:]]),
    )


def _books(dataset: Dataset, options: CompareOptions) -> dict[str, Positions]:
    subjects = (options.first, options.second, options.third, options.fourth)
    books: dict[str, Positions] = {}
    for place, subject in enumerate(each for each in subjects if each is not None):
        name = tidy(str(options.names[place])) if place < len(options.names) else ""
        name = (name or _name(subject))[:_LONGEST_NAME] or f"Portfolio {place + 1}"
        while name in books:
            name = f"{name} ({place + 1})"
        try:
            given = _holdings(dataset, subject, ReadOptions.among(options))
            books[name] = _resolved(dataset, given, options, next(iter(books.values()), None))
        except LoadstoneError as error:
            # An ambiguous file's error has more to it than its words, so it is not remade.
            error.args = (f"{name}: {error}",) if not str(error).startswith(name) else error.args
            raise
    return books


def _resolved(
    dataset: Dataset, given: Holdings, options: CompareOptions, first: Positions | None
) -> Positions:
    capital = options.capital
    if first is not None and given.is_weights and np.isfinite(first.capital):
        capital = first.capital
    elif first is not None and not given.is_weights and given.currency != first.currency:
        raise InvalidInputError(f"It is in {given.currency}, and the first in {first.currency}.")
    return resolve(dataset, given, options.settings, capital)


def _is_one_ticker(subject: Subject) -> bool:
    return isinstance(subject, str) and " " not in subject and is_ticker(yahoo_ticker(subject))


def _holdings(dataset: Dataset, subject: Subject, reading: ReadOptions) -> Holdings:
    if _is_one_ticker(subject) and not str(subject).lower().endswith((".csv", ".txt", ".xlsx")):
        return Holdings((Holding(dataset.ticker(str(subject)), "", 100.0, IN_PERCENT),))
    return as_holdings(subject, reading)


def _name(subject: Subject) -> str:
    if isinstance(subject, Path):
        return tidy(subject.stem.replace("_", " "))
    if _is_one_ticker(subject):
        return yahoo_ticker(str(subject))
    is_short = isinstance(subject, str) and len(subject) <= _LONGEST_NAME
    return tidy(str(subject)) if is_short else ""


def _trades(first: Positions, name: str, other: Positions) -> pd.DataFrame:
    def every(book: Positions) -> pd.Series:
        weights = pd.concat([book.weights, book.unmodelled["weight"].dropna()])
        return weights.groupby(level=0).sum()

    table = pd.DataFrame({"weight_now": every(first), "weight_after": every(other)}).fillna(0)
    change = (table["weight_after"] - table["weight_now"]).abs()
    table = table.loc[change[change > _SMALLEST_TRADE].sort_values(ascending=False).index]
    table.loc[CASH_TRADE] = first.cash_weight, other.cash_weight
    table.insert(0, "value", (table["weight_after"] - table["weight_now"]) * first.capital)
    table.insert(0, "portfolio", name)
    return table.rename_axis("ticker")
