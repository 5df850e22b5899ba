"""What a portfolio holds, what it could do, and what trades would change that."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import About, estimates_used, provenance
from loadstone.data.risk_forecasts import forecast_provenance
from loadstone.data.settings import Fit, SuitedModel
from loadstone.data.window import Window, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.display.measures import Measure, amounts_in
from loadstone.display.measures.own import factor_measures
from loadstone.display.report import Report
from loadstone.options import Rule
from loadstone.readers.holdings import HoldingsLike, as_holdings
from loadstone.readers.holdings.model import CASH
from loadstone.readers.options import HoldingsReading, ReadOptions
from loadstone.research.portfolio import report, wording
from loadstone.research.portfolio.attribution import ReturnOptions, Stretch, stretch
from loadstone.research.portfolio.benchmark import BenchmarkOptions, benchmark_of
from loadstone.research.portfolio.capital import CapitalOptions
from loadstone.research.portfolio.composition import Composition, composition
from loadstone.research.portfolio.hedge import Hedge, size_hedge
from loadstone.research.portfolio.hedge_request import HedgeOptions, hedge_request, model_of_targets
from loadstone.research.portfolio.model_choice import model_for
from loadstone.research.portfolio.outlook import Outlook, outlook
from loadstone.research.portfolio.past import Past, past
from loadstone.research.portfolio.positions import resolve
from loadstone.research.portfolio.risk import PortfolioRisk, effect_with_more_beta, portfolio_risk
from loadstone.research.portfolio.shock_request import ShockOptions
from loadstone.research.portfolio.wording.behind import cut_short, month_ends_only

_HISTORY = Measure("History: loadings over the window, with 95% intervals")
_BRIEF_FIGURES = (
    *("capital", "cash", "modelled_share", "expense_ratio", "forecast_loadings"),
    *("volatility_annual", "volatility_realised", "tracking_error_annual"),
    *("tracking_error_realised", "benchmark_volatility"),
)
_BRIEF_TABLES = (
    *("unmodelled", "asset_classes", "sector_weights", "risk_by_factor", "shocks", "replays"),
    *("attribution", "terms"),
)


class PortfolioOptions(
    HoldingsReading,
    HedgeOptions,
    ReturnOptions,
    ShockOptions,
    BenchmarkOptions,
    CapitalOptions,
    SuitedModel,
    Fit,
):
    holdings: Annotated[HoldingsLike | bytes, Rule("FILE", schema=None, takes_files=True)] = Field(
        kw_only=False,
        description="A broker's export or your own list; in Python also typed lines, a DataFrame, "
        "or weights or dollars by ticker.",
    )


class Portfolio(
    Answer,
    Past,
    Hedge,
    PortfolioRisk,
    Composition,
    words=wording.portfolio,
    main_table="every_line",
):
    """Every weight is a share of the capital. With weights alone, amounts are NaN."""

    currency: str
    capital: float
    total: float
    cash: float
    cash_weight: float
    modelled_share: float
    model_fits: bool
    beta_forecast: float
    forecast_loadings: pd.Series
    shock_effect_past: float
    """With `beta_capm` in place of the forecast beta. NaN unless the shock names the market."""
    return_start: str
    return_end: str
    total_return: float
    """On the value as the period began. NaN if these positions were ever worth nothing."""
    total_gain: float
    starting_value: float
    benchmark_return: float
    return_split: pd.Series
    cash_return_contribution: float
    attribution: pd.DataFrame
    """The parts of the gain, of the return, and of its lead over the benchmark's."""
    holdings: pd.DataFrame
    """Each `_contribution` column sums to the portfolio's figure."""
    unmodelled: pd.DataFrame
    every_line: pd.DataFrame
    """The holdings with the unmodelled ones and cash, so that a CSV file drops none."""
    unlisted: tuple[str, ...] = on_request()
    """The holdings that have no prices for some of the return's period."""

    def brief_figures(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in _BRIEF_FIGURES}
        return {name: v for name, v in figures.items() if isinstance(v, pd.Series) or pd.notna(v)}

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        columns = ["name", "value", "weight", "beta_forecast", "gain", "return_contribution"]
        names = [*_BRIEF_TABLES, *(["trades", "targets"] if self.is_hedge_asked else [])]
        tables = {"holdings": self.holdings[columns]} | {n: getattr(self, n) for n in names}
        return {name: each.dropna(axis=1, how="all") for name, each in tables.items()}

    def chart(self) -> Chart:
        return bars("The capital, by asset class", self.asset_classes["weight"], "weight")

    def report(self) -> Report:
        return report.portfolio(self)


