"""Commands about the index and its stocks."""

from typing import Annotated, Any

import typer

import loadstone
from loadstone.research.alpha import CORRECTIONS, DEFAULT_RATE
from loadstone.research.answer import Answer
from loadstone.research.factors import SPANS
from loadstone.research.industries import LEVELS
from loadstone_cli.options import Data, month, one_of


def table(
    where: Annotated[
        list[str] | None, typer.Option(metavar="TEST", help="Keep the rows that pass; repeatable.")
    ] = None,
    data: Data = None,
    **options: Any,
) -> Answer:
    """One row per modelled stock. CSV and JSON have every column.

    Example: loadstone table --where 'beta<0.8' --where 'sector!=Financials' --output low.xlsx
    """
    return loadstone.open(data).table(where or (), **options)


def summary(data: Data = None, **options: Any) -> Answer:
    """The universe as a whole, with and without hindsight.

    Example: loadstone summary --end 2019-12
    """
    return loadstone.open(data).summary(**options)


def alpha(
    rate: Annotated[float, typer.Option(help="The error rate to allow.")] = DEFAULT_RATE,
    correction: Annotated[str, one_of(CORRECTIONS, "The correction for many tests.")] = "bh",
    data: Data = None,
    **options: Any,
) -> Answer:
    """Which alphas, if any, are more than luck.

    Example: loadstone alpha --rate 0.1 --model ff6
    """
    return loadstone.open(data).alpha(rate, correction, **options)


def stock(ticker: str, data: Data = None, **options: Any) -> Answer:
    """One stock in depth.

    Example: loadstone stock NVDA --table inputs --output nvda.csv
    """
    return loadstone.open(data).stock(ticker, **options)


def industries(
    factor: Annotated[str, typer.Option(help="The loading to sort on, or alpha.")] = "beta",
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A sector or sub-industry; repeatable.")
    ] = None,
    level: Annotated[str, one_of(LEVELS, "What to list when no group is named.")] = "sector",
    data: Data = None,
    **options: Any,
) -> Answer:
    """Mean loadings of sectors and sub-industries.

    Example: loadstone industries --factor hml --group Semiconductors --group Utilities
    """
    return loadstone.open(data).industries(factor, group or (), level, **options)


def factors(
    span: Annotated[str, one_of(SPANS, "The period.")] = "window", data: Data = None, **options: Any
) -> Answer:
    """What the factors earned.

    Example: loadstone factors --model ff6 --span all
    """
    return loadstone.open(data).factors(span, **options)


def premia(data: Data = None, **options: Any) -> Answer:
    """Does beta pay? Beta-sorted portfolios and Fama-MacBeth premia.

    Example: loadstone premia --months 120
    """
    return loadstone.open(data).premia(**options)


def overlap(
    series: Annotated[
        list[str] | None, typer.Argument(help="In order; by default the factors.")
    ] = None,
    explain: Annotated[
        str | None, typer.Option(metavar="TICKER", help="Fit it on each version.")
    ] = None,
    data: Data = None,
    **options: Any,
) -> Answer:
    """Correlations, variance inflation, and uncorrelated versions of the factors.

    Example: loadstone overlap market hml wml --explain NVDA
    """
    return loadstone.open(data).overlap(series or (), explain, **options)


def backtest_beta(data: Data = None, **options: Any) -> Answer:
    """How well each estimator would have forecast next year's beta.

    Example: loadstone backtest beta --end 2019-12
    """
    return loadstone.open(data).backtest_beta(**options)


def backtest_risk(
    end: Annotated[str | None, month("The last month whose returns count.")] = None,
    data: Data = None,
) -> Answer:
    """How each risk model's past forecasts turned out.

    Example: loadstone backtest risk --format csv
    """
    return loadstone.open(data).backtest_risk(end)


def risk(data: Data = None, **options: Any) -> Answer:
    """What the risk model's factors did, and what the models miss.

    Example: loadstone risk --end 2020-03
    """
    return loadstone.open(data).risk(**options)


def macro(
    ticker: Annotated[str | None, typer.Argument()] = None, data: Data = None, **options: Any
) -> Answer:
    """A stock's sensitivities to macro surprises or, with no ticker, each sector's.

    Example: loadstone macro XOM --months 120
    """
    return loadstone.open(data).macro(ticker, **options)


def exposures(ticker: str, data: Data = None, **options: Any) -> Answer:
    """A stock's exposures from its characteristics, and its forecast volatility.

    Example: loadstone exposures NVDA
    """
    return loadstone.open(data).exposures(ticker, **options)
