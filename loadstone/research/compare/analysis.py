"""Two to four portfolios, funds or stocks side by side, under one forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.settings import Period, SuitedModel
from loadstone.data.window import last_day, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.display.measures import amounts_in, named
from loadstone.display.measures.measure import PERCENT
from loadstone.display.measures.own import factor_measures
from loadstone.display.report import Report
from loadstone.display.text import Block, side_by_side_block
from loadstone.research.compare import report, wording
from loadstone.research.compare.files import WithFiles
from loadstone.research.compare.sides import SideOptions, positions_of, read_sides
from loadstone.research.index.forecast import beta_forecasts
from loadstone.research.portfolio.analysis import sources
from loadstone.research.portfolio.attribution import ReturnOptions, stretch
from loadstone.research.portfolio.benchmark import BenchmarkOptions, benchmark_of
from loadstone.research.portfolio.capital import CapitalOptions
from loadstone.research.portfolio.composition import composition
from loadstone.research.portfolio.hedge import CASH_TRADE
from loadstone.research.portfolio.model_choice import model_for
from loadstone.research.portfolio.outlook import outlook
from loadstone.research.portfolio.past import past
from loadstone.research.portfolio.positions import Positions
from loadstone.research.portfolio.risk import effect_with_more_beta, risk_figures
from loadstone.research.portfolio.shock_request import ShockOptions
from loadstone.research.portfolio.wording.behind import cut_short
from loadstone.research.portfolio.wording.phrases import is_partial, supposed
from loadstone.research.subjects import suited

_RISKS = (
    *("volatility_annual", "volatility_realised", "tracking_error_annual"),
    *("shock_effect", "shock_low", "shock_high", "shock_value"),
)
_SMALLEST_TRADE = 1e-9


class CompareOptions(
    SideOptions, ReturnOptions, ShockOptions, BenchmarkOptions, CapitalOptions, SuitedModel, Period
):
    """The reading options apply to every file."""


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
    supposed: str = on_request()
    """The shock in words, or empty if no side has a forecast."""
    partial: tuple[str, ...] = on_request()
    """The sides of which a good part is not modelled."""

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
    given = read_sides(dataset, options)
    files = {each.ticker: each.file for each in given if each.file}
    settings, dates = suited(options.settings, files.values()), ReturnOptions.among(options)
    today = last_day(dataset, settings)
    if files:
        dataset = WithFiles(dataset, files, settings)
        dates = dates.between(dataset.shared_closes)
    books = positions_of(dataset, given, settings, options.capital)
    weights, first = [each.weights for each in books.values()], books[given[0].name]
    settings = settings.but(model=model_for(dataset, weights, settings, bool(options.model)).model)
    window = window_of(dataset, settings)
    benchmark = benchmark_of(dataset, window, options.benchmark)
    tickers = pd.concat(weights).index.unique()
    ahead = outlook(dataset, first.weights, benchmark, settings, tickers)
    period = stretch(dataset, tickers, settings, dates)
    # A typical stock's risk may stand in for a small holding, but not for a whole side.
    betas = beta_forecasts(dataset, today)["beta_forecast"]
    unforecast = {each.name for each in given if each.file and pd.isna(betas[each.ticker])}

    rows, classes, remarks, shock = {}, {}, {}, ""
    for place, side in enumerate(given, start=1):
        book, is_forecast = books[side.name], side.name not in unforecast
        held = replace(ahead.held, weights=book.weights) if ahead.held and is_forecast else None
        risk = risk_figures(held, options.shock, book.capital)
        inside = composition(dataset, book, held, settings)
        forecast = ahead.of(book.weights) * (1 if is_forecast else np.nan)
        history = past(dataset, book.weights, None, window)[0]
        more_beta = history.beta_capm - forecast["beta"]
        shock = supposed(risk.shocks) if held else shock
        gap = book.weights.sub(first.weights, fill_value=0)
        has_gap = given[0].name not in unforecast
        classes[side.name] = inside.asset_classes["weight"]
        rows[side.name] = {
            "capital": book.capital,
            "modelled_share": book.modelled_share,
            "expense_ratio": inside.expense_ratio,
            **forecast.add_suffix("_forecast"),
            **{figure: getattr(risk, figure) for figure in _RISKS},
            "shock_effect_past": effect_with_more_beta(risk, book.weights, more_beta),
            "tracking_error_to_first": held.volatility(gap) if held and has_gap else np.nan,
            "total_return": period.earned(book.weights, book.cash_weight).total_return,
            "beta": history.loadings["beta"],
            "beta_capm": history.beta_capm,
        }
        remarks[f"about_{place}"] = wording.caveats(
            side.name,
            book,
            inside,
            period.unlisted(book.weights.index),
            wording.file_note(side.file, window, today, is_forecast) if side.file else "",
        )
    by_class = pd.DataFrame(classes).fillna(0).T
    table = pd.DataFrame(rows).T
    table = pd.concat([table.iloc[:, :2], by_class, table.iloc[:, 2:]], axis=1)
    table = table.rename_axis("portfolio")
    subtractable = table.drop(columns=["shock_low", "shock_high", "tracking_error_to_first"])
    against = ahead.held.benchmark.name if ahead.held else None
    measures = amounts_in(first.currency) | factor_measures(settings.factor_model)
    return Comparison(
        about=sources(dataset, window, ahead, period),
        remarks={**remarks, **ahead.remarks, "cut_short": cut_short(period)},
        own_measures=measures
        | named(by_class, PERCENT)
        | wording.labels(measures, given[0].name, shock, against, settings.factor_model.label),
        risk_benchmark=against,
        shock=options.shock,
        return_start=period.dates[0],
        return_end=period.dates[1],
        side_by_side=table,
        differences=(subtractable - subtractable.iloc[0]).iloc[1:],
        trades=pd.concat([_trades(first, *each) for each in list(books.items())[1:]]),
        supposed=shock,
        partial=tuple(name for name, book in books.items() if is_partial(book)),
    )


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