def portfolio(dataset: Dataset, options: PortfolioOptions) -> Portfolio:
    """What you own, what it could do to you, and the trades that would hedge it."""
    given = as_holdings(options.holdings, ReadOptions.among(options))
    model = options.model or model_of_targets(options)
    settings = options.settings.but(model=model)
    positions = resolve(dataset, given, settings, options.capital)
    suited = model_for(dataset, [positions.weights], settings, is_named=model is not None)
    settings = settings.but(model=suited.model)
    window, weights, capital = window_of(dataset, settings), positions.weights, positions.capital
    benchmark = benchmark_of(dataset, window, options.benchmark)
    request = hedge_request(dataset, options, settings.factor_model)
    ahead = outlook(dataset, weights, benchmark, settings, request.instruments)
    history, loadings = past(dataset, weights, benchmark, window)

    against = benchmark.weights if benchmark else weights.iloc[:0]
    period = stretch(dataset, weights.index.union(against.index), settings, options)
    earned = period.earned(weights, positions.cash_weight)
    split = earned.by_part / earned.opening
    usual = period.earned(against, 1 - against.sum())
    usual_split = usual.by_part / usual.opening if benchmark else split * float("nan")
    parts = {
        "gain": earned.by_part * capital,
        "return_contribution": split,
        "active_return_contribution": split - usual_split,
    }
    table = positions.holdings.assign(
        beta_forecast=ahead.loadings["beta"],
        gain=earned.by_holding * capital,
        return_contribution=earned.by_holding / earned.opening,
    ).join(loadings)
    cash = pd.DataFrame(
        {"name": "Cash", "value": positions.cash, "weight": positions.cash_weight}, [CASH]
    )
    forecast = ahead.of(weights)
    risk = portfolio_risk(ahead.held, options.shock, capital, positions.unmodelled["weight"].sum())
    return Portfolio(
        **vars(composition(dataset, positions, ahead.held, settings)),
        **vars(risk),
        **vars(size_hedge(dataset, positions, ahead, request, options)),
        **vars(history),
        about=sources(dataset, window, ahead, period),
        remarks={
            **positions.remarks,
            **ahead.remarks,
            "model": suited.sentence,
            "cut_short": cut_short(period),
            "month_ends": month_ends_only(weights.index.intersection(dataset.monthly_only)),
            "understood": " ".join(given.understood),
        },
        own_measures=amounts_in(positions.currency)
        | factor_measures(settings.factor_model)
        | {"terms": _HISTORY},
        currency=positions.currency,
        capital=capital,
        total=positions.total,
        cash=positions.cash,
        cash_weight=positions.cash_weight,
        model_fits=suited.fits,
        modelled_share=positions.modelled_share,
        beta_forecast=forecast["beta"],
        forecast_loadings=forecast,
        shock_effect_past=effect_with_more_beta(
            risk, weights, history.beta_capm - forecast["beta"]
        ),
        return_start=period.dates[0],
        return_end=period.dates[1],
        total_return=earned.total_return,
        total_gain=earned.by_part.sum() * capital,
        starting_value=earned.opening * capital,
        benchmark_return=usual_split.sum(skipna=False),
        return_split=split,
        cash_return_contribution=earned.on_cash / earned.opening,
        attribution=pd.DataFrame(parts).rename_axis("part"),
        holdings=table.rename_axis("ticker"),
        unmodelled=positions.unmodelled,
        every_line=pd.concat([table, positions.unmodelled, cash]).rename_axis("ticker"),
        unlisted=period.unlisted(weights.index),
    )


def sources(dataset: Dataset, window: Window, ahead: Outlook, period: Stretch) -> About:
    about = forecast_provenance(dataset, ahead.held.day) if ahead.held else provenance(dataset)
    estimated = (window.estimated_from, ahead.estimated_from, period.estimated_from)
    first = min(filter(None, estimated), default=None)
    return about | provenance(dataset, window) | estimates_used(first)
